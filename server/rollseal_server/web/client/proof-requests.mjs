/** Make a proof: pick the entries that a reader with no server will need, and no more. */

import { NEARBY } from "./cuts.mjs";
import { RollsealError } from "./errors.mjs";
import { readable } from "./excerpts.mjs";
import { seatingsOf, story } from "./fate-requests.mjs";
import { MAX_PROOF, writeProof } from "./proofs.mjs";
import { entriesAt, LOOK_BACK_IN_A_DISPUTE, lookBack } from "./reading.mjs";
import { withoutOpening } from "./receipts.mjs";
import { rollShown, stakeOf, stakesOf, stepOf } from "./records.mjs";

/** @import { Entry } from "./entries.mjs" */
/** @import { Ledger } from "./ledger.mjs" */
/** @import { LedgerRecord, RollRecord, SealedRecord } from "./records.mjs" */
/** @typedef {RollRecord | SealedRecord} Step */
/** @typedef {[start: number, before: number]} Run */

/** How many entries a proof may hold only to show what did not happen in them. */
const MOST_BETWEEN = 300;

/**
 * @param {import("./link.mjs").Link} link
 * @param {number} seq
 * @param {boolean} open
 * @param {AbortSignal} [signal]
 */
export async function proof(link, seq, open, signal) {
  // Picking by what a seal hides would show which sealed entries are one roll.
  /** @param {Entry} entry */
  const asShown = ({ receipt }) => link.hold(open ? receipt : withoutOpening(receipt));

  const [held] = await entriesAt(link, [seq], signal);
  if (!held) {
    throw new RollsealError("not_found", `The ledger has no entry ${seq}.`, { field: "seq" });
  }
  const [{ ledger }, entry] = [link, readable(await asShown(held))];
  const record = /** @type {LedgerRecord} */ (entry.record);
  const related = await Promise.all((await story(link, record, signal)).map(asShown));
  const [first, bearing] = [stepOf(record), [seq]];
  let [steps, between] = /** @type {number[][]} */ ([[], []]);
  if (first) {
    const latest = latestStep(first, related) ?? entry;
    const [roll, told] = [stepOf(latest.record) ?? first, [entry, latest]];
    for (const each of told) await lookBack(link, each, LOOK_BACK_IN_A_DISPUTE, signal);
    steps = stepsOf(roll, ledger);
    bearing.push(...namedBy(roll, ledger));
    await entriesAt(link, bearing, signal); // Now the fold knows whether it answers a call.
    bearing.push(...endsOf(roll, ledger));
    bearing.push(...(await seatingsOf(link, seatsIn(roll, ledger), signal)));
    between = asManyAsFit(runsBetween(roll, told, Math.max(...bearing), ledger), new Set(bearing));
  } else {
    const other = record.type === "closed" ? record.of : ledger.calls.closeOf(seq)?.seq;
    if (other) bearing.push(other);
  }

  const secret = steps.filter((each) => open && !ledger.revealedBy(each));
  let entries = (await entriesAt(link, [...bearing, ...between], signal)).map((each) =>
    secret.includes(each.seq) ? each : { ...each, receipt: withoutOpening(each.receipt) },
  );
  if (entries.reduce((size, { receipt }) => size + receipt.length, 0) > MAX_PROOF / 2) {
    entries = entries.filter((each) => bearing.includes(each.seq));
  }
  return writeProof({ seq, receipts: entries.map(({ receipt }) => receipt) });
}

/**
 * The entry that shows most of a roll. A step that can be read names those before it.
 * @param {Step} step
 * @param {Entry[]} related
 */
function latestStep(step, related) {
  const { ticket } = stakeOf(step);
  /** @param {Entry} entry */
  const reach = ({ record }) => {
    const shown = rollShown(record);
    return shown?.proofs.some((each) => each.ticket === ticket) ? shown.seq : 0;
  };
  return related
    .filter(reach)
    .sort((a, b) => reach(b) - reach(a))
    .at(0);
}

/**
 * @param {Step} roll
 * @param {Ledger} ledger
 */
function stepsOf(roll, { stakes }) {
  return stakesOf(roll).flatMap(({ ticket }) => stakes.spentBy(ticket) ?? []);
}

/**
 * @param {Step} roll
 * @param {Ledger} ledger
 */
function declarationsOf(roll, { stakes }) {
  return stakesOf(roll).flatMap(({ ticket }) => stakes.declarationOf(ticket) ?? []);
}

/**
 * A roll's steps, their declarations, and what it answers.
 * @param {Step} roll
 * @param {Ledger} ledger
 */
function namedBy(roll, ledger) {
  const declared = declarationsOf(roll, ledger).flatMap(({ seq, answers }) => [
    seq,
    answers ?? seq,
  ]);
  return [...stepsOf(roll, ledger), ...declared];
}

/**
 * The reveals of a roll's steps, and the closes of those and of its call.
 * @param {Step} roll
 * @param {Ledger} ledger
 */
function endsOf(roll, ledger) {
  const steps = stepsOf(roll, ledger);
  const calls = namedBy(roll, ledger).filter((seq) => ledger.calls.callAt(seq));
  return [
    ...steps.flatMap((seq) => ledger.revealedBy(seq) ?? []),
    ...[...steps, ...calls].flatMap((seq) => ledger.calls.closeOf(seq)?.seq ?? []),
  ];
}

/**
 * @param {Step} roll
 * @param {Ledger} ledger
 */
function seatsIn(roll, ledger) {
  return [roll.seat, ...declarationsOf(roll, ledger).flatMap(({ cutter }) => cutter?.seat ?? [])];
}

/**
 * The runs of entries in which a verdict rests on what is absent, the weightiest first.
 * @param {Step} roll
 * @param {Entry[]} told
 * @param {number} last
 * @param {Ledger} ledger
 * @returns {Generator<Run>}
 */
function* runsBetween(roll, told, last, ledger) {
  const [{ stakes }, tickets] = [ledger, stakesOf(roll).map(({ ticket }) => ticket)];
  if (told.map(({ record }) => ledger.cutOf(record)).some((cut) => cut?.asked || cut?.unrolled)) {
    for (const { seq, ticket } of declarationsOf(roll, ledger)) {
      yield [seq, stakes.spentBy(ticket) ?? 0];
    }
    for (const [step, ticket] of tickets.entries()) {
      const { after } = stakes.leadUp(roll.seat.id, ticket, tickets[step - 1]);
      yield [Math.max(after, 1), stakes.spentBy(ticket) ?? 0];
    }
  }
  if (roll.type === "roll" && roll.roll.outcome.choices.length) {
    yield [roll.seq, ledger.calls.linksOf(roll).closedBy ?? 0];
  }
  const steps = stepsOf(roll, ledger);
  if (steps.some((seq) => ledger.revealedBy(seq))) {
    const end = Math.min(Math.max(...steps) + NEARBY, ledger.head.seq);
    yield [Math.max(steps[0] - NEARBY, 1), end + 1];
    yield [end, last]; // Any of them could have been revealed there.
  }
}

/**
 * The numbers of the entries in as many runs as fit. A part of a run proves little, so none is
 * split.
 * @param {Iterable<Run>} runs
 * @param {Set<number>} bearing
 */
function asManyAsFit(runs, bearing) {
  let between = new Set(/** @type {number[]} */ ([]));
  for (const [start, before] of runs) {
    const more = new Set(between);
    for (let seq = start; seq < before && more.size <= MOST_BETWEEN; seq++) {
      if (!bearing.has(seq)) more.add(seq);
    }
    if (more.size <= MOST_BETWEEN) between = more;
  }
  return [...between];
}
