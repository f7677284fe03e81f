/**
 * Rollseal for Foundry VTT: a shell around the elements. This file wires Foundry's hooks to the rest:
 *
 *   core/    the logic, which knows nothing of Foundry or of the page
 *   views/   what only Foundry shows, such as badges
 *   vtt/     all that touches Foundry's globals
 */

import { translate } from "../client/elements.mjs";
import { text } from "../elements/base/words.mjs";
import { api } from "./vtt/api.mjs";
import { promptForCalls } from "./vtt/calls.mjs";
import { chat } from "./vtt/chat.mjs";
import { wrapDice, wrapSystemRolls } from "./vtt/dice.mjs";
import { showNotices } from "./vtt/notices.mjs";
import { finishInterrupted } from "./vtt/roller.mjs";
import {
  runChatCommand,
  openMyLink,
  openSelfTest,
  openSetup,
  openUnposted,
  setupWindow,
} from "./vtt/tools.mjs";
import { notify, registerMenu } from "./vtt/windows.mjs";
import {
  connection,
  hasNewSeat,
  listen,
  registerCutSetting,
  registerSettings,
  world,
} from "./vtt/world.mjs";

connection.onSession = (session, signal) => {
  if (hasNewSeat()) notify("info", text("Trouble.newSeat"));
  showNotices(session, signal);
  session.alerts.offerMyLink(() => openMyLink());
  promptForCalls(session, signal);
  finishInterrupted(session);
  session.on("news", (entry) => chat.hear(session, entry), signal);
  let { isForked } = session.client;
  function refreshAtFork() {
    if (isForked !== session.client.isForked) chat.refresh();
    ({ isForked } = session.client);
  }
  session.on("change", refreshAtFork, signal);
};
connection.onConnected = (recovered) => {
  if (recovered) notify("info", text("Trouble.over"));
  chat.refresh();
};
connection.onTrouble = (trouble) => {
  notify("warn", `${trouble} ${text(`Meanwhile.${world.outage}`)}`);
};
connection.enrolment.onInviteRevoked = () => notify("warn", text("Trouble.newInvite"));

Hooks.once("init", () => {
  registerSettings(() => {
    setupWindow.close();
    connection.start();
  });
  registerMenu("Setup", "fa-plug", openSetup);
  registerMenu("Unposted", "fa-list", openUnposted);
  registerMenu("Selftest", "fa-stethoscope", openSelfTest);
  Object.assign(game.modules.get("rollseal"), { api });
  wrapDice();
});

Hooks.once("i18nInit", () => {
  const translated = foundry.utils.flattenObject(Object(game.i18n.translations.ROLLSEAL));
  translate(game.i18n.lang.replaceAll("_", "-"), Object(translated));
});

Hooks.once("ready", () => {
  registerCutSetting();
  wrapSystemRolls();
  listen();
  connection.start();
  if (game.user.isGM && !world.table) openSetup();
});

Hooks.on("updateUser", (_, changes) => void ("role" in changes && connection.followRoles()));
Hooks.on("deleteUser", () => connection.followRoles());
Hooks.on("chatMessage", (_, typed) => runChatCommand(typed));
Hooks.on("renderChatMessageHTML", (message, item) => void chat.decorate(message, item));
Hooks.on("updateChatMessage", (message) => chat.refreshRivals(message));
Hooks.on("deleteChatMessage", (message) => chat.refreshRivals(message));
Hooks.on("getChatMessageContextOptions", (_, entries) => void entries.push(chat.menuEntry()));
