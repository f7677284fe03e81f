/** The table page: find an invite, connect with it, and show what its role is for. */

import "../client/elements.mjs";
import {
  connect,
  isJoinLink,
  parseInvite,
  parseJoinLink,
  writeInvite,
  writeJoinLink,
} from "../client/rollseal.mjs";
import { ask } from "../elements/base/dialogs.mjs";
import { custom, fill, h } from "../elements/base/dom.mjs";
import { copyButton, messageOf } from "../elements/base/feedback.mjs";
import { codeOf, sealedPart } from "../elements/base/values.mjs";
import { text } from "../elements/base/words.mjs";
import { TRIAL } from "../elements/seats/invites.mjs";
import { joinView } from "../elements/seats/joining.mjs";
import { sessionOf } from "../elements/session/session.mjs";
import { lastingStorage } from "../elements/session/storage.mjs";
import { hostView } from "./host.mjs";
import { showConnection, showSeated, showTitles, showWaiting, showWaysOut } from "./masthead.mjs";
import { askAboutOwn, showMyLink } from "./my-link.mjs";
import { notes } from "./notes.mjs";
import { byId } from "./parts.mjs";
import {
  forgetInvite,
  noteJoinLink,
  recognise,
  rememberedFor,
  renameSavedTable,
  savedSeats,
  saveSeat,
  setTabInvite,
  tabInvite,
  wasForgotten,
  withoutOwn,
} from "./saved-seats.mjs";
import { signInView } from "./sign-in.mjs";
import { whyRefused, whyUnreached } from "./troubles.mjs";

/** @import { HeldInvite } from "./saved-seats.mjs" */

/** How long an unused socket is kept. The server would soon refuse it, for saying nothing. */
const EARLY_SOCKET_MS = 2000;

/** Aborting this ends whatever the page is showing: its connection, or its attempts at one. */
let visit = new AbortController();
/** @type {import("../elements/session/session.mjs").Session | null} */
let session = null;

// Pasting an invite over this page's own address changes the hash, and loads nothing.
addEventListener("hashchange", arrive);
// A page that the Back button brings back has missed what other tabs did.
for (const type of ["storage", "pageshow"]) addEventListener(type, leaveIfForgotten);
const leaveButton = h("button", { class: "rs-quiet", onclick: leave }, text("Page.leave"));
showWaysOut("verify", text("Page.verifier"), leaveButton);
arrive();
setTimeout(() => takeEarlySocket()?.close(), EARLY_SOCKET_MS);

/** @returns {WebSocket | undefined} The one that `table.html` opened, to the first who asks. */
function takeEarlySocket() {
  const { earlySocket } = Object(window);
  delete Object(window).earlySocket;
  return earlySocket;
}

function arrive() {
  const { href, hash } = location;
  try {
    if (isJoinLink(href)) {
      openJoinLink(writeJoinLink(parseJoinLink(href)));
    } else if (hash.includes("=")) {
      openLink({ ...recognise(parseInvite(href)), isTrial: hash.endsWith(`&${TRIAL}`) });
    } else if (!leaveIfForgotten()) {
      const invite = tabInvite();
      if (invite) enter(invite);
      else showSignIn();
    }
  } catch (error) {
    showSignIn(messageOf(error));
  }
}

/** @param {HeldInvite} given As the user has just opened, pasted or picked it. */
async function openLink(given) {
  const signal = begin();
  const invite = await askAboutOwn(given);
  if (signal.aborted) return;
  if (invite) enter(invite);
  else showSignIn();
}

