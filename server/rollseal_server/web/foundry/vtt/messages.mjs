/** Chat messages, read as posts. */

import { judge } from "../core/verdicts.mjs";
import { rollsIn } from "./claims.mjs";
import { connection } from "./world.mjs";

/** @import { Claim, Post } from "../core/world.mjs" */

/**
 * @param {ChatMessage} message
 * @returns {Post}
 */
export function postOf(message) {
  // The author sets `timestamp`, which orders the log. Foundry's server sets the other two.
  const created = message._stats?.createdTime ?? message.timestamp;
  const moved = Math.min(message.timestamp, message._stats?.modifiedTime ?? created);
  const { claims, fromModule } = cardOrRollsIn(message);
  const fromSystem = message.type !== "base" || Object.hasOwn(message.flags ?? {}, game.system.id);
  return {
    id: String(message.id),
    author: String(message.author?.id),
    byGm: !!message.author?.isGM,
    created,
    posted: Math.max(created, moved),
    visible: message.isContentVisible,
    fromPackage: fromSystem || fromModule,
    fromModule,
    claims,
  };
}

/**
 * One for each roll or card in a message, and none if it is hidden from this user.
 * @param {ChatMessage} message
 */
export async function verdictsOn(message) {
  const post = postOf(message);
  /** @param {string} [author] */
  function others(author) {
    const rest = game.messages.filter((each) => each !== message);
    return rest.filter((each) => !author || String(each.author?.id) === author).map(postOf);
  }
  return post.visible ? judge(connection, post, others) : [];
}

/**
 * @param {ChatMessage} message
 * @returns {{claims: Claim[], fromModule: boolean}}
 */
function cardOrRollsIn(message) {
  const receipt = message.flags?.rollseal?.receipt;
  return typeof receipt === "string"
    ? { claims: [{ type: "card", receipts: [receipt] }], fromModule: false }
    : rollsIn(message);
}
