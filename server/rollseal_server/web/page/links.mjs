/** Links to entries. */

import { parseLink } from "../client/rollseal.mjs";
import { HOME } from "./saved-seats.mjs";

/** @import { Child } from "./dom.mjs" */

/**
 * A short link's own address, if that is not this page's.
 * @param {string} pasted
 */
export function addressElsewhere(pasted) {
  const { url, entry } = parseLink(pasted);
  return url && url.toLowerCase() !== HOME.toLowerCase() ? `${url}verify#entry=${entry}` : null;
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
