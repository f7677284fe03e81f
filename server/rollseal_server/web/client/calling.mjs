/** Call for a roll, close a call or a roll, and read how a call stands. */

import { randomBytes, toHex } from "./bytes.mjs";
import { badCall } from "./calls.mjs";
import { refuseOptions, RollsealError } from "./errors.mjs";
import { between } from "./reading.mjs";
import { targetDigest } from "./records.mjs";
import { isOwn, requireCalls, requireMatch } from "./rolls.mjs";
import { same } from "./shapes.mjs";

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
 * @typedef {object} Followed What has been read of a call, so that none of it is asked for twice.
 * @property {CallRecord} call
 * @property {number | null} hiddenTarget
 * @property {number} readTo
 * @property {Map<number, Detail | null>} details
 */

export class Calling {
  #link;
  #welcome;
  /** @type {Map<number, Followed>} */
  #followed = new Map();

  /** @param {import("./rolls.mjs").Seated} seated */
  constructor({ link, welcome }) {
    this.#link = link;
    this.#welcome = welcome;
  }

  /**
   * @param {Check} check As it goes over the wire.
   * @param {CallOptions} options
   * @returns {Promise<Entry>}
   */
  async call(check, { seats, label = "", target = null, hidden = false, signal, ...unknown }) {
    refuseOptions(unknown);
    requireCalls(this.#welcome);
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
    requireCalls(this.#welcome);
    const entry = await this.#link.witness(
      await this.#link.request({ type: "close", seq }, signal),
    );
    requireMatch({ close: entry.record?.type === "closed" && entry.record.of === seq });
    return entry;
  }

  /**
   * @param {AbortSignal} [signal]
   * @returns {Promise<{seq: number, target?: number, salt?: string}[]>}
   */
  async open(signal) {
    if (!this.#welcome.features?.includes("calls")) return [];
    return (await this.#link.request({ type: "calls" }, signal)).calls;
  }

  /**
   * @param {number} seq
   * @param {AbortSignal} [signal]
   * @returns {Promise<Standings>}
   */
  async standings(seq, signal) {
    const followed = this.#followed.get(seq) ?? (await this.#follow(seq, signal));
    const latest = (await between(this.#link, followed.readTo, Infinity, signal)).at(-1);
    followed.readTo = Math.max(followed.readTo, latest?.seq ?? 0);

    const [{ calls, stakes }, { call }] = [this.#link.ledger, followed];
    const [{ rolls, declared }, closed] = [calls.answersTo(seq), calls.closeOf(seq)];
    const target = call.digest ? (closed?.target ?? followed.hiddenTarget) : call.target;
    const records = [...rolls].sort(([a], [b]) => a - b).map(([, record]) => record);
    const scored = await Promise.all(records.map((each) => this.#scored(each, followed, signal)));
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
   * @param {number} seq
   * @param {AbortSignal} [signal]
   * @returns {Promise<Followed>}
   */
  async #follow(seq, signal) {
    const call = Number.isInteger(seq) && seq > 0 && (await this.#entryAt(seq, signal))?.record;
    if (!call || call.type !== "call") {
      throw new RollsealError("bad_request", `seq is ${seq}, which is not a call.`);
    }
    const hiddenTarget = await this.#hiddenTarget(call, signal);
    const followed = { call, hiddenTarget, readTo: seq, details: new Map() };
    this.#followed.set(seq, followed);
    return followed;
  }

  /**
   * Only the rules can score a roll, so the server is asked.
   * @param {RollRecord | SealedRecord} record
   * @param {Followed} followed
   * @param {AbortSignal} [signal]
   */
  async #scored(record, { details }, signal) {
    if (record.type === "sealed") return { record, detail: null, score: null };
    const { ledger } = this.#link;
    if (!details.has(record.seq)) {
      const shown = await this.#entryAt(ledger.revealedBy(record.seq) ?? record.seq, signal);
      const verdict = await this.#link.request({ type: "verify", receipt: shown?.receipt }, signal);
      details.set(record.seq, verdict.detail);
    }
    const detail = details.get(record.seq) ?? null;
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
    const told = (await this.open(signal)).find(({ seq }) => seq === call.seq);
    if (told && targetDigest(told) !== call.digest) {
      throw badCall(call, "hides another target than the server now tells of");
    }
    return told?.target ?? null;
  }

  /**
   * @param {number} seq
   * @param {AbortSignal} [signal]
   */
  async #entryAt(seq, signal) {
    return (await between(this.#link, seq - 1, seq + 1, signal)).at(0);
  }
}
