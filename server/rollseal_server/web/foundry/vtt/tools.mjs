/** The module's windows, and the chat command that leads to them and to the game systems. */

import { isLoopback } from "../../client/rollseal.mjs";
import { text } from "../../elements/base/words.mjs";
import { commandText, parseCommand } from "../core/commands.mjs";
import { acceptInvite, acceptMyLink } from "../core/enrolment.mjs";
import { unposted } from "../core/unposted.mjs";
import { myLink, selfTestReport, setup, unpostedList } from "../views/panels.mjs";
import { listCalls, openCallForm } from "./calls.mjs";
import { prompt } from "./dialog.mjs";
import { postOf } from "./messages.mjs";
import { plainReplay } from "./replays.mjs";
import { planned, roll, rollMessage } from "./roller.mjs";
import { SelfTest } from "./selftest.mjs";
import { attempt, LoneWindow, notify, openWindow } from "./windows.mjs";
import { connection, world } from "./world.mjs";

/** @import { RollRecord } from "../../client/rollseal.mjs" */

export const setupWindow = new LoneWindow("Setup.title");

export function openSetup() {
  requireGm();
  const { session, trouble } = connection;
  const status = session
    ? text("Setup.connected", { name: session.client.table?.name ?? "", url: session.client.url })
    : (trouble ?? text("Setup.welcome"));
  const body = setup(status, async (invite) => {
    const { name, url } = await acceptInvite(world, invite);
    // The setting's own onChange is silent when the same invite is pasted in another browser.
    connection.start();
    setupWindow.close();
    notify("info", text("Setup.connected", { name, url }));
    if (isLoopback(url)) notify("warn", text("Setup.loopback", { url }));
  });
  setupWindow.open(body);
}

export function openMyLink(pasted = "") {
  const body = myLink(connection.session?.client.myLink, pasted, async (link) => {
    await acceptMyLink(connection.world, link);
    connection.start();
    close();
    notify("info", text("MyLink.taken"));
  });
  const close = openWindow("MyLink.title", body);
}

export async function openUnposted() {
  requireGm();
  const { systems } = (await connection.require()).client;
  const records = await unposted(connection, () => game.messages.contents.map(postOf));
  const rolls = records.map(async (record) => ({ record, outcome: await outcomeOf(record) }));
  openWindow("Unposted.title", unpostedList(await Promise.all(rolls), systems));
}

export async function openSelfTest() {
  requireGm();
  notify("info", text("Selftest.running"));
  openWindow("Selftest.title", selfTestReport(await new SelfTest().run()));
}

/**
 * Foundry stops at a literal false, which a promise is not, so the work is only started here.
 * @param {string} typed
 */
export function runChatCommand(typed) {
  const given = commandText(game.release.generation >= 14 ? plainText(typed) : typed);
  if (given === null) return true;
  attempt(async () => {
    const command = await parseCommand(given, async () => (await connection.require()).client);
    switch (command.type) {
      case "connect":
        return openSetup();
      case "link":
        return openMyLink(command.link);
      case "unposted":
        return openUnposted();
      case "selftest":
        return openSelfTest();
      case "calls":
        return listCalls(await connection.require());
      case "call":
        return openCallForm(command.check, command.label);
    }
    const session = await connection.require();
    if (command.type === "message") {
      const { kind, formula } = command;
      return (await rollMessage(session, kind, formula)) || prompt(session, { kind, formula }, {});
    }
    if (command.type !== "roll") return prompt(session, command.check, { label: command.label });
    const { check, label } = command;
    // The dialog has the warning.
    const go = planned(session.client, check, {}).isDeadEnd ? prompt : roll;
    return go(session, check, { label });
  });
  return false;
}

/** @param {RollRecord} record */
async function outcomeOf({ roll: { check, steps, outcome } }) {
  const isExternal = check.kind === "external";
  const result = isExternal ? await plainReplay(String(check.formula), steps[0].seed) : outcome;
  const faces = steps.flatMap(({ dice }) => dice.map(([, face]) => face));
  return String(result?.total ?? (faces.join(", ") || "?"));
}

/** @param {string} html */
function plainText(html) {
  const lines = html.replace(/<br\s*\/?>|<\/p>/gi, "\n");
  return new DOMParser().parseFromString(lines, "text/html").body.textContent ?? "";
}

function requireGm() {
  if (!game.user.isGM) throw new Error(text("Setup.gmOnly"));
}
