/** `<rollseal-ledger>`: the whole ledger's audit, and its exports. */

import { RollsealError } from "../client/rollseal.mjs";
import { fill, h } from "./base/dom.mjs";
import { keepFresh, RollsealElement } from "./base/element.mjs";
import { actionButton, messageOf } from "./base/feedback.mjs";
import { sealedPart } from "./base/values.mjs";
import { text } from "./base/words.mjs";
import { drawAudit } from "./reports/audit.mjs";
import { Tally } from "./reports/fairness.mjs";
import { command } from "./reports/report.mjs";

/** @import { Client } from "../client/rollseal.mjs" */

const EXPORT_NAME = "ledger.txt";

export class RollsealLedger extends RollsealElement {
  /** @protected @type {import("./base/element.mjs").Build} */
  build(session, signal) {
    const { client } = session;
    const tally = new Tally(client.seat?.id);
    const audit = h(
      "section",
      { class: "rs-audit rs-panel rs-stack" },
      h("p", {}, text("Ledger.reading")),
    );
    let [reading, tried] = [Promise.resolve(), 0];

    async function readNew() {
      if (tried === client.head.seq) return;
      tried = client.head.seq;
      try {
        const options = { signal: whileConnected(client) };
        for await (const entry of client.history({ after: tally.seq, ...options }))
          tally.add(entry);
        fill(audit, drawAudit(tally, await client.spent(options)));
      } catch (error) {
        const facts = { seq: tally.seq + 1, why: messageOf(error) };
        fill(audit, h("p", { class: "rs-problem" }, text("Ledger.stopped", facts)));
        if (client.status !== "connected") tried = 0;
      }
    }

    // One reading at a time, or two would count the same entries.
    const refresh = keepFresh(this, client, () => (reading = reading.then(readNew)), signal);
    session.on("news", refresh, signal);
    const buttons = [
      actionButton(text("Ledger.spreadsheet"), () => downloadRows(client)),
      actionButton(text("Ledger.receipts"), () => downloadReceipts(client)),
    ];
    const exports = h(
      "section",
      { class: "rs-panel rs-stack" },
      h("h2", {}, text("Ledger.export")),
      h("div", { class: "rs-buttons" }, buttons),
      h("p", { class: "rs-muted" }, text("Ledger.aboutExport")),
      command(`rollseal audit ${EXPORT_NAME} --key ${client.key}`),
    );
    fill(this, audit, exports);
  }
}

/**
 * Requests would otherwise wait for a server that is down, with nothing to show for it.
 * @param {Client} client
 */
function whileConnected(client) {
  const reading = new AbortController();
  const lost = new RollsealError("closed", text("Ledger.unreachable"));
  if (client.status !== "connected") throw lost;
  client.addEventListener("status", () => reading.abort(lost), { once: true });
  return reading.signal;
}

/** @param {Client} client */
async function downloadReceipts(client) {
  const lines = [];
  for await (const { receipt } of client.history({ signal: whileConnected(client) })) {
    lines.push(`${sealedPart(receipt)}\n`);
  }
  save(EXPORT_NAME, lines);
}

/** @param {Client} client */
async function downloadRows(client) {
  save("rolls.csv", [await client.spreadsheet({ open: true, signal: whileConnected(client) })]);
}

/**
 * @param {string} name
 * @param {string[]} lines
 */
function save(name, lines) {
  const href = URL.createObjectURL(new Blob(lines, { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  // Some browsers read the address only after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
