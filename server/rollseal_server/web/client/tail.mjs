/** The end of a ledger, from a call on, in a fold that forgets none of it. */

import { REMEMBERED } from "./facts.mjs";
import { Ledger } from "./ledger.mjs";
import { history } from "./reading.mjs";
import { Turns } from "./waiting.mjs";

/** It is kept between readings, so that each costs only what is new. */
export class Tail {
  #link;
  #turns = new Turns();
  #read = fresh(0);
  /** @type {Promise<Ledger> | null} A reading that has not begun. */
  #next = null;
  /** What that must start after. */
  #wanted = Infinity;

  /** @param {import("./link.mjs").Link} link */
  constructor(link) {
    this.#link = link;
  }

  /**
   * A fold that has had every entry from this one to the present end, in order. All who ask at
   * once share one reading.
   * @param {number} seq
   */
  since(seq) {
    this.#wanted = Math.min(this.#wanted, seq - 1);
    return (this.#next ??= this.#turns.take(() => this.#extend()));
  }

  async #extend() {
    const [wanted, { after, end }] = [this.#wanted, this.#read];
    [this.#next, this.#wanted] = [null, Infinity];
    if (end === after || wanted - after > REMEMBERED) {
      this.#read = fresh(wanted);
    } else if (wanted < after) {
      // An answer counts only if its declaration came first, so going back means reading all again.
      // Going twice as far keeps that rare.
      this.#read = fresh(Math.max(Math.min(wanted, after - Math.min(end - after, REMEMBERED)), 0));
    }
    const read = this.#read;
    for await (const { seq } of history(this.#link, read.end, { also: read.ledger }))
      read.end = seq;
    return read.ledger;
  }
}

/** @param {number} after */
function fresh(after) {
  return { ledger: new Ledger(Infinity), after, end: after };
}
