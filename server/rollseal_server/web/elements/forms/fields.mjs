/** A check's fields as people type and read them. Python's `engine/forms.py` reads them alike. */

import { RollsealError, setApart, spelling } from "../../client/rollseal.mjs";
import { text as sentence } from "../base/words.mjs";

/** @import { Check, Field, Manifest } from "../../client/rollseal.mjs" */
/** @typedef {Record<string, string>} Typed What was typed, by each field's full name. */

const WHOLE = /^[-+]?[0-9]{1,15}$/;
/** The characters that only one of the two languages takes for a space. */
// eslint-disable-next-line no-control-regex
const ODD_BLANKS = /[\x1c-\x1f\x85\ufeff]/g;
const SWITCHES = new Map(
  Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }),
);
/** `-1 smoke`, `smoke=-1`, `smoke -1` and `1 smoke`. The first that fits is meant. */
const LABELLED = [
  /^(?<amount>[-+][0-9]+) (?<label>.+)$/,
  /^(?<label>[^=]*[^= ]) ?= ?(?<amount>.+)$/,
  /^(?<label>.*?[^: ]):?(?: |(?=[-+]))(?<amount>[-+]?[0-9]+)$/,
  /^(?<amount>[0-9]+) (?<label>.+)$/,
];

/**
 * @param {Manifest[]} manifests
 * @param {unknown} kind
 */
export function manifestOf(manifests, kind) {
  return manifests.find((manifest) => manifest.kind === kind);
}

/**
 * The manifest of a kind that a form can roll. Only a tabletop that asks for its own seeds can make
 * an external roll.
 * @param {Manifest[]} manifests
 * @param {string} kind
 */
export function rollable(manifests, kind) {
  return kind === "external" ? undefined : manifestOf(manifests, kind);
}

/**
 * The manifests that a form can offer, with that of formulas first. It stands for every dialect.
 * @param {Manifest[]} manifests
 */
export function offered(manifests) {
  const systems = manifests.filter(
    ({ kind, dialect }) => !dialect && kind !== "formula" && kind !== "external",
  );
  return [...manifests.filter(({ kind }) => kind === "formula"), ...systems];
}

/**
 * The check that some typed fields spell. Whether their values are allowed is the server's to say.
 * @param {Manifest} manifest
 * @param {Typed} typed A blank field is left out, or where it can't be, is null.
 * @returns {Check}
 */
export function checkOf(manifest, typed) {
  const check = partialOf(manifest, typed);
  for (const field of manifest.fields.filter((each) => valueAt(check, each) === undefined)) {
    const isNeeded = field.required && (!field.group || own(check, field.path[0]));
    if (isNeeded && field.null !== null) setValue(check, field, null);
  }
  return check;
}

/**
 * The terms of a call: only what was typed.
 * @param {Manifest} manifest
 * @param {Typed} typed
 * @returns {Check}
 */
export function partialOf({ kind, fields }, typed) {
  const check = { kind };
  for (const field of fields) {
    const text = own(typed, field.names[0]);
    if (text?.trim()) setValue(check, field, readField(field, text));
  }
  return check;
}

/**
 * A field's value, or undefined if the check leaves it out.
 * @param {Check} check
 * @param {Field} field
 * @returns {any}
 */
export function valueAt(check, { path }) {
  return path.reduce(own, check);
}

/**
 * The reverse of `checkOf`.
 * @param {Manifest} manifest
 * @param {Check} check
 * @returns {Typed}
 */
export function typedOf({ fields }, check) {
  const entries = given(fields, check).map(([field, value]) => [
    field.names[0],
    writeField(field, value),
  ]);
  return Object.fromEntries(entries);
}

/**
 * What a check asks for, in its form's words. Nothing proves that a bonus was deserved, so cards
 * put this in plain view.
 * @param {Manifest | undefined} manifest Without it, the fields are shown as they were recorded.
 * @param {Check} check
 */
export function inWords(manifest, check) {
  if (!manifest) return facts(check);
  return given(manifest.fields, check).map(([field, value]) => {
    const caption = fullCaption(field);
    if (typeof value === "boolean") return value ? caption : `${caption}: ${fact(value)}`;
    if (value === null) return `${caption}: ${field.null}`;
    if (field.names[0] === "formula") return `${value}`;
    const items = [value].flat().map((item) => {
      const name = field.named.find((each) => each.value === item)?.caption;
      return name ?? (field.type === "modifiers" ? modifierInWords(item) : item);
    });
    return field.type === "modifiers" ? items.join(", ") : `${caption} ${items.join(", ")}`;
  });
}

/**
 * A field's caption with its group's, for where that is not beside it.
 * @param {Field} field
 */
export function fullCaption({ group, caption }) {
  return group ? `${group} ${caption.toLowerCase()}` : caption;
}

/**
 * Any fields as they were recorded, such as "skill (level 2, required 1)".
 * @param {object} fields
 * @returns {string[]}
 */
