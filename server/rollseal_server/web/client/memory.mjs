/**
 * What a seat's client must remember: the cuts that it sent, and the rolls that it made.
 *
 * Each has a key of its own, so that tabs which share a storage never overwrite each other.
 */

import { sha256 } from "./sha256.mjs";

/**
 * @typedef {object} KeptCut
 * @property {string} receipt The declaration's.
 * @property {string} ticket
 * @property {string} value
 * @property {string | null} reply "ok", or the code of a refusal.
 *
 * @typedef {{ticket: string, nonce: string}} Stake
 *
 * @typedef {object} Storage Like `localStorage`, it has each of its items as a property.
 * @property {(key: string) => string | null} getItem
 * @property {(key: string, value: string) => void} setItem
 * @property {(key: string) => void} removeItem
 */

const MOST_KEPT = { cut: 200, made: 2000 };

export class Memory {
  /** @type {Map<string, string>} All of it, for where there is no storage, or that is full. */
  #own = new Map();
  #storage;
  #prefix;
  #writes = 0;

  /**
   * @param {Storage | undefined} storage
   * @param {string} prefix Names the server and the seat.
   * @param {number} seq The ledger's latest entry.
   */
  constructor(storage, prefix, seq) {
    this.#storage = storage;
    this.#prefix = `${prefix} `;
    // After a restore, the ledger may be behind what was remembered.
    this.#set("since", Math.min(this.#get("since") ?? seq, seq));
  }

  /** Whether another tab may write to it too. */
  get isShared() {
    return !!this.#storage;
  }

  /** @returns {number} Nothing is remembered of the entries up to this one. */
  get since() {
    return this.#get("since") ?? 0;
  }

  /** @returns {number} The ledger was last seen to hold the cuts up to this entry's. */
  get checked() {
    return this.#get("checked") ?? 0;
  }

  set checked(seq) {
    this.#set("checked", seq);
  }

  /** The entries that this seat has cut, in order. */
  get cuts() {
    return this.#names("cut")
      .map((name) => Number(name.split(" ")[1]))
      .sort((a, b) => a - b);
  }

  /**
   * @param {number} seq
   * @returns {KeptCut | null}
   */
  cut(seq) {
    return this.#get(`cut ${seq}`);
  }

  /**
   * @param {number} seq
   * @param {KeptCut} kept
   */
  keepCut(seq, kept) {
    this.#set(`cut ${seq}`, { ...kept, seq });
  }

  /** @param {number} seq The ledger's latest entry. */
  forgetCuts(seq) {
    for (const name of [...this.#names("cut"), "checked"]) this.#set(name, null);
    this.#set("since", seq);
  }

  /** @param {Stake} stake */
  hasMade(stake) {
    return !!this.#get(madeWith(stake));
  }

  /**
   * @param {Stake} stake
   * @param {number | null} seq Near which the roll stands. With null, it is disowned.
   */
  keepMade(stake, seq) {
    this.#set(madeWith(stake), seq === null ? null : { seq });
  }

  #prune() {
    for (const [sort, most] of Object.entries(MOST_KEPT)) {
      const kept = this.#names(sort).map((name) => ({ name, seq: this.#get(name)?.seq ?? 0 }));
      for (const { name, seq } of kept.sort((a, b) => b.seq - a.seq).slice(most)) {
        this.#set(name, null);
        if (seq > this.since) this.#set("since", seq);
      }
    }
  }

  /** @param {string} sort */
  #names(sort) {
    const keys = new Set([...this.#own.keys(), ...Object.keys(this.#storage ?? {})]);
    const ours = [...keys].filter((key) => key.startsWith(`${this.#prefix}${sort} `));
    return ours.map((key) => key.slice(this.#prefix.length));
  }

  /** @param {string} name */
  #get(name) {
    const key = this.#prefix + name;
    return JSON.parse(this.#own.get(key) ?? this.#storage?.getItem(key) ?? "null");
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  #set(name, value) {
    const key = this.#prefix + name;
    if (value === null) {
      this.#own.delete(key);
      this.#storage?.removeItem(key);
      return;
    }
    this.#own.set(key, JSON.stringify(value));
    try {
      this.#storage?.setItem(key, JSON.stringify(value));
    } catch {
      // A full storage costs only what would have outlived this page.
    }
    if (this.#writes++ % 100 === 0) this.#prune();
  }
}

/**
 * A spent nonce is public, and so says nothing without its ticket.
 * @param {Stake} stake
 */
function madeWith({ ticket, nonce }) {
  return `made ${sha256(ticket + nonce).slice(0, 32)}`;
}
