/** What a call or a follow-up settles of the roll that answers it. */

import { text } from "../text.mjs";

/** @import { Check, Manifest, Odds } from "../../client/rollseal.mjs" */
/** @import { RollRecord } from "../../client/records.mjs" */
/** @import { CallCard, Card } from "./states.mjs" */

/**
 * @typedef {object} Terms
 * @property {number} seq The entry to answer.
 * @property {Check} check A partial one.
 * @property {string} label
 * @property {string} about Where they come from, in words.
 * @property {string} [actor]
 * @property {number | null} [target]
 */

/**
 * @param {CallCard} layout
 * @returns {Terms}
 */
export function termsOfCall(layout) {
  const { seq, check, label, seat } = layout.call;
  const about = [text("Call.prompt", { name: seat.name }), targetInWords(layout) ?? []].flat();
  return { seq, check, label, about: about.join(" "), target: layout.target };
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
 * A formula has no success of its own, but its total can reach a call's target.
 * @param {Odds} odds
 * @param {Manifest} manifest
 * @param {number | null} [target]
 * @returns {Odds}
 */
export function againstTarget(odds, { dialect }, target = null) {
  if (!dialect || target === null) return odds;
  const enough = odds.totals.filter(([total]) => total >= target);
  return { ...odds, success: enough.reduce((sum, [, chance]) => sum + chance, 0) };
}

/** @param {CallCard} layout */
export function targetInWords({ call, target, closedBy }) {
  if (target === null && !call.digest) return null;
  const whenHidden = closedBy ? "opened" : target === null ? "hidden" : "secret";
  return text(`Target.${call.digest ? whenHidden : "open"}`, { target: target ?? "" });
}
