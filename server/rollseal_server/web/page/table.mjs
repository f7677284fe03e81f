/** The table page: find an invite, connect with it, and show what its role is for. */

import { connect, parseInvite, RollsealError } from "../client/rollseal.mjs";
import { byId, fill, h } from "./dom.mjs";
import { door } from "./sign-in.mjs";
import { confirmed, copyButton, messageOf } from "./feedback.mjs";
import { hostView } from "./host.mjs";
import { showConnecting, showNobody, showSeated } from "./masthead.mjs";
import { notes } from "./notes.mjs";
import { hasRollUnderWay } from "./roller.mjs";
import { room } from "./room.mjs";
import {
  forgetInvite,
  lastingStorage,
  recognise,
  renameSavedTable,
  saveSeat,
  setTabInvite,
  tabInvite,
  TRIAL,
  wasForgotten,
} from "./saved-seats.mjs";
import { whyRefused, whyUnreached } from "./troubles.mjs";

/** @import { Entry } from "../client/rollseal.mjs" */
/** @import { HeldInvite } from "./saved-seats.mjs" */

/** Ends whatever the page is showing: its connection, or its attempts at one. */
let visit = new AbortController();

// Pasting an invite over this page's own address changes the hash, and loads nothing.
addEventListener("hashchange", arrive);
// A page that the Back button brings back has missed what other tabs did.
for (const type of ["storage", "pageshow"]) addEventListener(type, leaveIfForgotten);
byId("leave").addEventListener("click", leave);
arrive();

function arrive() {
  const { href, hash } = location;
  history.replaceState(null, "", location.pathname);
  try {
    if (hash.includes("=")) {
      enter({ ...recognise(parseInvite(href)), isTrial: hash.endsWith(`&${TRIAL}`) });
    } else if (!leaveIfForgotten()) {
      const invite = tabInvite();
      if (invite) enter(invite);
      else showDoor();
    }
  } catch (error) {
    showDoor(messageOf(error));
  }
}

/** @param {HeldInvite} invite */
async function enter(invite) {
  const signal = begin();
  setTabInvite(invite);
  showConnecting();
  /** The receipt of the last entry shown, which vouches for all before it. */
  let latest = "";

  /** @param {unknown} error */
  async function fail(error) {
    if (signal.aborted) return;
    const { problem, isVoid } = await whyRefused(error, tabInvite() ?? invite);
    if (signal.aborted) return;
    if (isVoid) {
      forgetInvite(invite);
      setTabInvite(null);
    }
    const isLost = error instanceof RollsealError && ["fork", "missing"].includes(error.code);
    showDoor(problem, isLost && latest && copyButton("Copy the last receipt seen", latest));
  }

  try {
    const client = await connectPatiently(invite, signal);
    signal.addEventListener("abort", () => client.close());
    saveSeat(invite, client);
    client.addEventListener("status", () => {
      if (client.status === "closed") fail(client.error);
      else showSeated(client);
    });
    client.addEventListener("rename", () => {
      showSeated(client);
      renameSavedTable(client);
    });
    showSeated(client);
    const keep = (/** @type {Entry} */ { receipt }) => ([latest] = receipt.split("~"));
    const view = client.table ? room(client, fail, keep) : await hostView(client);
    if (!signal.aborted) fill(byId("main"), notes(client, invite), view);
  } catch (error) {
    fail(error);
  }
}

/**
 * @param {HeldInvite} invite
 * @param {AbortSignal} signal
 */
function connectPatiently(invite, signal) {
  /** @param {RollsealError} error */
  const onRetry = async (error) => {
    const waiting = `${await whyUnreached(error)} This page keeps trying.`;
    if (!signal.aborted) fill(byId("main"), h("p", { class: "column empty" }, waiting));
  };
  return connect(invite, { storage: lastingStorage(), onRetry, signal });
}

async function leave() {
  const warning =
    "The server has not answered yet. The roll waits until you sit down again in this tab.";
  if (hasRollUnderWay() && !(await confirmed("Leave with a roll under way?", warning, "Leave"))) {
    return;
  }
  setTabInvite(null);
  showDoor();
}

function leaveIfForgotten() {
  if (!wasForgotten()) return false;
  setTabInvite(null);
  showDoor("That seat was forgotten or revoked in another tab.");
  return true;
}

/** @param {import("./dom.mjs").Child[]} problem */
function showDoor(...problem) {
  /** @param {HeldInvite} invite */
  function sitDown(invite) {
    enter(invite);
    byId("title").focus();
  }

  fill(byId("main"), door(sitDown, begin(), problem));
  byId("main").querySelector("h2")?.focus();
}

function begin() {
  visit.abort();
  visit = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  fill(byId("main"));
  showNobody();
  return visit.signal;
}
