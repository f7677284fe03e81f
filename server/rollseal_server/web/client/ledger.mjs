/**
 * What a ledger's entries say together: its chain, tickets, cuts, seals, seats, steps and calls.
 *
 * Entries may be added in any order, and again once they are opened. Each states facts about itself
 * and about the entries that it refers to. Whichever comes second must agree with the first. A
 * roll is held to its declarations when its cut is asked for, so that is never told unchecked.
 */

import { Calls } from "./calls.mjs";
import { weakest } from "./cuts.mjs";
import { requireAsDeclared, requireTerms } from "./declarations.mjs";
import { RollsealError, wrongTable } from "./errors.mjs";
import { Facts, REMEMBERED } from "./facts.mjs";
import { canonical } from "./plain-json.mjs";
import { GENESIS, isAccepted, rollShown, sealOf, stakeOf, stakesOf, stepOf } from "./records.mjs";
import { Seats } from "./seats.mjs";
import { sha256 } from "./sha256.mjs";
import { Stakes } from "./stakes.mjs";

/** @import { Cut } from "./cuts.mjs" */
/** @import { Head } from "./protocol.mjs" */
/** @import { LedgerRecord, Place, RevealRecord, RollRecord, SealedRecord } from "./records.mjs" */
/**
 * @typedef {object} Examined
 * @property {Place} place
 * @property {string} hash
 * @property {LedgerRecord | null} stored
 * @property {RollRecord | null} shown
 */

export class Ledger {
  /** @type {string | null} */
  table = null;
  /** @type {Head} The latest entry that anything has named. */
  head = { seq: 0, hash: GENESIS };
  /** Every entry up to this one has been added, in order. */
  #unbroken = 0;
  /** @type {Seats | null} */
  #seats = new Seats();
  /** @type {Facts<number, string>} */
  #hashes = new Facts();
  /** @type {Facts<number, string | null>} */
  #seals = new Facts();
  /** @type {Facts<number, string | null>} All that shows under a seal of what may be continued. */
  #visibleDigests = new Facts();
  /** @type {Facts<number, string | null>} All that an open roll's next step must repeat. */
  #stepsDigests = new Facts();
  /** @type {Facts<number, number>} */
  #nextSteps;
  /** @type {Facts<number, number>} */
  #reveals;

