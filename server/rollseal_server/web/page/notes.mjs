/** What someone should know about their way back into this seat. */

import { writeInvite } from "../client/rollseal.mjs";
import { byId, h } from "./dom.mjs";
import { actionButton } from "./feedback.mjs";
import { showOwnLink } from "./invite-dialogs.mjs";
import { HOME, remembered, setTabInvite } from "./saved-seats.mjs";
import { publicAddress } from "./server.mjs";

/** @import { Client } from "../client/rollseal.mjs" */
/** @import { HeldInvite } from "./saved-seats.mjs" */

/**
 * @param {Client} client
 * @param {HeldInvite} invite
 */
export function notes(client, invite) {
  const own = invite.isTrial ? trial(invite) : forgetful(client);
  const element = h("div", { class: "notes stack" }, own);
  if (client.role !== "player" && !invite.isTrial) followAddress(client, invite, element);
  return element;
}

/** @param {HeldInvite} invite */
function trial(invite) {
  function keep() {
    setTabInvite({ ...invite, isTrial: false });
    location.reload();
  }

  const text = "You are trying this invite. Rolls are real, but this browser won't keep the seat.";
  return note(text, actionButton("Keep this seat", keep));
}

/**
 * Every browser on an iPhone is WebKit, which erases what a site stored after a week without a visit.
 * @param {Client} client
 */
function forgetful(client) {
  const told = remembered("localStorage", client, "told to bookmark");
  if (!client.seat || !navigator.vendor.startsWith("Apple") || told.get()) return null;
  return note(
    "This browser may forget your seat after a week away. A bookmark gets you back in.",
    actionButton("My link", () => showOwnLink(client)),
    dismissButton(() => told.set(true)),
  );
}

/**
 * A browser keeps seats by address, so at a new one it knows nobody.
 * @param {Client} client
 * @param {HeldInvite} invite
 * @param {Element} holder
 */
function followAddress(client, invite, holder) {
  const dismissed = remembered("localStorage", client, "stays despite");
  /** @type {Element | undefined} */
  let shown;

  async function look() {
    if (client.status !== "connected") return;
    const url = await publicAddress();
    shown?.remove();
    if (url === HOME || url === dismissed.get()) return;
    shown = note(
      `Invites now use the address ${url}`,
      h("a", { class: "button", href: writeInvite({ ...invite, url }) }, "Go there as yourself"),
      dismissButton(() => dismissed.set(url)),
    );
    holder.append(shown);
  }

  client.addEventListener("status", look);
  look();
}

/**
 * @param {string} text
 * @param {Element[]} buttons
 */
function note(text, ...buttons) {
  return h("div", { class: "note" }, h("p", {}, text), h("div", { class: "buttons" }, buttons));
}

/** @param {() => void} remember */
function dismissButton(remember) {
  const button = actionButton("Dismiss", () => {
    remember();
    button.closest(".note")?.remove();
    byId("title").focus();
  });
  return button;
}
