/** Chat messages, the log that shows them, the box that makes them, and their menu. */
/* eslint-disable no-restricted-properties -- Foundry takes these as HTML too. */

import { Roll } from "./roll.mjs";
import { request } from "./server.mjs";

const log = document.querySelector(".chat-log");
const windows = [];
const isV14 = () => game.release.generation >= 14;
const OLD_MODES = { publicroll: "public", gmroll: "gm", blindroll: "blind", selfroll: "self" };

export class ChatMessage {
  constructor(source) {
    this.load(source);
  }

  load(source) {
    const blank = { type: "base", content: "", whisper: [], blind: false, flags: {}, system: {} };
    this._source = { ...blank, rolls: [], ...source };
    Object.assign(this, structuredClone(this._source));
    this.author = game.users.get(source.author);
    this.rolls = (source.rolls ?? []).map((roll) => {
      return typeof roll === "string" ? Roll.fromJSON(roll) : Roll.fromData(roll);
    });
  }

  get isAuthor() {
    return this.author === game.user;
  }

  get visible() {
    return this.rolls.length > 0 || this.isContentVisible;
  }

  get isContentVisible() {
    if (!this.whisper.length || this.whisper.includes(game.user.id)) return true;
    return this.isAuthor && !(this.blind && this.rolls.length);
  }

  async update(changes) {
    await request("update", { id: this.id, changes });
    return this;
  }

  delete() {
    return request("delete", { id: this.id });
  }

  render() {
    const item = log.ownerDocument.createElement("li");
    item.className = "chat-message";
    item.dataset.messageId = this.id;
    item.innerHTML = `<header class="message-header"><b></b><div>${this.flavor ?? ""}</div></header>
      <div class="message-content">${this.isContentVisible ? this.content : "???"}</div>`;
    item.querySelector("b").textContent = this.speaker?.alias ?? this.author.name;
    const content = item.querySelector(".message-content");
    if (this.isContentVisible && this.rolls.length && !content.childElementCount) {
      content.classList.add("dice-roll");
      content.textContent = this.rolls.map((roll) => `${roll._formula} = ${roll.total}`).join("; ");
    }
    Hooks.callAll("renderChatMessageHTML", this, item, {});
    return item;
  }

  static async create(data) {
    const content = await enrichHTML(data.content ?? "");
    const source = { author: game.user.id, timestamp: Date.now(), ...data, content };
    return game.messages.get(await request("create", { source }));
  }

  static getSpeaker({ actor } = {}) {
    return { alias: actor?.name ?? game.user.name };
  }

  static withChosenMode(data) {
    const chosen = game.settings.get("core", isV14() ? "messageMode" : "rollMode");
    const mode = OLD_MODES[chosen] ?? chosen;
    const gms = game.users.filter((user) => user.isGM).map((user) => user.id);
    const whisper = { gm: gms, blind: gms, self: [game.user.id] }[mode] ?? [];
    return { ...data, whisper, blind: mode === "blind" };
  }
}

/** Rolls each [[formula]]. */
export async function enrichHTML(content) {
  for (const [inline, formula] of content.matchAll(/\[\[(.+?)\]\]/g)) {
    const roll = await Roll.create(formula).evaluate();
    const json = escape(JSON.stringify(roll));
    const anchor = `<a class="inline-roll inline-result" data-roll="${json}">${roll.total}</a>`;
    content = content.replace(inline, anchor);
  }
  return content;
}

/** Brings the log up to date with one message. */
export function show(id) {
  const message = game.messages.get(id);
  const shown = log.querySelector(`[data-message-id="${id}"]`);
  if (!message?.visible) shown?.remove();
  else if (shown) shown.replaceWith(message.render());
  else log.append(message.render());
}

export const detached = {
  querySelectorAll: (selector) => {
    return [window, ...windows].flatMap((each) => [...each.document.querySelectorAll(selector)]);
  },
};

/** Moves the chat to a window with the same styles, and an empty registry of elements. */
export async function detach() {
  const opened = window.open("detached.html", "", "width=300,height=760");
  await new Promise((resolve) => opened.addEventListener("load", resolve));
  const sheets = [...document.querySelectorAll("[rel=stylesheet]")].map((link) => {
    const copy = opened.document.head.appendChild(link.cloneNode());
    return new Promise((resolve) => (copy.onload = resolve));
  });
  await Promise.all(sheets);
  opened.document.body.className = document.body.className;
  opened.document.body.append(log.parentElement);
  windows.push(opened);
}

async function submit(typed) {
  const paragraph = (textContent) => Object.assign(document.createElement("p"), { textContent });
  const paragraphs = typed.split("\n").map((line) => paragraph(line).outerHTML);
  const sent = isV14() ? paragraphs.join("") : typed;
  if (Hooks.call("chatMessage", {}, sent, { speaker: ChatMessage.getSpeaker() }) === false) return;
  if (typed.startsWith("/r ")) await Roll.create(typed.slice(3)).toMessage();
  else if (typed.startsWith("/")) throw new Error(`${typed} is not a valid chat command.`);
  else await ChatMessage.create({ content: sent });
}

export function listen() {
  const box = document.querySelector("#chat-message");
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    submit(box.value).catch((error) => ui.notifications.error(error));
  });

  const entries = [];
  Hooks.callAll("getChatMessageContextOptions", {}, entries);
  log.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    const item = event.target.closest(".chat-message");
    const menu = Object.assign(document.createElement("nav"), { id: "context-menu" });
    for (const entry of entries.filter((each) => (isV14() ? each.visible : each.condition)(item))) {
      const button = menu.appendChild(document.createElement("button"));
      button.textContent = game.i18n.localize(isV14() ? entry.label : entry.name);
      button.onclick = (click) => (isV14() ? entry.onClick(click, item) : entry.callback(item));
    }
    menu.onclick = () => menu.remove();
    document.querySelector("#context-menu")?.remove();
    document.body.append(menu);
  });
}
