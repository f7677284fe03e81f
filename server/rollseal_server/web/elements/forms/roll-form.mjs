/** A roll's form: its check and its button in plain view, and all else folded away. */

import { nameKey } from "../../client/rollseal.mjs";
import { field, h, switcher, switchTo, tick, uniqueId } from "../base/dom.mjs";
import { emit, made } from "../base/element.mjs";
import { submitting } from "../base/feedback.mjs";
import { MAX_LABEL } from "../base/values.mjs";
import { text } from "../base/words.mjs";
import { CheckEditor } from "./check-editor.mjs";
import { audiencesOf, meaningView } from "./meaning.mjs";
import { asPicked } from "./messages.mjs";
import { oddsView } from "./odds.mjs";
import { unattended } from "./partial.mjs";
import { Series } from "./series.mjs";
import { Sheet } from "./sheet.mjs";

/** @import { Check, Visibility } from "../../client/rollseal.mjs" */
/** @import { Asked } from "../cards/asking.mjs" */
/** @import { Place } from "../cards/entry-card.mjs" */
/** @import { Typed } from "./fields.mjs" */
/**
 * @typedef {object} Draft All that the form holds.
 * @property {string} kind
 * @property {Record<string, Typed>} typed By kind.
 * @property {string} actor
 * @property {string} label
 * @property {Visibility} visibility
 */

/** On a narrower screen, what is seldom needed starts folded away. */
const ROOMY = "(min-width: 56rem)";

export class RollForm {
  /** Called whenever `draft` may have changed. */
  onEdit = () => {};
  #label = h("input", { maxlength: MAX_LABEL, placeholder: text("Form.optional") });
  #cut = h("input", { type: "checkbox" });
  #blind = h("p", { class: "rs-note", role: "status" });
  /** What the button will do, since the fields may be folded or scrolled away. */
  #plan = h("small", { class: "rs-grow", id: uniqueId() });
  #button = h(
    "button",
    { class: "rs-primary rs-large", "aria-describedby": this.#plan.id },
    text("Roller.roll"),
  );
  /** @type {Visibility | null} */
  #fixedVisibility = null;
  #place;
  #asked;
  #check;
  #sheet;
  #series;
  #unread;
  #meaning;
  #odds;
  #audience;

