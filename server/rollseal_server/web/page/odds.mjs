/** The exact odds of the check that is being written, kept up to date. */

import { runsOf } from "../shared/messages.mjs";
import { decimal, percent, sentenceCase } from "../shared/words.mjs";
import { barChart } from "./chart.mjs";
import { fill, h } from "./dom.mjs";
import { afterTyping, explain } from "./feedback.mjs";

/** @import { Client, MacroRoll, Odds } from "../client/rollseal.mjs" */

const MAX_BARS = 40;
const MOST_HEADLINES = 4;
/** Totals at either end that are this much rarer than the likeliest would be bars of no height. */
const TOO_RARE = 1 / 2000;

const EXAMPLES = [
  ["2d20kh + 5", "keep the highest"],
  ["4d6dl", "drop the lowest"],
  ["3d6x", "sixes explode"],
  ["6d10cs>=8", "count successes"],
  ["2d6 + 1 >= 8", "meet a target"],
  ["4dF + 2", "Fate dice"],
  ["1d20 + 5; 1d8", "several rolls"],
];

/**
 * @param {Client} client
 * @param {import("./systems.mjs").Systems} systems
 * @param {(signal: AbortSignal) => Promise<MacroRoll[]>} read
 */
export function oddsView(client, systems, read) {
  const element = h("section", { class: "odds stack", "aria-label": "Odds" });

  /** @param {AbortSignal} signal */
  async function content(signal) {
    const { editor, manifest } = systems;
    if (manifest.kind === "formula" && editor.typed().formula?.trim() === "") return examples();
    if (editor.typed().formula?.trim() === "") return h("small", {}, manifest.about);
    try {
      const rolls = runsOf(await read(signal)).map(({ roll }) => roll);
      const asked = rolls
        .slice(0, MOST_HEADLINES)
        .map(({ check }) => client.odds(check, { signal }));
      const odds = await Promise.all(asked);
      if (rolls.length === 1) return draw(odds[0]);
      return odds.map((each, index) => {
        const { label, check } = rolls[index];
        return headline(each, [" for ", h("bdi", {}, label || `${check.formula}`)]);
      });
    } catch (error) {
      return !signal.aborted && h("p", { class: "no-odds muted" }, explain(editor.place(error)));
    }
  }

  const refresh = afterTyping(element, async (signal) => {
    const drawn = await content(signal);
    if (!signal.aborted) fill(element, drawn);
  });
  return { element, refresh };
}

function examples() {
  return h(
    "dl",
    { class: "examples" },
    EXAMPLES.flatMap(([formula, meaning]) => [
      h("dt", { class: "mono" }, formula),
      h("dd", {}, meaning),
    ]),
  );
}

/**
 * @param {Odds} odds
 * @param {import("./dom.mjs").Child[]} [about]
 */
function headline({ mean, success }, about) {
  const words =
    success === null
      ? mean !== null && [h("strong", {}, decimal(Number(mean.toFixed(2)))), " on average"]
      : [h("strong", {}, percent(success)), " chance of success"];
  return h("p", { class: "headline" }, words, words && about);
}

/** @param {Odds} odds */
function draw(odds) {
  const { totals, bands, victory_points: points, void: voided } = odds;
  const chart = points.length
    ? barChart(barsOf(points), "The chance of each number of victory points")
    : totals.length > 1 && barChart(barsOf(totals), "The chance of each total");
  const rows = bands.map(([band, chance]) =>
    h("div", {}, h("dt", {}, sentenceCase(band)), h("dd", {}, percent(chance))),
  );
  return [
    headline(odds),
    voided > 0 && h("p", { class: "note" }, `${percent(voided)} of these rolls would be void.`),
    chart,
    rows.length > 0 && h("dl", { class: "bands" }, rows),
  ];
}

/**
 * A bar for each value, or for each run of values where there are too many.
 * @param {[value: number, chance: number][]} chances
 */
function barsOf(chances) {
  const faintest = Math.max(...chances.map(([, chance]) => chance)) * TOO_RARE;
  const first = chances.findIndex(([, chance]) => chance >= faintest);
  const last = chances.findLastIndex(([, chance]) => chance >= faintest);
  const run = Math.ceil((last - first + 1) / MAX_BARS);
  const bars = [];
  for (let start = first; start <= last; start += run) {
    const within = chances.slice(start, start + run);
    const [low, high] = [within[0], within[within.length - 1]].map(([value]) => decimal(value));
    const size = addUp(within);
    const orMore = percent(addUp(chances.slice(start)));
    const values = low === high ? low : `${low} to ${high}`;
    bars.push({
      name: low,
      size,
      reading: `${values}: ${percent(size)}; ${low} or more: ${orMore}`,
    });
  }
  return bars;
}

/** @param {[value: number, chance: number][]} chances */
function addUp(chances) {
  // Rounded, so that doubles which should come to 1 do.
  return Number(chances.reduce((sum, [, chance]) => sum + chance, 0).toPrecision(12));
}
