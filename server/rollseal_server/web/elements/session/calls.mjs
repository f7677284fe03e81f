/** How each call stands, kept up to date as the ledger grows. */

import { rollShown } from "../../client/rollseal.mjs";

/** @import { Entry, Standings } from "../../client/rollseal.mjs" */

export class Calls {
  /** @type {Map<number, Standings>} */
  #standings = new Map();
  /** @type {Map<number, number>} For each call, an entry that its standings have been read to. */
  #readTo = new Map();
  /** One reading at a time. */
  #reading = Promise.resolve();
  #client;
  #session;

  /** @param {import("./session.mjs").Session} session */
  constructor(session) {
    this.#client = session.client;
    this.#session = session;
  }

  /** Find the calls that were made while this seat was away. */
  async findOpen() {
    for (const seq of (await this.#client.openCalls()).reverse()) this.#read(seq, seq);
  }

  /**
   * Undefined until it has been read, which this begins.
   * @param {number} seq
   */
  standingsOf(seq) {
    if (!this.#readTo.has(seq)) this.#read(seq, seq);
    return this.#standings.get(seq);
  }

  /**
   * The latest entry that bears on a call, or else the entry itself.
   * @param {number} seq
   */
  latestOf(seq) {
    const { answers = [], closedBy } = this.#standings.get(seq) ?? {};
    return Math.max(seq, closedBy ?? 0, ...answers.map(({ record }) => record.seq));
  }

  /** The open calls that this seat has not answered, the oldest first. */
  unanswered() {
    const { seat } = this.#client;
    return [...this.#standings.values()]
      .filter(({ closedBy, waiting }) => !closedBy && waiting.some(({ id }) => id === seat?.id))
      .sort((a, b) => a.call.seq - b.call.seq);
  }

  /** @param {Entry} entry */
  handleEntry(entry) {
    for (const seq of this.#callsAffectedBy(entry)) this.#read(seq, entry.seq);
  }

  /** @param {Entry} entry */
  #callsAffectedBy({ seq, record }) {
    if (record?.type === "call") return [seq];
    const shown = rollShown(record);
    const known = [...this.#readTo.keys()];
    if (shown) return known.filter((each) => each === this.#client.linksOf(shown).answers);
    // A close may end an answer's choices, and a seal hides what its roll answers.
    const mayBear = record?.type === "closed" || record?.type === "sealed";
    return known.filter((each) => mayBear && !this.#standings.get(each)?.closedBy);
  }

  /**
   * @param {number} seq
   * @param {number} latest The entry that the standings must take in.
   */
  #read(seq, latest) {
    this.#readTo.set(seq, this.#readTo.get(seq) ?? 0);
    const read = async () => {
      if (latest <= Number(this.#readTo.get(seq))) return;
      this.#readTo.set(seq, this.#client.head.seq);
      this.#standings.set(seq, await this.#client.standings(seq));
      // Its card is shown above its latest answer, however long ago it was made.
      await this.#session.entry(seq);
      this.#session.emit("change");
    };
    this.#reading = this.#reading.then(read).catch((error) => {
      if (this.#client.status !== "closed") this.#session.alerts.unread(seq, error);
    });
  }
}
