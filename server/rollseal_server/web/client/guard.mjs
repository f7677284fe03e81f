/** Follow the ledger from the entry last verified, judge what is done in a seat's name, and cut. */

import { alarmOf, raise } from "./alarms.mjs";
import { randomBytes, toHex } from "./bytes.mjs";
import { phrase } from "./cuts.mjs";
import { RollsealError } from "./errors.mjs";
import { Facts } from "./facts.mjs";
import { cutFor, hasMade, madeStep } from "./own.mjs";
import { MAX_HISTORY } from "./protocol.mjs";
import { history, requireOriginal, seatingOf } from "./reading.mjs";
import { entryHash, withoutOpening } from "./receipts.mjs";
import { HALF, stakeOf, stakesOf, stepOf } from "./records.mjs";
import { Turns } from "./waiting.mjs";

/** @import { AlarmCode } from "./alarms.mjs" */
/** @import { Entry } from "./entries.mjs" */

/**
 * @typedef {"my_cut" | "forged_cut" | "false_lapse" | "late_cut" | "lost_cut" | "other_client"
 *   | "elsewhere"} TestimonyCode
 *
 * @typedef {object} Testimony What this client alone can know of a roll.
 * @property {TestimonyCode} code
 * @property {boolean} isAlarm Whether it is among the client's alarms, or was until dismissed.
 * @property {string} message
 *
 * @typedef {Pick<Entry, "seq" | "record" | "mine">} Judged
 *
 * @typedef {object} Asked A declaration that names this seat as its cutter.
 * @property {string} receipt
 * @property {string | null} client
 * @property {string} [value] The cut that this device sent.
 * @property {string | null} [reply] "ok", or the code of a refusal.
 */

const CHEATS = /** @type {const} */ (["forged_cut", "false_lapse"]);

export class Guard {
  #client = toHex(randomBytes(16));
  #link;
  #memory;
  /** Whether all that is done in this seat's name should be made with this one secret. */
  #isSole;
  #announce;
  /** @type {number | null} The latest entry that has been judged. */
  #passed = null;
  /** @type {Map<string, Asked>} This tab's copy, since another may be first to see the roll. */
  #asked = new Map();
  /** @type {Facts<number, TestimonyCode>} */
  #cutCodes = new Facts();
  #turns = new Turns();

  /**
   * @param {import("./link.mjs").Link} link
   * @param {import("./memory.mjs").Memory} memory
   * @param {string} role
   * @param {() => void} announce Called when an alarm has been raised.
   */
  constructor(link, memory, role, announce) {
    this.#link = link;
    this.#memory = memory;
    this.#announce = announce;
    this.#isSole = memory.isLasting && role === "player";
  }

  /** @param {AbortSignal} [signal] */
  catchUp(signal) {
    return this.#turns.take(() => this.#follow(signal), signal);
  }

  /**
   * Catch up on a new connection. With `cut`, it returns the id to offer under.
   * @param {boolean} cut
   * @param {AbortSignal} [signal]
   */
  async renew(cut, signal) {
    await this.catchUp(signal);
    if (!cut) return undefined;
    this.#requireNoFork();
    return this.#client;
  }

