/** What a verdict is, and how verdicts rank. */

import { text } from "../text.mjs";

/** @import { Detail, LedgerRecord, Manifest, RollRecord, Standings } from "../../client/rollseal.mjs" */
/** @import { Shown } from "./steps.mjs" */

/** From the worst to the best. A message is only as good as its worst roll. */
export const STATES = /** @type {const} */ ([
  "differs",
  "unsigned",
  "unchecked",
  "sealed",
  "partial",
  "verified",
]);

/**
 * @typedef {(typeof STATES)[number]} State "partial" vouches for the faces, and for nothing more.
 *
 * @typedef {object} Verdict
 * @property {State} state
 * @property {string} message
 * @property {Signed[]} signed The receipts, if all are genuine, whatever the message shows.
 * @property {CallCard} [call] If the message is a call's card, which has no roll of its own.
 *
 * @typedef {object} Signed
 * @property {string} receipt
 * @property {RollRecord} record
 * @property {boolean} vouched The signature is the server's word, since this page can't check it.
 * @property {import("./world.mjs").Drawn} drawn
 * @property {number[]} [faces] What the dice of one of Foundry's own rolls show.
 * @property {number} [total] What that roll comes to.
 * @property {Card} [card]
 * @property {import("../../client/rollseal.mjs").Cut | null} [cut]
 * @property {import("../../client/rollseal.mjs").Testimony} [testimony]
 *
 * @typedef {object} Card
 * @property {Shown[]} steps
 * @property {boolean} isLatest False if a later step may be hidden from this seat.
 * @property {Detail} detail
 * @property {Manifest} [manifest]
 * @property {LedgerRecord | null} answered The call that it answers, or the roll that it follows up.
 * @property {"none" | "open" | "closed" | "followed" | "revealed" | "blind"} choices Whether its
 *   outcome's choices can be made, or else why not.
 * @property {NonNullable<Detail["follow_ups"]>} followUps Those that this seat can still take.
 *
 * @typedef {Standings & {manifest?: Manifest, mayAnswer: boolean, answeredAs: string[]}} CallCard
 *   The last holds the characters for whom this seat has answered.
 */

/**
 * @param {State} state
 * @param {string} reason
 * @param {import("../text.mjs").Facts} [facts]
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
