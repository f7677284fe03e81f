/**
 * The invites that this browser has used, so that a token never has to stay in the address bar.
 *
 * Each tab keeps its own seat, so a GM can open a player's invite beside their own. The host's
 * link opens every table, so it is kept for its tab alone.
 */

/** @import { Client, Invite, Seat, Table } from "../client/rollseal.mjs" */

/**
 * @typedef {Invite & {role?: Client["role"], seat?: Seat, isTrial?: boolean}} HeldInvite
 *   It has a `seat` once that is saved. A trial leaves nothing behind when its tab is closed.
 * @typedef {HeldInvite & {table: Table, seat: Seat}} SavedSeat
 */

/** This server's address, with its path prefix if it has one. */
export const HOME = new URL(".", location.href).href;

/** At the end of an invite, it asks for a trial. */
export const TRIAL = "trial";

const NAME = `rollseal ${HOME}`;

/** @type {HeldInvite | null} */
let held = read("sessionStorage");

/** @returns {SavedSeat[]} The latest first. */
export function savedSeats() {
  return read("localStorage") ?? [];
}

export function tabInvite() {
  return held;
}

/** @param {HeldInvite | null} invite */
export function setTabInvite(invite) {
  write("sessionStorage", (held = invite));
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
 * @param {Client} client
 */
export function saveSeat(invite, { table, seat, role }) {
  setTabInvite({ ...invite, role });
  if (!table || !seat || invite.isTrial) return;
  const saved = { ...invite, role, table, seat };
  if (write("localStorage", [saved, ...seatsBut(seat)])) setTabInvite(saved);
}

/** @param {Client} client */
export function renameSavedTable({ table }) {
  const renamed = savedSeats().map((saved) =>
    saved.table.id === table?.id ? { ...saved, table } : saved,
  );
  if (renamed.length) write("localStorage", renamed);
}

/**
 * Forget a seat, whichever of its invites is saved, and all that the page remembered for it.
 * @param {Seat} seat
 */
export function forgetSeat(seat) {
  write("localStorage", seatsBut(seat));
  for (const storage of [localStorage, sessionStorage]) {
    const names = Object.keys(storage).filter((name) => name.startsWith(`${NAME} ${seat.id} `));
    for (const name of names) storage.removeItem(name);
  }
}

/**
 * Forget an invite that no longer works. A newer one for the same seat stays.
 * @param {Invite} invite
 */
export function forgetInvite({ token }) {
  const others = savedSeats().filter((saved) => saved.token !== token);
  write("localStorage", others);
}

/** Whether this tab's seat was saved, and no longer is. */
export function wasForgotten() {
  const id = held?.seat?.id;
  return !!id && !savedSeats().some(({ seat }) => seat.id === id);
}

/** Undefined where the browser blocks it. */
export function lastingStorage() {
  try {
    return window[unlessTrial("localStorage")];
  } catch {
    return undefined;
  }
}

/**
 * One thing that is remembered for a seat.
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {Client} client
 * @param {string} what
 */
export function remembered(storage, { seat }, what) {
  const name = `${NAME} ${seat?.id} ${what}`;
  return {
    get: () => read(unlessTrial(storage), name),
    set: (/** @type {unknown} */ value) => write(unlessTrial(storage), value, name),
  };
}

/** @param {Seat} seat */
function seatsBut({ id }) {
  return savedSeats().filter(({ seat }) => seat.id !== id);
}

/** @param {"localStorage" | "sessionStorage"} storage */
function unlessTrial(storage) {
  return held?.isTrial ? "sessionStorage" : storage;
}

/** @param {"localStorage" | "sessionStorage"} storage */
function read(storage, name = NAME) {
  try {
    return JSON.parse(window[storage].getItem(name) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {unknown} value
 */
function write(storage, value, name = NAME) {
  try {
    window[storage].setItem(name, JSON.stringify(value));
    return true;
  } catch {
    // Where a browser blocks storage, the page works until it is reloaded.
    return false;
  }
}
