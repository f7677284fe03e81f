/** Rolls that the server resolves, as a command or a macro makes them, and their cards. */

import { h } from "../../elements/base/dom.mjs";
import { actionButton } from "../../elements/base/feedback.mjs";
import { MAX_LABEL } from "../../elements/base/values.mjs";
import { text } from "../../elements/base/words.mjs";
import { manifestOf } from "../../elements/forms/fields.mjs";
import { asPicked, readingsOf, rollsOf } from "../../elements/forms/messages.mjs";
import { completed, unattended } from "../../elements/forms/partial.mjs";
import { Series } from "../../elements/forms/series.mjs";
import { variablesIn } from "../../elements/forms/variables.mjs";
import { withCommentAsLabel } from "../core/commands.mjs";
import { refuseExternal } from "../core/kinds.mjs";
import { oneLine } from "../core/strings.mjs";
import { actorOf, modeOf, publish, speakerFor, visibilityOf } from "./posting.mjs";
import { attempt, openWindow } from "./windows.mjs";

/** @import { Check, Client, Entry, MacroRoll, Outcome } from "../../client/rollseal.mjs" */
/** @import { Question } from "../../elements/cards/asking.mjs" */
/** @import { Session } from "../../elements/session/session.mjs" */
/** @import { Mode, Posting } from "./posting.mjs" */
/**
 * @typedef {{label?: string, speaker?: ChatMessage.SpeakerData, mode?: string}} RollOptions
 * @typedef {RollOptions & {question?: Question}} Options
 * @typedef {{message: ChatMessage | null, receipt: string, outcome: Outcome | null}} Rolled
 *   `message` is null if another module stopped it, and `outcome` if a player rolled blind.
 */

/**
 * @param {Session} session
 * @param {Check | string} check With a `question`, the roller's own part of it.
 * @param {Options} options
 */
export async function roll(session, check, options) {
  return announce(session, ...(await signed(session, check, options)));
}

/**
 * Have the server make a roll, and say how it is to be posted.
 * @param {Session} session
 * @param {Check | string} check
 * @param {Options} options
 * @returns {Promise<[Entry, Posting]>}
 */
async function signed(session, check, options) {
  refuseExternal(check);
  const { asked, draft } = options.question ?? {};
  const {
    label = draft?.label,
    speaker = speakerFor(asked?.answeredAs ? undefined : draft?.actor),
  } = options;
  const mode = modeOf(options.mode);
  const entry = await session.rolling.roll(planned(session.client, check, options).check, {
    label: oneLine(label, MAX_LABEL),
    actor: actorOf(speaker),
    visibility: visibilityOf(mode),
    answers: asked?.seq,
  });
  return [entry, { mode, speaker }];
}

/**
 * Roll all of a message, unless there is something to ask of its author first.
 * @param {Session} session
 * @param {string} kind
 * @param {string} formula
 * @returns {Promise<boolean>} Whether it was rolled.
 */
export async function rollMessage(session, kind, formula) {
  if (variablesIn(formula, {}).length) return false;
  // The mode may be changed for the next roll while these are on their way.
  const mode = modeOf();
  const rolls = await session.rolling
    .wait((signal) => rollsOf(session.client, { kind, typed: { formula } }, { signal }))
    .catch((error) => (readingsOf(error).length ? [] : Promise.reject(error)));
  if (rolls.length) await rollSeries(session, new Series(session), rolls, mode);
  return rolls.length > 0;
}

/**
 * Make the rolls that a series has left, and offer the rest again if it stops short.
 * @param {Session} session
 * @param {Series} series
 * @param {MacroRoll[]} rolls
 * @param {Mode} mode
 */
async function rollSeries(session, series, rolls, mode) {
  const picked = { label: "", visibility: visibilityOf(mode) };
  const making = series.run(rolls, series.repeats, async (index) => {
    const { check, label, visibility } = asPicked(withCommentAsLabel(rolls[index]), picked);
    const options = { label, mode: visibility === picked.visibility ? mode : visibility };
    const [entry, posting] = await signed(session, check, options);
    // A roll whose card can't be posted has been made all the same.
    await attempt(() => announce(session, entry, posting));
  });
  await making.finally(() => offerRest(session, series, rolls, mode));
}

/**
 * @param {Session} session
 * @param {Series} series
 * @param {MacroRoll[]} rolls
 * @param {Mode} [mode] By default, the one that is picked when the button is pressed.
 */
function offerRest(session, series, rolls, mode) {
  if (series.note.hidden) return;
  const button = actionButton(text("Roller.roll"), () => {
    close();
    attempt(() => rollSeries(session, series, rolls, modeOf(mode)));
  });
  const close = openWindow("Window.roll", h("div", { class: "rs-stack" }, series.note, button));
}

/**
 * Finish what this tab had under way before it was reloaded.
 * @param {Session} session
 */
export function finishInterrupted(session) {
  const resumed = session.rolling.resume();
  if (!resumed) return;
  for (const rolling of resumed) attempt(async () => announce(session, await rolling));
  const series = new Series(session);
  series.resume(resumed).then((rolls) => {
    // A game system's check needs its character's present points, which only the dialog has.
    if (rolls?.every(({ check }) => check.formula)) offerRest(session, series, rolls);
  });
}

/**
 * Tell the session and the chat of an entry that no element made.
 * @param {Session} session
 * @param {Entry} entry
 * @param {Posting} [posting]
 */
export async function announce(session, entry, posting) {
  session.made(entry);
  return rolled(await publish(session.client, entry, posting), entry);
}

/**
 * @param {ChatMessage | undefined} message
 * @param {Entry} entry
 * @returns {Rolled}
 */
export function rolled(message, { receipt, roll }) {
  return { message: message ?? null, receipt, outcome: roll?.outcome ?? null };
}

/**
 * The check that is really sent, and whether it would leave choices that nobody can make.
 * @param {Client} client
 * @param {Check | string} given
 * @param {Options} options
 */
export function planned(client, given, { question, mode }) {
  const own = typeof given === "string" ? { kind: "formula", formula: given } : given;
  const terms = question?.asked.check;
  const check = terms ? completed(terms, own) : own;
  if (client.role === "gm" || modeOf(mode) !== "blind") return { check, isDeadEnd: false };
  return unattended(manifestOf(client.systems, check?.kind), check, terms);
}
