/** Comparing the roll that a message shows with the one that its signed formula and seed give. */

import { same } from "../../elements/base/values.mjs";

/**
 * @typedef {object} Reading What a roll of Foundry's says.
 * @property {string[]} formulas The one that its terms spell, and the one that it displays.
 * @property {DieReading[]} dice Each term that has faces.
 * @property {{formula: string, total: number, marks: unknown}[]} pooled The rolls in its pools.
 * @property {number} total
 * @property {boolean} hasSymbols Its class makes an outcome of them, of which a total says nothing.
 * @property {number} storedTotal Before a game system's class has had its say.
 *
 * @typedef {object} DieReading
 * @property {string} kind The letter that its class has in a formula.
 * @property {number} sides
 * @property {number} count How many dice it calls for, before any rerolls or explosions.
 * @property {number[]} faces
 * @property {number[]} counted What each face counts as, such as 10 for a 3 under `min10`.
 * @property {unknown[]} marks Whether and how each face counts.
 * @property {string | null} receipt That of the roll in which it was rolled.
 * @property {string[]} added Those of faces that were rolled by themselves, such as rerolls.
 * @property {{receipt: string, die: number}[]} moved Dice of other rolls whose faces it was given.
 * @property {boolean} isSet Whether it was maximized or minimized, and not rolled.
 * @property {(drawn: number) => number} faceOf What it shows for a face from 1 to `sides`.
 *
 * @typedef {object} Replayed
 * @property {import("./world.mjs").Drawn} drawn
 * @property {(number | undefined)[]} asked Each term's count as written, if that is a number.
 * @property {(number | undefined)[]} rolled The same, once evaluating has had its say.
 * @typedef {Reading & Replayed} Replay
 *
 * @typedef {{from: number, to: number, isAsCounted: boolean}} Change A face that was written over,
 *   and whether the signed formula counts it as that anyway.
 * @typedef {"formula" | "dice" | "marks" | "total"} Difference
 */

/** @param {string} formula */
export function unlabelled(formula) {
  return formula.replace(/\[[^\]]*\]/g, "");
}

/**
 * A formula without spaces or labels. Evaluating may respell a formula, and game systems label its
 * terms afterwards.
 * @param {string} formula
 */
export function bare(formula) {
  return unlabelled(formula).replace(/\s/g, "");
}

/**
 * @param {Reading} shown
 * @param {Reading} replay
 * @param {string} formula As it was signed.
 * @returns {Difference[]} The gravest first.
 */
export function differences(shown, replay, formula) {
  const agree = (/** @type {(reading: Reading) => unknown} */ part) => {
    return same(part(shown), part(replay));
  };
  const spellings = [formula, ...replay.formulas].map(bare);
  const agreements = {
    formula:
      shown.formulas.every((each) => spellings.includes(bare(each))) &&
      agree(({ pooled }) => pooled.map((roll) => bare(roll.formula))),
    dice: agree(({ dice }) => dice.map(({ sides, faces }) => [sides, [...faces].sort()])),
    marks: agree(({ dice, pooled }) => [
      dice.map(({ faces, marks }) => [faces, marks]),
      pooled.map(({ marks }) => marks),
    ]),
    total: agree(({ total, pooled }) => [total, pooled.map((roll) => roll.total)]),
  };
  const names = /** @type {Difference[]} */ (Object.keys(agreements));
  return names.filter((name) => !agreements[name]);
}

/**
 * Each face on show that is not the one in its place in the replay.
 * @param {Reading} shown
 * @param {Reading} replay
 * @returns {Change[]}
 */
export function changedFaces(shown, replay) {
  return replay.dice.flatMap(({ faces, counted }, die) => {
    const now = shown.dice[die]?.faces;
    if (now?.length !== faces.length) return [];
    return faces.flatMap((from, at) => {
      if (now[at] === from) return [];
      return { from, to: Number(now[at]), isAsCounted: now[at] === counted[at] };
    });
  });
}

/**
 * A reading with the signed faces put back in each die that has as many.
 * @param {Reading} shown
 * @param {Reading} replay
 * @returns {Reading}
 */
export function restored(shown, replay) {
  const dice = shown.dice.map((die, index) => {
    const faces = replay.dice[index]?.faces;
    return faces?.length === die.faces.length ? { ...die, faces } : die;
  });
  return { ...shown, dice };
}

/**
 * Hold a die's faces to those that were signed for it, in any order. A face that was rolled
 * later may have taken an earlier one's place.
 * @param {number[]} shown
 * @param {number[][]} signed The faces from each of its seeds, oldest first.
 * @returns {"signed" | "extra" | "changed"}
 */
export function account(shown, signed) {
  const missing = without(signed.flat(), shown);
  if (without(shown, signed.flat()).length) return missing.length ? "changed" : "extra";
  return missing.length > signed.slice(1).flat().length ? "changed" : "signed";
}

/**
 * The faces that are left when each of the others has cancelled one that is like it.
 * @param {number[]} faces
 * @param {number[]} others
 */
export function without(faces, others) {
  const left = [...faces];
  for (const face of others) if (left.includes(face)) left.splice(left.indexOf(face), 1);
  return left;
}
