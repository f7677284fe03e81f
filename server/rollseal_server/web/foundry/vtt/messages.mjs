/** Chat messages, read as posts and written as cards. */

import { judge } from "../core/verdicts.mjs";
import { sealedPart } from "../core/world.mjs";
import { text } from "../text.mjs";
import { escaped } from "../views/elements.mjs";
import { rollClaims } from "./claims.mjs";

/** @import { Entry } from "../../client/rollseal.mjs" */
/** @import { Session } from "../core/session.mjs" */
/** @import { Claim, Drawn, Post } from "../core/world.mjs" */
/** @typedef {"public" | "gm" | "blind" | "self"} Mode */

/** @type {Map<unknown, Mode>} Foundry 14's names for the roll modes, and then 13's. */
const MODES = new Map([
  ["public", "public"],
  ["ic", "public"],
  ["gm", "gm"],
  ["blind", "blind"],
  ["self", "self"],
  ["publicroll", "public"],
  ["gmroll", "gm"],
  ["blindroll", "blind"],
  ["selfroll", "self"],
]);

/**
 * @param {unknown} [name] By default, the roll mode that the user has picked under the chat.
 * @returns {Mode}
 */
export function modeOf(name) {
  const setting = game.release.generation >= 14 ? "messageMode" : "rollMode";
  const mode = MODES.get(name ?? game.settings.get("core", setting));
  if (!mode) throw new Error(text("Card.badMode", { mode: String(name) }));
  return mode;
}

/**
 * @param {ChatMessage} message
 * @returns {Post}
 */
export function postOf(message) {
  // The author sets `timestamp`, which orders the log. Foundry's server sets the other two.
  const created = message._stats?.createdTime ?? message.timestamp;
  const moved = Math.min(message.timestamp, message._stats?.modifiedTime ?? created);
  return {
    id: String(message.id),
    author: String(message.author?.id),
    isGms: !!message.author?.isGM,
    created,
    posted: Math.max(created, moved),
    visible: message.isContentVisible,
    fromSystem: message.type !== "base" || Object.hasOwn(message.flags ?? {}, game.system.id),
    claims: claimsOf(message),
  };
}

/**
 * One for each roll or card in a message, and none if it is hidden from this user.
 * @param {Session} session
 * @param {ChatMessage} message
 */
export async function verdictsOn(session, message) {
  const post = postOf(message);
  const others = () => game.messages.filter((m) => m !== message && m.author === message.author);
  return post.visible ? judge(session, post, () => others().map(postOf)) : [];
}

/**
 * Post a roll that the server resolved. A blind one leaves nothing but its sealed receipt.
 * @param {Entry} entry
 * @param {Mode} mode
 * @param {ChatMessage.SpeakerData} speaker
 */
export async function postCard(entry, mode, speaker) {
  const gms = game.users.filter((user) => user.isGM).map((user) => user.id);
  return ChatMessage.create({
    speaker,
    whisper: { public: [], gm: gms, blind: gms, self: [game.user.id] }[mode],
    blind: mode === "blind",
    sound: CONFIG.sounds.dice,
    flags: { rollseal: { receipt: sealedPart(entry.receipt) } },
    ...(mode === "blind" ? { content: paragraph(text("Card.blind")) } : shownParts(entry, [])),
  });
}

/**
 * Post a call for everyone. Its receipt has only the digest of a hidden target.
 * @param {Entry} entry
 * @param {string} title
 */
export async function postCall(entry, title) {
  return ChatMessage.create({
    speaker: { alias: game.user.name },
    flags: { rollseal: { receipt: entry.receipt } },
    content: paragraph(text("Call.posted", { title })),
  });
}

/**
 * Viewers follow the ledger by themselves. This is for Dice So Nice, and for exported logs.
 * @param {ChatMessage} message
 * @param {Entry} entry
 */
export async function continueCard(message, entry) {
  if (!message.blind) await message.update(shownParts(entry, message.rolls));
}

/**
 * @param {Entry} entry
 * @param {Roll.Any[]} earlier
 */
function shownParts({ roll, detail }, earlier) {
  const rolls = [...earlier, ...rollsOf(roll?.steps.at(-1)?.dice ?? [])];
  return {
    content: paragraph(detail?.summary ?? ""),
    rolls: rolls.map((each) => JSON.stringify(each)),
  };
}

/**
 * Dice that the server drew, as the kind of roll that Dice So Nice looks for in a message.
 * @param {Drawn} drawn
 */
function rollsOf(drawn) {
  return [...new Set(drawn.map(([sides]) => sides))].map((faces) => {
    const own = drawn.filter(([sides]) => sides === faces);
    const results = own.map(([, result]) => ({ result, active: true }));
    return Roll.fromTerms([new foundry.dice.terms.Die({ number: own.length, faces, results })]);
  });
}

/** @param {string} sentence */
function paragraph(sentence) {
  return `<p>${escaped(sentence)}</p>`;
}

/**
 * @param {ChatMessage} message
 * @returns {Claim[]}
 */
function claimsOf(message) {
  const receipt = message.flags?.rollseal?.receipt;
  return typeof receipt === "string"
    ? [{ type: "card", receipts: [receipt] }]
    : rollClaims(message);
}
