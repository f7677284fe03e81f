/** The part of a roll's form that knows the seat's characters, and its favourite rolls. */

import { manifestOf, offered } from "../shared/forms.mjs";
import { fill, h } from "./dom.mjs";
import { actionButton, complain, toast } from "./feedback.mjs";

/** @import { Favourite } from "../shared/characters.mjs" */
/** @import { Typed } from "../shared/forms.mjs" */
/** @import { Draft } from "./composer.mjs" */
/**
 * @typedef {object} Form
 * @property {() => Draft} draft
 * @property {(draft: Partial<Draft>) => void} fill
 * @property {() => void} ready Called when one more press will roll.
 */

const MOST_NAMES = 8;

export class Sheet {
  actor = h("input", { maxlength: 100, placeholder: "Optional", autocomplete: "off" });
  /** A button for each character and each favourite. */
  shortcuts = h("div", { class: "shortcuts", role: "group", "aria-label": "Shortcuts" });
  #room;
  #systems;
  #form;
  /** @type {Map<string, Typed>} By kind, what the fields held when the roller last left them be. */
  #untouched = new Map();

  /**
   * @param {import("./room.mjs").Room} room
   * @param {import("./systems.mjs").Systems} systems
   * @param {Form} form
   */
  constructor(room, systems, form) {
    this.#room = room;
    this.#systems = systems;
    this.#form = form;
    this.actor.addEventListener("input", () => this.#recall());
    const onKept = () => {
      if (!this.shortcuts.isConnected) return room.events.removeEventListener("characters", onKept);
      this.#recall({ onlyPoints: true });
      form.fill({});
    };
    room.events.addEventListener("characters", onKept);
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
   * Write what was saved earlier, but with the points that the character has now.
   * @param {string} kind
   * @param {Typed} typed
   */
  write(kind, typed) {
    const left = Object.entries(this.#room.characters.pointsOf(this.actor.value, this.#of(kind)));
    const known = Object.fromEntries(left.filter(([, points]) => points));
    this.#systems.editorOf(kind)?.write({ ...typed, ...known });
    this.#settle();
  }

  /** Remember the numbers with which the character is about to roll. */
  keep() {
    const { characters, client, events } = this.#room;
    const { editor } = this.#systems;
    const { dialect, ...numbers } = editor.typed();
    const manifest = this.#of(dialect ? "formula" : editor.kind());
    characters.keep(this.actor.value.trim(), manifest, numbers, client.head.seq);
    this.#settle();
    events.dispatchEvent(new Event("characters"));
  }

  /** @param {HTMLInputElement} label */
  saver(label) {
    const save = () => {
      const { kind, actor, visibility } = this.#form.draft();
      const typed = this.#systems.editor.typed();
      if (!label.value.trim()) return complain(label, "Say what it is for, to name the favourite.");
      this.keep();
      this.#room.characters.addFavourite({
        label: label.value.trim(),
        actor,
        kind,
        typed,
        visibility,
      });
      this.#draw();
      toast("Saved. It is now a button at the top of the form.");
    };
    return actionButton("Save as a favourite", save, { class: "quiet saver" });
  }

  /** What the roller has typed since the last roll wins over what is remembered. */
  #recall({ onlyPoints = false } = {}) {
    const [{ characters }, name] = [this.#room, this.actor.value];
    for (const [kind, editor] of this.#systems.editors) {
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
    for (const [kind, editor] of this.#systems.editors) this.#untouched.set(kind, editor.typed());
  }

  #draw() {
    const { names, favourites } = this.#room.characters;
    const focused = document.activeElement?.closest(".shortcuts button")?.textContent;
    const usable = favourites.filter(({ kind }) => this.#systems.editorOf(kind));
    fill(
      this.shortcuts,
      names
        .slice(0, MOST_NAMES)
        .sort()
        .map((name) => this.#characterButton(name)),
      usable.map((favourite) => this.#favouriteButtons(favourite)),
    );
    const buttons = [...this.shortcuts.querySelectorAll("button")];
    buttons.find(({ textContent }) => textContent === focused)?.focus();
  }

  /** @param {string} name */
  #characterButton(name) {
    const isChosen = name.toLowerCase() === this.actor.value.trim().toLowerCase();
    const onclick = () => this.#form.fill({ actor: isChosen ? "" : name });
    const attributes = { type: "button", "aria-pressed": `${isChosen}`, onclick };
    return h("button", attributes, h("bdi", {}, name));
  }

  /** @param {Favourite} favourite */
  #favouriteButtons(favourite) {
    const { label, actor, kind, typed, visibility } = favourite;
    const caption = actor ? `${label} (${actor})` : label;
    const use = () => {
      this.#form.fill({ kind, typed: { [kind]: typed }, actor, label, visibility });
      this.#form.ready();
    };
    const remove = () => {
      this.#room.characters.removeFavourite(favourite);
      this.#draw();
      this.actor.focus();
    };
    return h(
      "span",
      { class: "favourite" },
      h("button", { type: "button", onclick: use }, h("bdi", {}, caption)),
      h("button", { type: "button", "aria-label": `Remove ${caption}`, onclick: remove }, "×"),
    );
  }

  /** @param {string} kind */
  #of(kind) {
    const { systems } = this.#room.client;
    return manifestOf(systems, kind) ?? offered(systems)[0];
  }
}
