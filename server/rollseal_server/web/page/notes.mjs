/** What a seat's holder should know about getting back in. */

import { writeInvite } from "../client/rollseal.mjs";
import { h } from "../elements/base/dom.mjs";
import { actionButton } from "../elements/base/feedback.mjs";
import { text } from "../elements/base/words.mjs";
import { publicAddress } from "../elements/seats/invites.mjs";
import { showMyLink } from "./my-link.mjs";
import { byId } from "./parts.mjs";
import { HOME, rememberedFor, setTabInvite } from "./saved-seats.mjs";

/** @import { Client } from "../client/rollseal.mjs" */
/** @import { HeldInvite } from "./saved-seats.mjs" */

/**
 * @param {Client} client
 * @param {HeldInvite} invite
 */
export function notes(client, invite) {
  const own = invite.isTrial ? trial(invite) : wayBack(client, invite);
  const element = h("div", { class: "notes rs-stack" }, own);
  if (client.role !== "player" && !invite.isTrial) followAddress(client, invite, element);
  return element;
}

/** @param {HeldInvite} invite */
function trial(invite) {
  function keep() {
    setTabInvite({ ...invite, isTrial: false });
    location.reload();
  }

  return note(text("Note.trial"), actionButton(text("Note.keep"), keep));
}

/**
 * A note that advises a bookmark. Whoever starts a table was sent no invite to fall back on. And
 * every browser on an iPhone is WebKit, which erases what a site stored after a week away.
 * @param {Client} client
 * @param {HeldInvite} invite
 */
function wayBack(client, { isFounder }) {
  const told = rememberedFor(client)("localStorage", "told to bookmark");
  const isAtRisk = isFounder || navigator.vendor.startsWith("Apple");
  if (!client.seat || !isAtRisk || told.get()) return null;
  return note(
    text(isFounder ? "Note.founder" : "Note.forgetful"),
    actionButton(text("Seats.myLink"), () => showMyLink(client)),
    dismissButton(() => told.set(true)),
  );
}

/**
 * Show a note while invites use another address. A browser keeps seats by address, so at a new one
 * it knows nobody.
 * @param {Client} client
 * @param {HeldInvite} invite
 * @param {Element} holder
 */
function followAddress(client, invite, holder) {
  const dismissed = rememberedFor(client)("localStorage", "stays despite");
  /** @type {Element | undefined} */
  let shown;

  async function look() {
    if (client.status !== "connected") return;
    const url = await publicAddress(HOME);
    // The home network's address is for other devices. This one is better off where it is.
    const stays = url === HOME || url === dismissed.get() || url === (await homeAddress(client));
    shown?.remove();
    if (stays) return;
    shown = note(
      text("Note.address", { url }),
      h("a", { class: "rs-button", href: writeInvite({ ...invite, url }) }, text("Note.go")),
      dismissButton(() => dismissed.set(url)),
    );
    holder.append(shown);
  }

  client.addEventListener("status", look);
  look();
}

/** @param {Client} client */
function homeAddress(client) {
  return client.homeNetwork().then(
    ({ url }) => url,
    () => null,
  );
}

/**
 * @param {string} line
 * @param {Element[]} buttons
 */
function note(line, ...buttons) {
  return h("div", { class: "rs-note rs-alert" }, h("p", { class: "rs-grow" }, line), buttons);
}

/**
 * A button that takes away the note that it is in.
 * @param {() => void} remember
 */
export function dismissButton(remember) {
  const button = actionButton(text("Note.dismiss"), () => {
    remember();
    button.parentElement?.remove();
    byId("title").focus();
  });
  return button;
}