  /** @param {number} [limit] It keeps the facts of only so many entries. */
  constructor(limit = REMEMBERED) {
    this.#nextSteps = new Facts(limit);
    this.#reveals = new Facts(limit);
    this.stakes = new Stakes(limit);
    this.calls = new Calls(limit, this.stakes, this.#nextSteps, (seat) => this.#isPlayer(seat));
  }

  /**
   * The entry that made the next step of a roll, if that is known.
   * @param {number} seq
   */
  continuedBy(seq) {
    return this.#nextSteps.get(seq) ?? null;
  }

  /**
   * The latest step of a roll, if that is known and is not this one.
   * @param {number} seq
   */
  replacedBy(seq) {
    let latest = null;
    for (let next = this.continuedBy(seq); next; next = this.continuedBy(next)) latest = next;
    return latest;
  }

  /** @param {number} seq */
  hashOf(seq) {
    return this.#hashes.get(seq) ?? null;
  }

  /** @param {number} seq */
  revealedBy(seq) {
    return this.#reveals.get(seq) ?? null;
  }

  /**
   * The cut of a whole roll or, under a seal, of the step that shows. Null if it is no roll, or too
   * little has been seen to tell.
   * @param {LedgerRecord | null} record
   * @param {(Cut | null)[]} [steps] Those of its roll, if they are at hand.
   * @returns {Cut | null}
   */
  cutOf(record, steps = this.stepsOf(stepOf(record))) {
    const [cut, revealed] = [weakest(steps), record?.type === "reveal" && rollShown(record)];
    if (!cut || !revealed) return cut;
    return { ...cut, revealed: true, sealedNearby: this.sealedNear(revealed) };
  }

  /**
   * How many of its seat's other rolls near any of its steps are still sealed, at `head`.
   * @param {RollRecord} record
   */
  sealedNear({ seat, proofs }) {
    const steps = proofs.flatMap(({ ticket }) => this.stakes.spentBy(ticket) ?? []);
    if (steps.length < proofs.length) return null;
    return this.stakes.sealedNear(seat.id, steps, this.#reveals, this.head.seq);
  }

  /**
   * Whether a roll's cut is known, with all that its seat did just before each step.
   * @param {RollRecord | SealedRecord} record
   */
  hasReadBack(record) {
    const isWhole = stakesOf(record).every((_, step) => this.#leadUp(record, step).isWhole);
    return isWhole && !!this.cutOf(record);
  }

  /**
   * The cut of each step but `accept`.
   * @param {LedgerRecord | null} record
   */
  stepsOf(record) {
    if (record?.type !== "roll" && record?.type !== "sealed") return [];
    const steps = stakesOf(record).map((stake, step) => this.#cutOfStep(record, stake, step));
    if (record.type === "sealed" || !isAccepted(record.roll)) return steps;
    steps.pop();
    const last = steps.at(-1);
    if (last) {
      // A choice may have been declared, and then dropped in favour of accepting.
      const leadUp = this.#leadUp(record, steps.length);
      last.unrolled += leadUp.unrolled;
      last.partial ||= !leadUp.isWhole;
    }
    return steps;
  }

  /**
   * @param {RollRecord | SealedRecord} record
   * @param {{ticket: string, nonce: string}} stake
   * @param {number} step
   */
  #cutOfStep(record, { ticket, nonce }, step) {
    const declared = this.stakes.declarationOf(ticket);
    if (declared) requireAsDeclared(declared, record, nonce);
    if (declared && record.type === "roll") {
      let parent = step ? this.stakes.spentBy(record.proofs[step - 1].ticket) : null;
      if (step === record.proofs.length - 1) parent = record.parent;
      else if (step && !parent) return null;
      requireTerms(declared, record, step, parent);
    }
    return this.stakes.cutOf(record.seat.id, { ticket, nonce }, stakesOf(record)[step - 1]?.ticket);
  }

  /**
   * @param {RollRecord | SealedRecord} record
   * @param {number} step
   */
  #leadUp(record, step) {
    const stakes = stakesOf(record);
    return this.stakes.leadUp(record.seat.id, stakes[step].ticket, stakes[step - 1]?.ticket);
  }

  /** @param {import("./records.mjs").Seat} seat */
  #isPlayer(seat) {
    return this.#seats?.roleOf(seat) === "player";
  }

  /** @param {Head} head */
  agree({ seq, hash }) {
    if ((seq === this.head.seq && hash !== this.head.hash) || !this.#hashes.agree(seq, hash)) {
      throw new RollsealError(
        "fork",
        `The server has shown two different entries numbered ${seq}. Its ledger was ` +
          "rewritten, or restored from an older backup. Keep your receipts.",
      );
    }
    if (seq > this.head.seq) this.head = { seq, hash };
  }

  /**
   * @param {Examined} entry
   * @param {number} [due] The entry's number, if it is known.
   */
  add({ place, hash, stored, shown }, due = place.seq) {
    if (place.table !== (this.table ??= place.table)) throw wrongTable();
    if (place.seq !== due) {
      throw new RollsealError("gap", `The server sent entry ${place.seq} where ${due} was due.`);
    }
    this.agree({ seq: place.seq - 1, hash: place.prev });
    this.agree({ seq: place.seq, hash });
    if (place.seq === this.#unbroken + 1) this.#extend(stored, place);
    if (stored) this.#addStored(stored, shown);
    if (shown) this.#addRoll(shown);
    if (stored) this.calls.add(stored, shown);
  }

  /**
   * What is absent proves something only while nothing before it has been missed.
   * @param {LedgerRecord | null} stored
   * @param {Place} place
   */
  #extend(stored, { seq, type }) {
    if (!stored && type === "notice") this.#seats = null;
    if (stored) this.#seats?.add(stored);
    this.#unbroken = seq;
  }

  /**
   * @param {LedgerRecord} stored
   * @param {RollRecord | null} shown
   */
  #addStored(stored, shown) {
    this.stakes.add(stored);
    let [sealed, visible] = /** @type {(string | null)[]} */ ([null, null]);
    if (stored.type === "sealed") {
      [sealed, visible] = [digest(stored), visibleDigest(stored, stored)];
    } else if (stored.type === "roll" && stored.roll.outcome.choices.length) {
      visible = visibleDigest(stored, stakeOf(stored));
    }
    if (!this.#seals.agree(stored.seq, sealed)) throw badReveal(stored.seq);
    if (!this.#visibleDigests.agree(stored.seq, visible)) throw notTheParent(stored.seq);
    if (stored.type === "reveal" && shown) this.#addReveal(stored, shown);
  }

  /**
   * @param {RevealRecord} reveal
   * @param {RollRecord} shown
   */
  #addReveal({ seq, of, opening }, shown) {
    const isSealed = of < seq && this.#seals.agree(of, digest(sealOf(shown, opening)));
    if (!isSealed || !this.#reveals.agree(of, seq)) throw badReveal(of);
  }

  /** @param {RollRecord} record */
  #addRoll(record) {
    const { seq, parent, proofs, roll } = record;
    if (parent && record.visibility === "blind" && this.#isPlayer(record.seat)) {
      throw badParent(`In entry ${seq}, a player continued a blind roll.`);
    }
    const repeated = roll.outcome.choices.length ? stepsDigest(record, proofs.length) : null;
    if (!this.#stepsDigests.agree(seq, repeated)) throw notTheParent(seq);
    for (let [step, later] = [proofs.length - 1, seq]; step > 0; step--) {
      const proof = proofs[step - 1];
      const made = later === seq ? parent : this.stakes.spentBy(proof.ticket);
      if (!made && !this.stakes.hasSeenAllBefore(seq)) return;
      if (!made || made >= later) throw badParent(`No entry made step ${step} of entry ${seq}.`);
      if (!this.#nextSteps.agree(made, later))
        throw badParent(`Entry ${made} was continued twice.`);
      const looksSame = this.#visibleDigests.agree(made, visibleDigest(record, proof));
      if (!looksSame || !this.#stepsDigests.agree(made, stepsDigest(record, step)))
        throw notTheParent(made);
      later = made;
    }
  }
}

/**
 * @param {RollRecord | SealedRecord} record
 * @param {{ticket: string, nonce: string}} proof
 */
function visibleDigest({ seat, visibility }, { ticket, nonce }) {
  return digest([seat, visibility, ticket, nonce]);
}

/**
 * @param {RollRecord} record
 * @param {number} steps
 */
export function stepsDigest({ label, actor, roll, proofs }, steps) {
  const about = [label, actor, roll.rev, roll.check];
  return digest([about, roll.steps.slice(0, steps), proofs.slice(0, steps)]);
}

/** @param {unknown} value */
function digest(value) {
  return sha256(canonical(value));
}

/** @param {number} seq */
function badReveal(seq) {
  const message = `The server revealed a roll that did not stand sealed in entry ${seq}.`;
  return new RollsealError("bad_reveal", message);
}

/** @param {number} seq */
function notTheParent(seq) {
  return badParent(`Entry ${seq} is not the step that a later entry says that it was.`);
}

/** @param {string} message */
function badParent(message) {
  return new RollsealError("bad_parent", message);
}
