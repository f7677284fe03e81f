/** Read a ledger's past: all of it from some point, or what bears on one roll's cut. */

import { requireReach, withheld } from "./link.mjs";
import { MAX_HISTORY } from "./protocol.mjs";
import { rollShown } from "./records.mjs";
import { LOOK_BACK } from "./stakes.mjs";
import { Turns } from "./waiting.mjs";

/** @import { Entry } from "./entries.mjs" */
/** @import { Link } from "./link.mjs" */
/** @import { RollRecord, SealedRecord } from "./records.mjs" */

const STRIDE = 50;

/**
 * @param {Link} link
 * @param {number} after
 * @param {object} [options]
 * @param {number} [options.before] By default, it goes on to the ledger's present end.
 * @param {(seq: number, receipt: string) => Promise<void>} [options.inspect] Has the first look.
 * @param {AbortSignal} [options.signal]
 * @returns {AsyncGenerator<Entry, void>}
 */
export async function* history(link, after, { before = Infinity, inspect, signal } = {}) {
  while (after + 1 < before) {
    const [seen, limit] = [link.ledger.head, Math.min(before - after - 1, MAX_HISTORY)];
    const { receipts, head } = await link.request({ type: "history", after, limit }, signal);
    requireReach(head, seen);
    link.ledger.agree(head);
    before = Math.min(before, head.seq + 1);
    if (after + 1 < before && !receipts.length) throw withheld(after + 1);
    for (const receipt of receipts) {
      await inspect?.(after + 1, String(receipt));
      yield await link.witness({ receipt }, { due: ++after });
    }
  }
}

/**
 * @param {Link} link
 * @param {number} after
 * @param {number} before
 * @param {AbortSignal} [signal]
 */
export async function between(link, after, before, signal) {
  const entries = [];
  for await (const entry of history(link, after, { before, signal })) entries.push(entry);
  return entries;
}

/** The ledger's last entries, which the fold has been given in order. */
export class Tail {
  #link;
  #turns = new Turns();
  /** @type {{after: number, end: number} | null} */
  #read = null;
  /** @type {Promise<void> | null} A reading that has not begun. */
  #next = null;
  /** What that must start after. */
  #wanted = Infinity;

  /** @param {Link} link */
  constructor(link) {
    this.#link = link;
  }

  /**
   * See that it runs from an entry to the present end. All who ask at once share one reading.
   * @param {number} seq
   */
  reach(seq) {
    this.#wanted = Math.min(this.#wanted, seq - 1);
    return (this.#next ??= this.#turns.take(() => this.#extend()));
  }

  async #extend() {
    const wanted = this.#wanted;
    [this.#next, this.#wanted] = [null, Infinity];
    const { after, end } = this.#read ?? { after: wanted, end: wanted };
    // An answer counts only if its declaration came first, so going back means reading all again.
    // Going twice as far keeps that rare.
    const start = wanted < after ? Math.max(Math.min(wanted, after - (end - after)), 0) : null;
    const read = start === null ? { after, end } : { after: start, end: start };
    for await (const { seq } of history(this.#link, read.end)) read.end = seq;
    if (read.end > read.after) this.#read = read;
  }
}

/**
 * Read back from a roll to the one that its seat made before, which is all that bears on its cut.
 * @param {Link} link
 * @param {RollRecord | SealedRecord} record
 * @param {AbortSignal} [signal]
 */
export async function lookBack(link, record, signal) {
  const { ledger } = link;
  const { ticket } = record.type === "roll" ? record.proofs[0] : record;
  for (
    let before = record.seq + 1;
    before > Math.max(record.seq - LOOK_BACK, 1);
    before -= STRIDE
  ) {
    const page = await between(link, Math.max(before - STRIDE - 1, 0), before, signal);
    const hasEarlier = page.some(
      ({ seq, record: other }) =>
        (other?.type === "roll" || other?.type === "sealed") &&
        other.seat.id === record.seat.id &&
        seq < (ledger.stakes.spentBy(ticket) ?? 0),
    );
    if (hasEarlier && ledger.cutOf(record)) break;
  }
  return ledger.cutOf(record);
}

/**
 * A watch may begin after a roll's declaration, or after one that was left unrolled.
 * @param {Link} link
 * @param {Entry} entry
 * @param {AbortSignal} [signal]
 */
export async function wholeCut(link, { record, cut }, signal) {
  const roll = rollShown(record) ?? record;
  if (roll?.type !== "roll" && roll?.type !== "sealed") return cut;
  if (cut && (!cut.asked || link.ledger.stakes.hasSeenLastRoll(roll))) return cut;
  return lookBack(link, roll, signal).catch((error) => {
    if (signal?.aborted || link.status === "closed") return cut;
    throw error;
  });
}
