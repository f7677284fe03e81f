/** The roller in a window, which follows the chat's roll mode and posts what it makes. */

import { nameKey } from "../../client/rollseal.mjs";
import { custom } from "../../elements/base/dom.mjs";
import { draftOf } from "../core/kinds.mjs";
import { actorOf, modeOf, publish, speakerFor, visibilityOf } from "./posting.mjs";
import { planned, rolled } from "./roller.mjs";
import { attempt, openWindow } from "./windows.mjs";

/** @import { Check } from "../../client/rollseal.mjs" */
/** @import { Asked } from "../../elements/cards/asking.mjs" */
/** @import { Session } from "../../elements/session/session.mjs" */
/** @import { Posting } from "./posting.mjs" */
/** @import { Options, Rolled } from "./roller.mjs" */

/** @type {Map<number, () => void>} What closes the dialog for each call or follow-up. */
const answering = new Map();

/**
 * @param {Session} session
 * @param {Check | undefined} check
 * @param {Options} options
 * @returns {Promise<Rolled | null>} The last roll that it makes, or null if it is closed unused.
 */
export async function prompt(session, check, options) {
  const { client } = session;
  const asked = options.question?.asked ?? null;
  const draft = startingDraft(session, check, options);
  // The chat's mode may have been left secret long ago, so an answer has a switch of its own.
  const hasSwitch = !!asked && options.mode === undefined;
  const visibility = hasSwitch ? null : visibilityOf(modeOf(options.mode));
  const roller = custom(
    "rollseal-roller",
    { client, asked, draft, visibility },
    { "form-only": true, "one-click": !asked },
  );
  /** @type {Posting} As they were at the latest press. */
  let posting = {};
  /** @type {Promise<Rolled> | null} */
  let latest = null;

  /** The mode is picked outside this window. Gives whether that has changed who is to see it. */
  function followMode() {
    if (hasSwitch) return false;
    const before = roller.visibility;
    roller.visibility = visibilityOf(modeOf(options.mode));
    return roller.visibility !== before;
  }

  /** @param {Event} event */
  function onSubmit(event) {
    const { kind = "", actor } = roller.draft;
    posting = { mode: modeOf(options.mode), speaker: speakerFor(actor, options.speaker) };
    // The form has only just been given its warning.
    if (followMode() && planned(client, { kind }, options).isDeadEnd) {
      event.preventDefault();
      event.stopPropagation();
    }
  }

  roller.addEventListener("pointerenter", followMode);
  roller.addEventListener("submit", onSubmit, { capture: true });
  roller.addEventListener("rollseal-made", ({ detail: { entry } }) => {
    latest = publish(client, entry, posting).then((message) => rolled(message, entry));
    attempt(() => latest);
  });
  return new Promise((resolve) => {
    const open = new AbortController();
    const close = openWindow("Window.roll", roller, () => {
      open.abort();
      resolve(latest?.catch(() => null) ?? null);
    });
    roller.addEventListener("rollseal-done", close);
    if (asked) closeWhenOver(session, asked, close, open.signal);
  });
}

/**
 * Close any dialog that would answer an entry.
 * @param {number} seq
 */
export function dismiss(seq) {
  answering.get(seq)?.();
}

/**
 * @param {Session} session
 * @param {Check | undefined} check
 * @param {Options} options
 */
function startingDraft({ client }, check, { question, speaker, label }) {
  const { asked, draft } = question ?? {};
  const given = asked ? { ...check, kind: asked.check.kind } : check;
  const isFollowUp = asked && !asked.answeredAs;
  // A selected token comes before the character that was used last.
  const isChosen = isFollowUp || asked?.characters?.length;
  const token = isChosen ? undefined : actorOf(speakerFor()) || undefined;
  const actor = speaker ? actorOf(speaker) : (token ?? draft?.actor);
  const hasAnswered = asked?.answeredAs?.map(nameKey).includes(nameKey(actor ?? ""));
  return {
    ...draftOf(client, given, { isAnswer: !!asked }),
    ...(actor !== undefined && { actor: hasAnswered ? "" : actor }),
    label: label ?? draft?.label ?? "",
    visibility: draft?.visibility,
  };
}

/**
 * A call ends at its close. A roll's follow-up outlasts that, but not a later step.
 * @param {Session} session
 * @param {Asked} asked
 * @param {() => void} close
 * @param {AbortSignal} signal
 */
function closeWhenOver(session, { seq, answeredAs }, close, signal) {
  const { client, calls, rolling } = session;
  let wasOver = false;
  function check() {
    const isOver = answeredAs ? calls.standingsOf(seq)?.closedBy : client.later(seq).continuedBy;
    // A dialog that is rolling stays, to show its refusal.
    if (isOver && !wasOver && !(answeredAs && rolling.isUnderWay)) close();
    wasOver = !!isOver;
  }
  session.on("change", check, signal);
  dismiss(seq);
  answering.set(seq, close);
  signal.addEventListener("abort", () => answering.get(seq) === close && answering.delete(seq));
}
