/** The part of the fold that follows each ticket: who declared it, and what spent it. */

import { NEARBY, NOT_CUT } from "./cuts.mjs";
import { badDeclaration } from "./declarations.mjs";
import { RollsealError } from "./errors.mjs";
import { Facts } from "./facts.mjs";
import { hasTwoHalves, stakeOf } from "./records.mjs";

/** @import { Cut } from "./cuts.mjs" */
/** @import { DeclaredRecord, LedgerRecord, RollRecord, SealedRecord } from "./records.mjs" */

/**
 * @typedef {object} LeadUp What a seat did between one step and its last public roll, or that
 *   roll's previous step. A secret roll doesn't end it, or a throwaway one would hide what was left
 *   unrolled.
 * @property {number} after The entry after which it starts.
 * @property {number | null} latest The seat's last declaration or roll in it.
 * @property {number} unrolled How many of its declarations the step left unrolled. Those that are
 *   rolled afterwards count too: the roller had seen them, and passed.
 * @property {boolean} isWhole False if it starts at an unseen entry, so that there may be more.
 */

/**
 * Every ticket that was seen. They go by their commitments, since a new id hides no spent secret.
 */
export class Stakes {
  /** @type {Facts<string, number>} */
  #spent;
  /** @type {Facts<string, number>} */
  #declared;
  /** @type {Facts<number, DeclaredRecord>} */
  #declaredAt;
  /** @type {Facts<number, string | null>} For each entry, the seat that it rolls for or creates. */
  #seen;
  /** @type {Facts<number, string>} The ticket of each sealed entry. */
  #sealed;
  /** @type {Facts<number, LeadUp>} Of sealed entries, so that a long run is read back only once. */
  #leadUps;
  #unbroken = 0;

  /** @param {number} limit */
  constructor(limit) {
    this.#spent = new Facts(limit);
    this.#declared = new Facts(limit);
    this.#declaredAt = new Facts(limit);
    this.#seen = new Facts(limit);
    this.#sealed = new Facts(limit);
    this.#leadUps = new Facts(limit);
  }

  /** @param {LedgerRecord} record */
  add(record) {
    let seat = null;
    if (record.type === "declared") {
      this.#declare(record);
    } else if (record.type === "roll" || record.type === "sealed") {
      this.#spend(record);
      seat = record.seat;
      if (record.type === "sealed") this.#sealed.agree(record.seq, record.ticket);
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
   * What a seat did before the step that spent a ticket.
   * @param {string} seat
   * @param {string} ticket
   * @param {string} [previous] The ticket of the step before.
   * @returns {LeadUp}
   */
  leadUp(seat, ticket, previous) {
    const seq = this.spentBy(ticket);
    if (!seq) return { after: 0, latest: null, unrolled: 0, isWhole: false };
    const found = this.#readBack(seat, seq, ticket, previous);
    if (found.isWhole && !previous && this.#sealed.has(seq)) this.#leadUps.agree(seq, found);
    return found;
  }

  /**
   * One step's cut. Null if it may have been cut, and what would tell has not been seen.
   * @param {string} seat
   * @param {{ticket: string, nonce: string}} stake
   * @param {string} [previous] The ticket of the step before.
   * @returns {Cut | null}
   */
  cutOf(seat, { ticket, nonce }, previous) {
    const [declared, mayBeCut] = [this.declarationOf(ticket), hasTwoHalves(nonce)];
    const { latest, unrolled, isWhole } = this.leadUp(seat, ticket, previous);
    if (!declared) {
      const partial = !this.hasSeenAllBefore(this.spentBy(ticket) ?? Infinity);
      return partial && mayBeCut ? null : { ...NOT_CUT, unrolled, partial };
    }
    const cutters = declared.cutter ? [declared.cutter.seat] : [];
    const told = { ...NOT_CUT, cutters, asked: declared.cut, unrolled, partial: !isWhole };
    if (!mayBeCut) return { ...told, state: declared.cutter ? "lapsed" : "uncut" };
    if (!latest && !isWhole) return null;
    return { ...told, state: latest === declared.seq ? "cut" : "overtaken" };
  }

  /**
   * How many of a seat's other rolls near these are still sealed. Null if it can't tell.
   * @param {string} seat
   * @param {number[]} steps
   * @param {Map<number, number>} reveals
   * @param {number} head
   */
  sealedNear(seat, steps, reveals, head) {
    const sealed = new Set(/** @type {number[]} */ ([]));
    for (const step of steps) {
      for (let seq = Math.max(step - NEARBY, 1); seq <= Math.min(step + NEARBY, head); seq++) {
        if (!this.#seen.has(seq)) return null;
        const isSealed = this.#sealed.has(seq) && !reveals.has(seq);
        if (isSealed && this.#seen.get(seq) === seat && !steps.includes(seq)) sealed.add(seq);
      }
    }
    for (let [seq, first] = [head, Math.min(...sealed)]; seq > first; seq--) {
      if (!this.#seen.has(seq)) return null;
    }
    return sealed.size;
  }

  /**
   * @param {string} seat
   * @param {number} seq
   * @param {string} ticket
   * @param {string} [previous]
   * @returns {LeadUp}
   */
  #readBack(seat, seq, ticket, previous) {
    const [maySkip, spent] = [!previous && !this.#declared.hasForgotten, [ticket]];
    let [after, declared, isWhole] = [seq - 1, 0, true];
    let latest = null;
    for (; after > 0; after--) {
      isWhole = this.#seen.has(after);
      if (!isWhole) break;
      if (this.#seen.get(after) === seat) {
        latest ??= after;
        const [sealed, rest] = [this.#sealed.get(after), this.#leadUps.get(after)];
        if (!sealed || sealed === previous) break;
        if (maySkip && rest) {
          [after, declared] = [rest.after, declared + rest.unrolled];
          break;
        }
        spent.push(sealed);
      } else if (this.#declaredAt.get(after)?.seat.id === seat) {
        latest ??= after;
        declared++;
      }
    }
    const rolled = spent.filter((each) => (this.declarationOf(each)?.seq ?? 0) > after).length;
    return { after, latest, unrolled: declared - rolled, isWhole };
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
