/** How a call stands: its answers, ranked, and who is still to roll. */

import { charactersCalled } from "./records.mjs";

/** @import { Ledger } from "./ledger.mjs" */
/** @import { Detail } from "./protocol.mjs" */
/** @import { CallRecord, DeclaredRecord, RollRecord, SealedRecord, Seat } from "./records.mjs" */
/**
 * @typedef {object} Answer One roll that answers a call. Without a score, it has no rank.
 * @property {RollRecord | SealedRecord} record Its latest step that this seat can read.
 * @property {Detail | null} detail The server's word, as the score is.
 * @property {number | null} score
 * @property {number | null} rank From 1. Equal scores share a rank.
 * @property {boolean | null} reached Whether the score is the target or more, if both are known.
 * @property {"reached" | "missed" | "failed" | null} verdict What to tell people. It is "failed" for
 *   a score that reaches the target, in a roll that its own rules call a failure.
 *
 * @typedef {object} Standings A call, as far as one seat may see it.
 * @property {CallRecord} call
 * @property {number | null} target A hidden one is known to GMs, and to all once it is closed.
 * @property {number | null} closedBy
 * @property {Answer[]} answers The best first, and those with no score last.
 * @property {Seat[]} waiting Those that were called, and have an answer still to give.
 * @property {Record<string, string[]>} waitingAs By those seats' ids, the characters that the call
 *   names, and no readable answer is for.
 * @property {DeclaredRecord[]} stopped Answers that were still not rolled at the close.
 */

/**
 * @param {CallRecord} call
 * @param {Ledger} ledger It must have been given all that bears on the call, in order.
 * @param {number | null} hiddenTarget
 * @param {(record: RollRecord) => Detail | null} detailOf Only the rules can score a roll.
 * @returns {Standings}
 */
export function standingsOf(call, { calls, stakes }, hiddenTarget, detailOf) {
  const [{ rolls, declared }, closed] = [calls.answersTo(call.seq), calls.closeOf(call.seq)];
  const target = call.digest ? (closed?.target ?? hiddenTarget) : call.target;
  const records = [...rolls].sort(([a], [b]) => a - b).map(([, record]) => record);
  const scored = records.map((record) => {
    if (record.type === "sealed") return { record, detail: null, score: null };
    const detail = detailOf(record);
    return { record, detail, score: calls.mayGoOnUnseen(record) ? null : (detail?.score ?? null) };
  });
  const answers = scored.map(({ score, ...answer }) => ({
    ...answer,
    score,
    rank: score === null ? null : 1 + scored.filter((each) => (each.score ?? score) > score).length,
    reached: score === null || target === null ? null : score >= target,
    verdict: score === null || target === null ? null : verdictOn(answer.record, score >= target),
  }));
  const due = call.seats.map((seat) => ({ seat, names: dueFrom(call, seat, records) }));
  const last = answers.length + 1;
  return {
    call,
    target,
    closedBy: closed?.seq ?? null,
    answers: answers.sort((a, b) => (a.rank ?? last) - (b.rank ?? last)),
    waiting: due.flatMap(({ seat, names }) => (names ? seat : [])),
    waitingAs: Object.fromEntries(
      due.flatMap(({ seat, names }) => (names?.length ? [[seat.id, names]] : [])),
    ),
    stopped: closed ? [...declared.values()].filter(({ ticket }) => !stakes.spentBy(ticket)) : [],
  };
}

/**
 * An entry up to `head` that a reader has seen bear on a call, and that an excerpt ignores. The two
 * folds are compared, and not their entries, since an answer also drops out of the ranks if it is
 * given without its declaration, or its reveal.
 * @param {number} call
 * @param {Ledger} excerpt
 * @param {Ledger} seen
 * @param {{head: number, isGm: boolean}} reader
 */
export function leftOut(call, excerpt, seen, { head, isGm }) {
  if (!seen.calls.callAt(call)) return undefined;
  const [given, closed] = [excerpt.calls.answersTo(call).rolls, seen.calls.closeOf(call)];
  const missing = excerpt.calls.callAt(call) ? [] : [call];
  if (closed && !excerpt.calls.closeOf(call)) missing.push(closed.seq);
  for (const [first, step] of seen.calls.answersTo(call).rolls) {
    const [shown, reveal] = [given.get(first), seen.revealedBy(step.seq)];
    if (!shown) {
      missing.push(first);
    } else if (step.type === "roll" && (isGm || reveal || step.visibility === "public")) {
      if (shown.type === "sealed" || shown.seq < step.seq) missing.push(reveal ?? step.seq);
    }
  }
  return missing.sort((a, b) => a - b).find((seq) => seq <= head);
}

/**
 * @param {RollRecord | SealedRecord} record
 * @param {boolean} isReached
 * @returns {Answer["verdict"]}
 */
function verdictOn(record, isReached) {
  if (!isReached) return "missed";
  return record.type === "roll" && record.roll.outcome.success === false ? "failed" : "reached";
}

/**
 * The characters that a seat may have yet to answer for. Null if it has no answer to give.
 * @param {CallRecord} call
 * @param {Seat} seat
 * @param {(RollRecord | SealedRecord)[]} answers
 */
function dueFrom(call, seat, answers) {
  const given = answers.filter((each) => each.seat.id === seat.id);
  const named = charactersCalled(call, seat);
  if (!named.length) return given.length ? null : [];
  const actors = given.flatMap((each) => (each.type === "roll" ? each.actor : []));
  const names = named.filter((name) => !actors.includes(name));
  return names.length > given.length - actors.length ? names : null;
}
