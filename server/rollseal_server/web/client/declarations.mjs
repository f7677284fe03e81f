/** What a declaration binds its roller to. */

import { fromHex, toHex, utf8 } from "./bytes.mjs";
import { RollsealError } from "./errors.mjs";
import { canonical, same } from "./plain-json.mjs";
import { HALF, hasTwoHalves } from "./records.mjs";
import { hmac, sha256 } from "./sha256.mjs";

/** @import { DeclaredRecord, RollRecord, SealedRecord } from "./records.mjs" */

/**
 * Throw unless a roll keeps to its declaration, in all that shows even under a seal.
 * @param {DeclaredRecord} declared
 * @param {RollRecord | SealedRecord} record
 * @param {string} nonce
 */
export function requireAsDeclared(declared, { seat, visibility }, nonce) {
  if (!same(seat, declared.seat)) throw broken(declared, "is by another seat");
  if (visibility !== declared.visibility) throw broken(declared, "is shown to other people");
  if (sha256(nonce.slice(0, HALF)) !== declared.pledge) {
    throw broken(declared, "has another half of its nonce");
  }
  if (nonce.length !== HALF && !(declared.cutter && hasTwoHalves(nonce))) {
    throw broken(declared, "has more in its nonce");
  }
}

/**
 * @param {DeclaredRecord} declared
 * @param {RollRecord} record
 * @param {number} step
 * @param {number | null} parent The entry that made the step before.
 */
export function requireTerms(declared, record, step, parent) {
  const { proofs, roll } = record;
  const intent = intentOf(record, roll.steps[step].choice, parent);
  if (toHex(hmac(fromHex(proofs[step].secret), utf8(`declared:${intent}`))) !== declared.digest) {
    throw broken(declared, "has another check, choice, label or character");
  }
}

/**
 * The text that a declaration digests: all that decides what one step's dice will mean.
 * @param {{actor: string, label: string, roll: {check: unknown, rev: number}}} record
 * @param {unknown} choice
 * @param {number | null} parent
 */
export function intentOf({ actor, label, roll: { check, rev } }, choice, parent) {
  return canonical({ actor, check, choice, label, parent, rev });
}

/** @param {string} message */
export function badDeclaration(message) {
  return new RollsealError("bad_declaration", message);
}

/**
 * @param {DeclaredRecord} declared
 * @param {string} how
 */
function broken({ seq }, how) {
  return badDeclaration(`The server signed a roll that ${how} than entry ${seq} declared.`);
}
