/** Those who wait at the join link, for a GM to let in or turn away. */

import { h, keyedList, uniqueId } from "../base/dom.mjs";
import { actionButton, toastFailure } from "../base/feedback.mjs";
import { text, words } from "../base/words.mjs";

/** @import { Client, Newcomer } from "../../client/rollseal.mjs" */

/**
 * Keep a list of them at the end of `holder`, for as long as it has anyone in it.
 * @param {Element} holder
 * @param {Client} client A GM's.
 * @param {AbortSignal} [signal]
 */
export function showNewcomers(holder, client, signal) {
  const list = h("ul", {
    class: "rs-newcomers rs-rows rs-panel",
    "aria-label": text("Newcomer.list"),
  });
  const showRows = keyedList(
    list,
    (/** @type {Newcomer} */ { id }) => id,
    (newcomer) => ({ element: row(client, newcomer) }),
  );

  /** @param {Newcomer[]} newcomers */
  function show(newcomers) {
    showRows(newcomers);
    if (!newcomers.length) list.remove();
    else if (!list.parentElement) holder.append(list);
  }

  client.addEventListener("newcomers", (event) => show(Object(event).detail), { signal });
  client.newcomers().then(show, toastFailure(holder));
}

/** @param {string} digits */
export function digitsOf(digits) {
  return h("b", { class: "rs-digits rs-mono" }, digits);
}

/**
 * @param {Client} client
 * @param {Newcomer} newcomer
 */
function row(client, { id, name, digits }) {
  const who = h(
    "div",
    { class: "rs-grow", id: uniqueId(), role: "alert" },
    h("strong", {}, words("Newcomer.asks", { name: h("bdi", {}, name) })),
    h("small", {}, words("Newcomer.digits", { digits: digitsOf(digits) })),
  );
  const described = { "aria-describedby": who.id };
  const buttons = [
    actionButton(text("Newcomer.turnAway"), () => client.turnAway(id), described),
    actionButton(text("Newcomer.admit"), () => client.admit(id), {
      class: "rs-primary",
      ...described,
    }),
  ];
  return h("li", {}, who, h("div", { class: "rs-buttons" }, buttons));
}
