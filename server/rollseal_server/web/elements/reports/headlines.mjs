/** The first thing that a report says. */

import { text } from "../base/words.mjs";

/** @import { Key } from "../base/words.mjs" */
/** @typedef {"valid" | "superseded" | "invalid" | "unchecked" | "foreign"} State */
/** @typedef {{state: State, code: string | null, title: string, why: string}} Headline */

/**
 * @param {import("./inquiry.mjs").Findings} findings
 * @param {boolean} isForeign
 * @returns {Headline}
 */
export function headlineOf(findings, isForeign) {
  const { verdict, ledger, fate } = findings;
  const { code, reason, checks, record, roll } = verdict;
  const replacedBy = fate?.isAccepted ? null : fate?.supersededBy;
  const seq = replacedBy ?? fate?.revealedBy ?? 0;
  /** @type {(state: State, title: Key, why?: string, fault?: string | null) => Headline} */
  const says = (state, title, why = verdict.message, fault = code) => ({
    state,
    code: fault,
    title: text(title, { seq }),
    why,
  });

  if (reason === "cut_short") return says("invalid", "Verdict.cutShort");
  if (code === "malformed") return says("invalid", "Verdict.malformed");
  if (code === "wrong_key") return says("invalid", "Verdict.foreign");
  if (code === "bad_signature" || reason === "changed") return says("invalid", "Verdict.changed");
  if (checks.signature === "skipped") {
    return ledger === "absent"
      ? says("invalid", "Verdict.missing", text("Verdict.missingWhy"), "missing")
      : says("unchecked", "Verdict.unconfirmed", text("Verdict.unsignedWhy"), null);
  }
  if (verdict.state === "invalid") return says("invalid", "Verdict.invalid");
  if (isForeign) return says("foreign", "Verdict.foreign", text("Verdict.foreignWhy"));
  if (ledger === "absent") {
    return says("invalid", "Verdict.missing", text("Verdict.lostWhy"), "missing");
  }
  if (ledger === "rewritten") {
    return says("invalid", "Verdict.rewritten", text("Verdict.rewrittenWhy"), "fork");
  }
  if (code && !checks.dice) return says("unchecked", "Verdict.unconfirmed");
  if (code) return says("unchecked", "Verdict.noRules");
  if (fate && replacedBy) {
    const said = says("superseded", "Verdict.replaced", text("Verdict.replacedWhy"));
    const later = fate.related.find((each) => each.seq === replacedBy);
    const summary = later && toldOf(later, findings).detail?.summary;
    return { ...said, title: summary ? `${said.title}: ${summary}` : fate.message };
  }
  if (record?.type === "sealed") {
    return fate?.revealedBy
      ? says("valid", "Verdict.revealed", text("Verdict.revealedWhy"))
      : says("valid", "Verdict.sealed", text("Verdict.sealedWhy"));
  }
  if (!roll) return says("valid", "Verdict.entry", text("Verdict.entryWhy"));
  if (roll.steps.every(({ dice }) => !dice.length)) {
    return says("valid", "Verdict.noDice", text("Verdict.noDiceWhy"));
  }
  const title = checks.outcome === "skipped" ? "Verdict.diceOnly" : "Verdict.valid";
  return says("valid", title, text("Verdict.validWhy"));
}

/**
 * An entry's text and detail, which the server's account has if the entry lacks them.
 * @param {import("../../client/rollseal.mjs").Entry} entry
 * @param {import("./inquiry.mjs").Findings} findings
 */
export function toldOf(entry, { report }) {
  return report?.story.find(({ receipt }) => receipt === entry.receipt) ?? entry;
}
