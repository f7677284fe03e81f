/** The client that programs use. It returns no entry that it has not verified. */

import { CallRequests } from "./call-requests.mjs";
import { CharacterRequests } from "./characters.mjs";
import { asCheck } from "./checks.mjs";
import { mentionedData } from "./data.mjs";
import { refuseOptions, RollsealError, wrongTable } from "./errors.mjs";
import { asInvite, writeInvite } from "./invites.mjs";
import { Link } from "./link.mjs";
import { Memory } from "./memory.mjs";
import { blame, judge, verify } from "./receipts.mjs";
import { choose, finish, requireMatch, roll } from "./rolls.mjs";
import { PointsSpent, spreadsheet } from "./summaries.mjs";
import { abortable, Turns } from "./waiting.mjs";

/** @import { Entry } from "./entries.mjs" */
/** @import { Finishing, Pending } from "./rolls.mjs" */
/** @import { CheckOf, FormulaOptions, TermsOf } from "./checks.mjs" */
/** @import { OwnSource, Storage } from "./memory.mjs" */
/** @import { Detail, EntryReport, Interpretation, MacroRoll, Odds, Welcome } from "./protocol.mjs" */
/** @import { CheckName, Verdict } from "./receipts.mjs" */
/** @import { Choice, Seat, SeatRole, Visibility } from "./records.mjs" */

/**
 * @typedef {{signal?: AbortSignal}} Abortable
 *   A request is resent until it is answered, and only this gives it up. A roll that is given up
 *   may be in the ledger all the same.
 * @typedef {Finishing & {cut?: boolean | string}} Rolling With `cut`, another seat supplies half
 *   of the nonce: any that offers, or the one of that id. By default a GM asks for that, once the
 *   table has a player.
 * @typedef {{seat: Seat, role: SeatRole, invite: string | null}} Invited
 *   The invite is a password, shown only once. It is null if the caller gave a `tokenHash`.
 */

/**
 * Take the seat that an invite is for, trusting only the key in that invite.
 * @param {string | import("./invites.mjs").Invite} invite
 * @param {{storage?: Storage, own?: OwnSource | false, onRetry?: (error: RollsealError) => unknown,
 *   socket?: WebSocket} & Abortable} [options] `storage`, such as `localStorage`, keeps the player's
 *   own secret and all that the client remembers. The secret is the stored one, or else the link's,
 *   or else new. With `own: "device"` it is never the link's, with "link" that replaces the stored
 *   one, and with false the client has none. With `onRetry`, it waits for a server that can't be
 *   reached. `socket` is one that a page opened to the server's `/ws` while its scripts loaded.
 */
export async function connect(invite, { storage, own, onRetry, socket, signal, ...unknown } = {}) {
  refuseOptions(unknown);
  if (![undefined, false, "device", "link"].includes(own)) {
    const message = 'own must be "device", "link" or false.';
    throw new RollsealError("bad_request", message, { field: "own" });
  }
  const given = asInvite(invite);
  const link = new Link({ url: given.url, token: given.token, key: given.key });
  try {
    const welcome = await abortable(link.open(onRetry, socket), signal);
    if (welcome.seat && own !== false) {
      const seating = { seatId: welcome.seat.id, head: welcome.head?.seq ?? 0 };
      link.memory = new Memory(storage, given, seating, own);
    }
    return new Client(link, welcome);
  } catch (error) {
    link.close();
    throw error;
  }
}

/** A seat, or the host. It fires "status", "table", "rename", "alarms", "newcomers" and "characters". */
export class Client extends CharacterRequests {
  /** Whether it reads a saved copy, and has no server. */
  isCopy = false;
  #link;
  #state;
  #calling;
  #spent = new PointsSpent();

  /**
   * @param {Link} link
   * @param {Welcome} welcome
   */
  constructor(link, welcome) {
    const state = { link, welcome, declaring: new Turns() };
    super(state);
    this.#link = link;
    this.#state = state;
    this.#calling = new CallRequests(this.#state);
    this.url = link.invite.url;
    this.key = link.invite.key;
    this.role = welcome.role;
    this.table = link.table;
    this.seat = welcome.seat;
    link.onStatus = () => this.dispatchEvent(new Event("status"));
    link.onNewcomers = (detail) => this.dispatchEvent(new CustomEvent("newcomers", { detail }));
    link.onTable = () => {
      const isRenamed = link.table?.name !== this.table?.name;
      this.table = link.table;
      this.dispatchEvent(new Event("table"));
      if (isRenamed) this.dispatchEvent(new Event("rename"));
    };
  }

