/** How each call stands, kept up to date as the ledger grows. */

import { rollShown } from "../../client/rollseal.mjs";

/** @import { Entry, Standings } from "../../client/rollseal.mjs" */

/** Of this seat's unanswered calls, and of the orders that stay in sight, how many are shown. */
export const MOST_CALLS = 2;

const READ_AT_ONCE = 100;

export class Calls {
  /** @type {Map<number, Standings>} */
  #standings = new Map();
  /** @type {Set<number>} The calls that have been read, or are to be. */
  #followed = new Set();
  /** @type {Set<number>} Those whose next reading has not begun. */
  #due = new Set();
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
    for (const seq of (await this.#client.openCalls()).reverse()) this.standingsOf(seq);
  }

  /** Hold what is shown to the entries that the client has since read, in case one was left out. */
  readAgain() {
    for (const seq of this.#standings.keys()) this.#read(seq);
  }

  /**
   * A call's standings, or undefined until they have been read, which this begins.
   * @param {number} seq
   */
  standingsOf(seq) {
    if (!this.#followed.has(seq)) this.#read(seq);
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

  /** The latest open calls that have answers, but none that a later one of its label repeats. */
  orders() {
    const open = [...this.#standings.values()]
      .filter(({ closedBy, answers }) => !closedBy && answers.length)
      .sort((a, b) => b.call.seq - a.call.seq);
    const labels = [...new Set(open.map(({ call }) => call.label))].slice(0, MOST_CALLS);
    return labels.flatMap((label) => open.find(({ call }) => call.label === label) ?? []);
  }

  /** @param {Entry} entry An old one counts too, since the server may have left it out. */
  handleEntry(entry) {
    for (const seq of this.#callsAffectedBy(entry)) this.#read(seq);
  }

  /** @param {Entry} entry */
  #callsAffectedBy({ record }) {
    const roll = rollShown(record) ?? (record?.type === "sealed" ? record : null);
    const named =
      record?.type === "closed" ? record.of : roll && this.#client.linksOf(roll).answers;
    const affected = named && this.#followed.has(named) ? [named] : [];
    if (!named && record?.type !== "sealed" && record?.type !== "reveal") return [];
    // Whether a revealed answer may still change hangs on its seat's later seals, and on its end.
    const inDoubt = [...this.#standings.values()].filter(({ answers }) =>
      answers.some((each) => this.#client.later(each.record.seq).revealedBy),
    );
    return [...affected, ...inDoubt.map(({ call }) => call.seq)];
  }

  /** @param {number} seq */
  #read(seq) {
    this.#followed.add(seq);
    if (!this.#due.size) this.#reading = this.#reading.then(() => this.#readDue());
    this.#due.add(seq);
  }

  /** Many are asked for at once, so that the client reads them together and the page is drawn once. */
  async #readDue() {
    const due = [...this.#due];
    this.#due.clear();
    while (due.length) {
      const readings = due.splice(0, READ_AT_ONCE).map((seq) =>
        this.#readOne(seq).catch((error) => {
          if (this.#client.status !== "closed") this.#session.alerts.unread(seq, error);
        }),
      );
      await Promise.all(readings);
      this.#session.emit("change");
    }
  }

  /** @param {number} seq */
  async #readOne(seq) {
    this.#standings.set(seq, await this.#client.standings(seq));
    // Its card is shown above its latest answer, however long ago it was made.
    if (this.#session.hasReadOnFrom(this.latestOf(seq))) await this.#session.entry(seq);
  }
}
