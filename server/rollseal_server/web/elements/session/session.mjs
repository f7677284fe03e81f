/** All that the elements of one client share: one watch, the entries read, and this seat's rolls. */

import { RollsealError, rollShown } from "../../client/rollseal.mjs";
import { sleep } from "../base/values.mjs";
import { showNewcomers } from "../seats/newcomers.mjs";
import { Alerts } from "./alerts.mjs";
import { Calls } from "./calls.mjs";
import { Characters } from "./characters.mjs";
import { Rolling } from "./rolling.mjs";
import { inBrowser } from "./storage.mjs";

/** @import { Client, Entry, RollRecord, Seat, SeatStatus } from "../../client/rollseal.mjs" */
/** @import { Remembered } from "./storage.mjs" */
/**
 * @typedef {object} SessionEvents By each event's type, what its listeners are given.
 * @property {void} change Something that an element shows may have changed.
 * @property {Entry} entry The log has reached it. Each comes once, in order.
 * @property {Entry} news It has just been made, by anyone.
 * @property {Entry} made This seat has just made it, here.
 * @property {void} hold `held` was asked for.
 * @property {number} open An entry's number was pressed.
 * @property {void} characters The server has told of a change in them.
 * @property {unknown} failure The ledger can't be followed any further.
 */

/** How many entries are read at the start, and at each step back. */
export const PAGE = 30;
/** How long an entry counts as just made. It is longer than a cut can take. */
const FRESH_MS = 3000;
/** How long news waits for the client to catch up. */
const CATCH_UP_MS = 500;
/** Where a client holds its session, so that a second copy of this code finds the same one. */
const SESSION = Symbol.for("rollseal.session");

/**
 * A client's session, which begins when it is first asked for, and ends when the client closes.
 * @param {Client & {[SESSION]?: Session}} client
 * @param {Remembered} [remembered] Where it keeps things. Only the first call can say.
 */
export function sessionOf(client, remembered = inBrowser(client)) {
  return (client[SESSION] ??= new Session(client, remembered));
}

export class Session {
  /** @type {Map<number, Entry>} Those that have been read, with their detail. */
  entries = new Map();
  /** @type {Map<string, Seat & {role: SeatStatus["role"] | null}>} By id. */
  seats = new Map();
  /** @type {number[]} The rolls of this seat's latest press, which a roller shows by its button. */
  held = [];
  /** @type {Set<Element>} The rollers that do so. */
  rollers = new Set();
  /** @type {Set<Element>} */
  logs = new Set();
  /** @type {Set<number>} */
  #fresh = new Set();
  #events = new EventTarget();
  /** Every entry after this one has been read. */
  #floor;

  /**
   * @param {Client} client
   * @param {Remembered} remembered
   */
  constructor(client, remembered) {
    this.client = client;
    this.remembered = remembered;
    this.alerts = new Alerts(client);
    this.characters = new Characters(this);
    this.rolling = new Rolling(this);
    this.calls = new Calls(this);
    /** Entries after this one are news. */
    this.arrival = client.seat ? client.head.seq : 0;
    /** The latest entry that the log has reached. */
    this.followed = this.#floor = Math.max(this.arrival - PAGE, 0);
    if (client.seat) this.#start().catch((error) => this.#fail(error));
  }

  /**
   * @template {keyof SessionEvents} Type
   * @param {Type} type
   * @param {(detail: SessionEvents[Type]) => unknown} listener
   * @param {AbortSignal} [signal]
   */
  on(type, listener, signal) {
    const handle = (/** @type {Event} */ event) => listener(Object(event).detail);
    this.#events.addEventListener(type, handle, { signal });
  }

