/** Find out all that can be known of a receipt or a proof: here, from a seat, as a visitor, or in a copy. */

import {
  fateOfReport,
  isProof,
  parseLink,
  RollsealError,
  shortLink,
  verify,
  verifyProof,
} from "../../client/rollseal.mjs";
import { codeOf, isDeleted, sealedPart } from "../base/values.mjs";
import { text } from "../base/words.mjs";
import { whyNoProof } from "../cards/cut-mark.mjs";

/** @import { Client, Detail, Entry, EntryReport, Fate, Verdict } from "../../client/rollseal.mjs" */

/**
 * @typedef {object} Findings
 * @property {Verdict & {text?: string | null, detail?: Detail | null}} verdict
 * @property {"held" | "absent" | "deleted" | "unreachable" | "unasked" | "beyond" | "rewritten"} ledger
 *   The last two are for a saved copy, which ends too soon, or has another entry of that number.
 * @property {Fate | null} [fate] From the most entries that could be had.
 * @property {EntryReport | null} [report] The server's account, if its ledger holds the entry.
 * @property {Part} [part] Where this browser has a seat.
 *
 * @typedef {object} Part The viewer's part in a roll.
 * @property {Entry["mine"]} mine
 * @property {Entry["testimony"]} testimony
 * @property {string | null} doubt Why the viewer's own cuts of it prove nothing.
 *
 * @typedef {(table: string | undefined) => Promise<Client | null>} SeatAt A seat at that table, or
 *   else at any.
 */

export const PATIENCE_MS = 6000;

/**
 * @param {string} pasted
 * @param {{url: string, key: string}} server
 * @param {SeatAt} seatAt
 * @returns {Promise<Findings>}
 */
export async function inquire(pasted, { url, key }, seatAt) {
  const found = await alone(pasted, key, seatAt);
  const { checks, place, receipt } = found.verdict;
  if (!checks.signature || checks.signature === "failed") return found;
  const given = found.fate?.source === "proof" ? pasted : receipt;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const client = await seatAt(place?.table);
  if (client?.isCopy) return inCopy(found, given, client);
  try {
    if (client) found.verdict = await client.verify(receipt, { signal });
    if (!place || found.verdict.checks.signature === "failed") return found;
    const seat = client?.table?.id === place.table ? client : null;
    const report = await (seat
      ? seat.report(place.seq, { signal })
      : lookUp(url, shortLink(url, receipt), signal));
    if (!report || sealedPart(report.receipt) !== sealedPart(receipt))
      return { ...found, ledger: "absent" };
    Object.assign(found, { ledger: "held", report, verdict: vouched(found.verdict, report) });
    if (!found.verdict.record) return found;
    const told = await fateOfReport(report, key);
    // A later step that the server signed outweighs its word that there is none.
    if (told.superseded || !found.fate?.superseded) found.fate = told;
    if (seat && !found.verdict.code) {
      found.fate = await seat.fateOf(given, { signal });
      found.part = partIn(seat, found.fate);
    }
  } catch (error) {
    if (!signal.aborted && !(error instanceof RollsealError)) throw error;
    if (error instanceof RollsealError && isFault(error)) return faulty(found, error);
    if (isDeleted(error)) found.ledger = "deleted";
    else if (codeOf(error) === "missing") found.ledger = "absent";
    else if (!found.report) found.ledger = codeOf(error) === "not_found" ? "absent" : "unreachable";
  }
  return found;
}

/**
 * What a receipt or a proof shows by itself.
 * @param {string} pasted
 * @param {string} key
 * @param {SeatAt} [seatAt] Where this page can't check a proof's signatures, a seat's ledger can.
 * @returns {Promise<Findings>}
 */
export async function alone(pasted, key, seatAt) {
  /** @type {Findings} */
  const found = { verdict: await verify(isProof(pasted) ? "" : pasted, key), ledger: "unasked" };
  if (!isProof(pasted) && found.verdict.state !== "valid") return found;
  try {
    const fate = await verifyProof(pasted, key).catch(async (error) => {
      if (error.reason !== "no_signatures") throw error;
      const table = await tableOf(pasted, key);
      const client = await seatAt?.(table);
      if (!client || client.table?.id !== table) throw error;
      return client.fateOf(pasted, { signal: AbortSignal.timeout(PATIENCE_MS) });
    });
    return { verdict: await verify(fate.entry.receipt, key), fate, ledger: "unasked" };
  } catch (error) {
    if (!(error instanceof RollsealError) || error.code === "unsupported") throw error;
    return faulty(found, error);
  }
}

/**
 * The id of the table that a proof claims to be from.
 * @param {string} proof
 * @param {string} key
 */
async function tableOf(proof, key) {
  const [, first] = proof.replaceAll(/[\s>]/g, "").split(/(?=eyJhbGci)/);
  return (await verify(first, key)).place?.table;
}

/**
 * @param {Findings} found
 * @param {string} given
 * @param {Client} copy
 * @returns {Promise<Findings>}
 */
async function inCopy(found, given, copy) {
  if (found.verdict.code) return found;
  const { receipt } = found.verdict;
  const verdict = await copy.verify(receipt);
  try {
    return { verdict, ledger: "held", fate: await copy.fateOf(given) };
  } catch (error) {
    if (!(error instanceof RollsealError)) throw error;
    if (error.code === "fork") return { verdict, ledger: "rewritten" };
    if (error.code === "wrong_table") {
      throw new RollsealError(error.code, text("Compared.otherTableWhy"));
    }
    if (error.code !== "missing") {
      throw new RollsealError(error.code, `${text("Saved.unsound")} ${error.message}`);
    }
    // A proof that goes on past the copy's end may have left out a step that the copy has.
    const own = Number(verdict.place?.seq) <= copy.head.seq ? await copy.fateOf(receipt) : null;
    return { verdict, ledger: "beyond", fate: own?.superseded ? own : found.fate };
  }
}

/**
 * @param {Findings} found
 * @param {RollsealError} error
 * @returns {Findings}
 */
function faulty(found, { code, reason, message }) {
  return { ...found, verdict: { ...found.verdict, state: "invalid", code, reason, message } };
}

/**
 * @param {Client} client
 * @param {Fate} fate
 * @returns {Part | undefined}
 */
function partIn(client, { step }) {
  if (!step) return;
  const { mine, testimony } = client.partIn(step);
  const why = mine?.cutSteps.length && whyNoProof(client, step);
  if (!why) return { mine, testimony, doubt: null };
  return { mine: { ...mine, cutSteps: [] }, testimony, doubt: text(why) };
}

/**
 * @param {string} url The server that is asked, whichever one the link names.
 * @param {string} link A short link.
 * @param {AbortSignal} [signal]
 * @returns {Promise<EntryReport | null>} Null if the ledger has no such entry.
 */
export async function lookUp(url, link, signal = AbortSignal.timeout(PATIENCE_MS)) {
  const address = `${url}entries/${parseLink(link).entry}`;
  const response = await fetch(address, { signal }).catch(() => null);
  if (response?.status === 404) return null;
  if (response?.status === 410) {
    throw new RollsealError("not_found", text("Report.deleted"), { reason: "deleted" });
  }
  if (response?.ok) return response.json();
  throw new RollsealError("unavailable", text("Report.unasked"));
}

/**
 * A verdict with the server's word for what was not checked here. A server that holds an entry says
 * that it signed it, and may also have replayed the rules.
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
