/** A partial check: a kind and some of its fields, which a call or a follow-up settles. */

import { valueAt } from "./fields.mjs";

/** @import { Check, Field, Manifest } from "../../client/rollseal.mjs" */

/**
 * Whether a field is no longer the roller's to set. A list always is: theirs goes after the GM's.
 * @param {Check} partial
 * @param {Field} field
 */
export function isSettled(partial, field) {
  const value = valueAt(partial, field);
  if (value === null || partial[field.path[0]] === null) return true;
  return value !== undefined && typeof value !== "object";
}

/**
 * The whole check that answers a partial one, or the whole of any of its fields.
 * @param {any} settled
 * @param {any} given The roller's own part.
 * @returns {any}
 */
export function completed(settled, given) {
  if (Array.isArray(settled) && Array.isArray(given)) return [...settled, ...given];
  if (![settled, given].every((each) => each instanceof Object && !Array.isArray(each))) {
    return settled;
  }
  const fields = Object.keys(settled).map((name) => [name, completed(settled[name], given[name])]);
  return { ...given, ...Object.fromEntries(fields) };
}

/**
 * Nobody can make the choices of a player's blind roll, so the rules do if they can.
 * @param {Manifest | undefined} manifest
 * @param {Check} check
 * @param {Check} [partial] What it answers.
 * @returns {{check: Check, isDeadEnd: boolean}} The last is true if a choice may be left unmade.
 */
export function unattended(manifest, check, partial) {
  if (!manifest?.has_choices) return { check, isDeadEnd: false };
  const auto = manifest.fields.find(({ path, type }) => `${path}` === "auto" && type === "switch");
  if (!auto || partial?.auto === false) return { check, isDeadEnd: true };
  return { check: { ...check, auto: true }, isDeadEnd: false };
}

/**
 * The captions of the groups that some terms pass over while they speak of another. A call for a
 * characteristic is no call for a skill too.
 * @param {Manifest} manifest
 * @param {Check} partial
 */
export function groupsPassedOver({ fields }, partial) {
  const grouped = fields.filter(({ group }) => group);
  const others = grouped.filter(({ path }) => !Object.hasOwn(partial, path[0]));
  const isOneAsked = grouped.some(
    ({ path }) => Object.hasOwn(partial, path[0]) && partial[path[0]],
  );
  return new Set(isOneAsked ? others.map(({ group }) => `${group}`) : []);
}
