/** A tabletop with Rollseal's roller and log, and a tray in which everyone's dice land. */

import { connect, RollsealError } from "rollseal";
import "rollseal/elements";
import { openTray } from "./tray.mjs";

const door = find("form");

door.addEventListener("submit", async (event) => {
  event.preventDefault();
  door.inert = true;
  try {
    await sitDown(await connect(find("input").value, { storage: localStorage }));
  } catch (error) {
    if (!(error instanceof RollsealError)) throw error;
    find("p").textContent = error.plain;
    door.inert = false;
  }
});

/** @param {import("rollseal").Client} client */
async function sitDown(client) {
  const [roller, log] = [find("rollseal-roller"), find("rollseal-log")];
  door.hidden = true;
  find("main").hidden = false;
  roller.client = log.client = client;

  if (matchMedia("(prefers-reduced-motion)").matches) return;
  const throwDice = await openTray("#tray");
  log.addEventListener("rollseal-entry", ({ detail }) => throwDice(detail.entry));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 */
function find(tag) {
  return /** @type {HTMLElementTagNameMap[Tag]} */ (document.querySelector(tag));
}
