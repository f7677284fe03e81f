/** How an element answers what someone did: announcements, toasts, complaints and busy buttons. */

import { RollsealError } from "../../client/rollseal.mjs";
import { h, uniqueId } from "./dom.mjs";
import { copyTheme, ensureStyles } from "./theme.mjs";
import { codeOf } from "./values.mjs";
import { text } from "./words.mjs";

/** @import { Attributes, Child } from "./dom.mjs" */

const LINGER_MS = 6000;

/** @type {WeakMap<Document, {toast: HTMLElement, announcer: HTMLElement}>} */
const regions = new WeakMap();
/** Aborting this takes the complaint away. There is one at a time. */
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
 * A page's regions for toasts and announcements. Call it early: a screen reader follows only those
 * that were there before their words.
 * @param {Document} page
 */
export function prepareForNotices(page) {
  let found = regions.get(page);
  if (!found?.toast.isConnected) {
    const toast = h("div", { class: "rollseal rs-toast", role: "status" });
    const announcer = h("div", { class: "rollseal rs-announcer", "aria-live": "polite" });
    regions.set(page, (found = { toast, announcer }));
    page.body.append(toast, announcer);
    ensureStyles(toast);
  }
  return found;
}

/**
 * Say something to screen readers alone.
 * @param {Element} from
 * @param {string} words
 */
export function announce(from, words) {
  const line = prepareForNotices(from.ownerDocument).announcer.appendChild(h("p", {}, words));
  setTimeout(() => line.remove(), LINGER_MS);
}

/**
 * @param {Element} from
 * @param {string} words
 */
export function toast(from, words) {
  const [region, line] = [prepareForNotices(from.ownerDocument).toast, h("p", {}, words)];
  if (from.isConnected) copyTheme(from, region);
  region.replaceChildren(line);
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
 * A handler for work that nobody asked for, which says nothing if the client was only closed.
 * @param {Element} from
 */
export function toastFailure(from) {
  return (/** @type {unknown} */ error) => {
    if (codeOf(error) !== "closed" && from.isConnected) toast(from, messageOf(error));
  };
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
  const problem = h("p", { class: "rs-problem", id: uniqueId(), role: "alert" }, ...words);
  const described = control.getAttribute("aria-describedby") ?? "";
  complaining.abort();
  const { signal } = (complaining = new AbortController());
  signal.addEventListener("abort", () => {
    problem.remove();
    control.removeAttribute("aria-invalid");
    control.setAttribute("aria-describedby", described);
  });
  for (const type of ["input", "submit"]) {
    control
      .closest("form")
      ?.addEventListener(type, () => complaining.abort(), { signal, capture: true });
  }
  if (!control.matches("button")) control.setAttribute("aria-invalid", "true");
  control.setAttribute("aria-describedby", problem.id);
  control.closest("details")?.setAttribute("open", "");
  const row = control.closest(".rs-fields, .rs-inline") ?? control.closest(".rs-field, .rs-go");
  (row ?? control).after(problem);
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
 * A form that `button` sends. It names its own faults, in the words of the table.
 * @param {HTMLElement} button
 * @param {() => unknown} work
 * @param {(Child | Child[])[]} children
 */
export function sendingForm(button, work, ...children) {
  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    submitting(button, work);
  }
  return h("form", { class: "rs-stack", novalidate: true, onsubmit }, ...children);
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
    toast(control, messageOf(error));
  } finally {
    control.removeAttribute("aria-busy");
  }
}

/**
 * @param {string} caption
 * @param {() => unknown} work
 * @param {Attributes} [attributes]
 */
export function actionButton(caption, work, attributes = {}) {
  const button = h("button", { type: "button", ...attributes }, caption);
  button.addEventListener("click", () => whileBusy(button, work));
  return button;
}

/**
 * @param {string} caption
 * @param {string} copied
 * @param {Attributes} [attributes]
 */
export function copyButton(caption, copied, attributes = {}) {
  const button = h("button", { type: "button", "aria-live": "polite", ...attributes }, caption);
  button.addEventListener("click", async () => {
    const isDone = await copy(copied, button);
    button.textContent = text(isDone ? "Copy.done" : "Copy.refused");
    setTimeout(() => (button.textContent = caption), LINGER_MS / 3);
  });
  return button;
}

/**
 * @param {string} copied
 * @param {HTMLElement} button
 */
async function copy(copied, button) {
  const page = button.ownerDocument;
  try {
    await (page.defaultView ?? window).navigator.clipboard.writeText(copied);
    return true;
  } catch {
    // A plain http page has no `navigator.clipboard`, but may still copy a selection.
    const holder = h("textarea", { class: "rs-unseen", readonly: true }, copied);
    button.after(holder);
    holder.select();
    const isDone = page.execCommand("copy");
    holder.remove();
    button.focus();
    return isDone;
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
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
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
