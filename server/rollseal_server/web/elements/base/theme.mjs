/** The stylesheet, and the custom properties with which a page gives it other colours. */

import { h } from "./dom.mjs";

const THEME = ["page", "panel", "ink", "muted", "accent", "on-accent", "good", "bad", "warn"]
  .concat("radius", "font")
  .map((name) => `--rollseal-${name}`);

/** @type {WeakMap<Node, HTMLLinkElement>} By document or shadow root. */
const links = new WeakMap();

/**
 * Link the stylesheet wherever an element stands, unless its page already has.
 * @param {Element} element
 */
export function ensureStyles(element) {
  const root = element.getRootNode();
  if (links.get(root)?.isConnected) return;
  if (getComputedStyle(element).getPropertyValue("--rs-accent")) return;
  const { href } = new URL("../rollseal.css", import.meta.url);
  const holder = "head" in root ? element.ownerDocument.head : /** @type {ShadowRoot} */ (root);
  const link = h("link", { rel: "stylesheet", href });
  links.set(root, link);
  holder.prepend(link);
}

/**
 * Give an element's theme to one that is outside it, such as a dialog, and so inherits nothing.
 * @param {Element} from
 * @param {HTMLElement} to
 */
export function copyTheme(from, to) {
  const style = getComputedStyle(from);
  for (const name of [...THEME, "color-scheme"]) {
    to.style.setProperty(name, style.getPropertyValue(name));
  }
}
