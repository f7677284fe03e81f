/** The part of the client that reads the ledger. */

import { ALARMING, alarmOf, dismiss } from "./alarms.mjs";
import { refuseOptions, RollsealError } from "./errors.mjs";
import { consult } from "./fate-requests.mjs";
import { Guard } from "./guard.mjs";
import { proof } from "./proof-requests.mjs";
import {
  between,
  entriesAt,
  entryAt,
  history,
  LOOK_BACK_IN_A_DISPUTE,
  lookBack,
  requireOriginal,
  wholeCut,
} from "./reading.mjs";
import { SeatRequests } from "./seat-requests.mjs";
import { shortLink } from "./short-links.mjs";
import { Turns } from "./waiting.mjs";

/** @import { Alarm } from "./alarms.mjs" */
/** @import { Abortable } from "./client.mjs" */
/** @import { Cut } from "./cuts.mjs" */
/** @import { Entry } from "./entries.mjs" */
/** @import { RollRecord, SealedRecord } from "./records.mjs" */

export class Reader extends SeatRequests {
  #link;
  #welcome;
  #guard;
  #filling = new Turns();

  /** @param {import("./rolls.mjs").ClientState} state */
  constructor(state) {
    super(state.link);
    this.#link = state.link;
    this.#welcome = state.welcome;
    const { link, welcome } = state;
    const announce = () => void this.dispatchEvent(new Event("alarms"));
    this.#guard = link.memory && new Guard(link, link.memory, welcome.role, announce);
  }

