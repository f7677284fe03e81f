/** What a client has found wrong, kept until its user dismisses it. */

import { phrase } from "./cuts.mjs";
import { withoutOpening } from "./receipts.mjs";
import { sha256 } from "./sha256.mjs";

/** @import { Memory } from "./memory.mjs" */

/**
 * @typedef {"fork" | "forged_cut" | "false_lapse" | "not_yours" | "earlier"} AlarmCode
 *
 * @typedef {object} Alarm Every entry with one sort of fault.
 * @property {AlarmCode} code
 * @property {string} message It tells the user what to do.
 * @property {number[]} seqs
 * @property {string[]} receipts The proof, to show to the table. It opens no seal.
 */

/** The gravest first. "earlier" is only a list to look over. */
export const ALARMING = /** @type {const} */ (["fork", "forged_cut", "false_lapse", "not_yours"]);

/**
 * @param {Memory} memory
 * @param {AlarmCode} code
 * @param {number} seq
 * @param {string[]} proof
 */
export function raise(memory, code, seq, proof) {
  const receipts = proof.map(withoutOpening);
  const rival = code === "fork" ? ` ${sha256(receipts.join()).slice(0, 16)}` : "";
  memory.set(`alarm ${code} ${seq}${rival}`, { seq, receipts });
}

/**
 * @param {Memory | null} memory
 * @param {AlarmCode} code
 * @returns {Alarm | null}
 */
export function alarmOf(memory, code) {
  const found = (memory?.all(`alarm ${code}`) ?? []).map(([, finding]) => finding);
  if (!found.length) return null;
  found.sort((a, b) => a.seq - b.seq);
  const seqs = [...new Set(found.map(({ seq }) => seq))];
  const receipts = [...new Set(found.flatMap((each) => each.receipts))];
  return { code, message: phrase(`alarm.${code}`), seqs, receipts };
}

/**
 * @param {Memory} memory
 * @param {Alarm} alarm
 */
export function dismiss(memory, { code, seqs }) {
  const listed = new Set(seqs);
  for (const [name, { seq }] of memory.all(`alarm ${code}`)) {
    if (listed.has(seq)) memory.remove(name);
  }
}
