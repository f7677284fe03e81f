/** A call's card: its terms, its answers in their ranks, and who is still to roll. */

import { decimal } from "../shared/words.mjs";
import { avatar, stamp, termsOf } from "./cards.mjs";
import { h } from "./dom.mjs";

/** @import { Answer, CallRecord, Client, Seat, Standings } from "../client/rollseal.mjs" */
/** @import { Child } from "./dom.mjs" */

/**
 * @param {CallRecord} call
 * @param {Standings | undefined} standings
 * @param {Client} client
 * @param {(text: string) => Child[]} withLinks
 */
export function callCard(call, standings, client, withLinks) {
  const { answers = [], waiting = [], stopped = [], closedBy } = standings ?? {};
  const idle = waiting.filter(({ id }) => !stopped.some(({ seat }) => seat.id === id));
  return h(
    "article",
    { class: "card call" },
    h(
      "header",
      {},
      avatar(call.seat),
      h(
        "span",
        { class: "grow" },
        h("bdi", { class: "name" }, call.seat.name),
        " calls for a roll",
      ),
      stamp(call),
    ),
    call.label && h("h3", {}, call.label),
    h("p", { class: "muted" }, termsOf(call.check, client.systems)),
    standings && h("p", { class: "target" }, targetOf(standings)),
    answers.length > 0 &&
      h(
        "ol",
        { class: "standings", "aria-label": "Answers, the best first" },
        answers.map((answer) => answerRow(answer, client, withLinks)),
      ),
    named(closedBy ? "Did not roll" : "Still to roll", idle),
    named(
      "Had begun to roll, and was stopped by the close",
      stopped.map(({ seat }) => seat),
    ),
    h("footer", {}, h("small", { class: "grow" }, closedBy && withLinks(`Closed in #${closedBy}`))),
  );
}

/** @param {Standings} standings */
export function targetOf({ call, target, closedBy }) {
  if (target === null) return call.digest && "The target is hidden until the call is closed.";
  if (!call.digest) return `Target ${decimal(target)}`;
  return closedBy
    ? `The hidden target was ${decimal(target)}. It was fixed before anyone rolled.`
    : `Target ${decimal(target)}, hidden from the players until you close the call`;
}

/**
 * @param {Answer} answer
 * @param {Client} client
 * @param {(text: string) => Child[]} withLinks
 */
function answerRow({ record, score, rank, reached }, client, withLinks) {
  const roll = record.type === "roll" ? record : null;
  const { closedBy, followedBy } = roll ? client.linksOf(roll) : {};
  const mayChange =
    roll?.roll.outcome.choices.length && roll.visibility !== "blind" && !closedBy && !followedBy;
  const who = roll?.actor
    ? [h("bdi", { class: "name" }, roll.actor), " (", h("bdi", {}, record.seat.name), ")"]
    : h("bdi", { class: "name" }, record.seat.name);
  return h(
    "li",
    {},
    h("span", { class: "rank" }, rank ?? "–"),
    h(
      "span",
      { class: "grow" },
      who,
      " ",
      h("small", {}, withLinks(`#${record.seq}`)),
      !roll && h("span", { class: "tag" }, "Sealed"),
      mayChange ? h("span", { class: "tag" }, "May still change") : null,
      reached !== null &&
        h("span", { class: reached ? "tag good" : "tag bad" }, reached ? "Reached" : "Missed"),
    ),
    score !== null && h("strong", {}, decimal(score)),
  );
}

/**
 * @param {string} caption
 * @param {Seat[]} seats
 */
function named(caption, seats) {
  const names = seats.flatMap(({ name }, index) => [index > 0 && ", ", h("bdi", {}, name)]);
  return seats.length > 0 && h("p", { class: "muted" }, `${caption}: `, names);
}
