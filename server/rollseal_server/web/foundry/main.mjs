/**
 * Rollseal for Foundry VTT: a shell around the elements. This file wires Foundry's hooks to the rest:
 *
 *   core/    the logic, which knows nothing of Foundry or of the page
 *   views/   what only Foundry shows, such as badges
 *   vtt/     all that touches Foundry's globals
 */

import { translate } from "../client/elements.mjs";
import { text } from "../elements/base/words.mjs";
import { Connection } from "./core/connection.mjs";
import { Api } from "./vtt/api.mjs";
import { promptForCalls } from "./vtt/calls.mjs";
import { Chat } from "./vtt/chat.mjs";
import { wrapDice, wrapSystemRolls } from "./vtt/dice.mjs";
import { showNotices } from "./vtt/notices.mjs";
import { finishInterrupted } from "./vtt/roller.mjs";
import { obey, openSelfTest, openSetup, openUnposted, setupWindow } from "./vtt/tools.mjs";
import { notify, registerMenu } from "./vtt/windows.mjs";
import { listen, registerCutSetting, registerSettings, world } from "./vtt/world.mjs";

const connection = new Connection(world, {
  onSession(session, signal) {
    showNotices(session, signal);
    promptForCalls(session, signal);
    finishInterrupted(session);
    session.on("news", (entry) => chat.hear(session, entry), signal);
  },
  onConnected(recovered) {
    if (recovered) notify("info", text("Trouble.over"));
    chat.refresh();
  },
  onTrouble(trouble) {
    notify("warn", `${trouble} ${text(`Meanwhile.${world.outage}`)}`);
  },
});
const api = new Api(connection);
const chat = new Chat(connection);

Hooks.once("init", () => {
  registerSettings(() => {
    setupWindow.close();
    connection.start();
  });
  registerMenu("Setup", "fa-plug", () => openSetup(connection));
  registerMenu("Unposted", "fa-list", () => openUnposted(connection));
  registerMenu("Selftest", "fa-stethoscope", () => openSelfTest(connection, api, chat));
  Object.assign(game.modules.get("rollseal"), { api });
  wrapDice(connection);
});

Hooks.once("i18nInit", () => {
  const translated = foundry.utils.flattenObject(Object(game.i18n.translations.ROLLSEAL));
  translate(game.i18n.lang.replaceAll("_", "-"), Object(translated));
});

Hooks.once("ready", () => {
  registerCutSetting();
  wrapSystemRolls(connection);
  listen((message, sender) => connection.enrolment.hear(message, sender));
  connection.start();
  if (game.user.isGM && !world.table) openSetup(connection);
});

Hooks.on("chatMessage", (_, typed) => obey(connection, api, chat, typed));
Hooks.on("renderChatMessageHTML", (message, item) => void chat.decorate(message, item));
Hooks.on("updateChatMessage", (message) => chat.refreshRivals(message));
Hooks.on("deleteChatMessage", (message) => chat.refreshRivals(message));
Hooks.on("getChatMessageContextOptions", (_, entries) => void entries.push(chat.menuEntry()));
