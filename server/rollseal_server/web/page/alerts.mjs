/** What only this browser can know, said where it can't be missed. */

import { h } from "./dom.mjs";
import { actionButton, copyButton } from "./feedback.mjs";
import { remembered } from "./saved-seats.mjs";

/** @import { Client, Entry, RollsealError } from "../client/rollseal.mjs" */
/** @import { Child } from "./dom.mjs" */

/** @type {Record<string, string>} These have an innocent cause more often than not. */
const QUESTIONS = {
  elsewhere: "Did you make roll",
  other_client: "Did another device of yours cut",
};

export class Alerts {
  element = h("div", { class: "alerts stack" });
  /** @type {Map<string, HTMLElement>} */
  #shown = new Map();
  /** @type {Set<string>} The questions that were answered on this visit. */
  #answered = new Set();
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /** @param {Entry} entry */
  handleEntry({ seq, testimony }) {
    if (!testimony) return;
    const { code, isAlarm, message } = testimony;
    const dismissed = remembered("localStorage", this.#client, `dismissed ${code}`);
    if (seq <= dismissed.get() || this.#answered.has(code)) return;
    const dismiss = () => {
      dismissed.set(seq);
      if (!isAlarm) this.#answered.add(code);
    };
    if (isAlarm) {
      const title = "The server has tampered with a cut";
      this.#show(code, "problem", title, message, { "I have seen this": dismiss });
    } else if (QUESTIONS[code]) {
      this.#show(code, "note", `${QUESTIONS[code]} #${seq}?`, message, {
        "Yes, that was me": dismiss,
      });
    }
  }

  /**
   * @param {RollsealError} error
   * @param {() => void} cutAgain
   */
  fork({ message, receipts }, cutAgain) {
    const proof = copyButton("Copy the receipts", receipts.join("\n"));
    const answers = { "Forget this, and cut again": cutAgain };
    this.#show("fork", "problem", "The ledger has changed", message, answers, proof);
  }

  /** @param {RollsealError} error */
  veto({ message }) {
    const answers = { "I have seen this": () => {} };
    this.#show("veto", "problem", "The server has refused your roll", message, answers);
  }

  /**
   * One of each sort, the latest.
   * @param {string} sort
   * @param {"problem" | "note"} tone
   * @param {string} title
   * @param {string} message
   * @param {Record<string, () => void>} answers By caption. Each takes the alert away.
   * @param {Child} [more]
   */
  #show(sort, tone, title, message, answers, more) {
    const buttons = Object.entries(answers).map(([caption, answer]) =>
      actionButton(caption, () => {
        alert.remove();
        answer();
      }),
    );
    const alert = h(
      "div",
      { class: `alert ${tone}`, role: "alert", "data-sort": sort },
      h("div", { class: "grow" }, h("strong", {}, title), h("p", {}, message)),
      more,
      buttons,
    );
    this.#shown.get(sort)?.remove();
    this.#shown.set(sort, this.element.appendChild(alert));
  }
}
