/** What a verdict is, and how verdicts rank. */

import { text } from "../../elements/base/words.mjs";

/** @import { Cut, Entry, RollRecord, Standings } from "../../client/rollseal.mjs" */

/** From the worst to the best. A message is only as good as its worst roll. */
export const STATES = /** @type {const} */ ([
  "differs",
  "unsigned",
  "set",
  "unchecked",
  "sealed",
  "partial",
  "verified",
]);

/**
 * @typedef {(typeof STATES)[number]} State "partial" vouches for the faces, and for nothing more.
 *   "set" has faces that were not rolled, and says so.
 *
 * @typedef {"badge" | "report" | "nowhere"} Disclosure What is on the badge is in the report too.
 *
 * @typedef {object} Verdict
 * @property {State} state
 * @property {string} message
 * @property {Signed[]} signed The receipts, if all are genuine, whatever the message shows.
 * @property {Disclosure} [disclosure] Where this user is shown a Foundry roll's signed numbers.
 * @property {Entry} [card] What a card's message is to show: a roll's latest step, or a call.
 * @property {Standings} [call] For a call's card, which has no roll of its own.
 *
 * @typedef {object} Signed
 * @property {string} receipt
 * @property {RollRecord} record
 * @property {number[]} [faces] What the dice of one of Foundry's own rolls show.
 * @property {number} [total] What that roll comes to.
 * @property {import("./readings.mjs").Change[]} [changes] The faces that its message has altered.
 * @property {Cut | null} [cut]
 * @property {Entry["mine"]} [mine]
 * @property {Entry["testimony"]} [testimony]
 */

/**
 * @param {State} state
 * @param {import("../../elements/base/words.mjs").Key} reason
 * @param {Record<string, string | number>} [facts]
 * @param {Signed[]} [signed]
 * @returns {Verdict}
 */
export function verdict(state, reason, facts, signed = []) {
  return { state, message: text(reason, facts), signed };
}

/** @param {Verdict[]} verdicts At least one. */
export function worst(verdicts) {
  return verdicts.reduce((a, b) => (STATES.indexOf(b.state) < STATES.indexOf(a.state) ? b : a));
}
