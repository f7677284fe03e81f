/** What a message leaves for its roller to fill in: `@name`, `@{attribute}` and `?{Query|default}`. */

/** @import { Typed } from "./fields.mjs" */
/**
 * @typedef {object} Variable
 * @property {string} key What its value is typed under.
 * @property {string} name What its value is sent under.
 * @property {string} spelling As the message has it.
 * @property {string} caption
 * @property {string[]} options The labels to pick from, if it is a drop-down.
 * @property {string} fallback The value that it has until another is typed.
 * @property {string} value
 * @property {string} text What it brings into the message, where there may be more of them.
 */

const MOST_VARIABLES = 100;
const ATTRIBUTE = /[@%]\{([^{}]+)\}/g;
/** A query, an attribute, or a bare name, which in a label or a comment is only a word. */
const VARIABLE = /\?\{((?:[^{}]|\{[^{}]*\})+)\}|[@%]\{([^{}]+)\}|@([\w.-]+)/g;
/** The "#" before dice is a repeat's. */
const PROSE = /(?<!\[)\[[^[\]{}]*\]|#(?!\s*[-+({[]*\d*\s?[dwk][\d%f(])[^\n;[{}]*/gi;
/** Macros escape all the signs of a query within another, but for its opening brace. */
const INNER_QUERY = /\?\{(?=[^{}|&]{1,100}&(?:amp;)*(?:#12[45]|vert|rbrace);)/g;
const NUMBER = /^\s*[-+]?[\d.]+\s*$/;

/**
 * A message's variables, in the order that they are met, with those that the values of others bring
 * in.
 * @param {string} message
 * @param {Typed} typed
 * @param {object} [settled] The data that a call has set.
 */
export function variablesIn(message, typed, settled = {}) {
  /** @type {Map<string, Variable>} */
  const found = new Map();

  /** @param {string} text */
  function search(text) {
    const spoken = text
      .replace(INNER_QUERY, "?&#123;")
      .replace(PROSE, (prose) => prose.replace(/@(?!\{)/g, ""));
    for (const [spelling, query, attribute, bare] of spoken.matchAll(VARIABLE)) {
      const variable = query
        ? queryOf(spelling, typed)
        : variableNamed(spelling, attribute ?? bare, typed);
      const { name } = variable;
      if (found.has(name) || Object.hasOwn(settled, name) || found.size >= MOST_VARIABLES) continue;
      found.set(name, variable);
      if (!bare) search(unescaped(variable.text));
    }
  }

  search(message);
  return [...found.values()];
}

/**
 * The values of variables, by name. Whether one that is left blank is needed is the server's to
 * say: a title's is not.
 * @param {Variable[]} variables
 * @returns {Record<string, number | string>}
 */
export function dataOf(variables) {
  const given = variables.filter(({ value, options }) => value || options.length);
  const data = given.map(({ name, value, options }) => {
    const isWhole = !options.length && /^[-+−]?\d{1,15}$/.test(value);
    return [name, isWhole ? Number(value.replace("−", "-")) || 0 : value];
  });
  return Object.fromEntries(data);
}

/** @param {string} key */
export function isQuery(key) {
  return key.startsWith("?{");
}

/**
 * @param {string} spelling
 * @param {string} name
 * @param {Typed} typed
 */
function variableNamed(spelling, name, typed) {
  const key = `@${name}`;
  const value = typed[key]?.trim() ?? "";
  return { key, name, spelling, caption: key, options: [], fallback: "", value, text: value };
}

/**
 * The variable that a macro's query asks for. Its key is all of the query, so that it never takes
 * the answer to another macro's query of that name.
 * @param {string} spelling
 * @param {Typed} typed
 */
function queryOf(spelling, typed) {
  let written = "";
  // The server writes out an attribute that holds text before it reads the query around it.
  const filled = spelling.slice(2, -1).replace(ATTRIBUTE, (whole, name) => {
    const value = typed[`@${name}`]?.trim();
    if (!value || NUMBER.test(value)) return whole;
    written += whole;
    return value;
  });
  const [name, ...offered] = filled.split(/\|(?![^{}]*\})/);
  const choices = new Map(offered.length > 1 ? offered.map(choiceOf) : []);
  const options = [...choices.keys()];
  const fallback = options[0] ?? offered[0]?.trim() ?? "";
  const answer = typed[spelling]?.trim();
  const value = answer && (!choices.size || choices.has(answer)) ? answer : fallback;
  const text = `${written} ${name} ${choices.get(value) ?? value}`;
  return {
    key: spelling,
    name,
    spelling,
    caption: unescaped(name),
    options,
    fallback,
    value,
    text,
  };
}

/**
 * @param {string} option `label,value`, or both in one.
 * @returns {[label: string, value: string]}
 */
function choiceOf(option) {
  const [label, ...value] = option.split(",");
  return [label.trim(), value.length ? value.join(",") : label];
}

/** @param {string} text A query within another has its signs written as HTML entities. */
function unescaped(text) {
  /** @type {Record<string, string>} */
  const signs = { amp: "&", vert: "|", comma: ",", lbrace: "{", rbrace: "}" };
  return text.replace(/&(?:#(\d{1,3})|(amp|vert|comma|[lr]brace));/g, (_, code, name) =>
    name ? signs[name] : String.fromCharCode(code),
  );
}
