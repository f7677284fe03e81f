/** My link: showing it, and asking about one that arrives. */

import { isNewOwn } from "../client/rollseal.mjs";
import { ask, showDialog } from "../elements/base/dialogs.mjs";
import { h } from "../elements/base/dom.mjs";
import { text, words } from "../elements/base/words.mjs";
import { handOver } from "../elements/seats/invites.mjs";
import { lastingStorage } from "../elements/session/storage.mjs";
import { withoutOwn } from "./saved-seats.mjs";

/** @import { HeldInvite } from "./saved-seats.mjs" */

/** @param {import("../client/rollseal.mjs").Client} client */
export async function showMyLink(client) {
  const { role, myLink } = client;
  if (!myLink) return;
  const advice = words("MyLink.keep", {
    bookmark: h("strong", {}, text("MyLink.bookmark")),
    remedy: text(role === "gm" ? "MyLink.gm" : "MyLink.player"),
  });
  const content = [
    h("p", {}, text("MyLink.about")),
    await handOver(client, myLink, { label: text("MyLink.link"), copy: text("Card.link") }),
    h("p", {}, advice),
  ];
  const dialog = showDialog(document.body, text("MyLink.title"), ...content);
  history.replaceState(null, "", myLink);
  dialog.addEventListener("close", () => history.replaceState(null, "", location.pathname));
}

/**
 * An invite that has a secret only if that is new here, and the user says that it is theirs.
 * @param {HeldInvite} invite
 * @returns {Promise<HeldInvite | null>} Null if they don't say.
 */
export async function askAboutOwn(invite) {
  if (!invite.own || invite.isTrial || !isNewOwn(invite, lastingStorage()))
    return withoutOwn(invite);
  const [sent, copied] = [text("MyLink.sent"), text("MyLink.copied")];
  const answer = await ask(
    document.body,
    text("MyLink.question"),
    text("MyLink.why"),
    sent,
    copied,
  );
  if (!answer) return null;
  return answer === copied ? invite : withoutOwn(invite);
}
