/** The exact odds of the check that is being written, kept up to date. */

import { decimal, percent, sentenceCase } from "../shared/words.mjs";
import { barChart } from "./chart.mjs";
import { fill, h } from "./dom.mjs";
import { afterTyping, explain } from "./feedback.mjs";

/** @import { Client, Odds } from "../client/rollseal.mjs" */

const MAX_BARS = 40;
/** Totals at either end that are this much rarer than the likeliest would be bars of no height. */
const TOO_RARE = 1 / 2000;

const EXAMPLES = [
  ["2d20kh + 5", "keep the highest"],
  ["4d6dl", "drop the lowest"],
  ["3d6x", "sixes explode"],
  ["6d10cs>=8", "count successes"],
  ["4dF + 2", "Fate dice"],
];

/**
 * @param {Client} client
 * @param {import("./systems.mjs").Systems} systems
 * @param {() => import("../client/rollseal.mjs").Check} read
 */
export function oddsView(client, systems, read) {
  const element = h("section", { class: "odds stack", "aria-label": "Odds" });

  /** @param {AbortSignal} signal */
  async function content(signal) {
    const { editor, manifest } = systems;
    if (manifest.kind === "formula" && editor.typed().formula?.trim() === "") return examples();
    if (editor.typed().formula?.trim() === "") return h("small", {}, manifest.about);
    try {
      return draw(await client.odds(read(), { signal }));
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

/** @param {Odds} odds */
function draw({ totals, mean, success, bands, victory_points: points, void: voided }) {
  const headline =
    success === null
      ? mean !== null && [h("strong", {}, decimal(Number(mean.toFixed(2)))), " on average"]
      : [h("strong", {}, percent(success)), " chance of success"];
  const chart = points.length
    ? barChart(barsOf(points), "The chance of each number of victory points")
    : totals.length > 1 && barChart(barsOf(totals), "The chance of each total");
  const rows = bands.map(([band, chance]) =>
    h("div", {}, h("dt", {}, sentenceCase(band)), h("dd", {}, percent(chance))),
  );
  return [
    h("p", { class: "headline" }, headline),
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
