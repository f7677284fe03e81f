/** Names and labels come from players, so views are built of elements, and never of HTML. */

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children.flatMap((child) => child || []));
  return made;
}

/**
 * A line of small print, if there is anything to say.
 * @param {string | null | undefined | false} sentence
 */
export function note(sentence) {
  return !!sentence && element("small", {}, sentence);
}

/** @param {string} sentence */
export function problem(sentence) {
  return element("p", { className: "rollseal-problem", role: "alert" }, sentence);
}

/**
 * A button that does one thing at a time.
 * @param {string} caption
 * @param {() => unknown} act
 */
export function button(caption, act) {
  const made = element("button", { type: "button" }, caption);
  made.onclick = async () => {
    made.disabled = true;
    try {
      await act();
    } finally {
      made.disabled = false;
    }
  };
  return made;
}

/**
 * Text to be selected and copied, since a plain http page has no clipboard.
 * @param {string} caption
 * @param {string} value
 * @param {number} rows
 */
export function copyBox(caption, value, rows) {
  const box = element("textarea", { readOnly: true, rows, value });
  box.onfocus = () => box.select();
  return element("label", {}, caption, box);
}

/**
 * For the two places where Foundry takes only HTML: a message's content, and a notification.
 * @param {string} plain
 */
export function escaped(plain) {
  return plain.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
