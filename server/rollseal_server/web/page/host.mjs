/** What the host sees: every table with its seats, and a form for one more. */

import { h } from "./dom.mjs";
import { showInvite } from "./invite-dialogs.mjs";
import { keepFresh, rowsIn } from "./lists.mjs";
import { nameForm, renameButton, toldApart, writeTitle } from "./names.mjs";
import { seatsView } from "./seats.mjs";

/** @import { Client } from "../client/rollseal.mjs" */
/** @import { Title } from "./names.mjs" */

/** @param {Client} client */
export async function hostView(client) {
  const list = h("div", { class: "tables stack" });
  const show = rowsIn(
    list,
    (/** @type {Title} */ table) => table.id,
    (table) => folder(client, table, refresh),
  );
  /** @type {() => Promise<void>} */
  const refresh = keepFresh(client, list, async () => {
    const tables = await client.tables();
    show(toldApart(tables.sort((a, b) => a.name.localeCompare(b.name))));
  });

  /** @param {string} name */
  async function create(name) {
    await showInvite(await client.createTable(name));
    await refresh();
  }

  await refresh();
  return h(
    "div",
    { class: "column stack" },
    h("h2", {}, "Tables"),
    h(
      "p",
      { class: "muted" },
      "Each table has its own ledger and its own GM, who invites the players. " +
        "If a GM's invite is lost or has leaked, open their table here and press New invite.",
    ),
    h(
      "div",
      { class: "panel" },
      nameForm({ label: "Table name", caption: "Create table" }, create),
    ),
    list,
  );
}

/**
 * @param {Client} client
 * @param {Title} table
 * @param {() => Promise<void>} refresh
 */
function folder(client, table, refresh) {
  const summary = h("summary");
  const seats = seatsView(client, table.id);
  seats.element.append(
    h(
      "footer",
      {},
      renameButton(client, () => table, refresh),
    ),
  );
  return {
    element: h("details", { class: "panel", ontoggle: seats.refresh }, summary, seats.element),
    update: (/** @type {Title} */ latest) => writeTitle(summary, (table = latest)),
  };
}
