/** The boxes that show what a character has left, and set it on the server as it is typed. */

import { nameKey } from "../../client/rollseal.mjs";
import { h, keyedList } from "../base/dom.mjs";
import { FieldError, toastFailure } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";

/** @import { Manifest, Points } from "../../client/rollseal.mjs" */

const MOST_POINTS = 1_000_000;

/**
 * @param {(left: number | null) => Promise<unknown>} save
 * @param {import("../base/dom.mjs").Attributes} [attributes]
 */
export function pointsBox(save, attributes) {
  const bounds = { min: -MOST_POINTS, max: MOST_POINTS };
  const box = h("input", { type: "number", ...bounds, ...attributes, oninput: send });
  const [caption, note] = [h("span"), h("small", { class: "rs-muted" })];
  let [unanswered, kept] = [0, ""];

  async function send() {
    if (!box.validity.valid) return;
    unanswered++;
    await save(box.value ? box.valueAsNumber : null).catch(toastFailure(box));
    unanswered--;
    showKept();
  }

  function showKept() {
    const isBeingTyped = unanswered > 0 || (box.matches(":focus") && !box.validity.valid);
    if (!isBeingTyped && box.value !== kept) box.value = kept;
    box.ariaBusy = unanswered ? "true" : null;
  }

  /**
   * @param {string} words
   * @param {Points} [points]
   */
  function show(words, points) {
    const { left = "", held = 0, unspent = null } = points ?? {};
    [caption.textContent, kept] = [words, `${left}`];
    note.hidden = !held;
    note.textContent = text(unspent === null ? "Points.held" : "Points.unspent", {
      held,
      unspent: unspent ?? 0,
    });
    showKept();
  }

  const label = h("label", { class: "rs-field" }, caption, box);
  return { element: h("div", { class: "rs-points" }, label, note), show };
}

/** A box for each sort of point that a form's game system has, for the form's character. */
export class PointsFields {
  element = h("div", { class: "rs-stack" });
  #showBoxes = keyedList(
    this.element,
    // A number that is still on its way must not show as the next character's.
    (/** @type {string} */ sort) => JSON.stringify([sort, nameKey(this.#actor.value)]),
    (sort) => this.#box(sort),
  );
  /** @type {Map<string, number | null>} What was first typed with no name, which may yet follow. */
  #nameless = new Map();
  #session;
  #actor;

  /**
   * @param {import("../session/session.mjs").Session} session
   * @param {HTMLInputElement} actor
   */
  constructor(session, actor) {
    this.#session = session;
    this.#actor = actor;
    actor.addEventListener("change", () => this.settle());
  }

  /** @param {Manifest} manifest */
  draw({ fields }) {
    const sorts = new Set(fields.flatMap(({ points }) => points ?? []));
    this.element.hidden = !this.#showBoxes([...sorts]).size;
  }

  requireReadable() {
    const box = [...this.element.querySelectorAll("input")].find(({ validity }) => !validity.valid);
    if (box) throw new FieldError(box, text("Points.unreadable"));
  }

  /** Points that were typed before their character's name go to that character. */
  settle() {
    const [{ characters }, name] = [this.#session, this.#actor.value.trim()];
    for (const [sort, left] of nameKey(name) ? this.#nameless : []) {
      if (characters.named(name)?.points[sort]) continue;
      const moves = [
        characters.count({ name: "", sort, left: null }),
        characters.count({ name, sort, left }),
      ];
      Promise.all(moves).catch(toastFailure(this.element));
    }
    this.#nameless.clear();
  }

  /** @param {string} sort */
  #box(sort) {
    const { characters } = this.#session;
    const name = () => this.#actor.value.trim();
    const kept = () => characters.named(name())?.points[sort];
    /** @param {number | null} left */
    const save = (left) => {
      if (!name() && (this.#nameless.has(sort) || !kept())) this.#nameless.set(sort, left);
      return characters.count({ name: name(), sort, left });
    };
    const { element, show } = pointsBox(save, { placeholder: text("Points.uncounted") });
    const update = () =>
      show(text(name() ? "Points.leftOf" : "Points.left", { sort, name: name() }), kept());
    return { element, update };
  }
}
