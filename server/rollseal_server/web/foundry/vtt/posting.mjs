/** What each entry that this user makes does to the chat, and Foundry's roll modes and speakers. */

import { rollShown } from "../../client/rollseal.mjs";
import { MAX_ACTOR, sealedPart } from "../../elements/base/values.mjs";
import { text } from "../../elements/base/words.mjs";
import { seatsOf } from "../core/seats.mjs";
import { escaped, oneLine } from "../core/strings.mjs";
import { shownAt } from "../core/steps.mjs";
import { plainReplay } from "./replays.mjs";
import { seal } from "./seals.mjs";
import { notify } from "./windows.mjs";
import { world } from "./world.mjs";

/** @import { Client, Entry, RollRecord, Visibility } from "../../client/rollseal.mjs" */
/** @typedef {"public" | "gm" | "blind" | "self"} Mode */
/** @typedef {{mode?: Mode, speaker?: ChatMessage.SpeakerData}} Posting */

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
 * Post a call or a new roll, or bring a roll's message up to date with a choice or a reveal.
 * @param {Client} client
 * @param {Entry} entry
 * @param {Posting} [posting] For a new roll. Its own visibility wins over the mode.
 * @returns {Promise<ChatMessage | undefined>}
 */
export async function publish(client, entry, { mode = modeOf(), speaker } = {}) {
  const [{ record, receipt }, shown] = [entry, rollShown(entry.record)];
  if (record?.type === "call") {
    // Its receipt has only the digest of a hidden target.
    const content = paragraph(
      text("Chat.called", { title: record.label || text("Call.untitled") }),
    );
    const flags = { rollseal: { receipt } };
    return ChatMessage.create({ speaker: { alias: game.user.name }, flags, content });
  }
  if (shown && (record?.type === "reveal" || shown.parent)) {
    const message = await cardOf(client, shown);
    if (record?.type === "reveal") await message?.update({ whisper: [], blind: false });
    // Viewers follow the ledger by themselves. This is for Dice So Nice, and for exported logs.
    else if (!message?.blind) await message?.update(shownParts(entry, message.rolls));
    return message;
  }
  if (record?.type !== "roll" && record?.type !== "sealed") return;
  if (shown?.roll.check.kind === "external") return postInterrupted(shown, receipt);
  const fitting = visibilityOf(mode) === record.visibility ? mode : record.visibility;
  return postCard(entry, fitting, speaker ?? speakerFor(shown?.actor));
}

/**
 * @param {unknown} [name] By default, the roll mode that the user has picked under the chat.
 * @returns {Mode}
 */
export function modeOf(name) {
  const setting = game.release.generation >= 14 ? "messageMode" : "rollMode";
  const mode = MODES.get(name ?? game.settings.get("core", setting));
  if (!mode) throw new Error(text("Macro.badMode", { mode: String(name) }));
  return mode;
}

/**
 * No roll is hidden from the GMs, for it could be repeated in secret.
 * @param {Mode} mode
 * @returns {Visibility}
 */
export function visibilityOf(mode) {
  return mode === "self" ? "gm" : mode;
}

/**
 * How to post another roll like the one in a message.
 * @param {ChatMessage} message
 * @returns {Posting}
 */
export function postingLike({ speaker, whisper }) {
  return { speaker, mode: `${whisper}` === game.user.id ? "self" : "gm" };
}

/** @param {ChatMessage.SpeakerData} [speaker] */
export function actorOf(speaker) {
  return speaker?.alias === game.user.name ? "" : oneLine(speaker?.alias, MAX_ACTOR);
}

/**
 * The user's token or character speaks, unless the roll is for someone else.
 * @param {string} [actor]
 * @param {ChatMessage.SpeakerData} [usual]
 * @returns {ChatMessage.SpeakerData}
 */
export function speakerFor(actor, usual = ChatMessage.getSpeaker()) {
  if (actor === undefined || actor === actorOf(usual)) return usual;
  return { scene: null, actor: null, token: null, alias: actor || game.user.name };
}

/**
 * A blind roll leaves nothing but its sealed receipt.
 * @param {Entry} entry
 * @param {Mode} mode
 * @param {ChatMessage.SpeakerData} speaker
 */
function postCard(entry, mode, speaker) {
  return ChatMessage.create({
    speaker,
    ...audienceOf(mode),
    sound: CONFIG.sounds.dice,
    flags: { rollseal: { receipt: sealedPart(entry.receipt) } },
    ...(mode === "blind" ? { content: paragraph(text("Chat.blind")) } : shownParts(entry, [])),
  });
}

/**
 * One of Foundry's own rolls, whose maker was lost in a reload. Only that knew who was to see it,
 * so it goes to the GMs alone.
 * @param {RollRecord} record
 * @param {string} receipt
 */
async function postInterrupted({ roll: { check, steps }, label }, receipt) {
  const formula = String(check.formula);
  const replayed = await plainReplay(formula, steps[0].seed);
  if (!replayed) return;
  seal(replayed.roll, { receipt, dice: replayed.drawn, own: [] });
  const message = await ChatMessage.create({
    ...audienceOf("blind"),
    flavor: paragraph([text("Chat.interrupted"), label].filter(Boolean).join(": ")),
    rolls: [JSON.stringify(replayed.roll)],
  });
  notify("info", text("Chat.sentToGms"));
  return message;
}

/** @param {Mode} mode */
function audienceOf(mode) {
  const gms = game.users.filter((user) => user.isGM).map((user) => user.id);
  const whisper = { public: [], gm: gms, blind: gms, self: [game.user.id] }[mode];
  return { whisper, blind: mode === "blind" };
}

/**
 * The message in which a roll's own roller posted its first step.
 * @param {Client} client
 * @param {RollRecord} step
 * @returns {Promise<ChatMessage | undefined>}
 */
async function cardOf(client, { seq, seat, parent }) {
  const earlier = parent && (await shownAt(client, parent));
  if (earlier) return cardOf(client, earlier.record);
  const receipt = sealedPart((await client.entry(seq))?.receipt ?? "");
  return game.messages.contents.find(({ flags, author }) => {
    const isRollers = seatsOf(world, String(author?.id)).includes(seat.id);
    return isRollers && flags?.rollseal?.receipt === receipt;
  });
}

/**
 * The server's dice go in as the kind of roll that Dice So Nice looks for in a message.
 * @param {Entry} entry
 * @param {Roll.Any[]} earlier
 */
function shownParts({ roll, detail }, earlier) {
  const drawn = roll?.steps.at(-1)?.dice ?? [];
  const added = [...new Set(drawn.map(([sides]) => sides))].map((faces) => {
    const own = drawn.filter(([sides]) => sides === faces);
    const results = own.map(([, result]) => ({ result, active: true }));
    return Roll.fromTerms([new foundry.dice.terms.Die({ number: own.length, faces, results })]);
  });
  const rolls = [...earlier, ...added].map((each) => JSON.stringify(each));
  return { content: paragraph(detail?.summary ?? ""), rolls };
}

/**
 * Foundry and its packages act on text such as `[[1d20]]`, `@UUID[…]` and `https://…`, however it
 * is escaped. An invisible word joiner keeps it text.
 * @param {string} sentence
 */
function paragraph(sentence) {
  return `<p>${escaped(sentence).replace(/\[|\/\//g, "\u2060$&")}</p>`;
}
