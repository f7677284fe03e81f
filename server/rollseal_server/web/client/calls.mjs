/**
 * The part of the fold that follows calls and follow-ups: what answered them, and what closed them.
 *
 * Each entry is held to the earlier ones that have been seen, whenever it is added. Only the rules
 * know a check's defaults, and what a roll has earned, so those go unchecked here.
 */

import { RollsealError } from "./errors.mjs";
import { Facts } from "./facts.mjs";
import { object, same } from "./plain-json.mjs";
import { charactersCalled, stakeOf, stakesOf, targetDigest } from "./records.mjs";

/** @import { CallRecord, ClosedRecord, DeclaredRecord, LedgerRecord } from "./records.mjs" */
/** @import { RollRecord, SealedRecord, Seat } from "./records.mjs" */
/**
 * @typedef {{type: "roll" | "sealed", seat: string, visibility: string}} Rolled It is "sealed"
 *   until it has been read.
 *
 * @typedef {object} Answers All that answers one call, or follows up one roll.
 * @property {Map<string, DeclaredRecord>} declared Each seat's latest declaration.
 * @property {Map<number, RollRecord | SealedRecord>} rolls By the entry that began each, its latest
 *   step that could be read.
 * @property {Facts<string, number>} turns The entry in which a seat, or one of its characters,
 *   had its turn.
 */

export class Calls {
  #stakes;
  #nextSteps;
  #isPlayer;
  /** @type {Facts<number, CallRecord | Rolled | null>} */
  #entries;
  /** @type {Facts<number, ClosedRecord>} */
  #closes;
  /** @type {Facts<number, Answers>} */
  #answers;

  /**
   * @param {number} limit
   * @param {import("./stakes.mjs").Stakes} stakes
   * @param {Map<number, number>} nextSteps
   * @param {(seat: Seat) => boolean} isPlayer False of a seat whose role has not been seen.
   */
  constructor(limit, stakes, nextSteps, isPlayer) {
    this.#entries = new Facts(limit);
    this.#closes = new Facts(limit);
    this.#answers = new Facts(limit);
    this.#stakes = stakes;
    this.#nextSteps = nextSteps;
    this.#isPlayer = isPlayer;
  }

  /** @param {number} seq */
  callAt(seq) {
    const entry = this.#entries.get(seq);
    return entry?.type === "call" ? entry : null;
  }

  /** @param {number} seq */
  closeOf(seq) {
    return this.#closes.get(seq) ?? null;
  }

  /**
   * @param {number} seq
   * @returns {Answers}
   */
  answersTo(seq) {
    return this.#answers.get(seq) ?? { declared: new Map(), rolls: new Map(), turns: new Facts() };
  }

