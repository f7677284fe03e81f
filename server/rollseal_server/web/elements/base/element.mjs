/** What every element does alike: it is built while it is in a page, and built anew for a new client. */

import { sessionOf } from "../session/session.mjs";
import { fill, focusIn, h } from "./dom.mjs";
import { messageOf, prepareForNotices, toastFailure } from "./feedback.mjs";
import { guardTaps } from "./taps.mjs";
import { ensureStyles } from "./theme.mjs";
import { text } from "./words.mjs";

/** @import { Client, Entry } from "../../client/rollseal.mjs" */
/** @import { Session } from "../session/session.mjs" */
/** @typedef {(session: Session, signal: AbortSignal) => any} Build It may be async, and refuse. */

/** An element that is put back within this time was only being moved, and keeps its state. */
const MOVING_MS = 1000;
const POLL_MS = 2000;

export class RollsealElement extends HTMLElement {
  static observedAttributes = ["class", "compact", "form-only", "join-link", "my-link"];
  /** @type {object | null} What was set before the tag was defined, which the fields overwrite. */
  #setEarly = { ...this };
  /** @type {Client | null} Elements that are given the same one share one watch of its table. */
  client = null;
  /** @protected @type {string[]} The fields, besides `client`, whose change builds it anew. */
  inputs = [];
  /** @protected */
  needsSeat = true;
  /** @type {AbortController | null} Ends all that the latest `build` began. */
  #built = null;
  #isStale = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #leaving;
  #prototype = Object.getPrototypeOf(this);

  constructor() {
    super();
    guardTaps(this);
  }

  connectedCallback() {
    clearTimeout(this.#leaving);
    this.classList.add("rollseal");
    // Looking has the browser work out the page's styles, which is slow to do for each card.
    if (!this.parentElement?.closest("rollseal-table, rollseal-log")) ensureStyles(this);
    prepareForNotices(this.ownerDocument);
    if (this.#setEarly) this.#observeInputs(this.#setEarly);
    if (!this.#built) this.#build();
  }

  disconnectedCallback() {
    this.#leaving = setTimeout(() => {
      this.#built?.abort();
      this.#built = null;
    }, MOVING_MS);
  }

  /** @param {string} name */
  attributeChangedCallback(name) {
    // Frameworks write the whole of `class`. Unlike `add`, this writes nothing if it is there.
    if (name === "class") this.classList.toggle("rollseal", true);
    else this.rebuild();
  }

  /** Firefox can forget an element's class when it goes to another window. */
  adoptedCallback() {
    Object.setPrototypeOf(this, this.#prototype);
  }

  /**
   * Give the element its children.
   * @protected
   * @type {Build}
   */
  build() {}

  /**
   * Give the element its children while it has no `client`.
   * @protected
   * @type {(signal: AbortSignal) => any}
   */
  buildWithoutClient() {}

  /**
   * Build the element anew: once, however many properties are set in a row.
   * @protected
   */
  rebuild() {
    this.#isStale = true;
    queueMicrotask(() => this.#isStale && this.#built && this.#build());
  }

  /** @param {object} setEarly */
  #observeInputs(setEarly) {
    this.#setEarly = null;
    // They would hide the class's own setters.
    for (const name of Object.keys(setEarly)) Reflect.deleteProperty(this, name);
    Object.assign(this, setEarly);
    for (const name of ["client", ...this.inputs]) {
      let value = Reflect.get(this, name);
      const set = (/** @type {typeof value} */ given) => {
        if (given !== value) this.rebuild();
        value = given;
      };
      Object.defineProperty(this, name, { get: () => value, set });
    }
  }

  async #build() {
    const hadFocus = this.contains(focusIn(this));
    this.#isStale = false;
    this.#built?.abort();
    const { signal } = (this.#built = new AbortController());
    fill(this);
    if (this.client && !this.client.seat && this.needsSeat)
      return fill(this, h("p", { class: "rs-problem" }, text("Table.noSeat")));
    try {
      const building = this.client
        ? this.build(sessionOf(this.client), signal)
        : this.buildWithoutClient(signal);
      if (hadFocus) this.focus({ preventScroll: true });
      await building;
    } catch (error) {
      if (!signal.aborted) fill(this, h("p", { class: "rs-problem" }, messageOf(error)));
    }
  }
}

/**
 * Tell the page around an element. False if a listener has prevented the default.
 * @template {keyof RollsealEvents} Type
 * @param {Element} element
 * @param {Type} type
 * @param {RollsealEvents[Type]} detail
 */
export function emit(element, type, detail) {
  const options = { detail, bubbles: true, composed: true, cancelable: true };
  return element.dispatchEvent(new CustomEvent(type, options));
}

/**
 * Tell of an entry that the user has made. The page hears first, since the session may then have
 * the element taken out of it.
 * @param {{session: Session, element: Element}} place
 * @param {Entry} entry
 * @param {Parameters<Session["made"]>[1]} [options]
 */
export function made({ session, element }, entry, options) {
  emit(element, "rollseal-made", { entry });
  session.made(entry, options);
}

/**
 * @typedef {{
 *   "rollseal-entry": {entry: Entry},
 *   "rollseal-made": {entry: Entry},
 *   "rollseal-done": null,
 *   "rollseal-answer": import("../cards/asking.mjs").Question,
 *   "rollseal-verify": {entry: Entry},
 *   "rollseal-seated": {client: Client},
 *   "rollseal-my-link": null,
 *   "rollseal-error": {error: unknown},
 * }} RollsealEvents By each event's type, its `detail`.
 */

/**
 * Call `load` whenever `element` comes into view, and now and then while it stays there, since
 * nothing in a ledger says who is connected, or what tables there are. The result calls it at once.
 * @param {HTMLElement} element
 * @param {Client} client
 * @param {() => Promise<unknown>} load
 * @param {AbortSignal} signal
 */
export function keepFresh(element, client, load, signal) {
  async function refresh() {
    const isShown = element.getClientRects().length > 0;
    if (isShown && client.status === "connected") await load().catch(toastFailure(element));
  }

  async function poll() {
    if (!element.ownerDocument.hidden) await refresh();
    if (!signal.aborted && client.status !== "closed") setTimeout(poll, POLL_MS);
  }

  const unhiding = new MutationObserver(refresh);
  unhiding.observe(element, { attributeFilter: ["hidden"] });
  signal.addEventListener("abort", () => unhiding.disconnect());
  queueMicrotask(poll);
  return refresh;
}
