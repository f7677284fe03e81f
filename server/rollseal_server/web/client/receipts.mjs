/**
 * Verify a receipt: a record as a compact JWS, and after a "~" a sealed record's opening.
 *
 * The faults are looked for in this order, which is that of the code, and the first is reported:
 *
 * 1. malformed        2. wrong_key   3. bad_signature   4. unsupported   5. bad_opening
 * 6. bad_commitment   7. bad_seed    8. bad_dice        9. bad_parent
 *
 * Those hold for any kind. The tenth, bad_outcome, needs the game's rules, which only Python has.
 */

import { fromBase64, fromHex, readHex, toBase64, toHex, utf8 } from "./bytes.mjs";
import { Dice, isDie } from "./dice.mjs";
import { RollsealError } from "./errors.mjs";
import { ESCAPE, ESCAPED, RECEIPT_START, unwrap } from "./pasted.mjs";
import { object, readJson, same } from "./plain-json.mjs";
import { placeOf, recordOf, sealOf } from "./records.mjs";
import { hmac, sha256 } from "./sha256.mjs";
import { signatureHolds, thumbprint } from "./signatures.mjs";

/** @import { LedgerRecord, Place, RevealRecord, RollRecord } from "./records.mjs" */
/** @import { Proof, Roll, Step } from "./records.mjs" */

/**
 * @typedef {"signature" | "opening" | "commitment" | "seed" | "dice" | "outcome"} CheckName
 *
 * @typedef {"passed" | "vouched" | "skipped" | "failed"} CheckResult
 *   "passed" ran here, "vouched" is the server's word, and "skipped" ran nowhere.
 *
 * @typedef {Partial<Record<CheckName, CheckResult>>} Checks
 *   In the order that they run. Those with nothing to check, or cut off by a fault, are left out.
 *
 * @typedef {object} Verdict
 * @property {"valid" | "invalid" | "unchecked"} state "unchecked" found no fault, but couldn't
 *   check the signature or read the record.
 * @property {string | null} code The first fault.
 * @property {string | null} reason "cut_short" or "changed", if the fault is in the copy.
 * @property {string} message
 * @property {Checks} checks
 * @property {string} receipt Without whatever it was pasted in.
 * @property {{table: string, seq: number} | null} place Known even if the record can't be read.
 * @property {LedgerRecord | null} record What the receipt claims, opened if it has its opening.
 * @property {Roll | null} roll The roll that the record makes or reveals.
 */

const MAX_RECEIPT = 256 * 1024;
const RECEIPT = /^([\w-]+)\.([\w-]+)\.([\w-]*)(?:~([\w-]*))?$/;

/**
 * Check a receipt against a server's public key, from its signature to its dice.
 * The key must come from somewhere you trust, such as your own invite.
 * @param {string} pasted A receipt, or a link that carries one.
 * @param {string} key
 * @returns {Promise<Verdict>}
 */
export async function verify(pasted, key) {
  const text = String(pasted ?? "");
  const receipt = text.length > MAX_RECEIPT || RECEIPT.test(text) ? text : unwrap(text);
  const { checks, place, record, shown, fault } = await examine(receipt, readHex(key, "key"));
  return {
    ...judge(checks, fault),
    checks,
    receipt,
    place: place && { table: place.table, seq: place.seq },
    record,
    roll: shown?.roll ?? null,
  };
}

/**
 * @param {Checks} checks
 * @param {RollsealError | null} fault
 * @returns {Pick<Verdict, "state" | "code" | "reason" | "message">}
 */
export function judge(checks, fault) {
  if (fault) {
    const state = fault.code === "unsupported" ? "unchecked" : "invalid";
    return { state, code: fault.code, reason: fault.reason, message: fault.message };
  }
  if (checks.signature === "skipped") {
    const message =
      "The signature was not checked, so anyone could have written this receipt. " +
      "Checking it takes a recent browser, on an https or localhost page.";
    return { state: "unchecked", code: null, reason: null, message };
  }
  if (checks.outcome === "skipped") {
    const message = "The signature and the dice hold. The game's rules were not replayed.";
    return { state: "valid", code: null, reason: null, message };
  }
  const vouched = Object.entries(checks).filter(([, result]) => result === "vouched");
  const names = vouched.map(([name]) => `the ${name}`).join(" and ");
  const message = `Every check holds.${names && ` For ${names}, that is the server's word.`}`;
  return { state: "valid", code: null, reason: null, message };
}

/**
 * @typedef {object} Findings As much as was learnt before the first fault.
 * @property {Checks} checks
 * @property {Place | null} place
 * @property {LedgerRecord | null} stored The record as the ledger holds it, so still sealed.
 * @property {LedgerRecord | null} record
 * @property {RollRecord | null} shown The roll that it makes or reveals.
 * @property {RollsealError | null} fault
 */