  /** What a watch, `history` or `catchUp` has found wrong, and nobody has dismissed. */
  get alarms() {
    return ALARMING.flatMap((code) => alarmOf(this.#link.memory, code) ?? []);
  }

  /** What was rolled and cut in this seat's name before this device made its secret. */
  get earlier() {
    return alarmOf(this.#link.memory, "earlier");
  }

  /** Whether a fork has been found and not dismissed. Until it is, no cut proves anything. */
  get isForked() {
    return !!alarmOf(this.#link.memory, "fork");
  }

  /**
   * Forget the entries that an alarm lists. Any that were found since then stay.
   * @param {Alarm} alarm
   */
  dismiss(alarm) {
    if (!Array.isArray(alarm?.seqs)) {
      const message = "alarm must be one of the client's alarms, or its earlier.";
      throw new RollsealError("bad_request", message, { field: "alarm" });
    }
    if (this.#link.memory) dismiss(this.#link.memory, alarm);
    this.dispatchEvent(new Event("alarms"));
  }

  /** Dismiss any fork, so that a watch can offer to cut again. */
  forgetCuts() {
    const fork = alarmOf(this.#link.memory, "fork");
    if (fork) this.dismiss(fork);
  }

  /**
   * Read all that is new since this device last looked, for `alarms`. A watch does so too.
   * @param {Abortable} [options]
   */
  async catchUp({ signal, ...unknown } = {}) {
    refuseOptions(unknown);
    await this.#guard?.catchUp(signal).catch((error) => {
      this.#guard?.handleFault(error);
      throw error;
    });
  }

  /**
   * What has become of an entry, as far as this client has seen.
   * @param {number} seq
   * @returns {{continuedBy: number | null, revealedBy: number | null, rolledBy: number | null}}
   *   The last is for a declaration.
   */
  later(seq) {
    const { ledger } = this.#link;
    const rolledBy = ledger.stakes.rolledBy(seq);
    return { continuedBy: ledger.continuedBy(seq), revealedBy: ledger.revealedBy(seq), rolledBy };
  }

  /**
   * What a roll answers, and what has ended its choices, as far as this client has seen.
   * @param {RollRecord | import("./records.mjs").SealedRecord} record Its latest step.
   */
  linksOf(record) {
    return this.#link.ledger.calls.linksOf(record);
  }

  /**
   * Whether a later step of a secret roll could be among the sealed entries that this client has
   * seen. A seal hides which roll it continues.
   * @param {RollRecord} record Its latest step that can be read.
   */
  mayGoOnUnseen(record) {
    return this.#link.ledger.calls.mayGoOnUnseen(record);
  }

  /**
   * An entry's `mine` and `testimony`, by all that this client has read. Ask `cutOf` first.
   * @param {RollRecord | SealedRecord} record A roll in this ledger.
   */
  partIn(record) {
    const mine = this.#link.mineOf(record);
    return { mine, testimony: this.#guard?.testify({ seq: record.seq, record, mine }) ?? null };
  }

  /**
   * The address at which anyone can check an entry. It opens no seal, and needs no seat.
   * @param {Entry | string} entry An entry, or its receipt.
   */
  shortLink(entry) {
    return shortLink(this.#link.invite.url, typeof entry === "string" ? entry : entry?.receipt);
  }

  /**
   * Yield each entry once and in order, through any number of lost connections.
   * It ends when the signal aborts or `close` is called.
   * @param {{after?: number, cut?: boolean, catchUp?: boolean} & Abortable} [options] `after` is 0
   *   for the whole ledger. By default it is the entry that was the latest when this client first
   *   connected. With `cut`, it cuts other seats' rolls for as long as it is read without delay.
   *   With `catchUp: false` it starts at once, but raises no alarm and cuts nothing.
   * @returns {AsyncGenerator<Entry, void>}
   */
  async *watch({ after, cut = false, catchUp = true, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    after ??= this.#welcome.head?.seq ?? 0;
    const guard = catchUp ? this.#guard : null;
    for await (const entry of this.#link.follow(after, guard, { cut, signal })) {
      try {
        await requireOriginal(this.#link, entry.record, signal);
        const completed = await this.#completed(entry, signal);
        signal?.throwIfAborted(); // Its cut may have been read only in part.
        yield completed;
      } catch (error) {
        if (signal?.aborted) return;
        throw error;
      }
    }
  }

  /**
   * Yield the entries after a number, up to the ledger's present end.
   * @param {{after?: number, before?: number, detail?: boolean} & Abortable} [options] It stops
   *   short of `before`. With `detail`, the entries are as full as those of a watch.
   * @returns {AsyncGenerator<Entry, void>}
   */
  async *history({ after = 0, before = Infinity, detail = false, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    if (before !== Infinity) requireSeq(before, "before");
    try {
      for await (const entry of history(this.#link, after, { before, detail, signal })) {
        await requireOriginal(this.#link, entry.record, signal);
        yield detail ? await this.#completed(entry, signal) : entry;
      }
    } catch (error) {
      this.#guard?.handleFault(error);
      throw error;
    }
  }

  /**
   * One entry, without its text and detail. The server is asked only if it is not at hand.
   * @param {number} seq
   * @param {Abortable} [options]
   * @returns {Promise<Entry | null>} Null past the ledger's end.
   */
  async entry(seq, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    requireSeq(seq);
    if (!this.#link.cache.get(seq)) await this.#fill(seq, seq, signal);
    const entry = await entryAt(this.#link, seq, signal);
    if (entry) await requireOriginal(this.#link, entry.record, signal);
    return entry;
  }

  /**
   * Read what has not been read from an entry up to `head`. Afterwards, `later`, `linksOf` and
   * `mayGoOnUnseen` know of all of that, and not only of what the server chose to point out.
   * @param {number} seq
   * @param {Abortable} [options]
   */
  async readFrom(seq, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    requireSeq(seq);
    await this.#fill(seq, this.#link.ledger.head.seq, signal);
  }

  /**
   * Read as much of the ledger as it takes to tell whether a roll was cut.
   * @param {Entry | string} rolled The roll's entry, or its receipt.
   * @param {Abortable} [options]
   * @returns {Promise<Cut | null>} Null if it is no roll, or was declared too long before.
   */
  async cutOf(rolled, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    const receipt = typeof rolled === "string" ? rolled : rolled.receipt;
    const entry = await this.#link.hold(receipt);
    return lookBack(this.#link, entry, LOOK_BACK_IN_A_DISPUTE, signal);
  }

  /**
   * The entries that the server says bear on a roll: its later steps, and their reveals.
   * Afterwards, `later` knows of them.
   * @param {number} seq
   * @param {Abortable} [options]
   */
  async story(seq, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    const { seqs } = await this.#link.request({ type: "story", seq }, signal);
    const entries = await entriesAt(this.#link, seqs, signal);
    for (const { record } of entries) await requireOriginal(this.#link, record, signal);
    return entries;
  }

  /**
   * What has become of an entry. The ledger must still hold all that is given.
   * @param {Entry | string} entry An entry, its receipt or a proof.
   * @param {Abortable} [options]
   * @returns {Promise<import("./fates.mjs").Fate>}
   */
  async fateOf(entry, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    return consult(this.#link, String(typeof entry === "string" ? entry : entry?.receipt), signal);
  }

  /**
   * The text of a proof of an entry, which `verifyProof` checks with no server.
   * @param {number} seq
   * @param {{open?: boolean} & Abortable} [options] With `open`, it shows its own roll even if that
   *   is secret. It never shows another.
   */
  async proof(seq, { open = false, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    requireSeq(seq);
    if (typeof open !== "boolean") {
      throw new RollsealError("bad_request", "open must be true or false.", { field: "open" });
    }
    return proof(this.#link, seq, open, signal);
  }

  /**
   * An entry with its whole cut, and what this client alone knows of it.
   * @param {Entry} entry
   * @param {AbortSignal} [signal]
   */
  async #completed(entry, signal) {
    const cut = await wholeCut(this.#link, entry, signal);
    const mine = this.#link.mineOf(entry.record);
    const testimony = this.#guard?.testify({ ...entry, mine }) ?? null;
    const completed = { ...entry, cut, mine, testimony };
    this.#link.cache.keep(completed);
    return completed;
  }

  /**
   * Read the pages that hold these entries, as far as they have not been read.
   * @param {number} first
   * @param {number} last
   * @param {AbortSignal} [signal]
   */
  async #fill(first, last, signal) {
    const { cache } = this.#link;
    const read = async () => {
      for (const [after, before] of cache.gaps(first, last)) {
        await between(this.#link, after, before, signal);
      }
    };
    // In turns, so that all who ask for one page at once cost one request.
    if (cache.gaps(first, last).length) await this.#filling.take(read, signal);
  }
}

/**
 * @param {number} seq
 * @param {string} [field]
 */
function requireSeq(seq, field = "seq") {
  if (Number.isSafeInteger(seq) && seq > 0) return;
  const message = `${field} is ${seq}, but must be an entry's number, from 1.`;
  throw new RollsealError("bad_request", message, { field });
}
