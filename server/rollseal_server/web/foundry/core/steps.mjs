/** What the ledger shows of a roll: the entry that opens it, and its cut. */

import { rollShown } from "../../client/rollseal.mjs";

/** @import { Client, Entry, RollRecord } from "../../client/rollseal.mjs" */

/**
 * A roll, from its reveal if it has one. Null if it is no roll, or this seat may not see it.
 * @param {Client} client
 * @param {number} seq
 * @returns {Promise<{record: RollRecord, entry: Entry} | null>}
 */
export async function shownAt(client, seq) {
  const entry = await client.entry(client.later(seq).revealedBy ?? seq);
  const record = entry && rollShown(entry.record);
  return entry && record?.seq === seq ? { record, entry } : null;
}

/**
 * Whether a roll was cut, and what this browser alone knows of that.
 * @param {Client} client
 * @param {RollRecord} record
 */
export async function cutOf(client, record) {
  const { seq } = record;
  const entry = (await shownAt(client, seq))?.entry ?? (await client.entry(seq));
  // What is still sealed around a revealed roll changes as the ledger grows.
  const isKnown = entry?.cut && !entry.cut.revealed && !(entry.cut.partial && entry.cut.asked);
  const cut = entry && (isKnown ? entry.cut : await client.cutOf(entry));
  return { cut, ...client.partIn(record) };
}
