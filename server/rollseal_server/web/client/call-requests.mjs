/** Call for a roll, close a call or a roll, and read how a call stands. */

import { randomBytes, toHex } from "./bytes.mjs";
import { badCall } from "./calls.mjs";
import { refuseOptions, RollsealError } from "./errors.mjs";
import { Facts } from "./facts.mjs";
import { Ledger } from "./ledger.mjs";
import { withheld } from "./link.mjs";
import { same } from "./plain-json.mjs";
import { picked } from "./reading.mjs";
import { targetDigest } from "./records.mjs";
import { isOwn, requireMatch } from "./rolls.mjs";
import { leftOut, standingsOf } from "./standings.mjs";
import { abortable, Turns } from "./waiting.mjs";

/** @import { Check } from "./checks.mjs" */
/** @import { Entry } from "./entries.mjs" */
/** @import { Picked } from "./reading.mjs" */
/** @import { CallRecord } from "./records.mjs" */
/** @import { Standings } from "./standings.mjs" */
/**
 * @typedef {object} CallOptions
 * @property {string[]} seats Their ids.
 * @property {Record<string, string[]>} [characters] By a seat's id, those that it answers for, once each.
 * @property {string} [label]
 * @property {number | null} [target]
 * @property {boolean} [hidden] Only GMs are told the target until the call is closed.
 * @property {AbortSignal} [signal]
 *
 * @typedef {{seq: number, target?: number, salt?: string}} OpenCall
 * @typedef {{ledger: Ledger, entries: Map<number, Picked>, head: number}} Excerpt All that the server
 *   says bears on some calls. It was asked when the ledger was known to reach `head`.
 */

const MAX_CALLS_ASKED = 100;
/** How many entries are kept, so that a call's next reading costs only what is new. */
const MOST_KEPT = 5000;

export class CallRequests {
  #link;
  #welcome;
  /** @type {Map<number, OpenCall>} As the server last listed them. */
  #open = new Map();
  /** @type {Promise<unknown> | null} */
  #listing = null;
  /** @type {Facts<number, Picked>} */
  #kept = new Facts(MOST_KEPT);
  /** @type {{calls: Set<number>, read: Promise<Excerpt>} | null} A reading that has not begun. */
  #next = null;
  #turns = new Turns();

  /** @param {import("./rolls.mjs").ClientState} state */
  constructor({ link, welcome }) {
    this.#link = link;
    this.#welcome = welcome;
  }

  /**
   * @param {Check} check As it goes over the wire.
   * @param {CallOptions} options
   * @returns {Promise<Entry>}
   */
  async call(check, options) {
    const { label = "", target = null, hidden = false, ...rest } = options;
    const { seats, characters = {}, signal, ...unknown } = rest;
    refuseOptions(unknown);
    const nonce = toHex(randomBytes(16));
    const request = {
      type: "call",
      ...structuredClone({ seats, characters }),
      check,
      label,
      target,
      hidden,
    };
    const entry = await this.#link.witness(await this.#link.request({ ...request, nonce }, signal));
    requireMatch({ call: entry.record?.type === "call" });
    const record = /** @type {CallRecord} */ (entry.record);
    const called = record.seats.map(({ id }) => id);
    const told = await this.#hiddenTarget(record, signal);
    requireMatch({
      seat: isOwn(this.#welcome, record),
      seats: same(called, [...new Set(request.seats)]),
      characters: same(record.characters ?? {}, request.characters),
      check: same(record.check, check),
      label: record.label === label,
      target: same([record.target, !!record.digest], [hidden ? null : target, hidden]),
      "hidden target": told === null || told === target,
    });
    return entry;
  }

  /**
   * @param {number} seq
   * @param {AbortSignal} [signal]
   */
  async close(seq, signal) {
    const entry = await this.#link.witness(
      await this.#link.request({ type: "close", seq }, signal),
    );
    requireMatch({ close: entry.record?.type === "closed" && entry.record.of === seq });
    return entry;
  }

  /**
   * @param {AbortSignal} [signal]
   * @returns {Promise<OpenCall[]>}
   */
  async open(signal) {
    /** @type {{calls: OpenCall[]}} */
    const { calls } = await this.#link.request({ type: "calls" }, signal);
    this.#open = new Map(calls.map((each) => [each.seq, each]));
    return calls;
  }

  /**
   * @param {number} seq
   * @param {AbortSignal} [signal]
   * @returns {Promise<Standings>}
   */
  async standings(seq, signal) {
    const isSeq = Number.isSafeInteger(seq) && seq > 0;
    const excerpt = isSeq ? await abortable(this.#excerptFor(seq), signal) : null;
    const reader = { head: excerpt?.head ?? 0, isGm: this.#welcome.role === "gm" };
    const missing = excerpt && leftOut(seq, excerpt.ledger, this.#link.ledger, reader);
    if (missing) throw withheld(missing);
    const call = excerpt?.ledger.calls.callAt(seq);
    if (!excerpt || !call) {
      const message = `seq is ${seq}, which is not a call.`;
      throw new RollsealError("bad_request", message, { field: "seq" });
    }
    const { ledger, entries } = excerpt;
    const told = ledger.calls.closeOf(seq) ? null : await this.#hiddenTarget(call, signal);
    /** @param {{seq: number}} step */
    const detailOf = ({ seq }) => entries.get(ledger.revealedBy(seq) ?? seq)?.detail ?? null;
    return standingsOf(call, ledger, told, detailOf);
  }

  /**
   * All who ask at once share one reading, as far as a request holds their calls.
   * @param {number} seq
   */
  #excerptFor(seq) {
    if (!this.#next || this.#next.calls.size === MAX_CALLS_ASKED) {
      const calls = new Set();
      const read = this.#turns.take(() => {
        if (this.#next?.calls === calls) this.#next = null;
        return this.#read([...calls]);
      });
      this.#next = { calls, read };
    }
    this.#next.calls.add(seq);
    return this.#next.read;
  }

  /**
   * @param {number[]} calls
   * @returns {Promise<Excerpt>}
   */
  async #read(calls) {
    const head = this.#link.ledger.head.seq;
    const reply = await this.#link.request({ type: "answers", calls });
    /** @type {Set<number>} */
    const seqs = new Set(
      reply.seqs.toSorted((/** @type {number} */ a, /** @type {number} */ b) => a - b),
    );
    const entries = new Map(
      [...seqs].map((seq) => [seq, /** @type {Picked} */ (this.#kept.get(seq))]),
    );
    for await (const each of picked(
      this.#link,
      [...seqs].filter((seq) => !entries.get(seq)),
    )) {
      entries.set(each.examined.place.seq, each);
      this.#kept.agree(each.examined.place.seq, each);
    }
    const ledger = new Ledger(Infinity);
    for (const { examined } of entries.values()) ledger.add(examined);
    return { ledger, entries, head };
  }

  /**
   * What a GM is told while the call is open.
   * @param {CallRecord} call
   * @param {AbortSignal} [signal]
   */
  async #hiddenTarget(call, signal) {
    if (!call.digest || this.#welcome.role !== "gm") return null;
    // A list that is already on its way may be from before this call, so there are two tries.
    for (let tries = 2; tries && !this.#open.has(call.seq); tries--) {
      this.#listing ??= this.open().finally(() => (this.#listing = null));
      await abortable(this.#listing, signal);
    }
    const told = this.#open.get(call.seq);
    if (told && targetDigest(told) !== call.digest) {
      throw badCall(call, "hides another target than the server now tells of");
    }
    return told?.target ?? null;
  }
}
