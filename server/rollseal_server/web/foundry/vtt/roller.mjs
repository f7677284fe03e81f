/** Rolls that the server resolves, as a command or a macro makes them, and their cards. */

import { MAX_LABEL } from "../../elements/base/values.mjs";
import { text } from "../../elements/base/words.mjs";
import { manifestOf } from "../../elements/forms/fields.mjs";
import { asPicked, readingsOf, rollsOf } from "../../elements/forms/messages.mjs";
import { completed, unattended } from "../../elements/forms/partial.mjs";
import { variablesIn } from "../../elements/forms/variables.mjs";
import { withCommentAsLabel } from "../core/commands.mjs";
import { refuseExternal } from "../core/kinds.mjs";
import { messageOf, oneLine } from "../core/strings.mjs";
import { actorOf, modeOf, publish, speakerFor, visibilityOf } from "./posting.mjs";
import { attempt } from "./windows.mjs";

/** @import { Check, Client, Entry, Outcome } from "../../client/rollseal.mjs" */
/** @import { Question } from "../../elements/cards/asking.mjs" */
/** @import { Session } from "../../elements/session/session.mjs" */
/** @import { Posting } from "./posting.mjs" */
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
  return made(session, entry, { mode, speaker });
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
  const picked = { label: "", visibility: visibilityOf(mode) };
  const rolls = await session.rolling
    .wait((signal) => rollsOf(session.client, { kind, typed: { formula } }, { signal }))
    .catch((error) => (readingsOf(error).length ? [] : Promise.reject(error)));
  for (const [made, each] of rolls.entries()) {
    const { check, label, visibility } = asPicked(withCommentAsLabel(each), picked);
    const options = { label, mode: visibility === picked.visibility ? mode : visibility };
    await roll(session, check, options).catch((cause) => {
      const facts = { made, all: rolls.length, why: messageOf(cause) };
      throw made ? new Error(text("Command.cutShort", facts), { cause }) : cause;
    });
  }
  return rolls.length > 0;
}

/**
 * Finish what this tab had under way before it was reloaded.
 * @param {Session} session
 */
export function finishInterrupted(session) {
  for (const rolling of session.rolling.resume() ?? []) {
    attempt(async () => made(session, await rolling));
  }
}

/**
 * Tell the session and the chat of an entry that no element made.
 * @param {Session} session
 * @param {Entry} entry
 * @param {Posting} [posting]
 */
export async function made(session, entry, posting) {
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
