/** What a call or a follow-up settles of the roll that answers it. */

import { text } from "../text.mjs";

/** @import { Check, Manifest, Odds, RollRecord } from "../../client/rollseal.mjs" */
/** @import { CallCard, Card } from "./states.mjs" */

/**
 * @typedef {object} Terms
 * @property {number} seq The entry to answer.
 * @property {Check} check A partial one.
 * @property {string} label
 * @property {string} about Where they come from, in words.
 * @property {string} [actor]
 * @property {string[]} [answeredAs] The characters that have had their turn.
 * @property {number | null} [target]
 */

/**
 * @param {CallCard} layout
 * @returns {Terms}
 */
export function termsOfCall(layout) {
  const { call, manifest, target, answeredAs } = layout;
  const { seq, check, label, seat } = call;
  const told = targetInWords(layout);
  const odds = isAgainstTarget(manifest, target) ? "Target.inOdds" : "Target.notInOdds";
  const about = [text("Call.prompt", { name: seat.name }), ...(told ? [told, text(odds)] : [])];
  return { seq, check, label, about: about.join(" "), answeredAs, target };
}

/**
 * @param {RollRecord} record
 * @param {Card["followUps"][number]} followUp
 * @returns {Terms}
 */
export function termsOfFollowUp({ seq, actor, roll }, { caption, check }) {
  const about = text(roll.outcome.choices.length ? "Form.followsAndEnds" : "Form.follows", { seq });
  return { seq, check, label: caption, about, actor };
}

/**
 * A call's target is for a formula's total, whatever target the formula has itself.
 * @param {Odds} odds
 * @param {Manifest} manifest
 * @param {number | null} [target]
 * @returns {Odds}
 */
export function againstTarget(odds, manifest, target = null) {
  if (!isAgainstTarget(manifest, target)) return odds;
  const enough = odds.totals.filter(([total]) => total >= target);
  return { ...odds, success: enough.reduce((sum, [, chance]) => sum + chance, 0) };
}

/**
 * The odds of a game system don't say how it scores an outcome.
 * @param {Manifest | undefined} manifest
 * @param {number | null} target
 * @returns {target is number}
 */
function isAgainstTarget(manifest, target) {
  return !!manifest?.dialect && target !== null;
}

/** @param {CallCard} layout */
export function targetInWords({ call, target, closedBy }) {
  if (target === null && !call.digest) return null;
  const whenHidden = closedBy ? "opened" : target === null ? "hidden" : "secret";
  return text(`Target.${call.digest ? whenHidden : "open"}`, { target: target ?? "" });
}
