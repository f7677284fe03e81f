/** The entries that the server has sent lately, and which pages of the ledger have been read. */

import { MAX_HISTORY as PAGE } from "./protocol.mjs";

/** @import { Entry } from "./entries.mjs" */

/** The length of all the receipts that are kept: some 5,000 ordinary ones. */
const MOST_CHARACTERS = 8_000_000;

export class EntryCache {
  /** @type {Map<number, Entry>} In the order that they came. */
  #entries = new Map();
  #characters = 0;
  /** @type {Map<number, number>} By the entry before each page, how far that was read in order. */
  #readTo = new Map();

  /** @param {number} seq */
  get(seq) {
    return this.#entries.get(seq);
  }

  /** @param {Entry} entry */
  keep(entry) {
    const [{ seq }, page] = [entry, pageOf(entry.seq)];
    if ((this.#readTo.get(page) ?? page) === seq - 1) this.#readTo.set(page, seq);
    const testimony = entry.testimony ?? this.#entries.get(seq)?.testimony ?? null;
    this.#drop(seq);
    this.#entries.set(seq, { ...entry, testimony, text: null, detail: null });
    this.#characters += entry.receipt.length;
    for (const oldest of this.#entries.keys()) {
      if (this.#characters <= MOST_CHARACTERS) break;
      this.#drop(oldest);
    }
  }

  /**
   * What is left to read of each page that has any of these entries unread.
   * @param {number} first
   * @param {number} last
   */
  gaps(first, last) {
    /** @type {[after: number, before: number][]} */
    const gaps = [];
    for (let page = pageOf(first); page < last; page += PAGE) {
      const after = this.#readTo.get(page) ?? page;
      if (after < Math.min(page + PAGE, last)) gaps.push([after, page + PAGE + 1]);
    }
    return gaps;
  }

  /** @param {number} seq */
  #drop(seq) {
    this.#characters -= this.#entries.get(seq)?.receipt.length ?? 0;
    this.#entries.delete(seq);
  }
}

/** @param {number} seq */
function pageOf(seq) {
  return seq - 1 - ((seq - 1) % PAGE);
}
