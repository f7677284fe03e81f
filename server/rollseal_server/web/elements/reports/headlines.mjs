/** The first thing that a report says. */

import { text } from "../base/words.mjs";
import { PHRASES } from "../generated.mjs";

/** @import { Key } from "../base/words.mjs" */
/** @typedef {"valid" | "superseded" | "invalid" | "unchecked" | "foreign"} State */
/** @typedef {{state: State, code: string | null, title: string, why: string}} Headline */

/**
 * @param {import("./inquiry.mjs").Findings} findings
 * @param {boolean} isForeign
 * @returns {Headline}
 */
export function headline({ verdict, ledger, report }, isForeign) {
  const { code, reason, checks, record, roll } = verdict;
  const seq = report?.replaced_by ?? report?.revealed_by ?? 0;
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
  if (ledger === "absent") return says("invalid", "Verdict.missing", PHRASES.missing, "missing");
  if (code && !checks.dice) return says("unchecked", "Verdict.unconfirmed");
  if (code) return says("unchecked", "Verdict.noRules");
  if (report?.replaced_by) {
    const said = says("superseded", "Verdict.replaced", text("Verdict.replacedWhy"));
    const standing = report.sections.find(({ name }) => name === "standing");
    return { ...said, title: standing?.lines[0] ?? said.title };
  }
  if (record?.type === "sealed") {
    return report?.revealed_by
      ? says("valid", "Verdict.revealed", text("Verdict.revealedWhy"))
      : says("valid", "Verdict.sealed", text("Verdict.sealedWhy"));
  }
  if (!roll) return says("valid", "Verdict.entry", text("Verdict.entryWhy"));
  if (roll.steps.every(({ dice }) => !dice.length)) {
    return says("valid", "Verdict.noDice", text("Verdict.noDiceWhy"));
  }
  const title = checks.outcome === "skipped" ? "Verdict.diceOnly" : "Verdict.valid";
  return says("valid", title, PHRASES.holds);
}
