/** The controls in which a check is written, for a game system that is not a formula. */

import { RollsealError } from "../../client/rollseal.mjs";
import { checkOf, partialOf, readField, typedOf } from "./fields.mjs";
import { plainRoll } from "./messages.mjs";
import { completed, groupsPassedOver, isSettled } from "./partial.mjs";
import { control, rangeFault } from "./controls.mjs";
import { h, tick } from "../base/dom.mjs";
import { FieldError, messageOf } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";

/** @import { Check, MacroRoll, Manifest, Reading } from "../../client/rollseal.mjs" */
/** @import { Typed } from "./fields.mjs" */
/** @import { Control } from "./controls.mjs" */

/**
 * @typedef {object} Editor
 * @property {HTMLElement} element
 * @property {HTMLElement} [menu] It goes beside the choice of game system.
 * @property {() => string} kind
 * @property {(signal?: AbortSignal) => Promise<MacroRoll[]>} read Only a message has several.
 *   It throws for a field that can't be read.
 * @property {() => Typed} typed All that is not locked.
 * @property {(typed: Typed) => void} write Fields that it doesn't name stay as they are.
 * @property {(error: unknown) => unknown} place A refusal of the check, as a `FieldError` at
 *   the control to blame. Any other error is given back.
 * @property {(reading: Reading) => Promise<void>} [take] Write a reading in place of a refused text.
 *
 * @typedef {object} Purpose Without either, it is for a whole check.
 * @property {boolean} [isCall] It is for the terms of a call, so any field may be left blank.
 * @property {Check} [settled] It is for an answer to these terms, which are locked.
 */

/**
 * @param {Manifest} manifest
 * @param {Purpose} purpose
 * @returns {Editor}
 */
export function systemEditor(manifest, { isCall = false, settled = { kind: manifest.kind } }) {
  const fields = manifest.fields.filter(({ type }) => type !== "data");
  const controls = fields.map((field) => control(field, isCall));
  const open = controls.filter(({ field }) => !isSettled(settled, field));
  const [given, locked] = [typedOf(manifest, settled), /** @type {Typed} */ ({})];
  for (const { field, inputs, write } of controls.filter((each) => !open.includes(each))) {
    write((locked[field.names[0]] = given[field.names[0]] ?? ""));
    for (const input of inputs) input.disabled = true;
  }

  /** Such a group is no part of the check, whatever it holds, until its box is ticked. */
  const extras = new Map(
    [...groupsPassedOver(manifest, settled)].map((group) => [group, optIn(group, controls)]),
  );
  const inUse = () => open.filter(({ field }) => extras.get(`${field.group}`)?.checked ?? true);

  const advanced = controls.flatMap(({ field, elements }) => (field.advanced ? elements : []));
  const pairs = h("div", { class: "rs-fields rs-pairs" }, advanced);
  const more = h("details", {}, h("summary", {}, text("Form.more")), pairs);
  const element = h(
    "div",
    { class: "rs-stack" },
    rows(
      controls.filter(({ field }) => !field.advanced),
      extras,
    ),
    advanced.length > 0 && more,
  );

  const typed = () =>
    Object.fromEntries(inUse().map((each) => [each.field.names[0], each.typed()]));

  /** @param {Typed} texts */
  function write(texts) {
    for (const each of open.filter(({ field }) => Object.hasOwn(texts, field.names[0]))) {
      each.write(texts[each.field.names[0]]);
      // What the roller didn't type just now must not act unseen.
      if (each.field.advanced && each.typed()) more.open = true;
    }
  }

  async function read() {
    inUse().forEach(requireReadable);
    if (isCall) return [plainRoll(partialOf(manifest, typed()))];
    return [plainRoll(completed(settled, checkOf(manifest, { ...typed(), ...locked })))];
  }

  /** @param {unknown} error */
  function place(error) {
    if (!(error instanceof RollsealError && error.field?.startsWith("check."))) return error;
    // The path may end at a field's group, or go on to one of its items.
    const names = error.field.split(/[.[]/).slice(1);
    const faulty = controls.find(({ field }) =>
      field.path.every((name, depth) => name === (names[depth] ?? name)),
    );
    return faulty ? faultAt(faulty, error.plain) : error;
  }

  return { element, kind: () => manifest.kind, read, typed, write, place };
}

/**
 * A box that shows a group's controls while it is ticked.
 * @param {string} group
 * @param {Control[]} controls
 */
function optIn(group, controls) {
  const box = h("input", { type: "checkbox" });
  const own = controls.flatMap(({ field, elements }) => (field.group === group ? elements : []));
  const show = () => own.forEach((element) => (element.hidden = !box.checked));
  box.addEventListener("input", show);
  show();
  return box;
}

/** @param {Control} control */
function requireReadable(control) {
  const fault = rangeFault(control);
  if (fault) throw faultAt(control, fault);
  try {
    readField(control.field, control.typed());
  } catch (error) {
    throw faultAt(control, messageOf(error));
  }
}

/**
 * @param {Control} control
 * @param {string} message
 */
function faultAt({ inputs }, message) {
  return new FieldError(inputs[inputs.length - 1], message);
}

/**
 * A group is a row under its caption. Other numbers share a row, and any wider control has its own.
 * @param {Control[]} controls
 * @param {Map<string, HTMLInputElement>} extras By a group's caption, the box that adds it.
 */
function rows(controls, extras) {
  /** @type {(control: Control) => string | object} */
  const rowOf = ({ field }) =>
    field.group ?? (field.type === "value" && !field.named.length ? "" : field);
  /** @type {Control[][]} */
  const runs = [];
  for (const control of controls) {
    const run = runs.at(-1);
    if (run && rowOf(run[0]) === rowOf(control)) run.push(control);
    else runs.push([control]);
  }
  return runs.map((run) => {
    const [{ field, steps }, boxes] = [run[0], run.flatMap(({ elements }) => elements)];
    const row = h("div", { class: steps ? "rs-fields rs-with-steps" : "rs-fields" }, boxes, steps);
    const { group } = field;
    if (!group) return row;
    const box = extras.get(group);
    const caption = box ? tick(text("Call.alsoUse", { group }), box) : group;
    return h("fieldset", {}, h("legend", {}, caption), row);
  });
}
