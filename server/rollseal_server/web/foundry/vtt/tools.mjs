/** The GM's windows, and the chat command that leads to them and to the game systems. */

import { isLoopback } from "../../client/rollseal.mjs";
import { commandText, parseCommand } from "../core/commands.mjs";
import { acceptInvite } from "../core/enrolment.mjs";
import { unposted } from "../core/unposted.mjs";
import { text } from "../text.mjs";
import { selfTestReport, setup, unpostedList } from "../views/panels.mjs";
import { postOf } from "./messages.mjs";
import { totalOf } from "./replays.mjs";
import { SelfTest } from "./selftest.mjs";
import { attempt, LoneWindow, notify, openWindow } from "./windows.mjs";

/** @import { RollRecord } from "../../client/rollseal.mjs" */
/** @import { Session } from "../core/session.mjs" */
/** @import { Api } from "./api.mjs" */
/** @import { Calls } from "./calls.mjs" */
/** @import { Chat } from "./chat.mjs" */
/** @import { Roller } from "./roller.mjs" */

export const setupWindow = new LoneWindow("Setup.title");

/** @param {Session} session */
export function openSetup(session) {
  requireGm();
  const { connection, trouble, world } = session;
  const status = connection
    ? text("Setup.connected", {
        name: connection.client.table?.name ?? "",
        url: connection.client.url,
      })
    : (trouble ?? text("Setup.welcome"));
  const body = setup(status, async (invite) => {
    const { name, url } = await acceptInvite(world, invite);
    // The setting's own onChange is silent when the same invite is pasted in another browser.
    session.start();
    setupWindow.close();
    notify("info", text("Setup.connected", { name, url }));
    if (isLoopback(url)) notify("warn", text("Setup.loopback", { url }));
  });
  setupWindow.open(body);
}

/** @param {Session} session */
export async function openUnposted(session) {
  requireGm();
  const records = await unposted(session, () => game.messages.contents.map(postOf));
  const rolls = records.map(async (record) => ({ record, outcome: await outcomeOf(record) }));
  openWindow("Unposted.title", unpostedList(await Promise.all(rolls), await session.systems()));
}

/**
 * @param {Session} session
 * @param {Api} api
 * @param {Chat} chat
 */
export async function openSelfTest(session, api, chat) {
  requireGm();
  notify("info", text("Selftest.running"));
  openWindow("Selftest.title", selfTestReport(await new SelfTest(session, api, chat).run()));
}

/**
 * Foundry stops at a literal false, which a promise is not, so the work is only started here.
 * @param {Session} session
 * @param {{api: Api, chat: Chat, roller: Roller, calls: Calls}} parts
 * @param {string} typed
 */
export function obey(session, { api, chat, roller, calls }, typed) {
  const given = commandText(game.release.generation >= 14 ? plainText(typed) : typed);
  if (given === null) return true;
  attempt(async () => {
    const command = await parseCommand(given, () => session.systems());
    switch (command.type) {
      case "connect":
        return openSetup(session);
      case "unposted":
        return openUnposted(session);
      case "selftest":
        return openSelfTest(session, api, chat);
      case "calls":
        return calls.list();
      case "call":
        return calls.prompt(command.check, command.label);
      case "prompt":
        return roller.prompt(command.check, { label: command.label });
      case "message":
        return roller.rollMessage(command.kind, command.formula);
      case "roll": {
        const { check, label } = command;
        // The dialog has the warning.
        const mustWarn = await roller.isDeadEnd(check, {});
        return mustWarn ? roller.prompt(check, { label }) : roller.roll(check, { label });
      }
    }
  });
  return false;
}

/** @param {RollRecord} record */
async function outcomeOf({ roll: { check, steps, outcome } }) {
  const isExternal = check.kind === "external";
  const total = isExternal ? await totalOf(String(check.formula), steps[0].seed) : outcome.total;
  const faces = steps.flatMap(({ dice }) => dice.map(([, face]) => face));
  return String(total ?? (faces.join(", ") || "?"));
}

/** @param {string} html */
function plainText(html) {
  const lines = html.replace(/<br\s*\/?>|<\/p>/gi, "\n");
  return new DOMParser().parseFromString(lines, "text/html").body.textContent ?? "";
}

function requireGm() {
  if (!game.user.isGM) throw new Error(text("Setup.gmOnly"));
}
