/** A player's own secret, by which each of their devices knows what the others rolled and cut. */

import { fromHex, randomBytes, toHex, utf8 } from "./bytes.mjs";
import { intentOf } from "./declarations.mjs";
import { HALF, hasTwoHalves, stakeOf, stakesOf, stepOf } from "./records.mjs";
import { hmac } from "./sha256.mjs";

/** @import { Ledger } from "./ledger.mjs" */
/** @import { Memory } from "./memory.mjs" */
/** @import { LedgerRecord, RollRecord, SealedRecord, Visibility } from "./records.mjs" */

/**
 * @typedef {object} Own
 * @property {string} secret 64 hex digits.
 * @property {number} since The ledger's latest entry when the secret was made.
 *
 * @typedef {object} Mine What of a roll was made with this player's own secret, on any device.
 * @property {boolean} rolled Whether every step that can be read was. Under a seal, that doesn't
 *   cover what was rolled.
 * @property {number[]} cutSteps The steps, from 1, that were cut with it. The one step that shows
 *   under a seal is 1.
 *
 * @typedef {{ticket: string, visibility: Visibility, intent: string | null}} Step
 */

/** How many digits of a half are its salt, and how many each of its two tags has. */
const [SALT, TAG] = [16, 8];
/** How many digits of a salt name the ledger's head. The rest are random. */
const HEAD = 8;

/**
 * The head tells where to seek the original of a copy. The random digits keep a ticket that is
 * issued twice from repeating its dice.
 * @param {number} head
 */
export function saltAt(head) {
  const digits = Math.min(head, 16 ** HEAD - 1).toString(16);
  return digits.padStart(HEAD, "0") + toHex(randomBytes((SALT - HEAD) / 2));
}

/**
 * A roller's half.
 * @param {Own} own
 * @param {Step} step
 * @param {string} salt
 */
export function halfOf(own, { ticket, visibility, intent }, salt) {
  const first = mac(own, `half:${ticket}:${salt}:${visibility}`);
  const second = mac(own, `terms:${ticket}:${salt}:${intent ?? ""}`);
  return salt + first.slice(0, TAG) + second.slice(0, TAG);
}

/**
 * @param {Own} own
 * @param {string} declarationHash
 */
export function cutFor(own, declarationHash) {
  return mac(own, `cut:${declarationHash}`).slice(0, HALF);
}

/**
 * Whether a nonce starts with a half of this secret's. With no intent, by its first tag.
 * @param {Own} own
 * @param {Step} step
 * @param {string} nonce
 */
export function hasMade(own, step, nonce) {
  const known = halfOf(own, step, nonce.slice(0, SALT)).slice(0, step.intent ? HALF : SALT + TAG);
  return (nonce.length === HALF || hasTwoHalves(nonce)) && nonce.startsWith(known);
}

/**
 * The head that the half of a roll's latest step names, if it is this secret's.
 * @param {Own} own
 * @param {RollRecord | SealedRecord} record
 */
export function madeAfter(own, record) {
  const { ticket, nonce } = stakeOf(record);
  const isOwn = hasMade(own, { ticket, visibility: record.visibility, intent: null }, nonce);
  return isOwn ? parseInt(nonce.slice(0, HEAD), 16) : null;
}

/**
 * @param {Memory} memory
 * @param {LedgerRecord | null} record
 * @param {Ledger} ledger
 * @returns {Mine | null}
 */
export function mineOf(memory, record, ledger) {
  const roll = stepOf(record);
  if (!roll) return null;
  const { own, seatId } = memory;
  const stakes = stakesOf(roll);
  const rolled =
    roll.seat.id === seatId && stakes.every((_, step) => madeStep(memory, roll, step, ledger));
  const cutSteps = stakes.flatMap(({ ticket, nonce }, step) => {
    const declared = ledger.stakes.declarationOf(ticket);
    const hash = declared?.cutter?.seat.id === seatId && ledger.hashOf(declared.seq);
    return hash && nonce.slice(HALF) === cutFor(own, hash) ? [step + 1] : [];
  });
  return { rolled, cutSteps };
}

/**
 * Whether a step of a roll, from 0, is the player's. A host could keep their half, change the cut
 * after it, and withhold the receipt. So an unanswered ticket must have the nonce that was sent.
 * @param {Memory} memory
 * @param {RollRecord | SealedRecord} record
 * @param {number} step
 * @param {Ledger} ledger
 */
export function madeStep(memory, record, step, ledger) {
  const { ticket, nonce } = stakesOf(record)[step];
  const isAsSent = (memory.sentWith(ticket) ?? nonce) === nonce;
  return isAsSent && hasMade(memory.own, sourceOf(record, step, ledger), nonce);
}

/**
 * What a step's half was made from. It has no intent under a seal, or if it is a middle step whose
 * parent has not been seen.
 * @param {RollRecord | SealedRecord} record
 * @param {number} step
 * @param {Ledger} ledger
 * @returns {Step}
 */
function sourceOf(record, step, ledger) {
  const [{ visibility }, stakes] = [record, stakesOf(record)];
  let parent = step ? ledger.stakes.spentBy(stakes[step - 1].ticket) : null;
  if (record.type === "roll" && step === stakes.length - 1) parent = record.parent;
  const isKnown = record.type === "roll" && (!step || parent);
  const intent = isKnown ? intentOf(record, record.roll.steps[step].choice, parent) : null;
  return { ticket: stakes[step].ticket, visibility, intent };
}

/**
 * @param {Own} own
 * @param {string} message
 */
function mac({ secret }, message) {
  return toHex(hmac(fromHex(secret), utf8(message)));
}
