/** How the pages answer what someone did: announcements, toasts, dialogs and the clipboard. */

import { RollsealError } from "../client/rollseal.mjs";
import { byId, h } from "./dom.mjs";

/** @import { Child } from "./dom.mjs" */

const LINGER_MS = 6000;

/** Takes the complaint away. There is one at a time. */
let complaining = new AbortController();

/** A refusal that one of a form's controls is to blame for. */
export class FieldError extends RollsealError {
  /**
   * @param {HTMLElement} control
   * @param {string} message
   * @param {HTMLElement | null} [excerpt] Shows where in the control's text the fault is.
   */
  constructor(control, message, excerpt = null) {
    super("bad_request", message);
    this.control = control;
    this.excerpt = excerpt;
  }
}

/**
 * Say something to screen readers alone.
 * @param {string} text
 */
export function announce(text) {
  const line = byId("announcer").appendChild(h("p", {}, text));
  setTimeout(() => line.remove(), LINGER_MS);
}

/** @param {string} text */
export function toast(text) {
  const line = h("p", {}, text);
  byId("toast").replaceChildren(line);
  setTimeout(() => line.remove(), LINGER_MS);
}

/**
 * A refusal in a player's words. Anything else is a bug, and is thrown on.
 * @param {unknown} error
 */
export function messageOf(error) {
  if (error instanceof RollsealError) return error.plain;
  throw error;
}

/**
 * A refusal's words, and any excerpt that goes with them.
 * @param {unknown} error
 */
export function explain(error) {
  return [messageOf(error), error instanceof FieldError && error.excerpt];
}

/**
 * Say what is wrong beside the control that is at fault, until its form is edited or sent again.
 * @param {HTMLElement} control
 * @param {(Child | Child[])[]} words
 */
export function complain(control, ...words) {
  const problem = h("p", { class: "problem", id: "complaint", role: "alert" }, ...words);
  complaining.abort();
  const { signal } = (complaining = new AbortController());
  signal.addEventListener("abort", () => {
    problem.remove();
    for (const name of ["aria-invalid", "aria-describedby"]) control.removeAttribute(name);
  });
  for (const type of ["input", "submit"]) {
    control
      .closest("form")
      ?.addEventListener(type, () => complaining.abort(), { signal, capture: true });
  }
  if (!control.matches("button")) control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-describedby", problem.id);
  control.closest("details")?.setAttribute("open", "");
  (control.closest(".fields") ?? control.closest(".inline, .field") ?? control).after(problem);
  control.focus({ preventScroll: true });
  for (const each of [problem, control]) each.scrollIntoView({ block: "nearest" });
}

/**
 * Do a form's work, and show a refusal at the field to blame, or else at the form's button.
 * @param {HTMLElement} button
 * @param {() => unknown} work
 */
export function submitting(button, work) {
  return whileBusy(button, async () => {
    try {
      await work();
    } catch (error) {
      complain(error instanceof FieldError ? error.control : button, explain(error));
    }
  });
}

/**
 * Do some work unless `control` is already at it, and show a refusal as a toast.
 * The control is not disabled meanwhile, which would take the keyboard's focus away.
 * @param {Element} control
 * @param {() => unknown} work
 */
export async function whileBusy(control, work) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    toast(messageOf(error));
  } finally {
    control.removeAttribute("aria-busy");
  }
}

/**
 * @param {string} caption
 * @param {() => unknown} work
 * @param {import("./dom.mjs").Attributes} [attributes]
 */
export function actionButton(caption, work, attributes = {}) {
  const button = h("button", { type: "button", ...attributes }, caption);
  button.addEventListener("click", () => whileBusy(button, work));
  return button;
}

/**
 * @param {string} caption
 * @param {string} text
 * @param {import("./dom.mjs").Attributes} [attributes]
 */
export function copyButton(caption, text, attributes = {}) {
  const button = h("button", { type: "button", ...attributes }, caption);
  button.addEventListener("click", async () => {
    button.textContent = (await copy(text, button)) ? "Copied" : "The browser refused to copy";
    setTimeout(() => (button.textContent = caption), LINGER_MS / 3);
  });
  button.setAttribute("aria-live", "polite");
  return button;
}

/**
 * @param {string} title
 * @param {Child[]} content
 */
export function showDialog(title, ...content) {
  const close = h("button", { class: "quiet", onclick: () => dialog.close() }, "Close");
  // The browser gives the focus back to the opener, but that may have been redrawn meanwhile.
  const around = document.activeElement?.closest("[tabindex='-1']");
  function onclose() {
    dialog.remove();
    if (document.activeElement === document.body && around instanceof HTMLElement) around.focus();
  }
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose },
    h("header", {}, h("h2", {}, title), close),
    h("div", { class: "stack" }, content),
  );
  document.body.appendChild(dialog).showModal();
  return dialog;
}

/**
 * Ask before something that can't be undone.
 * @param {string} question
 * @param {string} consequence
 * @param {string} caption The caption of the button that goes ahead.
 * @returns {Promise<boolean>}
 */
export function confirmed(question, consequence, caption) {
  const proceed = h("button", { class: "primary", onclick: () => dialog.close(caption) }, caption);
  const dialog = showDialog(question, h("p", {}, consequence), proceed);
  dialog.classList.add("brief");
  dialog.querySelector("header button")?.replaceChildren("Cancel");
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === caption));
  });
}

/**
 * @param {string} text
 * @param {HTMLElement} button
 */
async function copy(text, button) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A plain http page has no `navigator.clipboard`, but may still copy a selection.
    const holder = h("textarea", { class: "unseen", readonly: true }, text);
    button.after(holder);
    holder.select();
    const copied = document.execCommand("copy");
    holder.remove();
    button.focus();
    return copied;
  }
}

/**
 * A function to call at each keystroke. It has `update` fill `element` once the typing pauses,
 * and aborts the update before.
 * @param {Element} element
 * @param {(signal: AbortSignal) => Promise<void>} update
 */
export function afterTyping(element, update, pauseMs = 200) {
  let updating = new AbortController();
  let timer = 0;
  return () => {
    updating.abort();
    const { signal } = (updating = new AbortController());
    element.setAttribute("aria-busy", "true");
    clearTimeout(timer);
    timer = setTimeout(async () => {
      await update(signal);
      if (!signal.aborted) element.removeAttribute("aria-busy");
    }, pauseMs);
  };
}
