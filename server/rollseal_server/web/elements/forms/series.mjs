/** The rolls of one press of the button, of which none is lost or made twice by a reload. */

import { h } from "../base/dom.mjs";
import { FieldError } from "../base/feedback.mjs";
import { same } from "../base/values.mjs";
import { text } from "../base/words.mjs";

/** @import { Entry, MacroRoll } from "../../client/rollseal.mjs" */
/**
 * @typedef {object} Progress
 * @property {number} made
 * @property {number} times How many there are in all.
 * @property {MacroRoll[]} [rolls] Those that are repeated, in their order.
 */

const MOST_TIMES = 20;

export class Series {
  box = h("input", { type: "number", min: 1, max: MOST_TIMES, value: 1, required: true });
  note = h("p", { class: "rs-note", role: "status", hidden: true });
  /** @type {Progress | null} */
  #stopped = null;
  #client;
  #saved;

  /** @param {import("../session/session.mjs").Session} session */
  constructor(session) {
    this.#client = session.client;
    this.#saved = session.remembered("sessionStorage", "series");
  }

  get repeats() {
    if (this.box.validity.valid) return this.box.valueAsNumber;
    throw new FieldError(this.box, text("Roller.badTimes", { most: MOST_TIMES }));
  }

  /**
   * @param {MacroRoll[]} rolls
   * @param {number} repeats
   * @param {(index: number, isInSeries: boolean) => Promise<void>} make Makes one of `rolls`.
   */
  async run(rolls, repeats, make) {
    const isSame = same(this.#stopped?.rolls, rolls);
    const first = isSame && this.#stopped ? this.#stopped.made % rolls.length : 0;
    const progress = { made: first, times: repeats * rolls.length, rolls };
    [this.#stopped, this.note.hidden] = [null, true];
    try {
      for (; progress.made < progress.times; progress.made++) {
        if (progress.times > 1) this.#saved.set(progress);
        await make(progress.made % rolls.length, progress.made > first);
      }
    } finally {
      if (progress.times > 1) this.#end(progress);
      this.note.hidden ||= !progress.made; // The refusal says it all.
    }
  }

  /**
   * @param {Promise<Entry>[]} resumed The rolls that were under way at a reload.
   * @returns {Promise<MacroRoll[] | undefined>} Those of the series that it interrupted, if any.
   */
  async resume(resumed) {
    const progress = this.#saved.get();
    if (!progress) return;
    // Only one roll of a series is ever under way.
    const [last] = await Promise.allSettled(resumed.slice(-1));
    this.#end({ ...progress, made: progress.made + Number(last?.status === "fulfilled") });
    return progress.rolls;
  }

  /**
   * Say so if it stopped short, and leave the form ready to make the rest.
   * @param {Progress} progress
   */
  #end(progress) {
    if (this.#client.status === "closed") return;
    const { made, times, rolls = [] } = (this.#stopped = progress);
    this.#saved.set(null);
    this.box.value = `${Math.ceil((times - made) / (rolls.length || 1)) || 1}`;
    this.note.hidden = made === times;
    this.note.textContent = text("Roller.cutShort", { made, times, rest: times - made });
  }
}
