/**
 * A die that is rolled outside any roll's evaluation, as in a reroll, gets a seed of its own: the
 * roll's is public by then. One seed serves all the faces that the die is known to need.
 */

import { Draws, nextTask } from "../core/draws.mjs";
import { internals, receiptsOf } from "./readings.mjs";
import { seedFor, tag } from "./seals.mjs";

/** @typedef {foundry.dice.terms.DiceTerm} DiceTerm */
/** @typedef {{draws: Draws, asked: number, size: number}} Batch Of no size until it is signed. */

/** @type {WeakMap<DiceTerm, Batch>} */
const batches = new WeakMap();
/** @type {WeakMap<DiceTerm, Set<Promise<unknown>>>} */
const awaited = new WeakMap();

/**
 * @param {DiceTerm} die
 * @param {number} sides
 */
export async function drawLoose(die, sides) {
  let batch = batches.get(die);
  if (!batch || (batch.size && batch.asked >= batch.size)) batch = newBatch(die, sides);
  batches.set(die, batch);
  batch.asked++;
  const face = batch.draws.draw(sides);
  awaited.set(die, (awaited.get(die) ?? new Set()).add(face));
  try {
    return await face;
  } catch (error) {
    batches.delete(die);
    throw error;
  } finally {
    awaited.get(die)?.delete(face);
  }
}

/**
 * Wait for the faces that these dice were asked for. Foundry's own come at once, so there are game
 * systems that reroll dice without waiting for them, and then evaluate the roll again.
 * @param {DiceTerm[]} dice
 */
export async function landed(dice) {
  const faces = dice.flatMap((die) => [...(awaited.get(die) ?? [])]);
  if (faces.length) await Promise.all(faces).then(() => nextTask());
}

/**
 * @param {DiceTerm} die
 * @param {number} sides
 */
function newBatch(die, sides) {
  const lacking = internals(die)._evaluated ? Math.floor(die.number ?? 0) - die.results.length : 0;
  const draws = new Draws(async () => {
    // Several faces may be asked for at once.
    await nextTask();
    batch.size = Math.max(batch.asked, lacking);
    const signed = await seedFor(`${batch.size}d${sides}`, die.flavor);
    if (signed) tag(die, { added: [...receiptsOf(die).added, signed.receipt] });
    return signed?.seed ?? null;
  });
  /** @type {Batch} */
  const batch = { draws, asked: 0, size: 0 };
  return batch;
}
