/** The chat card of a roll that the server resolved. It knows no game's rules. */

import { inWords } from "../../elements/forms/fields.mjs";
import { text } from "../text.mjs";
import { button, element, note } from "./elements.mjs";

/** @import { Choice, Die, RollRecord, Term } from "../../client/rollseal.mjs" */
/** @import { Card } from "../core/states.mjs" */

/**
 * @typedef {object} Actions Those that are open to this viewer.
 * @property {(choice: Choice) => Promise<void>} [choose]
 * @property {(index: number) => void} followUp
 * @property {() => Promise<void>} [close]
 * @property {() => Promise<void>} [reveal]
 */

/**
 * @param {RollRecord} record
 * @param {Card} layout
 * @param {Actions} actions
 */
export function card({ label, actor, roll }, layout, actions) {
  const { detail, manifest, answered } = layout;
  const { check, outcome, steps } = roll;
  const made = steps.flatMap(({ choice }) => choice?.type ?? []);
  const summary = element("p", { className: "rollseal-summary" }, detail.summary);
  if ("success" in outcome) summary.dataset.success = outcome.success;
  const link = answered?.type === "call" ? "Card.answers" : "Card.follows";
  const title = label || (manifest?.title ?? check.kind);

  return element(
    "div",
    { className: "rollseal-card" },
    element("strong", {}, actor ? text("Card.title", { actor, title }) : title),
    note(answered && text(link, { seq: answered.seq, name: answered.seat.name })),
    note(inWords(manifest, check).join(" · ")),
    ...detail.terms.map(term),
    summary,
    points(layout),
    note(made.length > 0 && text("Card.chosen", { choices: made.join(", ") })),
    note(!actions.choose && aboutChoices(layout)),
    buttons(outcome.choices, layout, actions),
  );
}

/**
 * @param {Choice[]} choices
 * @param {Card} layout
 * @param {Actions} actions
 */
function buttons(choices, { detail, followUps }, { choose, followUp, close, reveal }) {
  // One choice at a time: each is made against the dice that the last one left.
  const all = element("fieldset", { className: "rollseal-choices" });
  choices.forEach((choice, index) => {
    // There are no captions if the server has lost the game system, and can't play the choices.
    if (!choose || !detail.choices[index]) return;
    const act = async () => {
      all.disabled = true;
      await choose(choice);
      all.disabled = false;
    };
    all.append(button(detail.choices[index], act));
  });
  all.append(...followUps.map(({ caption }, index) => button(caption, () => followUp(index))));
  if (close) all.append(button(text("Card.close"), close));
  if (reveal) all.append(button(text("Card.reveal"), reveal));
  return all;
}

/** @param {Card} layout */
function aboutChoices({ choices, isLatest }) {
  if (!isLatest) return text("Card.earlyStep");
  return choices !== "none" && text(`Choices.${choices}`);
}

/** @param {Card} layout */
function points({ detail: { spent = [], left = [] }, choices }) {
  const usable = choices === "open" ? left : [];
  const told = [
    ...spent.map(([name, points]) => text("Card.spent", { name, points })),
    ...usable.map(([name, count]) => text("Card.left", { name, count })),
  ];
  const tags = told.map((each) => element("span", {}, each));
  return told.length > 0 && element("div", { className: "rollseal-tags" }, ...tags);
}

/** @param {Term} term */
function term({ text: spelling, label, dice }) {
  const caption = element("small", {}, label ? `${spelling} (${label})` : spelling);
  return element("div", { className: "rollseal-term" }, caption, ...dice.map(die));
}

/** @param {Die} die */
function die({ name, face, kept = true, marks = [], replaced = [] }) {
  const history = replaced.length ? [text("Card.replaced", { faces: replaced.join(", ") })] : [];
  const title = [name, ...history, ...marks.map((mark) => text(`Mark.${mark}`))].join(", ");
  const made = element("span", { className: "rollseal-die", title }, String(face));
  Object.assign(made.dataset, { kept, marks: marks.join(" ") });
  if (!replaced.length) return made;
  const earlier = replaced.map((each) => element("s", {}, String(each)));
  return element("span", { className: "rollseal-rerolled", title }, ...earlier, made);
}
