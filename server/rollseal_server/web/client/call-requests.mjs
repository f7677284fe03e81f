/** Call for a roll, close a call or a roll, and read how a call stands. */

import { randomBytes, toHex } from "./bytes.mjs";
import { badCall } from "./calls.mjs";
import { refuseOptions, RollsealError } from "./errors.mjs";
import { Facts } from "./facts.mjs";
import { same } from "./plain-json.mjs";
import { entryAt } from "./reading.mjs";
import { targetDigest } from "./records.mjs";
import { isOwn, requireMatch } from "./rolls.mjs";
import { standingsOf } from "./standings.mjs";
import { Tail } from "./tail.mjs";
import { abortable } from "./waiting.mjs";

/** @import { Check } from "./checks.mjs" */
/** @import { Entry } from "./entries.mjs" */
/** @import { Detail } from "./protocol.mjs" */
/** @import { CallRecord, RollRecord } from "./records.mjs" */
/** @import { Standings } from "./standings.mjs" */
/**
 * @typedef {object} CallOptions
 * @property {string[]} seats Their ids.
 * @property {string} [label]
 * @property {number | null} [target]
 * @property {boolean} [hidden] Only GMs are told the target until the call is closed.
 * @property {AbortSignal} [signal]
 *
 * @typedef {{seq: number, target?: number, salt?: string}} OpenCall
 */

export class Calling {
  #link;
  #welcome;
  #tail;
  /** @type {Map<number, OpenCall>} As the server last listed them. */
  #open = new Map();
  /** @type {Promise<unknown> | null} */
  #listing = null;
  /** @type {Facts<number, Detail | null>} */
  #details = new Facts();

  /** @param {import("./rolls.mjs").ClientState} state */
  constructor({ link, welcome }) {
    this.#link = link;
    this.#welcome = welcome;
    this.#tail = new Tail(link);
  }

  /**
   * @param {Check} check As it goes over the wire.
   * @param {CallOptions} options
   * @returns {Promise<Entry>}
   */
  async call(check, { seats, label = "", target = null, hidden = false, signal, ...unknown }) {
    refuseOptions(unknown);
    const nonce = toHex(randomBytes(16));
    const request = { type: "call", seats: structuredClone(seats), check, label, target, hidden };
    const entry = await this.#link.witness(await this.#link.request({ ...request, nonce }, signal));
    requireMatch({ call: entry.record?.type === "call" });
    const record = /** @type {CallRecord} */ (entry.record);
    const called = record.seats.map(({ id }) => id);
    const told = await this.#hiddenTarget(record, signal);
    requireMatch({
      seat: isOwn(this.#welcome, record),
      seats: same(called, [...new Set(request.seats)]),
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
    const ledger = isSeq ? await abortable(this.#tail.since(seq), signal) : null;
    const call = ledger?.calls.callAt(seq);
    if (!ledger || !call) {
      const message = `seq is ${seq}, which is not a call.`;
      throw new RollsealError("bad_request", message, { field: "seq" });
    }
    const told = ledger.calls.closeOf(seq) ? null : await this.#hiddenTarget(call, signal);
    return standingsOf(call, ledger, told, (record) => this.#detailOf(record, ledger, signal));
  }

  /**
   * Only the rules can score a roll, so the server is asked.
   * @param {RollRecord} record
   * @param {import("./ledger.mjs").Ledger} ledger
   * @param {AbortSignal} [signal]
   */
  async #detailOf(record, ledger, signal) {
    if (!this.#details.has(record.seq)) {
      const shown = await entryAt(this.#link, ledger.revealedBy(record.seq) ?? record.seq, signal);
      const verdict = await this.#link.request({ type: "verify", receipt: shown?.receipt }, signal);
      this.#details.agree(record.seq, verdict.detail);
    }
    return this.#details.get(record.seq) ?? null;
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
