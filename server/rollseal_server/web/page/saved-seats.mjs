/**
 * The invites that this browser has used, so that a token never has to stay in the address bar.
 *
 * Each tab keeps its own seat, so a GM can open a player's invite beside their own. The host's
 * link opens every table, so it is kept for its tab alone.
 */

import { askedAs, forgetJoin } from "../client/rollseal.mjs";
import { inBrowser, lastingStorage, namesFor, stored } from "../elements/session/storage.mjs";

/** @import { Client, Invite, Seat, Table } from "../client/rollseal.mjs" */

/**
 * @typedef {object} Origin
 * @property {string} [joinLink] The link by which this browser got the seat.
 * @property {boolean} [isFounder] Whether it started the table, and so has its only invite.
 * @typedef {Invite & Origin & {role?: Client["role"], seat?: Seat, isTrial?: boolean}} HeldInvite
 *   It has an `own` only until the client has taken that, and a `seat` once that is saved.
 *   A trial leaves nothing behind when its tab is closed.
 * @typedef {HeldInvite & {table: Table, seat: Seat}} SavedSeat
 */

/** This server's address, with its path prefix if it has one. */
export const HOME = new URL(".", location.href).href;

const NAME = `rollseal ${HOME}`;
const storedSeats = stored("localStorage", NAME);
const storedInvite = stored("sessionStorage", NAME);
const lastJoinLink = stored("localStorage", `${NAME} join link`);

/** @type {HeldInvite | null} */
let held = storedInvite.get();

/** @returns {SavedSeat[]} The latest first. */
export function savedSeats() {
  return storedSeats.get() ?? [];
}

export function tabInvite() {
  return held;
}

/** @param {HeldInvite | null} invite */
export function setTabInvite(invite) {
  storedInvite.set((held = invite));
}

/**
 * The invite, with its role if this browser has used it before.
 * @param {Invite} invite
 * @returns {HeldInvite}
 */
export function recognise(invite) {
  return {
    ...invite,
    role: [held, ...savedSeats()].find((each) => each?.token === invite.token)?.role,
  };
}

/**
 * @param {HeldInvite} invite
 * @returns {HeldInvite}
 */
export function withoutOwn(invite) {
  return { ...invite, own: undefined, since: undefined };
}

/**
 * @param {HeldInvite} invite
 * @param {Client} client
 */
export function saveSeat(invite, { table, seat, role }) {
  setTabInvite({ ...invite, role });
  if (!table || !seat || invite.isTrial) return;
  const saved = { ...invite, role, table, seat };
  if (!storedSeats.set([saved, ...seatsBut(seat)])) return;
  setTabInvite(saved);
  // Or the link would still seat someone here after Forget.
  if (invite.joinLink) forgetJoin(invite.joinLink, localStorage);
}

/** @param {string | null} link The latest that was opened, which `openRequest` is about. */
export function noteJoinLink(link) {
  lastJoinLink.set(link);
}

/** The latest request for a seat, if this browser has yet to take that seat or be refused it. */
export function openRequest() {
  const [link, storage] = [lastJoinLink.get(), lastingStorage()];
  const name = link && storage && askedAs(link, storage);
  return name ? { link, name } : null;
}

/** @param {Client} client */
export function renameSavedTable({ table }) {
  const renamed = savedSeats().map((saved) =>
    saved.table.id === table?.id ? { ...saved, table } : saved,
  );
  if (renamed.length) storedSeats.set(renamed);
}

/**
 * Forget a seat, whichever of its invites is saved, and all that this browser remembered for it.
 * @param {Seat} seat
 */
export function forgetSeat(seat) {
  storedSeats.set(seatsBut(seat));
  for (const shelf of /** @type {const} */ (["localStorage", "sessionStorage"])) {
    for (const name of namesFor(shelf, seat.id)) window[shelf].removeItem(name);
  }
}

/**
 * Forget an invite that no longer works. A newer one for the same seat stays.
 * @param {Invite} invite
 */
export function forgetInvite({ token }) {
  storedSeats.set(savedSeats().filter((saved) => saved.token !== token));
}

/** Whether this tab's seat was saved, and no longer is. */
export function wasForgotten() {
  const id = held?.seat?.id;
  return !!id && !savedSeats().some(({ seat }) => seat.id === id);
}

/**
 * Where a seat's things are kept. A trial's last only as long as its tab.
 * @param {Client} client
 * @returns {import("../elements/session/storage.mjs").Remembered}
 */
export function rememberedFor(client) {
  return (shelf, what) => inBrowser(client)(held?.isTrial ? "sessionStorage" : shelf, what);
}

/** @param {Seat} seat */
function seatsBut({ id }) {
  return savedSeats().filter(({ seat }) => seat.id !== id);
}
