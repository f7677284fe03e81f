/**
 * What has become of an entry: all that a report needs but the game's rules.
 *
 * This one function answers for the server's entries, a copy's, a proof's and a lone receipt.
 */

import { NEARBY, phrase } from "./cuts.mjs";
import { isAccepted, rollShown, stakesOf, stepOf } from "./records.mjs";

/** @import { Cut } from "./cuts.mjs" */
/** @import { Entry } from "./entries.mjs" */
/** @import { Ledger } from "./ledger.mjs" */
/** @import { Mine } from "./own.mjs" */
/** @import { LedgerRecord, RollRecord, SealedRecord, Seat, SeatRole } from "./records.mjs" */

/**
 * @typedef {"seat" | "link" | "export" | "proof" | "receipt"} Source Who chose the entries, and so
 *   what the absence of another means. To a "seat", or to a visitor with a short "link", the server
 *   says that it gave all that bear on a roll. An "export" is the ledger up to some point. The
 *   maker of a "proof" may have left out any, and a "receipt" is alone.
 *
 * @typedef {{source: Source, ledger: Ledger, entries: Map<number, Entry>}} Known The fold may have
 *   had more entries than are kept.
 *
 * @typedef {object} Limit Something that a proof or an export can't show.
 * @property {"choice" | "before" | "role" | "call" | "part" | "end"} code
 * @property {number} seq
 * @property {string} message
 *
 * @typedef {object} Fate What has become of an entry, as far as one reader may see.
 * @property {Source} source
 * @property {Entry} entry The one that was asked about.
 * @property {LedgerRecord} record Its record or, if that is sealed, the most that can be seen of it.
 * @property {RollRecord | SealedRecord | null} step The step of a roll that `record` makes or reveals.
 * @property {string} message Whether it still stands, in words for people.
 * @property {boolean | null} superseded Whether a later choice replaced it. Null if the entries at
 *   hand could not say.
 * @property {number | null} supersededBy The latest step.
 * @property {boolean} isAccepted Whether that only let this one stand.
 * @property {number | null} revealedBy
 * @property {number | null} closedBy
 * @property {number | null} answers The call that it answers, or the roll that it follows up.
 * @property {Cut | null} cut
 * @property {SeatRole | null} role That of the roll's seat.
 * @property {Mine | null} mine The reader's own part in the roll.
 * @property {Limit[]} limits
 * @property {Entry[]} related Those of the entries named above that are at hand.
 *
 * @typedef {Omit<Fate, "message" | "limits">} BareFate
 */

/**
 * @param {Entry} entry
 * @param {Known} known
 * @param {(record: LedgerRecord | null) => Mine | null} [mineOf]
 * @returns {Fate}
 */
export function fateOf(entry, known, mineOf = () => null) {
  const { source, ledger, entries } = known;
  const given = /** @type {LedgerRecord} */ (entry.record);
  const seq = given.type === "reveal" ? given.of : given.seq;
  const [revealedBy, later] = [ledger.revealedBy(given.seq), ledger.replacedBy(seq)];
  const record = (given.type === "sealed" && mostSeen(seq, known)) || given;
  // A sealed copy shows one step, and a reveal shows them all, and what else was sealed.
  const telling = entries.get(revealedBy ?? 0)?.record ?? record;
  const [step, latest] = [stepOf(record), rollShown(later ? mostSeen(later, known) : record)];
  const answers = (step && ledger.stakes.declarationOf(stakesOf(step)[0].ticket)?.answers) ?? null;
  const closedBy = closeOf(latest, seq, answers, ledger);
  const named = [later, revealedBy, closedBy, answers, "of" in given ? given.of : null];
  /** @type {BareFate} */
  const facts = {
    source,
    entry,
    record,
    step,
    superseded: later ? true : isReplacedUnseen(step, known),
    supersededBy: later,
    isAccepted: step?.type === "roll" && latest?.parent === seq && isAccepted(latest.roll),
    revealedBy,
    closedBy,
    answers,
    cut: cutOf(telling, known),
    role: step && roleOf(step.seat, entries),
    mine: mineOf(telling),
    related: named.flatMap((each) => entries.get(each ?? 0) ?? []),
  };
  const message = [...standing(facts, latest, known)].join(" ");
  return { ...facts, message, limits: [...limits(facts, latest, known)] };
}

/**
 * An entry's record or, if that is sealed, its reveal's.
 * @param {number} seq
 * @param {Known} known
 */
function mostSeen(seq, { ledger, entries }) {
  const own = entries.get(seq);
  return (own?.roll ? own : entries.get(ledger.revealedBy(seq) ?? seq))?.record ?? null;
}

/**
 * A seat's role, as signed in the notices at hand. Null if there are none, or they differ.
 * @param {Seat} seat
 * @param {Known["entries"]} entries
 */
function roleOf({ id, name }, entries) {
  const roles = new Set(/** @type {(SeatRole | null)[]} */ ([]));
  for (const { record } of entries.values()) {
    const isOfIt = record?.type === "notice" && record.subject?.id === id;
    if (isOfIt && record.subject?.name === name) roles.add(record.role);
  }
  return roles.size === 1 ? [...roles][0] : null;
}

