/** `<rollseal-report>`: all that can be known of a receipt, in words for a dispute. */

import { fill, h } from "./base/dom.mjs";
import { RollsealElement } from "./base/element.mjs";
import { text } from "./base/words.mjs";
import { inquire } from "./reports/inquiry.mjs";
import { drawReport } from "./reports/report.mjs";

export class RollsealReport extends RollsealElement {
  /** @type {string | null} */
  receipt = null;
  /** @protected */
  inputs = ["receipt"];

  /** @protected @type {import("./base/element.mjs").Build} */
  async build({ client }, signal) {
    if (!this.receipt) return;
    fill(this, h("p", { class: "rs-empty" }, text("Report.checking")));
    const seat = async () => (client.status === "connected" ? client : null);
    const source = text(client.isCopy ? "Saved.itsKey" : "Report.invitesKey");
    const signer = { key: client.key, source, foreign: false };
    const context = { url: client.url, client, target: "_blank" };
    const report = await drawReport(await inquire(this.receipt, client, seat), signer, context);
    if (!signal.aborted) fill(this, report);
  }
}
