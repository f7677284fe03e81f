/** The formula box: its dialect, a tray of dice, its names, and what the server makes of it. */

import { RollsealError } from "../client/rollseal.mjs";
import { completed } from "../shared/partial.mjs";
import { sentenceCase } from "../shared/words.mjs";
import { field, fill, h } from "./dom.mjs";
import { afterTyping, FieldError, messageOf } from "./feedback.mjs";

/** @import { Client, Interpretation } from "../client/rollseal.mjs" */
/** @import { Typed } from "../shared/forms.mjs" */

const COMMON_DICE = [4, 6, 8, 10, 12, 20, 100];
const MOST_NAMES = 20;
/** Labels and comments are matched only so as to be passed over. */
const NAME = /\[\[|\[[^[\]]*\]|#.*|@\{([^{}]+)\}|@([\w.-]+)/g;
/** A comment starts with a sign, or with a word where an operator would have to be. */
const COMMENT = /\[[^[\]]*\]|(\s*[#\\]|(?<=[\w)\]}!%])\s+(?=\p{L}))/gu;

/**
 * @param {Client} client
 * @param {import("./editors.mjs").Purpose} purpose
 * @returns {import("./editors.mjs").Editor}
 */
export function formulaEditor(client, { isCall, settled }) {
  const isLocked = typeof settled?.formula === "string";
  const box = h("input", {
    class: "formula mono",
    value: isLocked && `${settled.formula}`,
    disabled: isLocked,
    placeholder: isCall ? "Up to them" : "2d20kh1 + 5",
    autocapitalize: "off",
    autocomplete: "off",
    spellcheck: "false",
  });
  const dialect = dialectMenu(client, settled?.kind);
  const names = h("div", { class: "fields pairs names" });
  /** @type {Typed} By name, after an "@". */
  const values = {};
  const reading = h("section", { class: "reading stack", "aria-label": "Meaning" });
  const kind = () => dialect.value || "formula";

  /** In a call, the names are the roller's to fill in. */
  function openNames() {
    const found = [...box.value.matchAll(NAME)].flatMap((each) => each[1] ?? each[2] ?? []);
    const open = [...new Set(found)].filter((name) => !Object.hasOwn(settled?.data ?? {}, name));
    return isCall ? [] : open.slice(0, MOST_NAMES);
  }

  /** @param {string} name */
  function nameField(name) {
    const input = h("input", { value: values[`@${name}`], autocomplete: "off" });
    input.addEventListener("input", () => (values[`@${name}`] = input.value));
    return field(`@${name}`, input);
  }

  function read() {
    const formula = box.value.trim();
    if (!formula && isCall) return { kind: kind() };
    if (!formula) throw new FieldError(box, "Write a formula first, or pick a die.");
    const data = openNames().map((name, index) => {
      const text = values[`@${name}`]?.trim().replace("−", "-");
      const input = names.querySelectorAll("input")[index];
      if (!text) throw new FieldError(input, `Give @${name} a value.`);
      return [name, /^[-+]?\d{1,15}$/.test(text) ? Number(text) || 0 : text];
    });
    const check = { kind: kind(), formula, ...(data.length && { data: Object.fromEntries(data) }) };
    return settled ? completed(settled, check) : check;
  }

  /** @param {Typed} typed */
  function write({ formula = box.value, dialect: spoken = dialect.value, ...given }) {
    if (!isLocked) box.value = formula;
    if (!settled) dialect.value = spoken;
    Object.assign(values, given);
    fill(names, openNames().map(nameField));
    interpret();
  }

  /** @param {string} formula */
  function retype(formula) {
    box.value = formula;
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  const interpret = afterTyping(reading, async (signal) => {
    try {
      fill(reading, draw(await client.interpret(read(), { signal }), isLocked ? null : retype));
    } catch (error) {
      // The odds show the same refusal.
      if (!signal.aborted && messageOf(error)) fill(reading);
    }
  });
  const dice = COMMON_DICE.map((sides) => {
    const onclick = () => retype(withDie(box.value, sides));
    return h("button", { type: "button", "aria-label": `Add a d${sides}`, onclick }, `d${sides}`);
  });
  const clear = h("button", { type: "button", class: "quiet", onclick: () => retype("") }, "Clear");
  box.addEventListener("input", () => write({}));
  write({});
  return {
    element: h(
      "div",
      { class: "stack", oninput: interpret },
      h(
        "div",
        { class: "fields with-extra" },
        field("Dice formula", box),
        dialect.length > 1 && field("Dialect", dialect),
      ),
      !isLocked && h("div", { class: "tray" }, dice, clear),
      names,
      reading,
    ),
    kind,
    read,
    typed: () => ({
      ...(!isLocked && { formula: box.value, dialect: kind() }),
      ...Object.fromEntries(openNames().map((name) => [`@${name}`, values[`@${name}`] ?? ""])),
    }),
    write,
    place(error) {
      if (!(error instanceof RollsealError && error.code === "bad_check")) return error;
      const where = error.column === null ? null : excerpt(box.value.trim(), error.column);
      return new FieldError(box, error.plain, where);
    },
  };
}

/**
 * The text around a fault, which is marked, since a caret below it would not wrap on a phone.
 * @param {string} formula
 * @param {number} column
 */
function excerpt(formula, column) {
  const [letters, at] = [[...formula], column - 1];
  const [before, after] = [letters.slice(0, at).slice(-40), letters.slice(column, column + 30)];
  return h("samp", {}, before.join(""), h("mark", {}, letters[at] ?? " "), after.join(""));
}

/**
 * Its values are kinds.
 * @param {Client} client
 * @param {string} [locked]
 */
function dialectMenu(client, locked) {
  const options = client.systems
    .filter(({ dialect }) => dialect)
    .toSorted((a, b) => Number(b.kind === "formula") - Number(a.kind === "formula"))
    .map(({ kind, dialect }) =>
      h("option", { value: kind, selected: kind === locked }, sentenceCase(dialect ?? "")),
    );
  return h("select", { disabled: !!locked }, options);
}

/**
 * @param {Interpretation} interpretation
 * @param {((formula: string) => void) | null} write Null if the formula is not the roller's.
 */
function draw({ meaning, warnings }, write) {
  const notes = warnings.map(({ message, rewrite }) =>
    h(
      "p",
      { class: "note", role: "status" },
      message,
      write &&
        rewrite &&
        h(
          "button",
          { type: "button", onclick: () => write(rewrite) },
          "Use ",
          h("code", {}, rewrite),
        ),
    ),
  );
  return [h("p", { class: "muted" }, meaning), ...notes];
}

/**
 * One more die: "1d6" becomes "2d6", and "1d20" becomes "1d20 + 1d6".
 * @param {string} formula
 * @param {number} sides
 * @returns {string}
 */
function withDie(formula, sides) {
  const text = formula.trim();
  const comment = [...text.matchAll(COMMENT)].find((found) => found[1]);
  if (comment) {
    return `${withDie(text.slice(0, comment.index), sides)} ${text.slice(comment.index).trim()}`;
  }
  const last = new RegExp(`^(|.*\\+\\s*)(\\d*)d${sides}$`).exec(text);
  if (last) return `${last[1]}${Number(last[2] || 1) + 1}d${sides}`;
  if (!text) return `1d${sides}`;
  return /[-+*/(]$/.test(text) ? `${text} 1d${sides}` : `${text} + 1d${sides}`;
}