  /** "closed" is final. */
  get status() {
    return this.#link.status;
  }

  /** Why the client is not connected; null if it is, or if `close` was called. */
  get error() {
    return this.#link.error;
  }

  /** The latest entry that this client knows of. */
  get head() {
    return this.#link.ledger.head;
  }

  /** The invite with this player's own secret, for their other devices and for nobody else. */
  get myLink() {
    const own = this.#link.memory?.own;
    return own ? writeInvite({ ...this.#link.invite, own: own.secret, since: own.since }) : null;
  }

  /** A manifest for each game system that the server has. */
  get systems() {
    return this.#link.systems;
  }

  close() {
    this.#link.close();
  }

  /**
   * Roll at the table. `actor` is the character, and `label` what the roll is for.
   * @template {string} Kind
   * @param {CheckOf<Kind> | string} check A check, or a formula's text.
   * @param {{label?: string, actor?: string, visibility?: Visibility, answers?: number | null}
   *   & FormulaOptions & Rolling} [options] `answers` is a call, or the roll that this follows up.
   * @returns {Promise<Entry>}
   */
  async roll(check, options = {}) {
    const { label = "", actor = "", visibility = "public", cut, dialect, data, ...rest } = options;
    const valid = asCheck(check, this.systems, { dialect, data });
    return roll(this.#state, { check: valid, label, actor, visibility }, { cut, ...rest });
  }

  /**
   * Continue one of this seat's rolls with one of its outcome's choices.
   * @param {Entry | string} rolled The roll's entry, or its receipt.
   * @param {Choice} choice
   * @param {Rolling} [options]
   * @returns {Promise<Entry>}
   */
  async choose(rolled, choice, { cut, ...rest } = {}) {
    const receipt = typeof rolled === "string" ? rolled : rolled?.receipt;
    const { code, reason, message, record } = await verify(receipt, this.key);
    if (code) throw new RollsealError(code, message, { reason });
    if (record?.type !== "roll" && record?.type !== "sealed") {
      throw new RollsealError("bad_request", "rolled must be a roll's entry, or its receipt.");
    }
    if (record.table !== this.table?.id) throw wrongTable();
    return choose(this.#state, record, { ...choice }, { cut, ...rest });
  }

  /**
   * Finish a roll from the latest that `onPending` was given. It is made once, whether or not the
   * server had already made it.
   * @param {Pending} pending
   * @param {Finishing} [options]
   * @returns {Promise<Entry>}
   */
  async resume(pending, options = {}) {
    return finish(this.#state, structuredClone(pending), options);
  }

  /**
   * The server's account of an entry, in words for a dispute. None of it is signed but receipts.
   * @param {number} seq
   * @param {Abortable} [options]
   * @returns {Promise<EntryReport>}
   */
  async report(seq, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    return this.#link.request({ type: "report", seq }, signal);
  }

  /**
   * The whole ledger as the text of a CSV file. It is the server's word.
   * @param {{open?: boolean} & Abortable} [options] With `open`, it includes the secret rolls that
   *   this seat may see.
   */
  async spreadsheet({ open = false, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    return spreadsheet(this.#link, open, signal);
  }

  /**
   * The points that each character has spent, in the rolls that this seat may see. It is the
   * server's word.
   * @param {Abortable} [options]
   */
  async spent({ signal, ...unknown } = {}) {
    refuseOptions(unknown);
    return this.#spent.totals(this.#link, signal);
  }

  /**
   * Verify a receipt here, then have the server make the checks that can't be made here.
   * @param {string} receipt
   * @param {Abortable} [options]
   * @returns {Promise<Verdict & {text: string | null, detail: Detail | null}>}
   */
  async verify(receipt, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    const local = await verify(receipt, this.key);
    // Until the signature is known to hold, a later fault may be no more than a forger's.
    const isSettled = local.code && local.checks.signature !== "skipped";
    if (isSettled) return { ...local, text: null, detail: null };
    const request = { type: "verify", receipt: local.receipt };
    const { ok, code, reason, text, detail } = await this.#link.request(request, signal);
    const { checks } = local;
    if (!ok) {
      const fault = new RollsealError(code, text, { reason });
      if (code === "bad_signature") {
        const unsigned = {
          checks: /** @type {const} */ ({ signature: "failed" }),
          place: null,
          record: null,
        };
        return { ...local, ...unsigned, ...judge(checks, fault), roll: null, text: null, detail };
      }
      if (checks.signature === "skipped") checks.signature = "vouched";
      blame(checks, code);
      return { ...local, ...judge(checks, fault), text: null, detail };
    }
    for (const name of /** @type {CheckName[]} */ (Object.keys(checks))) {
      if (checks[name] === "skipped") checks[name] = "vouched";
    }
    return { ...local, ...judge(checks, null), text, detail };
  }

  /**
   * @template {string} Kind
   * @param {CheckOf<Kind> | string} check
   * @param {FormulaOptions & Abortable} [options]
   * @returns {Promise<Odds>}
   */
  async odds(check, { dialect, data, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    const request = { type: "odds", check: asCheck(check, this.systems, { dialect, data }) };
    return this.#link.request(request, signal);
  }

  /**
   * What each of a roll's open choices is worth. Null for accepting, and where that takes too long.
   * @param {import("./shapes.mjs").RollRecord["roll"]} roll
   * @param {Abortable} [options]
   * @returns {Promise<(import("./protocol.mjs").ChoiceOdds | null)[]>}
   */
  async choiceOdds(roll, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    return (await this.#link.request({ type: "choice_odds", roll }, signal)).choices;
  }

  /**
   * Have the server say a formula back in words, and what else it may mean if it would be refused.
   * @template {string} Kind
   * @param {CheckOf<Kind> | string} check
   * @param {FormulaOptions & Abortable} [options]
   * @returns {Promise<Interpretation>}
   */
  async interpret(check, { dialect, data, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    const request = { type: "interpret", check: asCheck(check, this.systems, { dialect, data }) };
    const { meaning, warnings, readings } = await this.#link.request(request, signal);
    return { meaning, warnings, readings };
  }

  /**
   * Every roll in a chat message or a macro, in order. Nothing is rolled. The `readings` of a
   * refusal are whole messages, to be read again in their dialect.
   * @param {string} text
   * @param {FormulaOptions & Abortable} [options] Without a `dialect`, the text shows its own.
   * @returns {Promise<MacroRoll[]>}
   */
  async readMacro(text, { dialect, data, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    const given = { dialect: dialect?.toLowerCase(), data: mentionedData(`${text}`, data ?? {}) };
    return (await this.#link.request({ type: "read_macro", text, ...given }, signal)).rolls;
  }

  /**
   * Publish a sealed roll. For GMs.
   * @param {number} seq
   * @param {Abortable} [options]
   * @returns {Promise<Entry>}
   */
  async reveal(seq, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    const reply = await this.#link.request({ type: "reveal", seq }, signal);
    const entry = await this.#link.witness(reply);
    requireMatch({ reveal: entry.record?.type === "reveal" && entry.record.of === seq });
    return entry;
  }

  /**
   * Call on seats for a roll. For GMs.
   * @template {string} Kind
   * @param {TermsOf<Kind> | string} check A kind, and those of its fields that are the GM's to set.
   * @param {import("./call-requests.mjs").CallOptions & FormulaOptions} options
   */
  async call(check, options) {
    const { dialect, data, ...rest } = { ...options };
    return this.#calling.call(asCheck(check, this.systems, { dialect, data }), rest);
  }

  /**
   * End a call, or a roll's open choices. For GMs.
   * @param {number} seq
   * @param {Abortable} [options]
   */
  async closeEntry(seq, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    return this.#calling.close(seq, signal);
  }

  /**
   * The numbers of the calls that the server says are not closed, the oldest first.
   * @param {Abortable} [options]
   */
  async openCalls({ signal, ...unknown } = {}) {
    refuseOptions(unknown);
    return (await this.#calling.open(signal)).map(({ seq }) => seq);
  }

  /**
   * Read and verify the answers that the server says a call has, and rank them. Calls that are
   * asked for at once are read together.
   * @param {number} seq
   * @param {Abortable} [options]
   */
  async standings(seq, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    return this.#calling.standings(seq, signal);
  }
}
