/** JSON that every reader reads alike. Anything else could show two readers two things. */

const MAX_DEPTH = 16;
const MAX_INTEGER = 2n ** 53n;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]:]|-?\d[-+.\deE]*/g;

/**
 * @typedef {object} Json
 * @property {any} value
 * @property {boolean} isPlain It repeats no name, has no number that is too large, and is shallow.
 * @property {string[][]} decimals The names that lead to each number with a point or an exponent,
 *   since `value` can't tell 1.0 from 1.
 */

/**
 * @param {Uint8Array} bytes
 * @returns {Json | null} Null unless they are JSON, in UTF-8, with no half of a character.
 */
export function readJson(bytes) {
  let text, value;
  try {
    text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    value = JSON.parse(text);
  } catch {
    return null;
  }
  /** @type {Json} */
  const json = { value, isPlain: true, decimals: [] };
  /** @type {{names: Set<string>, name: string}[]} The objects and lists that are open. */
  const open = [];
  let string = "";
  for (const [token] of text.matchAll(TOKEN)) {
    if (token[0] === '"') {
      string = token.includes("\\") ? JSON.parse(token) : token.slice(1, -1);
      if (/\p{Surrogate}/u.test(string)) return null;
    } else if (token === "{" || token === "[") {
      json.isPlain &&= open.length < MAX_DEPTH;
      open.push({ names: new Set(), name: "" });
    } else if (token === "}" || token === "]") {
      open.pop();
    } else if (token === ":") {
      const object = open[open.length - 1];
      json.isPlain &&= !object.names.has(string);
      object.names.add((object.name = string));
    } else if (/[.eE]/.test(token)) {
      json.isPlain &&= Number.isFinite(Number(token));
      if (json.isPlain) json.decimals.push(open.map(({ name }) => name));
    } else if (token.length > 15) {
      json.isPlain &&= token.length < 20 && BigInt(token.replace("-", "")) <= MAX_INTEGER;
    }
  }
  return json;
}

/**
 * How long the object is that some text starts with, whatever follows it; 0 if it never ends.
 * @param {string} text
 */
export function lengthOfObject(text) {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "{") depth++;
    if (token === "}" && !--depth) return index + 1;
  }
  return 0;
}

/** @type {(value: unknown) => boolean} */
export const object = (value) => typeof value === "object" && !!value && !Array.isArray(value);

/**
 * A JSON value's one spelling, by RFC 8785, which is JavaScript's own with the names sorted.
 * @param {any} value
 * @returns {string}
 */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (!object(value)) return JSON.stringify(value);
  const names = Object.keys(value).sort();
  return `{${names.map((name) => `${JSON.stringify(name)}:${canonical(value[name])}`)}}`;
}

/**
 * Whether two JSON values are equal, in whatever order their fields come.
 * @param {unknown} a
 * @param {unknown} b
 */
export function same(a, b) {
  return canonical(a) === canonical(b);
}
