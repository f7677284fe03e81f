/** Made from the Python source by schemas/generate.py. */

/* eslint-disable no-control-regex */

import { object } from "./plain-json.mjs";

/** @import { Check } from "./checks.mjs" */
/** @import { Choice, Outcome } from "./records.mjs" */

// prettier-ignore
export const GENESIS = "0000000000000000000000000000000000000000000000000000000000000000";

// prettier-ignore
export const VOIDING = [
  "restored",
  "restarted"
];

// prettier-ignore
export const HALF = 32;

/**
 * @typedef {object} RollRecord A roll, with all its earlier steps.
 * @property {"roll"} type
 * @property {1} v
 * @property {string} table
 * @property {number} seq
 * @property {string} prev 64 lower-case hex digits
 * @property {string} time
 * @property {Seat} seat
 * @property {"blind" | "gm" | "public"} visibility
 * @property {string} label text of at most 200 characters, with no control characters
 * @property {string} actor text of at most 100 characters, with no control characters
 * @property {number | null} parent
 * @property {Roll} roll
 * @property {Array<Proof>} proofs
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
const isRollRecord = (value) =>
  object(value) &&
  Object.keys(value).length === 13 &&
  ["roll"].includes(value.type) &&
  [1].includes(value.v) &&
  typeof value.table === "string" &&
  Number.isInteger(value.seq) && value.seq >= 1 && value.seq <= 9007199254740992 &&
  typeof value.prev === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.prev) &&
  typeof value.time === "string" &&
  isSeat(value.seat) &&
  ["blind", "gm", "public"].includes(value.visibility) &&
  typeof value.label === "string" && [...value.label].length <= 200 && /^[^\x00-\x1f\x7f-\x9f]*$(?!\n)/u.test(value.label) &&
  typeof value.actor === "string" && [...value.actor].length <= 100 && /^[^\x00-\x1f\x7f-\x9f]*$(?!\n)/u.test(value.actor) &&
  (Number.isInteger(value.parent) && value.parent >= 1 && value.parent <= 9007199254740992 || value.parent === null) &&
  isRoll(value.roll) &&
  Array.isArray(value.proofs) && value.proofs.every((/** @type {any} */ each) => isProof(each));

/**
 * @typedef {object} Seat
 * @property {string} id
 * @property {string} name
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
const isSeat = (value) =>
  object(value) &&
  Object.keys(value).length === 2 &&
  typeof value.id === "string" &&
  typeof value.name === "string";

/**
 * @typedef {object} Roll A check played out. `str(roll)` is a sentence for people.
 * @property {number} rev
 * @property {Check} check Its fields depend on the game system.
 * @property {Array<Step>} steps
 * @property {Outcome} outcome Its fields depend on the game system.
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
const isRoll = (value) =>
  object(value) &&
  Object.keys(value).length === 4 &&
  Number.isInteger(value.rev) && value.rev >= -9007199254740992 && value.rev <= 9007199254740992 &&
  object(value.check) &&
  Array.isArray(value.steps) && value.steps.every((/** @type {any} */ each) => isStep(each)) &&
  object(value.outcome);

/**
 * @typedef {object} Step One seed and the `(sides, face)` drawn from it. Every step but the first has a choice.
 * @property {Choice | null} choice
 * @property {string} seed 64 lower-case hex digits
 * @property {Array<[number, number]>} dice
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
const isStep = (value) =>
  object(value) &&
  Object.keys(value).length === 3 &&
  (object(value.choice) || value.choice === null) &&
  typeof value.seed === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.seed) &&
  Array.isArray(value.dice) && value.dice.every((/** @type {any} */ each) => Array.isArray(each) && each.length === 2 && Number.isInteger(each[0]) && each[0] >= -9007199254740992 && each[0] <= 9007199254740992 && Number.isInteger(each[1]) && each[1] >= -9007199254740992 && each[1] <= 9007199254740992);

