/** What someone without a seat sees: the seats that they have used, and a box for an invite. */

import { parseInvite, writeInvite } from "../client/rollseal.mjs";
import { field, h } from "./dom.mjs";
import { complain, confirmed, messageOf } from "./feedback.mjs";
import { rowsIn } from "./lists.mjs";
import { ROLES, toldApart, writeTitle } from "./names.mjs";
import { forgetSeat, HOME, recognise, savedSeats } from "./saved-seats.mjs";

/** @import { HeldInvite, SavedSeat } from "./saved-seats.mjs" */
/** @typedef {{saved: SavedSeat, title: import("./names.mjs").Title}} Listed */

/**
 * @param {(invite: HeldInvite) => void} enter
 * @param {AbortSignal} signal Aborts when the page moves on.
 * @param {import("./dom.mjs").Child[]} problem Why the last invite didn't work.
 */
export function door(enter, signal, problem) {
  const heading = h("h2", { tabindex: -1 }, "Take a seat");
  const alert = h("p", { class: "problem", role: "alert" }, problem);
  const list = h("ul", { class: "panel rows", "aria-label": "Your seats" });
  const show = rowsIn(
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
    const consequence =
      "Every tab of this browser leaves it, and you will need an invite to sit here again. " +
      "Your rolls stay in the ledger.";
    if (!(await confirmed("Forget this seat?", consequence, "Forget"))) return;
    forgetSeat(seat);
    refresh();
    heading.focus();
  }

  addEventListener("storage", refresh, { signal });
  refresh();
  return h(
    "div",
    { class: "column door stack" },
    heading,
    h("p", { class: "muted" }, "Every roll here is signed, and anyone can check it afterwards."),
    alert,
    list,
    inviteForm(enter, () => alert.remove()),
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
    placeholder: `${HOME}#token=…`,
  });

  /** @param {SubmitEvent} event */
  function join(event) {
    event.preventDefault();
    onTry();
    if (!pasted.value.trim()) return complain(pasted, "Paste your invite here.");
    try {
      const invite = parseInvite(pasted.value);
      // This page may only connect to its own server.
      if (invite.url === HOME) enter(recognise(invite));
      else location.assign(writeInvite(invite));
    } catch (error) {
      complain(pasted, messageOf(error));
    }
  }

  return h(
    "form",
    { class: "panel stack", novalidate: true, onsubmit: join },
    field("Invite", pasted),
    h("button", { class: "primary" }, "Join the table"),
    h(
      "small",
      {},
      "If this browser has forgotten you, the invite that you were sent still works. " +
        "Players get one from their GM, and a GM from the host's link, which ",
      h("code", {}, "rollseal serve"),
      " prints.",
    ),
  );
}

/**
 * @param {SavedSeat} saved
 * @param {(invite: HeldInvite) => void} enter
 * @param {(saved: SavedSeat) => void} forget
 */
function savedSeat(saved, enter, forget) {
  const [name, who] = [h("strong"), h("small")];
  const about = h("div", { class: "grow", id: `seat-${saved.seat.id}` }, name, who);
  const described = { "aria-describedby": about.id };

  /** @param {Listed} latest */
  function update(latest) {
    saved = latest.saved;
    writeTitle(name, latest.title);
    who.textContent = `as ${saved.seat.name}${saved.role ? ` · ${ROLES[saved.role]}` : ""}`;
  }

  const buttons = h(
    "div",
    { class: "buttons" },
    h("button", { class: "quiet", onclick: () => forget(saved), ...described }, "Forget"),
    h("button", { onclick: () => enter(saved), ...described }, "Sit down"),
  );
  return { element: h("li", {}, about, buttons), update };
}
