/** The server's account of an entry, as a visitor with no seat gets it. */

import { readHex } from "./bytes.mjs";
import { witness } from "./entries.mjs";
import { Ledger } from "./ledger.mjs";
import { withheld } from "./link.mjs";

/**
 * Verify a report's entries, and hold them to each other: a close to its call's hidden target, and
 * a reveal to its seal.
 * @param {import("./protocol.mjs").EntryReport} report Straight from the server.
 * @param {string} key
 * @returns {Promise<import("./entries.mjs").Entry[]>} Those of its `story`.
 */
export async function verifyReport(report, key) {
  const [ledger, trusted] = [new Ledger(), readHex(key)];
  const { record } = await witness(ledger, trusted, report);
  const story = await Promise.all(report.story.map((told) => witness(ledger, trusted, told)));
  const hasTarget = record?.type === "closed" && record.target !== null;
  if (hasTarget && !story.some(({ seq }) => seq === record.of)) throw withheld(record.of);
  return story;
}
