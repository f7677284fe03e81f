/** The part of a character's data that a formula names. All that is sent is recorded for good. */

import { RollsealError } from "./errors.mjs";
import { NAME_PATTERNS } from "./generated.mjs";
import { object } from "./plain-json.mjs";

/** An attribute; a query's name, as far as it can't be built of others; or a bare name. */
const MENTION = /[@%]\{([^{}]+)\}|\?(?:\{|&#?\w+;)([^{}|&@%]*)|@([\w.-]+)/g;

/**
 * @param {string} formula
 * @param {string} dialect
 * @param {object} data Flat or nested, or a mixture.
 * @returns {Record<string, number | string>} Flat. The server says which names are missing.
 */
export function usedData(formula, dialect, data) {
  requireObject(data);
  const [, pattern] = Object.entries(NAME_PATTERNS).find(([name]) => name === dialect) ?? [];
  const uses = pattern ? [...formula.matchAll(new RegExp(pattern, "gs"))] : [];
  const found = uses.map(([, name]) => [name, name && lookUp(data, name)]);
  const used = found.filter(([, value]) => value !== undefined);
  for (const [name, value] of used) requireDatum(name, value);
  return Object.fromEntries(used);
}

/**
 * All that a message may use, with what those values name in turn. The server keeps for each roll
 * only what its formula does use.
 * @param {string} message
 * @param {object} data
 */
export function mentionedData(message, data) {
  requireObject(data);
  const [texts, found] = [[message], new Map()];
  for (const text of texts) {
    const names = [...text.matchAll(MENTION)].flatMap(([, attribute, query, bare]) => {
      if (query === undefined) return attribute ?? bare;
      return [query, ...Object.keys(data).filter((name) => name.startsWith(query))];
    });
    for (const name of names) {
      const value = lookUp(data, name);
      if (found.has(name) || !isDatum(value)) continue;
      found.set(name, value);
      texts.push(`${value}`);
    }
  }
  return Object.fromEntries(found);
}

/** @param {unknown} data */
function requireObject(data) {
  if (!object(data)) throw new RollsealError("bad_check", "data must be an object.");
}

/** @param {unknown} value */
function isDatum(value) {
  return typeof value === "string" || Number.isFinite(value);
}

/**
 * @param {any} data
 * @param {string} name Such as `a.b.c`.
 * @returns {any}
 */
function lookUp(data, name) {
  if (!object(data)) return undefined;
  if (Object.hasOwn(data, name)) return data[name] ?? undefined;
  return [...name.matchAll(/\./g)]
    .map(({ index }) => [name.slice(0, index), name.slice(index + 1)])
    .filter(([head]) => Object.hasOwn(data, head))
    .map(([head, rest]) => lookUp(data[head], rest))
    .find((value) => value !== undefined);
}

/**
 * @param {string} name
 * @param {any} value
 */
function requireDatum(name, value) {
  if (isDatum(value)) return;
  const [inner] = object(value) ? Object.keys(value) : [];
  const message = inner
    ? `@${name} holds several values. Pick one, such as @${name}.${inner}.`
    : `@${name} must be a finite number or text.`;
  throw new RollsealError("bad_check", message, { reason: "invalid", field: "check.data" });
}
