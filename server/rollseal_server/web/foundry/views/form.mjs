/** The dialog for a roll: a character, a check's fields, and its odds as they are typed. */

import { typedOf } from "../../elements/forms/fields.mjs";
import { isQuery } from "../../elements/forms/variables.mjs";
import { same, sleep } from "../core/helpers.mjs";
import { systemNamed } from "../core/kinds.mjs";
import { text } from "../text.mjs";
import { button, element, note } from "./elements.mjs";
import { kindMenu, labelled, rollersFields } from "./fields.mjs";
import { refusal } from "./message.mjs";
import { oddsView } from "./odds.mjs";

/** @import { Check, MacroRoll, Manifest, Odds } from "../../client/rollseal.mjs" */
/** @import { Characters, Favourite } from "../../elements/session/characters.mjs" */
/** @import { Typed } from "../../elements/forms/fields.mjs" */

/**
 * @typedef {{manifest: Manifest, typed: Typed, actor: string, label: string}} Draft
 *
 * @typedef {object} Start
 * @property {Check} check With no fields, the character's own numbers are filled in.
 * @property {string} actor
 * @property {string} label
 * @property {Check} [partial] What a call or a follow-up has settled.
 * @property {string} [about] Who or what settled it.
 *
 * @typedef {object} Actions
 * @property {(draft: Draft) => Promise<{roll: MacroRoll, odds: Odds}[]>} odds
 * @property {(draft: Draft) => {text: string, mustBeRead: boolean} | null} caution
 * @property {(draft: Draft) => Promise<void>} roll
 * @property {(draft: Draft) => void} favour
 */

const TYPING_MS = 150;

let forms = 0;

export class RollForm {
  #kind;
  #actor;
  #label;
  #rows = element("div", { className: "rollseal-stack" });
  #favourites = element("div", { className: "rollseal-favourites" });
  #caution = element("p", { className: "rollseal-caution" });
  #chances = element("output", { className: "rollseal-odds" });
  #submit = element("button", { type: "submit" }, text("Form.roll"));
  /** @type {() => Typed} */
  #typed = () => ({});
  /** @type {Typed} The points that the character had when the form last looked. */
  #points = {};
  /** Counts the requests for odds, since only the latest may be shown. */
  #asked = 0;
  #kinds;
  #characters;
  #partial;
  #actions;

