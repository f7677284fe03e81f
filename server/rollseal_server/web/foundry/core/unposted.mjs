/** Nothing stops someone rolling ten times and posting the best, but the ledger shows it. */

import { sealedPart } from "../../elements/base/values.mjs";
import { seatsOf } from "./seats.mjs";
import { shownAt } from "./steps.mjs";
import { judge, MAX_DELAY_MS } from "./verdicts.mjs";

/** @import { RollRecord } from "../../client/rollseal.mjs" */
/** @import { Connection } from "./connection.mjs" */
/** @import { Post } from "./world.mjs" */

export const HOURS = 24;
export const ENTRIES = 2000;

/**
 * The recent rolls that this user is shown in no message of their roller's or a package's.
 * @param {Connection} connection
 * @param {() => Post[]} posts
 * @returns {Promise<RollRecord[]>} Oldest first.
 */
export async function unposted(connection, posts) {
  const { client } = await connection.require();
  const [last, first] = [client.head.seq, Math.max(client.head.seq - ENTRIES, 0) + 1];
  await client.readFrom(first);
  /** @type {Map<string, Post[]>} The messages that use each receipt. */
  const uses = new Map();
  for (const post of posts().filter(({ visible }) => visible)) {
    for (const sealed of post.claims.flatMap(({ receipts }) => receipts.map(sealedPart))) {
      uses.set(sealed, [...(uses.get(sealed) ?? []), post]);
    }
  }
  /** @type {Map<Post, number[]>} */
  const shown = new Map();
  const since = Date.now() - HOURS * 3_600_000;
  const found = [];
  for (let seq = first; seq <= last; seq++) {
    const record = (await shownAt(client, seq))?.record;
    if (!record) continue;
    const made = Date.parse(record.time);
    if (record.parent !== null || made < since) continue;
    const entry = await client.entry(seq);
    const users = uses.get(sealedPart(entry?.receipt ?? "")) ?? [];
    const timely = users.filter((post) => {
      // A GM's request may wait long for its answers, and no player can edit it.
      if (post.fromPackage && post.byGm && post.created <= made) return true;
      const isRollers = seatsOf(connection.world, post.author).includes(record.seat.id);
      // Otherwise discarded tries could be buried in an old message, far up the log.
      return (isRollers || post.fromPackage) && Math.abs(post.created - made) <= MAX_DELAY_MS;
    });
    if (timely.some(({ claims }) => claims[0].type === "card")) continue;
    for (const post of timely.filter((each) => !shown.has(each))) {
      shown.set(post, await entriesShown(connection, post));
    }
    if (!timely.some((post) => shown.get(post)?.includes(seq))) found.push(record);
  }
  return found;
}

/**
 * The entries whose faces a message's verdicts give. Merely to name a receipt would hide its roll.
 * @param {Connection} connection
 * @param {Post} post
 */
async function entriesShown(connection, post) {
  const verdicts = await judge(connection, post, () => []);
  return verdicts.flatMap(({ signed }) => signed.map(({ record }) => record.seq));
}
