/** What can still be done with a roll: its choices, its follow-ups, and a GM's close. */

import { takeFollowUp } from "./asking.mjs";
import { h } from "./dom.mjs";
import { actionButton, confirmed, whileBusy } from "./feedback.mjs";

/** @import { Client, Entry, RollRecord } from "../client/rollseal.mjs" */
/** @import { Context } from "./rows.mjs" */

/**
 * Whether an entry is a roll of this seat's that waits for a choice.
 * @param {Client} client
 * @param {Entry} entry
 */
export function awaitsChoice(client, { record, detail }) {
  if (record?.type !== "roll" || record.seat.id !== client.seat?.id) return false;
  return isOpen(client, record) && detail?.choices.length !== 0;
}

/**
 * @param {Entry} entry
 * @param {RollRecord} record A step that nothing has continued.
 * @param {Context} context
 */
export function choicesOf(entry, record, context) {
  const { client } = context;
  const isOwn = record.seat.id === client.seat?.id;
  const earned = isOwn && !client.linksOf(record).followedBy ? entry.detail?.follow_ups : [];
  const followUps = (earned ?? []).map((each) =>
    actionButton(each.caption, () => takeFollowUp(context, record, each, isOpen(client, record)), {
      class: "earned",
    }),
  );
  const attributes = { class: "choices", role: "group", "aria-label": "What comes next" };
  const group = h(
    "div",
    attributes,
    isOpen(client, record) && open(entry, record, context),
    followUps,
  );
  return group.hasChildNodes() ? group : "";
}

/**
 * @param {Context} context
 * @param {number} seq
 * @param {"call" | "roll"} what
 * @param {string} consequence
 */
export function closeButton({ client, showOwn }, seq, what, consequence) {
  async function close() {
    if (await confirmed(`Close ${what} #${seq}?`, consequence, `Close the ${what}`)) {
      showOwn(await client.closeEntry(seq));
    }
  }
  return client.role === "gm" && actionButton(`Close the ${what}`, close, { class: "quiet" });
}

/**
 * @param {Client} client
 * @param {RollRecord} record
 */
function isOpen(client, record) {
  const { closedBy, followedBy } = client.linksOf(record);
  const isEnded = closedBy || followedBy || client.later(record.seq).continuedBy;
  return record.roll.outcome.choices.length > 0 && !isEnded;
}

/**
 * @param {Entry} entry
 * @param {RollRecord} record
 * @param {Context} context
 */
function open(entry, { seq, seat, roll, visibility }, context) {
  const { client, roller, showOwn, isHeld, hold } = context;
  const { detail } = entry;
  const left = (detail?.left ?? []).map(([name, number]) => `${name} left: ${number}`).join(" · ");
  /** @param {import("./dom.mjs").Child[]} words */
  const saying = (...words) => [h("p", { class: "muted grow" }, words)];
  const name = h("bdi", {}, seat.name);

  if (detail?.choices.length === 0) {
    return saying("Its choices can't be made until the server has this game system again.");
  }
  if (seat.id !== client.seat?.id) {
    if (visibility === "blind") return saying(name, " can't see this roll, so it stands as it is.");
    const close = closeButton(context, seq, "roll", "It stands as it is, with no more choices.");
    return [...saying(name, " has a choice to make. ", left), close];
  }
  // Anywhere but at the top of the log, a new entry could move the buttons from under a thumb.
  if (!isHeld(seq)) return [actionButton("Make your choice", () => hold(seq))];
  const buttons = roll.outcome.choices.map((choice, index) => {
    const choose = async () => showOwn(await roller.choose(entry, choice));
    const button = h("button", {}, detail?.choices[index] ?? choice.type);
    button.addEventListener("click", () => whileBusy(button.parentElement ?? button, choose));
    return button;
  });
  return [left && h("small", { class: "left" }, left), ...buttons];
}
