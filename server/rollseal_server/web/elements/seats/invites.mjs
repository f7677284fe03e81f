/** Handing over a link: at the address that others can reach, as text and as a QR code. */

import { isJoinLink, isLoopback, parseInvite } from "../../client/rollseal.mjs";
import { showDialog } from "../base/dialogs.mjs";
import { field, fill, h } from "../base/dom.mjs";
import { actionButton, copyButton, toastFailure } from "../base/feedback.mjs";
import { text } from "../base/words.mjs";

/** @import { Client } from "../../client/rollseal.mjs" */

/** The word that, at the end of an invite, asks the table page to keep nothing. */
export const TRIAL = "trial";
const PATIENCE_MS = 5000;

/**
 * @param {Element} from
 * @param {Client} client
 * @param {import("../../client/rollseal.mjs").Invited} invited
 */
export async function showInvite(from, client, { seat, role, invite }) {
  if (!invite) return;
  const tryIt = () => open(`${invite}&${TRIAL}`, "_blank", "noopener");
  const captions = { label: text("Invite.link"), copy: text("Invite.copy") };
  showDialog(
    from,
    text("Invite.title", { name: seat.name }),
    h("p", {}, text("Invite.about")),
    role === "gm" && h("p", { class: "rs-note" }, text("Invite.gm")),
    await handOver(client, invite, captions, actionButton(text("Invite.try"), tryIt)),
  );
}

/**
 * @param {Client} client
 * @param {string} given An invite, My link or the join link, at the client's address.
 * @param {{label: string, copy: string}} captions
 * @param {Element[]} buttons
 */
export async function handOver(client, given, { label, copy }, ...buttons) {
  const element = h("div", { class: "rs-stack" });
  const secret = given.slice(given.indexOf("#"));
  // The server draws the code, and must never see the player's own secret.
  const mayDraw = isJoinLink(given) || !parseInvite(given).own;

  async function draw() {
    const link = (await publicAddress(client.url)) + secret;
    const box = h("textarea", { class: "rs-mono", rows: 3, readonly: true }, link);
    box.addEventListener("focus", () => box.select());
    const copier = copyButton(copy, link, { class: "rs-primary", autofocus: true });
    const reach = reachNote(client, link, draw);
    const onlyHere = isLoopback(link);
    fill(
      element,
      onlyHere && reach,
      field(label, box),
      h("div", { class: "rs-buttons" }, copier, buttons),
      !onlyHere && [mayDraw && qrCode(client.url, link), reach],
    );
    copier.focus();
  }

  await draw();
  return element;
}

/**
 * A note that a link works only on this computer or at home, with a button if that can be changed.
 * @param {Client} client
 * @param {string} link
 * @param {() => Promise<void>} onChange
 */
function reachNote(client, link, onChange) {
  const line = h("p", { class: "rs-grow" }, text("Invite.onlyHere"));
  const note = h("div", { class: "rs-note rs-alert", hidden: !isLoopback(link) }, line);

  async function offer() {
    const { mayChange, open, url } = await client.homeNetwork();
    if (!mayChange) return;
    const change = () => client.homeNetwork({ open: !open }).then(onChange);
    line.textContent = text(!open ? "Home.shut" : url ? "Home.open" : "Home.none");
    note.append(actionButton(text(open ? "Home.shutOut" : "Home.letIn"), change));
    note.hidden &&= !open;
  }

  // Not awaited, since My link must open while the server is down.
  if (client.role !== "player") offer().catch(toastFailure(note));
  return note;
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
 * What the server says at an address, or null if there is no answer: a page gets by without it.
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
