/** Read a ledger's past: all of it from some point, or what bears on one roll's cut. */

import { NEARBY } from "./cuts.mjs";
import { requireReach, withheld } from "./link.mjs";
import { madeAfter } from "./own.mjs";
import { MAX_HISTORY } from "./protocol.mjs";
import { stepOf } from "./records.mjs";

/** @import { Entry } from "./entries.mjs" */
/** @import { Link } from "./link.mjs" */
/**
 * @typedef {object} Picked An entry, ready for another fold.
 * @property {import("./ledger.mjs").Examined} examined
 * @property {import("./protocol.mjs").Detail | null} detail
 */

/** How many entries before a roll are read, unasked, to tell whether it was cut. */
const LOOK_BACK = 1000;
/** How many are read when someone asks. It is fewer than a link remembers. */
export const LOOK_BACK_IN_A_DISPUTE = 9000;
const STRIDE = 50;

/**
 * @param {Link} link
 * @param {number} after
 * @param {object} [options]
 * @param {number} [options.before] By default, it goes on to the ledger's present end.
 * @param {boolean} [options.detail]
 * @param {AbortSignal} [options.signal]
 * @returns {AsyncGenerator<Entry, void>}
 */
export async function* history(link, after, options = {}) {
  const { detail, signal } = options;
  let { before = Infinity } = options;
  while (after + 1 < before) {
    const [seen, limit] = [link.ledger.head, Math.min(before - after - 1, MAX_HISTORY)];
    const request = { type: "history", after, limit, detail };
    const { receipts, head, texts, details } = await link.request(request, signal);
    requireReach(head, seen);
    link.ledger.agree(head);
    before = Math.min(before, head.seq + 1);
    if (after + 1 < before && !receipts.length) throw withheld(after + 1);
    for (const [index, receipt] of receipts.entries()) {
      const told = { receipt, text: texts?.[index], detail: details?.[index] };
      yield await link.witness(told, { due: ++after });
    }
  }
}

/**
 * @param {Link} link
 * @param {number} after
 * @param {number} before
 * @param {AbortSignal} [signal]
 */
export async function between(link, after, before, signal) {
  const entries = [];
  for await (const entry of history(link, after, { before, signal })) entries.push(entry);
  return entries;
}

/**
 * @param {Link} link
 * @param {number} seq
 * @param {AbortSignal} [signal]
 */
export async function entryAt(link, seq, signal) {
  return link.cache.get(seq) ?? (await between(link, seq - 1, seq + 1, signal)).at(0) ?? null;
}

/**
 * These entries, verified and with their detail, however far apart they are.
 * @param {Link} link
 * @param {number[]} seqs In order.
 * @returns {AsyncGenerator<Picked, void>}
 */
export async function* picked(link, seqs) {
  for (let read = 0; read < seqs.length;) {
    const [seen, wanted] = [link.ledger.head, seqs.slice(read, read + MAX_HISTORY)];
    const request = { type: "entries", seqs: wanted, detail: true };
    const { receipts, head, details } = await link.request(request);
    requireReach(head, seen);
    link.ledger.agree(head);
    if (!receipts.length) throw withheld(wanted[0]);
    for (const [index, due] of wanted.slice(0, receipts.length).entries()) {
      /** @type {Picked["examined"][]} */
      const kept = [];
      await link.witness({ receipt: receipts[index] }, { due, also: (each) => kept.push(each) });
      read++;
      yield { examined: kept[0], detail: details?.[index] ?? null };
    }
  }
}

/**
 * The number of the notice that made a seat, if the server points to that; or else 1.
 * @param {Link} link
 * @param {string} seatId
 * @param {AbortSignal} [signal]
 */
export async function seatingOf(link, seatId, signal) {
  /** @type {{seats: import("./protocol.mjs").SeatStatus[]}} */
  const { seats } = await link.request({ type: "seats" }, signal);
  const seq = seats.find(({ id }) => id === seatId)?.seq || 1;
  const record = (await entryAt(link, seq, signal))?.record;
  const isSeating = record?.type === "notice" && record.event === "seat-created";
  return isSeating && record.subject?.id === seatId ? seq : 1;
}

/**
 * These entries, in order, as far as the ledger has them.
 * @param {Link} link
 * @param {number[]} seqs
 * @param {AbortSignal} [signal]
 */
