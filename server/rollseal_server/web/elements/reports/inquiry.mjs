/** Find out all that can be known of a receipt: here, from a seat, or as a visitor. */

import {
  parseLink,
  RollsealError,
  rollShown,
  shortLink,
  verify,
  verifyReport,
} from "../../client/rollseal.mjs";
import { text } from "../base/words.mjs";
import { whyNoProof } from "../cards/cut-mark.mjs";

/** @import { Client, Cut, Detail, Entry, EntryReport, Verdict } from "../../client/rollseal.mjs" */

/**
 * @typedef {object} Findings
 * @property {Verdict & {detail?: Detail | null}} verdict
 * @property {"held" | "absent" | "unreachable" | "unasked"} ledger
 * @property {EntryReport | null} report If the ledger holds it.
 * @property {Entry[]} [story] The report's other entries, held to this one and to each other.
 * @property {Entry} [reveal] The one that opens it, if it is sealed.
 * @property {Cut | null} [cut] As this browser reads it from the ledger, where it has a seat.
 * @property {Part} [part] The same goes for this.
 *
 * @typedef {object} Part The viewer's part in a roll, and its roller's role.
 * @property {Entry["mine"]} mine
 * @property {Entry["testimony"]} testimony
 * @property {"gm" | "player" | undefined} role
 * @property {string | null} doubt Why the viewer's own cuts of it prove nothing.
 */

export const PATIENCE_MS = 6000;

/**
 * @param {string} pasted
 * @param {{url: string, key: string}} server
 * @param {(table: string | undefined) => Promise<Client | null>} seatAt A seat at that table, or
 *   else at any.
 * @returns {Promise<Findings>}
 */
export async function inquire(pasted, { url, key }, seatAt) {
  const local = await verify(pasted, key);
  /** @type {Findings} */
  const found = { verdict: local, ledger: "unasked", report: null };
  if (!local.checks.signature || local.checks.signature === "failed") return found;
  const { receipt, place } = local;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    const client = await seatAt(place?.table);
    if (client) found.verdict = await client.verify(receipt, { signal });
    if (!place || found.verdict.checks.signature === "failed") return found;
    const isOurs = client?.table?.id === place.table;
    const link = shortLink(url, receipt);
    const report = await (client && isOurs
      ? client.report(place.seq, { signal }).catch(unlessAbsent)
      : lookUp(url, link, signal));
    if (report?.receipt.split("~")[0] !== receipt.split("~")[0])
      return { ...found, ledger: "absent" };
    Object.assign(found, { ledger: "held", report, verdict: vouched(found.verdict, report) });
    found.story = await verifyReport(report, key);
    if (local.record?.type === "sealed") {
      found.reveal = found.story.find(({ seq }) => seq === report.revealed_by);
    }
    if (client && isOurs && !found.verdict.code) {
      found.cut = await client.cutOf(found.reveal ?? receipt, { signal });
      found.part = await partIn(client, rollOf(found), signal);
    }
  } catch (error) {
    if (!signal.aborted && !(error instanceof RollsealError)) throw error;
    if (error instanceof RollsealError && isFault(error)) {
      const { code, message } = error;
      return { ...found, verdict: { ...found.verdict, state: "invalid", code, message } };
    }
    if (!found.report) found.ledger = "unreachable";
  }
  return found;
}

/**
 * The roll that was asked about, as far as it can be seen.
 * @param {Findings} findings
 */
export function rollOf({ verdict: { record }, reveal }) {
  return rollShown(reveal?.record ?? record) ?? (record?.type === "sealed" ? record : null);
}

/**
 * @param {Client} client
 * @param {ReturnType<typeof rollOf>} record
 * @param {AbortSignal} signal
 * @returns {Promise<Part | undefined>}
 */
async function partIn(client, record, signal) {
  if (!record) return;
  const role = (await client.seats({ signal })).find(({ id }) => id === record.seat.id)?.role;
  const { mine, testimony } = client.partIn(record);
  const why = mine?.cutSteps.length && whyNoProof(client, record);
  if (!why) return { mine, testimony, role, doubt: null };
  return { mine: { ...mine, cutSteps: [] }, testimony, role, doubt: text(why) };
}

/**
 * @param {string} url The server that is asked, whichever one the link names.
 * @param {string} link A short link.
 * @param {AbortSignal} [signal]
 * @returns {Promise<EntryReport | null>} Null if the ledger has no such entry.
 */
export async function lookUp(url, link, signal = AbortSignal.timeout(PATIENCE_MS)) {
  const response = await fetch(`${url}entries/${parseLink(link).entry}`, { signal }).catch(
    () => null,
  );
  if (response?.status === 404) return null;
  if (response?.ok) return response.json();
  throw new RollsealError("unavailable", text("Report.unasked"));
}

/**
 * A server that holds an entry says that it signed it. It may also have replayed the rules.
 * @param {Findings["verdict"]} verdict
 * @param {EntryReport} report
 * @returns {Findings["verdict"]}
 */
function vouched(verdict, { receipt, detail, sections }) {
  const checks = { ...verdict.checks };
  const isSame = receipt.includes("~") === verdict.receipt.includes("~");
  if (checks.signature === "skipped") checks.signature = "vouched";
  if (checks.outcome === "skipped" && isSame && sections.some(({ name }) => name === "rules")) {
    checks.outcome = "vouched";
  }
  const state = verdict.code ? verdict.state : "valid";
  return { ...verdict, state, checks, detail: verdict.detail ?? (isSame ? detail : null) };
}

/**
 * Whether the ledger around an entry contradicts it.
 * @param {RollsealError} error
 */
function isFault({ code }) {
  return /^(bad_(declaration|parent|reveal|seat|call)|reused_ticket|fork|gap)$/.test(code);
}

/** @param {unknown} error */
function unlessAbsent(error) {
  if (error instanceof RollsealError && error.code === "not_found") return null;
  throw error;
}
