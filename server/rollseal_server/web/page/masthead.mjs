/** The top of a page: where you are, as whom, and whether the connection is up. */

import { fill, h } from "../elements/base/dom.mjs";
import { text } from "../elements/base/words.mjs";
import { byId } from "./parts.mjs";

/** @import { Client } from "../client/rollseal.mjs" */

/**
 * @param {string} href The other page's.
 * @param {string} caption
 * @param {HTMLElement[]} buttons
 */
export function showWaysOut(href, caption, ...buttons) {
  const link = h("a", { class: "rs-button rs-quiet", href }, caption);
  byId("title").parentElement?.append(h("nav", { "aria-label": text("Page.site") }, link, buttons));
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
export function showConnection(status, ...words) {
  // A screen reader would say the same words again.
  if (byId("connection").dataset.status === status) return;
  byId("connection").dataset.status = status;
  fill(byId("connection"), words);
}

/**
 * @param {string} title
 * @param {string} subtitle
 */
export function showTitles(title, subtitle) {
  document.title = byId("title").textContent = title;
  byId("subtitle").textContent = subtitle;
}

/**
 * Say in the tab's title how many wait to join, for a GM who is in another tab.
 * @param {number} count Of newcomers.
 */
export function showWaiting(count) {
  const title = `${byId("title").textContent}`;
  document.title = count ? text("Page.waiting", { count, title }) : title;
}
