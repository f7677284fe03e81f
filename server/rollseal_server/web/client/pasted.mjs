/** Free a receipt or a link from the spaces, fences and words around it. Nothing is mended. */

import { fromBase64 } from "./bytes.mjs";
import { lengthOfObject } from "./plain-json.mjs";

/** `{"alg"`, in base64. */
export const RECEIPT_START = "eyJhbGci";
/** What chat programs and mail write for a character that means something to them. */
export const ESCAPE = /\\[_~.&#-]|&amp;/;
export const ESCAPED =
  "a chat or mail program has put backslashes or &amp; in it. " +
  "Copy it from where it was made, and send it in a code block";

const FENCE = /(?:```|~~~)+(?:[A-Za-z0-9]{1,12}(?=\s))?/g;
const SPACE = /[\s>\u00ad\u200b-\u200d\u2060\ufeff]/g;
const QUOTES = `"'\`“”‘’«»<().,`;
const START = new RegExp([...RECEIPT_START].join(" *"));
/** A receipt with spaces in it, which ends with its signature's fixed length; or a part of one. */
const WRAPPED = /^([\w -]+\.[\w -]+\.(?: *[\w-]){86})(?![\w-])(?: *~([\w -]*))?|^([\w .~-]+)/;

/**
 * The text without its code fence, quotes, line breaks and closing full stop.
 * @param {string} pasted
 */
export function tidy(pasted) {
  const text = spaced(pasted).replaceAll(" ", "");
  let [start, end] = [0, text.length];
  while (start < end && QUOTES.includes(text[start])) start++;
  while (start < end && QUOTES.includes(text[end - 1])) end--;
  return text.slice(start, end);
}

/**
 * The one receipt in some text, such as a message, a link or JSON; or else all of the text.
 * @param {string} pasted
 */
export function unwrap(pasted) {
  const words = spaced(pasted).replaceAll("%7E", "~"); // As a link may spell it.
  const [text, start] = [tidy(words), words.search(START)];
  if (start < 0) return text;
  const [, signed, opening, part] = WRAPPED.exec(words.slice(start)) ?? [];
  const ending = opening === undefined ? "" : `~${openingAlone(tidy(opening))}`;
  const receipt = tidy(signed ?? part) + ending;
  const rest = text.split(receipt).slice(1).join("");
  return rest.includes(RECEIPT_START) || /^\\[_~.-]/.test(rest) ? text : receipt;
}

/**
 * An opening, without any words that were run on to it. It is JSON, and ends where that does.
 * @param {string} text
 */
function openingAlone(text) {
  const bytes = fromBase64(text.padEnd(Math.ceil(text.length / 4) * 4, "A"));
  const size = lengthOfObject(new TextDecoder("latin1").decode(bytes));
  return size ? text.slice(0, Math.ceil((size * 4) / 3)) : text;
}

/** @param {string} pasted */
function spaced(pasted) {
  return pasted.replace(FENCE, " ").replace(SPACE, " ");
}
