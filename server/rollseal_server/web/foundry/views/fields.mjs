/** The controls for a kind's fields, made from its manifest. */

import { inWords, typedOf, writeField } from "../../elements/forms/fields.mjs";
import { isSettled } from "../../elements/forms/partial.mjs";
import { text } from "../text.mjs";
import { element, note } from "./elements.mjs";
import { messageFields } from "./message.mjs";

/** @import { Check, Field, Manifest } from "../../client/rollseal.mjs" */
/** @import { Typed } from "../../elements/forms/fields.mjs" */

/**
 * @typedef {{input: HTMLInputElement | HTMLSelectElement, read: () => string}} Control
 * @typedef {object} Fields
 * @property {HTMLElement[]} rows
 * @property {() => Typed} typed What is the user's to set. A control is not found by its name,
 *   since a field called `onsubmit` would shadow the form's own.
 */

/**
 * For a roller. What a call or a follow-up has settled is shown, and locked.
 * @param {Manifest} manifest
 * @param {Typed} values
 * @param {Check} [partial]
 */
export function rollersFields(manifest, values, partial = { kind: manifest.kind }) {
  if (manifest.dialect) return messageFields(manifest, values, partial);
  const [given, fixed] = [values, typedOf(manifest, partial)].map(byName);
  return laidOut(manifest.fields, (field) => {
    const isLocked = isSettled(partial, field);
    const made = rollersControl(field, (isLocked ? fixed : given)(field));
    made.input.disabled = isLocked;
    if (isLocked && !isMenu(field)) {
      // "Tough 25" says more than "tough", and a locked control is never read.
      made.input.value =
        field.named.find(({ value }) => value === fixed(field))?.caption ?? fixed(field);
    }
    const [items] = isLocked ? [] : inWords({ ...manifest, fields: [field] }, partial);
    return { ...made, before: !!items && text("Form.settledFirst", { items }) };
  });
}

/**
 * For a GM's call, where a blank leaves the field to the player, as points always are.
 * @param {Manifest} manifest
 * @param {Typed} values
 */
export function callersFields(manifest, values) {
  if (manifest.dialect) return messageFields(manifest, values, null);
  const given = byName(values);
  const theirs = manifest.fields.filter(({ points }) => !points);
  return laidOut(theirs, (field) => callersControl(field, given(field)));
}

/** @param {Manifest[]} kinds */
export function kindMenu(kinds) {
  const options = kinds.map(({ kind, title, dialect }) => {
    const isDialect = dialect && kind !== "formula";
    return new Option(isDialect ? text("Form.dialect", { title }) : title, kind);
  });
  return element("select", {}, ...options);
}

/** @param {[caption: string, input: HTMLElement][]} pairs */
export function labelled(...pairs) {
  const labels = pairs.map(([caption, input]) => element("label", {}, caption, input));
  return element("div", { className: "rollseal-fields" }, ...labels);
}

/**
 * @param {string} caption
 * @param {HTMLElement} box
 */
export function flag(caption, box) {
  return element("label", { className: "rollseal-flag" }, box, caption);
}

/**
 * @param {Field[]} fields
 * @param {(field: Field) => Control & {before?: string | false}} controlFor
 * @returns {Fields}
 */
function laidOut(fields, controlFor) {
  const controls = fields
    .filter(({ type }) => type !== "data")
    .map((field) => ({ field, ...controlFor(field) }));
  const [usual, advanced] = [false, true].map((wanted) => {
    return controls.filter(({ field }) => field.advanced === wanted);
  });
  /** @param {typeof controls} some */
  const grid = (some) => element("div", { className: "rollseal-fields" }, ...some.map(row));
  const open = advanced.some(({ input, read }) => input.disabled || read());
  const more = element("summary", {}, text("Form.more"));
  const own = controls.filter(({ input }) => !input.disabled);
  return {
    rows: [
      grid(usual),
      ...(advanced.length ? [element("details", { open }, more, grid(advanced))] : []),
    ],
    typed: () => Object.fromEntries(own.map(({ field, read }) => [field.names[0], read()])),
  };
}

