/** The buttons above a roll's form: the seat's characters, their skills and their favourite rolls. */

import { nameKey } from "../../client/rollseal.mjs";
import { h, keyedList } from "../base/dom.mjs";
import { actionButton } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";
import { listable, showCharacters, undoLine } from "../seats/characters.mjs";
import { isQuery } from "./variables.mjs";

/** @import { Shortcut } from "../../client/rollseal.mjs" */
/**
 * @typedef {{sort: "skills" | "favourites", actor: string, label: string, saved: Shortcut}} Saved
 * @typedef {Saved | string | null} Item A string is a character's name, and null the list of all.
 */

const MOST_NAMES = 8;

export class Shortcuts {
  #buttons = h("div", {
    class: "rs-shortcuts rs-buttons",
    role: "group",
    "aria-label": text("Favourite.all"),
  });
  #undo = undoLine();
  elements = [this.#buttons, this.#undo.element];
  #show = keyedList(
    this.#buttons,
    (/** @type {Item} */ item) => JSON.stringify(item),
    (item) => {
      if (item === null) return this.#listButton();
      return typeof item === "string" ? this.#characterButton(item) : this.#savedButtons(item);
    },
  );
  #session;
  #check;
  #form;
  #actor;

  /**
   * @param {import("../session/session.mjs").Session} session
   * @param {import("./check-editor.mjs").CheckEditor} check
   * @param {import("./sheet.mjs").Form} form
   * @param {HTMLInputElement} actor
   */
  constructor(session, check, form, actor) {
    this.#session = session;
    this.#check = check;
    this.#form = form;
    this.#actor = actor;
  }

  draw() {
    const { characters } = this.#session;
    const names = characters.own.flatMap(({ name }) => name || []);
    const chosen = characters.named(this.#actor.value);
    /** @type {(sort: Saved["sort"], of: typeof chosen) => Saved[]} */
    const savedBy = (sort, of) =>
      Object.entries(of?.[sort] ?? {}).map(([label, saved]) => {
        return { sort, actor: `${of?.name}`, label, saved };
      });
    const skills = savedBy("skills", chosen).filter(
      ({ saved }) => saved.kind === this.#check.editor.kind(),
    );
    const favourites = [...characters.own]
      .sort((one, other) => one.name.localeCompare(other.name))
      .flatMap((each) => savedBy("favourites", each))
      .filter(({ saved }) => this.#check.editorOf(saved.kind));
    const list = listable(this.#session).length && !this.#check.isAnswer ? [null] : [];
    this.#show([...names.slice(0, MOST_NAMES).sort(), ...list, ...skills, ...favourites]);
  }

  #listButton() {
    const open = () => showCharacters(element, this.#session);
    /** @type {HTMLElement} */
    const element = actionButton(text("Characters.title"), open, { class: "rs-quiet" });
    return { element };
  }

  /** @param {string} name */
  #characterButton(name) {
    const isChosen = () => nameKey(name) === nameKey(this.#actor.value);
    const onclick = () => this.#form.fill({ actor: isChosen() ? "" : name });
    const element = h("button", { type: "button", onclick }, h("bdi", {}, name));
    return { element, update: () => (element.ariaPressed = `${isChosen()}`) };
  }

  /** @param {Saved} item */
  #savedButtons(item) {
    const { sort, actor, label, saved } = item;
    const isSkill = sort === "skills";
    const name = actor && !isSkill ? `${label} (${actor})` : label;
    const use = () => (isSkill ? this.#useSkill(item) : this.#useFavourite(item));
    /** @param {Shortcut | null} shortcut */
    const save = (shortcut) =>
      this.#session.characters.save(actor, { [sort]: { [label]: shortcut } });
    const remove = async () => {
      await save(null);
      this.#undo.offer(name, () => save(saved));
    };
    const element = h(
      "span",
      { class: "rs-favourite", "data-tone": isSkill ? "good" : "mixed" },
      h("button", { type: "button", onclick: use }, h("bdi", {}, name)),
      actionButton("×", remove, { "aria-label": text("Favourite.remove", { name }) }),
    );
    return { element };
  }

  /** @param {Saved} skill */
  #useSkill({ label, saved: { kind, typed } }) {
    const named = !this.#check.isAnswer && { label };
    this.#form.fill({ typed: { [kind]: typed }, ...named }, { isNew: true });
    this.#form.button.focus();
  }

  /** @param {Saved} favourite */
  #useFavourite({ actor, label, saved: { kind, typed, visibility } }) {
    this.#form.fill({ kind, typed: { [kind]: typed }, actor, label, visibility }, { isNew: true });
    const { button } = this.#form;
    button.focus();
    // A query is asked anew each time.
    const isWhole = !Object.keys(typed).some(isQuery);
    if (isWhole && button.closest("rollseal-roller[one-click]")) button.form?.requestSubmit();
  }
}
