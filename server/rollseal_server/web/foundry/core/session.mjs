/** This user's connection to the table: getting it, keeping it, and rolling through it. */

import { connect, RollsealError } from "../../client/rollseal.mjs";
import { followThroughForks } from "./forks.mjs";
import { oneLine, text } from "../text.mjs";
import { SeatsCharacters } from "./characters.mjs";
import { Enrolment } from "./enrolment.mjs";
import { sleep } from "./helpers.mjs";
import { causeOf, codeOf, explain } from "./trouble.mjs";

/** @import { Client, Entry } from "../../client/rollseal.mjs" */
/** @import { Table, World } from "./world.mjs" */

/**
 * @typedef {{client: Client, characters: SeatsCharacters}} Connection
 *
 * @typedef {object} Listener
 * @property {(recovered: boolean) => void} onConnected
 * @property {(trouble: string) => void} onTrouble
 * @property {(entry: Entry) => void} onEntry
 * @property {(fork: RollsealError, cutAgain: () => void) => void} onFork
 * @property {(veto: RollsealError) => void} onVeto
 * @property {(giveUp: () => void) => void} onWait A roll is slow to be answered.
 * @property {() => void} onWaitOver No roll is, any more.
 */

export const MAX_LABEL = 200;
export const MAX_ACTOR = 100;
const MAX_FORMULA = 1000;
/** How long a roll waits for the first connection, before that counts as an outage. */
const START_MS = 5000;
const SLOW_MS = 3000;
/** The pause before a token that was refused is replaced. */
const RETRY_MS = 500;

export class Session {
  /** @type {Table | null} */
  table = null;
  /** @type {string | null} Why there is no connection, once that is known. */
  trouble = null;
  /** @type {Connection | null} */
  #connection = null;
  /** @type {Set<AbortController>} */
  #slow = new Set();
  #running = new AbortController();
  /** @type {(() => void)[] | null} Null once the first attempt to connect is over. */
  #awaitingStart = [];
  #listener;

  /**
   * @param {World} world
   * @param {Listener} listener
   */
  constructor(world, listener) {
    this.world = world;
    this.#listener = listener;
    this.enrolment = new Enrolment(world);
  }

  /** Null whenever there is no connection. */
  get connection() {
    return this.#connection?.client.status === "connected" ? this.#connection : null;
  }