/**
 * @typedef {object} Proof Where one step's seed came from.
 * @property {string} ticket a ticket exactly as the server gave it
 * @property {string} nonce 32 to 64 random lower-case hex digits
 * @property {string} secret 64 lower-case hex digits
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
const isProof = (value) =>
  object(value) &&
  Object.keys(value).length === 3 &&
  typeof value.ticket === "string" && /^[0-9a-f]{32}\.[0-9a-f]{64}$(?!\n)/u.test(value.ticket) &&
  typeof value.nonce === "string" && /^[0-9a-f]{32,64}$(?!\n)/u.test(value.nonce) &&
  typeof value.secret === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.secret);

/**
 * @typedef {object} SealedRecord Stands in for a secret roll, so that everyone sees that there was one.
 * @property {"sealed"} type
 * @property {1} v
 * @property {string} table
 * @property {number} seq
 * @property {string} prev 64 lower-case hex digits
 * @property {string} time
 * @property {Seat} seat
 * @property {"blind" | "gm"} visibility
 * @property {string} ticket a ticket exactly as the server gave it
 * @property {string} nonce 32 to 64 random lower-case hex digits
 * @property {string} digest 64 lower-case hex digits
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
const isSealedRecord = (value) =>
  object(value) &&
  Object.keys(value).length === 11 &&
  ["sealed"].includes(value.type) &&
  [1].includes(value.v) &&
  typeof value.table === "string" &&
  Number.isInteger(value.seq) && value.seq >= 1 && value.seq <= 9007199254740992 &&
  typeof value.prev === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.prev) &&
  typeof value.time === "string" &&
  isSeat(value.seat) &&
  ["blind", "gm"].includes(value.visibility) &&
  typeof value.ticket === "string" && /^[0-9a-f]{32}\.[0-9a-f]{64}$(?!\n)/u.test(value.ticket) &&
  typeof value.nonce === "string" && /^[0-9a-f]{32,64}$(?!\n)/u.test(value.nonce) &&
  typeof value.digest === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.digest);

/**
 * @typedef {object} RevealRecord A GM's publication of the sealed roll at `of`.
 * @property {"reveal"} type
 * @property {1} v
 * @property {string} table
 * @property {number} seq
 * @property {string} prev 64 lower-case hex digits
 * @property {string} time
 * @property {Seat} seat
 * @property {number} of
 * @property {string} opening
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
const isRevealRecord = (value) =>
  object(value) &&
  Object.keys(value).length === 9 &&
  ["reveal"].includes(value.type) &&
  [1].includes(value.v) &&
  typeof value.table === "string" &&
  Number.isInteger(value.seq) && value.seq >= 1 && value.seq <= 9007199254740992 &&
  typeof value.prev === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.prev) &&
  typeof value.time === "string" &&
  isSeat(value.seat) &&
  Number.isInteger(value.of) && value.of >= 1 && value.of <= 9007199254740992 &&
  typeof value.opening === "string";

/**
 * @typedef {object} NoticeRecord A change in who can roll, or word that the server was restored or restarted.
 * @property {"notice"} type
 * @property {1} v
 * @property {string} table
 * @property {number} seq
 * @property {string} prev 64 lower-case hex digits
 * @property {string} time
 * @property {Seat} seat
 * @property {"restarted" | "restored" | "seat-created" | "seat-invited" | "seat-revoked"} event
 * @property {Seat | null} subject
 * @property {"gm" | "player" | null} role
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
const isNoticeRecord = (value) =>
  object(value) &&
  Object.keys(value).length === 10 &&
  ["notice"].includes(value.type) &&
  [1].includes(value.v) &&
  typeof value.table === "string" &&
  Number.isInteger(value.seq) && value.seq >= 1 && value.seq <= 9007199254740992 &&
  typeof value.prev === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.prev) &&
  typeof value.time === "string" &&
  isSeat(value.seat) &&
  ["restarted", "restored", "seat-created", "seat-invited", "seat-revoked"].includes(value.event) &&
  (isSeat(value.subject) || value.subject === null) &&
  (["gm", "player"].includes(value.role) || value.role === null);

/**
 * @typedef {object} DeclaredRecord Binds a seat to a roll, and to its own half of the nonce, before there can be any dice.
 * @property {"declared"} type
 * @property {1} v
 * @property {string} table
 * @property {number} seq
 * @property {string} prev 64 lower-case hex digits
 * @property {string} time
 * @property {Seat} seat
 * @property {"blind" | "gm" | "public"} visibility
 * @property {string} ticket a ticket exactly as the server gave it
 * @property {string} pledge 64 lower-case hex digits
 * @property {string} digest 64 lower-case hex digits
 * @property {boolean} cut
 * @property {Cutter | null} cutter
 * @property {number | null} answers
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
const isDeclaredRecord = (value) =>
  object(value) &&
  Object.keys(value).length === 14 &&
  ["declared"].includes(value.type) &&
  [1].includes(value.v) &&
  typeof value.table === "string" &&
  Number.isInteger(value.seq) && value.seq >= 1 && value.seq <= 9007199254740992 &&
  typeof value.prev === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.prev) &&
  typeof value.time === "string" &&
  isSeat(value.seat) &&
  ["blind", "gm", "public"].includes(value.visibility) &&
  typeof value.ticket === "string" && /^[0-9a-f]{32}\.[0-9a-f]{64}$(?!\n)/u.test(value.ticket) &&
  typeof value.pledge === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.pledge) &&
  typeof value.digest === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.digest) &&
  typeof value.cut === "boolean" &&
  (isCutter(value.cutter) || value.cutter === null) &&
  (Number.isInteger(value.answers) && value.answers >= 1 && value.answers <= 9007199254740992 || value.answers === null);

/**
 * @typedef {object} Cutter The one client that is asked for half of a nonce.
 * @property {Seat} seat
 * @property {string} client 32 random lower-case hex digits
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
const isCutter = (value) =>
  object(value) &&
  Object.keys(value).length === 2 &&
  isSeat(value.seat) &&
  typeof value.client === "string" && /^[0-9a-f]{32}$(?!\n)/u.test(value.client);

/**
 * @typedef {object} CallRecord A GM's call for a roll, which settles part of its check before there are any dice.
 * @property {"call"} type
 * @property {1 | 2} v
 * @property {string} table
 * @property {number} seq
 * @property {string} prev 64 lower-case hex digits
 * @property {string} time
 * @property {Seat} seat
 * @property {string} label text of at most 200 characters, with no control characters
 * @property {Array<Seat>} seats
 * @property {Check} check Its fields depend on the game system.
 * @property {number | null} target
 * @property {string | null} digest
 * @property {Record<string, Array<string>>} [characters]
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
const isCallRecord = (value) =>
  object(value) &&
  Object.keys(value).length === 12 + Number("characters" in value) &&
  ["call"].includes(value.type) &&
  [1, 2].includes(value.v) &&
  typeof value.table === "string" &&
  Number.isInteger(value.seq) && value.seq >= 1 && value.seq <= 9007199254740992 &&
  typeof value.prev === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.prev) &&
  typeof value.time === "string" &&
  isSeat(value.seat) &&
  typeof value.label === "string" && [...value.label].length <= 200 && /^[^\x00-\x1f\x7f-\x9f]*$(?!\n)/u.test(value.label) &&
  Array.isArray(value.seats) && value.seats.every((/** @type {any} */ each) => isSeat(each)) &&
  object(value.check) &&
  (Number.isInteger(value.target) && value.target >= -9007199254740992 && value.target <= 9007199254740992 || value.target === null) &&
  (typeof value.digest === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.digest) || value.digest === null) &&
  (!("characters" in value) || object(value.characters) && Array.isArray(Object.values(value.characters)) && Object.values(value.characters).every((/** @type {any} */ each) => Array.isArray(each) && each.every((/** @type {any} */ each) => typeof each === "string" && [...each].length <= 100 && /^[^\x00-\x1f\x7f-\x9f]*$(?!\n)/u.test(each))));

