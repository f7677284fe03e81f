/** Finding Foundry's rolls in a chat message, wherever Foundry, a system or a module keeps them. */

import { same } from "../../elements/base/values.mjs";
import { differences } from "../core/readings.mjs";
import { diceOf, internals, isSet, read, receiptsOf } from "./readings.mjs";
import { replay } from "./replays.mjs";

/** @import { RollClaim, Seal } from "../core/world.mjs" */

/** Deeper than any game system's data, and shallow enough for a hostile message. */
const MAX_DEPTH = 16;

/** @type {WeakMap<ChatMessage, {source: string[], claims: RollClaim[]}>} */
const parsed = new WeakMap();

/**
 * Read from what is stored, since a game system may be at work on this browser's copy of a roll.
 * @param {ChatMessage} message
 * @returns {{claims: RollClaim[], fromModule: boolean}} And whether a module keeps rolls in it.
 */
export function rollsIn(message) {
  const { rolls, content, system, flags } = message._source;
  const { [game.system.id]: systemFlags, ...moduleFlags } = Object(flags);
  const listed = rolls.map((roll) => (typeof roll === "string" ? roll : JSON.stringify(roll)));
  const html = content?.includes("inline-result") ? content : "";
  const inModules = embeddedIn(moduleFlags, MAX_DEPTH);
  const embedded = [...embeddedIn([system, systemFlags], MAX_DEPTH), ...inModules];
  const fromModule = inModules.length > 0;
  const source = [...listed, html, ...embedded];
  const known = parsed.get(message);
  if (known && same(known.source, source)) return { claims: known.claims, fromModule };

  const claims = [...listed, ...inlineIn(html)].flatMap((json) => claimsIn(json, false));
  // A game system often embeds the very roll that it also lists for Dice So Nice.
  for (const found of embedded.flatMap((json) => claimsIn(json, true))) {
    const claim = found.receipts.length ? found : (asCopy(found, claims) ?? found);
    if (!claims.some((other) => isSameRoll(claim, other))) claims.push(claim);
  }
  parsed.set(message, { source, claims });
  return { claims, fromModule };
}

/**
 * The claims of a roll's JSON, if it can be read. What is no roll is shown to nobody, and a hostile
 * message must not stop the reading of others.
 * @param {string} json
 * @param {boolean} isEmbedded
 */
function claimsIn(json, isEmbedded) {
  try {
    const roll = Roll.fromJSON(json);
    // A game system may keep a roll that it has yet to make.
    return isEmbedded && !internals(roll)._evaluated ? [] : claimsOf(roll, isEmbedded);
  } catch {
    return [];
  }
}

/**
 * @param {Roll.Any} roll
 * @param {boolean} isEmbedded
 * @returns {RollClaim[]} None for a roll with nothing random in it.
 */
function claimsOf(roll, isEmbedded) {
  const dice = diceOf(roll).map(receiptsOf);
  const isAllSet = diceOf(roll).every(isSet);
  const replaces = isAllSet && internals(roll).options?.rollseal?.replaces;
  // A game system may leave no dice at all in a roll that it has minimized.
  if (!dice.length && !replaces) return [];
  const seal = sealOf(roll, dice);
  const bundled = seal || replaces ? [] : bundledIn(roll);
  if (bundled.length) return bundled.flatMap((inner) => claimsOf(inner, isEmbedded));

  const ofDice = dice.flatMap(({ receipt, added, moved }) => {
    return [receipt, ...added, ...moved.map((origin) => origin.receipt)];
  });
  const all = [seal?.receipt, replaces, ...ofDice];
  return [
    {
      type: "roll",
      receipts: [...new Set(all.filter((receipt) => typeof receipt === "string"))],
      seal,
      isEmbedded,
      isSet: isAllSet,
      read: () => read(roll),
      replay: (formula, seed) => replay(roll.constructor, formula, seed),
    },
  ];
}

/**
 * @param {Roll.Any} roll
 * @param {{receipt: string | null}[]} dice
 * @returns {Seal | null}
 */
function sealOf(roll, dice) {
  const { receipt, dice: drawn, own } = internals(roll).options?.rollseal ?? {};
  if (typeof receipt !== "string") return null;
  // Rolls share options, so if the dice all name other receipts, this is another roll's seal.
  const named = dice.flatMap((die) => die.receipt ?? []);
  if (named.length && !named.includes(receipt)) return null;
  return { receipt, dice: drawn, own: Array.isArray(own) ? own : undefined };
}

/**
 * The rolls in a pool that only adds them up, as when several results are drawn from a table.
 * @param {Roll.Any} roll
 */
function bundledIn(roll) {
  const { PoolTerm } = foundry.dice.terms;
  try {
    const [pool] = roll.terms;
    if (!(pool instanceof PoolTerm) || !pool.rolls.every((each) => diceOf(each).length)) return [];
    const plain = read(Roll.fromTerms([PoolTerm.fromRolls(pool.rolls)]));
    return differences(read(roll), plain, plain.formulas[0]).length ? [] : pool.rolls;
  } catch {
    return [];
  }
}

/**
 * Release 1.0's dice carry no receipt of their own, so a copy of them is known by its faces.
 * @param {RollClaim} copy
 * @param {RollClaim[]} originals
 * @returns {RollClaim | undefined}
 */
function asCopy(copy, originals) {
  try {
    const reading = copy.read();
    const original = originals.find(({ seal, read }) => {
      const faces = seal ? read().dice.map((die) => die.faces) : [];
      return reading.dice.every((die) => faces.some((each) => same(each, die.faces)));
    });
    const receipt = original?.seal?.receipt;
    if (!receipt || !reading.dice.length) return undefined;
    const dice = reading.dice.map((die) => ({ ...die, receipt }));
    return { ...copy, receipts: [receipt], read: () => ({ ...reading, dice }) };
  } catch {
    return undefined;
  }
}

/**
 * @param {RollClaim} one
 * @param {RollClaim} other
 */
function isSameRoll(one, other) {
  try {
    const [reading, expected] = [one.read(), other.read()];
    const isAlike = !differences(reading, expected, expected.formulas[0]).length;
    return isAlike && same(one.receipts, other.receipts);
  } catch {
    return false;
  }
}

/**
 * Foundry keeps a roll such as [[1d20]] in the message's HTML.
 * @param {string} html
 */
function inlineIn(html) {
  if (!html) return [];
  const page = new DOMParser().parseFromString(html, "text/html");
  const anchors = [...page.querySelectorAll(".inline-result[data-roll]")];
  return anchors.map((anchor) => unescape(anchor.getAttribute("data-roll") ?? ""));
}

/**
 * The JSON of whatever looks like a roll in a package's data, as an object or as text.
 * @param {any} value
 * @param {number} depth
 * @returns {string[]}
 */
function embeddedIn(value, depth) {
  if (typeof value === "string")
    return value[0] === "{" && value.includes('"terms"') ? [value] : [];
  if (typeof value !== "object" || !value || !depth) return [];
  if (value.formula && Array.isArray(value.terms)) return [JSON.stringify(value)];
  return Object.values(value).flatMap((each) => embeddedIn(each, depth - 1));
}