  /**
   * What a roll answers, and what has ended its choices. A seal hides which roll a step continues.
   * @param {RollRecord | SealedRecord} step
   */
  linksOf(step) {
    const closes = [...this.#closable(step), step.seq].flatMap((seq) => this.closeOf(seq) ?? []);
    const [followedBy = null] = this.answersTo(step.seq).rolls.keys();
    const closedBy = closes.length ? Math.min(...closes.map(({ seq }) => seq)) : null;
    return { answers: this.#answeredBy(step), closedBy, followedBy };
  }

  /**
   * Whether a later step of a secret roll could be among the entries that can't be read.
   * @param {RollRecord} step
   */
  mayGoOnUnseen(step) {
    if (step.visibility === "public" || !step.roll.outcome.choices.length) return false;
    const { closedBy, followedBy } = this.linksOf(step);
    const end = Math.min(closedBy ?? Infinity, followedBy ?? Infinity);
    const alike = { ...rolled(step), type: "sealed" };
    return [...this.#entries].some(
      ([seq, each]) => step.seq < seq && seq < end && same(each, alike),
    );
  }

  /**
   * @param {LedgerRecord} stored
   * @param {RollRecord | null} shown
   */
  add(stored, shown) {
    if (stored.type === "roll" || stored.type === "sealed") {
      this.#entries.agree(stored.seq, rolled(stored));
      const of = this.#stakes.declarationOf(stakeOf(stored).ticket)?.answers;
      if (of) this.#addAnswer(of, stored);
    } else {
      this.#entries.agree(stored.seq, stored.type === "call" ? stored : null);
    }
    if (stored.type === "call" && stored.digest && stored.target !== null) {
      throw badCall(stored, "has both an open target and a hidden one");
    }
    // A reader who goes back through the ledger meets a close before its call.
    const closed = stored.type === "closed" ? stored : this.closeOf(stored.seq);
    if (closed) this.#addClose(closed);
    if (stored.type === "declared" && stored.answers) this.#addDeclaration(stored.answers, stored);
    if (shown) this.#addRoll(shown);
  }

  /** @param {ClosedRecord} closed */
  #addClose(closed) {
    const { of, target, salt } = closed;
    const subject = this.#subject(of, closed);
    this.#closes.agree(of, closed);
    if (this.closeOf(of)?.seq !== closed.seq) throw badCall(closed, `closes entry ${of} again`);
    const call = subject?.type === "call" ? subject : null;
    const isSame = call?.digest
      ? targetDigest(closed) === call.digest
      : salt === null && (target === null || target === call?.target);
    if (subject && !isSame) throw badCall(closed, `has another target than entry ${of} set`);
  }

  /**
   * @param {number} of
   * @param {DeclaredRecord} declared
   */
  #addDeclaration(of, declared) {
    this.#requireInvited(of, declared);
    keepLatest(this.#answersAt(of).declared, declared.seat.id, declared);
  }

  /**
   * Add an answer, and hold it to the rules that can be checked even under a seal.
   * @param {number} of
   * @param {RollRecord | SealedRecord} record
   */
  #addAnswer(of, record) {
    this.#requireInvited(of, record);
    if (this.#nextSteps.has(of))
      throw badCall(record, `follows up entry ${of}, which was replaced`);
    const [subject, { rolls }] = [this.#entries.get(of), this.#answersAt(of)];
    const names = subject?.type === "call" ? charactersHeldTo(subject, record.seat) : [];
    const others = () =>
      [...rolls].flatMap(([first, { seat }]) => (first === record.seq ? [] : seat.id));
    if (names.length) {
      if (others().filter((id) => id === record.seat.id).length >= names.length) {
        throw badCall(record, `answers entry ${of} for more characters than that called on`);
      }
    } else if (subject?.type === "call") {
      if (this.#isPlayer(record.seat)) this.#takeTurn(of, record, "", record.seq);
    } else if (subject && others().length) {
      throw badCall(record, `answers entry ${of} a second time`);
    }
    if (!rolls.has(record.seq)) rolls.set(record.seq, record);
  }

  /** @param {RollRecord} record */
  #addRoll(record) {
    this.#entries.agree(record.seq, null); // This keeps it within the limit.
    this.#entries.set(record.seq, rolled(record));
    if (record.parent) this.#requireChoicesOpen(record);
    const [of, first] = [this.#answeredBy(record), this.#stakes.spentBy(record.proofs[0].ticket)];
    if (!of || !first) return;
    const subject = this.#entries.get(of);
    if (subject?.type === "call" && !agrees(subject.check, record.roll.check)) {
      throw badCall(record, `is not what entry ${of} called for`);
    }
    const names = subject?.type === "call" ? charactersHeldTo(subject, record.seat) : [];
    if (names.length && !names.includes(record.actor)) {
      throw badCall(record, `is for a character that entry ${of} didn't call on`);
    }
    this.#takeTurn(of, record, record.actor, first);
    keepLatest(this.#answersAt(of).rolls, first, record);
  }

  /** @param {RollRecord} record */
  #requireChoicesOpen(record) {
    if (record.proofs.slice(1).some(({ ticket }) => this.#stakes.declarationOf(ticket)?.answers)) {
      throw badCall(record, "has a choice that was declared as an answer");
    }
    if (this.#earlierSteps(record).some((seq) => this.answersTo(seq).rolls.size)) {
      throw badCall(record, "continues a roll whose follow-up was taken");
    }
    for (const seq of this.#closable(record)) this.#requireNotClosed(seq, record);
  }

  /**
   * @param {number} of
   * @param {LedgerRecord} record
   */
  #requireInvited(of, record) {
    const subject = this.#subject(of, record);
    if (subject?.type === "call") {
      if (![subject.seat, ...subject.seats].some((seat) => same(seat, record.seat))) {
        throw badCall(record, `answers entry ${of}, which didn't call on that seat`);
      }
      this.#requireNotClosed(of, record);
    } else if (subject?.visibility === "blind") {
      if (this.#isPlayer(record.seat)) {
        throw badCall(record, `follows up entry ${of}, a blind roll that a player can't see`);
      }
    } else if (subject && subject.seat !== record.seat.id) {
      throw badCall(record, `follows up entry ${of}, which is another seat's roll`);
    }
  }

  /**
   * @param {number} of
   * @param {LedgerRecord} record
   */
  #requireNotClosed(of, record) {
    if ((this.closeOf(of)?.seq ?? Infinity) < record.seq) {
      throw badCall(record, `goes on after entry ${of} was closed`);
    }
  }

  /**
   * @param {number} of
   * @param {RollRecord | SealedRecord} record
   * @param {string} actor
   * @param {number} first
   */
  #takeTurn(of, record, actor, first) {
    if (!this.#answersAt(of).turns.agree(JSON.stringify([record.seat.id, actor]), first)) {
      throw badCall(record, `answers entry ${of} a second time`);
    }
  }

  /**
   * The call or roll that a record names, or undefined if it has not been seen.
   * @param {number} of
   * @param {LedgerRecord} record
   */
  #subject(of, record) {
    const subject = of < record.seq ? this.#entries.get(of) : null;
    if (subject === null) throw badCall(record, `names entry ${of}, which is no call or roll`);
    return subject;
  }

  /** @param {RollRecord | SealedRecord} record */
  #answeredBy(record) {
    return this.#stakes.declarationOf(stakesOf(record)[0].ticket)?.answers ?? null;
  }

