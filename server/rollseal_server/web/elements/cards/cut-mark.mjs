/** Whether a roll was cut, as one viewer may be told on its card. */

import { markOf, mayBeGreen, needsMark } from "../../client/rollseal.mjs";
import { h } from "../base/dom.mjs";
import { text } from "../base/words.mjs";
import { namesFor } from "../session/storage.mjs";

/** @import { Client, Entry, RollRecord, SealedRecord } from "../../client/rollseal.mjs" */
/** @import { Key } from "../base/words.mjs" */
/**
 * @typedef {{record: RollRecord | SealedRecord} & Partial<Pick<Entry, "cut" | "mine" | "testimony">>}
 *   Marked
 */

/** @type {Record<string, Key>} By a testimony's code. */
const OWN_WORDS = {
  forged_cut: "Cut.forged",
  false_lapse: "Cut.falseLapse",
  late_cut: "Cut.late",
  other_client: "Cut.otherClient",
  elsewhere: "Cut.elsewhere",
};

/**
 * A roll's mark, if it needs one. A GM is usually the host, so theirs is the one roll that is
 * marked for having no cut.
 * @param {Client} client
 * @param {Marked} roll
 * @param {boolean} isGms
 */
export function cutMark(client, roll, isGms) {
  const { cut, testimony } = roll;
  const tone = testimony?.isAlarm ? "bad" : isGreen(client, roll) && "good";
  const own = testimony && OWN_WORDS[testimony.code];
  const parts = [cut && (isGms || needsMark(cut)) && markOf(cut), own && text(own)];
  const mark = parts.filter(Boolean).join(" · ");
  if (!mark) return null;
  return h("bdi", { class: "rs-tag rs-cut", "data-tone": tone, title: testimony?.message }, mark);
}

/**
 * @param {Client} client
 * @param {Marked} roll
 */
export function isGreen(client, { record, cut, mine }) {
  return mayBeGreen(record, cut, mine) && !whyNoProof(client, record);
}

/**
 * Why this browser's own cuts of a roll prove nothing, if that is so.
 * @param {Client} client
 * @param {RollRecord | SealedRecord} record
 * @returns {Key | null}
 */
export function whyNoProof(client, { seat }) {
  if (client.isForked) return "Cut.forked";
  return namesFor("localStorage", seat.id).length ? "Cut.bothSeats" : null;
}
