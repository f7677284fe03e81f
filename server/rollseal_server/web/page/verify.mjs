/** The verifier page. It needs no seat, but sees more with one that this browser has. */

import { connect, fetchKey, parseKey, parseLink, RollsealError } from "../client/rollseal.mjs";
import { field, fill, h } from "../elements/base/dom.mjs";
import { prepareForNotices } from "../elements/base/feedback.mjs";
import { text } from "../elements/base/words.mjs";
import { alone, inquire, lookUp, PATIENCE_MS } from "../elements/reports/inquiry.mjs";
import { banner, drawReport } from "../elements/reports/report.mjs";
import { lastingStorage } from "../elements/session/storage.mjs";
import { fileField, showCheck } from "./checker.mjs";
import { showTitles, showWaysOut } from "./masthead.mjs";
import { byId } from "./parts.mjs";
import { HOME, savedSeats } from "./saved-seats.mjs";

/** @import { Client } from "../client/rollseal.mjs" */

const code = { class: "rs-mono", spellcheck: "false" };
const receiptBox = h("textarea", { ...code, rows: 4, required: true, placeholder: "eyJhbGci…" });
const keyBox = h("input", { ...code, placeholder: text("Verifier.keyHint") });
const output = h("div", { id: "result" });
/** @type {(Client | null)[]} They stay open until the next check, for the report's Save proof. */
const opened = [];
/** The server's key, asked for at once so that receipts can be checked if it then goes down. */
let fetchedKey = fetchKey(HOME);

showTitles(text("Verifier.title"), "Rollseal");
showWaysOut("./", text("Page.table"));
document.title += " · Rollseal";
fill(byId("main"), output, receiptForm());
addEventListener("hashchange", followLink);
prepareForNotices(document);
followLink();

function receiptForm() {
  const summary = h("summary", {}, text("Verifier.otherServer"));
  return h(
    "form",
    { class: "rs-panel rs-stack", onsubmit: submit },
    field(text("Verifier.receipt"), receiptBox),
    fileField(text("Verifier.file"), (content) => ((receiptBox.value = content), submit())),
    h("small", {}, text("Verifier.about")),
    h("details", {}, summary, field(text("Verifier.key"), keyBox)),
    h("button", { class: "rs-primary" }, text("Card.verify")),
  );
}

/** @param {SubmitEvent} [event] */
function submit(event) {
  event?.preventDefault();
  // The address must not go on naming a receipt that the page no longer shows.
  history.replaceState(null, "", location.pathname);
  show();
}

function followLink() {
  if (!/receipt=|entry=/.test(location.hash)) return;
  receiptBox.value = location.href;
  keyBox.value = "";
  show();
}

function show() {
  showCheck(output, receiptBox.value, () => check(receiptBox.value, keyBox.value));
}

/**
 * @param {string} pasted
 * @param {string} typedKey
 */
async function check(pasted, typedKey) {
  const receipt = parseLink(pasted).entry ? (await lookUp(HOME, pasted))?.receipt : pasted;
  if (!receipt) return notFound(parseLink(pasted));

  const own = await serverKey();
  const offered = offeredKey(pasted, typedKey, own);
  const warnings = offered ? [text("Verifier.otherKey", { source: offered.source, own })] : [];
  if (offered && (await alone(receipt, own)).verdict.code === "wrong_key") {
    const signer = { ...offered, foreign: true };
    return drawReport(await alone(receipt, offered.key), signer, { url: HOME, warnings });
  }

  const seats = savedSeats().filter((saved) => saved.key === own);
  for (const earlier of opened.splice(0)) earlier?.close();
  /** @type {Client | null | undefined} */
  let client;
  /** @param {string} [table] */
  async function seatAt(table) {
    opened.push((client = await sitDown(seats, table)));
    return client;
  }
  const findings = await inquire(receipt, { url: HOME, key: own }, seatAt);
  const { record } = findings.verdict;
  // Any GM on this server can seat an "Ana" at another table, and roll there until it suits them.
  if (record && seats.length && !seats.some(({ table }) => table.id === record.table)) {
    warnings.push(text("Verifier.otherTable"));
  }
  const signer = { key: own, source: text("Verifier.ownKey"), foreign: false };
  return drawReport(findings, signer, { url: HOME, warnings, client });
}

/** @param {ReturnType<typeof parseLink>} shortLink */
function notFound({ url, entry }) {
  if (!url || url.toLowerCase() === HOME.toLowerCase()) {
    const [title, why] = [text("Verdict.missing"), text("Verdict.missingWhy")];
    return banner({ state: "invalid", code: "missing", title, why });
  }
  const [title, why] = [text("Verdict.elsewhere"), text("Verdict.elsewhereWhy")];
  const href = `${url}verify#entry=${entry}`;
  const link = h("a", { href }, href);
  return banner({ state: "unchecked", code: "elsewhere", title, why }, () => null, link);
}

/**
 * A key that came with the receipt, unless it is this server's, or what is left of that.
 * @param {string} pasted
 * @param {string} typedKey
 * @param {string} own
 */
function offeredKey(pasted, typedKey, own) {
  const linked = parseLink(pasted).key ?? "";
  const source = text(typedKey.trim() ? "Verifier.typedKey" : "Verifier.linksKey");
  if (!typedKey.trim() && own.startsWith(linked.toLowerCase())) return null;
  const key = parseKey(typedKey.trim() || linked, source);
  return key === own ? null : { key, source };
}

async function serverKey() {
  const key = (await fetchedKey) ?? (await (fetchedKey = fetchKey(HOME)));
  if (key) return key;
  throw new RollsealError("unavailable", text("Verifier.noKey"));
}

/**
 * @param {import("./saved-seats.mjs").SavedSeat[]} seats
 * @param {string | undefined} table A seat there comes first.
 */
async function sitDown(seats, table) {
  const signal = AbortSignal.timeout(PATIENCE_MS / 2);
  const there = seats.filter((seat) => seat.table.id === table);
  for (const seat of new Set([...there, ...seats])) {
    // The seat may have been revoked, and the visitor's look-up is then all that there is.
    const client = await connect(seat, { storage: lastingStorage(), signal }).catch(() => null);
    if (client) return client;
  }
  return null;
}
