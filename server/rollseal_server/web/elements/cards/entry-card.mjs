/** Any entry of a ledger, with what has become of it, and what this seat can do about it. */

import { rollShown } from "../../client/rollseal.mjs";
import { ask } from "../base/dialogs.mjs";
import { h } from "../base/dom.mjs";
import { emit, made } from "../base/element.mjs";
import { actionButton, copyButton } from "../base/feedback.mjs";
import { text, words } from "../base/words.mjs";
import { showReport } from "../reports/dialog.mjs";
import { proofButton } from "../reports/saving.mjs";
import { answer, callQuestion } from "./asking.mjs";
import { callCard } from "./call-card.mjs";
import { cutMark, isGreen } from "./cut-mark.mjs";
import { callAgainButton, closeButton, nextSteps, rollAgainButton } from "./next-steps.mjs";
import { notice, rollCard, sealedCard, withLinks } from "./roll-card.mjs";

/** @import { CallRecord, Entry, LedgerRecord } from "../../client/rollseal.mjs" */
/** @import { Key } from "../base/words.mjs" */
/** @import { Session } from "../session/session.mjs" */
/**
 * @typedef {object} Place Where a card is shown.
 * @property {Session} session
 * @property {HTMLElement} element Dialogs open from it, and events rise from it.
 * @property {boolean} [isCompact] It is beside the button that made it, so it has few of its own.
 */

/**
 * @param {Place} place
 * @param {Entry} entry
 */
export function entryCard(place, entry) {
  const { session } = place;
  const { client } = session;
  const { seq, record, detail } = entry;
  if (!record) return notice(text("Card.unreadable"), null);
  if (record.type === "call") return drawCall(place, entry, record);
  if (record.type === "sealed") {
    return sealedCard(record, !!client.later(seq).revealedBy, actions(place, entry, record));
  }
  const [shown, name] = [rollShown(record), h("bdi", {}, record.seat.name)];
  if (record.type === "declared") {
    const began = session.hasReadOnFrom(seq) ? "Card.unrolled" : "Card.began";
    return notice(words(began, { name }), record);
  }
  if (!shown) return notice(entry.text, record);

  const { continuedBy } = client.later(shown.seq);
  const card = rollCard(shown, detail, {
    systems: client.systems,
    session,
    above: record.type === "reveal" && notice(words("Card.revealed", { name }), record),
    below: !continuedBy && nextSteps(place, entry, shown),
    actions: actions(place, entry, record),
  });
  card.classList.toggle("rs-superseded", !!continuedBy);
  return card;
}

/**
 * All that can change how an entry is drawn, as values to compare.
 * @param {Session} session
 * @param {Entry} entry
 */
export function drawnFrom(session, entry) {
  const [{ client, calls, rollers, seats }, { seq, record }] = [session, entry];
  const [shown, marked] = [rollShown(record), markedRoll(session, entry)];
  return [
    ...Object.values(client.later(seq)),
    ...Object.values(shown ? client.linksOf(shown) : {}),
    shown && client.later(shown.seq).continuedBy,
    shown && session.choicesOf(shown),
    shown && client.mayGoOnUnseen(shown),
    client.later(session.latestStep(seq)).revealedBy,
    record?.type === "call" && calls.standingsOf(seq),
    record?.type === "declared" && session.hasReadOnFrom(seq),
    record?.type === "roll" && session.isOpen(record) && rollers.size > 0,
    record && seats.get((shown ?? record).seat.id)?.role,
    marked?.cut,
    marked?.testimony?.code,
    marked && isGreen(client, marked),
  ];
}

/**
 * The roll that a card's mark is about. Once it is revealed, only its reveal tells what it may have
 * been picked from.
 * @param {Session} session
 * @param {Entry} entry
 */
function markedRoll({ client, entries }, entry) {
  const record = rollShown(entry.record) ?? entry.record;
  if (record?.type !== "roll" && record?.type !== "sealed") return null;
  const { cut } = entries.get(client.later(entry.seq).revealedBy ?? 0) ?? entry;
  return { ...entry, record, cut };
}

