/** `<rollseal-seats>`: a table's seats and, for a GM or the host, their invites and its settings. */

import { ask } from "./base/dialogs.mjs";
import { field, fill, h, keyedList, uniqueId } from "./base/dom.mjs";
import { emit, keepFresh, RollsealElement } from "./base/element.mjs";
import { actionButton } from "./base/feedback.mjs";
import { text } from "./base/words.mjs";
import { avatar } from "./cards/roll-card.mjs";
import { showInvite } from "./seats/invites.mjs";
import { nameForm } from "./seats/names.mjs";
import { deleteTable, pickSystems, renameTable } from "./seats/settings.mjs";

/** @import { Client, SeatStatus, Table } from "../client/rollseal.mjs" */

export class RollsealSeats extends RollsealElement {
  /** @protected */
  needsSeat = false;
  /** @type {Table | null} */
  #table = null;

  /** The table whose seats it lists. Only the host, who has none of their own, sets it. */
  get table() {
    return this.#table;
  }

  set table(table) {
    if (table?.id !== this.#table?.id) this.rebuild();
    this.#table = table;
  }

  /** @protected @type {import("./base/element.mjs").Build} */
  build(session, signal) {
    const { client } = session;
    const list = h("ul", { class: "rs-rows", "aria-label": text("Table.seats") });
    const show = keyedList(
      list,
      (/** @type {SeatStatus} */ seat) => seat.id,
      (seat) => this.#row(client, seat, refresh),
    );
    const load = async () => show(await client.seats({ tableId: this.#table?.id }));
    /** @type {() => Promise<void>} */
    const refresh = keepFresh(this, client, load, signal);
    session.on("entry", ({ record }) => record?.type === "notice" && refresh(), signal);
    const table = () => this.#table ?? client.table;
    const settings = [
      actionButton(text("Settings.rename"), () => renameTable(this, client, table())),
      actionButton(text("Settings.systems"), () => pickSystems(this, client, table())),
      actionButton(text("Delete.open"), () => deleteTable(this, client, table()), {
        class: "rs-quiet",
      }),
    ];
    const parts = [
      list,
      client.role === "gm" && newSeatForm(client),
      client.role !== "player" && h("footer", { class: "rs-buttons" }, settings),
    ];
    fill(this, h("div", { class: "rs-seats rs-panel rs-stack" }, parts));
  }

  /**
   * @param {Client} client
   * @param {SeatStatus} seat
   * @param {() => Promise<void>} refresh
   */
  #row(client, seat, refresh) {
    const { id, name } = seat;
    const isOwn = id === client.seat?.id;
    const you = isOwn && h("small", {}, ` ${text("Seats.you")}`);
    const [title, about] = [h("strong", { id: uniqueId() }, h("bdi", {}, name), you), h("small")];
    const described = { "aria-describedby": title.id };

    const invite = async () => {
      const [stop, keep] = [text("Seats.stop"), text("Seats.keep")];
      const question = text("Seats.inviteQuestion", { name });
      const oldLinks = seat.revoked
        ? keep
        : await ask(this, question, text("Seats.oldLinks"), stop, keep);
      if (!oldLinks) return;
      if (oldLinks === stop) await client.revokeSeat(id);
      await showInvite(this, client, await client.invite(id));
      await refresh();
    };
    const revoke = async () => {
      const consequence = text(isOwn ? "Seats.revokeOwn" : "Seats.revokeEffect");
      const question = text("Seats.revokeQuestion", { name });
      if (!(await ask(this, question, consequence, text("Seats.revoke")))) return;
      await client.revokeSeat(id);
      linkButton?.focus();
      await refresh();
    };
    const manages = client.role !== "player";
    const revokeButton = actionButton(text("Seats.revoke"), revoke, {
      class: "rs-quiet",
      ...described,
    });
    // Only the page that connected has this seat's own invite.
    const myLink = actionButton(text("Seats.myLink"), () => emit(this, "rollseal-my-link", null));
    const newInvite = actionButton(text("Seats.newInvite"), invite, described);
    const linkButton = isOwn && this.hasAttribute("my-link") ? myLink : manages ? newInvite : null;

    /** @param {SeatStatus} latest */
    function update(latest) {
      seat = latest;
      const state = seat.revoked ? "revoked" : seat.connected ? "connected" : "away";
      about.textContent = [text(`Role.${seat.role}`), text(`Seats.${state}`)].join(" · ");
      revokeButton.hidden = seat.revoked;
    }

    const buttons = h("div", { class: "rs-buttons" }, manages && revokeButton, linkButton);
    const element = h(
      "li",
      {},
      avatar(seat),
      h("div", { class: "rs-grow" }, title, about),
      buttons,
    );
    return { element, update };
  }
}

/** @param {Client} client */
function newSeatForm(client) {
  const roles = /** @type {const} */ (["player", "gm"]);
  const menu = h(
    "select",
    {},
    roles.map((value) => h("option", { value }, text(`Role.${value}`))),
  );
  /** @param {string} name */
  const create = async (name) =>
    showInvite(menu, client, await client.createSeat(name, { role: roles[menu.selectedIndex] }));
  const captions = { label: text("Seats.name"), caption: text("Seats.create") };
  const form = nameForm(captions, create, field(text("Seats.role"), menu));
  form.prepend(h("p", { class: "rs-muted" }, text("Seats.private")));
  return form;
}
