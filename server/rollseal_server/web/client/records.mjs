/** What a ledger holds. The types of records, and their shapes, are generated. */

import { fromBase64 } from "./bytes.mjs";
import { object, readJson, same } from "./plain-json.mjs";
import { sha256 } from "./sha256.mjs";
import { HALF, isLedgerRecord, isPlace } from "./shapes.mjs";

export * from "./shapes.mjs";

/** @import { Outcomes } from "./kinds.mjs" */
/** @import { Json } from "./plain-json.mjs" */
/** @import { LedgerRecord, Place, Roll, RollRecord, SealedRecord } from "./shapes.mjs" */

/**
 * @typedef {{type: string, [field: string]: any}} Choice
 * @typedef {Outcomes[keyof Outcomes] & {total?: number | null, success?: boolean | null}} BuiltIn
 * @typedef {{kind: `${string}.${string}`, choices: Choice[], total?: number | null,
 *   [field: string]: any}} ThirdParty
 * @typedef {BuiltIn | ThirdParty} Outcome
 */

/**
 * The record, if this release knows its version, its type and all of its fields.
 * @param {Json | null} json
 * @returns {LedgerRecord | null}
 */
export function recordOf(json) {
  /** @param {string[]} path Only a game system's own fields may be other than whole. */
  const isTheSystems = ([outer, inner, , deepest]) =>
    outer === "check" ||
    (outer === "roll" && (inner === "check" || inner === "outcome" || deepest === "choice"));
  const isKnown = json?.isPlain && isLedgerRecord(json.value) && hasCommonFields(json.value);
  return isKnown && json.decimals.every(isTheSystems) ? json.value : null;
}

/**
 * What every kind's check, outcome and choices have, and a reader without its rules relies on.
 * @param {LedgerRecord} record
 */
function hasCommonFields(record) {
  if (record.type === "call") {
    const version = Object.keys(record.characters ?? {}).length ? 2 : 1;
    return typeof record.check.kind === "string" && record.v === version;
  }
  if (record.type !== "roll") return true;
  const { check, steps, outcome } = record.roll;
  /** @param {any} value */
  const isChoice = (value) => object(value) && typeof value.type === "string";
  return (
    typeof check.kind === "string" &&
    [check.kind, "void"].includes(outcome.kind) &&
    steps.every(({ choice }) => choice === null || isChoice(choice)) &&
    Array.isArray(outcome.choices) &&
    outcome.choices.every(isChoice) &&
    typeof (outcome.total ?? 0) === "number" &&
    typeof (outcome.success ?? false) === "boolean"
  );
}

/**
 * Where a record stands in a ledger, which every version of the format will say.
 * @param {Json | null} json
 * @returns {Place | null}
 */
export function placeOf(json) {
  if (!json?.isPlain || !isPlace(json.value)) return null;
  return json.decimals.some(([name]) => name === "seq") ? null : json.value;
}

/**
 * All that a sealed record tells of a secret roll; null for one that has nothing to seal.
 * @param {RollRecord} record
 * @param {string} opening
 */
export function sealOf({ v, table, seq, prev, time, seat, visibility, proofs }, opening) {
  if (visibility === "public" || !proofs.length) return null;
  const { ticket, nonce } = proofs[proofs.length - 1];
  const digest = sha256(opening);
  return { type: "sealed", v, table, seq, prev, time, seat, visibility, ticket, nonce, digest };
}

/** @param {{target?: number | null, salt?: string | null}} opened */
export function targetDigest({ target = null, salt = null }) {
  return target === null || salt === null ? null : sha256(`${salt}:${target}`);
}

/**
 * The characters that a call names for a seat.
 * @param {import("./shapes.mjs").CallRecord} call
 * @param {{id: string}} seat
 */
export function charactersCalled({ characters = {} }, { id }) {
  return Object.hasOwn(characters, id) ? characters[id] : [];
}

/**
 * The ticket and the nonce of each step that shows.
 * @param {RollRecord | SealedRecord} record
 * @returns {{ticket: string, nonce: string}[]}
 */
export function stakesOf(record) {
  return record.type === "roll" ? record.proofs : [record];
}

/**
 * The ticket and the nonce that this very entry spends.
 * @param {RollRecord | SealedRecord} record
 */
export function stakeOf(record) {
  return stakesOf(record).slice(-1)[0];
}

/**
 * Whether a nonce is long enough to have been cut.
 * @param {string} nonce
 */
export function hasTwoHalves(nonce) {
  return nonce.length === 2 * HALF;
}

/**
 * Whether the latest step only lets the roll stand, and so draws no dice.
 * @param {Roll} roll
 */
export function isAccepted({ steps }) {
  const { choice, dice } = steps[steps.length - 1];
  return same(choice, { type: "accept" }) && !dice.length;
}

/**
 * The roll that a verified record lets its reader see, if any.
 * @param {LedgerRecord | null} record
 * @returns {RollRecord | null}
 */
export function rollShown(record) {
  if (record?.type === "reveal") return readJson(fromBase64(record.opening))?.value ?? null;
  return record?.type === "roll" ? record : null;
}

/**
 * The step of a roll that a record makes or reveals, sealed if it can't be read.
 * @param {LedgerRecord | null} record
 */
export function stepOf(record) {
  return rollShown(record) ?? (record?.type === "sealed" ? record : null);
}
