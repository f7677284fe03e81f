/** Evaluating a signed formula afresh, with its seed. */

import { Draws } from "../core/draws.mjs";
import { bare } from "../core/readings.mjs";
import { drawing } from "./evaluations.mjs";
import { asPosted, formulaOf, read, rollOf } from "./readings.mjs";
import { hooked } from "./wrap.mjs";

/**
 * As Foundry would, and then as the game system would. Its class gets the signed formula and
 * nothing else, for the options in a message are its author's word. Its own `evaluate` is passed
 * over, since that may open dialogs or spend a character's points.
 * @param {Function} SystemRoll
 * @param {string} formula
 * @param {string} seed
 * @returns {AsyncGenerator<import("../core/readings.mjs").Replay & {roll: Roll}>}
 */
export async function* replay(SystemRoll, formula, seed) {
  if (!hooked.has("evaluate")) return;
  /** @type {string | undefined} */
  let foundrys;
  for (const Class of new Set([Roll, /** @type {typeof Roll} */ (SystemRoll)])) {
    const draws = new Draws(async () => seed);
    try {
      const roll = rollOf(Class, formula);
      const parsed = bare(formulaOf(roll));
      // An author names the class, and could pick one that drops the formula's disadvantage.
      if (foundrys && parsed !== foundrys && parsed !== bare(formula)) continue;
      const dice = roll.dice.map((die) => ({ die, count: die.number }));
      const evaluate = () => Roll.prototype.evaluate.call(roll, { allowInteractive: false });
      await drawing(roll, draws, evaluate);
      foundrys ??= parsed;
      yield {
        ...read(asPosted(roll)),
        roll,
        drawn: draws.dice?.drawn ?? [],
        asked: dice.map(({ count }) => count),
        rolled: dice.map(({ die, count }) => count && die.number),
      };
    } catch {
      // The formula is in a dialect that this class doesn't speak.
    }
  }
}

/**
 * What Foundry makes of a formula and a seed, if it can read the formula.
 * @param {string} formula
 * @param {string} seed
 */
export async function plainReplay(formula, seed) {
  for await (const replayed of replay(Roll, formula, seed)) return replayed;
}