  /**
   * @template {keyof SessionEvents} Type
   * @param {Type} type
   * @param {SessionEvents[Type]} [detail]
   */
  emit(type, detail) {
    this.#events.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /**
   * Take in an entry that this seat has just made, without waiting for the watch.
   * @param {Entry} entry
   * @param {{isInSeries?: boolean}} [options] Whether one press made others before it.
   */
  made(entry, { isInSeries = false } = {}) {
    const { seq, record } = entry;
    const isRoll = record?.type === "roll" || record?.type === "sealed";
    if (isRoll && !this.isHeld(seq)) {
      this.held = isInSeries ? [...this.held, seq] : [seq];
    }
    this.#add(entry);
    this.emit("made", entry);
  }

  /** @param {number[]} seqs */
  hold(...seqs) {
    this.held = seqs;
    this.emit("change");
    this.emit("hold");
  }

  /**
   * Read the entries between two numbers, as far as they have not been read.
   * @param {number} after
   * @param {number} last
   */
  async load(after, last) {
    while (after < last && this.entries.has(after + 1)) after++;
    while (after < last && this.entries.has(last)) last--;
    if (after === last) return;
    for await (const entry of this.client.history({ after, before: last + 1, detail: true })) {
      if (!this.entries.has(entry.seq)) this.entries.set(entry.seq, entry);
      this.calls.handleEntry(entry);
    }
    while (this.entries.has(this.#floor)) this.#floor--;
  }

  /** @param {number} seq */
  async entry(seq) {
    await this.load(seq - 1, seq);
    return this.entries.get(seq);
  }

  /**
   * Whether every later entry has been read, so that none can hide what became of this one.
   * @param {number} seq
   */
  hasReadOnFrom(seq) {
    return seq >= this.#floor;
  }

  /** @param {number} seq */
  isFresh(seq) {
    return this.#fresh.has(seq);
  }

  /** @param {number} seq A roll's latest step. */
  isHeld(seq) {
    return this.held.some((each) => this.latestStep(each) === seq);
  }

  /** @param {{seat: Seat}} record */
  isOwn({ seat }) {
    return seat.id === this.client.seat?.id;
  }

  /** @param {number} seq */
  latestStep(seq) {
    for (let next; (next = this.client.later(seq).continuedBy);) seq = next;
    return seq;
  }

  /**
   * Whether a roll is hidden from the seat that made it.
   * @param {RollRecord} record
   */
  isUnseen(record) {
    const { role } = this.isOwn(record) ? this.client : (this.seats.get(record.seat.id) ?? {});
    return record.visibility === "blind" && role !== "gm";
  }

  /**
   * Whether a step's choices can be made, or else why not.
   * @param {RollRecord} record
   */
  choicesOf(record) {
    const { continuedBy, revealedBy } = this.client.later(record.seq);
    if (continuedBy || !record.roll.outcome.choices.length) return "none";
    const { closedBy, followedBy } = this.client.linksOf(record);
    if (this.isUnseen(record)) return "blind";
    if (followedBy) return "followed";
    if (closedBy) return "closed";
    // A choice after a reveal would be sealed again, and the players would go on seeing this step.
    return revealedBy ? "revealed" : "open";
  }

  /** @param {RollRecord} record */
  isOpen(record) {
    return this.choicesOf(record) === "open";
  }

  /**
   * The follow-ups that this seat can still take.
   * @param {Entry} entry A roll's latest step, or its reveal, with its detail.
   */
  followUpsOf({ record, detail }) {
    const roll = rollShown(record);
    const isEarned =
      roll && (roll.visibility === "blind" ? this.client.role === "gm" : this.isOwn(roll));
    return (isEarned && !this.client.linksOf(roll).followedBy && detail?.follow_ups) || [];
  }

  /**
   * Whether an entry is a roll of this seat's that waits for a choice.
   * @param {Entry} entry
   */
  awaitsChoice({ record, detail }) {
    if (record?.type !== "roll" || !this.isOwn(record)) return false;
    return this.isOpen(record) && detail?.choices.length !== 0;
  }

  async #start() {
    this.#followAlarms();
    if (this.client.role === "gm") showNewcomers(this.alerts.element, this.client);
    const following = this.#catchUp().then(() => this.#followThroughForks());
    await Promise.all([following, this.calls.findOpen()]);
  }

  /** Catch up, and show the log meanwhile, since a new device may have a whole campaign to read. */
  async #catchUp() {
    const meanwhile = new AbortController();
    const catching = this.client
      .catchUp()
      .then(() => this.calls.readAgain())
      .finally(() => meanwhile.abort());
    const showLog = async () => {
      await this.#readLatest();
      await Promise.race([catching, sleep(CATCH_UP_MS)]);
      if (!meanwhile.signal.aborted)
        await this.#follow({ catchUp: false, signal: meanwhile.signal });
    };
    await Promise.all([catching, showLog()]);
    // Only now is it known what became of the cuts that this device sent before it left.
    for (const entry of this.entries.values()) {
      const { record } = entry;
      if (record?.type !== "roll" && record?.type !== "sealed") continue;
      entry.testimony = this.client.partIn(record).testimony;
    }
    this.emit("change");
  }

  /** Read the log's first page in one round trip. A watch takes four, to open its own socket. */
  async #readLatest() {
    const readPage = async () => {
      const entries = [];
      const page = { after: this.followed, before: this.arrival + 1, detail: true };
      for await (const entry of this.client.history(page)) entries.push(entry);
      return entries;
    };
    const [seats, entries] = await Promise.all([this.client.seats(), readPage()]);
    for (const seat of seats) this.seats.set(seat.id, seat);
    for (const entry of entries) this.#addNext(entry);
  }

