/** The top of the table page: where you are, as whom, and whether the connection is up. */

import { byId, fill, h } from "./dom.mjs";
import { ROLES } from "./names.mjs";

/** @import { Client } from "../client/rollseal.mjs" */

export function showNobody() {
  showTitles("Rollseal", "Dice that anyone can check");
  showConnection("");
  byId("leave").hidden = true;
}

export function showConnecting() {
  showConnection("connecting", "Connecting…");
  byId("leave").hidden = false;
}

/** @param {Client} client */
export function showSeated({ table, seat, role, status }) {
  showTitles(table?.name ?? "Rollseal", seat ? `${seat.name} · ${ROLES[role]}` : ROLES[role]);
  if (status === "connected") showConnection(status, "Live");
  else showConnection(status, h("div", {}, "Connection lost", h("span", {}, ". Reconnecting…")));
}

/**
 * @param {string} status
 * @param {import("./dom.mjs").Child[]} words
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
