/** Makes this seat's rolls: cut if it wishes, and each exactly once, even across a reload. */

import { RollsealError } from "../client/rollseal.mjs";
import { h } from "./dom.mjs";
import { remembered } from "./saved-seats.mjs";
import { once } from "./taps.mjs";

/** @import { Client, Entry, Pending } from "../client/rollseal.mjs" */

/** Longer than a cutter is waited for. */
const PATIENCE_MS = 2500;
const GIVEN_UP = "Given up. If the server had already made the roll, the log will show it.";

/** @type {Set<AbortController>} The page sits in one seat at a time. */
const underWay = new Set();

/** Whether leaving now would leave a roll neither made nor refused. */
export function hasRollUnderWay() {
  return underWay.size > 0;
}

export class Roller {
  #client;
  #onVeto;
  #pending;
  #cutBox = h("input", { type: "checkbox" });
  /** @type {Set<AbortController>} */
  #slow = new Set();

  /** The switch for cuts. */
  option = h(
    "label",
    { class: "tick", title: "Another seat's device helps to roll, so that no host can steer it." },
    this.#cutBox,
    "Have another seat cut my rolls",
  );

  /**
   * @param {Client} client
   * @param {(error: RollsealError) => void} onVeto
   */
  constructor(client, onVeto) {
    this.#client = client;
    this.#onVeto = onVeto;
    this.#pending = remembered("sessionStorage", client, "under way");
    const wish = remembered("localStorage", client, "cut");
    this.#cutBox.checked = wish.get() ?? client.role === "gm";
    this.#cutBox.addEventListener("change", () => wish.set(this.#cutBox.checked));
  }

  /** A note for a form, which shows while the server keeps a roll waiting. */
  waiting() {
    return h(
      "p",
      { class: "note waiting" },
      "Waiting for the server. This roll will be made once, as soon as it answers. ",
      h("button", { type: "button", onclick: () => this.#giveUp() }, "Give up"),
    );
  }

  /**
   * @param {import("../client/rollseal.mjs").Check} check
   * @param {Parameters<Client["roll"]>[1]} about
   */
  roll(check, about) {
    const cut = this.#cutBox.checked;
    return this.#make((options) => this.#client.roll(check, { ...about, cut, ...options }));
  }

  /**
   * @param {Entry} entry
   * @param {import("../client/rollseal.mjs").Choice} choice
   */
  choose(entry, choice) {
    // Accepting draws no dice. But under a seal, a step with no cut would be known for what it is.
    const cut = this.#cutBox.checked && (choice.type !== "accept" || entry.receipt.includes("~"));
    return this.#make((options) => this.#client.choose(entry, choice, { cut, ...options }));
  }

  /**
   * Wait for the server on a roll's behalf, until the roller gives up.
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} ask
   */
  async wait(ask) {
    const sending = new AbortController();
    const timer = setTimeout(() => this.#setSlow(sending, true), PATIENCE_MS);
    underWay.add(sending);
    try {
      return await once(() => ask(sending.signal));
    } finally {
      underWay.delete(sending);
      clearTimeout(timer);
      this.#setSlow(sending, false);
    }
  }

  /** A client that was closed has left its roll neither made nor refused. */
  get isInterrupted() {
    return this.#client.status === "closed" && !this.#client.error;
  }

  /** Finish what this tab had under way before it was reloaded. */
  resume() {
    return Object.entries(this.#pending.get() ?? {}).map(([name, pending]) =>
      this.#make((options) => this.#client.resume(pending, options), name),
    );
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
      if (error instanceof RollsealError && error.code === "vetoed") this.#onVeto(error);
      throw error;
    } finally {
      if (!this.isInterrupted) keep();
    }
  }

  /**
   * @param {AbortController} sending
   * @param {boolean} isSlow
   */
  #setSlow(sending, isSlow) {
    if (isSlow) this.#slow.add(sending);
    else this.#slow.delete(sending);
    document.body.classList.toggle("kept-waiting", this.#slow.size > 0);
  }

  #giveUp() {
    for (const sending of this.#slow) sending.abort(new RollsealError("closed", GIVEN_UP));
  }
}
