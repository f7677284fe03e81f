/** The server's account of an entry, as a visitor with no seat gets it. */

import { readHex } from "./bytes.mjs";
import { addAll, excerpt, readable } from "./excerpts.mjs";
import { fateOf } from "./fates.mjs";
import { withheld } from "./link.mjs";

/** @import { EntryReport } from "./protocol.mjs" */

/**
 * Verify a report's entries, and hold them to each other: a close to its call's hidden target, and
 * a reveal to its seal.
 * @param {EntryReport} report Straight from the server.
 * @param {string} key
 * @returns {Promise<import("./entries.mjs").Entry[]>} Those of its `story`.
 */
export async function verifyReport(report, key) {
  return (await verified(report, key)).story;
}

/**
 * The same, but this gives what those entries show. They don't include what the roller did just
 * before, nor the roller's role.
 * @param {EntryReport} report Straight from the server.
 * @param {string} key
 */
export async function fateOfReport(report, key) {
  const { entry, known } = await verified(report, key);
  return fateOf(readable(entry), known);
}

/**
 * @param {EntryReport} report
 * @param {string} key
 */
async function verified(report, key) {
  const known = excerpt("link");
  const entries = await addAll(known, readHex(key), [report, ...report.story]);
  const [entry] = entries.filter(({ receipt }) => receipt === report.receipt);
  const { record } = entry;
  const hasTarget = record?.type === "closed" && record.target !== null;
  if (hasTarget && !known.entries.has(record.of)) throw withheld(record.of);
  return { entry, known, story: entries.filter((each) => each !== entry) };
}
