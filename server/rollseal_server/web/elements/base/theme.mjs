/** The stylesheet, and the custom properties with which a page gives it other colours. */

import { h } from "./dom.mjs";

const THEME = ["page", "panel", "ink", "muted", "accent", "on-accent", "good", "bad", "warn"]
  .concat("radius", "font")
  .map((name) => `--rollseal-${name}`);

/** @type {WeakSet<Node>} */
const styled = new WeakSet();

/**
 * Link the stylesheet wherever an element stands, unless its page already has.
 * @param {Element} element
 */
export function ensureStyles(element) {
  const root = element.getRootNode();
  if (styled.has(root)) return;
  styled.add(root);
  if (getComputedStyle(element).getPropertyValue("--rs-accent")) return;
  const { href } = new URL("../rollseal.css", import.meta.url);
  const holder = "head" in root ? element.ownerDocument.head : /** @type {ShadowRoot} */ (root);
  holder.prepend(h("link", { rel: "stylesheet", href }));
}

/**
 * For what is shown outside an element, such as a dialog, and so inherits nothing from it.
 * @param {Element} from
 * @param {HTMLElement} to
 */
export function copyTheme(from, to) {
  const style = getComputedStyle(from);
  for (const name of [...THEME, "color-scheme"]) {
    to.style.setProperty(name, style.getPropertyValue(name));
  }
}
