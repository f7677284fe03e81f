/** What someone without a seat sees: the seats that they have used, and the ways to get one. */

import {
  isJoinLink,
  parseInvite,
  parseJoinLink,
  writeInvite,
  writeJoinLink,
} from "../client/rollseal.mjs";
import { ask } from "../elements/base/dialogs.mjs";
import { field, h, keyedList } from "../elements/base/dom.mjs";
import { actionButton, complain, messageOf, sendingForm } from "../elements/base/feedback.mjs";
import { text, words } from "../elements/base/words.mjs";
import { communityPanel } from "./community.mjs";
import { dismissButton } from "./notes.mjs";
import {
  forgetSeat,
  HOME,
  noteJoinLink,
  openRequest,
  recognise,
  savedSeats,
} from "./saved-seats.mjs";
import { toldApart, writeTitle } from "./titles.mjs";

/** @import { HeldInvite, SavedSeat } from "./saved-seats.mjs" */
/** @typedef {{saved: SavedSeat, title: import("./titles.mjs").Title}} Listed */

/**
 * @param {(invite: HeldInvite) => void} enter
 * @param {AbortSignal} signal Aborts when the page moves on.
 * @param {import("../elements/base/dom.mjs").Child[]} problem Why the last invite didn't work.
 */
export function signInView(enter, signal, problem) {
  const heading = h("h2", { tabindex: -1 }, text("SignIn.title"));
  const alert = h("p", { class: "rs-problem", role: "alert" }, problem);
  const list = h("ul", { class: "rs-panel rs-rows", "aria-label": text("SignIn.seats") });
  const show = keyedList(
    list,
    (/** @type {Listed} */ { saved }) => saved.seat.id,
    ({ saved }) => savedSeat(saved, enter, forget),
  );

  function refresh() {
    const seats = savedSeats();
    const titles = toldApart(seats.map(({ table }) => table));
    show(seats.map((saved, index) => ({ saved, title: titles[index] })));
  }

  /** @param {SavedSeat} saved */
  async function forget({ seat }) {
    const consequence = text("SignIn.forgetEffect");
    if (!(await ask(list, text("SignIn.forgetQuestion"), consequence, text("SignIn.forget"))))
      return;
    forgetSeat(seat);
    refresh();
    heading.focus();
  }

  addEventListener("storage", refresh, { signal });
  refresh();
  communityPanel(enter, signal).then((panel) => panel && list.after(panel));
  return h(
    "div",
    { class: "column sign-in rs-stack" },
    heading,
    h("p", { class: "rs-muted" }, text("SignIn.about")),
    alert,
    requestNote(),
    list,
    inviteForm(enter, () => alert.remove()),
  );
}

function requestNote() {
  const request = openRequest();
  if (!request) return null;
  return h(
    "div",
    { class: "rs-panel rs-toolbar" },
    h("p", {}, words("SignIn.asked", { name: h("bdi", {}, request.name) })),
    h("a", { class: "rs-button", href: request.link }, text("SignIn.resume")),
    // A link that was replaced, or whose table was deleted, never gives an answer.
    dismissButton(() => noteJoinLink(null)),
  );
}

/**
 * @param {(invite: HeldInvite) => void} enter
 * @param {() => void} onTry
 */
function inviteForm(enter, onTry) {
  const pasted = h("input", {
    required: true,
    autocomplete: "off",
    spellcheck: "false",
    placeholder: `${HOME}#join=…`,
  });

  function join() {
    onTry();
    if (!pasted.value.trim()) return complain(pasted, text("SignIn.blank"));
    try {
      if (isJoinLink(pasted.value))
        return location.assign(writeJoinLink(parseJoinLink(pasted.value)));
      const invite = parseInvite(pasted.value);
      // This page may only connect to its own server.
      if (invite.url === HOME) enter(recognise(invite));
      else location.assign(writeInvite(invite));
    } catch (error) {
      complain(pasted, messageOf(error));
    }
  }

  const button = h("button", { class: "rs-primary" }, text("SignIn.join"));
  const help = h("small", {}, text("SignIn.help"));
  const form = sendingForm(button, join, field(text("SignIn.invite"), pasted), button, help);
  return h("div", { class: "rs-panel" }, form);
}

/**
 * @param {SavedSeat} saved
 * @param {(invite: HeldInvite) => void} enter
 * @param {(saved: SavedSeat) => void} forget
 */
function savedSeat(saved, enter, forget) {
  const [name, who] = [h("strong"), h("small")];
  const about = h("div", { class: "rs-grow", id: `seat-${saved.seat.id}` }, name, who);
  const described = { "aria-describedby": about.id };

  /** @param {Listed} latest */
  function update(latest) {
    saved = latest.saved;
    writeTitle(name, latest.title);
    const role = saved.role ? ` · ${text(`Role.${saved.role}`)}` : "";
    who.textContent = text("SignIn.as", { name: saved.seat.name }) + role;
  }

  const buttons = h(
    "div",
    { class: "rs-buttons" },
    actionButton(text("SignIn.forget"), () => forget(saved), { class: "rs-quiet", ...described }),
    h("button", { onclick: () => enter(saved), ...described }, text("SignIn.sit")),
  );
  return { element: h("li", {}, about, buttons), update };
}
