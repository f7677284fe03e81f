/** A GM's side of the join link: sharing it, saying whom it lets in, and replacing it. */

import { ask, showDialog } from "../base/dialogs.mjs";
import { field, fill, h } from "../base/dom.mjs";
import { actionButton, toastFailure } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";
import { handOver } from "./invites.mjs";
import { showNewcomers } from "./newcomers.mjs";

/** @import { Client } from "../../client/rollseal.mjs" */

const MODES = /** @type {const} */ (["ask", "open", "off"]);

/**
 * @param {Element} from
 * @param {Client} client A GM's.
 */
export async function showJoinLink(from, client) {
  const [about, sharing, waiting] = [h("p"), h("div"), h("div", { class: "rs-alerts" })];
  const options = MODES.map((value) => h("option", { value }, text(`JoinMode.${value}`)));
  const menu = h("select", { onchange: changeMode }, options);
  const replaceButton = actionButton(text("JoinLink.replace"), replace, { class: "rs-quiet" });
  let changing = Promise.resolve();

  /** @param {Parameters<Client["joinLink"]>[0]} [change] */
  async function load(change) {
    const { link, mode } = await client.joinLink(change);
    const captions = { label: text("JoinLink.link"), copy: text("Card.link") };
    fill(sharing, link && (await handOver(client, link, captions)));
    about.textContent = text(`JoinLink.${mode}`);
    [menu.value, replaceButton.hidden, sharing.hidden] = [mode, !link, !link];
  }

  /** Send the menu's mode. Each waits for the last, since arrow keys pass through every mode. */
  function changeMode() {
    const mode = MODES[menu.selectedIndex];
    changing = changing.then(() => load({ mode })).catch(toastFailure(menu));
  }

  async function replace() {
    const [question, effect] = [text("JoinLink.replaceQuestion"), text("JoinLink.replaceEffect")];
    if (await ask(from, question, effect, text("JoinLink.replace"))) await load({ replace: true });
  }

  await load();
  const settings = h(
    "div",
    { class: "rs-inline" },
    field(text("JoinLink.mode"), menu),
    replaceButton,
  );
  const dialog = showDialog(from, text("Table.invite"), waiting, about, sharing, settings);
  // The dialog covers the table's own list, just when newcomers are likeliest.
  const whileOpen = new AbortController();
  dialog.addEventListener("close", () => whileOpen.abort());
  showNewcomers(waiting, client, whileOpen.signal);
}
