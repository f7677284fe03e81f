/** The parts of the server's replies that callers see. None of them is signed. */

/**
 * @typedef {import("./records.mjs").Seat} Seat
 * @typedef {import("./records.mjs").SeatRole} SeatRole
 * @typedef {{seq: number, hash: string}} Head A ledger's latest entry.
 * @typedef {Seat & {role: SeatRole, revoked: boolean, connected?: boolean, seq?: number}} SeatStatus
 *
 * @typedef {object} Table
 * @property {string} id
 * @property {string} name
 * @property {string[] | null} [systems] The kinds that its forms offer, of those that the server
 *   has; null for all. "formula" stands for every dialect.
 * @property {string | null} [dialect] The one that its formulas are usually written in.
 * @property {string | null} [expires] The date, in UTC, after which it is deleted unless it gets
 *   another entry.
 *
 * @typedef {Table & {size: number, last_used: string}} TableStatus A table in the host's list, with
 *   the bytes of its receipts and the time of its latest entry.
 *
 * @typedef {"ask" | "open" | "off"} JoinMode Whom a join link lets in: those whom a GM admits,
 *   anyone, or nobody new.
 * @typedef {{id: string, name: string, digits: string, asked: string, expires: string}} Newcomer
 *   Someone who waits for a GM. Their device shows the same four digits.
 *
 * @typedef {object} Community The terms on which anyone may start a table. Null is no limit.
 * @property {string | null} run_by
 * @property {number | null} tables_per_address In a day.
 * @property {number | null} table_limit In megabytes.
 * @property {number | null} expire_after In days without an entry.
 *
 * @typedef {object} Welcome
 * @property {string} key
 * @property {SeatRole | "host"} role
 * @property {Table | null} table
 * @property {Seat | null} seat
 * @property {Head | null} head
 * @property {string[]} tickets
 * @property {import("./checks.mjs").Manifest[]} systems
 *
 * @typedef {object} Die A `d6`, `dF` or the like; or, with an empty `name`, a member of a pool.
 * @property {string} name
 * @property {number} face
 * @property {number} value What it adds to its term, if it is kept.
 * @property {boolean} [kept] True unless it says otherwise.
 * @property {("dropped" | "rerolled" | "exploded" | "counted" | "critical" | "fumble" | "matched")[]} [marks]
 * @property {number[]} [replaced] If it was rerolled in its place, the faces that it showed before.
 * @property {string | null} [text] What its face shows in place of the number, such as "A♠".
 *
 * @typedef {object} Band One of the results that a game names, such as a weak hit.
 * @property {string} name
 * @property {"good" | "mixed" | "bad" | "neutral"} tone
 *
 * @typedef {{text: string, label: string, dice: Die[], total: number | null}} Term
 *
 * @typedef {object} Detail All that an interface needs to show a roll without knowing its rules.
 * @property {string} summary
 * @property {Term[]} terms
 * @property {string[]} choices A caption for each of the outcome's choices, in order; none if the
 *   server lacks the rules to play them.
 * @property {number | null} [total] The number to show large.
 * @property {number | null} [score] What ranks rolls of one kind. Higher is better.
 * @property {[name: string, points: number][]} [spent] What the whole roll has cost so far.
 * @property {{caption: string, check: import("./checks.mjs").Check}[]} [follow_ups]
 * @property {[name: string, number: number][]} [left] What the open choices can still use.
 * @property {Band | null} [band]
 *
 * @typedef {{seat: Seat, actor: string, name: string, points: number}} Spent
 *
 * @typedef {{receipt: string, text: string, detail: Detail | null}} DescribedEntry
 * @typedef {{name: string, question: string, lines: string[]}} Section
 *
 * @typedef {DescribedEntry & {table: string, story: DescribedEntry[], nearby: DescribedEntry[], sections: Section[],
 *   replaced_by: number | null, revealed_by: number | null}} EntryReport
 *
 * @typedef {object} Odds Chances from 0 to 1.
 * @property {[total: number, chance: number][]} totals
 * @property {number | null} mean
 * @property {number} void
 * @property {number} cut
 * @property {number | null} success
 * @property {[band: string, chance: number][]} bands
 * @property {Record<string, [value: number, chance: number][]>} charts The fields that the game system charts.
 * @property {[points: number, chance: number][]} victory_points That one of the `charts`, or empty.
 *
 * @typedef {object} ChoiceOdds How a roll would stand after one choice, if no other were made.
 * @property {number | null} success
 * @property {number | null} mean
 *
 * @typedef {object} Reading One thing that a refused text may mean, spelt so as to mean only that.
 * @property {string} formula
 * @property {string} dialect
 * @property {string} meaning The formula, said back in words.
 *
 * @typedef {object} Interpretation
 * @property {string} meaning
 * @property {{message: string, rewrite: string | null}[]} warnings Why it would be refused.
 * @property {Reading[]} readings What may then be rolled in its place.
 *
 * @typedef {object} MacroRoll One roll that a message asks for.
 * @property {import("./checks.mjs").Check} check
 * @property {string} label It may be empty.
 * @property {import("./records.mjs").Visibility | null} visibility Null unless the text names one.
 */

export const PROTOCOL = 1;
export const MAX_FRAME_IN = 256 * 1024;
export const MAX_HISTORY = 200;
export const MAX_TABLES_LISTED = 1000;
