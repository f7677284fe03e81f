/** What the host sees: every table with its seats, and a form for one more. */

import { custom, h, keyedList } from "../elements/base/dom.mjs";
import { keepFresh } from "../elements/base/element.mjs";
import { day, text, when } from "../elements/base/words.mjs";
import { showInvite } from "../elements/seats/invites.mjs";
import { nameForm } from "../elements/seats/names.mjs";
import { toldApart, writeTitle } from "./titles.mjs";

/** @import { Client, TableStatus } from "../client/rollseal.mjs" */
/** @import { Title } from "./titles.mjs" */
/** @typedef {Title & TableStatus} Listed */

/**
 * @param {Client} client
 * @param {AbortSignal} signal
 */
export function hostView(client, signal) {
  const list = h("div", { class: "tables rs-stack" });
  const show = keyedList(
    list,
    (/** @type {Listed} */ table) => table.id,
    () => folder(client),
  );

  async function load() {
    const tables = await client.tables();
    show(toldApart(tables.sort((a, b) => a.name.localeCompare(b.name))));
  }

  /** @param {string} name */
  async function create(name) {
    await showInvite(list, client, await client.createTable(name));
    await load();
  }

  keepFresh(list, client, load, signal);
  const form = nameForm({ label: text("Host.name"), caption: text("Host.create") }, create);
  return h(
    "div",
    { class: "column rs-stack" },
    h("h2", {}, text("Host.tables")),
    h("p", { class: "rs-muted" }, text("Host.about")),
    h("div", { class: "rs-panel" }, form),
    list,
  );
}

/** @param {Client} client */
function folder(client) {
  const [title, usage] = [h("span"), h("small", { class: "usage" })];
  const summary = h("summary", {}, title, usage);
  const seats = custom("rollseal-seats", { client, hidden: true });
  const ontoggle = () => (seats.hidden = !element.open);
  const element = h("details", { class: "rs-panel", ontoggle }, summary, seats);

  /** @param {Listed} table */
  function update(table) {
    writeTitle(title, (seats.table = table));
    const facts = [
      sizeOf(table.size),
      text("Host.lastUsed", { when: when(table.last_used) }),
      table.expires && text("Host.expires", { date: day(table.expires) }),
    ];
    usage.textContent = facts.filter(Boolean).join(" · ");
  }

  return { element, update };
}

/** @param {number} bytes */
function sizeOf(bytes) {
  const [unit, scale] = bytes < 1e6 ? ["kilobyte", 1e3] : ["megabyte", 1e6];
  return (bytes / scale).toLocaleString([], { style: "unit", unit, maximumFractionDigits: 1 });
}
