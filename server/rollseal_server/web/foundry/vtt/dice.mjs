/** Foundry still evaluates every roll, in the game system's grammar. Only the faces are ours. */

import { same } from "../../elements/base/values.mjs";
import { text } from "../../elements/base/words.mjs";
import { Draws } from "../core/draws.mjs";
import { account, differences } from "../core/readings.mjs";
import { drawing, drawsAround, drawsOf, termByTerm } from "./evaluations.mjs";
import { drawLoose, landed } from "./loose-dice.mjs";
import { asPosted, diceOf, faceOf, formulaOf, internals, read } from "./readings.mjs";
import { replay } from "./replays.mjs";
import { isFixed, markingSet, seal, seedFor, tag, tagDrawn, unseal } from "./seals.mjs";
import { notify } from "./windows.mjs";
import { connection } from "./world.mjs";
import { hooked, requireFunctions, wrap, wrapOverrides } from "./wrap.mjs";

/** @typedef {foundry.dice.terms.DiceTerm} DiceTerm */
/** @typedef {(options?: Roll.Options) => Promise<unknown>} Evaluate */

const MAX_SIDES = 2 ** 32;

/** @type {WeakMap<DiceTerm, {draws: Draws | null, asked: number}>} Who supplied each die, how often. */
const supplied = new WeakMap();
/** @type {WeakMap<Roll, () => void>} Called when a game system hands its roll on to Foundry. */
const handovers = new WeakMap();
let hasWarned = false;

/** If this Foundry lacks what it takes, its rolls are left as they are. */
export function wrapDice() {
  try {
    const { Coin, DiceTerm, FateDie, PoolTerm } = foundry.dice.terms;
    requireFunctions({ Coin, FateDie, PoolTerm });
    requireFunctions({
      evaluate: Roll.prototype.evaluate,
      evaluateSync: Roll.prototype.evaluateSync,
    });
    wrap("terms.DiceTerm", DiceTerm.prototype, "_roll", rollDie);
    wrap("Roll", Roll.prototype, "evaluate", (roll, next, options) => {
      const draws = drawsOf(roll);
      if (!draws) return evaluateRoll(roll, next, options, "foundry");
      handovers.get(roll)?.();
      return draws.inTurn(() => next(unprompted(options)));
    });
    wrap("Roll", Roll.prototype, "evaluateSync", (roll, next, options) => {
      unseal(roll);
      return markingSet(roll, next, options);
    });
    wrap("Roll", Roll.prototype, "reroll", async (roll, next, options) => {
      const again = /** @type {Roll} */ (await next(options));
      // A module may roll damage and then maximize it, which is no discarded try.
      const replaces = internals(roll).options?.rollseal?.receipt;
      if (replaces && isFixed(options)) seal(again, { replaces });
      return again;
    });
  } catch (error) {
    Hooks.once("ready", () => warnOnce(error));
  }
}

/** A game system's own `evaluate` may roll before it calls Foundry's, or never call that. */
export function wrapSystemRolls() {
  if (!hooked.has("evaluate")) return;
  wrapOverrides(CONFIG.Dice.rolls, Roll, "evaluate", (roll, next, options) => {
    return drawsOf(roll) ? next(options) : evaluateRoll(roll, next, options, "system");
  });
}

/**
 * @param {Roll} roll
 * @param {Evaluate} evaluate
 * @param {Roll.Options | undefined} options
 * @param {"foundry" | "system"} whose Whose `evaluate` this is.
 */
function evaluateRoll(roll, evaluate, options, whose) {
  if (internals(roll)._evaluated) return evaluate(options);
  unseal(roll);
  const dice = diceOf(roll);
  const outer = drawsAround(roll, dice[0]);
  if (outer) return outer.inTurn(() => evaluate(options));
  if (isFixed(options)) return markingSet(roll, evaluate, options);
  if ((!dice.length && roll.isDeterministic) || !connection.table) return evaluate(options);
  // No seed gives the faces that a roll has already. Any others are signed by themselves.
  if (dice.some(({ results }) => results.length)) {
    return landed(dice).then(() => evaluate(unprompted(options)));
  }
  return sign(roll, () => evaluate(unprompted(options)), whose);
}

/**
 * Otherwise a user's Dice Configuration could have the faces typed in before we are asked.
 * @param {Roll.Options | undefined} options
 */
function unprompted(options) {
  return { ...options, allowInteractive: false };
}

/**
 * @param {Roll} roll
 * @param {() => Promise<unknown>} evaluate
 * @param {"foundry" | "system"} whose
 */
