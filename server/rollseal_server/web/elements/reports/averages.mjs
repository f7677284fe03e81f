/** How the viewer's own dice have fallen, tonight and in all. */

import { h } from "../base/dom.mjs";
import { text } from "../base/words.mjs";

/** @import { Tally } from "./fairness.mjs" */

/** The fewest dice that get an average. With fewer, the range of ordinary luck says nothing. */
const LEAST_DICE = 10;
const TONIGHT_MS = 12 * 60 * 60_000;

/** @param {Tally["own"]} steps */
export function drawAverages(steps) {
  if (!steps.length) return null;
  const tonight = steps.filter(({ time }) => Date.now() - time < TONIGHT_MS);
  return h(
    "section",
    { class: "rs-stack", "aria-label": text("Averages.title") },
    h("h2", {}, text("Averages.title")),
    tonight.length > 0 && period(text("Averages.tonight"), tonight),
    period(text("Averages.allTime"), steps),
  );
}

/**
 * @param {string} title
 * @param {Tally["own"]} steps
 */
function period(title, steps) {
  /** @type {Map<number, {count: number, sum: number}>} By sides. */
  const totals = new Map();
  for (const [sides, face] of steps.flatMap(({ dice }) => dice)) {
    const { count = 0, sum = 0 } = totals.get(sides) ?? {};
    totals.set(sides, { count: count + 1, sum: sum + face });
  }
  const lines = [...totals]
    .filter(([sides, { count }]) => sides > 1 && count >= LEAST_DICE)
    .sort(([, a], [, b]) => b.count - a.count)
    .map(([sides, { count, sum }]) => average(sides, count, sum));
  if (!lines.length) lines.push(text("Averages.few", { least: LEAST_DICE }));
  return h("div", {}, h("h3", {}, title), ...lines.map((line) => h("p", {}, line)));
}

/**
 * @param {number} sides
 * @param {number} count
 * @param {number} sum
 */
function average(sides, count, sum) {
  const expected = (sides + 1) / 2;
  const margin = 2 * Math.sqrt((sides ** 2 - 1) / 12 / count);
  const numbers = [sum / count, expected, expected - margin, expected + margin];
  const [mean, usual, low, high] = numbers.map((number) => number.toFixed(1));
  return text("Averages.line", { count, sides, mean, usual, low, high });
}