/**
 * @param {string} receipt
 * @param {string} key
 */
export async function examine(receipt, key) {
  /** @type {Findings} */
  const found = { checks: {}, place: null, stored: null, record: null, shown: null, fault: null };
  try {
    await runChecks(receipt, key, found);
  } catch (error) {
    if (!(error instanceof RollsealError)) throw error;
    found.fault = error;
    blame(found.checks, error.code);
  }
  return found;
}

/**
 * Mark the check that a fault's code names as failed.
 * @param {Checks} checks
 * @param {string} code
 */
export function blame(checks, code) {
  if (code === "wrong_key") checks.signature = "failed";
  else if (code === "bad_parent") checks.outcome = "failed";
  else if (code.startsWith("bad_")) checks[/** @type {CheckName} */ (code.slice(4))] = "failed";
}

/**
 * The hash that chains an entry. It leaves out the signature, since the key's holder can make many
 * for one record.
 * @param {string} receipt
 */
export function entryHash(receipt) {
  return sha256(receipt.slice(0, receipt.lastIndexOf(".")));
}

/**
 * Where a receipt says that it stands in a ledger. Nothing is checked.
 * @param {string} receipt
 */
export function placeClaimed(receipt) {
  const place = placeOf(readJson(fromBase64(split(receipt).payload)));
  if (!place) throw malformed("it names no entry of a ledger");
  return place;
}

/**
 * What a step's ticket, seed and faces must be, to show beside what was recorded.
 * @param {Step} step
 * @param {Proof} proof
 */
export function recompute(step, proof) {
  return { commitment: commitmentOf(proof), seed: seedOf(proof), faces: facesOf(step) };
}

/** @param {Proof} proof */
function commitmentOf({ secret }) {
  return sha256(fromHex(secret));
}

/** @param {Proof} proof */
function seedOf({ secret, nonce }) {
  return toHex(hmac(fromHex(secret), utf8(nonce)));
}

/**
 * The faces that a step's seed gives for the dice that it lists; null for a die that can't exist.
 * @param {Step} step
 */
function facesOf({ seed, dice }) {
  const stream = new Dice(seed);
  return dice.map(([sides]) => (isDie(sides) ? stream.draw(sides) : null));
}

/**
 * @param {string} receipt
 * @param {string} key
 * @param {Findings} found
 */
async function runChecks(receipt, key, found) {
  const { checks } = found;
  const { header, payload, signed, signature, opening } = split(receipt);

  if (header.kid !== thumbprint(key)) {
    const message = "The receipt was not signed with this key. It may come from another server.";
    throw new RollsealError("wrong_key", message);
  }
  const bytes = fromBase64(signature);
  // The last character has four bits to spare, and only one of its spellings was signed.
  const isExact = header.alg === "EdDSA" && toBase64(bytes.subarray(0, 64)) === signature;
  const holds = isExact && (await signatureHolds(signed, bytes, key));
  if (holds === false) {
    const [miscopied, reason] =
      bytes.length < 64 ? ["cut short", "cut_short"] : ["not copied exactly", "changed"];
    const cause = bytes.length === 64 ? "changed after signing" : miscopied;
    const message = `The signature doesn't match: the receipt was ${cause}.`;
    throw new RollsealError("bad_signature", message, { reason });
  }
  checks.signature = holds ? "passed" : "skipped";

  const json = readJson(fromBase64(payload));
  found.place = placeOf(json);
  const stored = (found.stored = Object.keys(header).length > 2 ? null : recordOf(json));
  if (!stored) throw unsupported();

  const record = opening === undefined ? stored : unseal(stored, opening);
  const shown = record.type === "reveal" ? readReveal(record) : record;
  found.record = record;
  if (shown !== stored) checks.opening = "passed";
  if (shown.type === "roll") checkRoll((found.shown = shown), checks);
}