/**
 * @param {Place} place
 * @param {Entry} entry
 * @param {CallRecord} call
 */
function drawCall(place, entry, call) {
  const { session } = place;
  const standings = session.calls.standingsOf(call.seq);
  // A GM may answer again, for another character.
  const turns =
    session.client.role === "gm" ? [call.seat, ...call.seats] : (standings?.waiting ?? []);
  const buttons = standings &&
    !standings.closedBy && [
      turns.some((seat) => session.isOwn({ seat })) &&
        actionButton(text("Call.answer"), () => answer(place, callQuestion(session, standings))),
      closeButton(place, call.seq, "call"),
    ];
  return callCard(session, call, {
    below: buttons && buttons.some(Boolean) && h("div", { class: "rs-choices" }, buttons),
    actions: actions(place, entry, call),
  });
}

/**
 * @param {Place} place
 * @param {Entry} entry
 * @param {LedgerRecord} record
 */
function actions(place, entry, record) {
  const { session, isCompact } = place;
  const { client } = session;
  const shown = rollShown(record);
  const { continuedBy } = client.later(shown?.seq ?? entry.seq);
  const { answers, closedBy, followedBy } = shown ? client.linksOf(shown) : {};
  const hadChoices = !continuedBy && !!shown?.roll.outcome.choices.length;
  /** @type {[Key, number | null | false | undefined][]} */
  const links = [
    ["Card.answers", answers],
    ["Card.continuedIn", continuedBy],
    ["Card.closedIn", hadChoices && closedBy],
    ["Card.followedIn", followedBy],
    ["Card.revealedIn", client.later(entry.seq).revealedBy],
  ];
  const tags = links.map(
    ([key, seq]) => seq && h("small", { class: "rs-tag" }, withLinks(session, text(key, { seq }))),
  );
  const quiet = { class: "rs-quiet" };
  const buttons = !isCompact && [
    record.type === "roll" && !continuedBy && !answers && rollAgainButton(place, record),
    record.type === "call" && callAgainButton(place, record),
    revealButton(place, entry),
    actionButton(text("Card.verify"), () => verify(place, entry), {
      class: "rs-quiet rs-verified",
    }),
    proofButton(client, entry.seq, quiet),
    !client.isCopy && copyButton(text("Card.link"), client.shortLink(entry), quiet),
  ];
  const marked = markedRoll(session, entry);
  const isGms = session.seats.get((shown ?? record).seat.id)?.role === "gm";
  const mark = marked && cutMark(client, marked, isGms);
  return h("span", { class: "rs-actions" }, mark, tags, buttons && h("span", {}, buttons));
}

/**
 * @param {Place} place
 * @param {Entry} entry
 */
function revealButton(place, { seq, receipt }) {
  const { session, element } = place;
  const { client } = session;
  async function reveal() {
    // A roll's latest step tells the whole of it, and an earlier one would pass for the result.
    const latest = session.latestStep(seq);
    const consequence = latest === seq ? "Reveal.one" : "Reveal.whole";
    const question = text("Reveal.question", { seq });
    if (!(await ask(element, question, text(consequence, { latest }), text("Reveal.go")))) return;
    const revealed = await client.reveal(session.latestStep(seq));
    made(place, { ...revealed, cut: await client.cutOf(revealed) });
  }
  const isSecret = receipt.includes("~") && !client.later(session.latestStep(seq)).revealedBy;
  const mayReveal = isSecret && client.role === "gm";
  return mayReveal && actionButton(text("Reveal.go"), reveal, { class: "rs-quiet" });
}

/**
 * @param {Place} place
 * @param {Entry} entry
 */
function verify({ session: { client }, element }, entry) {
  if (emit(element, "rollseal-verify", { entry })) showReport(element, client, entry);
}
