/** What one of Foundry's rolls says, and where it keeps its receipts. */

import { bare, unlabelled } from "../core/readings.mjs";

/** @import { DieReading, Reading } from "../core/readings.mjs" */
/** @typedef {foundry.dice.terms.DiceTerm} DiceTerm */

/**
 * @param {Roll.Any} roll
 * @returns {Reading}
 */
export function read(roll) {
  const pools = roll.terms.filter((term) => term instanceof foundry.dice.terms.PoolTerm);
  return {
    formulas: [formulaOf(roll), internals(roll)._formula ?? formulaOf(roll)],
    dice: roll.dice.filter(({ results }) => results.length).map(readDie),
    pooled: pools.flatMap(({ rolls, results }) => {
      return rolls.map((inner, index) => {
        const marks = results[index] && [results[index].result, ...marksOf(results[index])];
        return { formula: formulaOf(inner), total: Number(inner.total), marks };
      });
    }),
    total: Number(roll.total),
    hasSymbols: roll.evaluate !== Roll.prototype.evaluate && roll.dice.some(isSymbolDie),
    storedTotal: Number(internals(roll)._total),
  };
}

/**
 * The roll as another browser would have it, since game systems store less than they evaluate.
 * @param {Roll.Any} roll
 */
export function asPosted(roll) {
  return Roll.fromJSON(JSON.stringify(roll));
}

/**
 * @param {DiceTerm} die
 * @returns {DieReading}
 */
function readDie(die) {
  return {
    kind: letterOf(die),
    sides: Math.floor(die.faces ?? 0),
    count: Number(die.number),
    faces: die.results.map(({ result }) => result),
    counted: die.results.map(({ result, count }) => count ?? result),
    marks: die.results.map(marksOf),
    ...receiptsOf(die),
    isSet: isSet(die),
    faceOf: (drawn) => faceOf(die, drawn),
  };
}

/**
 * One that is no numbered die, and works out its own result.
 * @param {DiceTerm} die
 */
function isSymbolDie(die) {
  const { DiceTerm, Die } = foundry.dice.terms;
  return !(die instanceof Die) && die.evaluate !== DiceTerm.prototype.evaluate;
}

/** @param {foundry.dice.terms.DiceTerm.Result} result */
function marksOf({ active, count }) {
  return [!!active, count ?? null];
}

/** @param {DiceTerm} die */
function letterOf(die) {
  return /** @type {typeof foundry.dice.terms.DiceTerm} */ (die.constructor).DENOMINATION;
}

/**
 * A die has its own copy of the receipt, since game systems take dice out of their rolls. So does
 * its first face, since modules move faces from one die to another.
 * @param {DiceTerm} die
 * @returns {Pick<DieReading, "receipt" | "added" | "moved">}
 */
export function receiptsOf(die) {
  const origins = die.results.map((face) => Object(face).rollseal);
  const { receipt = origins[0]?.receipt, added } = internals(die).options?.rollseal ?? {};
  return {
    receipt: typeof receipt === "string" ? receipt : null,
    added: Array.isArray(added) ? added.filter((each) => typeof each === "string") : [],
    moved: origins.filter((each) => typeof each?.receipt === "string" && each.receipt !== receipt),
  };
}

/**
 * Whether a die was maximized or minimized. Its author's word for that holds only for such faces.
 * @param {DiceTerm} die
 */
export function isSet(die) {
  if (!internals(die).options?.rollseal?.isSet) return false;
  return [1, Math.floor(die.faces ?? 0)].some((end) => {
    return die.results.every(({ result }) => result === end || result === faceOf(die, end));
  });
}

/**
 * What a die shows when the seed gives it a face from 1 to its number of sides.
 * @param {DiceTerm} die
 * @param {number} drawn
 */
export function faceOf(die, drawn) {
  const { Coin, DiceTerm, FateDie } = foundry.dice.terms;
  if (die instanceof Coin) return drawn - 1;
  if (die instanceof FateDie) return drawn - 2;
  if (die.mapRandomFace === DiceTerm.prototype.mapRandomFace) return drawn;
  // A game system's own die gets the middle of the share of [0, 1) that this face stands for.
  return die.mapRandomFace((drawn - 0.5) / Math.floor(die.faces ?? 0));
}

/**
 * A roll's dice, or none if they can't be read. An odd roll must not stop a game system, nor a
 * hostile one the reading of other messages.
 * @param {Roll.Any} roll
 */
export function diceOf(roll) {
  try {
    return roll.dice;
  } catch {
    return [];
  }
}

/**
 * A formula written from a roll's terms. It is not the `formula` of a roll or of a die, which some
 * game systems turn into prose. Modifiers that would run together, as in `1d20adv min10`, get a
 * space: Foundry drops the number from such a run.
 * @param {Roll.Any} roll
 */
export function formulaOf({ terms }) {
  const spelt = terms.map((term) => {
    if (!(term instanceof foundry.dice.terms.DiceTerm)) return term.formula;
    const whole = term.formula.startsWith(term.expression) ? term.formula : term.expression;
    const apart = term.modifiers.join(" ").replace(/(?<![a-z]) /gi, "");
    return whole.replace(term.modifiers.join(""), () => apart);
  });
  return spelt.join("");
}

/**
 * The roll for a formula as `formulaOf` spells it.
 * @param {typeof Roll} Class
 * @param {string} formula
 */
export function rollOf(Class, formula) {
  const runs = unlabelled(formula).match(/[a-z]+(?: [a-z]+)+/gi);
  if (!runs) return new Class(formula);
  const roll = new Class(formula.replace(/(\[[^\]]*\])|(?<=[a-z]) (?=[a-z])/gi, "$1"));
  for (const die of roll.dice) {
    die.modifiers = die.modifiers.flatMap((modifier) => {
      const run = runs.find((each) => modifier.startsWith(bare(each)));
      return run ? modifier.replace(bare(run), run).split(" ") : modifier;
    });
  }
  return roll;
}

/**
 * The fields that the typings hide or lack.
 * @param {object} rollOrTerm
 * @returns {{_root?: Roll, _evaluated?: boolean, _formula?: string, _total?: number,
 *   options?: Record<string, any>}}
 */
export function internals(rollOrTerm) {
  return rollOrTerm;
}
