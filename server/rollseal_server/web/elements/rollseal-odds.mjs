/** `<rollseal-odds>`: the exact odds of a check, for a page with a form of its own. */

import { fill, h } from "./base/dom.mjs";
import { RollsealElement } from "./base/element.mjs";
import { messageOf } from "./base/feedback.mjs";
import { manifestOf } from "./forms/fields.mjs";
import { drawOdds, headline } from "./reports/odds.mjs";

export class RollsealOdds extends RollsealElement {
  /** @type {import("../client/rollseal.mjs").Check | string | null} */
  #check = null;

  /** A check, or a formula's text. */
  get check() {
    return this.#check;
  }

  set check(check) {
    this.#check = check;
    this.rebuild();
  }

  /**
   * @protected
   * @param {import("./session/session.mjs").Session} session
   * @param {AbortSignal} signal
   */
  async build({ client }, signal) {
    const check = this.#check;
    if (!check) return;
    try {
      const odds = await client.odds(check, { signal });
      const manifest = manifestOf(client.systems, Object(check).kind);
      fill(this, h("p", { class: "rs-headline" }, headline(odds)), drawOdds(odds, manifest));
    } catch (error) {
      if (!signal.aborted) fill(this, h("p", { class: "rs-problem" }, messageOf(error)));
    }
  }
}