  /** Keep the alarms on show up to date. Another tab may find or dismiss one too. */
  #followAlarms() {
    const { client } = this;
    const show = () => this.alerts.showAlarms() && this.emit("change");
    client.addEventListener("alarms", show);
    addEventListener("storage", show);
    client.addEventListener("status", () => {
      if (client.status === "closed") removeEventListener("storage", show);
    });
    show();
  }

  /** Watch and cut. After a fork, watch without cutting until its alarm is dismissed. */
  async #followThroughForks() {
    try {
      await this.#follow({ cut: true });
    } catch (error) {
      if (!(error instanceof RollsealError && error.receipts.length)) throw error;
      const meanwhile = new AbortController();
      this.on("change", () => this.client.isForked || meanwhile.abort(), meanwhile.signal);
      await this.#follow({ signal: meanwhile.signal });
      if (!meanwhile.signal.aborted) return;
      await this.#followThroughForks();
    }
  }

  /** @param {Parameters<Client["watch"]>[0]} options */
  async #follow(options) {
    for await (const entry of this.client.watch({ after: this.followed, ...options })) {
      this.#addNext(entry);
    }
  }

  /** @param {Entry} entry The one after `followed`. */
  #addNext(entry) {
    const { seq, record } = entry;
    if (record?.type === "notice" && record.subject && !this.seats.has(record.subject.id)) {
      this.seats.set(record.subject.id, { ...record.subject, role: record.role });
    }
    this.followed = seq;
    const isAwaited = this.awaitsChoice(entry) && !this.entries.has(seq);
    if (isAwaited && (seq <= this.arrival || !this.held.length)) this.held = [seq];
    this.#add(entry);
    this.emit("entry", entry);
  }

  /**
   * Take in an entry. This seat's own come twice, in any order.
   * @param {Entry} entry
   */
  #add(entry) {
    const { seq, record } = entry;
    const isNews = seq > this.arrival && !this.entries.has(seq);
    if (!this.entries.has(seq)) this.entries.set(seq, entry);
    if (isNews || record?.type === "declared") {
      this.#fresh.add(seq);
      setTimeout(() => (this.#fresh.delete(seq), this.emit("change")), FRESH_MS);
    }
    if (record?.type === "call") this.calls.standingsOf(seq);
    this.calls.handleEntry(entry);
    this.emit("change");
    if (isNews) this.emit("news", entry);
  }

  /** @param {unknown} error */
  #fail(error) {
    if (this.rolling.isInterrupted) return;
    this.emit("failure", error);
    this.alerts.failure(error);
  }
}
