/** Add up the points, such as Wyrd, that each character's rolls have cost. */

import { rollShown } from "../client/rollseal.mjs";

/** @import { Entry, Seat } from "../client/rollseal.mjs" */
/** @typedef {{seat: Seat, actor: string, name: string, points: number}} Spent */

export class Spending {
  /** @type {Map<string, {seq: number, spent: Spent[]}>} By a roll's first secret, its latest step. */
  #rolls = new Map();

  /**
   * A step tells the cost of the whole roll, and secret ones are revealed in any order.
   * @param {Entry} entry
   */
  add({ record, detail }) {
    const step = rollShown(record);
    if (!step || !detail?.spent?.length) return;
    const { seq, seat, actor, proofs } = step;
    if (seq < (this.#rolls.get(proofs[0].secret)?.seq ?? 0)) return;
    const spent = detail.spent.map(([name, points]) => ({ seat, actor, name, points }));
    this.#rolls.set(proofs[0].secret, { seq, spent });
  }

  totals() {
    /** @type {Map<string, Spent>} */
    const totals = new Map();
    for (const each of [...this.#rolls.values()].flatMap(({ spent }) => spent)) {
      const who = JSON.stringify([each.seat.id, each.actor, each.name]);
      totals.set(who, { ...each, points: each.points + (totals.get(who)?.points ?? 0) });
    }
    return [...totals.values()];
  }
}
