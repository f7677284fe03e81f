/** Draw dice. */

import { decimal, text } from "../base/words.mjs";
import { h, svg } from "../base/dom.mjs";

/** @import { Die, Term } from "../../client/rollseal.mjs" */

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

/** A game system may have other marks, which are said as it spells them. */
const BADGES = {
  dropped: "",
  exploded: "!",
  rerolled: "↻",
  counted: "✓",
  critical: "★",
  fumble: "✗",
  matched: "=",
};

const SHOWN_AT_FIRST = 24;

/** @param {Term} term */
export function drawTerm({ text: spelling, label, dice, total }) {
  const caption = h("small", {}, spelling, label && h("bdi", { class: "rs-tag" }, label));
  const body = dice.length
    ? drawDice(dice)
    : h("span", { class: "rs-constant" }, total === null ? "?" : decimal(total));
  return h("div", { class: "rs-term" }, body, caption);
}

/** @type {WeakSet<Die[]>} So that they stay in full when their card is drawn again. */
const shownInFull = new WeakSet();

/** @param {Die[]} dice */
function drawDice(dice) {
  const shown = shownInFull.has(dice) ? dice : dice.slice(0, SHOWN_AT_FIRST);
  const row = h("div", { class: "rs-dice" }, shown.map(drawDie));
  const rest = dice.slice(shown.length);
  function showRest() {
    shownInFull.add(dice);
    // The button is about to go, and would take the focus with it.
    row.closest("rollseal-roll")?.focus({ preventScroll: true });
    more.replaceWith(...rest.map(drawDie));
  }
  const caption = text("Die.more", { count: rest.length });
  const more = h("button", { type: "button", class: "rs-quiet", onclick: showRest }, caption);
  if (rest.length) row.append(more);
  return row;
}

/** @param {Die} die */
function drawDie(die) {
  const { name, face, value, kept = true, marks = [], replaced = [] } = die;
  const isAdjusted = kept && value !== face && value !== 0 && !marks.includes("counted");
  const shown = die.text ?? face;
  const notes = [
    replaced.length > 0 && text("Die.replaced", { faces: replaced.join(", ") }),
    ...marks.map((mark) => (isKnown(mark) ? text(`Die.${mark}`) : mark)),
    isAdjusted && text("Die.adjusted", { value }),
  ];
  const description = [name ? `${name}: ${shown}` : `${shown}`, ...notes]
    .filter(Boolean)
    .join(", ");
  const badges = marks.filter(isKnown).map((mark) => BADGES[mark]);
  if (replaced.length) badges.unshift(BADGES.rerolled);
  const badge = isAdjusted && !die.text ? decimal(value) : badges.join("");
  const outline = die.text && !OUTLINES[name] ? SQUARE : (OUTLINES[name] ?? CIRCLE);
  return h(
    "span",
    {
      class: kept ? "rs-die" : "rs-die rs-dropped",
      "data-tone": toneOf(die),
      role: "img",
      "aria-label": description,
      title: description,
    },
    svg(
      "svg",
      { viewBox: "0 0 40 40" },
      svg("path", { class: "rs-outline", d: outline }),
      drawFace(die),
    ),
    badge && h("b", {}, badge),
  );
}

/** @type {(mark: string) => mark is keyof typeof BADGES} */
const isKnown = (mark) => Object.hasOwn(BADGES, mark);

/**
 * A natural 20 or 1 stands out. Only a game's rules can say which of them is the good one.
 * @param {Die} die
 */
function toneOf({ name, face, kept = true, marks = [], text: symbol }) {
  if (!kept || symbol) return null;
  if (marks.includes("critical")) return "good";
  if (marks.includes("fumble")) return "bad";
  return name === "d20" && (face === 20 || face === 1) ? "mixed" : null;
}

/** @param {Die} die */
function drawFace({ name, face, text: symbol }) {
  if (name === "d6" && PIPS[face] && !symbol) {
    return PIPS[face].map((cell) =>
      svg("circle", { cx: 12 + 8 * (cell % 3), cy: 12 + 8 * Math.floor(cell / 3), r: 2.7 }),
    );
  }
  const shown = symbol ?? (name === "dF" ? (["−", "", "+"][face + 1] ?? `${face}`) : decimal(face));
  const size = Math.min(16, 44 / Math.max([...shown].length, 1));
  return svg("text", { x: 20, y: name === "d4" ? 24 : 20.5, "font-size": size }, shown);
}
