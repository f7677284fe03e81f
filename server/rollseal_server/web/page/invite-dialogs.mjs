/** The dialogs that hand over an invite: someone else's, or this tab's own. */

import { isLoopback, parseInvite, writeInvite } from "../client/rollseal.mjs";
import { field, h } from "./dom.mjs";
import { actionButton, copyButton, showDialog } from "./feedback.mjs";
import { tabInvite, TRIAL } from "./saved-seats.mjs";
import { publicAddress, qrCode } from "./server.mjs";

/** @import { Client } from "../client/rollseal.mjs" */

const GM_WARNING =
  "This is a GM's invite. It opens every secret roll at this table, past ones too, and can invite " +
  "or revoke anyone.";

/** @param {import("../client/rollseal.mjs").Invited} invited */
export async function showInvite({ seat, role, invite }) {
  if (!invite) return;
  const link = writeInvite({ ...parseInvite(invite), url: await publicAddress() });
  const tryIt = () => open(`${invite}&${TRIAL}`, "_blank", "noopener");
  showDialog(
    `Invite for ${seat.name}`,
    h(
      "p",
      {},
      "Whoever has this link rolls as this seat, so send it in private. You see it only once.",
    ),
    role === "gm" && h("p", { class: "note" }, GM_WARNING),
    ...handOver(
      link,
      copyButton("Copy invite", link, { class: "primary", autofocus: true }),
      actionButton("Open in a new tab", tryIt),
    ),
  ).classList.add("brief");
}

/** @param {Client} client */
export async function showOwnLink({ role }) {
  const invite = tabInvite();
  if (!invite) return;
  const link = writeInvite({ ...invite, url: await publicAddress() });
  const helper = role === "gm" ? "use New invite at the host's link" : "tell your GM";
  const dialog = showDialog(
    "Your link",
    h(
      "p",
      {},
      h("strong", {}, "Bookmark this page now"),
      ", while its address holds your link. The bookmark seats you even if this browser forgets " +
        `you. It is a password: if it leaks, ${helper}.`,
    ),
    ...handOver(link, copyButton("Copy link", link, { class: "primary", autofocus: true })),
  );
  dialog.classList.add("brief");
  history.replaceState(null, "", writeInvite(invite));
  dialog.addEventListener("close", () => history.replaceState(null, "", location.pathname));
}

/**
 * @param {string} name The seat's.
 * @returns {Promise<string>} "stop", "keep", or nothing if the dialog was dismissed.
 */
export function askAboutOldLinks(name) {
  const dialog = showDialog(
    `New invite for ${name}`,
    h(
      "p",
      {},
      "If a link has leaked, stop the old ones: that signs this seat out everywhere. " +
        "If it is only lost, or wanted on one more device, they can be kept.",
    ),
    h(
      "div",
      { class: "buttons" },
      actionButton("Stop the old links", () => dialog.close("stop"), { class: "primary" }),
      actionButton("Keep the old links", () => dialog.close("keep")),
    ),
  );
  dialog.classList.add("brief");
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue));
  });
}

/**
 * @param {string} link
 * @param {Element[]} buttons
 */
function handOver(link, ...buttons) {
  const box = h("textarea", { class: "mono", rows: 3, readonly: true }, link);
  box.addEventListener("focus", () => box.select());
  return [
    field("Invite link", box),
    h("div", { class: "buttons" }, buttons),
    isLoopback(link) ? onlyHere() : forPhones(link),
  ];
}

function onlyHere() {
  return h(
    "p",
    { class: "note" },
    "This address works on this computer only. To let others in, start the server again with " +
      "the command that it printed, which keeps its options. Invites made after that get the " +
      "new address.",
  );
}

/** @param {string} link */
function forPhones(link) {
  const image = h("img", { alt: "The link as a QR code" });
  const figure = h(
    "figure",
    { class: "qr-code" },
    image,
    h("figcaption", {}, "Or scan it with a phone."),
  );
  qrCode(link).then((address) => (address ? (image.src = address) : figure.remove()));
  return figure;
}
