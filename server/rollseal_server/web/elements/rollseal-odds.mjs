/** `<rollseal-odds>`: the exact odds of a check, for a page with a form of its own. */

import { fill, h } from "./base/dom.mjs";
import { RollsealElement } from "./base/element.mjs";
import { manifestOf } from "./forms/fields.mjs";
import { drawOdds, headline } from "./reports/odds.mjs";

export class RollsealOdds extends RollsealElement {
  /** @type {import("../client/rollseal.mjs").Check | string | null} Or a formula's text. */
  check = null;
  /** @protected */
  inputs = ["check"];

  /** @protected @type {import("./base/element.mjs").Build} */
  async build({ client }, signal) {
    if (!this.check) return;
    const manifest = manifestOf(client.systems, Object(this.check).kind);
    const odds = await client.odds(this.check, { signal });
    fill(this, h("p", { class: "rs-headline" }, headline(odds)), drawOdds(odds, manifest));
  }
}
