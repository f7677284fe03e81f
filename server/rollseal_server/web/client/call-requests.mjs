/** Call for a roll, close a call or a roll, and read how a call stands. */

import { randomBytes, toHex } from "./bytes.mjs";
import { badCall } from "./calls.mjs";
import { refuseOptions, RollsealError } from "./errors.mjs";
import { Facts } from "./facts.mjs";
import { same } from "./plain-json.mjs";
import { entryAt } from "./reading.mjs";
import { targetDigest } from "./records.mjs";
import { isOwn, requireMatch } from "./rolls.mjs";
import { Tail } from "./tail.mjs";
import { abortable } from "./waiting.mjs";

/** @import { Check } from "./checks.mjs" */
/** @import { Entry } from "./entries.mjs" */
/** @import { Detail } from "./protocol.mjs" */
/** @import { CallRecord, DeclaredRecord, RollRecord, SealedRecord, Seat } from "./records.mjs" */
/**
 * @typedef {object} CallOptions
 * @property {string[]} seats Their ids.
 * @property {string} [label]
 * @property {number | null} [target]
 * @property {boolean} [hidden] Only GMs are told the target until the call is closed.
 * @property {AbortSignal} [signal]
 *
 * @typedef {object} Answer One roll that answers a call. Without a score, it has no rank.
 * @property {RollRecord | SealedRecord} record Its latest step that this seat can read.
 * @property {Detail | null} detail The server's word, as the score is.
 * @property {number | null} score
 * @property {number | null} rank From 1. Equal scores share a rank.
 * @property {boolean | null} reached Whether the score is the target or more, if both are known.
 *
 * @typedef {object} Standings A call, as far as one seat may see it.
 * @property {CallRecord} call
 * @property {number | null} target A hidden one is known to GMs, and to all once it is closed.
 * @property {number | null} closedBy
 * @property {Answer[]} answers The best first, and those with no score last.
 * @property {Seat[]} waiting Those that were called, and have not answered.
 * @property {DeclaredRecord[]} stopped Answers that were still not rolled at the close.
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

  /** @param {import("./rolls.mjs").Seated} seated */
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
    const { calls, stakes } = ledger;
    const told = calls.closeOf(seq) ? null : await this.#hiddenTarget(call, signal);
    const [{ rolls, declared }, closed] = [calls.answersTo(seq), calls.closeOf(seq)];
    const target = call.digest ? (closed?.target ?? told) : call.target;
    const records = [...rolls].sort(([a], [b]) => a - b).map(([, record]) => record);
    const scored = await Promise.all(records.map((each) => this.#scored(each, ledger, signal)));
    const answers = scored.map(({ score, ...answer }) => ({
      ...answer,
      score,
      rank:
        score === null ? null : 1 + scored.filter((each) => (each.score ?? score) > score).length,
      reached: score === null || target === null ? null : score >= target,
    }));
    const last = answers.length + 1;
    return {
      call,
      target,
      closedBy: closed?.seq ?? null,
      answers: answers.sort((a, b) => (a.rank ?? last) - (b.rank ?? last)),
      waiting: call.seats.filter(({ id }) => !records.some(({ seat }) => seat.id === id)),
      stopped: closed ? [...declared.values()].filter(({ ticket }) => !stakes.spentBy(ticket)) : [],
    };
  }

  /**
   * Only the rules can score a roll, so the server is asked.
   * @param {RollRecord | SealedRecord} record
   * @param {import("./ledger.mjs").Ledger} ledger
   * @param {AbortSignal} [signal]
   */
  async #scored(record, ledger, signal) {
    if (record.type === "sealed") return { record, detail: null, score: null };
    if (!this.#details.has(record.seq)) {
      const shown = await entryAt(this.#link, ledger.revealedBy(record.seq) ?? record.seq, signal);
      const verdict = await this.#link.request({ type: "verify", receipt: shown?.receipt }, signal);
      this.#details.agree(record.seq, verdict.detail);
    }
    const detail = this.#details.get(record.seq) ?? null;
    const score = ledger.calls.mayGoOnUnseen(record) ? null : (detail?.score ?? null);
    return { record, detail, score };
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
