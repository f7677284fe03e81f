/** The part of the fold that follows each ticket: who declared it, and what spent it. */

import { badDeclaration } from "./declarations.mjs";
import { RollsealError } from "./errors.mjs";
import { Facts } from "./facts.mjs";
import { hasTwoHalves, stakeOf } from "./records.mjs";

/** @import { Cut } from "./cuts.mjs" */
/** @import { DeclaredRecord, LedgerRecord, RollRecord, SealedRecord } from "./records.mjs" */

/**
 * @typedef {object} LeadUp What a seat declared between its last roll and one step.
 * @property {number[]} declarations Their entries, the latest first.
 * @property {boolean} isWhole False if an entry in between has not been seen, and may be one more.
 */

/** Tickets are told apart by their commitments, since a new id hides no spent secret. */
export class Stakes {
  /** @type {Facts<string, number>} */
  #spent;
  /** @type {Facts<string, number>} */
  #declared;
  /** @type {Facts<number, DeclaredRecord>} */
  #declaredAt;
  /** @type {Facts<number, string | null>} For each entry, the seat that it rolls for or creates. */
  #seen;
  #unbroken = 0;

  /** @param {number} limit */
  constructor(limit) {
    this.#spent = new Facts(limit);
    this.#declared = new Facts(limit);
    this.#declaredAt = new Facts(limit);
    this.#seen = new Facts(limit);
  }

  /** @param {LedgerRecord} record */
  add(record) {
    let seat = null;
    if (record.type === "declared") {
      this.#declare(record);
    } else if (record.type === "roll" || record.type === "sealed") {
      this.#spend(record);
      seat = record.seat;
    } else if (record.type === "notice" && record.event === "seat-created") {
      seat = record.subject;
    }
    this.#seen.agree(record.seq, seat?.id ?? null);
    while (this.#seen.has(this.#unbroken + 1)) this.#unbroken++;
  }

  /** @param {number} seq */
  hasSeen(seq) {
    return this.#seen.has(seq);
  }

  /** @param {number} seq */
  hasSeenAllBefore(seq) {
    return seq <= this.#unbroken + 1 && !this.#seen.hasForgotten;
  }

  /** @param {string} ticket */
  spentBy(ticket) {
    return this.#spent.get(commitment(ticket)) ?? null;
  }

  /** @param {string} ticket */
  declarationOf(ticket) {
    return this.#declaredAt.get(this.#declared.get(commitment(ticket)) ?? 0) ?? null;
  }

  /**
   * The entry that made the roll which another declared.
   * @param {number} seq
   */
  rolledBy(seq) {
    const declared = this.#declaredAt.get(seq);
    return declared ? this.spentBy(declared.ticket) : null;
  }

  /**
   * To the step that spent a ticket.
   * @param {string} seat
   * @param {string} ticket
   * @returns {LeadUp}
   */
  leadUp(seat, ticket) {
    const [seq, declarations] = [this.spentBy(ticket), /** @type {number[]} */ ([])];
    if (!seq) return { declarations, isWhole: false };
    for (let earlier = seq - 1; earlier > 0 && this.#seen.get(earlier) !== seat; earlier--) {
      if (!this.#seen.has(earlier)) return { declarations, isWhole: false };
      if (this.#declaredAt.get(earlier)?.seat.id === seat) declarations.push(earlier);
    }
    return { declarations, isWhole: true };
  }

  /**
   * Those that are rolled afterwards count too: the roller had seen them, and passed.
   * @param {LeadUp} leadUp
   * @param {string} ticket
   */
  unrolledIn({ declarations }, ticket) {
    const own = this.declarationOf(ticket)?.seq;
    return declarations.filter((seq) => seq !== own).length;
  }

  /**
   * For one step. Null if it may have been cut, and what would tell has not been seen.
   * @param {string} seat
   * @param {string} ticket
   * @param {string} nonce
   * @returns {Cut | null}
   */
  cutOf(seat, ticket, nonce) {
    const [declared, leadUp] = [this.declarationOf(ticket), this.leadUp(seat, ticket)];
    const [unrolled, mayBeCut] = [this.unrolledIn(leadUp, ticket), hasTwoHalves(nonce)];
    if (!declared) {
      const partial = !this.hasSeenAllBefore(this.spentBy(ticket) ?? Infinity);
      if (partial && mayBeCut) return null;
      return { state: "uncut", cutters: [], asked: false, unrolled, partial };
    }
    const cutters = declared.cutter ? [declared.cutter.seat] : [];
    const told = { cutters, asked: declared.cut, unrolled, partial: !leadUp.isWhole };
    if (!mayBeCut) return { state: declared.cutter ? "lapsed" : "uncut", ...told };
    const [latest] = leadUp.declarations;
    if (!latest && !leadUp.isWhole) return null;
    return { state: latest === declared.seq ? "cut" : "overtaken", ...told };
  }

  /** @param {DeclaredRecord} record */
  #declare(record) {
    const { seq, seat, ticket, cutter } = record;
    if (!this.#declared.agree(commitment(ticket), seq) || (this.spentBy(ticket) ?? seq) < seq) {
      throw badDeclaration(`Entry ${seq} declares a ticket that was declared or spent before.`);
    }
    if (cutter?.seat.id === seat.id) throw badDeclaration(`Entry ${seq} is to cut itself.`);
    this.#declaredAt.agree(seq, record);
  }

  /** @param {RollRecord | SealedRecord} record */
  #spend(record) {
    const [{ seq }, { ticket }] = [record, stakeOf(record)];
    if (!this.#spent.agree(commitment(ticket), seq)) {
      const message = `Entries ${this.spentBy(ticket)} and ${seq} spend the same ticket.`;
      throw new RollsealError("reused_ticket", message);
    }
    if ((this.declarationOf(ticket)?.seq ?? 0) > seq) {
      throw badDeclaration(`The ticket that entry ${seq} spent was declared afterwards.`);
    }
  }
}

/** @param {string} ticket */
function commitment(ticket) {
  return ticket.split(".")[1];
}
