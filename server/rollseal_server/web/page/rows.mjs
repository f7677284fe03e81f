/** One entry of the log, with what this seat can do about it. */

import { rollShown } from "../client/rollseal.mjs";
import { answerCall } from "./asking.mjs";
import { cutMark, rollCard, sealedCard, stamp } from "./cards.mjs";
import { choicesOf, closeButton } from "./choices.mjs";
import { fill, h } from "./dom.mjs";
import { actionButton, confirmed, copyButton, showDialog } from "./feedback.mjs";
import { inquire } from "./inquiry.mjs";
import { linked } from "./links.mjs";
import { report } from "./report.mjs";
import { callCard } from "./standings.mjs";

/** @import { CallRecord, Entry, LedgerRecord } from "../client/rollseal.mjs" */
/** @import { Child } from "./dom.mjs" */

/**
 * @typedef {import("./room.mjs").Room & LogContext} Context
 *
 * @typedef {object} LogContext
 * @property {Set<string>} gms The ids of the GMs' seats.
 * @property {(seq: number) => void} open
 * @property {(seq: number) => boolean} isHeld
 * @property {() => boolean} reachesEnd Whether every entry after those on show has been read.
 */

export const UNREADABLE = "An entry that only a newer release of Rollseal can check.";

/**
 * @param {Entry} entry
 * @param {Context} context
 */
export function drawEntry(entry, context) {
  const { seq, record, text, detail } = entry;
  const { client, gms, open } = context;
  /** @param {string} words */
  const withLinks = (words) =>
    linked(words, (other, caption) => {
      const onclick = (/** @type {Event} */ event) => (event.preventDefault(), open(other));
      return h("a", { href: caption, onclick }, caption);
    });
  if (record?.type === "call") return drawCall(entry, record, context, withLinks);

  const shown = rollShown(record);
  const card = shown
    ? rollCard(shown, detail, client.systems, withLinks)
    : record?.type === "sealed" && sealedCard(record, !!client.later(seq).revealedBy);
  if (!record || !card) {
    const began = context.reachesEnd() ? " began a roll, and has not made it." : " began a roll.";
    const told = record?.type === "declared" ? [h("bdi", {}, record.seat.name), began] : text;
    const line = h("span", { class: "grow" }, record ? told : UNREADABLE);
    return h("p", { class: "notice" }, line, record && stamp(record));
  }
  const footer = card.querySelector("footer");
  const [{ continuedBy }, { revealedBy }] = [shown?.seq ?? seq, seq].map((of) => client.later(of));
  const { answers, closedBy, followedBy } = shown ? client.linksOf(shown) : {};
  const hadChoices = !continuedBy && !!shown?.roll.outcome.choices.length;
  if (record.type === "reveal") {
    const line = h("span", { class: "grow" }, h("bdi", {}, record.seat.name), " revealed a roll");
    card.prepend(h("p", { class: "notice" }, line, stamp(record)));
  }
  if (continuedBy) card.classList.add("superseded");
  else if (record.type === "roll") footer?.before(choicesOf(entry, record, context));
  else if (hadChoices && shown?.visibility !== "blind") {
    const warning =
      "A choice was still open, so a later step that is still sealed may replace this.";
    footer?.before(h("p", { class: "note" }, warning));
  }
  const tags = {
    Answers: answers,
    "Continued in": continuedBy,
    "Closed in": hadChoices && closedBy,
    "Followed up in": followedBy,
    "Revealed in": revealedBy,
  };
  footer?.append(
    h(
      "span",
      { class: "actions" },
      cutMark(entry, gms.has((shown ?? record).seat.id)),
      Object.entries(tags).map(
        ([words, other]) => other && h("small", { class: "tag" }, withLinks(`${words} #${other}`)),
      ),
      actions(entry, record, context),
    ),
  );
  return card;
}

/**
 * @param {Entry} entry
 * @param {CallRecord} call
 * @param {Context} context
 * @param {(text: string) => Child[]} withLinks
 */
function drawCall(entry, call, context, withLinks) {
  const { client, calls } = context;
  const standings = calls.standingsOf(call.seq);
  const card = callCard(call, standings, client, withLinks);
  const footer = card.querySelector("footer");
  footer?.append(h("span", { class: "actions" }, actions(entry, call, context)));
  if (!standings || standings.closedBy) return card;

  // A GM may answer again, for another character.
  const mayAnswer = (client.role === "gm" ? call.seats : standings.waiting).some(
    ({ id }) => id === client.seat?.id,
  );
  const consequence = "It takes no more answers, and its answers take no more choices.";
  const buttons = [
    mayAnswer && actionButton("Answer", () => answerCall(context, standings)),
    closeButton(context, call.seq, "call", consequence),
  ];
  footer?.before(h("div", { class: "choices" }, buttons));
  return card;
}

/**
 * @param {Entry} entry
 * @param {LedgerRecord} record
 * @param {Context} context
 */
function actions({ seq, receipt, testimony }, record, { client, showOwn }) {
  /** A roll's latest step tells the whole of it, and an earlier one would pass for the result. */
  const latest = (step = seq) => {
    for (let next; (next = client.later(step).continuedBy);) step = next;
    return step;
  };
  const isSecret = receipt.includes("~") && !client.later(latest()).revealedBy;

  async function reveal() {
    const whole = latest() === seq ? "it" : `the whole roll, which went on to #${latest()}`;
    const consequence = `Everyone at the table will see ${whole}, and it can't be sealed again.`;
    if (await confirmed(`Reveal roll #${seq}?`, consequence, "Reveal")) {
      showOwn(await client.reveal(latest()));
    }
  }

  async function verify() {
    const body = h("div", {}, h("p", { class: "empty" }, "Checking…"));
    showDialog(`Entry #${seq}`, body);
    const seat = async () => (client.status === "connected" ? client : null);
    const signer = { key: client.key, source: "Your invite's key", foreign: false };
    const findings = await inquire(receipt, client.key, seat);
    fill(body, await report(findings, signer, { systems: client.systems, testimony }));
  }

  const quiet = { class: "quiet" };
  return h(
    "span",
    {},
    isSecret && client.role === "gm" && actionButton("Reveal", reveal, quiet),
    actionButton("Verify", verify, quiet),
    copyButton("Copy link", client.shortLink(receipt), quiet),
  );
}
