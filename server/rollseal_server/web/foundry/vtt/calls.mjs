/** Making calls, listing them, and prompting those who are called. */

import { custom, h } from "../../elements/base/dom.mjs";
import { MAX_LABEL } from "../../elements/base/values.mjs";
import { text } from "../../elements/base/words.mjs";
import { callQuestion } from "../../elements/cards/asking.mjs";
import { rollable } from "../../elements/forms/fields.mjs";
import { MOST_CALLS } from "../../elements/session/calls.mjs";
import { draftOf, refuseExternal } from "../core/kinds.mjs";
import { oneLine } from "../core/strings.mjs";
import { cardFor } from "./cards.mjs";
import { prompt } from "./dialog.mjs";
import { publish } from "./posting.mjs";
import { announce } from "./roller.mjs";
import { attempt, openWindow } from "./windows.mjs";
import { connection, userOf } from "./world.mjs";

/** @import { Check } from "../../client/rollseal.mjs" */
/** @import { Session } from "../../elements/session/session.mjs" */
/** @typedef {{users?: string[], label?: string, target?: number | null, hidden?: boolean, characters?: Record<string, string[]>}} CallOptions */

const MOST_LISTED = 50;

/** @type {string | undefined} */
let lastKind;

/**
 * @param {Check | string} check
 * @param {CallOptions} options
 */
export async function call(check, options) {
  const { users = presentPlayers(), characters = {}, label, target, hidden } = options;
  const session = await gmsSession();
  const { client } = session;
  refuseExternal(check);
  const ids = [...new Set([...users, ...Object.keys(characters)])];
  const called = ids.map((id) => {
    const user = game.users.get(id);
    if (!user) throw new Error(text("Macro.badUser", { id }));
    return userOf(user);
  });
  if (!called.length) throw new Error(text("Macro.nobody"));
  const seats = await Promise.all(called.map((user) => connection.enrolment.seatOf(client, user)));
  const named = Object.entries(characters).map(([id, names]) => [seats[ids.indexOf(id)], names]);
  const terms = {
    seats,
    characters: Object.fromEntries(named),
    label: oneLine(label, MAX_LABEL),
    target,
    hidden,
  };
  const { message, receipt } = await announce(session, await client.call(check, terms));
  return { message, receipt };
}

/**
 * @param {Check | undefined} check
 * @param {string} label
 */
export async function openCallForm(check, label) {
  const { client } = await gmsSession();
  const callees = game.users.contents.map(userOf).map((user) => ({
    name: user.name,
    isTicked: presentPlayers().includes(user.id),
    seatId: () => connection.enrolment.seatOf(client, user),
  }));
  const draft = { kind: lastKind, ...draftOf(client, check), label };
  const form = custom("rollseal-call-form", { client, callees, draft });
  const close = openWindow("Table.call", form);
  form.addEventListener("rollseal-made", ({ detail: { entry } }) => {
    if (entry.record?.type === "call") lastKind = entry.record.check.kind;
    close();
    attempt(() => publish(client, entry));
  });
}

/**
 * A call has no card in the chat if it was made elsewhere, or if its message was deleted.
 * @param {Session} session
 */
export async function listCalls(session) {
  const open = await session.client.openCalls();
  const cards = open
    .slice(-MOST_LISTED)
    .map(async (seq) => cardFor(session, await session.entry(seq)));
  const [shown, all] = [cards.length, open.length];
  const none = !all && h("p", {}, text("Window.noCalls"));
  const more = shown < all && h("p", {}, text("Window.moreCalls", { shown, all }));
  const list = h("div", { class: "rs-stack" }, more, await Promise.all(cards), none);
  list.addEventListener("rollseal-answer", openWindow("Window.calls", list));
}

/**
 * Open the dialog once for each answer that the latest calls wait for, however old they are.
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export function promptForCalls(session, signal) {
  /** @type {Set<string>} */
  const prompted = new Set();
  function promptForNew() {
    const waiting = session.calls
      .unanswered()
      .filter(
        ({ call }) => !session.isOwn(call) && rollable(session.client.systems, call.check.kind),
      );
    for (const standings of waiting.slice(-MOST_CALLS)) {
      const given = standings.answers.filter(({ record }) => session.isOwn(record));
      const turn = `${standings.call.seq} ${given.length}`;
      if (prompted.has(turn)) continue;
      prompted.add(turn);
      attempt(() => prompt(session, undefined, { question: callQuestion(session, standings) }));
    }
  }
  session.on("change", promptForNew, signal);
}

export async function gmsSession() {
  const session = await connection.require();
  if (session.client.role !== "gm" || !game.user.isGM) throw new Error(text("Macro.gmOnly"));
  return session;
}

function presentPlayers() {
  return game.users.filter(({ isGM, active }) => active && !isGM).map(({ id }) => String(id));
}
