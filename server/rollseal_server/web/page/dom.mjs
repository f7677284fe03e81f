/** Build elements. A string always becomes text, so nothing that a player types can be markup. */

/**
 * @typedef {Node | string | number | false | null | undefined} Child Nothing, if false or absent.
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>}
 *   Attributes A function under a name such as `onclick` is a listener.
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replace an element's children.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  const present = children.flat().filter((child) => child || child === 0);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : `${child}`)));
}

/**
 * One of the elements that the page's HTML holds.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A control with its caption.
 * @param {string} caption
 * @param {HTMLElement} control
 */
export function field(caption, control) {
  return h("label", { class: "field" }, h("span", {}, caption), control);
}

/**
 * Radio buttons drawn as one strip.
 * @param {string} name What the strip is for.
 * @param {Record<string, string>} captions By value. The first is chosen to begin with.
 * @param {(value: string) => void} onChoose
 */
export function switcher(name, captions, onChoose) {
  const options = Object.entries(captions).map(([value, caption], index) => {
    const radio = h("input", { type: "radio", name, value, checked: index === 0 });
    radio.addEventListener("input", () => onChoose(value));
    return h("label", {}, radio, h("span", {}, caption));
  });
  return h("div", { class: "switcher", role: "radiogroup", "aria-label": name }, options);
}

/**
 * @param {HTMLElement} strip A `switcher`, which keeps its choice if it has no such value.
 * @param {string} value
 */
export function switchTo(strip, value) {
  for (const radio of strip.querySelectorAll("input")) radio.checked ||= radio.value === value;
}

/**
 * @template {Element} Built
 * @param {Built} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value || value === 0 || value === "") element.setAttribute(name, `${value}`);
  }
  fill(element, ...children);
  return element;
}