  /**
   * @param {Manifest[]} kinds
   * @param {Characters} characters
   * @param {Start} start
   * @param {Actions} actions
   */
  constructor(kinds, characters, { check, actor, label, partial, about }, actions) {
    this.#kinds = kinds;
    this.#characters = characters;
    this.#partial = partial;
    this.#actions = actions;

    const names = element("datalist", { id: `rollseal-characters-${++forms}` });
    names.append(...characters.names.map((value) => element("option", { value })));
    this.#actor = element("input", { type: "text", value: actor });
    this.#actor.oninput = () => this.#recallCharacter();
    this.#actor.setAttribute("list", names.id);
    this.#label = element("input", { type: "text", value: label });
    this.#kind = kindMenu(kinds);
    this.#kind.value = systemNamed(kinds, check.kind).kind;
    this.#kind.disabled = !!partial;
    this.#kind.oninput = () => this.#showFields(this.#numbers());

    const favour = button(text("Form.favour"), () => this.#favour());
    this.element = element(
      "form",
      { className: "rollseal-stack", autocomplete: "off", oninput: () => this.#showOdds() },
      partial ? note(about) : this.#favourites,
      labelled(
        [text("Form.actor"), this.#actor],
        [text("Form.kind"), this.#kind],
        [text("Form.label"), this.#label],
      ),
      names,
      this.#rows,
      this.#caution,
      element("div", { className: "rollseal-buttons" }, this.#submit, !partial && favour),
      this.#chances,
    );
    this.element.onsubmit = (event) => {
      event.preventDefault();
      this.#roll();
    };
    // The roll mode is picked, and points are spent, outside this window.
    this.element.onpointerenter = () => {
      if (this.#updatePoints() || this.#showCaution()) this.#showOdds();
    };

    this.#showFavourites();
    const isBare = Object.keys(check).length === 1;
    this.#showFields(isBare ? this.#numbers() : typedOf(this.#manifest, check));
    this.#showOdds();
  }

  get #manifest() {
    return systemNamed(this.#kinds, this.#kind.value);
  }

  /** @returns {Draft} */
  get #draft() {
    const [actor, label] = [this.#actor.value.trim(), this.#label.value];
    return { manifest: this.#manifest, typed: this.#typed(), actor, label };
  }

  get #pointsLeft() {
    return this.#characters.pointsOf(this.#actor.value, this.#manifest);
  }

  /** What is typed stays, but for what is known of this character. Points are never another's. */
  #numbers() {
    const { actor, manifest, typed } = this.#draft;
    const known = this.#characters.numbersOf(actor, manifest);
    return { ...typed, ...(known ?? this.#pointsLeft) };
  }

  #recallCharacter() {
    const numbers = this.#numbers();
    if (!same(numbers, this.#typed())) this.#showFields(numbers);
    this.#points = this.#pointsLeft;
  }

  /**
   * Otherwise a roll would give back what was spent on a card while this dialog was open.
   * @returns {boolean} Whether a field has changed. One that the user has typed in never does.
   */
  #updatePoints() {
    const [typed, before] = [this.#typed(), this.#points];
    const changed = Object.entries(this.#pointsLeft).filter(([name, left]) => {
      return left !== before[name] && typed[name] === before[name];
    });
    if (changed.length) this.#showFields({ ...typed, ...Object.fromEntries(changed) });
    return changed.length > 0;
  }

  /** @param {Typed} values */
  #showFields(values) {
    const { rows, typed } = rollersFields(this.#manifest, values, this.#partial);
    this.#rows.replaceChildren(...rows);
    this.#typed = typed;
    this.#points = this.#pointsLeft;
  }

  /** @returns {boolean} Whether it has changed. */
  #showCaution() {
    const before = this.#caution.textContent;
    this.#caution.textContent = this.#actions.caution(this.#draft)?.text ?? "";
    return this.#caution.textContent !== before;
  }

  async #showOdds() {
    const mine = ++this.#asked;
    this.#showCaution();
    await sleep(TYPING_MS);
    if (mine !== this.#asked) return;
    const shown = this.element.checkValidity()
      ? await this.#actions.odds(this.#draft).then(oddsView, (error) => this.#refusal(error))
      : [element("small", {}, text("Form.incomplete"))];
    if (mine === this.#asked) this.#chances.replaceChildren(...shown);
  }

  async #roll() {
    if (this.#submit.disabled) return;
    this.#updatePoints();
    const draft = this.#draft;
    if (this.#showCaution() && this.#actions.caution(draft)?.mustBeRead) return this.#showOdds();
    this.#submit.disabled = true;
    // Odds that are still on their way must not replace the reason for a refusal.
    this.#asked++;
    await this.#actions.roll(draft).catch((error) => {
      this.#chances.replaceChildren(...this.#refusal(error));
    });
    this.#submit.disabled = false;
  }

  /** @param {unknown} error */
  #refusal(error) {
    // Of an answer, the dialect is locked, and the formula may be.
    const open = this.#partial?.formula ? [] : this.#partial ? [this.#manifest] : this.#kinds;
    return refusal(error, open, (kind, formula) => {
      this.#kind.value = kind;
      this.#showFields({ ...this.#typed(), formula });
      this.#showOdds();
      this.#submit.focus();
    });
  }

  #favour() {
    if (!this.element.reportValidity()) return;
    this.#actions.favour(this.#draft);
    this.#showFavourites();
  }

  #showFavourites() {
    const rows = this.#characters.favourites.flatMap((favourite) => {
      const { actor, label: title, kind } = favourite;
      if (!this.#kinds.some((each) => each.kind === kind)) return [];
      const name = actor ? text("Card.title", { actor, title }) : title;
      const forget = button("×", () => {
        this.#characters.removeFavourite(favourite);
        this.#showFavourites();
      });
      forget.ariaLabel = forget.title = text("Form.forget", { name });
      const roll = button(name, () => this.#rollFavourite(favourite));
      return element("span", {}, roll, forget);
    });
    this.#favourites.replaceChildren(...rows);
  }

  /** @param {Favourite} favourite One with a query waits for its answer. */
  #rollFavourite({ actor, label, kind, typed }) {
    [this.#actor.value, this.#label.value, this.#kind.value] = [actor, label, kind];
    this.#showFields({ ...typed, ...this.#pointsLeft });
    if (Object.keys(typed).some(isQuery)) this.#showOdds();
    else this.element.requestSubmit();
  }
}