async function sign(roll, evaluate, whose) {
  const written = [formulaOf(roll), internals(roll)._formula ?? formulaOf(roll)];
  let plan = planOf(roll);
  handovers.set(roll, () => (plan = planOf(roll)));
  /** @type {{formula: string, receipt: string, seed: string} | null | undefined} */
  let signed;
  const draws = new Draws(async () => {
    const formula = await formulaToSign(roll, plan, written);
    signed = await seedFor(formula, internals(roll).options?.flavor);
    return signed?.seed ?? null;
  });
  const result = await drawing(roll, draws, () => {
    return whose === "system" ? termByTerm(roll, draws, evaluate) : draws.inTurn(evaluate);
  });

  const dice = diceOf(roll);
  if (signed && draws.dice) {
    const seeded = dice.filter((die) => supplied.get(die)?.draws === draws);
    tagDrawn(seeded, signed.receipt);
    const own = await systemDifferences(roll, signed);
    seal(roll, { receipt: signed.receipt, dice: draws.dice.drawn, own });
    if (!own.length) return result;
  }
  if (dice.some(hasEscaped)) warnOnce(`A die in ${plan.formula} never called _roll.`);
  return result;
}

/** @param {DiceTerm} die */
function hasEscaped(die) {
  const asked = supplied.get(die)?.asked ?? 0;
  const isCopy = !asked && internals(die).options?.rollseal;
  return !!die.faces && die.results.length > asked && !isCopy;
}

/** @param {Roll} roll */
function planOf(roll) {
  return { formula: formulaOf(roll), counts: diceOf(roll).map(({ number }) => number) };
}

/**
 * A game system may have changed the terms since the formula was written. As a rule the new ones
 * are signed. But if evaluating them would make the change again, as it would double `2d20adv`,
 * the written formula is the one that replays. A rehearsal on a throwaway seed tells which.
 * @param {Roll} roll
 * @param {ReturnType<planOf>} plan
 * @param {string[]} written As its terms first spelt it, and as it is displayed.
 */
async function formulaToSign(roll, { formula, counts }, written) {
  const candidates = new Set([formula, ...written]);
  if (candidates.size === 1) return formula;
  for (const candidate of candidates) {
    for await (const { rolled } of replay(roll.constructor, candidate, "0".repeat(64))) {
      if (same(rolled, counts)) return candidate;
    }
  }
  return formula;
}

/**
 * How a roll that nobody has touched is unlike its replay, which can only be the game system's
 * doing. Viewers then don't take those differences for tampering.
 * @param {Roll} roll
 * @param {{formula: string, receipt: string, seed: string}} signed
 */
async function systemDifferences(roll, { formula, receipt, seed }) {
  /** @type {import("../core/readings.mjs").Difference[][]} */
  const found = [];
  try {
    const shown = read(asPosted(roll));
    const seeded = shown.dice.filter((die) => die.receipt === receipt);
    for await (const replayed of replay(roll.constructor, formula, seed)) {
      // Dice that were added afterwards take nothing from those that a viewer can trace.
      const isTraced = replayed.dice.every(({ faces }, at) => {
        return account(seeded[at]?.faces ?? [], [faces]) !== "changed";
      });
      found.push(
        differences(shown, replayed, formula).filter((way) => way !== "dice" || !isTraced),
      );
      if (!found.at(-1)?.length) return [];
    }
  } catch {
    // A class that can't be read back can't be posted either, and its roll must go on.
  }
  return found.sort((a, b) => a.length - b.length)[0] ?? [];
}

/**
 * @param {DiceTerm} die
 * @param {(options?: object) => Promise<unknown>} rollLocally
 * @param {object} [options]
 */
async function rollDie(die, rollLocally, options) {
  // A new die may start out with the options of an old one.
  if (!die.results.length && internals(die).options?.rollseal) tag(die, undefined);
  const sides = Math.floor(die.faces ?? 0);
  const draws = drawsAround(die);
  const before = supplied.get(die);
  supplied.set(die, { draws: before?.draws ?? draws, asked: (before?.asked ?? 0) + 1 });
  if (!(sides >= 1 && sides <= MAX_SIDES) || !(draws || connection.table))
    return rollLocally(options);
  const drawn = await (draws ? draws.draw(sides) : drawLoose(die, sides));
  return drawn ? faceOf(die, drawn) : rollLocally(options);
}

/** @param {unknown} cause */
function warnOnce(cause) {
  console.error(cause);
  if (game.user.isGM && !hasWarned) notify("error", text("Trouble.noHook"));
  hasWarned = true;
}
