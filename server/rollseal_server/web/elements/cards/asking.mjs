/** The dialog in which a seat answers a call, or takes a follow-up. */

import { showDialog } from "../base/dialogs.mjs";
import { custom } from "../base/dom.mjs";
import { emit } from "../base/element.mjs";
import { toast } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";
import { rollable } from "../forms/fields.mjs";
import { PHRASES } from "../generated.mjs";
import { targetOf } from "./call-card.mjs";

/** @import { Check, Detail, RollRecord, Standings } from "../../client/rollseal.mjs" */
/** @import { Draft } from "../forms/roll-form.mjs" */
/** @import { Place } from "./entry-card.mjs" */
/**
 * @typedef {object} Asked A call or a follow-up, as a roller needs it.
 * @property {number} seq The entry to answer.
 * @property {Check} check Its terms: a kind, and the fields that are locked.
 * @property {string | null} [about] More about them, in words.
 * @property {string} [warning]
 * @property {number | null} [target]
 * @property {string[]} [answeredAs] For a call, this seat's characters that have had their turn.
 *
 * @typedef {{title: string, asked: Asked, draft: Partial<Draft>}} Question
 */

/**
 * @param {Place["session"]} session
 * @param {Standings} standings
 * @returns {Question}
 */
export function callQuestion(session, standings) {
  const { seq, check, label } = standings.call;
  const { actor: last, visibility } = session.remembered("localStorage", "draft").get() ?? {};
  const answeredAs = standings.answers.flatMap(({ record }) =>
    record.type === "roll" && session.isOwn(record) ? record.actor : [],
  );
  const asked = { seq, check, about: targetOf(standings), target: standings.target, answeredAs };
  const draft = { actor: answeredAs.includes(last) ? "" : last, label, visibility };
  return { title: label || text("Call.untitled"), asked, draft };
}

/**
 * @param {Place["session"]} session
 * @param {RollRecord} record
 * @param {NonNullable<Detail["follow_ups"]>[number]} followUp
 * @returns {Question}
 */
export function followUpQuestion(session, record, { caption, check }) {
  const { seq, actor, visibility } = record;
  const warning = session.isOpen(record) ? PHRASES.ends : "";
  const asked = { seq, check, about: text("Roller.earned", { seq }), warning };
  return { title: caption, asked, draft: { actor, label: caption, visibility } };
}

/**
 * @param {Place} place
 * @param {Question} question
 */
export function answer({ session: { client }, element }, question) {
  const { title, asked, draft } = question;
  if (!rollable(client.systems, asked.check.kind))
    return toast(element, text("Roller.unknownKind"));
  if (!emit(element, "rollseal-answer", question)) return;
  showForm(element, title, custom("rollseal-roller", { client, asked, draft }));
}

/**
 * A form in a dialog, which closes once it has made its entry.
 * @param {Element} from
 * @param {string} title
 * @param {HTMLElement} form
 */
export function showForm(from, title, form) {
  const dialog = showDialog(from, title, form);
  form.addEventListener("rollseal-made", (event) => {
    // The dialog is outside the element, so the page would hear of it from the wrong place.
    event.stopPropagation();
    dialog.close();
    emit(from, "rollseal-made", event.detail);
  });
}
