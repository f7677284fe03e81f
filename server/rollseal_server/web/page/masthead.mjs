/** The top of the table page: where you are, as whom, and whether the connection is up. */

import { fill, h } from "../elements/base/dom.mjs";
import { text } from "../elements/base/words.mjs";
import { byId } from "./parts.mjs";

/** @import { Client } from "../client/rollseal.mjs" */

export function showNobody() {
  showTitles("Rollseal", text("Page.motto"));
  showConnection("");
  byId("leave").hidden = true;
}

export function showConnecting() {
  showConnection("connecting", text("Page.connecting"));
  byId("leave").hidden = false;
}

/** @param {Client} client */
export function showSeated({ table, seat, role, status }) {
  const who = [seat?.name, role && text(`Role.${role}`)];
  showTitles(table?.name ?? "Rollseal", who.filter(Boolean).join(" · "));
  const lost = h("div", {}, text("Page.lost"), h("span", {}, `. ${text("Page.reconnecting")}`));
  showConnection(status, status === "connected" ? text("Page.live") : lost);
}

/**
 * @param {string} status
 * @param {import("../elements/base/dom.mjs").Child[]} words
 */
function showConnection(status, ...words) {
  // A screen reader would say the same words again.
  if (byId("connection").dataset.status === status) return;
  byId("connection").dataset.status = status;
  fill(byId("connection"), words);
}

/**
 * @param {string} title
 * @param {string} subtitle
 */
function showTitles(title, subtitle) {
  document.title = byId("title").textContent = title;
  byId("subtitle").textContent = subtitle;
}