  /**
   * @param {Place} place
   * @param {Asked | null} asked
   * @param {AbortSignal} signal
   */
  constructor(place, asked, signal) {
    const { session, element } = (this.#place = place);
    const { client, rolling } = session;
    const isRoomy = !!element.ownerDocument.defaultView?.matchMedia(ROOMY).matches;
    this.#asked = asked;
    this.#series = new Series(session);
    this.#unread = session.remembered("sessionStorage", "unread");
    this.#check = new CheckEditor(client, { settled: asked?.check }, signal);
    const controls = { draft: () => this.draft, fill: this.fill.bind(this), button: this.#button };
    this.#sheet = new Sheet(session, this.#check, { ...controls, settled: asked?.check }, signal);
    this.#meaning = meaningView(client, this.#check, () => this.draft.visibility);
    this.#odds = oddsView(client, this.#check, (stop) => this.#read(stop), asked?.target);
    this.#odds.element.open = isRoomy;
    const who = text("Roller.audience");
    this.#audience = h(
      "div",
      { class: "rs-field" },
      h("span", { "aria-hidden": "true" }, who),
      switcher(who, audiencesOf(client)),
    );
    this.#cut.checked = rolling.isCut;
    this.#cut.addEventListener("change", () => (rolling.isCut = this.#cut.checked));

    const waiting = h(
      "p",
      { class: "rs-note rs-waiting", hidden: true },
      text("Roller.waiting"),
      h("button", { type: "button", onclick: () => rolling.giveUp() }, text("Roller.giveUp")),
    );
    session.on("change", () => (waiting.hidden = !rolling.isSlow), signal);
    /** It stays under the thumb on a phone. */
    this.dock = h(
      "div",
      { class: "rs-dock rs-stack" },
      h("div", { class: "rs-go" }, this.#plan, this.#button),
      this.#blind,
      this.#series.note,
      waiting,
    );
    this.element = h(
      "form",
      // The editors name their own faults: the browser can't point at a field that is folded away.
      {
        class: "rs-roll-form rs-stack",
        "aria-label": text(asked ? "Roller.answer" : "Roller.form"),
        novalidate: true,
        oninput: () => this.#edited(),
        onsubmit: (event) => (event.preventDefault(), this.#submit(() => this.#roll())),
      },
      h(
        "div",
        { class: "rs-check rs-stack" },
        this.#sheet.elements,
        this.#check.element,
        this.#meaning.element,
        this.#odds.element,
        this.#options(isRoomy || !!asked),
      ),
      this.dock,
    );
  }

  /** @returns {Draft} */
  get draft() {
    const { editors, editor } = this.#check;
    const chosen = /** @type {HTMLInputElement} */ (this.#audience.querySelector(":checked"));
    return {
      kind: editor.kind(),
      typed: Object.fromEntries([...editors].map(([kind, each]) => [kind, each.typed()])),
      actor: this.#sheet.actor.value.trim(),
      label: this.#label.value.trim(),
      visibility: this.#fixedVisibility ?? /** @type {Visibility} */ (chosen.value),
    };
  }

  /**
   * @param {Partial<Draft>} draft
   * @param {{isNew?: boolean}} [options] Otherwise it was saved earlier, for another roll.
   */
  fill({ kind, typed = {}, actor, label, visibility }, { isNew = false } = {}) {
    if (kind) this.#sheet.show(kind);
    if (label !== undefined) this.#label.value = label;
    if (visibility) switchTo(this.#audience, visibility);
    if (actor !== undefined) this.#sheet.become(actor);
    for (const [each, texts] of Object.entries(typed)) this.#sheet.write(each, texts, { isNew });
    this.#edited();
  }

  /** @param {Visibility | null} visibility */
  fixVisibility(visibility) {
    if (visibility === this.#fixedVisibility) return;
    this.#fixedVisibility = visibility;
    this.#audience.hidden = !!visibility;
    this.#edited();
  }

  /** Finish what this tab had under way before it was reloaded. */
  resume() {
    const [resumed, unread] = [this.#place.session.rolling.resume(), this.#unread.get()];
    if (!resumed) return;
    if (unread && !resumed.length) {
      this.fill(unread.draft, { isNew: true });
      this.#series.box.value = unread.times;
      return this.#submit(() => this.#roll());
    }
    const shown = resumed.map(async (rolling) => made(this.#place, await rolling));
    if (shown.length) this.#submit(() => Promise.all(shown));
    this.#series.resume(resumed).then(() => this.#showPlan());
  }

  /** @param {boolean} isOpen */
  #options(isOpen) {
    const cut = tick(text("Roller.cut"), this.#cut);
    cut.title = text("Roller.cutHint");
    const label = field(text("Form.label"), this.#label);
    return h(
      "details",
      { class: "rs-options", open: isOpen },
      h("summary", {}, text("Roller.options")),
      h(
        "div",
        { class: "rs-stack" },
        h("div", { class: "rs-fields" }, label, field(text("Form.actor"), this.#sheet.actor)),
        this.#audience,
        !this.#asked && [
          h(
            "div",
            { class: "rs-fields rs-with-extra" },
            cut,
            field(text("Roller.times"), this.#series.box),
          ),
          this.#sheet.savers(this.#label),
        ],
      ),
    );
  }

  #edited() {
    const { editor, manifest } = this.#check;
    const { check, isDeadEnd } = this.#unattendedIfBlind({ kind: editor.kind() });
    const isUnattended = manifest.has_choices && (isDeadEnd || check.auto);
    const aboutChoices = isUnattended ? text(isDeadEnd ? "Roller.deadEnd" : "Roller.played") : "";
    this.#sheet.draw();
    this.#blind.textContent = `${aboutChoices} ${this.#sheet.blindNote}`.trim();
    this.#blind.hidden = !this.#blind.textContent;
    this.#showPlan();
    this.#meaning.refresh();
    this.#odds.refresh();
    this.onEdit();
  }

  #showPlan() {
    const { client } = this.#place.session;
    const [{ editor, manifest }, { actor, label, visibility }] = [this.#check, this.draft];
    const count = this.#series.box.valueAsNumber;
    const audiences = audiencesOf(client);
    const plan = [
      visibility !== "public" && (audiences[visibility] ?? audiences.gm),
      count > 1 && text("Roller.repeats", { count }),
      actor,
      label,
      manifest.dialect ? editor.typed().formula?.trim() : manifest.title,
    ];
    this.#plan.textContent = plan.filter(Boolean).join(" · ");
  }

  /** @param {AbortSignal} [signal] */
  async #read(signal) {
    const rolls = await this.#check.editor.read(signal);
    return rolls.map(({ check, ...roll }) => {
      return { ...roll, check: this.#sheet.withPoints(this.#unattendedIfBlind(check).check) };
    });
  }

  /** Only the server can read a message, so until it has, the form is what a reload must keep. */
  async #readToRoll() {
    const { rolling } = this.#place.session;
    if (!this.#asked) this.#unread.set({ draft: this.draft, times: this.#series.box.value });
    try {
      return await rolling.wait(async (signal) => {
        await this.#read(signal); // What can't be read is not to be kept.
        await this.#sheet.keep(signal);
        return this.#read(signal);
      });
    } finally {
      if (!this.#asked && !rolling.isInterrupted) this.#unread.set(null);
    }
  }

  /** @param {Check} check */
  #unattendedIfBlind(check) {
    const isUnseen = this.#place.session.characters.isUnseen(this.draft.visibility);
    if (!isUnseen) return { check, isDeadEnd: false };
    return unattended(this.#check.manifest, check, this.#asked?.check);
  }

  /** @param {() => Promise<unknown>} work */
  #submit(work) {
    const { editor } = this.#check;
    submitting(this.#button, () => work().catch((error) => Promise.reject(editor.place(error))));
  }

  async #roll() {
    const { actor: typed, label, visibility } = this.draft;
    const { characters } = this.#place.session;
    // An answer must give its character's name as the call does, though it may since have changed.
    const isMeant = (/** @type {string} */ name) =>
      nameKey(characters.presentName(name)) === nameKey(typed);
    const actor = this.#asked?.characters?.find(isMeant) ?? typed;
    const [repeats, isMessage] = [this.#series.repeats, !!this.#check.manifest.dialect];
    const [rolls, answers] = [await this.#readToRoll(), this.#asked?.seq];
    const making = this.#series.run(rolls, repeats, async (index, isInSeries) => {
      // A game system's check is read anew, since the roll before may have spent points.
      const roll = (isMessage || !isInSeries ? rolls : await this.#readToRoll())[index];
      const { check, ...about } = asPicked(roll, { label, visibility });
      const entry = await this.#place.session.rolling.roll(check, { ...about, actor, answers });
      made(this.#place, entry, { isInSeries });
    });
    await making.finally(() => this.#showPlan());
    // They would not be noticed on the next roll.
    this.#sheet.endRoll();
    this.fill(this.draft.label === label ? { label: "" } : {});
    emit(this.#place.element, "rollseal-done", null);
  }
}
