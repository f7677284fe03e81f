/** Links to entries. */

import { tidy } from "../client/pasted.mjs";
import { tagOf } from "../client/receipts.mjs";
import { RollsealError } from "../client/rollseal.mjs";
import { HOME } from "./saved-seats.mjs";

/** @import { Child } from "./dom.mjs" */

/**
 * Where an entry is looked up, which only someone who has seen its receipt can know.
 * @param {{table: string, seq: number}} place
 * @param {string} receipt
 */
export function pathOf({ table, seq }, receipt) {
  return `${encodeURIComponent(table)}/${seq}/${tagOf(receipt)}`;
}

/** @type {typeof pathOf} */
export const shortLink = (place, receipt) => `${HOME}verify#entry=${pathOf(place, receipt)}`;

/**
 * The path in a short link, or null for any other text.
 * @param {string} pasted
 */
export function pathIn(pasted) {
  const [, link] = tidy(pasted).replaceAll(/%2f/gi, "/").split("#entry=");
  if (link === undefined) return null;
  const [path] = /^[\w-]+\/\d+\/[0-9a-f]{32}/.exec(link.toLowerCase()) ?? [];
  if (path) return path;
  throw new RollsealError("malformed", "This link was cut short. Copy the whole of it.", {
    reason: "cut_short",
  });
}

/**
 * A short link's own address, if that is not this page's.
 * @param {string} pasted
 */
export function addressElsewhere(pasted) {
  const [, home] = /(https?:\/\/[^#]*?)verify#entry=/i.exec(tidy(pasted)) ?? [];
  return home && home.toLowerCase() !== HOME.toLowerCase()
    ? `${home}verify#entry=${pathIn(pasted)}`
    : null;
}

/**
 * Text in which each "#26" is a link, where there is one to be had.
 * @param {string} text
 * @param {(seq: number, caption: string) => Child} link
 */
export function linked(text, link) {
  return text
    .split(/(#\d+)/)
    .map((part, index) => (index % 2 && link(Number(part.slice(1)), part)) || part);
}
