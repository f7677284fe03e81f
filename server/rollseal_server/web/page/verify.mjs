/** The verifier page. It needs no seat, but sees more with one that this browser has. */

import {
  connect,
  fetchKey,
  parseKey,
  parseLink,
  RollsealError,
  verify,
} from "../client/rollseal.mjs";
import { byId, fill, h } from "./dom.mjs";
import { announce } from "./feedback.mjs";
import { UNKNOWN } from "./headlines.mjs";
import { inquire, lookUp, PATIENCE_MS } from "./inquiry.mjs";
import { addressElsewhere } from "./links.mjs";
import { banner, report } from "./report.mjs";
import { HOME, savedSeats } from "./saved-seats.mjs";

/** @import { Client } from "../client/rollseal.mjs" */

const receiptBox = /** @type {HTMLTextAreaElement} */ (byId("receipt"));
const keyBox = /** @type {HTMLInputElement} */ (byId("key"));
let latest = 0;
/** At once, so that the page still checks receipts if the server then goes down. */
let fetchedKey = fetchKey(HOME);

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  // The address must not go on naming a receipt that the page no longer shows.
  history.replaceState(null, "", location.pathname);
  show(receiptBox.value, keyBox.value);
});
// On a slow connection the form is there first, and the browser would try to send it.
byId("submit").removeAttribute("disabled");
addEventListener("hashchange", followLink);
followLink();

function followLink() {
  if (!/receipt=|entry=/.test(location.hash)) return;
  receiptBox.value = location.href;
  keyBox.value = "";
  show(location.href, "");
}

/**
 * @param {string} pasted
 * @param {string} typedKey
 */
async function show(pasted, typedKey) {
  const turn = ++latest;
  fill(byId("result"), h("p", { class: "empty" }, "Checking…"));
  const result = await check(pasted, typedKey).catch((error) => {
    // Anyone can write a receipt, so one may be too strange to draw.
    const message = error instanceof RollsealError ? error.message : "This receipt can't be shown.";
    return h("p", { class: "problem" }, message);
  });
  if (turn !== latest) return;
  fill(byId("result"), result);
  announce((result.querySelector("h2") ?? result).textContent);
  scrollTo(0, 0);
}

/**
 * @param {string} pasted
 * @param {string} typedKey
 */
async function check(pasted, typedKey) {
  if (/[#&]token=/.test(pasted)) {
    const message = "That is an invite, which is a password. Paste a roll's link or receipt.";
    throw new RollsealError("bad_request", message);
  }
  const text = parseLink(pasted).entry ? (await lookUp(pasted))?.receipt : pasted;
  if (!text) return notFound(addressElsewhere(pasted));

  const own = await serverKey();
  const offered = offeredKey(pasted, typedKey, own);
  const warnings = offered ? [`${offered.source} is not this server's, which is ${own}.`] : [];
  if (offered && (await verify(text, own)).code === "wrong_key") {
    const verdict = await verify(text, offered.key);
    const signer = { ...offered, foreign: true };
    return report({ verdict, ledger: "unasked", report: null }, signer, { warnings });
  }

  const seats = savedSeats().filter((saved) => saved.key === own);
  /** @type {Client[]} */
  const opened = [];
  try {
    const findings = await inquire(text, own, (table) => sitDown(seats, table, opened));
    const { record } = findings.verdict;
    // Any GM on this server can seat an "Ana" at another table, and roll there until it suits them.
    if (record && seats.length && !seats.some(({ table }) => table.id === record.table)) {
      warnings.push("This receipt is from another table than the ones that you sit at.");
    }
    const signer = { key: own, source: "This server's key", foreign: false };
    return await report(findings, signer, { warnings, systems: opened[0]?.systems });
  } finally {
    opened[0]?.close();
  }
}

/** @param {string | null} elsewhere Where a short link leads, if that is not here. */
function notFound(elsewhere) {
  if (!elsewhere) {
    return banner({ state: "invalid", code: "missing", title: "Not in the ledger", why: UNKNOWN });
  }
  const title = "This link is for another server";
  const why = "This one doesn't have that entry, and can't judge it. Open it there:";
  const link = h("a", { href: elsewhere, class: "address" }, elsewhere);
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
  const source = typedKey.trim() ? "The key you gave" : "The link's key";
  if (!typedKey.trim() && own.startsWith(linked.toLowerCase())) return null;
  const key = parseKey(typedKey.trim() || linked, source);
  return key === own ? null : { key, source };
}

async function serverKey() {
  const key = (await fetchedKey) ?? (await (fetchedKey = fetchKey(HOME)));
  if (key) return key;
  const message = "The server can't be reached for its key, so nothing was checked. Try again.";
  throw new RollsealError("unavailable", message);
}

/**
 * @param {import("./saved-seats.mjs").SavedSeat[]} seats
 * @param {string | undefined} table A seat there comes first.
 * @param {Client[]} opened
 */
async function sitDown(seats, table, opened) {
  const signal = AbortSignal.timeout(PATIENCE_MS / 2);
  const there = seats.filter((seat) => seat.table.id === table);
  for (const seat of new Set([...there, ...seats])) {
    // The seat may have been revoked, and the visitor's look-up is then all that there is.
    const client = await connect(seat, { signal }).catch(() => null);
    if (client) return opened[opened.push(client) - 1];
  }
  return null;
}
