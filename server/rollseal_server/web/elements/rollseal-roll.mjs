/** `<rollseal-roll>`: one card, from an entry or a receipt. It follows what becomes of the roll. */

import { rollShown } from "../client/rollseal.mjs";
import { fill, focusIn, h } from "./base/dom.mjs";
import { RollsealElement } from "./base/element.mjs";
import { toastFailure } from "./base/feedback.mjs";
import { sealedPart } from "./base/values.mjs";
import { text } from "./base/words.mjs";
import { drawnFrom, entryCard } from "./cards/entry-card.mjs";

/** @import { Entry } from "../client/rollseal.mjs" */
/** @import { Session } from "./session/session.mjs" */

export class RollsealRoll extends RollsealElement {
  /** @type {Entry | null} An entry that the client has given: a roll, a call or any other. */
  entry = null;
  /** @type {string | null} In place of `entry`. It must hold, and be in this table's ledger. */
  receipt = null;
  /** @protected */
  inputs = ["entry", "receipt"];

  /** @protected @type {import("./base/element.mjs").Build} */
  async build(session, signal) {
    const { entry } = this;
    this.tabIndex = -1;
    const isReady = entry?.text !== null && entry?.record?.table === session.client.table?.id;
    if (entry && (isReady || !entry.record)) return this.#show(session, entry, signal);
    const receipt = entry?.receipt ?? this.receipt;
    if (!receipt) return;
    fill(this, h("p", { class: "rs-notice" }, text("Report.checking")));
    const found = await entryOf(session, receipt);
    if (signal.aborted) return;
    if (typeof found === "string") fill(this, h("p", { class: "rs-problem" }, found));
    else this.#show(session, found, signal);
  }

  /**
   * @param {Session} session
   * @param {Entry} entry
   * @param {AbortSignal} signal
   */
  #show(session, entry, signal) {
    const place = { session, element: this, isCompact: this.hasAttribute("compact") };
    /** @type {unknown[] | undefined} */
    let drawn;
    const draw = () => {
      const now = drawnFrom(session, entry);
      if (signal.aborted || drawn?.every((each, index) => each === now[index])) return;
      const [card, hadFocus] = [entryCard(place, entry), this.contains(focusIn(this))];
      card.classList.toggle("rs-fresh", !drawn && session.isFresh(entry.seq));
      drawn = now;
      fill(this, card);
      if (hadFocus) this.focus({ preventScroll: true });
    };
    draw();
    session.on("change", draw, signal);

    // What has not been read may hold a step that replaced this one.
    const mayGoOn = entry.roll?.outcome.choices.length || entry.record?.type === "sealed";
    if (mayGoOn && !session.hasReadOnFrom(entry.seq)) {
      const { client } = session;
      // The server can't point out a later step that is still sealed.
      const isReveal = entry.record?.type === "reveal";
      const reading = isReveal ? client.readFrom(entry.seq) : client.story(entry.seq);
      reading.then(draw, toastFailure(this));
    }
  }
}

/**
 * The ledger's own entry for a receipt, or why there is none.
 * @param {Session} session
 * @param {string} pasted
 */
async function entryOf(session, pasted) {
  const { client } = session;
  const { code, message, place, receipt, record, detail } = await client.verify(pasted);
  if (!place || (code && code !== "unsupported")) return message;
  if (place.table !== client.table?.id) return text("Card.otherTable");
  const entry = await session.entry(place.seq);
  if (!entry || sealedPart(entry.receipt) !== sealedPart(receipt)) return text("Card.missing");
  // Its opening may show a roll that the ledger keeps from this seat.
  const roll = rollShown(record)?.roll;
  return roll && !entry.roll ? { ...entry, receipt, record, roll, detail } : entry;
}
