/** What the logic needs of Foundry. vtt/ supplies it, and nothing in core/ looks past it. */

/** @import { Client } from "../../client/rollseal.mjs" */
/** @import { Remembered } from "../../elements/session/storage.mjs" */
/**
 * @typedef {{id: string, name: string, isGM: boolean}} User
 * @typedef {{url: string, key: string, id: string}} Table The server, its pinned key, the table.
 * @typedef {Record<string, string>} Seats A seat's id for each user's id.
 *
 * @typedef {object} SeatHistory Seats' ids, for each user's id.
 * @property {Record<string, string[]>} former Those that were the user's, and that old rolls name.
 * @property {Record<string, string[]>} borrowed Other GMs' seats, whose invites the user has pasted.
 *
 * @typedef {object} World
 * @property {User} user
 * @property {User[]} users
 * @property {Table | null} table Null until a GM has pasted an invite.
 * @property {Seats} seats
 * @property {SeatHistory} history
 * @property {"local" | "block"} outage
 * @property {boolean} overwritesFaces Whether a module that writes over rolled faces is enabled.
 * @property {Storage} storage This browser's.
 * @property {(client: Client) => Remembered} remembered Where a session keeps things.
 * @property {URL} page The address that this browser has Foundry open at.
 * @property {(table: Table) => Promise<unknown>} saveTable
 * @property {(seats: Seats) => Promise<unknown>} saveSeats
 * @property {(history: SeatHistory) => Promise<unknown>} saveHistory
 * @property {(table: Table) => string | null} token This user's, from this browser's storage.
 * @property {(table: Table, token: string | null) => void} saveToken
 * @property {(message: object) => void} emit To every other browser.
 *
 * @typedef {[sides: number, face: number][]} Drawn
 *
 * @typedef {object} Seal What a roll carries that was evaluated whole, from one seed.
 * @property {string} receipt
 * @property {unknown} dice Each `[sides, face]` that was drawn.
 * @property {unknown[]} [own] How the game system made it unlike its replay.
 *
 * @typedef {object} RollClaim One of Foundry's rolls. Its author may have written anything.
 * @property {"roll"} type
 * @property {string[]} receipts Its seal's, and then those of its dice.
 * @property {Seal | null} seal Null if it was put together from dice that were rolled before.
 * @property {boolean} isEmbedded Whether it was found in a game system's or a module's data.
 * @property {boolean} isSet Whether all its dice were maximized or minimized.
 * @property {() => import("./readings.mjs").Reading} read
 * @property {(formula: string, seed: string) => AsyncIterable<import("./readings.mjs").Replay>} replay
 *   Evaluates afresh: as Foundry would, and then as the game system would.
 *
 * @typedef {{type: "card", receipts: [string]}} CardClaim
 * @typedef {RollClaim | CardClaim} Claim
 *
 * @typedef {object} Post A chat message.
 * @property {string} id
 * @property {string} author A user's id.
 * @property {boolean} byGm
 * @property {number} created By the clock of Foundry's server.
 * @property {number} posted When it took its present place in the chat log.
 * @property {boolean} visible Whether this user may see what is in it.
 * @property {boolean} fromPackage Whether it claims to be a game system's or a module's card.
 * @property {boolean} fromModule Whether a module keeps rolls in it.
 * @property {Claim[]} claims
 */
