/** Handing over an invite: at the address that others can reach, as text and as a QR code. */

import { isLoopback, parseInvite, writeInvite } from "../../client/rollseal.mjs";
import { showDialog } from "../base/dialogs.mjs";
import { field, h } from "../base/dom.mjs";
import { actionButton, copyButton } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";

/** At the end of an invite, it asks the table page to keep nothing. */
export const TRIAL = "trial";
const PATIENCE_MS = 5000;

/**
 * @param {Element} from
 * @param {import("../../client/rollseal.mjs").Invited} invited
 */
export async function showInvite(from, { seat, role, invite }) {
  if (!invite) return;
  const parts = parseInvite(invite);
  const link = writeInvite({ ...parts, url: await publicAddress(parts.url) });
  const tryIt = () => open(`${invite}&${TRIAL}`, "_blank", "noopener");
  showDialog(
    from,
    text("Invite.title", { name: seat.name }),
    h("p", {}, text("Invite.about")),
    role === "gm" && h("p", { class: "rs-note" }, text("Invite.gm")),
    ...handOver(
      parts.url,
      link,
      copyButton(text("Invite.copy"), link, { class: "rs-primary", autofocus: true }),
      actionButton(text("Invite.try"), tryIt),
    ),
  );
}

/**
 * @param {string} url The server's, as this browser reaches it.
 * @param {string} link
 * @param {Element[]} buttons
 */
export function handOver(url, link, ...buttons) {
  const box = h("textarea", { class: "rs-mono", rows: 3, readonly: true }, link);
  box.addEventListener("focus", () => box.select());
  const { own } = parseInvite(link);
  const onlyHere = isLoopback(link) && h("p", { class: "rs-note" }, text("Invite.onlyHere"));
  return [
    field(text(own ? "MyLink.link" : "Invite.link"), box),
    h("div", { class: "rs-buttons" }, buttons),
    // The server draws the code, and must never see the player's own secret.
    onlyHere || (!own && qrCode(url, link)),
  ];
}

/**
 * The address for invites. It is asked for each time, since a restart can change it.
 * @param {string} url The server's, as this browser reaches it.
 */
export async function publicAddress(url) {
  const found = await askServer(`${url}page/address`, JSON.parse);
  // To the server, a proxy that sends no `Host` looks like a visitor from its own computer.
  const isBetter = found?.url && (!found.is_guess || isLoopback(url));
  return isBetter ? new URL(found.url).href : url;
}

/**
 * Null if there is no answer, since a page gets by without any of them.
 * @template Answer
 * @param {string} url
 * @param {(body: string) => Answer} read
 * @param {HeadersInit} [headers]
 */
export async function askServer(url, read, headers) {
  try {
    const reply = await fetch(url, { headers, signal: AbortSignal.timeout(PATIENCE_MS) });
    return reply.ok ? read(await reply.text()) : null;
  } catch {
    return null;
  }
}

/**
 * @param {string} url
 * @param {string} link
 */
function qrCode(url, link) {
  // The link travels in a header, to stay out of logs, and the server lets no other site send one.
  if (new URL(url).origin !== location.origin) return null;
  const image = h("img", { alt: text("Invite.qrCode") });
  const figure = h(
    "figure",
    { class: "rs-qr-code" },
    image,
    h("figcaption", {}, text("Invite.scan")),
  );
  askServer(`${url}page/qr-code`, String, { Authorization: `Bearer ${link}` }).then((address) =>
    address ? (image.src = address) : figure.remove(),
  );
  return figure;
}
