/** Bring the characters that release 1.1 kept in a browser over to the server. */

import { nameKey, rollShown } from "../../client/rollseal.mjs";
import { same } from "../base/values.mjs";
import { manifestOf } from "../forms/fields.mjs";

/** @import { Character, Client, Shortcut } from "../../client/rollseal.mjs" */
/**
 * @typedef {object} Old
 * @property {(Pick<Character, "name" | "numbers"> & {points: Record<string, number>, seq: number})[]}
 *   characters The latest first. `seq` is where the ledger ended when the points were typed.
 * @property {(Shortcut & {label: string, actor: string})[]} favourites
 * @property {Record<string, number>} paid What has come off, by a roll's first secret and a sort.
 */

/** As far back as that release would have looked. */
const MOST_ENTRIES = 2000;

/**
 * What another device has brought over stays, so this can be done again after an interruption.
 * @param {Client} client
 * @param {import("./storage.mjs").Stored} store It is emptied once the server has it all.
 */
export async function bringOver(client, store) {
  if (!Array.isArray(store.get()?.characters)) return;
  /** @type {Old} */
  const old = { favourites: [], paid: {}, ...store.get() };
  await takeOffLaterSpending(client, old);
  let kept = await client.characters();
  /** @param {string} name */
  const named = (name) => kept.find((each) => nameKey(each.name) === nameKey(name));

  for (const { label, actor, kind, typed, visibility } of old.favourites) {
    // The points in a favourite were only what its character had that day.
    const fields = manifestOf(client.systems, kind)?.fields.filter(({ points }) => points) ?? [];
    const blanks = Object.fromEntries(fields.map(({ names }) => [names[0], ""]));
    const favourite = { kind, typed: { ...typed, ...blanks }, visibility };
    const title = freeTitle(label, favourite, named(actor)?.favourites ?? {});
    kept = await client.saveCharacter(actor, { favourites: { [title]: favourite } });
  }
  for (const { name, numbers, points, seq } of [...old.characters].reverse()) {
    const known = named(name)?.numbers ?? {};
    const missing = Object.entries(numbers).filter(([kind]) => !Object.hasOwn(known, kind));
    await client.saveCharacter(name, { numbers: Object.fromEntries(missing), points, asOf: seq });
  }
  store.set(null);
}

/**
 * Two devices may each have a different favourite under one label.
 * @param {string} label
 * @param {Shortcut} favourite
 * @param {Character["favourites"]} taken
 */
function freeTitle(label, favourite, taken) {
  let title = label;
  for (let n = 2; Object.hasOwn(taken, title) && !same(taken[title], favourite); n++) {
    title = `${[...label].slice(0, 190).join("")} ${n}`;
  }
  return title;
}

/**
 * Other devices may have spent points since this one was last open.
 * @param {Client} client
 * @param {Old} old
 */
async function takeOffLaterSpending(client, { characters, paid }) {
  const counted = characters.filter(({ points }) => Object.keys(points).length);
  if (!counted.length) return;
  const after = Math.max(
    Math.min(...counted.map(({ seq }) => seq)),
    client.head.seq - MOST_ENTRIES,
  );
  for await (const { seq, record, detail } of client.history({ after, detail: true })) {
    const roll = rollShown(record);
    if (!roll || roll.seat.id !== client.seat?.id) continue;
    const character = counted.find(({ name }) => nameKey(name) === nameKey(roll.actor));
    for (const [sort, total] of detail?.spent ?? []) {
      const key = `${roll.proofs[0].secret} ${sort}`;
      const due = Math.max(total - (paid[key] ?? 0), 0);
      paid[key] = (paid[key] ?? 0) + due;
      if (character && seq > character.seq && Object.hasOwn(character.points, sort)) {
        character.points[sort] = Math.max(character.points[sort] - due, 0);
      }
    }
  }
}
