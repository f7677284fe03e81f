/** Foundry's windows and notifications, around elements and text that are ours. */

import { h } from "../../elements/base/dom.mjs";
import { escaped, errorText } from "../core/strings.mjs";

/** @import { Key } from "../../elements/base/words.mjs" */

const { ApplicationV2 } = foundry.applications.api;

/**
 * A bare ApplicationV2, since a DialogV2 takes its content as HTML, and closes on a failed try.
 * @param {Key} title
 * @param {HTMLElement} body
 * @param {() => void} [onClose]
 * @returns {() => void} What closes it.
 */
export function openWindow(title, body, onClose) {
  class RollsealWindow extends ApplicationV2 {
    async _renderHTML() {
      return h("div", { class: "rollseal" }, body);
    }

    /** @type {(rendered: HTMLElement, content: HTMLElement) => void} */
    _replaceHTML(rendered, content) {
      content.replaceChildren(rendered);
    }

    _onClose() {
      onClose?.();
    }
  }
  const opening = new RollsealWindow({
    classes: ["rollseal-window"],
    window: { title: `ROLLSEAL.${title}`, resizable: true },
    position: { width: 480 },
  }).render({ force: true });
  return () => void opening.then((opened) => opened.close());
}

/** A window of which there is only ever one. */
export class LoneWindow {
  /** @type {(() => void) | null} */
  #close = null;
  #title;

  /** @param {Key} title */
  constructor(title) {
    this.#title = title;
  }

  /** @param {HTMLElement} body Unused if the window is open already. */
  open(body) {
    if (this.#close) return;
    const close = openWindow(this.#title, body, () => {
      if (this.#close === close) this.#close = null;
    });
    this.#close = close;
  }

  close() {
    this.#close?.();
    this.#close = null;
  }
}

/**
 * A button among the module's settings, for GMs. Foundry wants an application to render.
 * @param {"Setup" | "Unposted" | "Selftest"} name
 * @param {string} icon
 * @param {() => unknown} open
 */
export function registerMenu(name, icon, open) {
  game.settings.registerMenu("rollseal", name.toLowerCase(), {
    name: `ROLLSEAL.${name}.title`,
    label: `ROLLSEAL.${name}.open`,
    hint: `ROLLSEAL.${name}.hint`,
    icon: `fa-solid ${icon}`,
    restricted: true,
    type: class extends ApplicationV2 {
      async render() {
        await attempt(open);
        return this;
      }
    },
  });
}

/**
 * Elements in any of Foundry's browser windows, since version 14 can detach the chat.
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
export function findEverywhere(selector) {
  const detached = Object(foundry.applications).detached?.querySelectorAll(selector) ?? [];
  return [...new Set([...document.querySelectorAll(selector), ...detached])];
}

/**
 * @param {"info" | "warn" | "error"} level
 * @param {string} sentence
 */
export function notify(level, sentence) {
  ui.notifications?.[level](escaped(`Rollseal: ${sentence}`));
}

/**
 * Do what a user asked for, and tell them if it fails.
 * @param {() => unknown} work
 */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    notify("error", errorText(error));
  }
}
