/** `<rollseal-log>`: the entries, newest first. All, those that match, or those around a number. */

import { rollShown } from "../client/rollseal.mjs";
import { custom, fill, h, keyedList } from "./base/dom.mjs";
import { emit, RollsealElement } from "./base/element.mjs";
import { actionButton, afterTyping, announce, toast, toastFailure } from "./base/feedback.mjs";
import { text } from "./base/words.mjs";
import { orderLine } from "./cards/call-card.mjs";
import { PAGE } from "./session/session.mjs";

/** @import { Entry } from "../client/rollseal.mjs" */
/** @import { Session } from "./session/session.mjs" */
/**
 * @typedef {object} Filter The entries after `floor`, up to `top`, that match.
 * @property {number} floor
 * @property {number} top
 * @property {string} seat An id, or blank for any.
 * @property {string} words In lower case.
 */

/** How many entries a search reads at a time. */
const STRIDE = 500;
/** How many newer entries are shown above one that is opened by its number. */
const ABOVE = 3;
/** How many pixels of a card show who rolled what. */
const GLIMPSE = 70;

export class RollsealLog extends RollsealElement {
  /** @protected @type {import("./base/element.mjs").Build} */
  build(session, signal) {
    session.logs.add(this);
    signal.addEventListener("abort", () => session.logs.delete(this));
    session.on("news", (entry) => emit(this, "rollseal-entry", { entry }), signal);
    session.on("failure", (error) => emit(this, "rollseal-error", { error }), signal);
    new Log(this, session, signal);
    session.alerts.placeIn(this, signal);
  }
}