/** @param {string} joinLink */
function openJoinLink(joinLink) {
  const seats = savedSeats().filter(({ key }) => key === parseJoinLink(joinLink).key);
  const joined = seats.find((saved) => saved.joinLink === joinLink);
  if (joined) return enter(joined);

  /** @param {string} name */
  const seatsAt = (name) =>
    seats
      .filter(({ table }) => table.name === name)
      .map((saved) => ({ name: saved.seat.name, invite: writeInvite(saved) }));

  /** @param {string} given */
  function onSeated(given) {
    const invite = parseInvite(given);
    byId("title").focus();
    enter(seats.find(({ token }) => token === invite.token) ?? { ...invite, joinLink });
  }

  const view = joinView(joinLink, { onSeated, seatsAt, signal: begin() });
  noteJoinLink(joinLink);
  // It is no password, and a reload must find it.
  history.replaceState(null, "", joinLink);
  leaveButton.hidden = false;
  fill(byId("main"), h("div", { class: "column sign-in" }, view));
  view.focus();
}

/** @param {HeldInvite} accepted Any secret in it is the user's own. */
async function enter(accepted) {
  const [signal, invite] = [begin(), withoutOwn(accepted)];
  setTabInvite(accepted);
  showConnection("connecting", text("Page.connecting"));
  leaveButton.hidden = false;

  /** @param {unknown} error */
  async function fail(error) {
    if (signal.aborted) return;
    const { problem, isVoid } = await whyRefused(error, tabInvite() ?? invite);
    if (signal.aborted) return;
    if (isVoid) {
      forgetInvite(invite);
      setTabInvite(null);
    }
    const isLost = codeOf(error) === "fork" || codeOf(error) === "missing";
    // The last entry that was shown vouches for all before it.
    const latest = isLost && session?.entries.get(session.followed);
    showSignIn(problem, latest && copyButton(text("Page.lastReceipt"), sealedPart(latest.receipt)));
  }

  try {
    const client = await connectPatiently(accepted, signal);
    signal.addEventListener("abort", () => client.close());
    saveSeat(invite, client);
    client.addEventListener("status", () => {
      if (client.status === "closed") fail(client.error);
      else showSeated(client);
    });
    client.addEventListener("newcomers", (event) => showWaiting(Object(event).detail.length));
    client.addEventListener("rename", () => {
      showSeated(client);
      renameSavedTable(client);
    });
    showSeated(client);
    session = sessionOf(client, rememberedFor(client));
    const table = custom("rollseal-table", { client }, { "my-link": !!client.myLink });
    table.addEventListener("rollseal-my-link", () => showMyLink(client));
    table.addEventListener("rollseal-error", ({ detail }) => fail(detail.error));
    fill(byId("main"), notes(client, invite), client.seat ? table : hostView(client, signal));
  } catch (error) {
    fail(error);
  }
}

/**
 * @param {HeldInvite} invite
 * @param {AbortSignal} signal
 */
function connectPatiently(invite, signal) {
  /** @param {unknown} error */
  const onRetry = async (error) => {
    const waiting = text("Page.retrying", { why: await whyUnreached(error) });
    if (!signal.aborted) fill(byId("main"), h("p", { class: "column rs-empty" }, waiting));
  };
  const own = invite.isTrial ? false : "link";
  const socket = takeEarlySocket();
  return connect(invite, { storage: lastingStorage(), own, onRetry, socket, signal });
}

async function leave() {
  if (session?.rolling.isUnderWay) {
    const [question, warning] = [text("Page.leaveQuestion"), text("Page.leaveEffect")];
    if (!(await ask(document.body, question, warning, text("Page.leave")))) return;
  }
  setTabInvite(null);
  showSignIn();
}

function leaveIfForgotten() {
  if (!wasForgotten()) return false;
  setTabInvite(null);
  showSignIn(text("Page.forgotten"));
  return true;
}

/** @param {import("../elements/base/dom.mjs").Child[]} problem */
function showSignIn(...problem) {
  /** @param {HeldInvite} invite */
  function sitDown(invite) {
    byId("title").focus();
    openLink(invite);
  }

  fill(byId("main"), signInView(sitDown, begin(), problem));
  byId("main").querySelector("h2")?.focus();
}

function begin() {
  visit.abort();
  history.replaceState(null, "", location.pathname);
  [visit, session] = [new AbortController(), null];
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  fill(byId("main"));
  showTitles("Rollseal", text("Page.motto"));
  showConnection("");
  leaveButton.hidden = true;
  return visit.signal;
}
