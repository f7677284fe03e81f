/** The exact odds of the check that is being written, kept up to date. */

import { fill, h } from "../base/dom.mjs";
import { afterTyping, explain } from "../base/feedback.mjs";
import { text, words } from "../base/words.mjs";
import { addUp, drawOdds, headline } from "../reports/odds.mjs";
import { runsOf } from "./messages.mjs";

/** @import { Client, MacroRoll, Odds } from "../../client/rollseal.mjs" */
/** @import { Child } from "../base/dom.mjs" */

const MOST_HEADLINES = 4;

const EXAMPLES = /** @type {const} */ ([
  ["2d20kh + 5", "Example.keep"],
  ["4d6dl", "Example.drop"],
  ["3d6x", "Example.explode"],
  ["6d10cs>=8", "Example.count"],
  ["2d6 + 1 >= 8", "Example.target"],
  ["4dF + 2", "Example.fate"],
  ["1d20 + 5; 1d8", "Example.several"],
]);

/**
 * A headline, which unfolds to a chart.
 * @param {Client} client
 * @param {import("./check-editor.mjs").CheckEditor} check
 * @param {(signal: AbortSignal) => Promise<MacroRoll[]>} read
 * @param {number | null} [target] That of the call which is being answered.
 */
export function oddsView(client, check, read, target = null) {
  const [summary, body] = [h("summary"), h("div", { class: "rs-stack" })];
  const element = h(
    "details",
    { class: "rs-odds", "aria-label": text("Odds.title") },
    summary,
    body,
  );

  /**
   * @param {AbortSignal} signal
   * @returns {Promise<[summary: Child | Child[], body?: Child | Child[]]>}
   */
  async function content(signal) {
    const { editor, manifest } = check;
    const about = h("small", {}, manifest.about);
    if (editor.typed().formula?.trim() === "") {
      const isFoundrys = manifest.kind === "formula" && !client.table?.dialect;
      return [text("Odds.examples"), isFoundrys ? examples() : about];
    }
    const rolls = runsOf(await read(signal)).map(({ roll }) => roll);
    const asked = rolls.slice(0, MOST_HEADLINES).map((roll) => client.odds(roll.check, { signal }));
    const all = await Promise.all(asked);
    if (rolls.length > 1) {
      const lines = all.map((odds, index) => {
        const roll = h("bdi", {}, rolls[index].label || `${rolls[index].check.formula}`);
        return h("span", {}, words("Odds.for", { odds: headline(odds), roll }));
      });
      return [lines];
    }
    // The odds of a game system don't say how it scores an outcome.
    const odds = manifest.dialect && target !== null ? against(all[0], target) : all[0];
    const ignoresTarget = target !== null && !manifest.dialect;
    const caveat = ignoresTarget && h("small", {}, text("Odds.notTarget"));
    return [headline(odds), [caveat, ...drawOdds(odds, manifest), !manifest.dialect && about]];
  }

  const refresh = afterTyping(element, async (signal) => {
    const [line, rest] = await content(signal).catch((error) => {
      const why = !signal.aborted && explain(check.editor.place(error));
      return [h("span", { class: "rs-no-odds" }, why), null];
    });
    if (signal.aborted) return;
    fill(summary, line);
    fill(body, rest);
  });
  fill(summary, text("Odds.title"));
  return { element, refresh };
}

/**
 * The odds with success as reaching a call's target. That is for a formula's total, whatever target
 * the formula has itself.
 * @param {Odds} odds
 * @param {number} target
 */
function against(odds, target) {
  return { ...odds, success: addUp(odds.totals.filter(([total]) => total >= target)) };
}

function examples() {
  const rows = EXAMPLES.flatMap(([formula, key]) => [h("dt", {}, formula), h("dd", {}, text(key))]);
  return h("dl", { class: "rs-examples" }, rows);
}
