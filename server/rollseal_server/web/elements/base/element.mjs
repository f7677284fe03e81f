/** What every element does alike: it is built while it is in a page, and built anew for a new client. */

import { sessionOf } from "../session/session.mjs";
import { fill, focusIn, h } from "./dom.mjs";
import { prepareForNotices, toastFailure } from "./feedback.mjs";
import { guardTaps } from "./taps.mjs";
import { ensureStyles } from "./theme.mjs";
import { text } from "./words.mjs";

/** @import { Client, Entry } from "../../client/rollseal.mjs" */

/** An element that is put back within this time was only being moved, and keeps its state. */
const MOVING_MS = 1000;
const POLL_MS = 2000;

export class RollsealElement extends HTMLElement {
  static observedAttributes = ["class", "compact", "form-only", "my-link"];
  /** @protected */
  needsSeat = true;
  /** @type {Client | null} */
  #client = null;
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

  /** A connected client. Elements that are given the same one share one watch of its table. */
  get client() {
    return this.#client;
  }

  set client(client) {
    if (client !== this.#client) this.rebuild();
    this.#client = client;
  }

  connectedCallback() {
    clearTimeout(this.#leaving);
    this.classList.add("rollseal");
    ensureStyles(this);
    prepareForNotices(this.ownerDocument);
    // What was set before the tag was defined hides the class's own setters.
    for (const [name, value] of Object.entries(this)) {
      if (name in this.#prototype && Reflect.deleteProperty(this, name)) {
        Reflect.set(this, name, value);
      }
    }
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
   * @type {(session: import("../session/session.mjs").Session, signal: AbortSignal) => void}
   */
  build() {}

  /**
   * Once, however many properties are set in a row.
   * @protected
   */
  rebuild() {
    this.#isStale = true;
    queueMicrotask(() => this.#isStale && this.#built && this.#build());
  }

  #build() {
    const hadFocus = this.contains(focusIn(this));
    this.#isStale = false;
    this.#built?.abort();
    this.#built = new AbortController();
    fill(this);
    if (this.#client && !this.#client.seat && this.needsSeat) {
      fill(this, h("p", { class: "rs-problem" }, text("Table.noSeat")));
    } else if (this.#client) this.build(sessionOf(this.#client), this.#built.signal);
    if (hadFocus) this.focus({ preventScroll: true });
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
 * @typedef {{
 *   "rollseal-entry": {entry: Entry},
 *   "rollseal-made": {entry: Entry},
 *   "rollseal-done": null,
 *   "rollseal-answer": import("../cards/asking.mjs").Question,
 *   "rollseal-verify": {entry: Entry},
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
