/** What only this browser can know, said where it can't be missed. */

import { h } from "../base/dom.mjs";
import { actionButton, copyButton, messageOf } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";

/** @import { Entry, RollsealError } from "../../client/rollseal.mjs" */
/** @import { Child } from "../base/dom.mjs" */
/** @import { Key } from "../base/words.mjs" */

/** @type {Record<string, Key>} These have an innocent cause more often than not. */
const QUESTIONS = {
  elsewhere: "Alert.elsewhere",
  other_client: "Alert.otherClient",
};

export class Alerts {
  element = h("div", { class: "rs-alerts rs-stack" });
  /** @type {Set<Element>} The session's tables, rollers and logs. The oldest shows the alerts. */
  #holders = new Set();
  /** @type {Map<string, HTMLElement>} */
  #shown = new Map();
  /** @type {Set<string>} The questions that were answered on this visit. */
  #answered = new Set();
  #remembered;

  /** @param {import("./storage.mjs").Remembered} remembered */
  constructor(remembered) {
    this.#remembered = remembered;
  }

  /**
   * @param {Element} holder
   * @param {AbortSignal} signal Once it is aborted, the next holder takes over.
   */
  placeIn(holder, signal) {
    const place = () => {
      const first = [...this.#holders].find((each) => each.isConnected);
      if (first !== this.element.parentElement) first?.prepend(this.element);
    };
    this.#holders.add(holder);
    signal.addEventListener("abort", () => (this.#holders.delete(holder), place()));
    place();
  }

  /** @param {Entry} entry */
  handleEntry({ seq, testimony }) {
    if (!testimony) return;
    const { code, isAlarm, message } = testimony;
    const dismissed = this.#remembered("localStorage", `dismissed ${code}`);
    if (seq <= dismissed.get() || this.#answered.has(code)) return;
    const dismiss = () => {
      dismissed.set(seq);
      if (!isAlarm) this.#answered.add(code);
    };
    if (isAlarm) {
      const title = text("Alert.tampered");
      this.#show(code, title, message, this.#answer(code, "Alert.seen", dismiss));
    } else if (QUESTIONS[code]) {
      const yes = this.#answer(code, "Alert.me", dismiss);
      this.#show(code, text(QUESTIONS[code], { seq }), message, yes);
    }
  }

  /**
   * @param {RollsealError} error
   * @param {() => void} cutAgain
   */
  fork({ message, receipts }, cutAgain) {
    const proof = copyButton(text("Alert.receipts"), receipts.join("\n"));
    const again = this.#answer("fork", "Alert.again", cutAgain);
    this.#show("fork", text("Alert.fork"), message, proof, again);
  }

  /** @param {RollsealError} error */
  veto({ message }) {
    const title = text("Alert.veto");
    this.#show("veto", title, message, this.#answer("veto", "Alert.seen"));
  }

  /** @param {unknown} error */
  failure(error) {
    this.#show("failure", text("Alert.failure"), messageOf(error));
  }

  /**
   * @param {number} seq
   * @param {unknown} error
   */
  unread(seq, error) {
    const title = text("Alert.unread", { seq });
    this.#show("unread", title, messageOf(error), this.#answer("unread", "Alert.seen"));
  }

  /**
   * One of each sort, the latest.
   * @param {string} sort
   * @param {string} title
   * @param {string} message
   * @param {Child[]} buttons
   */
  #show(sort, title, message, ...buttons) {
    const tone = QUESTIONS[sort] ? "rs-note" : "rs-problem";
    const alert = h(
      "div",
      { class: `rs-alert ${tone}`, role: "alert", "data-sort": sort },
      h("div", { class: "rs-grow" }, h("strong", {}, title), h("p", {}, message)),
      buttons,
    );
    this.#shown.get(sort)?.remove();
    this.#shown.set(sort, this.element.appendChild(alert));
  }

  /**
   * A button that takes its alert away.
   * @param {string} sort
   * @param {Key} caption
   * @param {() => void} [then]
   */
  #answer(sort, caption, then) {
    return actionButton(text(caption), () => (this.#shown.get(sort)?.remove(), then?.()));
  }
}
