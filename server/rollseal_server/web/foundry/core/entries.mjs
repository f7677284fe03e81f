/** The table's entries in this browser: new ones as they come, and old ones on demand. */

import { rollShown } from "../../client/rollseal.mjs";
import { followThroughForks } from "../../shared/forks.mjs";

/** @import { Client, Entry, RollRecord } from "../../client/rollseal.mjs" */
/** @typedef {{record: RollRecord, entry: Entry}} Shown A roll, and the entry that shows it. */

/** As many as the server sends at a time. */
const PAGE = 200;

export class Entries {
  /** @type {Map<number, Entry>} */
  #entries = new Map();
  /** @type {Map<number, Shown>} By the number of the roll, and not that of its reveal. */
  #shown = new Map();
  /** @type {Map<number, import("../../client/rollseal.mjs").Testimony>} */
  #testimonies = new Map();
  /** @type {Map<number, Promise<void>>} */
  #pages = new Map();
  /** The entries up to here were made before this browser connected. */
  #start;
  #watched;
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#start = this.#watched = client.head.seq;
  }

  /**
   * Keep up until the client closes, and cut other seats' rolls unless the ledger has lost a cut.
   * @param {Pick<import("./session.mjs").Listener, "onEntry" | "onFork">} listener
   */
  watch({ onEntry, onFork }) {
    return followThroughForks(this.#client, (options) => this.#follow(onEntry, options), onFork);
  }

  /**
   * @param {(entry: Entry) => void} onEntry
   * @param {{cut?: boolean, signal?: AbortSignal}} options
   */
  async #follow(onEntry, options) {
    for await (const entry of this.#client.watch({ after: this.#watched, ...options })) {
      this.add(entry);
      this.#watched = entry.seq;
      onEntry(entry);
    }
  }

  /**
   * Whether a roll was cut, and what this browser alone knows of that.
   * @param {number} seq
   */
  async cutOf(seq) {
    const entry = this.#shown.get(seq)?.entry ?? (await this.entry(seq));
    if (entry) entry.cut ??= await this.#client.cutOf(entry);
    return { cut: entry?.cut, testimony: this.#testimonies.get(seq) };
  }

  /** @param {Entry} entry */
  add(entry) {
    this.#entries.set(entry.seq, entry);
    if (entry.testimony) this.#testimonies.set(entry.seq, entry.testimony);
    const record = rollShown(entry.record);
    if (!record) return;
    if (entry.record?.type === "reveal" || !this.#shown.has(record.seq)) {
      this.#shown.set(record.seq, { record, entry });
    }
  }

  /**
   * @param {number} seq
   * @returns {Promise<Entry | undefined>} Undefined past the ledger's end.
   */
  async entry(seq) {
    if (!this.#entries.has(seq)) {
      await (seq > this.#start ? this.#read(seq - 1, seq) : this.#page(seq));
    }
    return this.#entries.get(seq);
  }

  /**
   * A roll and then each choice that continued it; empty if this seat may not see it.
   * @param {number} seq
   */
  async story(seq) {
    await this.entry(seq);
    const closed = this.#shown.get(seq)?.record.roll.outcome.choices.length === 0;
    if (!closed || !this.#isPublic(seq)) await this.#load(seq);
    const story = [];
    for (
      let shown;
      (shown = this.#shown.get(seq));
      seq = this.#client.later(seq).continuedBy ?? 0
    ) {
      story.push(shown);
    }
    return story;
  }

  /**
   * What a roll answers, and what has ended its choices.
   * @param {RollRecord} step The last of a `story`.
   * @param {{toEnd: boolean}} reach A story stops reading at a roll that has no choices.
   */
  async linksOf(step, { toEnd }) {
    if (toEnd) await this.#load(step.seq);
    // This reads back to the roll's declaration, which is what names a call.
    await this.cutOf(step.seq);
    const { answers } = this.#client.linksOf(step);
    if (answers) await this.entry(answers);
    return this.#client.linksOf(step);
  }

  /**
   * The earlier entries that a new one continues, answers or closes, as far as this seat can tell.
   * @param {Entry} entry
   * @returns {number[]}
   */
  subjectsOf({ record }) {
    if (record?.type === "closed") return [record.of];
    if (record?.type !== "roll") return [];
    return [record.parent, this.#client.linksOf(record).answers].filter((seq) => seq !== null);
  }

  /**
   * The rolls that this seat may see among the latest entries, oldest first.
   * @param {number} count
   */
  async latest(count) {
    const first = Math.max(this.#client.head.seq - count, 0) + 1;
    await this.#load(first);
    const records = [...this.#shown.values()].map(({ record }) => record);
    return records.filter(({ seq }) => seq >= first).sort((a, b) => a.seq - b.seq);
  }

  /** @param {number} seq */
  #isPublic(seq) {
    return this.#shown.get(seq)?.record.visibility === "public";
  }

  /**
   * Fetch whatever is missing from an entry onwards.
   * @param {number} seq
   */
  async #load(seq) {
    for (let next = seq; next <= this.#start; next = pageStart(next) + PAGE + 1) {
      await this.#page(next);
    }
    const known = this.#client.head.seq;
    if (this.#watched < known) await this.#read(this.#watched, known);
  }

  /** @param {number} seq */
  #page(seq) {
    const after = pageStart(seq);
    const page = this.#pages.get(after) ?? this.#read(after, Math.min(after + PAGE, this.#start));
    this.#pages.set(after, page);
    return page;
  }

  /**
   * @param {number} after
   * @param {number} last
   */
  async #read(after, last) {
    for await (const entry of this.#client.history({ after })) {
      this.add(entry);
      if (entry.seq >= last) return;
    }
  }
}

/** @param {number} seq */
function pageStart(seq) {
  return seq - 1 - ((seq - 1) % PAGE);
}
