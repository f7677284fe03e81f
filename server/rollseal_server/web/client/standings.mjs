/** How a call stands: its answers, ranked, and who is still to roll. */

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
 *
 * @typedef {object} Standings A call, as far as one seat may see it.
 * @property {CallRecord} call
 * @property {number | null} target A hidden one is known to GMs, and to all once it is closed.
 * @property {number | null} closedBy
 * @property {Answer[]} answers The best first, and those with no score last.
 * @property {Seat[]} waiting Those that were called, and have not answered.
 * @property {DeclaredRecord[]} stopped Answers that were still not rolled at the close.
 */

/**
 * @param {CallRecord} call
 * @param {Ledger} ledger It must have been given every entry from the call on, in order.
 * @param {number | null} hiddenTarget
 * @param {(record: RollRecord) => Promise<Detail | null>} detailOf Only the rules can score a roll.
 * @returns {Promise<Standings>}
 */
export async function standingsOf(call, { calls, stakes }, hiddenTarget, detailOf) {
  const [{ rolls, declared }, closed] = [calls.answersTo(call.seq), calls.closeOf(call.seq)];
  const target = call.digest ? (closed?.target ?? hiddenTarget) : call.target;
  const records = [...rolls].sort(([a], [b]) => a - b).map(([, record]) => record);
  const scored = await Promise.all(
    records.map(async (record) => {
      if (record.type === "sealed") return { record, detail: null, score: null };
      const detail = await detailOf(record);
      const score = calls.mayGoOnUnseen(record) ? null : (detail?.score ?? null);
      return { record, detail, score };
    }),
  );
  const answers = scored.map(({ score, ...answer }) => ({
    ...answer,
    score,
    rank: score === null ? null : 1 + scored.filter((each) => (each.score ?? score) > score).length,
    reached: score === null || target === null ? null : score >= target,
  }));
  const last = answers.length + 1;
  return {
    call,
    target,
    closedBy: closed?.seq ?? null,
    answers: answers.sort((a, b) => (a.rank ?? last) - (b.rank ?? last)),
    waiting: call.seats.filter(({ id }) => !records.some(({ seat }) => seat.id === id)),
    stopped: closed ? [...declared.values()].filter(({ ticket }) => !stakes.spentBy(ticket)) : [],
  };
}
