/** The part of a roll's form that knows the seat's characters, and its favourite rolls. */

import { MAX_ACTOR } from "../base/values.mjs";
import { isSameName } from "../session/characters.mjs";
import { manifestOf, offered } from "./fields.mjs";
import { h, keyedList } from "../base/dom.mjs";
import { actionButton, complain, toast } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";
import { isQuery } from "./variables.mjs";

/** @import { Favourite } from "../session/characters.mjs" */
/** @import { Typed } from "./fields.mjs" */
/** @import { Draft } from "./roll-form.mjs" */
/**
 * @typedef {object} Form
 * @property {() => Draft} draft
 * @property {(draft: Partial<Draft>) => void} fill
 * @property {HTMLButtonElement} button The one that rolls.
 */

const MOST_NAMES = 8;

export class Sheet {
  actor = h("input", {
    maxlength: MAX_ACTOR,
    placeholder: text("Form.optional"),
    autocomplete: "off",
  });
  /** A button for each character and each favourite. */
  shortcuts = h("div", {
    class: "rs-shortcuts rs-buttons",
    role: "group",
    "aria-label": text("Favourite.all"),
  });
  #showShortcuts = keyedList(
    this.shortcuts,
    (/** @type {string | Favourite} */ each) => JSON.stringify(each),
    (each) =>
      typeof each === "string" ? this.#characterButton(each) : this.#favouriteButtons(each),
  );
  #session;
  #check;
  #form;
  /** @type {Map<string, Typed>} By kind, what the fields held when the roller last left them be. */
  #untouched = new Map();

  /**
   * @param {import("../session/session.mjs").Session} session
   * @param {import("./check-editor.mjs").CheckEditor} check
   * @param {Form} form
   * @param {AbortSignal} signal
   */
  constructor(session, check, form, signal) {
    this.#session = session;
    this.#check = check;
    this.#form = form;
    this.actor.addEventListener("input", () => this.#recall());
    const onKept = () => {
      this.#recall({ onlyPoints: true });
      form.fill({});
    };
    session.on("characters", onKept, signal);
    session.client.addEventListener("table", () => this.#draw(), { signal });
    this.#settle();
    this.#draw();
  }

  /**
   * Take on a character, with their numbers.
   * @param {string} name
   */
  become(name) {
    this.actor.value = name;
    this.#settle();
    this.#recall();
  }

  /**
   * What was saved earlier is written with the points that the character has now.
   * @param {string} kind
   * @param {Typed} typed
   * @param {{isNew: boolean}} options
   */
  write(kind, typed, { isNew }) {
    const left = this.#session.characters.pointsOf(this.actor.value, this.#of(kind));
    const known = Object.fromEntries(Object.entries(left).filter(([, points]) => points));
    this.#check.editorOf(kind)?.write(isNew ? typed : { ...typed, ...known });
    this.#settle();
  }

  /** Remember the numbers with which the character is about to roll. */
  keep() {
    const { characters, client } = this.#session;
    const { editor } = this.#check;
    const { dialect, ...numbers } = editor.typed();
    const manifest = this.#of(dialect ? "formula" : editor.kind());
    characters.keep(this.actor.value.trim(), manifest, numbers, client.head.seq);
    this.#settle();
    this.#session.emit("characters");
  }

  /** @param {HTMLInputElement} box The label's. */
  saver(box) {
    const save = () => {
      const { label, kind, actor, visibility } = this.#form.draft();
      const typed = this.#check.editor.typed();
      if (!label) return complain(box, text("Favourite.unnamed"));
      this.keep();
      this.#session.characters.addFavourite({ label, actor, kind, typed, visibility });
      this.#draw();
      toast(box, text("Favourite.saved"));
    };
    return actionButton(text("Favourite.save"), save, { class: "rs-quiet rs-saver" });
  }

  /** What the roller has typed since the last roll wins over what is remembered. */
  #recall({ onlyPoints = false } = {}) {
    const [{ characters }, name] = [this.#session, this.actor.value];
    for (const [kind, editor] of this.#check.editors) {
      const [now, before] = [editor.typed(), this.#untouched.get(kind) ?? {}];
      const numbers = !onlyPoints && characters.numbersOf(name, this.#of(kind));
      const recalled = Object.entries(numbers || characters.pointsOf(name, this.#of(kind)));
      const taken = Object.fromEntries(recalled.filter(([field]) => now[field] === before[field]));
      editor.write(taken);
      const written = Object.entries(editor.typed()).filter(([field]) => field in taken);
      this.#untouched.set(kind, { ...before, ...Object.fromEntries(written) });
    }
    this.#draw();
  }

  #settle() {
    for (const [kind, editor] of this.#check.editors) this.#untouched.set(kind, editor.typed());
  }

  #draw() {
    const { names, favourites } = this.#session.characters;
    const usable = favourites.filter(({ kind }) => this.#check.editorOf(kind));
    this.#showShortcuts([...names.slice(0, MOST_NAMES).sort(), ...usable]);
  }

  /** @param {string} name */
  #characterButton(name) {
    const isChosen = () => isSameName(name, this.actor.value);
    const onclick = () => this.#form.fill({ actor: isChosen() ? "" : name });
    const element = h("button", { type: "button", onclick }, h("bdi", {}, name));
    return { element, update: () => (element.ariaPressed = `${isChosen()}`) };
  }

  /** @param {Favourite} favourite */
  #favouriteButtons(favourite) {
    const { label, actor, kind, typed, visibility } = favourite;
    const name = actor ? `${label} (${actor})` : label;
    const use = () => {
      this.#form.fill({ kind, typed: { [kind]: typed }, actor, label, visibility });
      const { button } = this.#form;
      button.focus();
      // A query is asked anew each time.
      const isWhole = !Object.keys(typed).some(isQuery);
      if (isWhole && button.closest("rollseal-roller[one-click]")) button.form?.requestSubmit();
    };
    const remove = () => {
      this.#session.characters.removeFavourite(favourite);
      this.#draw();
      this.#form.button.focus();
    };
    const removal = { "aria-label": text("Favourite.remove", { name }) };
    const element = h(
      "span",
      { class: "rs-favourite", "data-tone": "mixed" },
      h("button", { type: "button", onclick: use }, h("bdi", {}, name)),
      actionButton("×", remove, removal),
    );
    return { element };
  }

  /** @param {string} kind */
  #of(kind) {
    const { systems } = this.#session.client;
    return manifestOf(systems, kind) ?? offered(systems)[0];
  }
}
