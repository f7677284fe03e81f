/** The control for one field of a check, made from its manifest. */

import { fullCaption, readField, writeField } from "./fields.mjs";
import { field, h, tick } from "../base/dom.mjs";
import { text } from "../base/words.mjs";

/** @import { Field } from "../../client/rollseal.mjs" */

/**
 * @typedef {object} Control
 * @property {Field} field
 * @property {HTMLElement[]} elements
 * @property {(HTMLInputElement | HTMLSelectElement)[]} inputs A fault is shown at the last.
 * @property {HTMLElement} [steps] Buttons that add or subtract 1.
 * @property {() => string} typed
 * @property {(text: string) => void} write
 */

/**
 * @param {Field} described
 * @param {boolean} isCall In a call, each field starts blank, which leaves it to the roller.
 * @returns {Control}
 */
export function control(described, isCall) {
  const built =
    described.type === "switch" && !isCall ? tickBox(described) : listAndBox(described, isCall);
  const start = described.initial ?? (described.range ? null : described.default);
  if (!isCall && start !== null) built.write(writeField(described, start));
  return built;
}

/**
 * What is wrong with a number box. The server can't say: the browser withholds what isn't a number.
 * @param {Control} control
 */
export function rangeFault({ field: described, inputs }) {
  if (!described.range || inputs.every(({ validity }) => validity.valid)) return null;
  const [least, most] = described.range;
  return text("Form.range", { name: fullCaption(described), least, most });
}

/** @param {Field} described */
function captionOf(described) {
  return described.advanced ? fullCaption(described) : described.caption;
}

/**
 * @param {Field} described
 * @returns {Control}
 */
function tickBox(described) {
  const box = h("input", { type: "checkbox" });
  return {
    field: described,
    elements: [tick(captionOf(described), box)],
    inputs: [box],
    // A box that is as it would be anyway must not bring its whole group into the check.
    typed: () => (box.checked === described.default ? "" : String(box.checked)),
    write: (typed) => (box.checked = !!(typed ? readField(described, typed) : described.default)),
  };
}

/**
 * A list of the field's names, a box for anything else, or both.
 * @param {Field} described
 * @param {boolean} isCall
 * @returns {Control}
 */
function listAndBox(described, isCall) {
  const { type, range, named } = described;
  const hasList = type === "switch" || (named.length > 0 && type !== "list");
  const list = hasList ? namedList(described, isCall) : null;
  const box = range || type === "text" || type === "list" ? textBox(described, isCall) : null;
  const isEither = type === "value" && list && box;
  if (isEither) {
    // Whichever was used last is meant.
    list.addEventListener("input", () => (box.value = ""));
    box.addEventListener("input", () => (list.selectedIndex = box.value ? -1 : 0));
  }

  /** @param {string} typed */
  function write(typed) {
    const items = type === "modifiers" ? typed.split(",").map((each) => each.trim()) : [typed];
    const isDefault = !isCall && typed === writeField(described, described.default);
    const option = [...(list?.options ?? [])].find(({ value }) => value && items.includes(value));
    if (box) box.value = items.filter((each) => each !== option?.value).join(", ");
    if (list) list.value = isDefault && !box ? "" : (option?.value ?? "");
    if (isEither && box.value) list.selectedIndex = -1;
  }

  const caption = captionOf(described);
  const captions =
    type === "modifiers"
      ? [text("Form.situation"), caption]
      : [caption, list ? text("Form.orNumber") : caption];
  return {
    field: described,
    elements: [list, box].flatMap((each, index) => (each ? field(captions[index], each) : [])),
    steps: type === "modifiers" && box ? steps(box) : undefined,
    inputs: [list, box].filter((each) => each !== null),
    typed: () => [list?.value, box?.value].filter(Boolean).join(","),
    write,
  };
}

/** @param {HTMLInputElement} box It holds modifiers, between commas. */
function steps(box) {
  /** @type {(by: number, caption: string, label: string) => HTMLElement} */
  const button = (by, caption, label) => {
    function onclick() {
      const items = box.value.split(",").flatMap((item) => item.trim() || []);
      const sum = by + (/^[-+]?\d{1,9}$/.test(items.at(-1) ?? "") ? Number(items.pop()) : 0);
      box.value = [...items, ...(sum ? [`${sum > 0 ? "+" : ""}${sum}`] : [])].join(", ");
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }
    return h("button", { type: "button", "aria-label": label, onclick }, caption);
  };
  const buttons = [button(-1, "−1", text("Form.minus")), button(1, "+1", text("Form.plus"))];
  return h("div", { class: "rs-steps" }, buttons);
}

/**
 * Outside a call, the default's value is blank, so that it stays out of the check.
 * @param {Field} described
 * @param {boolean} isCall
 */
function namedList({ type, named, required, group, default: fallback, null: nothing }, isCall) {
  /** @type {(value: unknown, caption: string) => HTMLOptionElement} */
  const option = (value, caption) =>
    h("option", { value: !isCall && value === fallback ? "" : `${value ?? nothing}` }, caption);
  const blank =
    type === "modifiers"
      ? "Form.ordinary"
      : isCall
        ? "Form.open"
        : required && group && "Form.unused";
  return h(
    "select",
    {},
    blank && !(nothing && !isCall) && option("", text(blank)),
    nothing && option(null, nothing),
    type === "switch" && [option(true, text("Form.yes")), option(false, text("Form.no"))],
    named.map(({ value, caption, help }) => option(value, help ? `${caption}: ${help}` : caption)),
  );
}

/**
 * @param {Field} described
 * @param {boolean} isCall
 */
function textBox(described, isCall) {
  const { type, range, named, required, group, help } = described;
  const attributes = { title: help || null, autocomplete: "off" };
  if (type !== "value" || !range) {
    const example =
      type === "modifiers" ? text("Form.modifiers") : named.map((each) => each.value).join(", ");
    return h("input", { ...attributes, placeholder: example });
  }
  const [min, max] = range;
  const blank = isCall ? text("Form.open") : (described.default ?? described.null);
  const placeholder = `${(named.length ? null : blank) ?? text("Form.from", { min, max })}`;
  const isNeeded = required && !group && !named.length && described.null === null && !isCall;
  const limits = { min, max, required: isNeeded && !described.points };
  const offer = described.points && { "data-points": described.points, "data-blank": placeholder };
  return h("input", { ...attributes, type: "number", placeholder, ...limits, ...offer });
}
