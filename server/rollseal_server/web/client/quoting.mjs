/** Users' text inside a sentence, which it must not be able to pass for a part of. */

import { CHARACTERS } from "./generated.mjs";

const UNSAFE = new RegExp(CHARACTERS.unsafe, "gu");
const BLANKS = new RegExp(`(?:\\p{White_Space}|${CHARACTERS.invisible}){2,}`, "gu");
const INVISIBLE = new RegExp(CHARACTERS.invisible, "gu");
const QUOTES = new RegExp(CHARACTERS.quotes, "gu");
const MERE_WORDS = /^(?!.*[dD]\p{Nd})[\p{L}\p{N} '’,!?&-]*$/u;
const LONGEST = 200;

/**
 * A name or a label on one line, in quotes if it could be taken for a part of the sentence around it.
 * @param {string} typed
 */
export function setApart(typed) {
  const text = compact(typed);
  if (MERE_WORDS.test(typed)) return text;
  const characters = [...text.replace(QUOTES, "'")];
  return `“${characters.slice(0, LONGEST).join("")}${characters.length > LONGEST ? "…" : ""}”`;
}

/**
 * What all spellings of one character's name share, whatever their case and spacing.
 * @param {string} name
 */
export function nameKey(name) {
  return compact(name.replace(INVISIBLE, "").normalize("NFKC")).toLowerCase();
}

/**
 * Text with no controls, and no run of blanks, which could push what follows it out of sight.
 * @param {string} typed
 */
function compact(typed) {
  return typed
    .replace(UNSAFE, (each) => (/\p{White_Space}/u.test(each) ? " " : "\ufffd"))
    .replace(BLANKS, " ")
    .replace(/^\p{White_Space}|\p{White_Space}$/gu, "");
}
