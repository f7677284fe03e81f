/** A call's card: its terms, its answers in their ranks, and who is still to roll. */

import { h, named } from "../base/dom.mjs";
import { decimal, text, words } from "../base/words.mjs";
import { header, termsOf, withLinks } from "./roll-card.mjs";

/** @import { Answer, CallRecord, Seat, Standings } from "../../client/rollseal.mjs" */
/** @import { Child } from "../base/dom.mjs" */
/** @import { Session } from "../session/session.mjs" */

/**
 * @param {Session} session
 * @param {CallRecord} call
 * @param {{below: Child, actions: Child}} extras
 */
export function callCard(session, call, { below, actions }) {
  const standings = session.calls.standingsOf(call.seq);
  const { answers = [], waiting = [], waitingAs = {}, stopped = [], closedBy } = standings ?? {};
  const begun = stopped.map(({ seat }) => seat);
  const idle = waiting.filter(({ id }) => !begun.some((seat) => seat.id === id));
  const target = standings && targetOf(standings);
  const closed = closedBy && withLinks(session, text("Card.closedIn", { seq: closedBy }));
  return h(
    "article",
    { class: "rs-card rs-call" },
    header(call, words("Call.calls", { name: named(call.seat.name) })),
    call.label && h("h3", {}, call.label),
    h("p", { class: "rs-muted" }, termsOf(call.check, session.client.systems)),
    target && h("p", {}, target),
    answers.length > 0 &&
      h(
        "ol",
        { class: "rs-standings", "aria-label": text("Call.answers") },
        answers.map((answer) => answerRow(session, answer)),
      ),
    listed(closedBy ? "Call.absent" : "Call.waiting", idle, waitingAs),
    listed("Call.stopped", begun),
    below,
    h("footer", {}, h("small", { class: "rs-grow" }, closed), actions),
  );
}

/**
 * A call's ranks in one line, which stays above the log while its card moves down.
 * @param {Session} session
 * @param {Standings} standings
 */
export function orderLine(session, { call, answers }) {
  const places = answers.map(({ record, rank, score }) => {
    const name = (record.type === "roll" && record.actor) || record.seat.name;
    const scored = score === null ? text("Call.unranked") : decimal(score);
    return h("span", {}, rank && `${rank}. `, h("bdi", {}, name), " ", h("small", {}, scored));
  });
  const title = h("strong", {}, h("bdi", {}, call.label || text("Call.untitled")));
  const link = h("small", {}, withLinks(session, `#${call.seq}`));
  return h(
    "p",
    { class: "rs-order" },
    [h("span", {}, title, " ", link), ...places].flatMap((each) => [each, " "]),
  );
}

/** @param {Standings} standings */
export function targetOf({ call, target, closedBy }) {
  if (target === null) return call.digest && text("Target.hidden");
  const hidden = closedBy ? "Target.opened" : "Target.secret";
  return text(call.digest ? hidden : "Target.open", { target: decimal(target) });
}

/**
 * @param {Session} session
 * @param {Answer} answer
 */
function answerRow(session, { record, detail, score, rank, verdict }) {
  const roll = record.type === "roll" ? record : null;
  const mayChange = roll && session.isOpen(roll);
  const tone = verdict === "reached" ? "good" : "bad";
  return h(
    "li",
    {},
    h("span", { class: "rs-rank" }, rank ?? "–"),
    h(
      "span",
      { class: "rs-grow" },
      roll?.actor
        ? [named(roll.actor), " (", h("bdi", {}, record.seat.name), ")"]
        : named(record.seat.name),
      " ",
      h("small", {}, withLinks(session, `#${record.seq}`)),
      !roll && h("span", { class: "rs-tag" }, text("Call.sealed")),
      mayChange && h("span", { class: "rs-tag" }, text("Call.mayChange")),
      verdict && h("span", { class: "rs-tag", "data-tone": tone }, text(`Call.${verdict}`)),
      detail && h("small", { class: "rs-summary" }, detail.summary),
    ),
    score !== null && h("strong", {}, decimal(score)),
  );
}

/**
 * @param {import("../base/words.mjs").Key} key
 * @param {Seat[]} seats
 * @param {Standings["waitingAs"]} [characters]
 */
function listed(key, seats, characters = {}) {
  const awaited = seats.flatMap(({ id, name }) =>
    Object.hasOwn(characters, id)
      ? characters[id].map((each) => [h("bdi", {}, each), " (", h("bdi", {}, name), ")"])
      : [[h("bdi", {}, name)]],
  );
  const names = awaited.flatMap((each, index) => [index > 0 && ", ", ...each]);
  return seats.length > 0 && h("p", { class: "rs-muted" }, words(key, { names }));
}
