/** Makes this seat's rolls: cut if it wishes, and each exactly once, even across a reload. */

import { RollsealError } from "../../client/rollseal.mjs";
import { once } from "../base/taps.mjs";
import { text } from "../base/words.mjs";

/** @import { Check, Choice, Client, Entry, Pending } from "../../client/rollseal.mjs" */

/** Longer than a cutter is waited for. */
const PATIENCE_MS = 2500;

export class Rolling {
  /** @type {Set<AbortController>} */
  #underWay = new Set();
  /** @type {Set<AbortController>} */
  #slow = new Set();
  /** @type {boolean | undefined} For a browser that stores nothing. */
  #isCut;
  #hasResumed = false;
  #session;
  #client;
  #pending;
  #wish;

  /** @param {import("./session.mjs").Session} session */
  constructor(session) {
    this.#session = session;
    this.#client = session.client;
    this.#pending = session.remembered("sessionStorage", "under way");
    this.#wish = session.remembered("localStorage", "cut");
  }

  /** @returns {boolean} Whether this seat has its rolls cut. */
  get isCut() {
    return this.#isCut ?? this.#wish.get() ?? this.#client.role === "gm";
  }

  set isCut(isCut) {
    this.#isCut = this.#wish.set(isCut) ? undefined : isCut;
  }

  /** Whether leaving now would leave a roll neither made nor refused. */
  get isUnderWay() {
    return this.#underWay.size > 0;
  }

  /** Whether the server is keeping a roll waiting. */
  get isSlow() {
    return this.#slow.size > 0;
  }

  /** A client that was closed has left its roll neither made nor refused. */
  get isInterrupted() {
    return this.#client.status === "closed" && !this.#client.error;
  }

  /**
   * @param {Check} check
   * @param {Parameters<Client["roll"]>[1]} about
   */
  roll(check, about) {
    const cut = this.isCut;
    return this.#make((options) => this.#client.roll(check, { ...about, cut, ...options }));
  }

  /**
   * @param {Entry} entry
   * @param {Choice} choice
   */
  choose(entry, choice) {
    // Accepting draws no dice. But under a seal, a step with no cut would be known for what it is.
    const cut = this.isCut && (choice.type !== "accept" || entry.receipt.includes("~"));
    return this.#make((options) => this.#client.choose(entry, choice, { cut, ...options }));
  }

  /** Finish what this tab had under way before it was reloaded. Null if that was done already. */
  resume() {
    if (this.#hasResumed) return null;
    this.#hasResumed = true;
    return Object.entries(this.#pending.get() ?? {}).map(([name, pending]) =>
      this.#make((options) => this.#client.resume(pending, options), name),
    );
  }

  /**
   * Wait for the server on a roll's behalf, until the roller gives up.
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} ask
   */
  async wait(ask) {
    const sending = new AbortController();
    const timer = setTimeout(() => {
      this.#slow.add(sending);
      this.#session.emit("change");
    }, PATIENCE_MS);
    this.#underWay.add(sending);
    try {
      return await once(() => ask(sending.signal));
    } finally {
      this.#underWay.delete(sending);
      clearTimeout(timer);
      if (this.#slow.delete(sending)) this.#session.emit("change");
    }
  }

  giveUp() {
    const message = text("Roller.givenUp");
    for (const sending of this.#slow) sending.abort(new RollsealError("closed", message));
  }

  /**
   * @param {(options: Parameters<Client["resume"]>[1]) => Promise<Entry>} send
   * @param {string} [name] What it is saved under while it is under way.
   */
  async #make(send, name = `roll ${crypto.getRandomValues(new BigUint64Array(1))}`) {
    /** @param {Pending} [pending] */
    const keep = (pending) => this.#pending.set({ ...this.#pending.get(), [name]: pending });
    try {
      return await this.wait((signal) => send({ onPending: keep, signal }));
    } catch (error) {
      const isVeto = error instanceof RollsealError && error.code === "vetoed";
      if (isVeto) this.#session.alerts.veto(error);
      throw error;
    } finally {
      if (!this.isInterrupted) keep();
    }
  }
}
