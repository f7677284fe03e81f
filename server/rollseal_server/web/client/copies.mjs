/** A client that reads a saved copy in place of a server. */

import { readHex } from "./bytes.mjs";
import { Client } from "./client.mjs";
import { fold } from "./entries.mjs";
import { RollsealError } from "./errors.mjs";
import { requireSigned } from "./excerpts.mjs";
import { Ledger } from "./ledger.mjs";
import { Link } from "./link.mjs";
import { history } from "./reading.mjs";
import { entryHash, examine, verify } from "./receipts.mjs";

/** @import { Entry, Expected, Sound, Told } from "./entries.mjs" */
/** @import { Detail, SeatStatus, Table } from "./protocol.mjs" */
/** @import { Roll } from "./records.mjs" */
/**
 * @typedef {object} Saved What a copy has beside its receipts. None of it is signed.
 * @property {string} key
 * @property {Table} table
 * @property {string} savedBy A seat's name.
 * @property {string} savedAt
 * @property {SeatStatus[]} seats
 * @property {import("./checks.mjs").Manifest[]} systems
 * @property {(Detail | string | null)[]} layouts For each entry, its roll's detail, or its text.
 */

/** The seat of whoever reads a copy. It is nobody's, so no roll is theirs to continue or reveal. */
const READER = /** @type {const} */ ({ role: "player", seat: { id: "", name: "" } });

/**
 * A client for the elements to show a saved copy with. It can read, and nothing else.
 * @param {string[]} receipts A whole ledger, from its first entry.
 * @param {Saved} saved
 * @returns {Client}
 */
export function openCopy(receipts, saved) {
  return new CopyClient(new CopyLink(receipts, saved));
}

class CopyClient extends Client {
  isCopy = true;
  #link;

  /** @param {CopyLink} link */
  constructor(link) {
    const { invite, table, ledger, systems } = link;
    super(link, { ...READER, key: invite.key, table, head: ledger.head, tickets: [], systems });
    this.#link = link;
  }

  /**
   * A receipt's verdict, with the copy's layout. No server is there to vouch for its outcome.
   * @param {string} receipt
   */
  async verify(receipt) {
    const verdict = await verify(receipt, this.key);
    const told = verdict.code ? null : await this.#link.entryWith(verdict.receipt);
    return { ...verdict, text: told?.text || null, detail: (verdict.roll && told?.detail) ?? null };
  }
}

class CopyLink extends Link {
  /** @type {Link["source"]} */
  source = "export";
  /** @type {Link["status"]} */
  status = "connected";
  ledger = new Ledger(Infinity);
  /** @type {Map<string, Promise<import("./receipts.mjs").Findings>>} By receipt. */
  #examined = new Map();
  /** @type {Entry[]} The unbroken run from the first entry, which is folded only once. */
  #audited = [];
  #receipts;
  #saved;

  /**
   * @param {string[]} receipts
   * @param {Saved} saved
   */
  constructor(receipts, saved) {
    super({ url: "", token: "", key: readHex(saved.key, "key") });
    this.#receipts = receipts;
    this.#saved = saved;
    [this.table, this.systems, this.ledger.table] = [saved.table, saved.systems, saved.table.id];
    this.ledger.agree({ seq: receipts.length, hash: entryHash(receipts[receipts.length - 1]) });
  }

  /** @param {import("./socket.mjs").Request & Record<string, any>} request */
  async request({ type, after, limit, seq, receipt, calls, seqs }) {
    if (type === "history") {
      const receipts = this.#receipts.slice(after, after + limit);
      // The browser checks a page's signatures side by side.
      for (const each of receipts) this.#examine(each);
      return { receipts, head: this.ledger.head };
    }
    if (type === "answers") {
      // A copy has no index of answers, so any later entry may bear on a call.
      const first = Math.min(...calls);
      return { seqs: this.#receipts.slice(first - 1).map((_, index) => first + index) };
    }
    if (type === "entries") {
      const receipts = /** @type {number[]} */ (seqs).map((each) => this.#receipts[each - 1]);
      const entries = await Promise.all(receipts.map((each) => this.entryWith(each)));
      return { receipts, head: this.ledger.head, details: entries.map((each) => each?.detail) };
    }
    if (type === "story") return { seqs: await this.#story(seq) };
    if (type === "verify") return { detail: (await this.entryWith(receipt))?.detail };
    if (type === "seats") return { seats: this.#saved.seats };
    if (type === "calls") return { calls: [] };
    throw new RollsealError("forbidden", "This is a saved copy. That needs the server.");
  }

  /** @param {number} after */
  follow(after) {
    return history(this, after);
  }

  /**
   * @param {Told} message
   * @param {Expected} [expected]
   */
  async witness({ receipt }, expected = {}) {
    const found = requireSigned(await this.#examine(receipt));
    const audited = this.#audited[Number(expected.due) - 1];
    if (audited && !expected.also) return audited;
    const entry = fold(this.ledger, found, { receipt, ...this.#layoutOf(found) }, expected);
    if (entry.seq === this.#audited.length + 1) this.#audited.push(entry);
    return entry;
  }

  /**
   * The copy's own entry for a receipt, if it has that one.
   * @param {string} receipt
   */
  async entryWith(receipt) {
    const own = this.#receipts[Number((await this.#examine(receipt)).place?.seq) - 1];
    return own && entryHash(own) === entryHash(receipt) ? this.witness({ receipt: own }) : null;
  }

  /** @param {string} receipt */
  #examine(receipt) {
    const examining = this.#examined.get(receipt) ?? examine(receipt, this.invite.key);
    this.#examined.set(receipt, examining);
    return examining;
  }

  /** @param {Sound} found */
  #layoutOf({ place, shown }) {
    const layout = this.#saved.layouts[place.seq - 1];
    if (typeof layout === "string") return { text: layout };
    return { text: "", detail: layout && shown && isFaithful(layout, shown.roll) ? layout : null };
  }

  /**
   * A roll's later steps and their reveals, which only the whole ledger can show.
   * @param {number} seq
   */
  async #story(seq) {
    for await (const entry of history(this, this.#audited.length)) void entry;
    const steps = [seq];
    for (let next; (next = this.ledger.continuedBy(steps[steps.length - 1]));) steps.push(next);
    const ends = steps.flatMap((step) => [
      this.ledger.revealedBy(step),
      this.ledger.calls.closeOf(step)?.seq,
    ]);
    return [...steps, ...ends.flatMap((each) => each ?? [])];
  }
}

/**
 * Whether a layout shows the very dice that were signed, and no other total.
 * @param {Detail} detail
 * @param {Roll} roll
 */
function isFaithful({ terms, total }, { steps, outcome }) {
  const signed = steps.flatMap(({ dice }) => dice.map(([sides, face]) => `d${sides} ${face}`));
  const shown = terms
    .flatMap(({ dice }) => dice)
    .flatMap(({ name, face, replaced = [], text }) =>
      // A Fate die is drawn as a d3. A face with a text could pass for any other.
      [...replaced, face].map(
        (each) => (name === "dF" ? `d3 ${each + 2}` : `${name} ${each}`) + (text ?? ""),
      ),
    );
  const isTotal = typeof outcome.total !== "number" || (total ?? outcome.total) === outcome.total;
  return isTotal && signed.sort().join() === shown.sort().join();
}
