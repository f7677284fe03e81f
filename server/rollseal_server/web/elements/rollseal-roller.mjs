/** `<rollseal-roller>`: the form in which a roll is made, with its odds and its result. */

import { h } from "./base/dom.mjs";
import { RollsealElement } from "./base/element.mjs";
import { termsOf } from "./cards/roll-card.mjs";
import { promptsView, resultsView } from "./forms/results.mjs";
import { RollForm } from "./forms/roll-form.mjs";

/** @import { Visibility } from "../client/rollseal.mjs" */
/** @import { Asked } from "./cards/asking.mjs" */
/** @import { Draft } from "./forms/roll-form.mjs" */

export class RollsealRoller extends RollsealElement {
  /** @type {Asked | null} A call or a follow-up to answer, from a `rollseal-answer` event. */
  asked = null;
  /** @protected */
  inputs = ["asked"];
  /** @type {RollForm | null} */
  #form = null;
  /** @type {Partial<Draft> | null} */
  #draft = null;
  /** @type {Visibility | null} */
  #visibility = null;

  /**
   * What the form holds. Setting it fills in the fields that are given.
   * @returns {Partial<Draft>}
   */
  get draft() {
    return this.#form?.draft ?? this.#draft ?? {};
  }

  set draft(draft) {
    this.#draft = draft;
    this.#form?.fill(draft, { isNew: true });
  }

  /** Who sees its rolls, for a page with its own switch for that. The form then has none. */
  get visibility() {
    return this.#visibility;
  }

  set visibility(visibility) {
    this.#visibility = visibility;
    this.#form?.fixVisibility(visibility);
  }

  /** @protected @type {import("./base/element.mjs").Build} */
  build(session, signal) {
    const { asked } = this;
    const place = { session, element: this };
    const form = (this.#form = new RollForm(place, asked, signal));
    const saved = session.remembered("localStorage", "draft");
    form.fixVisibility(this.#visibility);
    const { typed, ...given } = this.#draft ?? {};
    form.fill({ ...(!asked && saved.get()), ...given });
    form.fill({ typed }, { isNew: true });
    signal.addEventListener("abort", () => (this.#form = null));
    if (asked) {
      const terms = [termsOf(asked.check, session.client.systems), asked.about].filter(Boolean);
      this.append(h("p", { class: "rs-muted" }, terms.join(" · ")));
      if (asked.warning) this.append(h("p", { class: "rs-note" }, asked.warning));
    } else {
      form.onEdit = () => saved.set(form.draft);
    }
    this.append(form.element);
    if (asked || this.hasAttribute("form-only")) return;
    form.dock.append(resultsView(place, form.element, signal), promptsView(place, signal));
    session.alerts.placeIn(this, signal);
    form.resume();
  }
}
