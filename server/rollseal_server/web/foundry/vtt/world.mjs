/** The world's settings, this browser's storage, the module's socket, and its connection. */

import { stored } from "../../elements/session/storage.mjs";
import { Connection } from "../core/connection.mjs";
import { seatsOf } from "../core/seats.mjs";

/** @import { Table, User, World } from "../core/world.mjs" */

const CHANNEL = "module.rollseal";

/**
 * Every player can read a world setting, so none of these holds a secret.
 * @param {() => void} onTableChange
 */
export function registerSettings(onTableChange) {
  const hidden = /** @type {const} */ ({ scope: "world", config: false, type: Object });
  game.settings.register("rollseal", "table", { ...hidden, default: {}, onChange: onTableChange });
  game.settings.register("rollseal", "seats", { ...hidden, default: {} });
  game.settings.register("rollseal", "history", { ...hidden, default: {} });
  game.settings.register("rollseal", "outage", {
    name: "ROLLSEAL.Outage.name",
    hint: "ROLLSEAL.Outage.hint",
    scope: "world",
    config: true,
    type: String,
    choices: { local: "ROLLSEAL.Outage.local", block: "ROLLSEAL.Outage.block" },
    default: "local",
  });
}

/** Its default depends on who the user is, which isn't known when the others are registered. */
export function registerCutSetting() {
  game.settings.register("rollseal", "cut", {
    name: "ROLLSEAL.Roller.cut",
    hint: "ROLLSEAL.Roller.cutHint",
    scope: "client",
    config: true,
    type: Boolean,
    default: game.user.isGM,
  });
}

/** @type {World} */
export const world = {
  get user() {
    return userOf(game.user);
  },
  get users() {
    return game.users.contents.map(userOf);
  },
  get table() {
    const { url, key, id } = game.settings.get("rollseal", "table");
    return url && key && id ? { url, key, id } : null;
  },
  get seats() {
    return game.settings.get("rollseal", "seats");
  },
  get history() {
    const { former = {}, borrowed = {} } = game.settings.get("rollseal", "history");
    return structuredClone({ former, borrowed });
  },
  get outage() {
    return game.settings.get("rollseal", "outage");
  },
  // No author can claim this cause falsely, so in any other world a changed face stays an alarm.
  get overwritesFaces() {
    return !!game.modules.get("midi-qol")?.active;
  },
  storage: localStorage,
  remembered,
  page: new URL(location.href),

  saveTable: (table) => game.settings.set("rollseal", "table", table),
  saveSeats: (seats) => game.settings.set("rollseal", "seats", seats),
  saveHistory: (history) => game.settings.set("rollseal", "history", history),

  // Not a client setting, since there are modules that copy those to the GM.
  token: (table) => localStorage.getItem(tokenKey(table)),
  saveToken(table, token) {
    if (token) localStorage.setItem(tokenKey(table), token);
    else localStorage.removeItem(tokenKey(table));
  },

  emit: (message) => game.socket.emit(CHANNEL, message),
};

export const connection = new Connection(world);

/** Pass on what other browsers say about seats. */
export function listen() {
  // Foundry's server adds the sender's id, so unlike the message it can be trusted.
  game.socket.on(CHANNEL, (/** @type {unknown} */ message, /** @type {string} */ senderId) => {
    const sender = game.users.get(senderId);
    if (sender) connection.enrolment.hear(message, userOf(sender));
  });
}

/** Whether this user's seat has been replaced since this browser last asked. */
export function hasNewSeat() {
  const [key, { id }] = [`rollseal:seat:${game.world.id}`, world.user];
  const last = localStorage.getItem(key);
  localStorage.setItem(key, world.seats[id]);
  return !!last && !!world.history.former[id]?.includes(last);
}

/** @type {World["remembered"]} */
function remembered({ seat }) {
  return (shelf, what) => {
    if (what === "cut") {
      return {
        get: () => game.settings.get("rollseal", "cut"),
        set: (isCut) => game.settings.set("rollseal", "cut", !!isCut),
      };
    }
    if (what === "characters") {
      // Release 1.1 left them in the browser, under a seat that may since have been replaced.
      const seats = seatsOf(world, world.user.id);
      const stores = seats.map((id) => stored(shelf, `rollseal:characters:${id}`));
      return stores.find((store) => store.get()) ?? stores[0];
    }
    if (what !== "draft") return stored(shelf, `rollseal:${what}:${seat?.id}`);
    // Each dialog is for a new roll, so the last one's modifiers and label are not to come back.
    const { get, set } = stored(shelf, `rollseal:last-roll:${seat?.id}`);
    return { get, set: (draft) => set({ kind: Object(draft).kind, actor: Object(draft).actor }) };
  };
}

/** @param {Table} table */
function tokenKey(table) {
  return `rollseal:${game.world.id}:${game.user.id}:${table.id}`;
}

/**
 * @param {globalThis.User} user
 * @returns {User}
 */
export function userOf({ id, name, isGM }) {
  return { id: String(id), name, isGM };
}
