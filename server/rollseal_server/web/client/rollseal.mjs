/** Rollseal's JavaScript client. These exports are public; the files beside this one are not. */

export { readHex as parseKey } from "./bytes.mjs";
export { spelling } from "./checks.mjs";
export { connect } from "./client.mjs";
export { openCopy } from "./copies.mjs";
export { markOf, needsMark } from "./cuts.mjs";
export { Dice } from "./dice.mjs";
export { RollsealError } from "./errors.mjs";
export { LedgerCopy } from "./excerpts.mjs";
export { fetchKey, isLoopback, newToken, parseInvite, writeInvite } from "./invites.mjs";
export { isJoinLink, parseJoinLink, writeJoinLink } from "./invites.mjs";
export { parseLink, shortLink } from "./short-links.mjs";
export { isNewOwn } from "./memory.mjs";
export { isProof, verifyProof } from "./proofs.mjs";
export { nameKey, setApart } from "./quoting.mjs";
export { recompute, verify } from "./receipts.mjs";
export { isAccepted, rollShown } from "./records.mjs";
export { fateOfReport } from "./reports.mjs";
export { sha256 } from "./sha256.mjs";
export { aboutServer, askedAs, forgetJoin, join, previewJoin, startTable } from "./strangers.mjs";
export { mayBeGreen, whoCouldSteer } from "./verdicts.mjs";

/**
 * @typedef {import("./client.mjs").Client} Client
 * @typedef {import("./client.mjs").Invited} Invited
 * @typedef {import("./invites.mjs").Invite} Invite
 * @typedef {import("./entries.mjs").Entry} Entry
 * @typedef {import("./standings.mjs").Standings} Standings
 * @typedef {import("./standings.mjs").Answer} Answer
 * @typedef {import("./copies.mjs").Saved} Saved
 * @typedef {import("./cuts.mjs").Cut} Cut
 * @typedef {import("./fates.mjs").Fate} Fate
 * @typedef {import("./fates.mjs").Limit} Limit
 * @typedef {import("./guard.mjs").Testimony} Testimony
 * @typedef {import("./alarms.mjs").Alarm} Alarm
 * @typedef {import("./own.mjs").Mine} Mine
 * @typedef {import("./rolls.mjs").Pending} Pending
 * @typedef {import("./receipts.mjs").Verdict} Verdict
 * @typedef {import("./checks.mjs").Check} Check
 * @typedef {import("./checks.mjs").Manifest} Manifest
 * @typedef {import("./checks.mjs").Field} Field
 * @typedef {import("./records.mjs").Choice} Choice
 * @typedef {import("./records.mjs").Outcome} Outcome
 * @typedef {import("./records.mjs").Roll} Roll
 * @typedef {import("./records.mjs").LedgerRecord} LedgerRecord
 * @typedef {import("./records.mjs").Visibility} Visibility
 * @typedef {import("./records.mjs").Seat} Seat
 * @typedef {import("./records.mjs").RollRecord} RollRecord
 * @typedef {import("./records.mjs").SealedRecord} SealedRecord
 * @typedef {import("./records.mjs").CallRecord} CallRecord
 * @typedef {import("./protocol.mjs").Detail} Detail
 * @typedef {import("./protocol.mjs").Interpretation} Interpretation
 * @typedef {import("./protocol.mjs").Reading} Reading
 * @typedef {import("./protocol.mjs").MacroRoll} MacroRoll
 * @typedef {import("./protocol.mjs").Odds} Odds
 * @typedef {import("./protocol.mjs").ChoiceOdds} ChoiceOdds
 * @typedef {import("./protocol.mjs").Table} Table
 * @typedef {import("./protocol.mjs").TableStatus} TableStatus
 * @typedef {import("./protocol.mjs").Community} Community
 * @typedef {import("./protocol.mjs").JoinMode} JoinMode
 * @typedef {import("./protocol.mjs").Newcomer} Newcomer
 * @typedef {import("./strangers.mjs").JoinStatus} JoinStatus
 * @typedef {import("./protocol.mjs").SeatStatus} SeatStatus
 * @typedef {import("./protocol.mjs").EntryReport} EntryReport
 * @typedef {import("./protocol.mjs").Term} Term
 * @typedef {import("./protocol.mjs").Die} Die
 * @typedef {import("./protocol.mjs").Band} Band
 * @typedef {import("./protocol.mjs").Spent} Spent
 * @typedef {import("./characters.mjs").Character} Character
 * @typedef {import("./characters.mjs").CharacterChanges} CharacterChanges
 * @typedef {import("./characters.mjs").Points} Points
 * @typedef {import("./characters.mjs").Roster} Roster
 * @typedef {import("./characters.mjs").Shortcut} Shortcut
 */
