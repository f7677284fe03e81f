/** The rolls that an alarm lists, the newest first: what each was, and a link to its report. */

import { fill, h } from "../base/dom.mjs";
import { actionButton, toastFailure } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";
import { showReport } from "./dialog.mjs";

/** @import { Client, Entry } from "../../client/rollseal.mjs" */

/** How many rolls are listed at once. Each takes a request, and there may be a whole campaign. */
const AT_A_TIME = 10;

export class AlarmedRolls {
  /** @type {Map<number, Entry>} Kept, since an alarm is drawn again whenever it grows. */
  #entries = new Map();
  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
  }

  /** @param {number[]} seqs */
  list(seqs) {
    const unlisted = seqs.toReversed();
    const list = h("ul");
    const listMore = async () => {
      const next = unlisted.splice(0, AT_A_TIME);
      const rows = next.map((seq) => list.appendChild(h("li", {}, `#${seq}`)));
      more.textContent = text("Alarm.more", { count: unlisted.length });
      more.hidden = !unlisted.length;
      for (const [index, seq] of next.entries()) {
        const entry = await this.#read(seq);
        if (entry) fill(rows[index], this.#describe(entry));
      }
    };
    const more = actionButton("", listMore, { class: "rs-quiet" });
    listMore().catch(toastFailure(list));
    return h("div", { class: "rs-alarmed" }, list, more);
  }

  /** @param {number} seq */
  async #read(seq) {
    if (!this.#entries.has(seq)) {
      const range = { after: seq - 1, before: seq + 1, detail: true };
      for await (const entry of this.#client.history(range)) this.#entries.set(seq, entry);
    }
    return this.#entries.get(seq);
  }

  /** @param {Entry} entry */
  #describe(entry) {
    const [client, { seq, stepCutter }] = [this.#client, entry];
    /** @param {Event} event */
    function onclick(event) {
      event.preventDefault();
      showReport(link, client, entry);
    }
    const link = h("a", { href: client.shortLink(entry), onclick }, `#${seq}`);
    const isCut = stepCutter?.id === client.seat?.id;
    return [link, " ", h("bdi", {}, entry.text), isCut && ` ${text("Alarm.cutInYourName")}`];
  }
}
