/** Getting a signed seed, and writing its receipt into a roll and its dice. */

import { errorText } from "../core/strings.mjs";
import { diceOf, internals } from "./readings.mjs";
import { notify } from "./windows.mjs";
import { connection } from "./world.mjs";

/**
 * @param {string} formula
 * @param {unknown} label
 * @returns {Promise<{formula: string, receipt: string, seed: string} | null>} Null to roll unsigned.
 */
export async function seedFor(formula, label) {
  const entry = await connection.seed(formula, label).catch((error) => {
    // A game system may leave the error in the console, and the user with a dead button.
    notify("error", errorText(error));
    throw error;
  });
  return entry?.roll ? { formula, receipt: entry.receipt, seed: entry.roll.steps[0].seed } : null;
}

/**
 * @param {foundry.dice.terms.DiceTerm} die
 * @param {{receipt?: string, added?: string[], isSet?: true} | undefined} more Undefined to start
 *   afresh.
 */
export function tag(die, more) {
  const { options } = internals(die);
  // A new object, since two dice often share one.
  internals(die).options = { ...options, rollseal: more && { ...options?.rollseal, ...more } };
}

/**
 * Write a roll's receipt into each die that was drawn from its seed, and into that die's first face.
 * @param {foundry.dice.terms.DiceTerm[]} dice In the roll's order.
 * @param {string} receipt
 */
export function tagDrawn(dice, receipt) {
  for (const [index, die] of dice.filter(({ results }) => results.length).entries()) {
    tag(die, { receipt });
    Reflect.set(die.results[0], "rollseal", { receipt, die: index });
  }
}

/**
 * Evaluate a roll, and if that maximizes or minimizes any dice, mark them as set.
 * @param {Roll} roll
 * @param {(options?: Roll.Options) => unknown} evaluate
 * @param {Roll.Options | undefined} options
 */
export function markingSet(roll, evaluate, options) {
  if (!isFixed(options)) return evaluate(options);
  const rolled = diceOf(roll).filter(({ results }) => results.length);
  /** @param {unknown} result */
  function mark(result) {
    for (const die of diceOf(roll).filter((each) => !rolled.includes(each))) {
      tag(die, undefined);
      tag(die, { isSet: true });
    }
    return result;
  }
  const result = evaluate(options);
  return result instanceof Promise ? result.then(mark) : mark(result);
}

/**
 * Whether evaluating with these options sets every face, and rolls none.
 * @param {Roll.Options | undefined} options
 */
export function isFixed(options) {
  return !!(options?.minimize || options?.maximize);
}

/**
 * Put a seal in a roll's options. A game system may go on writing to the options that it gave the
 * roll, so they are replaced only if they are frozen, or are shared with a roll that has its seal
 * in them.
 * @param {Roll} roll
 * @param {import("../core/world.mjs").Seal | {replaces: string}} rollseal
 */
export function seal(roll, rollseal) {
  const { options } = internals(roll);
  if (options && !options.rollseal && Reflect.set(options, "rollseal", rollseal)) return;
  internals(roll).options = { ...options, rollseal };
}

/**
 * Take a roll's seal off. A reroll starts out with the options of the roll that it replaces.
 * @param {Roll} roll
 */
export function unseal(roll) {
  const { options, _evaluated: evaluated } = internals(roll);
  if (options?.rollseal && !evaluated)
    internals(roll).options = { ...options, rollseal: undefined };
}
