/** Who sits at a table, as its notices tell, and what each seat may put in the ledger. */

import { badCall } from "./calls.mjs";
import { badDeclaration } from "./declarations.mjs";
import { RollsealError } from "./errors.mjs";
import { VOIDING } from "./records.mjs";

/** @import { LedgerRecord, NoticeRecord, Seat } from "./records.mjs" */

/** A table's seats. It must be given every record of the ledger, in order. */
export class Seats {
  #seats = new Map([["host", { name: "Host", role: "host", revoked: false }]]);

  /** @param {LedgerRecord} record */
  add(record) {
    const { role, revoked } = this.find(record.seat);
    if (revoked) throw badSeat(record.seat, "whose seat had been revoked");
    if (!rolesFor(record).includes(role)) throw badSeat(record.seat, "who may not make it");
    if (record.type === "notice" && !VOIDING.includes(record.event)) this.#change(record);
    const cutter = record.type === "declared" && record.cutter?.seat;
    if (cutter && (!this.roleOf(cutter) || this.find(cutter).revoked)) {
      throw badDeclaration(`Entry ${record.seq} is to be cut by someone who has no seat.`);
    }
    if (record.type === "call" && !record.seats.every((seat) => this.roleOf(seat))) {
      throw badCall(record, "calls on someone who has no seat");
    }
  }

  /** @param {Seat} seat */
  roleOf({ id, name }) {
    const known = this.#seats.get(id);
    return known?.name === name && id !== "host" ? known.role : null;
  }

  /** @param {Seat} seat */
  find(seat) {
    const known = this.#seats.get(seat.id);
    if (known?.name !== seat.name) throw badSeat(seat, "a seat that no notice made");
    return known;
  }

  /** @param {NoticeRecord} notice */
  #change({ event, seat, subject, role }) {
    if (!subject || !role) throw badSeat(seat, "who changes a seat without saying which");
    if (event === "seat-created") {
      if (this.#seats.has(subject.id)) throw badSeat(subject, "who is given another's id");
      this.#seats.set(subject.id, { name: subject.name, role, revoked: false });
    }
    const known = this.find(subject);
    if (known.role !== role) throw badSeat(subject, "whose seat was made with another role");
    known.revoked = event === "seat-revoked";
  }
}

/** @param {LedgerRecord} record */
function rolesFor(record) {
  if (record.type === "notice") return VOIDING.includes(record.event) ? ["host"] : ["host", "gm"];
  return ["reveal", "call", "closed"].includes(record.type) ? ["gm"] : ["gm", "player"];
}

/**
 * @param {Seat} seat
 * @param {string} fault
 */
function badSeat({ name }, fault) {
  return new RollsealError(
    "bad_seat",
    `The server signed an entry that names "${name}", ${fault}.`,
  );
}
