/** Every sentence that the module shows is in lang/en.json, and is fetched through here. */

import { RollsealError } from "../client/rollseal.mjs";

/** @typedef {Record<string, string | number>} Facts */

/** @type {(key: string, facts: Record<string, string>) => string} */
let translate = (key) => key;

/** @param {typeof translate} translator */
export function translateWith(translator) {
  translate = translator;
}

/**
 * @param {string} key
 * @param {Facts} [facts]
 */
export function text(key, facts = {}) {
  const written = Object.entries(facts).map(([name, fact]) => [name, String(fact)]);
  return translate(`ROLLSEAL.${key}`, Object.fromEntries(written));
}

/**
 * What a user is told of an error. A formula's message is kept, since it points at the fault.
 * @param {unknown} error
 */
export function messageOf(error) {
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