/** @param {string} receipt */
function split(receipt) {
  if (receipt.length > MAX_RECEIPT) throw malformed("it is longer than any receipt can be");
  const parts = RECEIPT.exec(receipt);
  if (!parts) {
    if (receipt.split(RECEIPT_START).length > 2) {
      throw malformed("it holds more than one. Give one at a time, or audit the file");
    }
    if (receipt.includes(RECEIPT_START) && ESCAPE.test(receipt))
      throw malformed(ESCAPED, "changed");
    if (receipt.startsWith(RECEIPT_START) && receipt.split(".").length < 3) {
      throw malformed("it was cut short. Copy the whole of it", "cut_short");
    }
    throw malformed(
      'a receipt starts with "eyJ" and has three parts joined by dots. ' +
        "Copy the whole of it, and nothing else",
    );
  }
  const [, head, payload, signature, opening] = parts;
  const json = head.length % 4 === 1 ? null : readJson(fromBase64(head));
  const header = json?.isPlain && json.value;
  if (!object(header)) {
    throw malformed('its start is damaged or missing. A receipt starts with "eyJ"');
  }
  // No base64 text has such a length.
  if (payload.length % 4 === 1 || signature.length % 4 === 1) {
    throw malformed("it was cut short, or lost some characters. Copy it again", "cut_short");
  }
  const signed = `${head}.${payload}`;
  return { header, payload, signed, signature, opening };
}

/**
 * @param {LedgerRecord} sealed
 * @param {string} opening
 */
function unseal(sealed, opening) {
  if (sealed.type !== "sealed" || sha256(opening) !== sealed.digest) {
    // No signature covers an opening that doesn't match, so this is never the server's fault.
    throw opening.length % 4 !== 1 && readJson(fromBase64(opening))
      ? badOpening("is not the one that was sealed: it was changed after signing", "changed")
      : badOpening("was cut short, or lost some characters. Copy it again", "cut_short");
  }
  const record = readOpening(opening);
  if (!same(sealOf(record, opening), sealed)) {
    throw badOpening("tells of another roll than the sealed record does");
  }
  return record;
}

/** @param {RevealRecord} reveal */
function readReveal({ table, of, opening }) {
  const record = readOpening(opening);
  if (record.table !== table || record.seq !== of || record.visibility === "public") {
    throw badOpening(`is not of entry ${of}, which this claims to reveal`);
  }
  return record;
}

/** @param {string} opening */
function readOpening(opening) {
  const isBase64 = /^[\w-]*$/.test(opening) && opening.length % 4 !== 1;
  const json = isBase64 && readJson(fromBase64(opening));
  if (!json || !json.isPlain) throw badOpening("holds no record");
  const record = recordOf(json);
  if (record?.type !== "roll") throw unsupported();
  return record;
}

/**
 * @param {RollRecord} record
 * @param {Checks} checks
 */
function checkRoll({ seq, parent, roll: { steps }, proofs }, checks) {
  /**
   * @param {CheckName} name
   * @param {string} fault
   * @param {(step: Step, proof: Proof) => boolean} holds
   */
  const eachStep = (name, fault, holds) => {
    const failed = steps.findIndex((step, index) => !holds(step, proofs[index]));
    if (failed >= 0) throw new RollsealError(`bad_${name}`, `In step ${failed + 1}, ${fault}.`);
    checks[name] = "passed";
  };

  if (proofs.length !== steps.length) {
    const message = `The roll has ${steps.length} steps, but ${proofs.length} proofs.`;
    throw new RollsealError("bad_commitment", message);
  }
  eachStep("commitment", "the server's secret is not the one its ticket promised", (_, proof) =>
    proof.ticket.endsWith(commitmentOf(proof)),
  );
  if (new Set(proofs.map(({ secret }) => secret)).size < proofs.length) {
    const message = "Two steps spend the same ticket, so the later one could be foreseen.";
    throw new RollsealError("bad_commitment", message);
  }
  eachStep(
    "seed",
    "the seed doesn't come from the secret and the nonce",
    (step, proof) => step.seed === seedOf(proof),
  );
  if (!steps.length) throw new RollsealError("bad_dice", "The roll has no steps, and so no dice.");
  eachStep("dice", "the dice are not the ones that the seed gives", (step) =>
    facesOf(step).every((face, index) => face === step.dice[index][1]),
  );
  if ((steps.length === 1) !== (parent === null) || (parent ?? 0) >= seq) {
    const message = "The roll's steps don't fit the earlier entry that it names, or fails to name.";
    throw new RollsealError("bad_parent", message);
  }
  checks.outcome = "skipped";
}

/**
 * @param {string} why
 * @param {string} [reason]
 */
function malformed(why, reason) {
  return new RollsealError("malformed", `This is not a receipt: ${why}.`, { reason });
}

/** @type {typeof malformed} */
function badOpening(why, reason) {
  return new RollsealError("bad_opening", `The opening of the sealed roll ${why}.`, { reason });
}

export function unsupported() {
  return new RollsealError(
    "unsupported",
    "This release of Rollseal can't read the record, so nothing in it is proved. " +
      "A newer release may be able to check it.",
  );
}

/** @param {string} receipt */
export function withoutOpening(receipt) {
  return receipt.split("~")[0];
}
