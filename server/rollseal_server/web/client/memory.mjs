/**
 * What a device remembers of its seat. Each item has a key of its own, so that tabs which share a
 * storage never overwrite each other.
 *
 * own                   The player's secret.
 * unlisted              What was done in the seat's name after this entry has yet to be listed.
 * head <hash>           The latest entry that a tab verified, until a later one follows it.
 * asked <ticket>        A declaration that names this seat as its cutter, until its roll is seen.
 * answer <ticket>       The cut that a tab sent for it, and the server's reply.
 * sent <ticket>         The nonce of a roll, until a sound receipt comes.
 * alarm <code> <seq> …  The receipts of one entry of an alarm.
 */

import { randomBytes, toHex } from "./bytes.mjs";
import { asInvite } from "./invites.mjs";
import { entryHash } from "./receipts.mjs";
import { sha256 } from "./sha256.mjs";

/** @import { Invite } from "./invites.mjs" */
/** @import { Own } from "./own.mjs" */

/**
 * @typedef {"device" | "link"} OwnSource
 *
 * @typedef {object} Storage Like `localStorage`, it has each of its items as a property.
 * @property {(key: string) => string | null} getItem
 * @property {(key: string, value: string) => void} setItem
 * @property {(key: string) => void} removeItem
 */

const MOST_UNANSWERED = 50;

/**
 * Whether a link brings a secret that a storage doesn't hold. Whoever sent the link may know that
 * secret, so ask the user where it came from.
 * @param {string | Invite} invite
 * @param {Storage} [storage]
 */
export function isNewOwn(invite, storage) {
  const { own, key } = asInvite(invite);
  const names = Object.keys(storage ?? {}).filter(
    (name) => name.startsWith(prefixOf(key)) && name.endsWith(" own"),
  );
  return !!own && !names.some((name) => parse(storage?.getItem(name))?.secret === own);
}

export class Memory {
  /** @type {Map<string, string>} What there is no storage for, or no room in it. */
  #unstored = new Map();
  #storage;
  #prefix;
  /** @type {Own} */
  #own;

  /**
   * @param {Storage | undefined} storage
   * @param {Invite} invite
   * @param {{seatId: string, head: number}} seating
   * @param {OwnSource} [source]
   */
  constructor(storage, { key, own, since = 0 }, { seatId, head }, source) {
    this.#storage = storage;
    this.#prefix = `${prefixOf(key)}${seatId} `;
    this.seatId = seatId;
    const [stored, offered] = [this.#storedOwn(), source === "device" ? undefined : own];
    const takesLink = offered && (!stored || (source === "link" && stored.secret !== offered));
    if (takesLink) this.#own = { secret: offered, since: Math.min(since, head) };
    else this.#own = stored ?? { secret: toHex(randomBytes(32)), since: head };
    if (!stored) this.#upgrade();
    if (!stored && !takesLink && this.get("unlisted") === null) this.set("unlisted", 0);
    if (this.#own !== stored) this.set("own", this.#own);
    /** Whether the player's other devices, and this one's later visits, can have `own` too. */
    this.isLasting = !!takesLink || !this.#unstored.has(`${this.#prefix}own`);
  }

  /** The player's secret. It is read each time, since two tabs may each have made one at once. */
  get own() {
    return (this.#own = this.#storedOwn() ?? this.#own);
  }

  /** Whether something is missing from the storage, so that its head must not move on. */
  get #isBehind() {
    return [...this.#unstored.keys()].some((key) => !key.startsWith(`${this.#prefix}head `));
  }

  /**
   * @param {{seq: number, receipt: string}} head
   * @param {string[]} followed The names of the heads that it takes the place of.
   */
  moveHead({ seq, receipt }, followed) {
    const name = `head ${entryHash(receipt)}`;
    if (this.#isBehind) this.#unstored.set(this.#prefix + name, JSON.stringify({ seq, receipt }));
    else this.set(name, { seq, receipt });
    const isStored = !this.#unstored.has(this.#prefix + name);
    for (const old of followed.filter((each) => each !== name)) {
      if (isStored) this.remove(old);
      else this.#unstored.delete(this.#prefix + old);
    }
  }

  /**
   * @param {string} ticket
   * @returns {string | null}
   */
  sentWith(ticket) {
    return this.get(`sent ${ticket}`)?.nonce ?? null;
  }

  /**
   * @param {string} ticket
   * @param {string} nonce
   */
  noteSent(ticket, nonce) {
    const latestFirst = this.all("sent").sort(([, a], [, b]) => b.order - a.order);
    for (const [name] of latestFirst.slice(MOST_UNANSWERED - 1)) this.remove(name);
    this.set(`sent ${ticket}`, { nonce, order: (latestFirst.at(0)?.[1].order ?? 0) + 1 });
  }

  /** @param {string} ticket */
  noteAnswered(ticket) {
    this.remove(`sent ${ticket}`);
  }

  /**
   * Whether release 1.1 knew a roll as this device's.
   * @param {{ticket: string, nonce: string}} stake
   */
  wasMadeHere({ ticket, nonce }) {
    return !!this.get(`made ${sha256(ticket + nonce).slice(0, 32)}`);
  }

  finishListing() {
    for (const [name] of this.all("made")) this.remove(name);
    this.remove("unlisted");
  }

  /**
   * The items whose names start with these words.
   * @param {string} sort
   * @returns {[name: string, value: any][]}
   */
  all(sort) {
    const keys = new Set([...this.#unstored.keys(), ...Object.keys(this.#storage ?? {})]);
    const ours = [...keys].filter((key) => key.startsWith(`${this.#prefix}${sort} `));
    return ours.flatMap((key) => {
      const name = key.slice(this.#prefix.length);
      const value = this.get(name);
      return value ? [[name, value]] : [];
    });
  }

  /** @param {string} name */
  get(name) {
    const key = this.#prefix + name;
    return parse(this.#unstored.get(key) ?? this.#storage?.getItem(key));
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  set(name, value) {
    const [key, text] = [this.#prefix + name, JSON.stringify(value)];
    this.#unstored.set(key, text);
    try {
      this.#storage?.setItem(key, text);
      if (this.#storage) this.#unstored.delete(key);
    } catch {
      // The next visit finds it again, since the stored head now stays where it is.
    }
  }

  /** @param {string} name */
  remove(name) {
    this.#unstored.delete(this.#prefix + name);
    this.#storage?.removeItem(this.#prefix + name);
  }

  /** @returns {Own | null} */
  #storedOwn() {
    const own = this.get("own");
    return /^[0-9a-f]{64}$/.test(own?.secret) && Number.isSafeInteger(own.since) ? own : null;
  }

  /** Convert what release 1.1 stored: each cut and roll that it made after the entry `since`. */
  #upgrade() {
    const [since, checked] = [this.get("since"), this.get("checked") ?? 0];
    for (const [name, { seq, receipt, ticket, value, reply }] of this.all("cut")) {
      this.remove(name);
      if (seq <= since && seq < checked) continue;
      this.set(`asked ${ticket}`, { receipt, client: null });
      this.set(`answer ${ticket}`, { value, reply });
      if (seq >= checked) this.set(`head ${entryHash(receipt)}`, { seq, receipt });
    }
    if (since !== null) this.set("unlisted", since);
    for (const name of ["since", "checked"]) this.remove(name);
  }
}

/** @param {string} key The server's. */
function prefixOf(key) {
  return `rollseal ${key.slice(0, 16)} `;
}

/** @param {string | null | undefined} text */
function parse(text) {
  try {
    return JSON.parse(text ?? "null");
  } catch {
    return null;
  }
}
