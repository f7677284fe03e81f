/** Ask the server for the entries that bear on one, and work out its fate from them. */

import { phrase } from "./cuts.mjs";
import { requireSound } from "./entries.mjs";
import { RollsealError, wrongTable } from "./errors.mjs";
import { addAll, excerpt, readable } from "./excerpts.mjs";
import { fateOf } from "./fates.mjs";
import { unwrap } from "./pasted.mjs";
import { entryOf, readProof } from "./proofs.mjs";
import { entriesAt, LOOK_BACK_IN_A_DISPUTE, lookBack, requireOriginal } from "./reading.mjs";
import { entryHash, examine } from "./receipts.mjs";
import { stakesOf, stepOf } from "./records.mjs";

/** @import { Link } from "./link.mjs" */
/** @import { LedgerRecord, Seat } from "./records.mjs" */

/**
 * The fate of a receipt's entry, or of a proof's. The ledger must hold all that is given.
 * @param {Link} link
 * @param {string} pasted
 * @param {AbortSignal} [signal]
 */
export async function consult(link, pasted, signal) {
  const [contents, known] = [readProof(pasted), excerpt(link.source, link.ledger)];
  /** @param {Iterable<{receipt: string} | string>} told */
  const add = (told) => addAll(known, link.invite.key, [...told]);
  const receipts = contents?.receipts ?? [unwrap(pasted)];
  await requireHeld(link, receipts, signal);
  const given = await add(receipts);
  const entry = readable(contents ? entryOf(contents, known.entries) : given[0]);
  await add(await story(link, /** @type {LedgerRecord} */ (entry.record), signal));
  const telling = known.entries.get(link.ledger.revealedBy(entry.seq) ?? entry.seq) ?? entry;
  const step = stepOf(telling.record);
  if (step) {
    await requireOriginal(link, step, signal);
    await lookBack(link, telling, LOOK_BACK_IN_A_DISPUTE, signal);
    const answered = link.ledger.stakes.declarationOf(stakesOf(step)[0].ticket)?.answers ?? [];
    const seatings = await seatingsOf(link, [step.seat], signal);
    await add(await entriesAt(link, seatings.concat(answered), signal));
  }
  await add(known.entries.values()); // Again, now that what they name has been seen.
  return fateOf(entry, known, (record) => link.mineOf(record));
}

/**
 * Entries among which are all that bear on one, if the server is to be believed.
 * @param {Link} link
 * @param {LedgerRecord} record
 * @param {AbortSignal} [signal]
 */
export async function story(link, record, signal) {
  const seq = record.type === "reveal" ? record.of : record.seq;
  const { seqs } = await link.request({ type: "story", seq }, signal);
  // A close is held only to a call that was seen, so the server may not leave that out.
  const closed = record.type === "closed" ? [record.of] : [];
  return entriesAt(link, [record.seq, ...closed, ...seqs], signal);
}

/**
 * The notices that the server says made these seats.
 * @param {Link} link
 * @param {Seat[]} seats
 * @param {AbortSignal} [signal]
 */
export async function seatingsOf(link, seats, signal) {
  /** @type {{seats: import("./protocol.mjs").SeatStatus[]}} */
  const reply = await link.request({ type: "seats" }, signal);
  return reply.seats.flatMap(({ id, seq }) => (seq && seats.some((s) => s.id === id) ? [seq] : []));
}

/**
 * Throw unless the ledger holds these receipts. That must be known before any is folded, since a
 * page may have no way to check their signatures.
 * @param {Link} link
 * @param {string[]} receipts
 * @param {AbortSignal} [signal]
 */
async function requireHeld(link, receipts, signal) {
  const examined = await Promise.all(receipts.map((each) => examine(each, link.invite.key)));
  const places = examined.map((found) => requireSound(found).place);
  if (places.some(({ table }) => table !== link.ledger.table)) throw wrongTable();
  const entries = await entriesAt(
    link,
    places.map(({ seq }) => seq),
    signal,
  );
  const held = new Map(entries.map(({ seq, receipt }) => [seq, entryHash(receipt)]));
  for (const [index, { seq }] of places.entries()) {
    if (held.get(seq) === entryHash(receipts[index])) continue;
    throw new RollsealError(held.has(seq) ? "fork" : "missing", phrase("missing"), { seq });
  }
}
