/** The part of the client that manages seats and tables. */

import { refuseOptions, RollsealError } from "./errors.mjs";
import { newToken, writeInvite, writeJoinLink } from "./invites.mjs";
import { MAX_TABLES_LISTED } from "./protocol.mjs";
import { sha256 } from "./sha256.mjs";

/** @import { Abortable, Invited } from "./client.mjs" */
/** @import { JoinMode, Newcomer, SeatStatus, Table, TableStatus } from "./protocol.mjs" */
/** @import { Seat, SeatRole } from "./records.mjs" */

export class SeatRequests extends EventTarget {
  #link;

  /** @param {import("./link.mjs").Link} link */
  constructor(link) {
    super();
    this.#link = link;
  }

  /**
   * Add a seat to this table. For GMs.
   * @param {string} name
   * @param {{role?: SeatRole, tokenHash?: string, succeeds?: string} & Abortable} [options]
   *   `tokenHash` is the SHA-256 of a token that the seat's holder made, and keeps to themselves.
   *   `succeeds` is the id of a revoked seat, or of this one, whose characters the new one takes.
   * @returns {Promise<Invited>}
   */
  async createSeat(name, { role = "player", tokenHash, succeeds, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    const request = { type: "create_seat", name, role, succeeds };
    const { seat, invite } = await this.#giveToken(request, tokenHash, signal);
    return { seat, role, invite };
  }

  /**
   * Make one more invite for a seat. For GMs and the host.
   * @param {string} seatId
   * @param {{tokenHash?: string} & Abortable} [options]
   * @returns {Promise<Invited>}
   */
  async invite(seatId, { tokenHash, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    const request = { type: "invite", seat: seatId };
    const { seat, role, invite } = await this.#giveToken(request, tokenHash, signal);
    return { seat, role, invite };
  }

  /**
   * Void all of a seat's invites, and close its connections. For GMs and the host.
   * @param {string} seatId
   * @param {Abortable} [options]
   */
  async revokeSeat(seatId, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    await this.#link.request({ type: "revoke_seat", seat: seatId }, signal);
  }

  /**
   * List this table's seats. The host says which table.
   * @param {{tableId?: string} & Abortable} [options]
   * @returns {Promise<SeatStatus[]>}
   */
  async seats({ tableId, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    return (await this.#link.request({ type: "seats", table: tableId }, signal)).seats;
  }

  /**
   * This table's join link, which is null while it is off. For GMs.
   * @param {{mode?: JoinMode, replace?: boolean} & Abortable} [options] With `replace`, the old
   *   link stops working, and all who wait are dropped.
   * @returns {Promise<{link: string | null, mode: JoinMode}>}
   */
  async joinLink({ mode, replace, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    const reply = await this.#link.request({ type: "join_link", mode, replace }, signal);
    const link = reply.code && writeJoinLink({ ...this.#link.invite, code: reply.code });
    return { link, mode: reply.mode };
  }

  /**
   * Those who wait to be let in, the earliest first. For GMs. The event "newcomers" has each later
   * list as its `detail`.
   * @param {Abortable} [options]
   * @returns {Promise<Newcomer[]>}
   */
  async newcomers({ signal, ...unknown } = {}) {
    refuseOptions(unknown);
    return (await this.#link.request({ type: "newcomers" }, signal)).newcomers;
  }

  /**
   * Seat a newcomer as a player. Only they hold that seat's invite. For GMs.
   * @param {string} newcomerId
   * @param {Abortable} [options]
   * @returns {Promise<Seat>}
   */
  async admit(newcomerId, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    return (await this.#link.request({ type: "admit", newcomer: newcomerId }, signal)).seat;
  }

  /**
   * Refuse a newcomer, who is told so. For GMs.
   * @param {string} newcomerId
   * @param {Abortable} [options]
   */
  async turnAway(newcomerId, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    await this.#link.request({ type: "turn_away", newcomer: newcomerId }, signal);
  }

  /**
   * Make a table, with a seat for its first GM. For the host.
   * @param {string} name
   * @param {Abortable} [options]
   * @returns {Promise<Invited & {table: Table}>}
   */
  async createTable(name, { signal, ...unknown } = {}) {
    refuseOptions(unknown);
    const request = { type: "create_table", name };
    const { table, seat, invite } = await this.#giveToken(request, undefined, signal);
    return { table, seat, role: "gm", invite };
  }

  /**
   * Give this table a new name. For GMs, and for the host, who says which table.
   * @param {string} name
   * @param {{tableId?: string} & Abortable} [options]
   * @returns {Promise<Table>}
   */
  async renameTable(name, { tableId, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    return (await this.#link.request({ type: "rename_table", name, table: tableId }, signal)).table;
  }

  /**
   * Set the kinds that this table's forms offer, and its usual dialect. A setting that is left out
   * stays as it is, and null clears it. For GMs, and for the host, who says which table.
   * @param {{systems?: readonly string[] | null, dialect?: string | null, tableId?: string}
   *   & Abortable} [options]
   * @returns {Promise<Table>}
   */
  async configureTable({ systems, dialect, tableId, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    const request = { type: "configure_table", systems, dialect, table: tableId };
    return (await this.#link.request(request, signal)).table;
  }

  /**
   * Delete this table and its ledger for good. For GMs, and for the host, who says which table.
   * @param {{tableId?: string} & Abortable} [options]
   */
  async deleteTable({ tableId, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    try {
      await this.#link.request({ type: "delete_table", table: tableId }, signal);
    } catch (error) {
      // That is the answer if the request was resent.
      if (!(error instanceof RollsealError && error.reason === "deleted")) throw error;
    }
  }

  /**
   * List every table, with its size and last use. For the host.
   * @param {Abortable} [options]
   */
  async tables({ signal, ...unknown } = {}) {
    refuseOptions(unknown);
    /** @type {TableStatus[]} */
    const tables = [];
    for (;;) {
      const page = await this.#link.request({ type: "tables", after: tables.at(-1)?.id }, signal);
      tables.push(...page.tables);
      if (page.tables.length < MAX_TABLES_LISTED) return tables;
    }
  }

  /**
   * Let in the server's home network, or shut it out. Without `open`, this only asks. For GMs and
   * the host, who can change it only on the server's own computer.
   * @param {{open?: boolean} & Abortable} [options]
   * @returns {Promise<{mayChange: boolean, open: boolean, url: string | null}>}
   */
  async homeNetwork({ open, signal, ...unknown } = {}) {
    refuseOptions(unknown);
    const reply = await this.#link.request({ type: "home_network", open }, signal);
    return { mayChange: reply.may_change, open: reply.open, url: reply.url };
  }

  /**
   * Send a request that makes an invite. The token is made here, so that resending can't make two.
   * @param {import("./socket.mjs").Request} request
   * @param {string | undefined} tokenHash
   * @param {AbortSignal} [signal]
   */
  async #giveToken(request, tokenHash, signal) {
    const token = newToken();
    const hashed = { ...request, token_hash: tokenHash ?? sha256(token) };
    const reply = await this.#link.request(hashed, signal);
    return { ...reply, invite: tokenHash ? null : writeInvite({ ...this.#link.invite, token }) };
  }
}
