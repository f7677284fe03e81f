/** What the server works out from the whole ledger, a run of entries at a time. It is unsigned. */

import { withheld } from "./link.mjs";
import { nameKey } from "./quoting.mjs";

/** @import { Link } from "./link.mjs" */
/** @import { Spent } from "./protocol.mjs" */

/**
 * @param {Link} link
 * @param {boolean} open
 * @param {AbortSignal} [signal]
 */
export async function spreadsheet(link, open, signal) {
  let csv = "";
  for await (const { lines } of runs(link, { type: "spreadsheet", open }, 0, signal)) {
    csv += lines.join("");
  }
  return csv;
}

/** The totals so far, so that each asking is only of the entries since the last. */
export class PointsSpent {
  #known = { through: 0, totals: /** @type {Map<string, Spent>} */ (new Map()) };

  /**
   * @param {Link} link
   * @param {AbortSignal} [signal]
   */
  async totals(link, signal) {
    const totals = new Map(this.#known.totals);
    let { through } = this.#known;
    for await (const reply of runs(link, { type: "spent" }, through, signal)) {
      for (const each of /** @type {Spent[]} */ (reply.spent)) {
        const who = JSON.stringify([each.seat.id, nameKey(each.actor), each.name]);
        const before = totals.get(who) ?? { ...each, points: 0 };
        totals.set(who, { ...before, points: before.points + each.points });
      }
      through = reply.through;
    }
    this.#known = { through, totals };
    return structuredClone([...totals.values()].filter(({ points }) => points));
  }
}

/**
 * The replies that cover the entries after a number, up to the ledger's present end.
 * @param {Link} link
 * @param {{type: string, open?: boolean}} request
 * @param {number} after
 * @param {AbortSignal} [signal]
 */
async function* runs(link, request, after, signal) {
  for (let end = Infinity; after < end;) {
    const reply = await link.request({ ...request, after }, signal);
    end = Math.min(end, reply.head.seq);
    if (after < end && !(reply.through > after)) throw withheld(after + 1);
    yield reply;
    after = reply.through;
  }
}
