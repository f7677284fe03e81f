/** Checks, of any kind. What their fields are comes from the server, in a manifest for each. */

import { usedData } from "./data.mjs";
import { RollsealError } from "./errors.mjs";
import { object, same } from "./plain-json.mjs";

/** @import { Checks } from "./kinds.mjs" */

/**
 * A kind that is written out must be built in, or have the dot of a third party's.
 * @template {string} Kind
 * @template {Record<keyof Checks, object>} [Known=Checks]
 * @typedef {{kind: Kind} & (Kind extends keyof Checks ? Known[Kind]
 *   : string extends Kind ? Check
 *   : Kind extends `${string}.${string}` ? {kind: Kind, [field: string]: unknown}
 *   : {"a kind that is built in, or has a dot": never})} CheckOf
 */

/**
 * @template Fields
 * @typedef {{[Name in keyof Fields]?: Some<Fields[Name]>}} Some
 */

/**
 * A kind, and any of its fields.
 * @template {string} Kind
 * @typedef {CheckOf<Kind, {[Each in keyof Checks]: Some<Checks[Each]>}>} TermsOf
 */

/**
 * @typedef {{kind: string, [field: string]: unknown}} Check
 *
 * @typedef {object} FormulaOptions How a formula's text is read.
 * @property {string} [dialect] Whose notation it is in.
 * @property {object | null} [data] Values for its names. Only those that it uses are sent.
 *
 * @typedef {object} Field
 * @property {string[]} path Its name, after that of its group if it is in one.
 * @property {string[]} names What people type for it. The first is the full one.
 * @property {"value" | "switch" | "text" | "list" | "modifiers" | "data"} type
 * @property {string} caption
 * @property {string} help
 * @property {string | null} group The caption of its group.
 * @property {[low: number, high: number] | null} range
 * @property {{value: number | string, caption: string, help?: string}[]} named
 * @property {boolean} required In a group, that holds only if the group is given at all.
 * @property {unknown} default
 * @property {string | null} null What null means, if it is allowed.
 * @property {unknown} initial What a form starts with.
 * @property {boolean} advanced
 * @property {string | null} [points] If it says how many points the roller has to spend, their name.
 * @property {string | null} [costs] The points of which each unit of it costs one.
 * @property {"character" | "task" | "roll"} [belongs_to] It tells how long to remember its value.
 *
 * @typedef {object} Manifest
 * @property {string} kind
 * @property {number} rev
 * @property {string} title
 * @property {string} about
 * @property {Field[]} fields
 * @property {string | null} [dialect] If its check is a formula, the name of the dialect.
 * @property {boolean} [has_choices] A switch named `auto`, if it has one, plays them at once.
 * @property {import("./protocol.mjs").Band[]} [bands] In the order in which odds list them.
 */

/**
 * A check as it goes over the wire, with names such as "Very easy" spelt as records spell them.
 * It is a copy, so a resent request can't have changed.
 * @param {Check | string} given
 * @param {Manifest[]} manifests
 * @param {FormulaOptions} [reading]
 * @returns {Check}
 */
export function asCheck(given, manifests, { dialect, data } = {}) {
  if (typeof given === "string") {
    const name = `${dialect ?? "foundry"}`.toLowerCase();
    const [kind, used] = [kindOf(name, manifests), usedData(given, name, data ?? {})];
    return { kind, formula: given, ...(Object.keys(used).length > 0 && { data: used }) };
  }
  if (data) {
    const message = "data goes with a formula's text. In a check, set its data field.";
    throw new RollsealError("bad_request", message);
  }
  if (dialect) throw new RollsealError("bad_request", "dialect goes with a formula's text.");
  const check = JSON.parse(JSON.stringify(given ?? null));
  for (const field of manifests.find(({ kind }) => kind === check?.kind)?.fields ?? []) {
    const [holder, name] = holderOf(check, field);
    if (!holder || !Object.hasOwn(holder, name)) continue;
    /** @param {unknown} text */
    const named = (text) =>
      field.named.find(
        ({ value }) => typeof text === "string" && spelling(`${value}`) === spelling(text),
      )?.value ?? text;
    holder[name] = Array.isArray(holder[name]) ? holder[name].map(named) : named(holder[name]);
  }
  return check;
}

/**
 * The one form in which a check must be recorded: as it was given, less its defaults.
 * @param {Check} given
 * @param {Manifest} manifest
 * @returns {Check}
 */
export function asRecorded(given, { fields }) {
  const check = structuredClone(given);
  for (const field of fields) {
    const [holder, name] = holderOf(check, field);
    if (holder && !field.required && same(holder[name], field.default)) delete holder[name];
    if (field.group && check[field.path[0]] === null) delete check[field.path[0]];
  }
  return check;
}

/**
 * @param {string} dialect
 * @param {Manifest[]} manifests
 */
function kindOf(dialect, manifests) {
  if (dialect === "foundry") return "formula";
  const found = manifests.find((manifest) => manifest.dialect === dialect);
  if (found) return found.kind;
  const known = new Set(["foundry", ...manifests.flatMap((each) => each.dialect ?? [])]);
  const message = `dialect is "${dialect}", but this server has only ${[...known].join(", ")}.`;
  throw new RollsealError("bad_request", message);
}

/**
 * The object that a field is in, unless its group is absent, and its name there.
 * @param {Check} check
 * @param {Field} field
 * @returns {[Record<string, any> | null, string]}
 */
function holderOf(check, { path: [outer, inner] }) {
  if (inner === undefined) return [check, outer];
  return [object(check[outer]) ? /** @type {any} */ (check[outer]) : null, inner];
}

/**
 * What stays the same however a name is spaced, hyphenated or capitalised.
 * @param {string} name
 */
export function spelling(name) {
  return name.toLowerCase().replace(/[\s_'’]|(?<=[\p{L}\p{N}_])-/gu, "");
}