/** @param {Control & {field: Field, before?: string | false}} control */
function row({ field, input, before }) {
  const caption = field.group ? `${field.group} ${field.caption.toLowerCase()}` : field.caption;
  input.title = input.disabled ? text("Form.settled") : field.help;
  if (input.type === "checkbox") return flag(caption, input);
  const label = element("label", {}, caption, input);
  const hasMenu = input instanceof HTMLInputElement && !input.disabled && field.named.length > 0;
  if (!hasMenu && !before) return label;
  const menu = hasMenu && namedMenu(field, input, caption);
  return element("div", { className: "rollseal-fields" }, label, menu, note(before));
}

/**
 * @param {Field} field
 * @param {string} given
 * @returns {Control}
 */
function rollersControl(field, given) {
  if (field.type === "switch") {
    const input = element("input", { type: "checkbox" });
    input.checked = (given || String(field.default)) === "true";
    return { input, read: () => (input.checked === field.default ? "" : String(input.checked)) };
  }
  // A default is left blank, or it would bring its whole group into the check.
  const fallback = field.default === null ? field.null : writeField(field, field.default);
  const options = optionsOf(field).map(([caption, value]) => {
    return /** @type {const} */ ([caption, value === fallback ? "" : value]);
  });
  if (field.default === null) options.unshift([field.null ?? "", ""]);
  const hint = field.type === "modifiers" ? text("Form.modifiers") : (fallback ?? "");
  const made = isMenu(field) ? menu(options, given) : box(hint, given);
  // A whole group may be left out, so it is for the server to say when half of one is missing.
  made.input.required = field.required && !field.group && field.null === null;
  return made;
}

/**
 * @param {Field} field
 * @param {string} given
 */
function callersControl(field, given) {
  /** @type {[string, string]} */
  const blank = [text("Call.blank"), ""];
  if (field.type === "switch") {
    return menu([blank, [text("Call.yes"), "true"], [text("Call.no"), "false"]], given);
  }
  if (isMenu(field)) return menu([blank, ...optionsOf(field)], given);
  return box(text(field.type === "modifiers" ? "Form.modifiers" : "Call.blank"), given);
}

/**
 * @param {(readonly [caption: string, value: string])[]} options
 * @param {string} given
 * @returns {Control}
 */
function menu(options, given) {
  const input = element("select", {}, ...options.map((each) => new Option(...each)));
  input.value = options.some(([, value]) => value === given) ? given : "";
  return { input, read: () => input.value };
}

/**
 * @param {string} placeholder
 * @param {string} value
 * @returns {Control}
 */
function box(placeholder, value) {
  const input = element("input", { type: "text", placeholder, value });
  return { input, read: () => input.value };
}

/**
 * Offers a field's named values, each with its example. A list gains the one that is picked.
 * @param {Field} field
 * @param {HTMLInputElement} input
 * @param {string} caption
 */
function namedMenu({ type, named }, input, caption) {
  const options = named.map(({ value, caption, help }) => {
    return new Option(help ? text("Form.example", { caption, help }) : caption, `${value}`);
  });
  const first = new Option(text(type === "value" ? "Form.pick" : "Form.add"), "");
  const ariaLabel = text("Form.named", { caption });
  const made = element("select", { ariaLabel }, first, ...options);
  made.oninput = () => {
    const earlier = type === "value" ? "" : input.value.trim();
    input.value = earlier ? `${earlier}, ${made.value}` : made.value;
    made.value = "";
  };
  return made;
}

/** @param {Field} field */
function isMenu({ type, range }) {
  return type === "value" && !range;
}

/** @param {Field} field */
function optionsOf({ named }) {
  return named.map(({ value, caption }) => /** @type {const} */ ([caption, `${value}`]));
}

/**
 * A field may be called anything, `constructor` included.
 * @param {Typed} typed
 * @returns {(field: Field) => string}
 */
function byName(typed) {
  const values = new Map(Object.entries(typed));
  return ({ names }) => values.get(names[0]) ?? "";
}
