/** Where a roll is made: its character, its check, who may see it, the button, and the odds. */

import { asPicked } from "../shared/messages.mjs";
import { unattended } from "../shared/partial.mjs";
import { field, h, switcher, switchTo } from "./dom.mjs";
import { FieldError, submitting } from "./feedback.mjs";
import { audiencesOf, meaningView } from "./meaning.mjs";
import { oddsView } from "./odds.mjs";
import { remembered } from "./saved-seats.mjs";
import { Sheet } from "./sheet.mjs";
import { Systems } from "./systems.mjs";

/** @import { Check, MacroRoll, Visibility } from "../client/rollseal.mjs" */
/** @import { Typed } from "../shared/forms.mjs" */
/** @import { Room } from "./room.mjs" */

/**
 * @typedef {object} Draft All that the form holds.
 * @property {string} kind
 * @property {Record<string, Typed>} typed By kind.
 * @property {string} actor
 * @property {string} label
 * @property {Visibility} visibility
 *
 * @typedef {{seq: number, check: Check}} Asked The call or the roll that is answered, and its terms.
 *
 * @typedef {object} Series The rolls of one press of the button.
 * @property {number} made
 * @property {number} times How many there are in all.
 * @property {MacroRoll[]} [rolls] Those that are repeated, in their order.
 */

const MOST_TIMES = 20;
const PLAYED = "This roll is blind, so its choices are made for you.";
const DEAD_END = "This roll is blind, so nobody can make any choice that it offers.";

/** It fires "edited" whenever its draft may have changed, and "rolled" after a roll. */
export class Composer extends EventTarget {
  #room;
  #asked;
  #systems;
  #sheet;
  #meaning;
  #odds;
  #audience;
  #label = h("input", { maxlength: 200, placeholder: "Optional" });
  #times = h("input", { type: "number", min: 1, max: MOST_TIMES, value: 1, required: true });
  #blind = h("p", { class: "note", role: "status" });
  #cutShort = h("p", { class: "note", role: "status", hidden: true });
  /** How far a series of rolls has got, in case this tab is reloaded or left. */
  #series;
  #unread;
  /** @type {Series | null} */
  #stopped = null;
  #button = h("button", { class: "primary large" }, "Roll");

