/** A newcomer's side of a join link: giving a name, and waiting for a GM. */

import { askedAs, join, previewJoin, RollsealError } from "../../client/rollseal.mjs";
import { fill, focusIn, h } from "../base/dom.mjs";
import { actionButton, messageOf } from "../base/feedback.mjs";
import { text, words } from "../base/words.mjs";
import { lastingStorage } from "../session/storage.mjs";
import { nameForm } from "./names.mjs";
import { digitsOf } from "./newcomers.mjs";

/** @import { JoinStatus } from "../../client/rollseal.mjs" */
/** @import { Child } from "../base/dom.mjs" */
/** @typedef {{name: string, invite: string}} KnownSeat */

/**
 * The panel in which a newcomer joins. It takes up any request that this browser has already made.
 * @param {string} link
 * @param {object} options
 * @param {(invite: string) => unknown} options.onSeated
 * @param {(table: string) => KnownSeat[]} options.seatsAt Those that this browser already has at
 *   a table of that name. A link doesn't say which table it is for, so they are only offered.
 * @param {string} [options.name] What the box holds at first.
 * @param {AbortSignal} options.signal
 */
export function joinView(link, { onSeated, seatsAt, name = "", signal }) {
  const view = h("div", { class: "rs-join rs-panel rs-stack", tabindex: -1 });
  const storage = lastingStorage();
  /** @type {JoinStatus | undefined} The request that the GM sees, until another replaces it. */
  let pending;

  /** @param {(Child | Child[])[]} content */
  function show(...content) {
    const hadFocus = view.contains(focusIn(view));
    fill(view, ...content);
    if (hadFocus) (view.querySelector("input") ?? view).focus();
  }

  function start() {
    const asked = storage && askedAs(link, storage);
    show(h("p", { class: "rs-muted" }, text("Join.opening")));
    if (asked) request(asked).catch(askName);
    else askName();
  }

  /** @param {unknown} [refusal] Of the last request. */
  async function askName(refusal) {
    try {
      const { table, mode } = await previewJoin(link, { signal });
      const captions = { label: text("Join.name"), caption: text(`Join.${mode}`), value: name };
      const known = seatsAt(table).map((seat) =>
        actionButton(text("Join.sitAs", { name: seat.name }), () => onSeated(seat.invite)),
      );
      show(
        heading(table),
        !!refusal && problem(refusal),
        known.length > 0 && h("div", { class: "rs-buttons" }, known),
        nameForm(captions, (typed) => request(typed).catch(offerFreeName)),
        h("small", {}, text("Join.about")),
      );
    } catch (error) {
      if (!signal.aborted) show(problem(refusal ?? error), actionButton(text("Join.retry"), start));
    }
  }

  /**
   * Ask for a seat, and wait for it. Only what is refused at once is thrown.
   * @param {string} typed
   */
  async function request(typed) {
    const giveUp = new AbortController();
    const either = AbortSignal.any([signal, giveUp.signal]);
    let isWaiting = false;
    name = typed;

    /** @param {JoinStatus} status */
    function onWaiting(status) {
      const { table, digits } = status;
      const facts = { name: h("strong", {}, h("bdi", {}, name)) };
      isWaiting = true;
      pending = status;
      show(
        heading(table),
        h("div", { role: "alert" }, h("p", {}, words("Join.waiting", facts)), digitsOf(digits)),
        h("p", { class: "rs-muted" }, text(storage ? "Join.comeBack" : "Join.stay")),
        actionButton(text("Join.rename"), () => giveUp.abort(), { class: "rs-quiet" }),
      );
    }

    try {
      const options = { storage, onWaiting, replaces: pending, signal: either };
      await onSeated((await join(link, name, options)).invite);
    } catch (error) {
      if (signal.aborted) return;
      if (!isWaiting) throw error;
      await askName(giveUp.signal.aborted ? null : error);
    }
  }

  /** @param {unknown} error */
  function offerFreeName(error) {
    const box = view.querySelector("input");
    const free = error instanceof RollsealError && error.suggestion;
    if (!box || !free) throw error;
    box.value = free;
    throw new RollsealError("bad_request", text("Join.taken", { name, free }));
  }

  start();
  return view;
}

/** @param {string} table */
function heading(table) {
  return h("h2", {}, words("Join.title", { table: h("bdi", {}, table) }));
}

/** @param {unknown} error */
function problem(error) {
  return h("p", { class: "rs-problem", role: "alert" }, messageOf(error));
}
