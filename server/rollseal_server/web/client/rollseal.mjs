/** Rollseal's JavaScript client. These exports are public; the files beside this one are not. */

export { connect } from "./client.mjs";
export { markOf, whoCouldSteer } from "./cuts.mjs";
export { Dice } from "./dice.mjs";
export { RollsealError } from "./errors.mjs";
export { parseInvite } from "./invites.mjs";
export { verify } from "./receipts.mjs";
export { sha256 } from "./sha256.mjs";

/**
 * @typedef {import("./client.mjs").Client} Client
 * @typedef {import("./invites.mjs").Invite} Invite
 * @typedef {import("./entries.mjs").Entry} Entry
 * @typedef {import("./call-requests.mjs").Standings} Standings
 * @typedef {import("./call-requests.mjs").Answer} Answer
 * @typedef {import("./cuts.mjs").Cut} Cut
 * @typedef {import("./auto-cutter.mjs").Testimony} Testimony
 * @typedef {import("./rolls.mjs").Pending} Pending
 * @typedef {import("./receipts.mjs").Verdict} Verdict
 * @typedef {import("./checks.mjs").Check} Check
 * @typedef {import("./checks.mjs").Manifest} Manifest
 * @typedef {import("./records.mjs").Choice} Choice
 * @typedef {import("./records.mjs").Outcome} Outcome
 * @typedef {import("./records.mjs").Roll} Roll
 * @typedef {import("./records.mjs").LedgerRecord} LedgerRecord
 * @typedef {import("./records.mjs").Visibility} Visibility
 * @typedef {import("./protocol.mjs").Detail} Detail
 * @typedef {import("./protocol.mjs").Interpretation} Interpretation
 * @typedef {import("./protocol.mjs").Odds} Odds
 */
