/** The table's entries, newest first: all of them, those that match, or those around a number. */

import { rollShown } from "../client/rollseal.mjs";
import { awaitsChoice } from "./choices.mjs";
import { fill, h } from "./dom.mjs";
import { Excerpt, newest } from "./excerpt.mjs";
import { actionButton, afterTyping, announce, messageOf, toast, whileBusy } from "./feedback.mjs";
import { drawEntry, UNREADABLE } from "./rows.mjs";
import { remembered } from "./saved-seats.mjs";

/** @import { Entry } from "../client/rollseal.mjs" */

const MOST_MISSED = 2000;
/** How many newer entries are shown above one that is opened by its number. */
const ABOVE = 3;
/** How many pixels of the newest card show who rolled what. */
const GLIMPSE = 100;

export class Log {
  #excerpt;
  /** @type {Map<number, HTMLElement>} Those on show. */
  #rows = new Map();
  #list = h("ol", { id: "log", class: "stack", "aria-label": "Rolls, newest first" });
  #seat = h("select", { "aria-label": "Whose rolls" });
  #sought = h("input", { type: "search", "aria-label": "Find", placeholder: "Words, or #number" });
  #older = actionButton("Show older entries", () => this.#showOlder());
  #skip = actionButton("Skip to older entries", () => this.#older.focus(), { class: "skip" });
  #newest = actionButton("Back to the newest", () => this.showAll(), { hidden: true });
  #empty = h("p", { class: "empty" });
  /** The roll whose choices stay at the top, where no new entry can move them. */
  #held = 0;
  #isHeldInSight = true;
  #sight = new IntersectionObserver((changes) => {
    this.#isHeldInSight = !!changes.at(-1)?.isIntersecting;
    this.#onChange();
  });
  #onChange;
  #client;
  /** @type {import("./rows.mjs").Context} */
  #context;
  /** Entries after this one are news. */
  #arrival;
  /** The latest entry that the live watch has brought. */
  #followed;
  #heeded;

  /**
   * @param {import("./room.mjs").Room} room
   * @param {() => void} onChange Called when `unseenChoice` may have changed.
   */
  constructor(room, onChange) {
    const { client } = room;
    this.#client = client;
    this.#onChange = onChange;
    this.#context = {
      ...room,
      gms: new Set(),
      isHeld: (seq) => seq === this.#held,
      reachesEnd: () => this.#excerpt.filter.top >= this.#followed,
      open: (seq) => {
        if (!this.#rows.has(seq)) [this.#seat.value, this.#sought.value] = ["", `#${seq}`];
        whileBusy(this.#list, () => (this.#rows.has(seq) ? this.#point(seq) : this.#find()));
      },
    };
    this.#arrival = client.head.seq;
    this.#excerpt = new Excerpt(client, () => this.#render());
    // What was done in this seat's name while it was away is heeded too, though it isn't on show.
    this.#heeded = remembered("localStorage", client, "heeded");
    const heeded = Math.max(this.#heeded.get() ?? this.#arrival, this.#arrival - MOST_MISSED);
    this.#followed = Math.min(this.#excerpt.filter.floor, heeded);
    const oninput = afterTyping(this.#list, () => this.#find().catch(this.#report));
    const finder = h("div", { class: "fields finder", oninput }, this.#seat, this.#sought);
    const heading = h("h2", { class: "unseen" }, "Rolls");
    const parts = [heading, finder, this.#skip, this.#newest, this.#empty, this.#list, this.#older];
    this.element = h("div", { class: "log stack" }, parts);
    this.#render();
  }

  /**
   * Keep the log live, until the client is closed.
   * @param {(entry: Entry) => void} onEntry
   * @param {{cut?: boolean, signal?: AbortSignal}} options
   */
  async follow(onEntry, options) {
    fill(this.#seat, h("option", { value: "" }, "Everyone"));
    for (const seat of await this.#client.seats()) this.#noteSeat(seat, seat.role);
    for await (const entry of this.#client.watch({ after: this.#followed, ...options })) {
      const { record } = entry;
      if (record?.type === "notice" && record.subject) this.#noteSeat(record.subject, record.role);
      this.#followed = entry.seq;
      this.#add(entry);
      onEntry(entry);
      if (entry.seq >= this.#arrival) this.#heeded.set(entry.seq);
    }
  }

  /** This seat's latest roll that waits for a choice whose buttons are not in sight. */
  get unseenChoice() {
    const waiting = [...this.#excerpt.entries.values()].filter((each) =>
      awaitsChoice(this.#client, each),
    );
    const isInSight = this.#isHeldInSight && this.#rows.has(this.#held);
    const seqs = waiting.map(({ seq }) => seq).filter((seq) => seq !== this.#held || !isInSight);
    return seqs.sort((a, b) => a - b).at(-1);
  }

  /**
   * Show an entry that this seat has just made, whatever was being looked for.
   * @param {Entry} entry
   */
  showOwn(entry) {
    this.#add(entry);
    this.#bringUp(entry.seq);
  }

  /** @param {number} seq */
  hold(seq) {
    this.#held = seq;
    this.#render();
    this.#bringUp(seq)?.focus();
  }

  /**
   * A call's card stays above its latest answer, however long ago it was made.
   * @param {number} seq
   */
  async showCall(seq) {
    if (this.#placeOf(seq) > this.#excerpt.filter.floor)
      await this.#excerpt.load(seq - 1, seq).catch(this.#report);
    this.#render(seq);
  }

  showAll() {
    this.#seat.value = this.#sought.value = "";
    this.#excerpt.filter = newest(this.#followed);
    this.#render();
  }

  /**
   * The keyboard stays in the composer. From anywhere else it follows, as its button may be gone.
   * @param {number} seq
   */
  #bringUp(seq) {
    if (!this.#rows.has(seq)) this.showAll();
    const row = this.#rows.get(seq);
    if (!document.activeElement?.closest(".room > .composer")) row?.focus({ preventScroll: true });
    row?.scrollIntoView({ block: "nearest" });
    return row;
  }

  /**
   * @param {import("../client/rollseal.mjs").Seat} seat
   * @param {string | null} role
   */
  #noteSeat({ id, name }, role) {
    if (role === "gm") this.#context.gms.add(id);
    if ([...this.#seat.options].every(({ value }) => value !== id)) {
      this.#seat.append(h("option", { value: id }, name));
    }
  }

  /** @param {Entry} entry */
  #add(entry) {
    const { seq, record, text } = entry;
    if (!this.#excerpt.add(entry) || record?.type === "declared") return;
    const isOwn = record?.type === "roll" && record.seat.id === this.#client.seat?.id;
    if (isOwn && seq > this.#held) this.#held = seq;
    this.#render();
    if (seq > this.#arrival) {
      this.#rows.get(seq)?.classList.add("fresh");
      // On a phone the form can fill the screen. Screen readers hear a toast too.
      const isOutOfSight = this.#list.getBoundingClientRect().top > innerHeight - GLIMPSE;
      (isOutOfSight && record?.type === "roll" && !isOwn ? toast : announce)(text ?? UNREADABLE);
    }
  }

  async #find() {
    const [seat, sought] = [this.#seat.value, this.#sought.value.trim().toLowerCase()];
    const seq = Number(/^#?\s*(\d+)$/.exec(sought)?.[1]);
    if (!seat && !sought) return this.showAll();
    const top = seq ? seq + ABOVE : Infinity;
    const floor = Math.min(top, this.#followed);
    this.#excerpt.filter = seq
      ? { floor, top, seat: "", label: "" }
      : { floor, top, seat, label: sought };
    await this.#excerpt.reachBack();
    if (seq && this.#excerpt.filter.top === top) this.#point(seq);
  }

  /** @param {number} seq */
  #point(seq) {
    for (const [each, row] of this.#rows) row.classList.toggle("sought", each === seq);
    this.#rows.get(seq)?.scrollIntoView({ block: "nearest" });
    if (seq > this.#followed) toast(`The ledger ends at #${this.#followed}.`);
  }

  async #showOlder() {
    const { floor } = this.#excerpt.filter;
    await this.#excerpt.reachBack();
    this.#rows.get(Math.max(...[...this.#rows.keys()].filter((seq) => seq <= floor)))?.focus();
  }

  /**
   * Higher is nearer the top.
   * @param {number} seq
   */
  #placeOf(seq) {
    const entry = this.#excerpt.entries.get(seq);
    if (seq === this.#held && entry && awaitsChoice(this.#client, entry)) return Infinity;
    const latest = this.#context.calls.latestOf(seq);
    return latest > seq ? latest + 0.5 : seq;
  }

  /**
   * Rows that stay as they were are left alone, and so keep their focus.
   * @param {number} [changed] One to draw again in any case.
   */
  #render(changed) {
    const { floor, top, seat, label } = this.#excerpt.filter;
    const focused = this.#list.querySelector(":scope > :focus-within");
    const wanted = [...this.#excerpt.entries.keys()]
      .filter((seq) => this.#placeOf(seq) > floor && seq <= top && this.#excerpt.matches(seq))
      .sort((a, b) => this.#placeOf(b) - this.#placeOf(a));
    const kept = new Set(wanted);
    for (const [seq, row] of this.#rows) {
      if (!kept.has(seq) && this.#rows.delete(seq)) row.remove();
    }
    let next = this.#list.firstElementChild;
    for (const seq of wanted) {
      const row = this.#rows.get(seq) ?? this.#newRow(seq);
      if (seq === changed || row.dataset.fate !== this.#fate(seq)) this.#draw(seq, row);
      if (row === next) next = row.nextElementSibling;
      else this.#list.insertBefore(row, next);
    }
    if (focused instanceof HTMLElement && document.activeElement === document.body) {
      focused.focus({ preventScroll: true });
    }
    this.#skip.hidden = this.#older.hidden = !floor;
    this.#newest.hidden = top === Infinity;
    this.#empty.textContent =
      seat || label ? "No roll matches." : "Rolls appear here for the whole table, as they happen.";
    queueMicrotask(this.#onChange);
  }

  /** @param {number} seq */
  #newRow(seq) {
    const row = h("li", { "data-seq": seq, tabindex: -1 });
    this.#rows.set(seq, row);
    this.#lookAround(seq).catch(this.#report);
    return row;
  }

  /**
   * @param {number} seq
   * @param {HTMLElement} row
   */
  #draw(seq, row) {
    row.dataset.fate = this.#fate(seq);
    row.classList.remove("fresh");
    row.replaceChildren(drawEntry(this.#entryAt(seq), this.#context));
    if (seq !== this.#held) return;
    this.#isHeldInSight = true;
    this.#sight.disconnect();
    this.#sight.observe(row);
  }

  /**
   * What has not been loaded may hold a step that replaced a roll.
   * @param {number} seq
   */
  async #lookAround(seq) {
    const { record, roll } = this.#entryAt(seq);
    const mayGoOn = roll?.outcome.choices.length || record?.type === "sealed";
    if (!this.#context.reachesEnd() && mayGoOn) {
      await this.#client.story(seq);
      this.#render(seq);
    }
  }

  /**
   * All that can change how a row is drawn.
   * @param {number} seq
   */
  #fate(seq) {
    const entry = this.#entryAt(seq);
    const shown = rollShown(entry.record);
    const { continuedBy, revealedBy } = this.#client.later(shown?.seq ?? seq);
    const isHeld = seq === this.#held && awaitsChoice(this.#client, entry);
    const isUnrolled = entry.record?.type === "declared" && this.#context.reachesEnd();
    const links = shown && this.#client.linksOf(shown);
    return JSON.stringify([continuedBy, revealedBy, isHeld, isUnrolled, links]);
  }

  /** @param {number} seq One that has been loaded. */
  #entryAt(seq) {
    return /** @type {Entry} */ (this.#excerpt.entries.get(seq));
  }

  /** @param {unknown} error */
  #report = (error) => {
    if (this.#client.status !== "closed") toast(messageOf(error));
  };
}
