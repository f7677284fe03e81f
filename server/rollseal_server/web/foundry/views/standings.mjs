/** The card of a call: its terms, its answers by rank, and who is still to roll. */

import { inWords } from "../../elements/forms/fields.mjs";
import { decimal } from "../../elements/base/words.mjs";
import { targetInWords } from "../core/terms.mjs";
import { text } from "../text.mjs";
import { button, element, note } from "./elements.mjs";

/** @import { Answer, Seat } from "../../client/rollseal.mjs" */
/** @import { CallCard } from "../core/states.mjs" */

/**
 * @param {CallCard} layout
 * @param {{answer?: () => void, close?: () => Promise<void>}} actions Those open to this viewer.
 */
export function standingsCard(layout, { answer, close }) {
  const { call, manifest, answers, waiting, stopped, closedBy } = layout;
  const terms = [manifest?.title ?? call.check.kind, ...inWords(manifest, call.check)];
  const target = targetInWords(layout);
  const [absent, cutOff] = [namesOf(waiting), namesOf(stopped.map(({ seat }) => seat))];
  return element(
    "div",
    { className: "rollseal-card" },
    element("strong", {}, call.label || text("Call.untitled")),
    note(text(closedBy ? "Call.closed" : "Call.open", { seq: call.seq })),
    note(terms.join(" · ")),
    target && element("p", { className: "rollseal-summary" }, target),
    answers.length > 0 && element("ol", { className: "rollseal-standings" }, ...answers.map(row)),
    absent && element("p", {}, text(closedBy ? "Call.absent" : "Call.waiting", { names: absent })),
    cutOff && element("p", {}, text("Call.stopped", { names: cutOff })),
    element(
      "div",
      { className: "rollseal-choices" },
      answer && button(text("Call.answer"), answer),
      close && button(text("Call.close"), close),
    ),
  );
}

/** @param {Answer} answer */
function row({ record, detail, score, rank, reached }) {
  const { name } = record.seat;
  const actor = record.type === "roll" && record.actor;
  const verdict = reached !== null && text(reached ? "Call.reached" : "Call.missed");
  const made = element(
    "li",
    {},
    element("span", {}, String(rank ?? "–")),
    element(
      "span",
      {},
      element("b", {}, actor ? text("Call.actor", { actor, name }) : name),
      note(record.type === "sealed" ? text("Call.sealed") : detail?.summary),
    ),
    element("span", {}, score !== null && element("b", {}, decimal(score)), note(verdict)),
  );
  if (reached !== null) made.dataset.reached = String(reached);
  return made;
}

/** @param {Seat[]} seats */
function namesOf(seats) {
  return seats.map(({ name }) => name).join(", ");
}