  /** @param {RollRecord | SealedRecord} record */
  #earlierSteps(record) {
    if (record.type === "sealed") return [];
    const { proofs, parent } = record;
    const steps = proofs.slice(0, -2).map(({ ticket }) => this.#stakes.spentBy(ticket));
    return [...steps, parent].filter((seq) => seq !== null);
  }

  /**
   * The earlier entries whose close ends a roll's choices.
   * @param {RollRecord | SealedRecord} record
   */
  #closable(record) {
    const subject = this.#entries.get(this.#answeredBy(record) ?? 0);
    return [...(subject?.type === "call" ? [subject.seq] : []), ...this.#earlierSteps(record)];
  }

  /** @param {number} seq */
  #answersAt(seq) {
    const answers = this.answersTo(seq);
    this.#answers.agree(seq, answers);
    return answers;
  }
}

/**
 * @param {RollRecord | SealedRecord} record
 * @returns {Rolled}
 */
function rolled({ type, seat, visibility }) {
  return { type, seat: seat.id, visibility };
}

/**
 * The characters that a seat is held to, if any. The caller may always bring in more.
 * @param {CallRecord} call
 * @param {Seat} seat
 */
function charactersHeldTo(call, seat) {
  return same(seat, call.seat) ? [] : charactersCalled(call, seat);
}

/**
 * Whether a check keeps to what was settled. A field that the record leaves out is at its default,
 * whatever that is.
 * @param {any} settled
 * @param {any} given
 * @returns {boolean}
 */
function agrees(settled, given) {
  if (object(settled) && object(given)) {
    const written = Object.keys(settled).filter((name) => Object.hasOwn(given, name));
    return written.every((name) => agrees(settled[name], given[name]));
  }
  const areLists = Array.isArray(settled) && Array.isArray(given);
  return same(settled, areLists ? given.slice(0, settled.length) : given);
}

/**
 * @template Key
 * @template {LedgerRecord} Kept
 * @param {Map<Key, Kept>} latest
 * @param {Key} key
 * @param {Kept} record
 */
function keepLatest(latest, key, record) {
  if ((latest.get(key)?.seq ?? 0) <= record.seq) latest.set(key, record);
}

/**
 * @param {{seq: number}} record
 * @param {string} fault
 */
export function badCall({ seq }, fault) {
  return new RollsealError("bad_call", `The server signed entry ${seq}, which ${fault}.`);
}
