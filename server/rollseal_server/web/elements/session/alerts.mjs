/** What only this browser can know, said where it can't be missed. */

import { h } from "../base/dom.mjs";
import { actionButton, copyButton, messageOf } from "../base/feedback.mjs";
import { codeOf } from "../base/values.mjs";
import { text } from "../base/words.mjs";
import { AlarmedRolls } from "../reports/alarmed-rolls.mjs";

/** @import { Alarm, Client, RollsealError } from "../../client/rollseal.mjs" */
/** @import { Child } from "../base/dom.mjs" */

export class Alerts {
  element = h("div", { class: "rs-alerts rs-stack" });
  /** @type {Set<Element>} The session's tables, rollers and logs. The oldest shows the alerts. */
  #holders = new Set();
  /** @type {Map<string, HTMLElement>} */
  #shown = new Map();
  /** @type {Map<string, string>} By its code, what each alarm on show was drawn from. */
  #drawn = new Map();
  /** @type {(() => unknown) | null} */
  #showMyLink = null;
  #client;
  #rolls;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#rolls = new AlarmedRolls(client);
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

  /**
   * Put a My link button on the alarm that advises it.
   * @param {() => unknown} show
   */
  offerMyLink(show) {
    this.#showMyLink = show;
    this.#drawn.delete("not_yours");
    this.showAlarms();
  }

  /** Show the client's alarms as they now stand. False if none has changed. */
  showAlarms() {
    const { alarms, earlier } = this.#client;
    const standing = earlier ? [...alarms, earlier] : alarms;
    const before = this.#drawn;
    this.#drawn = new Map(standing.map(({ code, seqs }) => [code, seqs.join()]));
    for (const code of before.keys()) if (!this.#drawn.has(code)) this.#shown.get(code)?.remove();
    for (const alarm of standing) {
      if (before.get(alarm.code) !== this.#drawn.get(alarm.code)) this.#showAlarm(alarm);
    }
    return [...before].join() !== [...this.#drawn].join();
  }

  /** @param {RollsealError} error */
  veto({ message }) {
    this.#show("veto", text("Alert.veto"), message, this.#seenButton("veto"));
  }

  /** @param {unknown} error */
  failure(error) {
    this.#show("failure", text("Alert.failure"), messageOf(error));
  }

  /** @param {unknown} error */
  notBroughtOver(error) {
    const why = codeOf(error) ? messageOf(error) : text("Alert.garbled");
    this.#show("characters", text("Alert.notBroughtOver"), why, this.#seenButton("characters"));
  }

  /**
   * @param {number} seq
   * @param {unknown} error
   */
  unread(seq, error) {
    const title = text("Alert.unread", { seq });
    this.#show("unread", title, messageOf(error), this.#seenButton("unread"));
  }

  /** @param {Alarm} alarm */
  #showAlarm(alarm) {
    const { code, message, seqs, receipts } = alarm;
    const isFork = code === "fork";
    // What the ledger now holds at a fork is not what this device was shown.
    const where = isFork
      ? h("p", {}, text("Alarm.forkAt", { seqs: seqs.map((seq) => `#${seq}`).join(", ") }))
      : this.#rolls.list(seqs);
    const showMyLink = code === "not_yours" && this.#showMyLink;
    const buttons = [
      receipts.length > 0 && copyButton(text("Alarm.receipts"), receipts.join("\n")),
      showMyLink && actionButton(text("Seats.myLink"), showMyLink),
      actionButton(text(isFork ? "Alarm.cutAgain" : "Alarm.dismiss"), () =>
        this.#client.dismiss(alarm),
      ),
    ];
    const title = text(`Alarm.${code}`, { count: seqs.length });
    this.#show(code, title, message, where, h("div", { class: "rs-buttons" }, buttons));
  }

  /**
   * Show an alert, in place of any earlier one of its sort.
   * @param {string} sort
   * @param {string} title
   * @param {string} message
   * @param {Child[]} more
   */
  #show(sort, title, message, ...more) {
    const tone = sort === "earlier" ? "rs-note" : "rs-problem";
    const alert = h(
      "div",
      { class: `rs-alert ${tone}`, role: "alert", "data-sort": sort },
      h("div", { class: "rs-grow" }, h("strong", {}, title), h("p", {}, message)),
      more,
    );
    this.#shown.get(sort)?.remove();
    this.#shown.set(sort, this.element.appendChild(alert));
  }

  /** @param {string} sort */
  #seenButton(sort) {
    return actionButton(text("Alert.seen"), () => this.#shown.get(sort)?.remove());
  }
}
