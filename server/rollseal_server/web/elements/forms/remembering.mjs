/** Which of a form's fields go with a character, by what the manifest says that each belongs to. */

import { writeField } from "./fields.mjs";
import { groupsPassedOver } from "./partial.mjs";
import { isQuery } from "./variables.mjs";

/** @import { Check, Field, Manifest } from "../../client/rollseal.mjs" */
/** @import { Typed } from "./fields.mjs" */

/**
 * What a character keeps of some fields. An answer's task is not their usual one.
 * @param {Manifest} manifest
 * @param {Typed} typed
 * @param {Check} [settled] The terms of the call or the follow-up, in an answer.
 */
export function numbersIn(manifest, typed, settled) {
  const passedOver = settled && groupsPassedOver(manifest, settled);
  return only(manifest, typed, (field, value) => {
    if (!passedOver) return field.belongs_to !== "roll";
    return field.belongs_to === "character" && !passedOver.has(`${field.group}`) && !!value;
  });
}

/**
 * Blanks for the fields that only a character fills in, so that none is left from the one before.
 * @param {Manifest} manifest
 * @param {Typed} typed
 */
export function blanksForCharacter(manifest, typed) {
  const blanks = Object.fromEntries(Object.keys(typed).map((name) => [name, ""]));
  return only(
    manifest,
    blanks,
    (field) => field.belongs_to === "character" && field.initial === null,
  );
}

/**
 * What a named skill keeps of them.
 * @param {Manifest} manifest
 * @param {Typed} typed
 */
export function skillIn(manifest, typed) {
  return only(manifest, typed, (field) => field.belongs_to === "character" && !field.advanced);
}

/**
 * The fields that belong to one roll, as a new form has them.
 * @param {Manifest} manifest
 * @returns {Typed}
 */
export function freshRoll({ fields }) {
  /** @param {Field} field */
  const first = (field) =>
    field.points || field.initial === null ? "" : writeField(field, field.initial);
  const own = fields.filter((field) => field.belongs_to === "roll");
  return Object.fromEntries(own.map((field) => [field.names[0], first(field)]));
}

/**
 * Blanks for each group that some numbers would leave incomplete, as a level from an answer does.
 * @param {Manifest} manifest
 * @param {Typed} numbers
 * @param {Typed} typed What the form holds now.
 * @returns {Typed}
 */
export function blanksForHalfGroups({ fields }, numbers, typed) {
  const after = { ...typed, ...numbers };
  const lacking = fields.filter(
    (field) => field.group && field.required && field.null === null && after[field.names[0]] === "",
  );
  const halved = fields.filter(
    ({ group, names }) =>
      Object.hasOwn(numbers, names[0]) && lacking.some((f) => f.group === group),
  );
  return Object.fromEntries(halved.map(({ names }) => [names[0], ""]));
}

/**
 * Modifiers, text and queries are never kept. A formula's names, which are no fields, always are.
 * @param {Manifest} manifest
 * @param {Typed} typed
 * @param {(field: Field, value: string) => boolean} test
 * @returns {Typed}
 */
function only({ fields }, typed, test) {
  const kept = Object.entries(typed).filter(([name, value]) => {
    const field = fields.find(({ names }) => names[0] === name);
    if (!field) return name !== "dialect" && !isQuery(name);
    return field.type !== "modifiers" && field.type !== "text" && test(field, value);
  });
  return Object.fromEntries(kept);
}
