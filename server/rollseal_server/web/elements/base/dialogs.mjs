/** Dialogs, in the window and the colours of the element that opens them. */

import { focusIn, h } from "./dom.mjs";
import { guardTaps } from "./taps.mjs";
import { copyTheme, ensureStyles } from "./theme.mjs";
import { text } from "./words.mjs";

/** @import { Child } from "./dom.mjs" */

/**
 * @param {Element} from
 * @param {string} title
 * @param {Child[]} content
 */
export function showDialog(from, title, ...content) {
  const onclick = () => dialog.close();
  const close = h("button", { class: "rs-quiet", onclick }, text("Dialog.close"));
  // The browser gives the focus back to the opener, but that may have been redrawn meanwhile.
  const around = /** @type {HTMLElement | null} */ (focusIn(from)?.closest("[tabindex='-1']"));
  function onclose() {
    dialog.remove();
    if (around && !focusIn(around)) around.focus();
  }
  const dialog = h(
    "dialog",
    { class: "rollseal rs-dialog", "aria-label": title, onclose },
    h("header", {}, h("h2", {}, title), close),
    h("div", { class: "rs-stack" }, content),
  );
  copyTheme(from, dialog);
  guardTaps(dialog);
  ensureStyles(from.ownerDocument.body.appendChild(dialog));
  dialog.showModal();
  return dialog;
}

/**
 * Ask which of some things to do. The first is the one that is advised.
 * @param {Element} from
 * @param {string} question
 * @param {string} consequence
 * @param {string[]} captions
 * @returns {Promise<string>} The caption that was pressed, or nothing.
 */
export function ask(from, question, consequence, ...captions) {
  const buttons = captions.map((caption, index) => {
    const onclick = () => dialog.close(caption);
    return h("button", { class: !index && "rs-primary", onclick }, caption);
  });
  const content = [h("p", {}, consequence), h("div", { class: "rs-buttons" }, buttons)];
  const dialog = showDialog(from, question, ...content);
  dialog.querySelector("header button")?.replaceChildren(text("Dialog.cancel"));
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue));
  });
}
