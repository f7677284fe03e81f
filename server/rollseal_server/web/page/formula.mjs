/** The box for a formula or a whole message: its dialect, a tray of dice, and its variables. */

import { RollsealError } from "../client/rollseal.mjs";
import { justThe, messageFor, requireOneFormula, rollsOf } from "../shared/messages.mjs";
import { variablesIn } from "../shared/variables.mjs";
import { sentenceCase } from "../shared/words.mjs";
import { field, fill, h } from "./dom.mjs";
import { FieldError } from "./feedback.mjs";

/** @import { Client, MacroRoll } from "../client/rollseal.mjs" */
/** @import { Typed } from "../shared/forms.mjs" */
/** @import { Variable } from "../shared/variables.mjs" */

const COMMON_DICE = [4, 6, 8, 10, 12, 20, 100];
const MOST_LINES = 8;
/** A comment starts with a sign, or with a word where an operator would have to be. */
const COMMENT = /\[[^[\]]*\]|(\s*(?:#(?!\d*d\d)|\\|\/\/)|(?<=[\w)\]}!%])\s+(?=\p{L}))/gu;
/** Earlier rolls, and this one's command and caption. */
const BEFORE_THE_FORMULA =
  /^(?:.*\n|[^#\\\n]*;)*\s*(?:\/w gm\s+)?(?:[/!]\p{L}+\s*)*(?:\p{L}[^:#[\n]*:\s*)?/iu;

/**
 * @param {Client} client
 * @param {import("./editors.mjs").Purpose} purpose
 * @returns {import("./editors.mjs").Editor}
 */
export function formulaEditor(client, purpose) {
  const { isCall, settled } = purpose;
  const isLocked = typeof settled?.formula === "string";
  const box = h("textarea", {
    class: "formula mono",
    disabled: isLocked,
    placeholder: isCall ? "Up to them" : "2d20kh1 + 5",
    autocapitalize: "off",
    autocomplete: "off",
    spellcheck: "false",
    enterkeyhint: "go",
    onkeydown: submitOnEnter,
  });
  if (isLocked) box.value = `${settled.formula}`;
  const dialect = dialectMenu(client, purpose);
  const names = h("div", { class: "fields pairs names" });
  /** @type {Typed} Those of variables, by their keys. */
  const values = {};
  /** @type {Map<string, {row: HTMLElement, input: HTMLInputElement | HTMLSelectElement}>} */
  let controls = new Map();
  /** @type {{asked: string, rolls: MacroRoll[]} | undefined} Spares a press of Roll the wait. */
  let latest;
  const kind = () => dialect.value || "formula";
  const message = () => ({ kind: dialect.value, typed: { ...values, formula: box.value } });

  /** In a call, they are the roller's to fill in. */
  function variables() {
    return isCall ? [] : variablesIn(box.value, values, Object(settled?.data));
  }

  /** @param {Variable} variable */
  function controlFor({ key, caption, options, fallback, value }) {
    const input = options.length
      ? h("select", {}, ...options.map((label) => h("option", { value: label }, label)))
      : h("input", { placeholder: fallback, autocomplete: "off" });
    input.value = value;
    input.addEventListener("input", () => ((values[key] = input.value), showVariables()));
    return { row: field(caption, input), input };
  }

  /** One value may bring in others, so the control that is being typed in has to stay put. */
  function showVariables() {
    const focused = document.activeElement;
    const kept = new Map([...controls].filter(([, { input }]) => input === focused));
    controls = new Map(
      variables().map((each) => [each.key, kept.get(each.key) ?? controlFor(each)]),
    );
    const rows = [...controls.values()].map(({ row }) => row);
    const at = rows.findIndex((row) => row.contains(focused));
    if (at < 0) return fill(names, rows);
    for (const row of [...names.children]) if (row !== rows[at]) row.remove();
    rows[at].before(...rows.slice(0, at));
    rows[at].after(...rows.slice(at + 1));
  }

  /** @param {AbortSignal} [signal] */
  async function read(signal) {
    const formula = box.value.trim();
    if (isCall) {
      const terms = { kind: kind(), ...(formula && { formula }) };
      await requireOneFormula(client, terms, signal);
      return [justThe(terms)];
    }
    if (!formula) throw new FieldError(box, "Write a formula first, or pick a die.");
    const asked = JSON.stringify(message());
    if (latest?.asked === asked) return latest.rolls;
    const rolls = await rollsOf(client, message(), { settled, signal });
    latest = { asked, rolls };
    return rolls;
  }

  /** @param {Typed} typed */
  function write({ formula = box.value, dialect: spoken = dialect.value, ...given }) {
    if (!isLocked && formula !== box.value) box.value = formula;
    if (!settled) dialect.value = spoken;
    box.rows = Math.min(box.value.split("\n").length, MOST_LINES);
    for (const key of Object.keys(given)) if (given[key] !== values[key]) controls.delete(key);
    Object.assign(values, given);
    showVariables();
  }

  /** @param {Typed} typed */
  function retype(typed) {
    write(typed);
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @param {import("../client/rollseal.mjs").Reading} reading */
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
    const input = blank && controls.get(blank.key)?.input;
    if (input) return new FieldError(input, `Give ${blank.caption} a value.`);
    return new FieldError(box, error.plain, excerpt(letters, at));
  }

  const dice = COMMON_DICE.map((sides) => {
    const onclick = () => retype({ formula: withDie(box.value, sides) });
    return h("button", { type: "button", "aria-label": `Add a d${sides}`, onclick }, `d${sides}`);
  });
  const onclick = () => retype({ formula: "" });
  const clear = h("button", { type: "button", class: "quiet", onclick }, "Clear");
  box.addEventListener("input", () => write({}));
  write({});
  return {
    element: h(
      "div",
      { class: "stack" },
      h(
        "div",
        { class: "fields with-extra" },
        field("Dice formula", box),
        field("Dialect", dialect),
      ),
      !isLocked && h("div", { class: "tray" }, dice, clear),
      names,
    ),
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
 * As in a chat, Shift makes it a new line. It is a click, so that a double press is one.
 * @param {KeyboardEvent & {target: HTMLTextAreaElement}} event
 */
function submitOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  const button = event.target.form?.querySelector("button:not([type=button])");
  if (!event.repeat && button instanceof HTMLElement) button.click();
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
 * Its values are kinds. A call has to name one, and its answers keep to that.
 * @param {Client} client
 * @param {import("./editors.mjs").Purpose} purpose
 */
function dialectMenu(client, { isCall, settled }) {
  const options = client.systems
    .filter(({ dialect }) => dialect)
    .toSorted((a, b) => Number(b.kind === "formula") - Number(a.kind === "formula"))
    .map(({ kind, dialect }) =>
      h("option", { value: kind, selected: kind === settled?.kind }, sentenceCase(dialect ?? "")),
    );
  const any = !isCall && !settled && h("option", { value: "" }, "Any");
  return h("select", { disabled: !!settled }, any, options);
}

/**
 * One more die in the last roll: "1d6" becomes "2d6", and "1d20" becomes "1d20 + 1d6".
 * @param {string} message
 * @param {number} sides
 * @returns {string}
 */
function withDie(message, sides) {
  const [before] = BEFORE_THE_FORMULA.exec(message) ?? [""];
  const text = message.slice(before.length).trim();
  const comment = [...text.matchAll(COMMENT)].find((found) => found[1]);
  const formula = plusDie(text.slice(0, comment?.index), sides);
  const gap = /\p{L}$/u.test(before) ? " " : "";
  return `${before}${gap}${formula}${comment ? ` ${text.slice(comment.index).trim()}` : ""}`;
}

/**
 * @param {string} formula
 * @param {number} sides
 */
function plusDie(formula, sides) {
  const last = new RegExp(`^(|.*[+#]\\s*)(\\d*)d${sides}$`).exec(formula);
  if (last) return `${last[1]}${Number(last[2] || 1) + 1}d${sides}`;
  if (!formula) return `1d${sides}`;
  return /[-+*/(]$/.test(formula) ? `${formula} 1d${sides}` : `${formula} + 1d${sides}`;
}
