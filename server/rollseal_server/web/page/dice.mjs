/** Draw dice. */

import { decimal } from "../shared/words.mjs";
import { h, svg } from "./dom.mjs";

/** @import { Die, Term } from "../client/rollseal.mjs" */

const SQUARE = "M9 5H31Q35 5 35 9V31Q35 35 31 35H9Q5 35 5 31V9Q5 5 9 5Z";
const CIRCLE = "M20 4a16 16 0 1 0 .01 0Z";

/** @type {Record<string, string>} In a box of 40 by 40. */
const OUTLINES = {
  d4: "M20 4 37 33H3Z",
  d6: SQUARE,
  dF: SQUARE,
  d8: "M20 2.5 37.5 20 20 37.5 2.5 20Z",
  d10: "M20 3 36 18V24L20 37 4 24V18Z",
  d12: "M20 3.5 37 16 30.5 35.5H9.5L3 16Z",
  d20: "M20 2.5 35.5 11.2V28.8L20 37.5 4.5 28.8V11.2Z",
};

/** For each face of a d6, which cells of a grid of three by three have a pip. */
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

/** @type {Record<string, string>} */
const BADGES = {
  exploded: "!",
  rerolled: "↻",
  counted: "✓",
  critical: "★",
  fumble: "✗",
  matched: "=",
};

const SHOWN_AT_FIRST = 24;

/** @param {Term} term */
export function drawTerm({ text, label, dice, total }) {
  const caption = h("small", {}, text, label && h("bdi", { class: "tag" }, label));
  const body = dice.length
    ? drawDice(dice)
    : h("span", { class: "constant" }, total === null ? "?" : decimal(total));
  return h("div", { class: "term" }, body, caption);
}

/** @param {Die[]} dice */
function drawDice(dice) {
  const row = h("div", { class: "dice" }, dice.slice(0, SHOWN_AT_FIRST).map(drawDie));
  const rest = dice.slice(SHOWN_AT_FIRST);
  const onclick = () => more.replaceWith(...rest.map(drawDie));
  const more = h("button", { class: "quiet", onclick }, `${rest.length} more`);
  if (rest.length) row.append(more);
  return row;
}

/** @param {Die} die */
function drawDie({ name, face, value, kept = true, marks = [], replaced = [] }) {
  const adjusted = kept && value !== face && value !== 0 && !marks.includes("counted");
  const notes = [
    ...(replaced.length ? [`rerolled from ${replaced.join(" and ")}`] : []),
    ...marks,
    ...(adjusted ? [`counts as ${value}`] : []),
  ];
  const description = [name ? `${name}: ${face}` : face, ...notes].join(", ");
  const badges = [...replaced.slice(-1).map(() => "rerolled"), ...marks].map(
    (mark) => BADGES[mark],
  );
  const badge = adjusted ? decimal(value) : badges.join("");
  return h(
    "span",
    {
      class: kept ? "die" : "die dropped",
      role: "img",
      "aria-label": description,
      title: description,
    },
    svg(
      "svg",
      { viewBox: "0 0 40 40" },
      svg("path", { class: "outline", d: OUTLINES[name] ?? CIRCLE }),
      drawFace(name, face),
    ),
    badge && h("b", {}, badge),
  );
}

/**
 * @param {string} name
 * @param {number} face
 */
function drawFace(name, face) {
  if (name === "d6" && PIPS[face]) {
    return PIPS[face].map((cell) =>
      svg("circle", { cx: 12 + 8 * (cell % 3), cy: 12 + 8 * Math.floor(cell / 3), r: 2.7 }),
    );
  }
  const text = name === "dF" ? (["−", "", "+"][face + 1] ?? `${face}`) : decimal(face);
  const size = Math.min(16, 44 / Math.max(text.length, 1));
  return svg("text", { x: 20, y: name === "d4" ? 24 : 20.5, "font-size": size }, text);
}
