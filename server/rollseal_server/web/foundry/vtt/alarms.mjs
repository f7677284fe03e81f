/** What only this browser can know, said where it can't be missed. */

import { text } from "../text.mjs";
import { problem } from "../views/elements.mjs";
import { forked } from "../views/panels.mjs";
import { notify, openWindow } from "./windows.mjs";

/** These have an innocent cause more often than not, so each is said once. */
const unsaid = new Set(["elsewhere", "other_client"]);

/** @param {import("../../client/rollseal.mjs").Entry} entry */
export function testify({ seq, testimony }) {
  if (testimony?.isAlarm) {
    openWindow("Cut.alarm", problem(testimony.message));
  } else if (testimony && unsaid.delete(testimony.code)) {
    notify("warn", text("Cut.entry", { seq, message: testimony.message }));
  }
}

/** @type {import("../core/session.mjs").Listener["onFork"]} */
export function onFork(fork, cutAgain) {
  const close = openWindow(
    "Cut.fork",
    forked(fork, () => {
      close();
      cutAgain();
    }),
  );
}

/** @type {import("../core/session.mjs").Listener["onVeto"]} */
export function onVeto({ message }) {
  openWindow("Cut.veto", problem(message));
}
