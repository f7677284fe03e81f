/** Some verified entries of one ledger, wherever they came from. */

import { readHex } from "./bytes.mjs";
import { fold, requireSound } from "./entries.mjs";
import { RollsealError } from "./errors.mjs";
import { fateOf, isFromTheServer } from "./fates.mjs";
import { Ledger } from "./ledger.mjs";
import { examine, judge, unsupported } from "./receipts.mjs";

/** @import { Entry, Told } from "./entries.mjs" */
/** @import { Fate, Known } from "./fates.mjs" */

/** The receipts of an export or a saved copy. It needs no server. */
export class LedgerCopy {
  #key;
  #known = excerpt("export");

  /** @param {string} key From somewhere you trust, such as your own invite. */
  constructor(key) {
    this.#key = readHex(key, "key");
  }

  /**
   * Verify receipts, and hold them to all that were added before. They may come in any order, but
   * seats are checked only in a run from the first entry.
   * @param {string[]} receipts
   * @returns {Promise<Entry[]>} In the ledger's order.
   */
  async add(receipts) {
    if (!Array.isArray(receipts)) {
      throw new RollsealError("bad_request", "receipts must be a list.", { field: "receipts" });
    }
    return addAll(this.#known, this.#key, receipts.map(String));
  }

  /**
   * What the receipts so far show of an entry.
   * @param {number} seq
   * @returns {Fate | null} Null if it is not among them.
   */
  fateOf(seq) {
    const entry = this.#known.entries.get(seq);
    return entry ? fateOf(readable(entry), this.#known) : null;
  }
}

/**
 * @param {Known["source"]} source
 * @returns {Known}
 */
export function excerpt(source, ledger = new Ledger(Infinity)) {
  return { source, ledger, entries: new Map() };
}

/**
 * Verify receipts, and then fold them in the ledger's order.
 * @param {Known} known
 * @param {string} key
 * @param {(Told | string)[]} receipts Alone, or with what the server told of them.
 */
export async function addAll(known, key, receipts) {
  const messages = receipts.map((each) => (typeof each === "string" ? { receipt: each } : each));
  const examined = await Promise.all(messages.map(({ receipt }) => examine(receipt, key)));
  // Only the server's own word can stand in for a signature.
  const require = isFromTheServer(known.source) ? requireSound : requireSigned;
  const sound = examined.map((found, index) => ({ found: require(found), told: messages[index] }));
  sound.sort((a, b) => a.found.place.seq - b.found.place.seq);
  return sound.map(({ found, told }) => {
    const entry = fold(known.ledger, found, told);
    if (entry.roll || !known.entries.has(entry.seq)) known.entries.set(entry.seq, entry);
    return entry;
  });
}

/** @param {import("./receipts.mjs").Findings} found */
export function requireSigned(found) {
  if (found.checks.signature !== "skipped") return requireSound(found);
  const { message } = judge(found.checks, null);
  throw new RollsealError("unsupported", message, { reason: "no_signatures" });
}

/** @param {Entry} entry */
export function readable(entry) {
  if (!entry.record) throw unsupported();
  return entry;
}