export function facts(fields) {
  return Object.entries(fields)
    .filter(([name]) => name !== "kind")
    .map(([name, value]) => `${name.replaceAll("_", " ")} ${fact(value)}`);
}

/**
 * @param {Field} field
 * @param {string} typed
 */
export function readField(field, typed) {
  typed = typed.replace(ODD_BLANKS, " ");
  const items = typed.split(",").flatMap((item) => atSemicolons(field, item));
  switch (field.type) {
    case "text":
      return typed.trim();
    case "switch":
      return SWITCHES.get(spelling(typed)) ?? typed.trim();
    case "list":
      return items.map((item) => readValue(field, item));
    case "modifiers":
      return items.map((item) => readModifier(field, item));
    default:
      return readValue(field, typed);
  }
}

/**
 * @param {Field} field
 * @param {unknown} value
 */
export function writeField(field, value) {
  return value === null ? String(field.null) : [value].flat().map(writeItem).join(", ");
}

/**
 * The named value that some text spells, or else whatever was given.
 * @param {Field} field
 * @param {unknown} text
 */
function namedValue(field, text) {
  if (typeof text !== "string") return text;
  return field.named.find(({ value }) => spelling(`${value}`) === spelling(text))?.value ?? text;
}

/**
 * @param {Field} field
 * @param {string} typed
 */
function readValue(field, typed) {
  const text = tidied(typed);
  if (WHOLE.test(text)) return Number(text) || 0;
  const nulls = field.null === null ? [] : ["none", "null", spelling(field.null)];
  return nulls.includes(spelling(text)) ? null : namedValue(field, typed.trim());
}

/**
 * A semicolon parts two values, as in "+1; hard", but may also be in a label, as in "smoke;fog=-2".
 * @param {Field} field
 * @param {string} typed
 */
function atSemicolons(field, typed) {
  const parts = typed.split(";").filter((part) => part.trim());
  /** @param {string} part */
  const isValue = (part) =>
    /\d/.test(part) || field.named.some(({ value }) => value === namedValue(field, part));
  return parts.every(isValue) || parts.length < 2 ? parts : [typed];
}

/**
 * @param {Field} field
 * @param {string} typed
 */
function readModifier(field, typed) {
  const { amount, label } =
    LABELLED.map((form) => form.exec(tidied(typed))).find(Boolean)?.groups ?? {};
  if (!label) return readValue(field, typed);
  if (/(^| )[-+][0-9]|^[0-9]+$/.test(label)) {
    throw new RollsealError("bad_check", sentence("Form.commas", { typed: typed.trim() }));
  }
  return { value: readValue(field, amount), label };
}

/**
 * The fields that a check gives a value, each with that value.
 * @param {Field[]} fields
 * @param {Check} check
 * @returns {[Field, any][]}
 */
function given(fields, check) {
  return fields.flatMap((field) => {
    const value = valueAt(check, field);
    const isBlank =
      value === undefined || (value === null && !field.required && field.default === null);
    return isBlank || field.type === "data" ? [] : [/** @type {[Field, any]} */ ([field, value])];
  });
}

/**
 * @param {Check} check
 * @param {Field} field
 * @param {unknown} value
 */
function setValue(check, { path: [outer, inner] }, value) {
  check[outer] = inner === undefined ? value : { ...own(check, outer), [inner]: value };
}

/** @param {any} item */
function writeItem(item) {
  if (typeof item !== "object") return String(item);
  return `${item.value < 0 ? "" : "+"}${item.value} ${item.label}`;
}

/**
 * @param {any} modifier
 * @returns {string}
 */
function modifierInWords(modifier) {
  if (typeof modifier === "number") return modifier < 0 ? `−${-modifier}` : `+${modifier}`;
  return modifier?.label === undefined
    ? fact(modifier)
    : `${setApart(`${modifier.label}`)} ${modifierInWords(modifier.value)}`;
}

/**
 * @param {any} value
 * @returns {string}
 */
function fact(value) {
  if (value === null) return sentence("Fact.none");
  if (typeof value === "boolean") return sentence(value ? "Fact.yes" : "Fact.no");
  if (Array.isArray(value)) return value.map(fact).join(", ");
  return typeof value === "object" ? `(${facts(value).join(", ")})` : `${value}`;
}

/**
 * An object's own property. A field may be called anything, `constructor` included.
 * @param {any} holder
 * @param {string} name
 */
function own(holder, name) {
  return holder && Object.hasOwn(holder, name) ? holder[name] : undefined;
}

/**
 * The text with single spaces, and each sign as a hyphen or a plus that touches its number.
 * @param {string} typed
 */
function tidied(typed) {
  const plain = typed.replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize("NFKC"));
  const hyphenated = plain.replace(/[\u2010-\u2015\u2212]/g, "-");
  const text = hyphenated.trim().replace(/\s+/g, " ");
  return text.replace(/([-+]) (?=[0-9])/g, "$1");
}