  /**
   * @param {Entry} entry
   * @param {boolean} mayCut
   * @param {AbortSignal} [signal]
   */
  async handleEntry(entry, mayCut, signal) {
    const { seq, receipt, record } = entry;
    await this.#turns.take(async () => {
      if (this.#passed !== null && seq <= this.#passed) return;
      await requireOriginal(this.#link, record, signal);
      if (seq - 1 !== this.#passed || !this.#pass([entry])) await this.#follow(signal);
    }, signal);
    if (!mayCut || record?.type !== "declared") return;
    const asked = this.#asked.get(record.ticket);
    if (asked?.client !== this.#client || asked.receipt !== receipt) return;
    this.#requireNoFork();
    await this.#cut(record, asked, signal);
  }

  /**
   * Keep a fork that the link found, or a host could hide it again by the next visit.
   * @param {unknown} fault
   */
  handleFault(fault) {
    if (!(fault instanceof RollsealError) || fault.receipts.length) return;
    if (fault.code !== "fork" && fault.code !== "missing") return;
    for (const [, { seq, receipt }] of this.#memory.all("head")) {
      raise(this.#memory, "fork", seq, [receipt]);
    }
    this.#announce();
  }

  /**
   * @param {Judged} entry
   * @returns {Testimony | null}
   */
  testify(entry) {
    const { seq } = entry;
    const code =
      CHEATS.find((cheat) => this.#memory.get(`alarm ${cheat} ${seq}`)) ??
      this.#cutCodes.get(seq) ??
      this.#judgeRoll(entry) ??
      this.#judgeOldCut(entry);
    if (!code || (isNotTheirs(code) && seq <= this.#memory.own.since)) return null;
    return { code, isAlarm: !!this.#alarmFor(code), message: phrase(`testimony.${code}`, { seq }) };
  }

  /** @param {AbortSignal} [signal] */
  async #follow(signal) {
    while (!(await this.#reachEnd(signal)));
  }

  /**
   * Judge each entry up to the ledger's end. False at a fork, after which it has to be followed
   * anew.
   * @param {AbortSignal} [signal]
   */
  async #reachEnd(signal) {
    const heads = this.#memory.all("head").map(([, head]) => head);
    for (const [name, asked] of this.#memory.all("asked")) {
      const ticket = name.split(" ")[1];
      if (!this.#asked.has(ticket)) this.#asked.set(ticket, asked);
    }
    this.#passed = await this.#start(heads, signal);
    const page = [];
    for await (const entry of history(this.#link, this.#passed, { signal })) {
      await requireOriginal(this.#link, entry.record, signal);
      if (page.push(entry) === MAX_HISTORY && !this.#pass(page.splice(0))) return false;
    }
    if (page.length && !this.#pass(page)) return false;
    const lost = heads.find(({ seq }) => seq > this.#link.ledger.head.seq);
    if (lost) this.#noteFork(lost.seq, [lost.receipt]);
    return !lost;
  }

  /**
   * The entry to read on from. Each head is read again, to see that the ledger holds it.
   * @param {{seq: number}[]} heads
   * @param {AbortSignal} [signal]
   */
  async #start(heads, signal) {
    const { own, seatId } = this.#memory;
    const starts = heads.map(({ seq }) => seq - 1);
    const unlisted = this.#isSole ? this.#memory.get("unlisted") : null;
    if (this.#passed !== null) starts.push(this.#passed);
    else if (unlisted) starts.push(Math.min(unlisted, own.since - 1));
    if (starts.length) return Math.min(...starts);
    // A second notice of the seat must not move the start past the making of the secret.
    if (unlisted === 0) return Math.min(await seatingOf(this.#link, seatId, signal), own.since) - 1;
    return Math.max((this.#isSole ? own.since : this.#link.ledger.head.seq) - 1, 0);
  }

  /**
   * Judge the next entries, and store what is found before the new head. False at a fork.
   * @param {Entry[]} entries
   */
  #pass(entries) {
    const [memory, { ledger }] = [this.#memory, this.#link];
    const [last, heads] = [entries[entries.length - 1], memory.all("head")];
    const followed = heads.filter(([, { seq }]) => seq <= last.seq && ledger.hashOf(seq));
    for (const [, { seq, receipt }] of followed) {
      if (ledger.hashOf(seq) === entryHash(receipt)) continue;
      const held = entries.find((each) => each.seq === seq) ?? this.#link.cache.get(seq);
      this.#noteFork(seq, held ? [receipt, held.receipt] : [receipt]);
      return false;
    }
    const judged = Math.max(0, ...heads.map(([, { seq }]) => seq));
    const found = entries.filter((entry) => this.#judge(entry, entry.seq > judged));
    const head = { seq: last.seq, receipt: withoutOpening(last.receipt) };
    memory.moveHead(
      head,
      followed.map(([name]) => name),
    );
    this.#passed = last.seq;
    if (last.seq >= memory.own.since && memory.get("unlisted") !== null) memory.finishListing();
    if (found.length) this.#announce();
    return true;
  }

  /**
   * @param {number} seq
   * @param {string[]} receipts
   */
  #noteFork(seq, receipts) {
    const [memory, end] = [this.#memory, this.#link.ledger.head.seq];
    raise(memory, "fork", seq, receipts);
    for (const [name] of memory.all("head")) memory.remove(name);
    if (memory.own.since > end) memory.set("own", { ...memory.own, since: end });
    this.#passed = null;
    this.#announce();
  }

  /**
   * @param {Entry} entry
   * @param {boolean} isNew False if a tab has judged it before, and it may have been dismissed.
   * @returns {boolean} Whether there is anything to tell of it.
   */
  #judge(entry, isNew) {
    const [{ seq, receipt, record }, memory] = [entry, this.#memory];
    if (record?.type === "declared" && record.cutter?.seat.id === memory.seatId) {
      const { ticket, cutter } = record;
      const named = { receipt, client: cutter.client };
      if (this.#asked.get(ticket)?.receipt !== receipt) this.#asked.set(ticket, named);
      memory.set(`asked ${ticket}`, named);
    }
    const stake = record?.type === "roll" || record?.type === "sealed" ? stakeOf(record) : null;
    const asked = stake && this.#askedFor(stake.ticket);
    const code = asked ? this.#judgeCut(asked, stake.nonce.slice(HALF)) : this.#judgeRoll(entry);
    const [alarm, proof] = [this.#alarmFor(code), asked ? [asked.receipt, receipt] : [receipt]];
    if (alarm === "not_yours" && seq <= memory.own.since) {
      const isUnlisted = seq > (memory.get("unlisted") ?? Infinity);
      if (isUnlisted && stake && !memory.wasMadeHere(stake)) raise(memory, "earlier", seq, []);
    } else if (alarm && (isNew || alarm !== "not_yours")) {
      raise(memory, alarm, seq, proof);
    }
    if (asked) {
      if (code) this.#cutCodes.agree(seq, code);
      this.#asked.delete(stake.ticket);
      for (const sort of ["asked", "answer"]) memory.remove(`${sort} ${stake.ticket}`);
    }
    return !!alarm;
  }

  /**
   * The declaration that asked this seat to cut a ticket, with the answer of whichever tab gave
   * one.
   * @param {string} ticket
   * @returns {Asked | undefined}
   */
  #askedFor(ticket) {
    const asked = this.#asked.get(ticket);
    return asked && { ...this.#memory.get(`answer ${ticket}`), ...asked };
  }

  /**
   * "elsewhere" if a roll in this seat's name is not its player's. Only the latest step is judged,
   * since the others have entries of their own.
   * @param {Judged} entry
   * @returns {TestimonyCode | null}
   */
  #judgeRoll({ record, mine }) {
    const [roll, memory] = [stepOf(record), this.#memory];
    if (roll?.seat.id !== memory.seatId || mine?.rolled) return null;
    const { ticket, nonce } = stakeOf(roll);
    const underSeal = { ticket, visibility: roll.visibility, intent: null };
    // Otherwise it was reported under its seal.
    if (record?.type === "reveal" && !hasMade(memory.own, underSeal, nonce)) return null;
    const isTheirs = madeStep(memory, roll, stakesOf(roll).length - 1, this.#link.ledger);
    return isTheirs ? null : "elsewhere";
  }

  /**
   * @param {Asked} asked
   * @param {string} cut
   * @returns {TestimonyCode | null}
   */
  #judgeCut({ receipt, client, value, reply }, cut) {
    if (cut === (value ?? cutFor(this.#memory.own, entryHash(receipt)))) return "my_cut";
    if (cut) return value || client === this.#client ? "forged_cut" : "other_client";
    if (reply) return reply === "ok" ? "false_lapse" : "late_cut";
    return value ? "lost_cut" : null;
  }

  /**
   * Whose a cut in this seat's name is, in a roll from before where this tab began to follow.
   * @param {Judged} entry
   * @returns {TestimonyCode | null}
   */
  #judgeOldCut({ record, mine }) {
    if (record?.type !== "roll" && record?.type !== "sealed") return null;
    const { ticket, nonce } = stakeOf(record);
    const cutter = this.#link.ledger.stakes.declarationOf(ticket)?.cutter;
    if (cutter?.seat.id !== this.#memory.seatId || !nonce.slice(HALF)) return null;
    return mine?.cutSteps.includes(stakesOf(record).length) ? "my_cut" : "other_client";
  }

  /**
   * @param {TestimonyCode | null} code
   * @returns {AlarmCode | null}
   */
  #alarmFor(code) {
    if (code === "forged_cut" || code === "false_lapse") return code;
    return isNotTheirs(code) && this.#isSole ? "not_yours" : null;
  }

  /**
   * @param {import("./records.mjs").DeclaredRecord} declared
   * @param {Asked} asked
   * @param {AbortSignal} [signal]
   */
  async #cut({ seq, ticket }, asked, signal) {
    const [link, memory] = [this.#link, this.#memory];
    const value = (asked.value = cutFor(memory.own, entryHash(asked.receipt)));
    memory.set(`answer ${ticket}`, { value, reply: null });
    asked.reply = await link.request({ type: "cut", seq, value }, signal).then(
      () => "ok",
      (error) => (link.status === "closed" || signal?.aborted ? null : error.code),
    );
    if (this.#asked.has(ticket)) memory.set(`answer ${ticket}`, { value, reply: asked.reply });
  }

  #requireNoFork() {
    const alarm = alarmOf(this.#memory, "fork");
    if (!alarm) return;
    const { message, seqs, receipts } = alarm;
    const code = receipts.length > seqs.length ? "fork" : "missing";
    throw Object.assign(new RollsealError(code, message, { seq: seqs[0] }), { receipts });
  }
}

/** @param {TestimonyCode | null} code */
function isNotTheirs(code) {
  return code === "elsewhere" || code === "other_client";
}
