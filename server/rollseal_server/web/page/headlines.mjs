/** The first thing that a report says. */

import { PHRASES } from "./generated.mjs";

/** @typedef {"valid" | "superseded" | "invalid" | "unchecked" | "foreign"} State */
/** @typedef {{state: State, code: string | null, title: string, why: string}} Headline */

const FOREIGN =
  "The receipt holds only under another key, and a cheat can make a key and put it in a link. " +
  "Trust it only if you know that key from your own invite.";
export const UNKNOWN =
  "This server's ledger has no such entry. It was made up or changed, or else the host has " +
  "restored a backup from before it.";
const UNSIGNED =
  "Nothing checked its signature, so anyone could have written it. A plain http page can't, and " +
  "the server could not be asked about it.";

/**
 * @param {import("./inquiry.mjs").Findings} findings
 * @param {boolean} isForeign
 * @returns {Headline}
 */
export function headline({ verdict, ledger, report }, isForeign) {
  const { code, reason, checks, record, roll } = verdict;
  /** @type {(state: State, title: string, why?: string, fault?: string | null) => Headline} */
  const says = (state, title, why = verdict.message, fault = code) => ({
    state,
    code: fault,
    title,
    why,
  });

  if (reason === "cut_short") return says("invalid", "Part of this is missing");
  if (code === "malformed") return says("invalid", "This can't be read as a receipt");
  if (code === "wrong_key") return says("invalid", "Not signed by this server");
  if (code === "bad_signature" || reason === "changed")
    return says("invalid", "Changed after signing");
  if (checks.signature === "skipped") {
    return ledger === "absent"
      ? says("invalid", "Not in the ledger", UNKNOWN, "missing")
      : says("unchecked", "This receipt could not be confirmed", UNSIGNED, null);
  }
  if (verdict.state === "invalid") return says("invalid", "This receipt does not hold");
  if (isForeign) return says("foreign", "Not signed by this server", FOREIGN);
  if (ledger === "absent") return says("invalid", "Not in the ledger", PHRASES.missing, "missing");
  if (code && !checks.dice) return says("unchecked", "This receipt could not be confirmed");
  if (code) return says("unchecked", "The dice hold, but the rules went unchecked");
  if (report?.replaced_by) {
    const standing = report.sections.find(({ name }) => name === "standing");
    const why = "The server did sign this step, but the player then made another choice.";
    return says("superseded", standing?.lines[0] ?? `Replaced by #${report.replaced_by}`, why);
  }
  if (record?.type === "sealed") {
    return report?.revealed_by
      ? says("valid", `Sealed, and revealed in #${report.revealed_by}`, "The roll is shown below.")
      : says("valid", "Valid, and sealed", "This roll was made, but its result is secret.");
  }
  if (!roll) return says("valid", "Valid entry", "The server signed this.");
  if (roll.steps.every(({ dice }) => !dice.length)) {
    return says("valid", "Signed, but no dice", "The server signed this, and drew no dice for it.");
  }
  const title = checks.outcome === "skipped" ? "Valid signature and dice" : "Valid roll";
  return says("valid", title, PHRASES.holds);
}
