/** A connection that mends itself, and resends each request, unchanged, until it is answered. */

import { witness } from "./entries.mjs";
import { EntryCache } from "./entry-cache.mjs";
import { isPassing, RollsealError } from "./errors.mjs";
import { Ledger } from "./ledger.mjs";
import { mineOf } from "./own.mjs";
import { same } from "./plain-json.mjs";
import { Socket, webSocketClass } from "./socket.mjs";
import { abortable, BackOff } from "./waiting.mjs";

/** @typedef {"connected" | "reconnecting" | "closed"} Status */

export class Link {
  /** @type {import("./fates.mjs").Source} Who picks the entries that bear on a roll. */
  source = "seat";
  /** @type {Status} */
  status = "reconnecting";
  /** @type {RollsealError | null} */
  error = null;
  onStatus = () => {};
  /** @type {import("./protocol.mjs").Table | null} As the server last told of it. */
  table = null;
  onTable = () => {};
  /** @type {Socket["onNewcomers"]} */
  onNewcomers = () => {};
  /** @type {Socket["onCharacters"]} */
  onCharacters = () => {};
  watchesCharacters = false;
  /** @type {string[]} */
  tickets = [];
  /** No notice up to this entry can have voided those tickets. */
  ticketsSince = 0;
  /** What this client has seen, so that the server can't show it two different ledgers. */
  ledger = new Ledger();
  cache = new EntryCache();
  /** @type {import("./memory.mjs").Memory | null} Null if the client has no secret of its own. */
  memory = null;
  /** @type {import("./checks.mjs").Manifest[]} As of the latest connection. */
  systems = [];
  /** @type {Set<Socket>} */
  #sockets = new Set();
  /** @type {Promise<Socket> | null} The socket for requests, or the attempts to get one. */
  #main = null;

  /** @param {import("./invites.mjs").Invite} invite */
  constructor(invite) {
    this.invite = invite;
  }

  /**
   * @param {(error: RollsealError) => unknown} [onRetry] Without it, the first attempt is not
   *   repeated, so that a wrong address is reported at once.
   * @param {WebSocket} [early] For the first attempt.
   */
  async open(onRetry, early) {
    for (const backOff = new BackOff(); ; await backOff.pause()) {
      try {
        const { socket, welcome } = await this.#dial(early);
        this.#main = Promise.resolve(this.#adopt(socket, welcome));
        return welcome;
      } catch (error) {
        if (!onRetry || !isPassing(error) || this.status === "closed") throw error;
        early = undefined;
        await onRetry(/** @type {RollsealError} */ (error));
      }
    }
  }

  /** @param {RollsealError | null} [error] Why, unless the caller simply chose to. */
  close(error = null) {
    if (this.status === "closed") return;
    this.#report("closed", error);
    for (const socket of this.#sockets) socket.close();
  }

  /**
   * @param {import("./socket.mjs").Request} request
   * @param {AbortSignal} [signal]
   */
  async request(request, signal) {
    for (const backOff = new BackOff(); ; await backOff.pause(signal)) {
      const socket = await this.#connected(signal);
      try {
        return await abortable(socket.ask(request), signal);
      } catch (error) {
        if (!isPassing(error)) throw error;
      }
    }
  }

  /** @param {AbortSignal} [signal] */
  async ticket(signal) {
    // Connect first: the tickets in hand may not have outlived the last connection.
    await this.#connected(signal);
    for (;;) {
      const ticket = this.tickets.shift();
      if (ticket) return ticket;
      const { tickets } = await this.request({ type: "tickets", count: 8 }, signal);
      this.tickets.push(...tickets);
    }
  }

  /**
   * Verify an entry that the server has just sent, and keep it.
   * @param {Parameters<typeof witness>[2]} message
   * @param {import("./entries.mjs").Expected} [expected]
   */
  async witness(message, expected) {
    const entry = await witness(this.ledger, this.invite.key, message, expected);
    entry.mine = this.mineOf(entry.record);
    this.cache.keep(entry);
    return entry;
  }

  /** @param {import("./records.mjs").LedgerRecord | null} record */
  mineOf(record) {
    return this.memory && mineOf(this.memory, record, this.ledger);
  }

  /**
   * Hold a receipt from anywhere else to all that has been seen. It is not kept.
   * @param {string} receipt
   */
  hold(receipt) {
    return witness(this.ledger, this.invite.key, { receipt });
  }

  /**
   * Watch on a socket of its own, since a second `watch` on a socket would replace the first.
   * @param {number} after
   * @param {import("./guard.mjs").Guard | null} guard
   * @param {{cut: boolean, signal?: AbortSignal}} options
   */
  async *follow(after, guard, { cut, signal }) {
    for (let backOff = new BackOff(); ; await backOff.pause()) {
      try {
        await this.#connected(signal);
        const { socket, welcome } = await this.#dial();
        try {
          const client = await guard?.renew(cut, signal);
          await socket.ask({ type: "watch", after, client });
          for (;;) {
            const message = await abortable(socket.nextEntry(), signal);
            const entry = await this.witness(message, { due: after + 1 });
            await guard?.handleEntry(entry, cut && entry.seq > (welcome.head?.seq ?? 0), signal);
            yield entry;
            [after, backOff] = [after + 1, new BackOff()];
          }
        } finally {
          socket.close();
        }
      } catch (error) {
        if (signal?.aborted || (this.status === "closed" && !this.error)) return;
        if (isPassing(error)) continue;
        guard?.handleFault(error);
        throw error;
      }
    }
  }

  /** @param {AbortSignal} [signal] */
  async #connected(signal) {
    signal?.throwIfAborted();
    if (this.status === "closed" || !this.#main) throw this.#closed();
    return abortable(this.#main, signal);
  }

  /**
   * @param {Socket} socket
   * @param {import("./protocol.mjs").Welcome} welcome
   */
  #adopt(socket, { role, table, head, tickets, systems }) {
    [this.tickets, this.ticketsSince, this.systems] = [tickets, head?.seq ?? 0, systems];
    this.#noteTable(table);
    socket.onTable = (changed) => this.#noteTable(changed);
    if (table) {
      socket.ask({ type: "watch_table" }).catch(() => {}); // The next welcome has the table too.
    }
    if (role === "gm") {
      socket.onNewcomers = (newcomers) => this.onNewcomers(newcomers);
      socket.ask({ type: "watch_newcomers" }).catch(() => {}); // The next connection asks again.
    }
    socket.onCharacters = (roster) => this.onCharacters(roster);
    if (this.watchesCharacters) socket.ask({ type: "watch_characters" }).catch(() => {});
    this.#report("connected", null);
    socket.lost.then((cause) => {
      this.#main = this.#reconnect(cause);
      // Its failure is reported as a status, whether or not a request is waiting on it.
      this.#main.catch(() => {});
    });
    return socket;
  }

  /** @param {import("./protocol.mjs").Table | null} table */
  #noteTable(table) {
    if (!table || table.id !== this.ledger.table || same(table, this.table)) return;
    this.table = table;
    this.onTable();
  }

