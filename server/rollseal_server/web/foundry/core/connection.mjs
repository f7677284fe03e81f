/** This user's connection to the table: getting it, keeping it, and getting seeds through it. */

import { connect, RollsealError } from "../../client/rollseal.mjs";
import { codeOf, isDeleted, MAX_LABEL, sleep } from "../../elements/base/values.mjs";
import { text } from "../../elements/base/words.mjs";
import { sessionOf } from "../../elements/session/session.mjs";
import { Enrolment } from "./enrolment.mjs";
import { oneLine } from "./strings.mjs";
import { causeOf, connectionAdvice } from "./trouble.mjs";

/** @import { Client } from "../../client/rollseal.mjs" */
/** @import { Session } from "../../elements/session/session.mjs" */
/** @import { Table, World } from "./world.mjs" */

const MAX_FORMULA = 1000;
/** How long a roll waits for the first connection, before that counts as an outage. */
const START_MS = 5000;
const SLOW_MS = 3000;
/** The pause before a token that was refused is replaced. */
const RETRY_MS = 500;

export class Connection {
  /** @type {(session: Session, signal: AbortSignal) => void} The signal tells its end. */
  onSession = () => {};
  /** @type {(recovered: boolean) => void} */
  onConnected = () => {};
  /** @type {(trouble: string) => void} */
  onTrouble = () => {};
  /** @type {Table | null} */
  table = null;
  /** @type {string | null} Why there is no connection, once that is known. */
  trouble = null;
  /** @type {Session | null} */
  #session = null;
  #running = new AbortController();
  /** @type {(() => void)[] | null} Null once the first attempt to connect is over. */
  #awaitingStart = [];

  /** @param {World} world */
  constructor(world) {
    this.world = world;
    this.enrolment = new Enrolment(world);
  }

  /** Null whenever there is no connection. */
  get session() {
    return this.#session?.client.status === "connected" ? this.#session : null;
  }

  /** Connect to the world's table, in place of any earlier one. */
  start() {
    this.#running.abort();
    this.#session?.client.close();
    [this.table, this.trouble, this.#running] = [this.world.table, null, new AbortController()];
    if (!this.table) return this.#endStart();
    this.#awaitingStart ??= [];
    const { signal } = this.#running;
    setTimeout(() => signal.aborted || this.#endStart(), START_MS);
    this.#stayConnected(this.table, signal);
  }

  /** Call this when any user's role has changed, or a user has been deleted. */
  followRoles() {
    if (this.session?.client.role === "gm" && !this.world.user.isGM) this.start();
    else this.enrolment.followRoles();
  }

  /** The session, for what has no meaning without it. */
  async require() {
    await this.#started();
    if (!this.session) throw new Error(this.#outage());
    return this.session;
  }

  /**
   * A signed seed for a formula that Foundry evaluates, or null if it is to roll unsigned. Once
   * sent, it never falls back on local dice, which would be a second try that a host could trigger.
   * @param {string} formula
   * @param {unknown} label
   */
  async seed(formula, label) {
    await this.#started();
    const tooLong = [...formula].length > MAX_FORMULA;
    if (tooLong || !this.session) {
      if (this.world.outage === "local") return null;
      const why = tooLong ? text("Trouble.tooLong", { limit: MAX_FORMULA }) : this.#outage();
      throw new Error(text("Trouble.blocked", { why }));
    }
    // A label in the formula may have been cut in the middle of a character, which can't be sent.
    const check = { kind: "external", formula: formula.replace(/\p{Cs}/gu, "\ufffd") };
    // Foundry picks the roll mode only after the dice, so every such roll is sealed.
    return this.session.rolling.roll(check, { label: oneLine(label, MAX_LABEL), visibility: "gm" });
  }

  /**
   * @param {Table} table
   * @param {AbortSignal} signal
   */
  async #stayConnected(table, signal) {
    const { world } = this;
    /** @param {unknown} error */
    const report = (error) => this.#report(connectionAdvice(error, table.url, world.page));
    const options = { storage: world.storage, onRetry: report, signal };
    for (; !signal.aborted; await sleep(RETRY_MS)) {
      let token = world.token(table);
      try {
        token ??= await this.#enrol(table, signal);
        const client = await connect({ ...table, token }, options);
        await this.#use(client, table, signal).finally(() => client.close());
      } catch (error) {
        const cause = await causeOf(error, table);
        if (signal.aborted) return;
        if (codeOf(cause) !== "unauthorized" || isDeleted(cause)) return report(cause);
        // It may have been replaced meanwhile.
        if (world.token(table) === token) world.saveToken(table, null);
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
   * @param {AbortSignal} signal
   */
  async #use(client, table, signal) {
    signal.throwIfAborted();
    const { seats, user } = this.world;
    if (client.seat?.id !== seats[user.id] || (client.role === "gm" && !user.isGM)) {
      throw new RollsealError("unauthorized", "The token is for a seat that is not this user's.");
    }
    const session = (this.#session = sessionOf(client, this.world.remembered(client)));
    const lasting = new AbortController();
    this.onSession(session, lasting.signal);
    const onStatus = () => {
      if (client.status === "reconnecting") {
        this.#report(connectionAdvice(client.error, table.url, this.world.page));
      } else if (client.status === "connected") {
        const recovered = this.trouble !== null;
        this.trouble = null;
        this.#endStart();
        this.enrolment.open(client);
        this.onConnected(recovered);
      }
    };
    client.addEventListener("status", onStatus);
    onStatus();
    await new Promise((resolve, reject) => {
      session.on("failure", reject);
      signal.addEventListener("abort", resolve);
    }).finally(() => lasting.abort());
  }

  /** @param {string} trouble */
  #report(trouble) {
    this.#endStart();
    if (trouble !== this.trouble) this.onTrouble((this.trouble = trouble));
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
