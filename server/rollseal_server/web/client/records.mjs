/** What a ledger holds. */

import { fromBase64 } from "./bytes.mjs";
import { readJson } from "./plain-json.mjs";
import { sha256 } from "./sha256.mjs";
import { exactly, listOf, matching, object, oneOf, orNull, same, text } from "./shapes.mjs";

/** @import { Check } from "./checks.mjs" */
/** @import { Outcomes } from "./kinds.mjs" */
/** @import { Json } from "./plain-json.mjs" */
/** @import { Shape } from "./shapes.mjs" */

/**
 * @typedef {"public" | "gm" | "blind"} Visibility
 * @typedef {"player" | "gm"} SeatRole
 * @typedef {{id: string, name: string}} Seat
 * @typedef {{type: string, [field: string]: any}} Choice
 * @typedef {{choice: Choice | null, seed: string, dice: [sides: number, face: number][]}} Step
 * @typedef {Outcomes[keyof Outcomes] & {total?: number | null, success?: boolean | null}} BuiltIn
 * @typedef {{kind: `${string}.${string}`, choices: Choice[], total?: number | null,
 *   [field: string]: any}} ThirdParty
 * @typedef {BuiltIn | ThirdParty} Outcome
 * @typedef {{rev: number, check: Check, steps: Step[], outcome: Outcome}} Roll
 * @typedef {{ticket: string, nonce: string, secret: string}} Proof
 *
 * @typedef {{table: string, seq: number, prev: string, type?: unknown}} Place
 * @typedef {Place & {v: 1, time: string, seat: Seat}} Stamp
 * @typedef {Stamp & {type: "roll", visibility: Visibility, label: string, actor: string,
 *   parent: number | null, roll: Roll, proofs: Proof[]}} RollRecord
 * @typedef {Stamp & {type: "sealed", visibility: "gm" | "blind", ticket: string, nonce: string,
 *   digest: string}} SealedRecord
 * @typedef {Stamp & {type: "reveal", of: number, opening: string}} RevealRecord
 * @typedef {Stamp & {type: "notice", event: string, subject: Seat | null,
 *   role: SeatRole | null}} NoticeRecord
 * @typedef {Stamp & {type: "declared", visibility: Visibility, ticket: string, pledge: string,
 *   digest: string, cut: boolean, cutter: {seat: Seat, client: string} | null,
 *   answers: number | null}} DeclaredRecord
 * @typedef {Stamp & {type: "call", label: string, seats: Seat[], check: Check,
 *   target: number | null, digest: string | null}} CallRecord
 * @typedef {Stamp & {type: "closed", of: number, target: number | null,
 *   salt: string | null}} ClosedRecord
 * @typedef {RollRecord | SealedRecord | RevealRecord | NoticeRecord | DeclaredRecord | CallRecord
 *   | ClosedRecord} LedgerRecord
 */

/** The `prev` of a ledger's first entry. */
export const GENESIS = "0".repeat(64);

/** The events that void tickets. They are the host's, and change no seat. */
export const VOIDING = ["restored", "restarted"];

/** The digits in each half of a cut roll's nonce. */
export const HALF = 32;
export const half = matching(/^[0-9a-f]{32}$/);

/** @type {Shape} */
const seq = (value) => Number.isInteger(value) && value >= 1;
const hex32 = matching(/^[0-9a-f]{64}$/);
const ticket = matching(/^[0-9a-f]{32}\.[0-9a-f]{64}$/);
const nonce = matching(/^[0-9a-f]{32,64}$/);
/** @type {(longest: number) => Shape} */
const line = (longest) => matching(new RegExp(`^\\P{Cc}{0,${longest}}$`, "u"));
const seat = exactly({ id: text, name: text });
const stamp = { v: oneOf(1), table: text, seq, prev: hex32, time: text, seat };

/** @type {Shape} */
const choice = (value) => object(value) && text(value.type);

/** @type {Shape} */
const check = (value) => object(value) && text(value.kind);

const step = exactly({
  choice: orNull(choice),
  seed: hex32,
  dice: listOf((die) => listOf(Number.isInteger)(die) && die.length === 2),
});

/** @type {Shape} What every kind's has, and a reader without its rules relies on. */
const outcome = (value) =>
  object(value) &&
  listOf(choice)(value.choices) &&
  typeof (value.total ?? 0) === "number" &&
  typeof (value.success ?? false) === "boolean";

const rollFields = exactly({
  rev: Number.isInteger,
  check,
  steps: listOf(step),
  outcome,
});

/** @type {Shape} */
const roll = (value) =>
  rollFields(value) && [value.check.kind, "void"].includes(value.outcome.kind);

const RECORDS = [
  exactly({
    type: oneOf("roll"),
    ...stamp,
    visibility: oneOf("public", "gm", "blind"),
    label: line(200),
    actor: line(100),
    parent: orNull(seq),
    roll,
    proofs: listOf(exactly({ ticket, nonce, secret: hex32 })),
  }),
  exactly({
    type: oneOf("sealed"),
    ...stamp,
    visibility: oneOf("gm", "blind"),
    ticket,
    nonce,
    digest: hex32,
  }),
  exactly({ type: oneOf("reveal"), ...stamp, of: seq, opening: text }),
  exactly({
    type: oneOf("notice"),
    ...stamp,
    event: oneOf("seat-created", "seat-invited", "seat-revoked", ...VOIDING),
    subject: orNull(seat),
    role: oneOf("player", "gm", null),
  }),
  exactly({
    type: oneOf("declared"),
    ...stamp,
    visibility: oneOf("public", "gm", "blind"),
    ticket,
    pledge: hex32,
    digest: hex32,
    cut: oneOf(true, false),
    cutter: orNull(exactly({ seat, client: half })),
    answers: orNull(seq),
  }),
  exactly({
    type: oneOf("call"),
    ...stamp,
    label: line(200),
    seats: listOf(seat),
    check,
    target: orNull(Number.isInteger),
    digest: orNull(hex32),
  }),
  exactly({
    type: oneOf("closed"),
    ...stamp,
    of: seq,
    target: orNull(Number.isInteger),
    salt: orNull(half),
  }),
];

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
  const isKnown = json?.isPlain && RECORDS.some((shape) => shape(json.value));
  return isKnown && json.decimals.every(isTheSystems) ? json.value : null;
}

/**
 * Where a record stands in a ledger, which every version of the format will say.
 * @param {Json | null} json
 * @returns {Place | null}
 */
export function placeOf(json) {
  if (!json?.isPlain || !object(json.value)) return null;
  const isWhole = !json.decimals.some(([name]) => name === "seq");
  return isWhole && text(json.value.table) && seq(json.value.seq) && hex32(json.value.prev)
    ? json.value
    : null;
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
 * What has the ticket and the nonce that this very entry spends.
 * @param {RollRecord | SealedRecord} record
 */
export function stakeOf(record) {
  return record.type === "roll" ? record.proofs[record.proofs.length - 1] : record;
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
