/** The chat command, /rollseal. */

import { text } from "../../elements/base/words.mjs";
import { checkOf, partialOf } from "../../elements/forms/fields.mjs";
import { systemNamed } from "./kinds.mjs";

/** @import { Check, Client, MacroRoll, Manifest } from "../../client/rollseal.mjs" */

/**
 * @typedef {{type: "connect" | "unposted" | "selftest" | "calls"}
 *   | {type: "link", link: string}
 *   | {type: "prompt" | "call", check?: Check, label: string}
 *   | {type: "roll", check: Check, label: string}
 *   | {type: "message", kind: string, formula: string}} Command
 */

/** A "#" in a die's label or in a name starts no comment. */
const COMMENT = /\[[^[\]]*\]|[@%?]\{(?:[^{}]|\{[^{}]*\})*\}|#(.*)/gs;

/**
 * What follows "/rollseal", or null if the line is not for us.
 * @param {string} line
 */
export function commandText(line) {
  return /^\/rollseal(?:\s+|$)(.*)/is.exec(line.trim())?.[1] ?? null;
}

/**
 * @param {string} given
 * @param {() => Promise<Client>} connected Only asked if the command needs the server.
 * @returns {Promise<Command>}
 */
export async function parseCommand(given, connected) {
  const [, asked, label] = /^(.*?)\s*(?:#\s*|$)(.*)/s.exec(given) ?? [];
  const [word, rest] = firstWord(asked);
  // Whatever follows "connect" is dropped: it may be an invite, which has no place in the chat.
  if (word === "connect" || word === "unposted" || word === "selftest" || word === "calls") {
    return { type: word };
  }
  // A link that comes without its word must not reach the server as a formula.
  const [link = ""] = /\S*[#&]token=\S*/.exec(given) ?? [];
  if (word === "link" || link) return { type: "link", link };
  if (!word) return { type: "prompt", label };
  if (word === "call" && !rest) return { type: "call", label };

  const { manifest, typed } = parseCheck(word === "call" ? rest : asked, await connected());
  if (word === "call") return { type: "call", check: partialOf(manifest, typed ?? {}), label };
  if (!typed) return { type: "prompt", check: { kind: manifest.kind }, label };
  if (!manifest.dialect) return { type: "roll", check: checkOf(manifest, typed), label };
  // In a message a "#" may be a repeat's, or label only one of its rolls.
  const formula = typed.formula + given.slice(asked.length);
  return { type: "message", kind: manifest.kind, formula };
}

/**
 * Text after a "#" labels a formula, as it does any other check in the command.
 * @param {MacroRoll} roll
 * @returns {MacroRoll}
 */
export function withCommentAsLabel(roll) {
  const whole = `${roll.check.formula}`;
  const comment = [...whole.matchAll(COMMENT)].find((found) => found[1] !== undefined);
  if (!comment) return roll;
  const check = { ...roll.check, formula: whole.slice(0, comment.index).trim() };
  return { ...roll, check, label: [roll.label, comment[1].trim()].filter(Boolean).join(": ") };
}

/**
 * A formula in the table's usual dialect, or a kind and any of its fields.
 * @param {string} asked
 * @param {Client} client
 */
function parseCheck(asked, { systems: kinds, table }) {
  const [word, rest] = firstWord(asked);
  const isName = /^(?:[a-z-]{4,}|[a-z][\w-]+(?:\.[a-z][\w-]*)+)$/.test(word);
  const isAmongWords = /\[\[|^[^=]*:/.test(rest);
  if ((!isName || isAmongWords) && !kinds.some(({ kind }) => kind === word)) {
    const usual = kinds.find(({ dialect }) => dialect && dialect === table?.dialect);
    return { manifest: usual ?? systemNamed(kinds, "formula"), typed: { formula: asked } };
  }
  const manifest = systemNamed(kinds, word);
  if (!rest) return { manifest, typed: null };
  const isFormula = word === "formula" || !!manifest.dialect;
  return { manifest, typed: isFormula ? { formula: rest } : parsePairs(manifest, rest) };
}

/** @param {string} line */
function firstWord(line) {
  const [, first, rest] = /^(\S*)\s*(.*)/s.exec(line) ?? [];
  return [first.toLowerCase(), rest];
}

/**
 * Read "skill=7 modifiers=-1, hard". The fields are named as on the command line.
 * @param {Manifest} manifest
 * @param {string} pairs
 */
function parsePairs({ kind, fields }, pairs) {
  /** @type {Map<string, string>} */
  const typed = new Map();
  for (const pair of pairs.split(/(?<![,\s])\s+(?=[\w-]+\s*=)/).filter(Boolean)) {
    const [, key = "", value] = /^([\w-]+)\s*=(.+)$/s.exec(pair) ?? [];
    const spelt = key.toLowerCase().replaceAll("_", "-");
    const field = fields.find(({ names }) => names.some((name) => name.toLowerCase() === spelt));
    if (!field) {
      const names = fields.map(({ names }) => names[0]).join(", ");
      throw new Error(text("Command.badField", { pair, kind, names }));
    }
    const [name] = field.names;
    const isList = field.type === "list" || field.type === "modifiers";
    if (typed.has(name) && !isList) throw new Error(text("Command.twice", { name }));
    typed.set(name, typed.has(name) ? `${typed.get(name)},${value}` : value);
  }
  return Object.fromEntries(typed);
}
