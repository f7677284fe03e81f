/** Which seed's draws each of Foundry's rolls and dice belongs to, while it is being evaluated. */

import { Draws } from "../core/draws.mjs";
import { diceOf, internals } from "./readings.mjs";
import { isFixed } from "./seals.mjs";

/** @type {WeakMap<object, Draws>} For each roll that is being evaluated, and for its dice. */
const underWay = new WeakMap();

/**
 * Evaluate a roll on signed dice. Afterwards the seed is out of reach, since whoever holds it can
 * foresee its next dice.
 * @template T
 * @param {Roll} roll
 * @param {Draws} draws
 * @param {() => Promise<T>} evaluate
 */
export async function drawing(roll, draws, evaluate) {
  const parts = [roll, ...diceOf(roll)];
  for (const part of parts) underWay.set(part, draws);
  try {
    await draws.resume();
    return await evaluate();
  } finally {
    for (const part of parts) underWay.delete(part);
  }
}

/**
 * The draws of a roll that is being evaluated in its own right, and not inside another.
 * @param {Roll} roll
 */
export function drawsOf(roll) {
  return underWay.get(roll);
}

/**
 * The draws of the roll that a die or a nested roll is part of. A game system's own terms may make
 * either on the way, and not tell it who its root is.
 * @param {object} part
 * @param {object} [die] One that it holds.
 */
export function drawsAround(part, die = part) {
  const draws = underWay.get(die) ?? underWay.get(internals(part)._root ?? part) ?? Draws.running;
  return draws?.isInTurn ? draws : null;
}

/**
 * A game system's own `evaluate` may roll the terms itself, and all at once. Have them take turns,
 * as they do under Foundry's, so that a replay draws in the same order.
 * @template T
 * @param {Roll} roll
 * @param {Draws} draws
 * @param {() => Promise<T>} evaluate
 */
export async function termByTerm(roll, draws, evaluate) {
  const random = roll.terms.filter((term) => !term.isDeterministic);
  for (const term of random) {
    const own = term.evaluate.bind(term);
    const value = (/** @type {Roll.Options | undefined} */ options) => {
      // These have no dice to wait for, and their caller may want no promise.
      if (isFixed(options)) return own(options);
      return draws.inTurn(() => own(options));
    };
    Object.defineProperty(term, "evaluate", { value, configurable: true, writable: true });
  }
  try {
    return await evaluate();
  } finally {
    for (const term of random) Reflect.deleteProperty(term, "evaluate");
  }
}
