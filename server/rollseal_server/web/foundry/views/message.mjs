/** The box for a formula or a whole message, its variables, and the readings of a refused one. */

import { readingsOf } from "../../elements/forms/messages.mjs";
import { variablesIn } from "../../elements/forms/variables.mjs";
import { messageOf, text } from "../text.mjs";
import { button, element, problem } from "./elements.mjs";

/** @import { Check, Manifest } from "../../client/rollseal.mjs" */
/** @import { Typed } from "../../elements/forms/fields.mjs" */
/** @import { Variable } from "../../elements/forms/variables.mjs" */

const MOST_LINES = 8;

/**
 * @param {Manifest} manifest
 * @param {Typed} given
 * @param {Check | null} partial What is settled. In a call it is null, and no variable is asked for.
 * @returns {import("./fields.mjs").Fields}
 */
export function messageFields({ fields: [{ caption }] }, given, partial) {
  const values = { ...given };
  const box = element("textarea", {
    className: "rollseal-message",
    value: `${partial?.formula ?? given.formula ?? ""}`,
    disabled: !!partial?.formula,
    required: !!partial,
    placeholder: partial ? "" : text("Call.blank"),
    spellcheck: false,
  });
  const grid = element("div", { className: "rollseal-fields" });
  const variables = () => (partial ? variablesIn(box.value, values, Object(partial.data)) : []);

  /** @param {Variable} variable */
  function row({ key, caption, options, fallback, value }) {
    const input = options.length
      ? element("select", {}, ...options.map((label) => new Option(label, label)))
      : element("input", { type: "text", placeholder: fallback });
    const made = element("label", {}, caption, input);
    input.value = value;
    input.oninput = () => {
      values[key] = input.value;
      // A value may bring in other variables, but its own control has to keep the focus.
      const all = variables();
      const at = all.findIndex((each) => each.key === key);
      for (const other of [...grid.children]) if (other !== made) other.remove();
      made.before(...all.slice(0, at).map(row));
      made.after(...all.slice(at + 1).map(row));
    };
    return made;
  }

  function fit() {
    box.rows = Math.min(box.value.split("\n").length, MOST_LINES);
    grid.replaceChildren(...variables().map(row));
  }

  box.oninput = fit;
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) box.form?.requestSubmit();
  };
  fit();
  return {
    rows: [element("label", {}, caption, box), grid],
    typed: () => ({
      ...(!box.disabled && { formula: box.value }),
      ...Object.fromEntries(variables().map(({ key }) => [key, values[key] ?? ""])),
    }),
  };
}

/**
 * Why something was refused, and a button for each thing that it may mean.
 * @param {unknown} error
 * @param {Manifest[]} kinds Those that a reading may be in.
 * @param {(kind: string, formula: string) => void} take
 */
export function refusal(error, kinds, take) {
  const buttons = readingsOf(error).flatMap(({ formula, dialect, meaning }) => {
    const manifest = kinds.find((each) => each.dialect === dialect);
    if (!manifest) return [];
    const made = button("", () => take(manifest.kind, formula));
    const words = manifest.kind === "formula" ? meaning : `${manifest.title}: ${meaning}`;
    made.className = "rollseal-reading";
    made.append(element("code", {}, formula), element("small", {}, words));
    return made;
  });
  if (!buttons.length) return [problem(messageOf(error))];
  return [problem(`${Object(error).plain} ${text("Form.which")}`), ...buttons];
}
