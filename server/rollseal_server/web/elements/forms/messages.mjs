/** From a message, as it is typed or pasted in a formula's box, to the rolls that are made of it. */

import { RollsealError } from "../../client/rollseal.mjs";
import { MAX_LABEL, same } from "../base/values.mjs";
import { text } from "../base/words.mjs";
import { manifestOf } from "./fields.mjs";
import { completed } from "./partial.mjs";
import { dataOf, variablesIn } from "./variables.mjs";

/** @import { Check, Client, MacroRoll, Reading, Visibility } from "../../client/rollseal.mjs" */
/** @import { Typed } from "./fields.mjs" */
/**
 * @typedef {object} Message
 * @property {string} [kind] That of its dialect. Without it, the text shows which that is.
 * @property {Typed} typed The text, under "formula", and the values of its variables.
 */

/** @type {Visibility[]} */
const LEAST_SECRET_FIRST = ["public", "gm", "blind"];

/**
 * The rolls that a message asks for, in order.
 * @param {Client} client
 * @param {Message} message
 * @param {{settled?: Check, signal?: AbortSignal}} [options] `settled` is the terms of a call or a
 *   follow-up, which one roll answers.
 * @returns {Promise<MacroRoll[]>}
 */
export async function rollsOf(client, { kind, typed }, { settled, signal } = {}) {
  const written = `${settled?.formula ?? typed.formula}`.trim();
  const given = /** @type {object | undefined} */ (settled?.data);
  const data = { ...dataOf(variablesIn(written, typed, given)), ...given };
  if (settled?.formula) {
    return [plainRoll(Object.keys(data).length ? { ...settled, data } : settled)];
  }
  const dialect = dialectOf(client, settled?.kind ?? kind) ?? client.table?.dialect ?? undefined;
  const rolls = await client.readMacro(written, { dialect, data, signal });
  if (!settled) return rolls;
  requireOne(rolls, "Formula.oneAnswer");
  if (rolls[0].check.kind !== settled.kind) {
    throw new RollsealError("bad_check", text("Formula.otherDialect"));
  }
  return [{ ...rolls[0], check: completed(settled, rolls[0].check) }];
}

/**
 * Refuse the terms of a call if their formula is several, or can't be rolled.
 * @param {Client} client
 * @param {Check} terms
 * @param {AbortSignal} [signal]
 */
export async function requireOneFormula(client, { kind, formula }, signal) {
  const dialect = dialectOf(client, kind);
  if (!dialect || typeof formula !== "string") return;
  // The values are the rollers' to give. Short of an ambiguity, a fault may be only a stand-in's.
  const standIns = variablesIn(formula, {}).map(({ name }) => [name, 10]);
  const options = { dialect, data: Object.fromEntries(standIns), signal };
  const rolls = await client.readMacro(formula, options).catch((error) => {
    const isAmbiguous = error.reason === "ambiguous" && error.readings.length > 0;
    if (standIns.length && error.code === "bad_check" && !isAmbiguous) return [];
    throw error;
  });
  requireOne(rolls, "Formula.oneCall");
}

/**
 * @param {Check} check One that comes from no message.
 * @returns {MacroRoll}
 */
export function plainRoll(check) {
  return { check, label: "", visibility: null };
}

/**
 * A roll as it is sent. Of what its text says and what its roller picked, the more secret holds.
 * @param {MacroRoll} roll
 * @param {{label: string, visibility: Visibility}} picked
 */
export function asPicked({ check, label, visibility }, picked) {
  const labels = [...new Set([picked.label, label])].filter(Boolean).join(": ");
  const ranks = [visibility ?? "public", picked.visibility].map((each) =>
    LEAST_SECRET_FIRST.indexOf(each),
  );
  return {
    check,
    label: [...labels].slice(0, MAX_LABEL).join(""),
    visibility: LEAST_SECRET_FIRST[Math.max(...ranks)],
  };
}

/**
 * The rolls, with each run of the same one given once.
 * @template Roll
 * @param {Roll[]} rolls
 */
export function runsOf(rolls) {
  /** @type {{roll: Roll, times: number}[]} */
  const runs = [];
  for (const roll of rolls) {
    const last = runs.at(-1);
    if (last && same(last.roll, roll)) last.times++;
    else runs.push({ roll, times: 1 });
  }
  return runs;
}

/**
 * The message that a reading stands for. It names a dialect only if the refused one did, or if it
 * needs to, since a form keeps its dialect for whatever is typed next.
 * @param {Client} client
 * @param {Message} refused
 * @param {Reading} reading
 * @returns {Promise<Message>}
 */
export async function messageFor(client, refused, { formula, dialect }) {
  const typed = { ...refused.typed, formula };
  const exact = { kind: client.systems.find((each) => each.dialect === dialect)?.kind, typed };
  if (refused.kind) return exact;
  const both = [exact, { typed }].map((each) => rollsOf(client, each).catch(() => null));
  const [meant, found] = await Promise.all(both);
  return found && same(meant, found) ? { typed } : exact;
}

/** @param {unknown} error */
export function readingsOf(error) {
  return error instanceof RollsealError ? error.readings : [];
}

/**
 * @param {Client} client
 * @param {string} [kind]
 */
function dialectOf({ systems }, kind) {
  return manifestOf(systems, kind)?.dialect ?? undefined;
}

/**
 * @param {MacroRoll[]} rolls
 * @param {import("../base/words.mjs").Key} refusal
 */
function requireOne({ length }, refusal) {
  if (length > 1) throw new RollsealError("bad_check", text(refusal, { count: length }));
}
