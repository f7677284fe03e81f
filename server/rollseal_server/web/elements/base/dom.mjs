/** Build elements. A string always becomes text, so nothing that a player types can be markup. */

/**
 * @typedef {Node | string | number | false | null | undefined} Child Nothing, if false or absent.
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>}
 *   Attributes A function under a name such as `onclick` is a listener.
 */

let ids = 0;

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
 * One of the kit's own elements, with its properties.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Attributes} [attributes]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function custom(tag, properties, attributes) {
  return Object.assign(h(tag, attributes), properties);
}

/**
 * Replace an element's children.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  const present = children.flat().filter((child) => child || child === 0);
  element.replaceChildren(...present.map((each) => (each instanceof Object ? each : `${each}`)));
}

/**
 * A function that makes `list` show some items. An item keeps its row for as long as it is listed,
 * so that no change takes the focus, or a press, from a button.
 * @template Item, Key
 * @param {Element} list
 * @param {(item: Item) => Key} keyOf
 * @param {(item: Item) => {element: HTMLElement, update?: (item: Item) => void}} makeRow
 * @returns {(items: Item[]) => Map<Key, {element: HTMLElement}>}
 */
export function keyedList(list, keyOf, makeRow) {
  /** @type {Map<Key, ReturnType<typeof makeRow>>} */
  let rows = new Map();
  return (items) => {
    const [before, focused] = [rows, focusIn(list)];
    rows = new Map(items.map((item) => [keyOf(item), before.get(keyOf(item)) ?? makeRow(item)]));
    for (const [key, { element }] of before) if (!rows.has(key)) element.remove();
    let next = list.firstElementChild;
    for (const item of items) {
      const { element, update } = /** @type {ReturnType<typeof makeRow>} */ (rows.get(keyOf(item)));
      update?.(item);
      if (element === next) next = element.nextElementSibling;
      else list.insertBefore(element, next);
    }
    if (!focusIn(list)) focused?.focus({ preventScroll: true });
    return rows;
  };
}

/**
 * What has the focus in the window, or the shadow tree, that a node is in.
 * @param {Node} node
 */
export function focusIn(node) {
  const { activeElement } = /** @type {Document} */ (node.getRootNode());
  const isAny = activeElement && activeElement !== node.ownerDocument?.body;
  return isAny ? /** @type {HTMLElement} */ (activeElement) : null;
}

/** An id that no other element has, even in a page with a second copy of this code. */
export function uniqueId() {
  return `rs-${++ids}-${Math.random().toString(36).slice(2, 6)}`;
}

/**
 * A name that someone chose, kept from reordering the words around it.
 * @param {string} name
 */
export function named(name) {
  return h("bdi", { class: "rs-name" }, name);
}

/**
 * A control with its caption.
 * @param {string} caption
 * @param {HTMLElement} control
 */
export function field(caption, control) {
  return h("label", { class: "rs-field" }, h("span", {}, caption), control);
}

/**
 * A checkbox with its caption.
 * @param {Child} caption
 * @param {HTMLInputElement} box
 */
export function tick(caption, box) {
  return h("label", { class: "rs-tick" }, box, caption);
}

/**
 * @param {string} caption
 * @param {HTMLElement[]} ticks
 */
export function tickGroup(caption, ticks) {
  const row = h("div", { class: "rs-inline rs-ticks" }, ticks);
  return h("fieldset", {}, h("legend", {}, caption), row);
}

/**
 * Radio buttons drawn as one strip.
 * @param {string} label What the strip is for.
 * @param {Record<string, string>} captions By value. The first is chosen to begin with.
 * @param {(value: string) => void} [onChoose]
 */
export function switcher(label, captions, onChoose) {
  const name = uniqueId();
  const options = Object.entries(captions).map(([value, caption], index) => {
    const radio = h("input", { type: "radio", name, value, checked: index === 0 });
    radio.addEventListener("input", () => onChoose?.(value));
    return h("label", {}, radio, h("span", {}, caption));
  });
  return h("div", { class: "rs-switcher", role: "radiogroup", "aria-label": label }, options);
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
