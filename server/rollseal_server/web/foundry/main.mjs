/**
 * Rollseal for Foundry VTT. This file wires Foundry's hooks to the rest:
 *
 *   core/    the logic, which knows nothing of Foundry or of the page
 *   views/   elements to show, which know nothing of Foundry
 *   vtt/     all that touches Foundry's globals
 */

import { Session } from "./core/session.mjs";
import { text, translateWith } from "./text.mjs";
import { waiting } from "./views/panels.mjs";
import { onFork, onVeto, testify } from "./vtt/alarms.mjs";
import { Api } from "./vtt/api.mjs";
import { Calls } from "./vtt/calls.mjs";
import { Chat } from "./vtt/chat.mjs";
import { wrapDice, wrapSystemRolls } from "./vtt/dice.mjs";
import { Roller } from "./vtt/roller.mjs";
import { obey, openSelfTest, openSetup, openUnposted, setupWindow } from "./vtt/tools.mjs";
import { attempt, LoneWindow, notify, registerMenu } from "./vtt/windows.mjs";
import { listen, registerCutSetting, registerSettings, world } from "./vtt/world.mjs";

const waitingWindow = new LoneWindow("Waiting.title");
const session = new Session(world, {
  onConnected(recovered) {
    if (recovered) notify("info", text("Trouble.over"));
    chat.refresh();
    attempt(() => calls.catchUp());
  },
  onTrouble(trouble) {
    notify("warn", `${trouble} ${text(`Meanwhile.${world.outage}`)}`);
  },
  onFork,
  onVeto,
  onEntry(entry) {
    testify(entry);
    session.connection?.characters.hear(entry);
    chat.hear(entry);
    attempt(() => calls.hear(entry));
  },
  onWait: (giveUp) => waitingWindow.open(waiting(giveUp)),
  onWaitOver: () => waitingWindow.close(),
});
const roller = new Roller(session);
const calls = new Calls(session, roller);
const api = new Api(session, roller, calls);
const chat = new Chat(session, roller, calls);

Hooks.once("init", () => {
  translateWith((key, facts) => game.i18n.format(key, facts));
  registerSettings(() => {
    setupWindow.close();
    session.start();
  });
  registerMenu("Setup", "fa-plug", () => openSetup(session));
  registerMenu("Unposted", "fa-list", () => openUnposted(session));
  registerMenu("Selftest", "fa-stethoscope", () => openSelfTest(session, api, chat));
  Object.assign(game.modules.get("rollseal"), { api });
  wrapDice(session);
});

Hooks.once("ready", () => {
  registerCutSetting();
  wrapSystemRolls(session);
  listen((message, sender) => session.enrolment.hear(message, sender));
  session.start();
  if (game.user.isGM && !world.table) openSetup(session);
});

Hooks.on("chatMessage", (_, typed) => obey(session, { api, chat, roller, calls }, typed));
Hooks.on("renderChatMessageHTML", (message, item) => void chat.decorate(message, item));
Hooks.on("updateChatMessage", (message) => chat.refreshRivals(message));
Hooks.on("deleteChatMessage", (message) => chat.refreshRivals(message));
Hooks.on("getChatMessageContextOptions", (_, entries) => void entries.push(chat.menuEntry()));
