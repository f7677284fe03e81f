/** A saved copy: a table's log, its audit and a verifier, with no server. */

import "../client/elements.mjs";
import { openCopy, parseLink, RollsealError } from "../client/rollseal.mjs";
import { custom, field, fill, h, switcher, switchTo } from "../elements/base/dom.mjs";
import { messageOf } from "../elements/base/feedback.mjs";
import { text } from "../elements/base/words.mjs";
import { inquire } from "../elements/reports/inquiry.mjs";
import { banner, drawReport } from "../elements/reports/report.mjs";
import { progress } from "../elements/reports/saving.mjs";
import { sessionOf } from "../elements/session/session.mjs";
import { fileField, showCheck } from "./checker.mjs";
import { byId } from "./parts.mjs";
import { compare, ledgerIn, says } from "./rewrites.mjs";

/** @import { Client, Saved } from "../client/rollseal.mjs" */

try {
  // The last line is the end of the receipts, so a file that was cut short has no line break there.
  const lines = byId("receipts").textContent;
  if (!lines.endsWith("\n")) throw new RollsealError("malformed", text("Saved.damaged"));
  show(lines.trim().split(/\s+/), JSON.parse(byId("saved").textContent));
} catch {
  fill(byId("main"), h("p", { class: "rs-problem" }, text("Saved.damaged")));
}

/**
 * @param {string[]} receipts
 * @param {Saved} saved
 */
function show(receipts, saved) {
  const client = openCopy(receipts, saved);
  const date = new Date(saved.savedAt).toLocaleDateString(undefined, { dateStyle: "long" });
  byId("title").textContent = saved.table.name;
  byId("subtitle").textContent = text("Saved.by", { name: saved.savedBy, date });
  document.title = `${saved.table.name} · ${document.title}`;

  const views = {
    log: custom("rollseal-log", { client }),
    ledger: custom("rollseal-ledger", { client }),
    verifier: verifier(client, receipts, () => turnTo("verifier")),
  };
  const captions = {
    log: text("Table.rolls"),
    ledger: text("Table.ledger"),
    verifier: text("Saved.verifier"),
  };
  const tabs = switcher(text("Table.view"), captions, turnTo);
  /** @param {string} chosen */
  function turnTo(chosen) {
    for (const [name, view] of Object.entries(views)) view.hidden = name !== chosen;
    switchTo(tabs, chosen);
  }
  turnTo("log");

  const secrets = receipts.filter((receipt) => receipt.includes("~")).length;
  const status = h("p", { id: "audit" }, progress(0, client));
  fill(
    byId("main"),
    secrets > 0 && h("p", { class: "rs-note" }, text("Saved.secrets")),
    h("div", { class: "rs-panel rs-stack" }, status, h("small", {}, text("Saved.trust"))),
    tabs,
    Object.values(views),
  );
  // The audit would keep the latest rolls waiting.
  const session = sessionOf(client);
  session.on("entry", ({ seq }) => seq === client.head.seq && audit(client, status));
  session.on("failure", () => audit(client, status));
}

/**
 * @param {Client} client
 * @param {HTMLElement} status
 */
async function audit(client, status) {
  const bar = h("progress", { max: client.head.seq, "aria-labelledby": status.id });
  status.after(bar);
  let seq = 0;
  try {
    for await ({ seq } of client.history()) {
      if (seq % 100 !== 1) continue;
      [status.textContent, bar.value] = [progress(seq, client), seq];
      // This lets the page be drawn, and used. A hidden one's timers are slowed.
      if (!document.hidden) await new Promise((resolve) => setTimeout(resolve));
    }
    status.textContent = text("Saved.sound", { count: seq });
  } catch (error) {
    status.className = "rs-problem";
    status.textContent = text("Ledger.stopped", { seq: seq + 1, why: messageOf(error) });
  }
  bar.remove();
}

/**
 * @param {Client} client
 * @param {string[]} receipts
 * @param {() => void} bringUp
 */
function verifier(client, receipts, bringUp) {
  const result = h("div", { id: "result" });
  const box = h("textarea", { class: "rs-mono", rows: 4, required: true, spellcheck: "false" });
  /** @param {string} given */
  const verify = (given) => {
    const later = ledgerIn(given);
    if (!later) return showCheck(result, given, () => check(client, receipts, given));
    return showCheck(result, "", async () => banner(await compare(receipts, later, client.key)));
  };

  // A report's links to other entries lead here.
  addEventListener("hashchange", () => {
    if (!location.hash.startsWith("#entry=")) return;
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    bringUp();
    verify(location.hash);
    location.replace("#");
  });
  /** @param {Event} event */
  const onsubmit = (event) => (event.preventDefault(), verify(box.value));
  const form = h(
    "form",
    { class: "rs-panel rs-stack", onsubmit },
    field(text("Verifier.receipt"), box),
    h("button", { class: "rs-primary" }, text("Card.verify")),
    fileField(text("Saved.file"), verify),
    h("small", {}, text("Saved.key"), " ", h("code", {}, client.key)),
  );
  return h("div", { class: "rs-stack" }, result, form);
}

/**
 * @param {Client} client
 * @param {string[]} receipts
 * @param {string} given
 */
async function check(client, receipts, given) {
  const { entry } = parseLink(given);
  if (entry) {
    const [table, seq] = [entry.split("/")[0], Number(entry.split("/")[1])];
    given = receipts[seq - 1];
    if (table !== client.table?.id) return banner(says("unchecked", "otherTable", seq));
    if (!given) return banner(says("unchecked", "beyond", receipts.length));
    const isSame = parseLink(client.shortLink(given)).entry === entry;
    if (!isSame) return banner(says("invalid", "otherLink", seq));
  }
  const signer = { key: client.key, source: text("Saved.itsKey"), foreign: false };
  return drawReport(await inquire(given, client, async () => client), signer, { url: "", client });
}
