/** `<rollseal-ledger>`: the whole ledger's audit, and its exports. */

import { fill, h } from "./base/dom.mjs";
import { keepFresh, RollsealElement } from "./base/element.mjs";
import { actionButton, messageOf } from "./base/feedback.mjs";
import { sealedPart } from "./base/values.mjs";
import { text } from "./base/words.mjs";
import { drawAudit } from "./reports/audit.mjs";
import { Tally } from "./reports/fairness.mjs";
import { command } from "./reports/report.mjs";
import { keepButton, save, whileConnected } from "./reports/saving.mjs";

/** @import { Client, Spent } from "../client/rollseal.mjs" */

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
        const spent = client.isCopy ? [] : await client.spent(options);
        fill(audit, drawAudit(tally, underPresentNames(spent, session.characters)));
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
      !client.isCopy && actionButton(text("Ledger.spreadsheet"), () => downloadRows(client)),
      actionButton(text("Ledger.receipts"), () => downloadReceipts(client)),
    ];
    const exports = h(
      "section",
      { class: "rs-panel rs-stack" },
      h("h2", {}, text("Ledger.export")),
      h("div", { class: "rs-buttons" }, buttons),
      h(
        "p",
        { class: "rs-muted" },
        !client.isCopy && `${text("Ledger.aboutSpreadsheet")} `,
        text("Ledger.aboutExport"),
      ),
      h(
        "details",
        {},
        h("summary", {}, text("Ledger.ownCheck")),
        command(text("Ledger.command"), `audit ${EXPORT_NAME} --key ${client.key}`),
      ),
    );
    const keeping = h(
      "section",
      { class: "rs-panel rs-stack" },
      h("h2", {}, text("Ledger.outlive")),
      h("p", { class: "rs-muted" }, text("Ledger.aboutCopy")),
      h("div", { class: "rs-buttons" }, keepButton(client)),
    );
    fill(this, !client.isCopy && keeping, audit, exports);
  }
}

/**
 * One total for a character who has been renamed, as far as this seat is told of that.
 * @param {Spent[]} spent
 * @param {import("./session/characters.mjs").Characters} characters
 */
function underPresentNames(spent, characters) {
  /** @type {Map<string, Spent>} */
  const totals = new Map();
  for (const each of spent) {
    const actor = characters.presentName(each.actor, each.seat.id);
    const key = JSON.stringify([each.seat.id, actor, each.name]);
    totals.set(key, { ...each, actor, points: each.points + (totals.get(key)?.points ?? 0) });
  }
  return [...totals.values()];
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
