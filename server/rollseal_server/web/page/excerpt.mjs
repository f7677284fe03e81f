/** The part of the ledger that the log has read, and which of that is wanted. */

import { rollShown } from "../client/rollseal.mjs";

/** @import { Client, Entry } from "../client/rollseal.mjs" */

/**
 * @typedef {object} Filter The entries after `floor`, up to `top`, that match.
 * @property {number} floor
 * @property {number} top
 * @property {string} seat An id, or blank for any.
 * @property {string} label In lower case.
 */

const PAGE = 30;
/** How many entries a search reads at a time. */
const STRIDE = 500;
/** Longer than a cut can take. */
const UNROLLED_MS = 3000;

/**
 * The page of entries that ends at `seq`, and all that come later.
 * @param {number} seq
 * @returns {Filter}
 */
export function newest(seq) {
  return { floor: Math.max(seq - PAGE, 0), top: Infinity, seat: "", label: "" };
}

export class Excerpt {
  /** @type {Map<number, Entry>} */
  entries = new Map();
  filter;
  /** @type {Set<number>} The declarations that are too fresh to be called unrolled. */
  #underWay = new Set();
  #client;
  #onChange;

  /**
   * @param {Client} client
   * @param {() => void} onChange Called when more entries may match.
   */
  constructor(client, onChange) {
    this.#client = client;
    this.#onChange = onChange;
    this.filter = newest(client.head.seq);
  }

  /**
   * False if it was here already: this seat's own rolls come twice, in any order.
   * @param {Entry} entry
   */
  add(entry) {
    const { seq, record } = entry;
    if (this.entries.has(seq)) return false;
    this.entries.set(seq, entry);
    if (record?.type === "declared") {
      this.#underWay.add(seq);
      setTimeout(() => this.#underWay.delete(seq) && this.#onChange(), UNROLLED_MS);
    }
    return true;
  }

  /** Lower the floor by a page or, in a search, by a page of matches. */
  async reachBack() {
    const { filter } = this;
    const isSearch = filter.seat || filter.label;
    let found = 0;
    do {
      const after = Math.max(filter.floor - (isSearch ? STRIDE : PAGE), 0);
      await this.load(after, filter.floor);
      if (filter !== this.filter) return;
      while (filter.floor > after && found < PAGE) found += Number(this.matches(filter.floor--));
      this.#onChange();
    } while (isSearch && filter.floor && found < PAGE);
  }

  /**
   * @param {number} after
   * @param {number} last
   */
  async load(after, last) {
    while (after < last && this.entries.has(after + 1)) after++;
    while (after < last && this.entries.has(last)) last--;
    if (after === last) return;
    for await (const entry of this.#client.history({ after, before: last + 1, detail: true })) {
      if (!this.entries.has(entry.seq)) this.entries.set(entry.seq, entry);
    }
  }

  /**
   * Whether an entry is worth a row, and has the filter's seat and words.
   * @param {number} seq
   */
  matches(seq) {
    const { record } = this.entries.get(seq) ?? {};
    const { seat, label } = this.filter;
    if (record === undefined) return false;
    if (record?.type === "declared") {
      if (this.#underWay.has(seq) || this.#client.later(seq).rolledBy) return false;
    }
    const roll = rollShown(record);
    const called = record?.type === "call" ? [record.label, record.check.formula] : [];
    const words = roll ? [roll.label, roll.actor, roll.roll.check.formula] : called;
    const about = words.join("\n").toLowerCase();
    return (!seat || (roll ?? record)?.seat.id === seat) && about.includes(label);
  }
}
