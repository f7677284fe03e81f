/** The dialog in which a GM calls for a roll. */

import { partialOf, typedOf } from "../../elements/forms/fields.mjs";
import { systemNamed } from "../core/kinds.mjs";
import { text } from "../text.mjs";
import { element, note } from "./elements.mjs";
import { callersFields, flag, kindMenu, labelled } from "./fields.mjs";
import { refusal } from "./message.mjs";

/** @import { Check, Manifest } from "../../client/rollseal.mjs" */
/** @typedef {{users: string[], label: string, target: number | null, hidden: boolean}} Called */

/**
 * @param {Manifest[]} kinds
 * @param {{id: string, name: string, checked: boolean}[]} users
 * @param {{check: Check, label: string}} start
 * @param {(check: Check, options: Called) => Promise<void>} call
 */
export function callForm(kinds, users, start, call) {
  const boxes = users.map(({ checked }) => element("input", { type: "checkbox", checked }));
  const kind = kindMenu(kinds);
  kind.value = systemNamed(kinds, start.check.kind).kind;
  const manifest = () => systemNamed(kinds, kind.value);
  const label = element("input", { type: "text", value: start.label });
  const hidden = element("input", { type: "checkbox" });
  const target = element("input", { type: "number", step: "1", placeholder: text("Call.none") });
  hidden.oninput = () => (target.required = hidden.checked);

  let fields = callersFields(manifest(), typedOf(manifest(), start.check));
  const rows = element("div", { className: "rollseal-stack" }, ...fields.rows);
  const refused = element("div", { className: "rollseal-odds" });
  /** @param {import("../../elements/forms/fields.mjs").Typed} typed */
  const showFields = (typed) => {
    fields = callersFields(manifest(), typed);
    rows.replaceChildren(...fields.rows);
    refused.replaceChildren();
  };
  kind.oninput = () => showFields({});
  /** @type {(picked: string, formula: string) => void} */
  const take = (picked, formula) => {
    kind.value = picked;
    showFields({ formula });
  };

  const aim = labelled([text("Call.target"), target]);
  aim.append(flag(text("Call.hide"), hidden));
  const submit = element("button", { type: "submit" }, text("Call.submit"));
  const form = element(
    "form",
    { className: "rollseal-stack", autocomplete: "off" },
    element(
      "fieldset",
      { className: "rollseal-users" },
      element("legend", {}, text("Call.users")),
      ...users.map(({ name }, index) => flag(name, boxes[index])),
    ),
    labelled([text("Form.kind"), kind], [text("Form.label"), label]),
    rows,
    aim,
    note(text("Call.advice")),
    refused,
    submit,
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    refused.replaceChildren();
    try {
      await call(partialOf(manifest(), fields.typed()), {
        users: users.filter((_, index) => boxes[index].checked).map(({ id }) => id),
        label: label.value,
        target: target.value ? target.valueAsNumber : null,
        hidden: hidden.checked,
      });
    } catch (error) {
      refused.replaceChildren(...refusal(error, kinds, take));
    }
    submit.disabled = false;
  };
  return form;
}
