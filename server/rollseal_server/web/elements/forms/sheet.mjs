/** The part of a roll's form that knows its character: their numbers, points and shortcuts. */

import { h } from "../base/dom.mjs";
import { actionButton, complain, toast, toastFailure } from "../base/feedback.mjs";
import { MAX_ACTOR, same } from "../base/values.mjs";
import { text } from "../base/words.mjs";
import { manifestOf, offered } from "./fields.mjs";
import { PointsFields } from "./points.mjs";
import {
  blanksForCharacter,
  blanksForHalfGroups,
  freshRoll,
  numbersIn,
  skillIn,
} from "./remembering.mjs";
import { Shortcuts } from "./shortcuts.mjs";

/** @import { Character, Check } from "../../client/rollseal.mjs" */
/** @import { Typed } from "./fields.mjs" */
/** @import { Draft } from "./roll-form.mjs" */
/**
 * @typedef {object} Form
 * @property {() => Draft} draft
 * @property {(draft: Partial<Draft>, options?: {isNew?: boolean}) => void} fill
 * @property {HTMLButtonElement} button The one that rolls.
 * @property {Check} [settled] The terms that it answers.
 */

export class Sheet {
  actor = h("input", {
    maxlength: MAX_ACTOR,
    placeholder: text("Form.optional"),
    autocomplete: "off",
  });
  /** What a blind roll would hold of its character's points, as of the last drawing. */
  blindNote = "";
  #session;
  #check;
  #form;
  #shortcuts;
  #points;
  #skillSaver = h("span");
  /** @type {Map<string, Typed>} By kind, what the fields held when the roller last left them be. */
  #untouched = new Map();
  /** @type {Character["numbers"]} Those of the character's that the form has already had. */
  #recalled = {};
  /** Whether the server was last known to have the character. */
  #isKept = false;
  #hasLoaded = false;
  /** @type {Set<"kind" | "actor" | "typed">} What the form has been given, which is then left be. */
  #given = new Set();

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
    this.#shortcuts = new Shortcuts(session, check, form, this.actor);
    this.#points = new PointsFields(session, this.actor);
    /** They go above the check. */
    this.elements = [...this.#shortcuts.elements, this.#points.element];
    this.actor.addEventListener("input", () => (this.#given.add("actor"), this.#recall()));
    check.element.addEventListener("input", () => this.#given.add("typed"));
    session.on("characters", () => this.#follow(), signal);
    if (session.characters.isLoaded) queueMicrotask(() => this.#follow());
    this.endRoll();
  }

  /** @param {string} kind */
  show(kind) {
    this.#given.add("kind");
    this.#check.show(kind);
  }

  /**
   * Take on a character, with their numbers.
   * @param {string} name
   */
  become(name) {
    this.actor.value = this.#session.characters.presentName(name);
    this.#given.add("actor");
    this.#settle();
    this.#recall();
  }

  /**
   * What belongs to one roll is left out of a form that was saved earlier.
   * @param {string} kind
   * @param {Typed} typed
   * @param {{isNew: boolean}} options
   */
  write(kind, typed, { isNew }) {
    this.#check.editorOf(kind)?.write({ ...typed, ...(!isNew && freshRoll(this.#of(kind))) });
    this.#given.add("typed");
    this.#settle();
  }

  draw() {
    this.#shortcuts.draw();
    this.#points.draw(this.#check.manifest);
    this.#skillSaver.hidden = !!this.#check.manifest.dialect;
    this.#explainOffers();
  }

  /** @param {Check} check */
  withPoints(check) {
    return this.#session.characters.withPoints(check, this.#check.manifest, this.#form.draft());
  }

  /**
   * Have the server keep the numbers with which the character is about to roll. Only a check that
   * takes points waits, to learn what is left.
   * @param {AbortSignal} signal
   */
  async keep(signal) {
    const { characters } = this.#session;
    const [name, manifest] = [this.actor.value.trim(), this.#of(this.#check.editor.kind())];
    const { kind, fields } = manifest;
    this.#points.requireReadable();
    this.#points.settle();
    const typed = numbersIn(manifest, this.#check.editor.typed(), this.#form.settled);
    const [character, [latest]] = [characters.named(name), characters.own];
    const numbers = { ...character?.numbers[kind], ...typed };
    const isKnown = same(Object.entries(character?.numbers ?? {}).at(-1), [kind, numbers]);
    const isWorthKeeping = !!name || Object.keys(typed).length > 0;
    this.#recalled = { ...this.#recalled, [kind]: numbers };
    this.#settle();
    if (isWorthKeeping && !(isKnown && character === latest)) {
      characters.save(name, { numbers: { [kind]: typed } }).catch(toastFailure(this.actor));
    }
    if (fields.some(({ points }) => points)) await characters.refresh(signal);
  }

  /** Clear what belonged to the roll that was just made. */
  endRoll() {
    for (const [kind, editor] of this.#check.editors) {
      const fresh = freshRoll(this.#of(kind));
      editor.write(fresh);
      this.#untouched.set(kind, { ...(this.#untouched.get(kind) ?? editor.typed()), ...fresh });
    }
  }

  /** @param {HTMLInputElement} box The label's. */
  savers(box) {
    /** @param {"skills" | "favourites"} sort */
    const save = async (sort) => {
      const { label, kind, actor, visibility } = this.#form.draft();
      if (!label) return complain(box, text(`Saver.${sort}Unnamed`));
      const [manifest, all] = [this.#of(kind), this.#check.editor.typed()];
      const saved =
        sort === "skills"
          ? { kind, typed: skillIn(manifest, all) }
          : { kind, typed: all, visibility };
      const numbers = { [manifest.kind]: numbersIn(manifest, all) };
      this.#points.settle();
      await this.#session.characters.save(actor, { numbers, [sort]: { [label]: saved } });
      toast(box, text("Favourite.saved"));
    };
    /** @param {"skills" | "favourites"} sort */
    const button = (sort) =>
      actionButton(text(`Saver.${sort}`), () => save(sort), { class: "rs-quiet" });
    this.#skillSaver.append(button("skills"));
    return h("div", { class: "rs-buttons rs-saver" }, button("favourites"), this.#skillSaver);
  }

  /** Say what a roll may spend if its box for that is left blank, and what a blind one holds. */
  #explainOffers() {
    const [{ characters }, { manifest, editor }] = [this.#session, this.#check];
    const { actor, visibility } = this.#form.draft();
    this.blindNote = "";
    for (const box of editor.element.querySelectorAll("input")) {
      const { points: sort, blank = "" } = box.dataset;
      if (!sort) continue;
      box.placeholder = blank;
      if (!characters.named(actor)?.points[sort]) continue;
      const isUnseen = characters.isUnseen(visibility);
      const isSparing = isUnseen && manifest.fields.some(({ costs }) => costs === sort);
      box.placeholder = text(isSparing ? "Points.noneForChoices" : "Points.all");
      const field = `${manifest.fields.find(({ points }) => points === sort)?.caption}`;
      const note = text(isSparing ? "Points.blindOffer" : "Points.blindAll", { sort, field });
      if (isUnseen) this.blindNote = note;
    }
  }

  /** Keep up with the server, which tells of this seat's other devices and of its GM too. */
  #follow() {
    const [{ characters }, name] = [this.#session, this.actor.value];
    const [isFirst, [latest]] = [!this.#hasLoaded, characters.own];
    this.#hasLoaded = true;
    const isBlank = !this.#given.has("actor") && !this.#given.has("typed") && !this.#form.settled;
    if (isFirst && isBlank && latest) {
      const kind = this.#given.has("kind") ? undefined : Object.keys(latest.numbers).at(-1);
      return this.#form.fill({ actor: latest.name, kind });
    }
    if ((isFirst || this.#isKept) && !characters.named(name)) {
      const present = characters.presentName(name);
      this.actor.value = present === name && this.#isKept ? "" : present;
    }
    if (isFirst && this.#given.has("typed")) {
      this.#recalled = characters.named(this.actor.value)?.numbers ?? {};
    }
    this.#recall(this.#recalled);
    this.#form.fill({});
  }

  /**
   * What the roller has typed since the last roll wins over what is remembered.
   * @param {Character["numbers"]} [known] Numbers that are still as these have them are left be.
   */
  #recall(known = {}) {
    const character = this.#session.characters.named(this.actor.value);
    for (const [kind, editor] of this.#check.editors) {
      const kept = character?.numbers[kind];
      if (!kept || same(kept, known[kind])) continue;
      const [manifest, now, before] = [this.#of(kind), editor.typed(), this.#untouched.get(kind)];
      const blanks = known[kind] ? {} : blanksForCharacter(manifest, now);
      const usable = Object.entries({
        ...blanks,
        ...numbersIn(manifest, kept, this.#form.settled),
      });
      const taken = Object.fromEntries(usable.filter(([field]) => now[field] === before?.[field]));
      editor.write({ ...taken, ...blanksForHalfGroups(manifest, taken, now) });
      const written = Object.entries(editor.typed()).filter(([field]) => field in taken);
      this.#untouched.set(kind, { ...before, ...Object.fromEntries(written) });
    }
    [this.#recalled, this.#isKept] = [character?.numbers ?? {}, !!character];
  }

  #settle() {
    for (const [kind, editor] of this.#check.editors) this.#untouched.set(kind, editor.typed());
  }

  /** @param {string} kind Every dialect's numbers are kept as those of "formula". */
  #of(kind) {
    const { systems } = this.#session.client;
    const manifest = manifestOf(systems, kind);
    return manifest && !manifest.dialect ? manifest : offered(systems)[0];
  }
}