/**
 * Whether a step was replaced, when no later one is in sight: false, or null if it could have been.
 * @param {Fate["step"]} step
 * @param {Known} known
 */
function isReplacedUnseen(step, known) {
  if (known.source === "receipt" || mayBeUnderASeal(step, known)) return null;
  return step?.type === "roll" && mayBeLeftOut(step, known) ? null : false;
}

/**
 * @param {Fate["step"]} step
 * @param {Known} known
 */
function mayBeUnderASeal(step, { source, ledger }) {
  if (step?.type !== "roll") return !!step;
  // Only a seat is told of the next sealed entry.
  if (source === "link") return step.visibility !== "public" && hasChoices(step);
  return ledger.calls.mayGoOnUnseen(step);
}

/**
 * Whether a later step could be among the entries that are not at hand.
 * @param {RollRecord} roll
 * @param {Known} known
 */
function mayBeLeftOut(roll, { source, ledger }) {
  if (!hasChoices(roll) || isFromTheServer(source)) return false;
  const end = ledger.calls.linksOf(roll).closedBy ?? (source === "export" && ledger.head.seq);
  if (!end) return true;
  for (let seq = roll.seq + 1; seq <= end; seq++) if (!ledger.stakes.hasSeen(seq)) return true;
  return false;
}

/**
 * @param {LedgerRecord} record
 * @param {Known} known
 */
function cutOf(record, { source, ledger }) {
  const cut = ledger.cutOf(record);
  if (cut && record.type === "reveal" && source === "proof") {
    // Its maker may have stopped just short of the other tries.
    const stopsShort = ledger.head.seq < record.of + NEARBY;
    if (stopsShort && cut.sealedNearby === 0) return { ...cut, sealedNearby: null };
  }
  return cut;
}

/**
 * @param {RollRecord | null} latest
 * @param {number} seq
 * @param {number | null} answers
 * @param {Ledger} ledger
 */
function closeOf(latest, seq, answers, { calls }) {
  if (latest) return calls.linksOf(latest).closedBy;
  const ofItsCall = answers && calls.callAt(answers) ? calls.closeOf(answers) : null;
  return (calls.closeOf(seq) ?? ofItsCall)?.seq ?? null;
}

/**
 * @param {BareFate} facts
 * @param {RollRecord | null} latest
 * @param {Known} known
 * @returns {Generator<string>}
 */
function* standing(facts, latest, known) {
  const { source, step, supersededBy, revealedBy, closedBy } = facts;
  if (facts.isAccepted) return yield phrase("stands.accepted", { seq: supersededBy });
  if (supersededBy) {
    const later = phrase(latest ? "stands.later_step" : "stands.sealed_step");
    return yield phrase("stands.replaced", { seq: supersededBy, step: later });
  }
  if (source === "receipt") {
    if (hasChoices(step)) yield phrase("stands.unknown");
    return;
  }
  if (revealedBy) yield phrase("stands.revealed", { seq: revealedBy });
  else if (source !== "proof") yield phrase("stands.held");
  if (closedBy) yield phrase("stands.closed", { seq: closedBy });
  yield* hiddenTarget(facts.record, known.ledger);
  if (facts.superseded === null) {
    yield phrase(mayBeUnderASeal(step, known) ? "stands.sealed" : "stands.unknown");
  } else if (step && isFromTheServer(source)) {
    yield phrase("stands.server_says");
  } else if (step) {
    yield phrase(hasChoices(step) ? "stands.unreplaced" : "stands.final");
  }
}

/**
 * The sentences on a call's hidden target, once its close has been held to it.
 * @param {LedgerRecord} record
 * @param {Ledger} ledger
 */
function* hiddenTarget(record, { calls }) {
  const seq = record.type === "closed" ? record.of : record.seq;
  const closed = calls.callAt(seq) && calls.closeOf(seq);
  if (!closed?.salt) return;
  if (seq === record.seq) yield phrase("stands.target", { target: closed.target });
  yield phrase("unmoved", { seq });
}

/**
 * @param {BareFate} facts
 * @param {RollRecord | null} latest
 * @param {Known} known
 * @returns {Generator<Limit>}
 */
function* limits({ source, record, step, cut, role, answers }, latest, known) {
  /** @type {(code: Limit["code"], seq: number) => Limit} */
  const limit = (code, seq) => ({ code, seq, message: phrase(`limit.${code}`, { seq }) });
  if (source !== "proof" && source !== "export") return;
  if (latest && mayBeLeftOut(latest, known)) yield limit("choice", latest.seq);
  if (step && (!cut || cut.partial)) yield limit("before", step.seq);
  if (step && !role) yield limit("role", step.seq);
  const named = record.type === "closed" ? record.of : answers;
  if (named && !known.ledger.stakes.hasSeen(named)) yield limit("call", named);
  yield limit(source === "proof" ? "part" : "end", known.ledger.head.seq);
}

/** @param {Fate["step"]} step */
function hasChoices(step) {
  return step?.type === "roll" && step.roll.outcome.choices.length > 0;
}

/** @param {Source} source */
export function isFromTheServer(source) {
  return source === "seat" || source === "link";
}
