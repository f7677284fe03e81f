/** The server's account of an entry, as a visitor with no seat gets it. */

import { readHex } from "./bytes.mjs";
import { addAll, excerpt, readable } from "./excerpts.mjs";
import { fateOf } from "./fates.mjs";
import { withheld } from "./link.mjs";

/** @import { EntryReport } from "./protocol.mjs" */

/**
 * Verify a report's entries, hold them to each other, and give what they show. They don't include
 * what the roller did just before, nor the roller's role.
 * @param {EntryReport} report Straight from the server.
 * @param {string} key
 */
export async function fateOfReport(report, key) {
  const known = excerpt("link");
  const entries = await addAll(known, readHex(key), [report, ...report.story]);
  const [entry] = entries.filter(({ receipt }) => receipt === report.receipt);
  const { record } = entry;
  const hasTarget = record?.type === "closed" && record.target !== null;
  if (hasTarget && !known.entries.has(record.of)) throw withheld(record.of);
  return fateOf(readable(entry), known);
}