/**
 * @typedef {object} ClosedRecord A GM's end to the call or the roll at `of`. It publishes a hidden target.
 * @property {"closed"} type
 * @property {1} v
 * @property {string} table
 * @property {number} seq
 * @property {string} prev 64 lower-case hex digits
 * @property {string} time
 * @property {Seat} seat
 * @property {number} of
 * @property {number | null} target
 * @property {string | null} salt
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
const isClosedRecord = (value) =>
  object(value) &&
  Object.keys(value).length === 10 &&
  ["closed"].includes(value.type) &&
  [1].includes(value.v) &&
  typeof value.table === "string" &&
  Number.isInteger(value.seq) && value.seq >= 1 && value.seq <= 9007199254740992 &&
  typeof value.prev === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.prev) &&
  typeof value.time === "string" &&
  isSeat(value.seat) &&
  Number.isInteger(value.of) && value.of >= 1 && value.of <= 9007199254740992 &&
  (Number.isInteger(value.target) && value.target >= -9007199254740992 && value.target <= 9007199254740992 || value.target === null) &&
  (typeof value.salt === "string" && /^[0-9a-f]{32}$(?!\n)/u.test(value.salt) || value.salt === null);

/**
 * @typedef {object} Place Where a record stands in its ledger: the part that every version of the format keeps.
 * @property {string} table
 * @property {number} seq
 * @property {string} prev 64 lower-case hex digits
 * @property {unknown} [type]
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
export const isPlace = (value) =>
  object(value) &&
  typeof value.table === "string" &&
  Number.isInteger(value.seq) && value.seq >= 1 && value.seq <= 9007199254740992 &&
  typeof value.prev === "string" && /^[0-9a-f]{64}$(?!\n)/u.test(value.prev);

/**
 * @typedef {RollRecord | SealedRecord | RevealRecord | NoticeRecord | DeclaredRecord | CallRecord | ClosedRecord} LedgerRecord
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
export const isLedgerRecord = (value) =>
  (isRollRecord(value) || isSealedRecord(value) || isRevealRecord(value) || isNoticeRecord(value) || isDeclaredRecord(value) || isCallRecord(value) || isClosedRecord(value));

/**
 * @typedef {string} Half
 */

/** @type {(value: any) => boolean} */
// prettier-ignore
export const isHalf = (value) =>
  typeof value === "string" && /^[0-9a-f]{32}$(?!\n)/u.test(value);

/**
 * @typedef {"blind" | "gm" | "public"} Visibility
 */

/**
 * @typedef {"gm" | "player"} SeatRole
 */
