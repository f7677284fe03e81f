/** Sets up Foundry's globals for one user, and loads the module as its manifest says. */
/* eslint-disable no-restricted-properties -- Foundry takes these as HTML too. */

import { ChatMessage, detach, detached, enrichHTML, listen, show } from "./chat.mjs";
import { Coin, DiceTerm, Die, FateDie } from "./dice.mjs";
import "./modules.mjs";
import { Roll, RollTable } from "./roll.mjs";
import { pushes, request } from "./server.mjs";
import { register } from "./systems.mjs";
import * as others from "./terms.mjs";

class Collection extends Map {
  get contents() {
    return [...this.values()];
  }

  filter(test) {
    return this.contents.filter(test);
  }
}

class ApplicationV2 {
  constructor(options = {}) {
    this.options = options;
  }

  async render() {
    this.element = document.createElement("section");
    this.element.className = ["application", ...this.options.classes].join(" ");
    this.element.style.width = `${this.options.position.width}px`;
    this.element.innerHTML = `<header class="window-header"><b></b><button>Close</button></header>
      <div class="window-content"></div>`;
    this.element.querySelector("b").textContent = game.i18n.localize(this.options.window.title);
    this.element.querySelector("button").onclick = () => this.close();
    this._replaceHTML(await this._renderHTML(), this.element.lastChild);
    document.body.append(this.element);
    return this;
  }

  async close() {
    this.element.remove();
    this._onClose();
  }

  _onClose() {}
}

const listeners = {};
const Hooks = {
  on: (name, listener) => (listeners[name] ??= []).push(listener),
  once: (name, listener) => Hooks.on(name, listener),
  call: (name, ...given) => (listeners[name] ?? []).every((each) => each(...given) !== false),
  callAll: (name, ...given) => listeners[name]?.forEach((each) => each(...given)),
};

/** Notifications are HTML, as in Foundry. */
const notifier = (kind) => (message) => {
  const item = Object.assign(document.createElement("li"), { className: kind });
  item.innerHTML = message.message ?? message;
  document.querySelector("#notifications").append(item);
};

const world = await request("join");
const backlog = [];
const early = new AbortController();
const handlers = {
  setting({ key, value }) {
    values[key] = value;
    registered[key].onChange?.(value);
  },
  role({ id, isGM }) {
    const user = Object.assign(game.users.get(id), { isGM });
    Hooks.callAll("updateUser", user, { role: isGM ? 4 : 1 });
  },
  emit: ({ channel, data, sender }) => channels[channel]?.(data, sender),
  create({ source }) {
    game.messages.set(source.id, new ChatMessage(source));
    Hooks.callAll("createChatMessage", game.messages.get(source.id));
    show(source.id);
  },
  update({ source, changes, sender }) {
    game.messages.get(source.id).load(source);
    show(source.id);
    Hooks.callAll("updateChatMessage", game.messages.get(source.id), changes, {}, sender);
  },
  delete({ id }) {
    const message = game.messages.get(id);
    game.messages.delete(id);
    show(id);
    Hooks.callAll("deleteChatMessage", message);
  },
};
for (const type of Object.keys(handlers)) {
  pushes.addEventListener(type, ({ detail }) => backlog.push(detail), { signal: early.signal });
}

const folder = "/modules/rollseal";
const fetchJson = async (path) => (await fetch(`${folder}/${path}`)).json();
const manifest = await fetchJson("module.json");
const words = await fetchJson(manifest.languages[0].path);
const localize = (key) => key.split(".").reduce((level, name) => level?.[name], words) ?? key;

function flattenObject(nested) {
  const pairs = Object.entries(nested).flatMap(([name, value]) => {
    if (typeof value !== "object") return [[name, value]];
    return Object.entries(flattenObject(value)).map(([rest, leaf]) => [`${name}.${rest}`, leaf]);
  });
  return Object.fromEntries(pairs);
}

const mode =
  world.generation >= 14 ? { "core.messageMode": "public" } : { "core.rollMode": "publicroll" };
const values = { ...mode, "core.diceConfiguration": {}, ...world.settings };
const registered = {};
const channels = {};
const users = new Collection(world.users.map((user) => [user.id, user]));

const game = {
  release: { generation: world.generation },
  version: `${world.generation}.0`,
  system: { id: world.system, version: "1.0" },
  world: { id: world.id },
  users,
  user: users.get(world.user),
  messages: new Collection(),
  modules: new Collection([
    ["rollseal", { id: "rollseal", active: true, version: manifest.version }],
  ]),
  i18n: { lang: "en", translations: words, localize },
  socket: {
    on: (channel, listener) => (channels[channel] = listener),
    emit: (channel, data) => manifest.socket && request("emit", { channel, data }),
  },
  settings: {
    menus: new Map(),
    register: (space, name, setting) => (registered[`${space}.${name}`] = setting),
    registerMenu: (space, name, menu) => game.settings.menus.set(`${space}.${name}`, menu),
    get(space, name) {
      const key = `${space}.${name}`;
      return structuredClone(key in values ? values[key] : registered[key].default);
    },
    async set(space, name, value) {
      const key = `${space}.${name}`;
      if (registered[key]?.scope === "world") await request("setting", { key, value });
      else values[key] = value;
    },
  },
};

const classes = Object.entries(others).filter(([name]) => name.endsWith("Term"));
const terms = { ...Object.fromEntries(classes), DiceTerm, Die, Coin, FateDie };

Object.assign(globalThis, {
  game,
  Hooks,
  Roll,
  RollTable,
  ChatMessage,
  CONFIG: {
    Dice: {
      rolls: [Roll],
      terms: { d: Die, c: Coin, f: FateDie },
      termTypes: { ...terms },
      fulfillment: { methods: {} },
    },
    sounds: { dice: "sounds/dice.wav" },
  },
  foundry: {
    dice: { Roll, terms },
    utils: { flattenObject },
    applications: {
      api: { ApplicationV2 },
      ...(world.generation >= 14 && { detached }),
      ux: { TextEditor: { implementation: { enrichHTML } } },
    },
  },
  ui: {
    notifications: Object.fromEntries(["info", "warn", "error"].map((k) => [k, notifier(k)])),
    chat: { detach },
  },
});

for (const path of manifest.styles) {
  document.head.insertAdjacentHTML("beforeend", `<link rel="stylesheet" href="${folder}/${path}">`);
}
// A game system's hooks run before a module's, but it may as well register its classes later.
Hooks.once("setup", () => world.system === "stand-in" && register(CONFIG));
await new Function(`return async () => { ${world.beforeInit} }`)()();
for (const path of manifest.esmodules) await import(`${folder}/${path}`);

Hooks.callAll("init");
Hooks.callAll("i18nInit");
Hooks.callAll("setup");
for (const source of world.messages) game.messages.set(source.id, new ChatMessage(source));
for (const id of game.messages.keys()) show(id);
listen();

early.abort();
for (const frame of backlog) handlers[frame.type](frame);
for (const [type, handle] of Object.entries(handlers)) {
  pushes.addEventListener(type, ({ detail }) => handle(detail));
}
Hooks.callAll("ready");
game.ready = true;
