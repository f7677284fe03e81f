/** The dialogs in which a GM renames a table, picks what its forms offer, or deletes it. */

import { connect } from "../../client/rollseal.mjs";
import { showDialog } from "../base/dialogs.mjs";
import { field, h, tick, tickGroup } from "../base/dom.mjs";
import { FieldError, sendingForm, submitting } from "../base/feedback.mjs";
import { sentenceCase, text } from "../base/words.mjs";
import { offered } from "../forms/fields.mjs";
import { saveCopy } from "../reports/saving.mjs";
import { nameForm } from "./names.mjs";

/** @import { Client, Table } from "../../client/rollseal.mjs" */
/** @typedef {(from: Element, client: Client, table: Table | null) => void} Setting */

/** @type {Setting} */
export function renameTable(from, client, table) {
  const captions = {
    label: text("Settings.newName"),
    caption: text("Settings.renameGo"),
    value: table?.name,
  };
  const form = nameForm(captions, async (name) => {
    await client.renameTable(name, { tableId: table?.id });
    dialog.close();
  });
  const note = h("small", {}, text("Settings.invitesWork"));
  const dialog = showDialog(from, text("Settings.renameTitle"), form, note);
  form.querySelector("input")?.focus();
  form.querySelector("input")?.select();
}

/** @type {Setting} */
export function pickSystems(from, client, table) {
  const manifests = offered(client.systems);
  const boxes = manifests.map(({ kind }) => {
    const checked = table?.systems?.includes(kind) ?? true;
    return h("input", { type: "checkbox", value: kind, checked });
  });
  const dialects = client.systems.flatMap(({ dialect }) => dialect ?? []);
  const menu = h(
    "select",
    {},
    h("option", { value: "" }, text("Formula.any")),
    dialects.map((value) => h("option", { value }, sentenceCase(value))),
  );
  menu.value = table?.dialect ?? "";
  const button = h("button", { class: "rs-primary" }, text("Settings.save"));

  async function save() {
    const kinds = boxes.filter(({ checked }) => checked).map(({ value }) => value);
    if (!kinds.length) throw new FieldError(boxes[0], text("Settings.noSystem"));
    // With all of them picked, one that is installed later is offered too.
    const systems = kinds.length < boxes.length ? kinds : null;
    await client.configureTable({ systems, dialect: menu.value || null, tableId: table?.id });
    dialog.close();
  }

  const ticks = manifests.map(({ title }, index) => tick(title, boxes[index]));
  const fields = [
    tickGroup(text("Settings.offered"), ticks),
    field(text("Settings.dialect"), menu),
  ];
  const form = sendingForm(button, save, fields, button);
  const dialog = showDialog(from, text("Settings.systems"), form);
}

/** @type {Setting} */
export function deleteTable(from, client, table) {
  async function keep() {
    if (client.seat) return saveCopy(saver, client);
    // The host has no seat from which to read a ledger.
    const [gm] = await client.seats({ tableId: table?.id });
    const reader = await connect(`${(await client.invite(gm.id)).invite}`, { own: false });
    await saveCopy(saver, reader).finally(() => reader.close());
  }

  async function erase() {
    await client.deleteTable({ tableId: table?.id });
    dialog.close();
  }

  /** @type {HTMLButtonElement} */
  const saver = h(
    "button",
    { class: "rs-primary", autofocus: true, onclick: () => submitting(saver, keep) },
    text("Ledger.keep"),
  );
  const eraser = h("button", { onclick: () => submitting(eraser, erase) }, text("Delete.go"));
  const dialog = showDialog(
    from,
    text("Delete.question", { name: `${table?.name}` }),
    h("p", { class: "rs-note" }, text("Delete.effect")),
    h("p", {}, text("Delete.copy"), !client.seat && ` ${text("Delete.asHost")}`),
    h("div", { class: "rs-buttons" }, saver, eraser),
  );
}
