/** The box for a formula or a whole message: its dialect, a tray of keys, and its variables. */

import { RollsealError } from "../../client/rollseal.mjs";
import { field, h, keyedList } from "../base/dom.mjs";
import { FieldError } from "../base/feedback.mjs";
import { sentenceCase, text } from "../base/words.mjs";
import { edgeOf, withBonus, withDie, withEdge } from "./formula-keys.mjs";
import { plainRoll, messageFor, requireOneFormula, rollsOf } from "./messages.mjs";
import { variablesIn } from "./variables.mjs";

/** @import { Client, MacroRoll, Reading } from "../../client/rollseal.mjs" */
/** @import { Typed } from "./fields.mjs" */
/** @import { Editor, Purpose } from "./system-editor.mjs" */
/** @import { Variable } from "./variables.mjs" */

const COMMON_DICE = [4, 6, 8, 10, 12, 20, 100];
const EDGES = /** @type {const} */ (["advantage", "disadvantage"]);
const MOST_LINES = 8;

/**
 * @param {Client} client
 * @param {Purpose} purpose
 * @returns {Editor}
 */
export function formulaEditor(client, purpose) {
  const { isCall, settled } = purpose;
  const isLocked = typeof settled?.formula === "string";
  const box = h("textarea", {
    class: "rs-formula",
    disabled: isLocked,
    "aria-label": text("Formula.box"),
    placeholder: text(isCall ? "Form.open" : "Formula.hint"),
    autocapitalize: "off",
    autocomplete: "off",
    spellcheck: "false",
    enterkeyhint: "go",
    onkeydown: submitOnEnter,
  });
  if (isLocked) box.value = `${settled.formula}`;
  const dialect = dialectMenu(client, purpose);
  const keys = tray(box, (formula) => retype({ formula }));
  const names = h("div", { class: "rs-fields rs-pairs rs-names" });
  const showVariables = keyedList(names, ({ key, options }) => `${key} ${options}`, variableRow);
  /** @type {Typed} Those of variables, by their keys. */
  const values = {};
  /** @type {{asked: string, rolls: MacroRoll[]} | undefined} Spares a press of Roll the wait. */
  let latest;
  const kind = () => dialect.value || "formula";
  const message = () => ({ kind: dialect.value, typed: { ...values, formula: box.value } });

  /** The formula's variables. In a call there are none: they are the roller's to fill in. */
  function variables() {
    return isCall ? [] : variablesIn(box.value, values, Object(settled?.data));
  }

  /** @param {Variable} variable */
  function variableRow({ key, caption, options, fallback, value }) {
    const input = options.length
      ? h("select", {}, ...options.map((label) => h("option", { value: label }, label)))
      : h("input", { value, placeholder: fallback, autocomplete: "off" });
    input.name = key;
    // One value may bring in others.
    input.addEventListener("input", () => write({ [key]: input.value }));
    /** @param {Variable} now */
    function update({ value }) {
      if (values[key] !== input.value) input.value = value;
    }
    return { element: field(caption, input), update };
  }

  /** @param {AbortSignal} [signal] */
  async function read(signal) {
    const formula = box.value.trim();
    if (isCall) {
      const terms = { kind: kind(), ...(formula && { formula }) };
      await requireOneFormula(client, terms, signal);
      return [plainRoll(terms)];
    }
    if (!formula) throw new FieldError(box, text("Formula.blank"));
    const asked = JSON.stringify([message(), client.table?.dialect]);
    if (latest?.asked === asked) return latest.rolls;
    const rolls = await rollsOf(client, message(), { settled, signal });
    latest = { asked, rolls };
    return rolls;
  }

  /** @param {Typed} typed */
  function write({ formula = box.value, dialect: spoken = dialect.value, ...given }) {
    if (!isLocked && formula !== box.value) box.value = formula;
    if (!settled) dialect.value = spoken;
    const [any, usual] = [dialect.querySelector("[value='']"), client.table?.dialect];
    if (any)
      any.textContent = usual
        ? text("Formula.usual", { dialect: sentenceCase(usual) })
        : text("Formula.any");
    box.rows = Math.min(box.value.split("\n").length, MOST_LINES);
    Object.assign(values, given);
    showVariables(variables());
    keys.refresh();
  }

  /** @param {Typed} typed */
  function retype(typed) {
    write(typed);
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @param {Reading} reading */
  async function take(reading) {
    const { kind: spoken = "", typed } = await messageFor(client, message(), reading);
    retype({ formula: typed.formula, dialect: spoken });
    box.focus();
  }

  /** @param {unknown} error */
  function place(error) {
    if (!(error instanceof RollsealError && error.code === "bad_check")) return error;
    const [letters, all, at] = [[...box.value.trim()], variables(), (error.column ?? 0) - 1];
    // The server counts columns with such values written out.
    const isAsTyped = all.every(({ spelling, value }) => !(spelling[1] === "{" && isNaN(+value)));
    if (at < 0 || !isAsTyped) return new FieldError(box, error.plain);
    const rest = letters.slice(at).join("");
    const blank = all.find(({ spelling, value }) => !value && rest.startsWith(spelling));
    const input = [...names.querySelectorAll("input")].find(({ name }) => name === blank?.key);
    if (!blank || !input) return new FieldError(box, error.plain, excerpt(letters, at));
    return new FieldError(input, text("Formula.unset", { name: blank.caption }));
  }

  box.addEventListener("input", () => write({}));
  write({});
  return {
    element: h("div", { class: "rs-stack" }, box, !isLocked && keys.element, names),
    menu: field(text("Formula.dialect"), dialect),
    kind,
    read,
    typed: () => ({
      ...(!isLocked && { formula: box.value, dialect: dialect.value }),
      ...Object.fromEntries(variables().map(({ key }) => [key, values[key] ?? ""])),
    }),
    write,
    place,
    take: isLocked ? undefined : take,
  };
}

/**
 * @param {HTMLTextAreaElement} box
 * @param {(message: string) => void} retype
 */
function tray(box, retype) {
  /** @type {(caption: string, label: string, edit: (message: string) => string) => HTMLButtonElement} */
  const key = (caption, label, edit) => {
    const onclick = () => retype(edit(box.value));
    return h("button", { type: "button", "aria-label": label, title: label, onclick }, caption);
  };
  const dice = COMMON_DICE.map((sides) =>
    key(`d${sides}`, text("Formula.addDie", { sides }), (message) => withDie(message, sides)),
  );
  const edges = EDGES.map((edge) =>
    key(text(`Formula.${edge}Key`), text(`Formula.${edge}`), (message) => withEdge(message, edge)),
  );
  const bonuses = [
    key("−1", text("Form.minus"), (message) => withBonus(message, -1)),
    key("+1", text("Form.plus"), (message) => withBonus(message, 1)),
  ];
  const clear = key(text("Formula.clear"), text("Formula.clear"), () => "");

  function refresh() {
    const given = edgeOf(box.value);
    for (const [index, button] of edges.entries()) {
      button.ariaPressed = `${given === EDGES[index]}`;
      button.disabled = given === null;
    }
  }

  return { element: h("div", { class: "rs-tray" }, dice, edges, bonuses, clear), refresh };
}

/**
 * Have Enter click the form's button, and Shift-Enter make a new line. It is a click, so that a
 * double press is one.
 * @param {KeyboardEvent & {target: HTMLTextAreaElement}} event
 */
function submitOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  const button = event.target.form?.querySelector("button:not([type=button])");
  if (!event.repeat) /** @type {HTMLElement | null} */ (button)?.click();
}

/**
 * The text around a fault, which is marked, since a caret below it would not wrap on a phone.
 * @param {string[]} letters
 * @param {number} at
 */
function excerpt(letters, at) {
  const [before, after] = [letters.slice(0, at).slice(-40), letters.slice(at + 1, at + 31)];
  return h("samp", {}, before.join(""), h("mark", {}, letters[at] ?? " "), after.join(""));
}

/**
 * The menu of dialects, whose values are kinds. A call has to name one, and its answers keep to
 * that.
 * @param {Client} client
 * @param {Purpose} purpose
 */
function dialectMenu(client, { isCall, settled }) {
  const options = client.systems
    .filter(({ dialect }) => dialect)
    .toSorted((a, b) => Number(b.kind === "formula") - Number(a.kind === "formula"))
    .map(({ kind, dialect }) => {
      const selected = isCall ? dialect === client.table?.dialect : kind === settled?.kind;
      return h("option", { value: kind, selected }, sentenceCase(dialect ?? ""));
    });
  const any = !isCall && !settled && h("option", { value: "" });
  return h("select", { disabled: !!settled }, any, options);
}