class Log {
  #list = h("ol", { class: "rs-entries rs-stack", "aria-label": text("Log.list") });
  #seat = h("select", { "aria-label": text("Log.seat") });
  #sought = h("input", {
    type: "search",
    "aria-label": text("Log.find"),
    placeholder: text("Log.findHint"),
  });
  #older = actionButton(text("Log.older"), () => this.#showOlder());
  #skip = actionButton(text("Log.skip"), () => this.#older.focus(), { class: "rs-skip" });
  #newest = actionButton(text("Log.newest"), () => this.#backToNewest());
  #empty = h("p", { class: "rs-empty" });
  /** @type {Map<number, {element: HTMLElement}>} Those on show. */
  #rows = new Map();
  #showRows = keyedList(
    this.#list,
    (/** @type {Entry} */ { seq }) => seq,
    (entry) => {
      const card = custom("rollseal-roll", { client: this.#session.client, entry });
      return { element: h("li", { "data-seq": entry.seq }, card) };
    },
  );
  #orders = h("section", { class: "rs-orders", "aria-label": text("Call.orders") });
  #showOrders = keyedList(
    this.#orders,
    (/** @type {import("../client/rollseal.mjs").Standings} */ standings) => standings,
    (standings) => ({ element: orderLine(this.#session, standings) }),
  );
  #showSeats = keyedList(
    this.#seat,
    (/** @type {{id: string, name: string}} */ { id }) => id,
    ({ id, name }) => ({ element: h("option", { value: id }, name) }),
  );
  #session;
  #filter;
  #report;

  /**
   * @param {HTMLElement} element
   * @param {Session} session
   * @param {AbortSignal} signal
   */
  constructor(element, session, signal) {
    this.#session = session;
    this.#filter = this.#newestPage();
    this.#report = toastFailure(element);
    const oninput = afterTyping(this.#list, () => this.#find().catch(this.#report));
    const finder = h("div", { class: "rs-fields rs-finder", oninput }, this.#seat, this.#sought);
    const heading = h("h2", { class: "rs-unseen" }, text("Table.rolls"));
    const list = [this.#skip, this.#newest, this.#empty, this.#list, this.#older];
    fill(element, heading, finder, this.#orders, list);
    session.on("change", () => this.#render(), signal);
    session.on("news", (entry) => this.#tell(entry), signal);
    session.on("made", (entry) => this.#bringUp(entry), signal);
    session.on("open", (seq) => this.#open(seq).catch(this.#report), signal);
    this.#render();
  }

  /** @returns {Filter} */
  #newestPage() {
    const { followed, arrival } = this.#session;
    const floor = Math.max(Math.max(followed, arrival) - PAGE, 0);
    return { floor, top: Infinity, seat: "", words: "" };
  }

  #showAll() {
    this.#seat.value = this.#sought.value = "";
    this.#filter = this.#newestPage();
    this.#render();
  }

  #backToNewest() {
    this.#showAll();
    const [first] = this.#rows.keys();
    (this.#cardAt(first) ?? this.#sought).focus();
  }

  /**
   * Show an entry that this seat has just made, whatever was being looked for.
   * @param {Entry} entry
   */
  #bringUp({ seq }) {
    if (!this.#rows.has(seq)) this.#showAll();
    if (this.#session.isHeld(seq) && this.#session.rollers.size) return;
    this.#cardAt(seq)?.focus({ preventScroll: true });
    this.#cardAt(seq)?.scrollIntoView({ block: "nearest" });
  }

  /**
   * Announce a new entry. Another seat's roll gets a toast if its card is hidden or out of sight.
   * @param {Entry} entry
   */
  #tell({ seq, record, text: line }) {
    if (record?.type === "declared" || !this.#list.isConnected) return;
    const card = this.#cardAt(seq);
    const { left = 0, top = 0, width = 0 } = card?.getBoundingClientRect() ?? {};
    const root = /** @type {Document} */ (this.#list.getRootNode());
    const isInSight = card?.contains(root.elementFromPoint(left + width / 2, top + GLIMPSE));
    const isOthers = record?.type === "roll" && !this.#session.isOwn(record);
    (isOthers && !isInSight ? toast : announce)(this.#list, line ?? text("Card.unreadable"));
  }

  /** @param {number} seq */
  async #open(seq) {
    if (this.#rows.has(seq)) return this.#point(seq);
    [this.#seat.value, this.#sought.value] = ["", `#${seq}`];
    await this.#find();
    this.#cardAt(seq)?.focus({ preventScroll: true });
  }

  async #find() {
    const [seat, words] = [this.#seat.value, this.#sought.value.trim().toLowerCase()];
    const seq = Number(/^#?\s*(\d+)$/.exec(words)?.[1]);
    if (!seat && !words) return this.#showAll();
    const top = seq ? seq + ABOVE : Infinity;
    const floor = Math.min(top, this.#session.followed);
    this.#filter = seq ? { floor, top, seat: "", words: "" } : { floor, top, seat, words };
    await this.#reachBack();
    if (seq && this.#filter.top === top) this.#point(seq);
  }

  /** @param {number} seq */
  #point(seq) {
    const last = this.#session.followed;
    for (const [each, { element }] of this.#rows)
      element.classList.toggle("rs-sought", each === seq);
    this.#cardAt(seq)?.scrollIntoView({ block: "nearest" });
    if (seq > last) toast(this.#list, text("Log.ends", { seq: last }));
  }

  async #showOlder() {
    const { floor } = this.#filter;
    await this.#reachBack();
    this.#cardAt(Math.max(...[...this.#rows.keys()].filter((seq) => seq <= floor)))?.focus();
  }

  /** Lower the floor by a page or, in a search, by a page of matches. */
  async #reachBack() {
    const filter = this.#filter;
    const isSearch = filter.seat || filter.words;
    let found = 0;
    do {
      const after = Math.max(filter.floor - (isSearch ? STRIDE : PAGE), 0);
      await this.#session.load(after, filter.floor);
      if (filter !== this.#filter) return;
      while (filter.floor > after && found < PAGE) {
        const entry = this.#session.entries.get(filter.floor--);
        if (entry && this.#matches(entry)) found++;
      }
      this.#session.emit("change");
    } while (isSearch && filter.floor && found < PAGE);
  }

  /**
   * Whether an entry is worth a row, and has the filter's seat and words.
   * @param {Entry} entry
   */
  #matches({ seq, record }) {
    const [session, { seat, words }] = [this.#session, this.#filter];
    const isUnderWay = session.isFresh(seq) || session.client.later(seq).rolledBy;
    if (record?.type === "declared" && isUnderWay) return false;
    const roll = rollShown(record);
    const called = record?.type === "call" ? [record.label, record.check.formula] : [];
    const about = roll ? [roll.label, roll.actor, roll.roll.check.formula] : called;
    const isSeats = !seat || (roll ?? record)?.seat.id === seat;
    return isSeats && about.join("\n").toLowerCase().includes(words);
  }

  /**
   * An entry's rank, the highest at the top. A call stays above its latest answer, however old it
   * is.
   * @param {Entry} entry
   */
  #placeOf({ seq }) {
    const latest = this.#session.calls.latestOf(seq);
    return latest > seq ? latest + 0.5 : seq;
  }

  #render() {
    const { floor, top, seat, words } = this.#filter;
    const wanted = [...this.#session.entries.values()]
      .filter((entry) => this.#placeOf(entry) > floor && entry.seq <= top && this.#matches(entry))
      .sort((a, b) => this.#placeOf(b) - this.#placeOf(a));
    this.#rows = this.#showRows(wanted);
    this.#showOrders(this.#session.calls.orders());
    this.#showSeats([{ id: "", name: text("Log.everyone") }, ...this.#session.seats.values()]);
    this.#skip.hidden = this.#older.hidden = !floor;
    this.#newest.hidden = top === Infinity;
    this.#empty.textContent = text(seat || words ? "Log.noMatch" : "Log.empty");
  }

  /** @param {number} seq */
  #cardAt(seq) {
    return this.#rows.get(seq)?.element.querySelector("rollseal-roll");
  }
}
