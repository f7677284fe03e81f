/** The dialog in which a seat answers a call, or takes a follow-up. */

import { nameKey, setApart } from "../../client/rollseal.mjs";
import { showDialog } from "../base/dialogs.mjs";
import { custom } from "../base/dom.mjs";
import { emit } from "../base/element.mjs";
import { toast } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";
import { rollable } from "../forms/fields.mjs";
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
 * @property {string[]} [characters] Those that the call names for this seat, and still waits for.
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
  const { actor: last } = session.remembered("localStorage", "draft").get() ?? {};
  const given = standings.answers.filter(({ record }) => session.isOwn(record));
  const answeredAs = given.flatMap(({ record }) => (record.type === "roll" ? record.actor : []));
  const characters = standings.waitingAs[`${session.client.seat?.id}`] ?? [];
  // A blind answer doesn't show its character, so those are taken to have gone in order.
  const next = characters[given.length - answeredAs.length];
  const actor = next ?? (answeredAs.map(nameKey).includes(nameKey(last ?? "")) ? "" : last);
  const rollsFor = next && text("Call.rollFor", { names: characters.map(setApart).join(", ") });
  const about = [targetOf(standings), rollsFor].filter(Boolean).join(" · ");
  const asked = { seq, check, about, target: standings.target, answeredAs, characters };
  // A secret answer gives the players another order than the GM, so it is chosen each time.
  return {
    title: label || text("Call.untitled"),
    asked,
    draft: { actor, label, visibility: "public" },
  };
}

/**
 * @param {Place["session"]} session
 * @param {RollRecord} record
 * @param {NonNullable<Detail["follow_ups"]>[number]} followUp
 * @returns {Question}
 */
export function followUpQuestion(session, record, { caption, check }) {
  const { seq, actor } = record;
  // Only a GM can follow up a blind roll, and to a GM the two sorts of secret are one.
  const visibility = record.visibility === "blind" ? "gm" : record.visibility;
  const warning = session.isOpen(record) ? text("Roller.endsChoices") : "";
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
