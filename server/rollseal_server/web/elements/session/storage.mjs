/** What a browser remembers for a seat. */

/**
 * @typedef {{get: () => any, set: (value: unknown) => unknown}} Stored
 * @typedef {"localStorage" | "sessionStorage"} Shelf For this browser, or for this tab alone.
 * @typedef {(shelf: Shelf, what: string) => Stored} Remembered One thing that is kept for a seat.
 */

/**
 * @param {import("../../client/rollseal.mjs").Client} client
 * @returns {Remembered}
 */
export function inBrowser({ url, seat }) {
  return (shelf, what) => stored(shelf, `rollseal ${url} ${seat?.id} ${what}`);
}

/** `localStorage`, or undefined where the browser blocks it. */
export function lastingStorage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

/**
 * The names of all that the elements and the client have stored for a seat.
 * @param {Shelf} shelf
 * @param {string} seatId
 */
export function namesFor(shelf, seatId) {
  try {
    const names = Object.keys(window[shelf]);
    return names.filter((name) => name.startsWith("rollseal ") && name.includes(` ${seatId} `));
  } catch {
    return [];
  }
}

/**
 * One stored JSON value. A convenience must never stop a roll, so storage that is blocked, full or
 * garbled is done without.
 * @param {Shelf} shelf
 * @param {string} name
 * @returns {Stored}
 */
export function stored(shelf, name) {
  return {
    get() {
      try {
        return JSON.parse(window[shelf].getItem(name) ?? "null");
      } catch {
        return null;
      }
    },
    set(value) {
      try {
        window[shelf].setItem(name, JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}
