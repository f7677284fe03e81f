/** Asking for the name of a seat or a table. */

import { RollsealError } from "../../client/rollseal.mjs";
import { field, h } from "../base/dom.mjs";
import { complain, messageOf, sendingForm } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";

/** The reasons for which a name is refused that have their own advice. */
const REASONS = /** @type {const} */ (["taken", "missing", "invalid"]);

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
  const form = sendingForm(button, send, row);

  async function send() {
    const name = box.value.replaceAll(/\s+/g, " ").trim();
    if (!name) return complain(box, text("Name.missing"));
    try {
      await work(name);
      form.reset();
    } catch (error) {
      const reason = error instanceof RollsealError && error.field === "name" && error.reason;
      const known = REASONS.find((each) => each === reason);
      complain(box, known ? text(`Name.${known}`) : messageOf(error));
    }
  }

  return form;
}