export async function entriesAt(link, seqs, signal) {
  const [wanted, entries] = [new Set(seqs), /** @type {Entry[]} */ ([])];
  for (const first of [...wanted].filter((seq) => !wanted.has(seq - 1)).sort((a, b) => a - b)) {
    let before = first + 1;
    while (wanted.has(before)) before++;
    entries.push(...(await between(link, first - 1, before, signal)));
  }
  return entries;
}

/**
 * Throw if a step of the player's own is a copy of an earlier one. The original came after the head
 * that its half names, and the fold refuses a ticket's second spending once it has had both.
 * @param {Link} link
 * @param {Entry["record"]} record
 * @param {AbortSignal} [signal]
 */
export async function requireOriginal(link, record, signal) {
  const [{ memory }, roll] = [link, stepOf(record)];
  if (!roll) return;
  const head = memory?.seatId === roll.seat.id ? madeAfter(memory.own, roll) : null;
  if (head === null || head >= roll.seq) return;
  await readUnseen(link, roll.seq, roll.seq, signal);
  await readUnseen(link, head + 1, Math.min(roll.seq, head + LOOK_BACK_IN_A_DISPUTE), signal);
}

/**
 * Read back from a roll for what bears on its cut.
 * @param {Link} link
 * @param {Entry} entry
 * @param {number} reach How many entries back it may go.
 * @param {AbortSignal} [signal]
 */
export async function lookBack(link, { receipt, record }, reach, signal) {
  const [{ ledger }, roll] = [link, stepOf(record)];
  if (!roll) return null;
  const floor = Math.max(roll.seq - reach, 1);
  for (let before = roll.seq + 1; before > floor && !ledger.hasReadBack(roll);) {
    while (before > floor && ledger.stakes.hasSeen(before - 1)) before--;
    let start = before;
    while (start > Math.max(before - STRIDE, floor) && !ledger.stakes.hasSeen(start - 1)) start--;
    await between(link, start - 1, before, signal);
    before = start;
  }
  if (record?.type === "reveal" && roll.type === "roll")
    await readAround(link, roll, reach, signal);
  return (await link.hold(receipt)).cut; // Again, now that what it names has been seen.
}

/**
 * Read the rolls near a revealed one and, if any is sealed, all that might have revealed it.
 * @param {Link} link
 * @param {import("./records.mjs").RollRecord} roll
 * @param {number} reach
 * @param {AbortSignal} [signal]
 */
async function readAround(link, roll, reach, signal) {
  const { ledger } = link;
  const steps = roll.proofs.flatMap(({ ticket }) => ledger.stakes.spentBy(ticket) ?? []);
  for (const step of steps)
    await readUnseen(link, Math.max(step - NEARBY, 1), step + NEARBY, signal);
  const first = Math.max(steps[0] ?? roll.seq, roll.seq - reach);
  for (let through = 0; through < ledger.head.seq && ledger.sealedNear(roll) === null;) {
    through = ledger.head.seq;
    if (through <= roll.seq + reach) await readUnseen(link, first, through, signal);
  }
}

/**
 * @param {Link} link
 * @param {number} first
 * @param {number} last
 * @param {AbortSignal} [signal]
 */
async function readUnseen(link, first, last, signal) {
  const [{ stakes }, end] = [link.ledger, Math.min(last, link.ledger.head.seq)];
  for (let seq = first; seq <= end; seq++) {
    const after = seq - 1;
    while (seq <= end && !stakes.hasSeen(seq)) seq++;
    await between(link, after, seq, signal);
  }
}

/**
 * An entry's cut, read in full if it is revealed, or may have been cut. A watch may begin after a roll's
 * declaration, or after one that was left unrolled.
 * @param {Link} link
 * @param {Entry} entry
 * @param {AbortSignal} [signal]
 */
export async function wholeCut(link, entry, signal) {
  const { cut } = entry;
  const isInDoubt = cut?.sealedNearby === null || (cut?.partial && (cut.asked || cut.revealed));
  if (cut && !isInDoubt) return cut;
  return lookBack(link, entry, LOOK_BACK, signal).catch((error) => {
    if (signal?.aborted || link.status === "closed") return cut;
    throw error;
  });
}
