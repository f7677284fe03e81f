/** A card, with what its buttons do in Foundry. */

import { rollShown } from "../../client/rollseal.mjs";
import { custom } from "../../elements/base/dom.mjs";
import { prompt } from "./dialog.mjs";
import { postingLike, publish } from "./posting.mjs";
import { attempt, openWindow } from "./windows.mjs";

/**
 * @param {import("../../elements/session/session.mjs").Session} session
 * @param {import("../../client/rollseal.mjs").Entry | undefined} entry
 * @param {{message: ChatMessage, verify: () => unknown}} [posted] Where it stands in the chat.
 */
export function cardFor(session, entry, posted) {
  const { client } = session;
  // Made in this window's registry, it keeps its class in any window that it is then put in.
  const card = custom("rollseal-roll", { client, entry });

  // The listeners are on the card itself, since its message may be drawn anew while it rolls.
  card.addEventListener("rollseal-made", ({ detail }) => {
    attempt(() => publish(client, detail.entry, posted && postingLike(posted.message)));
  });
  card.addEventListener("rollseal-answer", (event) => {
    event.preventDefault();
    attempt(() => prompt(session, undefined, { question: event.detail }));
  });
  card.addEventListener("rollseal-verify", (event) => {
    event.preventDefault();
    if (posted) return posted.verify();
    openWindow("Verify.title", custom("rollseal-report", { client, receipt: entry?.receipt }));
  });

  const { speaker, author } = posted?.message ?? {};
  const shown = rollShown(entry?.record ?? null);
  const isNamed = shown && (speaker?.alias ?? author?.name) === (shown.actor || author?.name);
  card.classList.toggle("rollseal-named", !!isNamed);
  return card;
}