  /** @param {RollsealError} cause */
  async #reconnect(cause) {
    for (const backOff = new BackOff(); this.status !== "closed" && isPassing(cause);) {
      this.#report("reconnecting", cause);
      await backOff.pause();
      try {
        const { socket, welcome } = await this.#dial();
        return this.#adopt(socket, welcome);
      } catch (error) {
        cause = error instanceof RollsealError ? error : new RollsealError("bad_reply", `${error}`);
      }
    }
    this.close(cause);
    throw this.#closed();
  }

  /**
   * Connect, and see that the ledger still holds the latest entry that this client saw.
   * @param {WebSocket} [early]
   */
  async #dial(early) {
    const Implementation = await webSocketClass();
    if (this.status === "closed") throw this.#closed();
    const seen = this.ledger.head;
    const socket = new Socket(this.invite.url, Implementation, early);
    this.#sockets.add(socket);
    socket.lost.then(() => this.#sockets.delete(socket));
    try {
      const welcome = await socket.greet(this.invite);
      if (welcome.table && welcome.head) {
        this.ledger.table ??= welcome.table.id;
        requireReach(welcome.head, seen);
        if (seen.seq > 0 && seen.seq < welcome.head.seq) {
          const { receipts } = await socket.ask({ type: "history", after: seen.seq - 1, limit: 1 });
          if (!receipts.length) throw withheld(seen.seq);
          await this.witness({ receipt: receipts[0] }, { due: seen.seq });
        }
        this.ledger.agree(welcome.head);
      }
      return { socket, welcome };
    } catch (error) {
      socket.close();
      throw error;
    }
  }

  /**
   * @param {Status} status
   * @param {RollsealError | null} error
   */
  #report(status, error) {
    if (this.status === "closed") return;
    const changed = status !== this.status;
    [this.status, this.error] = [status, error];
    if (changed) this.onStatus();
  }

  #closed() {
    const message = "The client is closed. A roll that was under way may be in the ledger.";
    return this.error ?? new RollsealError("closed", message);
  }
}

/**
 * @param {import("./protocol.mjs").Head} head
 * @param {import("./protocol.mjs").Head} seen
 */
export function requireReach(head, seen) {
  if (head.seq < seen.seq) {
    throw new RollsealError(
      "missing",
      `The server's ledger ends at entry ${head.seq}, but it had reached ${seen.seq}. ` +
        "Entries were dropped, or it was restored from an older backup. Keep your receipts.",
    );
  }
}

/** @param {number} seq */
export function withheld(seq) {
  return new RollsealError("gap", `The server withholds entry ${seq}.`);
}
