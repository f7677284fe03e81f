/** Text on its way to a user, to the server, or into Foundry. */

import { RollsealError } from "../../client/rollseal.mjs";

/**
 * What a user is told of any error. A formula's message is kept, since it points at the fault.
 * @param {unknown} error
 */
export function errorText(error) {
  if (error instanceof RollsealError && !error.column) return error.plain;
  return error instanceof Error ? error.message : String(error);
}

/**
 * Any text, as the server takes a label or a name: one line, of at most so many code points.
 * @param {unknown} given
 * @param {number} limit
 */
export function oneLine(given, limit) {
  const line = String(given ?? "").replace(/[\s\p{Cc}\p{Cs}]+/gu, " ");
  return [...line.trim()].slice(0, limit).join("");
}

/**
 * For the two places where Foundry takes only HTML: a message's content, and a notification.
 * @param {string} plain
 */
export function escaped(plain) {
  return plain.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
