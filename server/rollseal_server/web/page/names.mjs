/** The names of seats and tables: asking for one, and telling two of them apart. */

import { RollsealError } from "../client/rollseal.mjs";
import { field, fill, h } from "./dom.mjs";
import { actionButton, complain, messageOf, showDialog, whileBusy } from "./feedback.mjs";

/** @import { Client, Table } from "../client/rollseal.mjs" */
/** @typedef {Table & {hasTwin: boolean}} Title */

export const ROLES = { player: "Player", gm: "Game master", host: "Host" };

const BLANK = "Type a name.";
/** @type {Record<string, string>} By the reason for which a name is refused. */
const ADVICE = {
  taken: "A seat here has that name. Pick another, or press its New invite.",
  missing: BLANK,
  invalid: "That name has a character that can't be used. Type it afresh.",
};

/**
 * A box for a name, perhaps more fields, and a button. It is reset once the work is done.
 * @param {{label: string, caption: string, value?: string}} words
 * @param {(name: string) => Promise<void>} work
 * @param {import("./dom.mjs").Child[]} fields
 */
export function nameForm({ label, caption, value }, work, ...fields) {
  const box = h("input", { required: true, maxlength: 100, autocomplete: "off", value });
  const button = h("button", { class: "primary" }, caption);
  const row = h("div", { class: "inline" }, field(label, box), fields, button);
  const form = h("form", { class: "naming stack", novalidate: true }, row);

  async function send() {
    const name = box.value.replaceAll(/\s+/g, " ").trim();
    if (!name) return complain(box, BLANK);
    try {
      await work(name);
      form.reset();
    } catch (error) {
      const reason = error instanceof RollsealError && error.field === "name" && error.reason;
      complain(box, (reason && ADVICE[reason]) || messageOf(error));
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    whileBusy(button, send);
  });
  return form;
}

/**
 * @param {Client} client
 * @param {() => Table | null} current
 * @param {() => unknown} [afterwards]
 */
export function renameButton(client, current, afterwards) {
  return actionButton("Rename table", () => {
    const words = { label: "New name", caption: "Rename", value: current()?.name };
    const form = nameForm(words, async (name) => {
      await client.renameTable(name, { tableId: current()?.id });
      await afterwards?.();
      dialog.close();
    });
    const dialog = showDialog(
      "Rename this table",
      form,
      h("small", {}, "Every invite still works."),
    );
    dialog.classList.add("brief");
    form.querySelector("input")?.focus();
    form.querySelector("input")?.select();
  });
}

/**
 * Note which of these tables look like another. One table may be listed twice.
 * @param {Table[]} tables
 * @returns {Title[]}
 */
export function toldApart(tables) {
  const last = new Map(tables.map(({ id, name }) => [asRead(name), id]));
  const twins = tables.filter(({ id, name }) => last.get(asRead(name)) !== id);
  const shared = new Set(twins.map(({ name }) => asRead(name)));
  return tables.map((table) => ({ ...table, hasTwin: shared.has(asRead(table.name)) }));
}

/**
 * A table's name, and where that isn't enough, the start of its id.
 * @param {Element} element
 * @param {Title} title
 */
export function writeTitle(element, { id, name, hasTwin }) {
  const tag = hasTwin ? ` id\u00a0${id.slice(0, 6)}` : "";
  if (element.textContent === name + tag) return;
  fill(element, h("bdi", {}, name), tag && h("small", {}, tag));
}

/** @param {string} name */
function asRead(name) {
  return name
    .normalize("NFKC")
    .replaceAll(/[\s\p{DI}]/gu, "")
    .toLowerCase();
}
