/** How odds look: a headline, a chart, and the chance of each result that the game names. */

import { h } from "../base/dom.mjs";
import { decimal, percent, sentenceCase, text, words } from "../base/words.mjs";
import { barChart } from "./chart.mjs";

/** @import { ChoiceOdds, Manifest, Odds } from "../../client/rollseal.mjs" */

const MAX_BARS = 40;
/** Totals at either end that are this much rarer than the likeliest would be bars of no height. */
const TOO_RARE = 1 / 2000;

/** @param {Odds} odds */
export function headline({ mean, success, bands }) {
  /** @param {string} figure */
  const strong = (figure) => h("strong", {}, figure);
  if (success !== null) return words("Odds.success", { chance: strong(percent(success)) });
  if (bands.length) {
    const [name, chance] = bands.reduce((best, band) => (band[1] > best[1] ? band : best));
    return words("Odds.likeliest", { band: sentenceCase(name), chance: strong(percent(chance)) });
  }
  if (mean === null) return words("Odds.title");
  return words("Odds.mean", { mean: strong(decimal(Number(mean.toFixed(2)))) });
}

/**
 * @param {Odds} odds
 * @param {Manifest} [manifest]
 */
export function drawOdds({ totals, bands, charts, void: voided, success }, manifest) {
  // Where a game has only named results, its totals would say nothing to its players.
  const hasTotals = totals.length > 1 && (success !== null || !bands.length);
  const own = Object.entries(charts)
    .filter(([, chances]) => chances.length)
    .map(([name, chances]) =>
      barChart(barsOf(chances), text("Odds.chart", { field: name.replaceAll("_", " ") })),
    );
  const ofTotals = !own.length && hasTotals && barChart(barsOf(totals), text("Odds.totals"));
  const rows = bands.map(([name, chance]) => {
    const tone = manifest?.bands?.find((band) => band.name === name)?.tone;
    const cells = [h("dt", {}, sentenceCase(name)), h("dd", {}, percent(chance))];
    const row = h("div", { "data-tone": tone }, cells);
    row.style.setProperty("--rs-size", `${chance}`);
    return row;
  });
  return [
    voided > 0 && h("p", { class: "rs-note" }, text("Odds.void", { chance: percent(voided) })),
    rows.length > 0 && h("dl", { class: "rs-bands" }, rows),
    ...own,
    ofTotals,
  ];
}

/**
 * A few words for each choice. Where success is not in doubt, the total is what is played for.
 * @param {(ChoiceOdds | null)[]} choices
 */
export function worthInWords(choices) {
  const isInDoubt = choices.some((odds) => (odds?.success ?? 1) < 1);
  return choices.map((odds) => {
    if (!odds) return "";
    const { success, mean } = odds;
    if (isInDoubt && success !== null) return text("Odds.toSucceed", { chance: percent(success) });
    return mean === null ? "" : text("Odds.mean", { mean: decimal(Number(mean.toFixed(1))) });
  });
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
    const facts = { low, high, chance: percent(size), orMore };
    const reading = text(low === high ? "Odds.bar" : "Odds.barRange", facts);
    bars.push({ name: low, size, reading });
  }
  return bars;
}

/** @param {[value: number, chance: number][]} chances */
export function addUp(chances) {
  // Rounded, so that doubles which should come to 1 do.
  return Number(chances.reduce((sum, [, chance]) => sum + chance, 0).toPrecision(12));
}