  /**
   * @param {Room} room
   * @param {Asked} [asked]
   */
  constructor(room, asked) {
    super();
    const { client, roller } = (this.#room = room);
    this.#asked = asked;
    this.#series = remembered("sessionStorage", client, "series");
    this.#unread = remembered("sessionStorage", client, "unread");
    this.#systems = new Systems(client, { settled: asked?.check });
    this.#sheet = new Sheet(room, this.#systems, {
      draft: () => this.draft,
      fill: (draft) => this.fill(draft),
      ready: () => this.#button.focus(),
    });
    this.#meaning = meaningView(client, this.#systems, () => this.draft.visibility);
    this.#odds = oddsView(client, this.#systems, (signal) => this.#read(signal));
    this.#audience = switcher("Who sees it", audiencesOf(client), () => {});
    this.element = h(
      "form",
      // The editors name their own faults: the browser can't point at a field that is folded away.
      {
        class: "composer stack",
        "aria-label": asked ? "Your answer" : "Make a roll",
        novalidate: true,
        oninput: () => this.#edited(),
        onsubmit: (event) => (event.preventDefault(), this.#submit(() => this.#roll())),
      },
      this.#sheet.shortcuts,
      this.#systems.element,
      this.#meaning.element,
      h(
        "div",
        { class: "fields" },
        field("What for", this.#label),
        field("Character", this.#sheet.actor),
      ),
      h(
        "div",
        { class: "field" },
        h("span", { "aria-hidden": "true" }, "Who sees it"),
        this.#audience,
      ),
      this.#blind,
      !asked && roller.option,
      h("div", { class: "fields with-extra" }, this.#button, !asked && field("Times", this.#times)),
      this.#cutShort,
      roller.waiting(),
      !asked && this.#sheet.saver(this.#label),
      this.#odds.element,
    );
    this.#edited();
  }

  /** @returns {Draft} */
  get draft() {
    const { editors, editor } = this.#systems;
    const chosen = /** @type {HTMLInputElement} */ (this.#audience.querySelector(":checked"));
    return {
      kind: editor.kind(),
      typed: Object.fromEntries([...editors].map(([kind, each]) => [kind, each.typed()])),
      actor: this.#sheet.actor.value.trim(),
      label: this.#label.value.trim(),
      visibility: /** @type {Visibility} */ (chosen.value),
    };
  }

  /** @param {Partial<Draft>} draft */
  fill({ kind, typed = {}, actor, label, visibility }) {
    if (kind) this.#systems.show(kind);
    if (label !== undefined) this.#label.value = label;
    if (visibility) switchTo(this.#audience, visibility);
    if (actor !== undefined) this.#sheet.become(actor);
    for (const [each, texts] of Object.entries(typed)) this.#sheet.write(each, texts);
    this.#edited();
  }

  /** Finish what this tab had under way before it was reloaded. */
  resume() {
    const resumed = this.#room.roller.resume();
    const shown = resumed.map(async (rolling) => this.#room.showOwn(await rolling));
    const [series, unread] = [this.#series.get(), this.#unread.get()];
    if (resumed.length) this.#submit(() => Promise.all(shown));
    else if (unread) {
      this.fill(unread.draft);
      this.#times.value = unread.times;
      return this.#submit(() => this.#roll());
    }
    if (!series) return;
    // Only one roll of a series is ever under way.
    Promise.allSettled(resumed.slice(-1)).then(([last]) => {
      this.#endSeries({ ...series, made: series.made + Number(last?.status === "fulfilled") });
    });
  }

  /**
   * Say so if a series stopped short, and leave the form ready to make the rest.
   * @param {Series} series
   */
  #endSeries(series) {
    if (this.#room.client.status === "closed") return;
    const { made, times, rolls = [] } = series;
    this.#series.set(null);
    this.#stopped = series;
    this.#times.value = `${Math.ceil((times - made) / (rolls.length || 1)) || 1}`;
    this.#cutShort.hidden = made === times;
    this.#cutShort.textContent = `${made} of ${times} made. Press Roll for the other ${times - made}.`;
  }

  /**
   * How many of a message's rolls were made before it stopped short, so that none is made twice.
   * @param {MacroRoll[]} rolls
   */
  #madeOf(rolls) {
    const stopped = this.#stopped;
    this.#stopped = null;
    const isSame = stopped && JSON.stringify(stopped.rolls) === JSON.stringify(rolls);
    return isSame ? stopped.made % rolls.length : 0;
  }

  #edited() {
    const { editor, manifest } = this.#systems;
    const { check, isDeadEnd } = this.#suited({ kind: editor.kind() });
    this.#blind.textContent = isDeadEnd ? DEAD_END : PLAYED;
    this.#blind.hidden = !manifest.has_choices || !(isDeadEnd || check.auto);
    this.#meaning.refresh();
    this.#odds.refresh();
    this.dispatchEvent(new Event("edited"));
  }

  /** @param {AbortSignal} [signal] */
  async #read(signal) {
    const rolls = await this.#systems.editor.read(signal);
    return rolls.map((roll) => ({ ...roll, check: this.#suited(roll.check).check }));
  }

  /** Only the server can read a message, so until it has, the form is what a reload must keep. */
  async #readToRoll() {
    const { roller } = this.#room;
    if (!this.#asked) this.#unread.set({ draft: this.draft, times: this.#times.value });
    try {
      return await roller.wait((signal) => this.#read(signal));
    } finally {
      if (!this.#asked && !roller.isInterrupted) this.#unread.set(null);
    }
  }

  /** @param {Check} check */
  #suited(check) {
    if (this.draft.visibility !== "blind") return { check, isDeadEnd: false };
    return unattended(this.#systems.manifest, check, this.#asked?.check);
  }

  /** @param {() => Promise<unknown>} work */
  #submit(work) {
    const { editor } = this.#systems;
    submitting(this.#button, () => work().catch((error) => Promise.reject(editor.place(error))));
  }

  async #roll() {
    const { actor, label, visibility } = this.draft;
    if (!this.#times.validity.valid) {
      throw new FieldError(this.#times, `Times must be from 1 to ${MOST_TIMES}.`);
    }
    const [repeats, isMessage] = [this.#times.valueAsNumber, !!this.#systems.manifest.dialect];
    const rolls = await this.#readToRoll();
    this.#cutShort.hidden = true;
    const series = { made: this.#madeOf(rolls), times: repeats * rolls.length, rolls };
    try {
      for (; series.made < series.times; series.made++) {
        // A game system's check is read anew, since the roll before may have spent points.
        const roll = (isMessage ? rolls : await this.#read())[series.made % rolls.length];
        const { check, ...about } = asPicked(roll, { label, visibility });
        this.#sheet.keep();
        if (series.times > 1) this.#series.set(series);
        const answers = this.#asked?.seq;
        const entry = await this.#room.roller.roll(check, { ...about, actor, answers });
        this.dispatchEvent(new Event("rolled"));
        this.#room.showOwn(entry);
      }
    } finally {
      if (series.times > 1) this.#endSeries(series);
      this.#cutShort.hidden ||= !series.made; // The refusal says it all.
    }
    // It would not be noticed on the next roll.
    if (this.draft.label === label) this.fill({ label: "" });
  }
}
