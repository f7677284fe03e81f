/** A table's seats, and for a GM or the host, their invites. */

import { avatar } from "./cards.mjs";
import { field, h } from "./dom.mjs";
import { actionButton, confirmed } from "./feedback.mjs";
import { askAboutOldLinks, showInvite, showOwnLink } from "./invite-dialogs.mjs";
import { keepFresh, rowsIn } from "./lists.mjs";
import { nameForm, renameButton, ROLES } from "./names.mjs";

/** @import { Client, SeatStatus } from "../client/rollseal.mjs" */

/**
 * @param {Client} client
 * @param {string} [tableId] For the host, who has no table of their own.
 */
export function seatsView(client, tableId) {
  const list = h("ul", { class: "rows", "aria-label": "Seats" });
  const show = rowsIn(
    list,
    (/** @type {SeatStatus} */ seat) => seat.id,
    (seat) => row(client, seat, refresh),
  );
  /** @type {() => Promise<void>} */
  const refresh = keepFresh(client, list, async () => show(await client.seats({ tableId })));
  const parts =
    client.role === "gm"
      ? [
          newSeatForm(client),
          list,
          h(
            "footer",
            {},
            renameButton(client, () => client.table),
          ),
        ]
      : [list];
  return { element: h("div", { class: "seats panel stack" }, parts), refresh };
}

/**
 * @param {Client} client
 * @param {SeatStatus} seat
 * @param {() => Promise<void>} refresh
 */
function row(client, seat, refresh) {
  const isOwn = seat.id === client.seat?.id;
  const name = h(
    "strong",
    { id: `seat-${seat.id}` },
    h("bdi", {}, seat.name),
    isOwn && h("small", {}, " (you)"),
  );
  const about = h("small");
  const described = { "aria-describedby": name.id };
  const revokeButton = actionButton("Revoke", revoke, { class: "quiet", ...described });
  const linkButton = isOwn
    ? actionButton("My link", () => showOwnLink(client))
    : actionButton("New invite", invite, described);

  async function invite() {
    const oldLinks = seat.revoked ? "keep" : await askAboutOldLinks(seat.name);
    if (!oldLinks) return;
    if (oldLinks === "stop") await client.revokeSeat(seat.id);
    await showInvite(await client.invite(seat.id));
    await refresh();
  }

  async function revoke() {
    const consequence = isOwn
      ? "This is your own seat. You will need a new invite from another GM or the host."
      : "Their invites stop working at once. Their rolls stay. A new invite brings them back.";
    if (!(await confirmed(`Revoke ${seat.name}?`, consequence, "Revoke"))) return;
    await client.revokeSeat(seat.id);
    await refresh();
  }

  /** @param {SeatStatus} latest */
  function update(latest) {
    seat = latest;
    const state = seat.revoked ? "revoked" : seat.connected ? "connected" : "away";
    about.textContent = `${ROLES[seat.role]} · ${state}`;
    if (seat.revoked && document.activeElement === revokeButton) linkButton.focus();
    revokeButton.hidden = seat.revoked;
  }

  const buttons = client.role === "player" ? isOwn && [linkButton] : [revokeButton, linkButton];
  const element = h(
    "li",
    {},
    avatar(seat),
    h("div", { class: "grow" }, name, about),
    buttons && h("div", { class: "buttons" }, buttons),
  );
  return { element, update };
}

/** @param {Client} client */
function newSeatForm(client) {
  const role = h(
    "select",
    {},
    h("option", { value: "player" }, ROLES.player),
    h("option", { value: "gm" }, ROLES.gm),
  );

  /** @param {string} name */
  async function create(name) {
    await showInvite(
      await client.createSeat(name, { role: role.value === "gm" ? "gm" : "player" }),
    );
  }

  return nameForm({ label: "Name", caption: "Create invite" }, create, field("Role", role));
}
