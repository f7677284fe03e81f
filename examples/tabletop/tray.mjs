/** 3D dice that land on the faces that the server signed. */

import { DiceBox } from "@drdreo/dice-box-threejs";

/** @import { Entry } from "rollseal" */
/** @typedef {{type: string, value: number}} Piece One die, as the library names it. */

const LOOK = { baseScale: 60, light_intensity: 5, shadows: false, theme_material: "none" };
const SOLIDS = [4, 6, 8, 10, 12, 20];
/** More would not lie flat in the tray. */
const MOST_PIECES = 20;

/**
 * A function that sweeps the tray, and throws an entry's dice into it.
 * @param {string} selector
 */
export async function openTray(selector) {
  const box = new DiceBox(selector, LOOK);
  await box.initialize();
  // A throw is worked out beforehand, so if a wall moved, the dice would land on other faces.
  new ResizeObserver(() => box.clearDice()).observe(box.container);
  return (/** @type {Entry} */ entry) => {
    if (!entry.roll) return;
    const pieces = piecesOf(entry.roll, entry.detail);
    if (pieces.length && pieces.length <= MOST_PIECES) box.roll(notationOf(pieces));
    else box.clearDice();
  };
}

/**
 * The dice of a roll's latest step, as far as the library has their shapes.
 * @param {import("rollseal").Roll} roll
 * @param {Entry["detail"]} detail
 * @returns {Piece[]}
 */
function piecesOf({ steps }, detail) {
  // A Fate die is signed as a d3. The detail is not signed, so it gives only the shape.
  const names = detail?.terms.flatMap(({ dice }) => dice.map(({ name }) => name)) ?? [];
  const isFate = names.includes("dF") && !names.includes("d3");
  return steps[steps.length - 1].dice.flatMap(([sides, face]) => {
    if (sides === 3 && isFate) return { type: "df", value: face - 2 };
    if (sides === 100) return percentile(face);
    return SOLIDS.includes(sides) ? { type: `d${sides}`, value: face } : [];
  });
}

/**
 * A die of tens and one of units. The library's values for their "00" and "0" are 100 and 10.
 * @param {number} face
 */
function percentile(face) {
  const units = face % 10;
  return [
    { type: "d100", value: face - units || 100 },
    { type: "d10", value: units || 10 },
  ];
}

/**
 * Such as "2d6+1df@3,5,-1". The library gathers dice by their type before it deals out the values.
 * @param {Piece[]} pieces
 */
function notationOf(pieces) {
  const types = [...new Set(pieces.map(({ type }) => type))];
  const sets = types.map((type) => pieces.filter((piece) => piece.type === type));
  const dice = sets.map((set) => `${set.length}${set[0].type}`);
  return `${dice.join("+")}@${sets.flat().map(({ value }) => value)}`;
}
