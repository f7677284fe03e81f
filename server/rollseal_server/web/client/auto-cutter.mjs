/** Cut other seats' rolls, and hold the ledger to what was sent. */

import { randomBytes, toHex } from "./bytes.mjs";
import { phrase } from "./cuts.mjs";
import { RollsealError } from "./errors.mjs";
import { cutFor } from "./own.mjs";
import { history } from "./reading.mjs";
import { entryHash, examine } from "./receipts.mjs";
import { HALF, stakeOf } from "./records.mjs";
import { sleep } from "./waiting.mjs";

/** @import { Entry } from "./entries.mjs" */
/** @import { RollRecord, SealedRecord } from "./records.mjs" */
/** @import { ClientState } from "./rolls.mjs" */

/**
 * @typedef {"my_cut" | "forged_cut" | "false_lapse" | "late_cut" | "lost_cut" | "other_client"
 *   | "elsewhere"} TestimonyCode
 *
 * @typedef {object} Testimony What this client alone can know of a roll.
 * @property {TestimonyCode} code
 * @property {boolean} isAlarm Whether only a cheating server could have caused it.
 * @property {string} message It tells the user what to do.
 */

/** What one tab stores can reach another later than the server's news of it. */
const STORAGE_LAG_MS = 300;

export class Cutting {
  #client = toHex(randomBytes(16));
  #state;
  /** Once that is known, no entry is held up for a tab's sake. */
  #hasOtherDevice = false;

  /** @param {ClientState} state */
  constructor(state) {
    this.#state = state;
  }

  /**
   * See that the ledger leads from each cut to its present end, with no fork in between.
   * @param {AbortSignal} [signal]
   * @returns {Promise<string>} The id to offer under.
   */
  async renew(signal) {
    const { link, memory } = this.#state;
    const due = new Set(memory.cuts.filter((seq) => seq >= memory.checked));
    if (!due.size) return this.#client;
    const [first, last] = [Math.min(...due), Math.max(...due)];

    /** @type {(seq: number, receipt: string) => Promise<void>} */
    const inspect = async (seq, receipt) => {
      const kept = due.delete(seq) && memory.cut(seq);
      if (!kept || entryHash(receipt.split("~")[0]) === entryHash(kept.receipt)) return;
      const { fault } = await examine(receipt, link.invite.key);
      throw fault && fault.code !== "unsupported" ? fault : fork(seq, kept.receipt, receipt);
    };
    for await (const entry of history(link, first - 1, { signal, inspect })) void entry;
    for (const seq of due) throw fork(seq, memory.cut(seq)?.receipt ?? "");
    memory.checked = last;
    return this.#client;
  }

  /**
   * Answer a live declaration that names this client.
   * @param {Entry} entry
   * @param {AbortSignal} [signal]
   */
  async answer({ seq, receipt, record }, signal) {
    const { link, memory, welcome } = this.#state;
    if (record?.type !== "declared") return;
    const { cutter, ticket } = record;
    if (!cutter || cutter.seat.id !== welcome.seat?.id || cutter.client !== this.#client) return;
    const value = cutFor(this.#state.own, entryHash(receipt));
    const kept = memory.cut(seq) ?? { receipt, ticket, value, reply: null };
    if (entryHash(kept.receipt) !== entryHash(receipt)) throw fork(seq, kept.receipt, receipt);
    memory.keepCut(seq, kept);
    const reply = await link.request({ type: "cut", seq, value: kept.value }, signal).then(
      () => "ok",
      (error) => (link.status === "closed" || signal?.aborted ? null : error.code),
    );
    memory.keepCut(seq, { ...kept, reply });
  }

  /**
   * @param {Entry} entry
   * @returns {Promise<Testimony | null>}
   */
  async testify({ seq, record }) {
    if (record?.type !== "roll" && record?.type !== "sealed") return null;
    let code = this.#know(record);
    if (isAnothers(code) && this.#state.memory.isShared && !this.#hasOtherDevice) {
      await sleep(STORAGE_LAG_MS);
      code = this.#know(record);
      this.#hasOtherDevice = isAnothers(code);
    }
    if (!code) return null;
    const isAlarm = code === "forged_cut" || code === "false_lapse";
    return { code, isAlarm, message: phrase(`testimony.${code}`, { seq }) };
  }

  /**
   * @param {RollRecord | SealedRecord} record
   * @returns {TestimonyCode | null}
   */
  #know(record) {
    const { link, memory, welcome } = this.#state;
    const { ticket, nonce } = stakeOf(record);
    const isRemembered = record.seq > memory.since;
    if (record.seat.id === welcome.seat?.id) {
      return isRemembered && !memory.hasMade({ ticket, nonce }) ? "elsewhere" : null;
    }
    const declared = link.ledger.stakes.declarationOf(ticket);
    if (!declared?.cutter || declared.cutter.seat.id !== welcome.seat?.id) return null;
    const [sent, cut] = [memory.cut(declared.seq), nonce.slice(HALF)];
    // Otherwise it was for an entry that a restore has lost.
    const kept = sent?.ticket === declared.ticket ? sent : null;
    if (kept && cut) return cut === kept.value ? "my_cut" : "forged_cut";
    if (kept?.reply) return kept.reply === "ok" ? "false_lapse" : "late_cut";
    if (kept) return "lost_cut";
    if (!cut || declared.seq <= memory.since) return null;
    return declared.cutter.client === this.#client ? "forged_cut" : "other_client";
  }
}

/** @param {TestimonyCode | null} code */
function isAnothers(code) {
  return code === "elsewhere" || code === "other_client";
}

/**
 * @param {number} seq
 * @param {string[]} receipts
 */
function fork(seq, ...receipts) {
  const error = new RollsealError(receipts[1] ? "fork" : "missing", phrase("fork", { seq }));
  return Object.assign(error, { receipts });
}
