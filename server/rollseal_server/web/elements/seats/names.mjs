/** Asking for the name of a seat or a table. */

import { RollsealError } from "../../client/rollseal.mjs";
import { field, h } from "../base/dom.mjs";
import { complain, messageOf, whileBusy } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";

/** @type {Record<string, import("../base/words.mjs").Key>} By the reason for which one is refused. */
const ADVICE = {
  taken: "Name.taken",
  missing: "Name.missing",
  invalid: "Name.invalid",
};

/** @param {import("../../client/rollseal.mjs").Client["role"]} role */
export function roleOf(role) {
  return text(role === "player" ? "Role.player" : role === "gm" ? "Role.gm" : "Role.host");
}

/**
 * A box for a name, perhaps more fields, and a button. It is reset once the work is done.
 * @param {{label: string, caption: string, value?: string}} words
 * @param {(name: string) => Promise<void>} work
 * @param {import("../base/dom.mjs").Child[]} fields
 */
export function nameForm({ label, caption, value }, work, ...fields) {
  const box = h("input", { required: true, maxlength: 100, autocomplete: "off", value });
  const button = h("button", { class: "rs-primary" }, caption);
  const row = h("div", { class: "rs-inline" }, field(label, box), fields, button);
  const form = h("form", { class: "rs-naming rs-stack", novalidate: true }, row);

  async function send() {
    const name = box.value.replaceAll(/\s+/g, " ").trim();
    if (!name) return complain(box, text(ADVICE.missing));
    try {
      await work(name);
      form.reset();
    } catch (error) {
      const reason = error instanceof RollsealError && error.field === "name" && error.reason;
      complain(box, reason && ADVICE[reason] ? text(ADVICE[reason]) : messageOf(error));
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    whileBusy(button, send);
  });
  return form;
}
