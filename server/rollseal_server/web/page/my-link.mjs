/** My link: showing it, and asking about one that arrives. */

import { isNewOwn, parseInvite, writeInvite } from "../client/rollseal.mjs";
import { ask, showDialog } from "../elements/base/dialogs.mjs";
import { h } from "../elements/base/dom.mjs";
import { copyButton } from "../elements/base/feedback.mjs";
import { text, words } from "../elements/base/words.mjs";
import { handOver, publicAddress } from "../elements/seats/invites.mjs";
import { HOME, lastingStorage, withoutOwn } from "./saved-seats.mjs";

/** @import { HeldInvite } from "./saved-seats.mjs" */

/** @param {import("../client/rollseal.mjs").Client} client */
export async function showMyLink({ role, myLink }) {
  if (!myLink) return;
  const link = writeInvite({ ...parseInvite(myLink), url: await publicAddress(HOME) });
  const advice = words("MyLink.keep", {
    bookmark: h("strong", {}, text("MyLink.bookmark")),
    remedy: text(role === "gm" ? "MyLink.gm" : "MyLink.player"),
  });
  const copy = copyButton(text("Card.link"), link, { class: "rs-primary", autofocus: true });
  const content = [
    h("p", {}, text("MyLink.about")),
    ...handOver(HOME, link, copy),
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
