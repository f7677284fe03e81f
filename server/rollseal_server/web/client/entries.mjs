/** What the client hands back, once it has verified it. */

import { isCut } from "./cuts.mjs";
import { entryHash, examine } from "./receipts.mjs";

/** @import { Ledger } from "./ledger.mjs" */
/** @import { Detail } from "./protocol.mjs" */
/** @import { LedgerRecord, Roll } from "./records.mjs" */

/**
 * @typedef {object} Entry One entry of a ledger, verified.
 * @property {number} seq
 * @property {string} receipt
 * @property {LedgerRecord | null} record Null if a later release wrote it. It is then
 *   signed and in its place, but unchecked.
 * @property {Roll | null} roll The roll that it makes or reveals, if this seat may see it.
 * @property {import("./receipts.mjs").Checks} checks
 * @property {import("./cuts.mjs").Cut | null} cut For a roll, unless this client has seen too
 *   little of the ledger before it.
 * @property {import("./cuts.mjs").Cut["state"] | null} step The same, for its latest step alone.
 * @property {import("./records.mjs").Seat | null} stepCutter The seat that cut that step, if any.
 * @property {import("./guard.mjs").Testimony | null} testimony From a watch, or from
 *   `history` with `detail`.
 * @property {import("./own.mjs").Mine | null} mine What of the roll this player made. Null if it
 *   is no roll, or the client has no secret.
 * @property {string | null} text The server's line for people. Not signed, and only in
 *   `history` with `detail`.
 * @property {Detail | null} detail The server's layout of the roll. The same goes for this.
 *
 * @typedef {{receipt: string, text?: string | null, detail?: Detail | null}} Told
 * @typedef {import("./receipts.mjs").Findings} Findings
 * @typedef {Findings & {place: import("./records.mjs").Place}} Sound
 *
 * @typedef {object} Expected
 * @property {number} [due] The entry's number.
 * @property {(record: LedgerRecord | null) => void} [require] Throws if it is not what was asked.
 * @property {(examined: import("./ledger.mjs").Examined) => unknown} [also] Takes it for another fold.
 */

/**
 * Verify a receipt that came straight from the server, and that it agrees with all seen before.
 * @param {Ledger} ledger
 * @param {string} key
 * @param {Told} message
 * @param {Expected} [expected]
 * @returns {Promise<Entry>}
 */
export async function witness(ledger, key, message, expected = {}) {
  return fold(ledger, requireSound(await examine(String(message.receipt), key)), message, expected);
}

/**
 * Throw the fault that was found, if any. A record that this release can't read is no fault, so
 * long as it has a place.
 * @param {Findings} found
 * @returns {Sound}
 */
export function requireSound({ place, ...found }) {
  if (!place || (found.fault && found.fault.code !== "unsupported")) throw found.fault;
  return { place, ...found };
}

/**
 * @param {Ledger} ledger
 * @param {Sound} found
 * @param {Told} message
 * @param {Expected} [expected]
 * @returns {Entry}
 */
export function fold(ledger, found, { receipt, text, detail }, { due, require, also } = {}) {
  const { checks, place, stored, record, shown } = found;
  require?.(record);
  const examined = { place, hash: entryHash(receipt), stored, shown };
  ledger.add(examined, due);
  also?.(examined);
  if (checks.signature === "skipped") checks.signature = "vouched";
  const [roll, steps] = [shown?.roll ?? null, ledger.stepsOf(shown ?? stored)];
  const step = steps.at(-1);
  return {
    seq: place.seq,
    receipt,
    record,
    roll,
    checks,
    cut: ledger.cutOf(stored, steps),
    step: step?.state ?? null,
    stepCutter: step && isCut(step) ? step.cutters[0] : null,
    testimony: null,
    mine: null,
    text: text ?? null,
    detail: detail ?? null,
  };
}