  /** Connect to the world's table, in place of any earlier one. */
  start() {
    this.#running.abort();
    this.#connection?.client.close();
    [this.table, this.trouble, this.#running] = [this.world.table, null, new AbortController()];
    if (!this.table) return this.#endStart();
    this.#awaitingStart ??= [];
    const { signal } = this.#running;
    setTimeout(() => signal.aborted || this.#endStart(), START_MS);
    this.#stayConnected(this.table, signal);
  }

  /** The connection, for what has no meaning without it. */
  async require() {
    await this.#started();
    if (!this.connection) throw new Error(this.#outage());
    return this.connection;
  }

  async systems() {
    return (await this.require()).client.systems;
  }

  /**
   * A signed seed for a formula that Foundry evaluates, or null if it is to roll unsigned.
   * @param {string} formula
   * @param {unknown} label
   */
  async seed(formula, label) {
    await this.#started();
    const tooLong = [...formula].length > MAX_FORMULA;
    if (tooLong || !this.connection) {
      if (this.world.outage === "local") return null;
      const why = tooLong ? text("Trouble.tooLong", { limit: MAX_FORMULA }) : this.#outage();
      throw new Error(text("Trouble.blocked", { why }));
    }
    // A label in the formula may have been cut in the middle of a character, which can't be sent.
    const check = { kind: "external", formula: formula.replace(/\p{Cs}/gu, "\ufffd") };
    // Foundry picks the roll mode only after the dice, so every such roll is sealed.
    const options = { label: oneLine(label, MAX_LABEL), visibility: /** @type {const} */ ("gm") };
    return this.spend((client, rolling) => client.roll(check, { ...options, ...rolling }));
  }

  /**
   * Send a roll or a choice. It never falls back on local dice, which would be a second try that
   * a host could trigger. Only the user can give it up.
   * @param {(client: Client, rolling: {cut: boolean, signal: AbortSignal}) => Promise<Entry>} send
   */
  async spend(send) {
    const { client, characters } = await this.require();
    try {
      const entry = await this.wait((signal) => send(client, { cut: this.world.cut, signal }));
      characters.hear(entry);
      return entry;
    } catch (error) {
      if (error instanceof RollsealError && error.code === "vetoed") this.#listener.onVeto(error);
      throw error;
    }
  }

  /**
   * Wait for the server on a roll's behalf, until the user gives up.
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} ask
   */
  async wait(ask) {
    const patience = new AbortController();
    const timer = setTimeout(() => {
      this.#slow.add(patience);
      this.#listener.onWait(() => this.#giveUp());
    }, SLOW_MS);
    try {
      return await ask(patience.signal);
    } finally {
      clearTimeout(timer);
      if (this.#slow.delete(patience) && !this.#slow.size) this.#listener.onWaitOver();
    }
  }

  #giveUp() {
    for (const patience of this.#slow) patience.abort(new Error(text("Trouble.gaveUp")));
  }

  /**
   * @param {Table} table
   * @param {AbortSignal} signal
   */
  async #stayConnected(table, signal) {
    const { world } = this;
    /** @param {unknown} error */
    const report = (error) => this.#report(explain(error, table.url, world.page));
    const options = { storage: world.storage, onRetry: report, signal };
    for (; !signal.aborted; await sleep(RETRY_MS)) {
      try {
        const token = world.token(table) ?? (await this.#enrol(table, signal));
        const client = await connect({ ...table, token }, options);
        await this.#use(client, table).finally(() => client.close());
      } catch (error) {
        const cause = await causeOf(error, table);
        if (signal.aborted) return;
        if (codeOf(cause) !== "unauthorized") return report(cause);
        world.saveToken(table, null);
      }
    }
  }

  /**
   * @param {Table} table
   * @param {AbortSignal} signal
   */
  async #enrol(table, signal) {
    const waiting = text(this.world.user.isGM ? "Trouble.noInvite" : "Trouble.noGm");
    const timer = setTimeout(() => this.#report(waiting), SLOW_MS);
    const token = await this.enrolment.request(signal).finally(() => clearTimeout(timer));
    this.world.saveToken(table, token);
    return token;
  }

  /**
   * Lasts for as long as the client can mend its own connection.
   * @param {Client} client
   * @param {Table} table
   */
  async #use(client, table) {
    if (client.seat?.id !== this.world.seats[this.world.user.id]) {
      throw new RollsealError("unauthorized", "The token is for a seat that is not this user's.");
    }
    const characters = new SeatsCharacters(client, this.world.storage);
    this.#connection = { client, characters };
    const onStatus = () => {
      if (client.status === "reconnecting") {
        this.#report(explain(client.error, table.url, this.world.page));
      } else if (client.status === "connected") {
        const recovered = this.trouble !== null;
        this.trouble = null;
        this.#endStart();
        this.enrolment.open(client);
        this.#listener.onConnected(recovered);
      }
    };
    client.addEventListener("status", onStatus);
    let after = client.head.seq;
    /** @param {{cut?: boolean, signal?: AbortSignal}} options */
    const follow = async (options) => {
      for await (const entry of client.watch({ after, ...options })) {
        after = entry.seq;
        this.#listener.onEntry(entry);
      }
    };
    onStatus();
    await followThroughForks(client, follow, this.#listener.onFork);
  }

  /** @param {string} trouble */
  #report(trouble) {
    this.#endStart();
    if (trouble !== this.trouble) this.#listener.onTrouble((this.trouble = trouble));
  }

  /** @returns {Promise<void>} */
  #started() {
    return new Promise((resolve) => this.#awaitingStart?.push(resolve) ?? resolve());
  }

  #endStart() {
    for (const resume of this.#awaitingStart ?? []) resume();
    this.#awaitingStart = null;
  }

  #outage() {
    return this.trouble ?? text(this.table ? "Trouble.connecting" : "Trouble.noTable");
  }
}
