/** What the ledger shows of a roll: its steps, its cut, and what it answers. */

import { rollShown } from "../../client/rollseal.mjs";

/** @import { Client, Entry, RollRecord } from "../../client/rollseal.mjs" */
/** @typedef {{record: RollRecord, entry: Entry}} Shown A roll, and the entry that shows it. */

/**
 * A roll, from its reveal if it has one. Null if it is no roll, or this seat may not see it.
 * @param {Client} client
 * @param {number} seq
 * @returns {Promise<Shown | null>}
 */
export async function shownAt(client, seq) {
  const entry = await client.entry(client.later(seq).revealedBy ?? seq);
  const record = entry && rollShown(entry.record);
  return entry && record?.seq === seq ? { record, entry } : null;
}

/**
 * A roll and then each choice that continued it; empty if this seat may not see it.
 * @param {Client} client
 * @param {number} seq
 */
export async function stepsOf(client, seq) {
  const first = (await shownAt(client, seq))?.record;
  if (first?.visibility !== "public" || first.roll.outcome.choices.length) {
    await client.readFrom(seq);
  }
  const steps = [];
  for (let shown = await shownAt(client, seq); shown;) {
    steps.push(shown);
    const { continuedBy } = client.later(shown.record.seq);
    shown = continuedBy ? await shownAt(client, continuedBy) : null;
  }
  return steps;
}

/**
 * Whether a roll was cut, and what this browser alone knows of that.
 * @param {Client} client
 * @param {number} seq
 */
export async function cutOf(client, seq) {
  const own = await client.entry(seq);
  const entry = (await shownAt(client, seq))?.entry ?? own;
  const isKnown = entry?.cut && !(entry.cut.partial && entry.cut.asked);
  const cut = entry && (isKnown ? entry.cut : await client.cutOf(entry));
  return { cut, testimony: own?.testimony ?? undefined };
}

/**
 * What a roll answers, and what has ended its choices.
 * @param {Client} client
 * @param {RollRecord} step The latest step of a roll.
 * @param {{toEnd: boolean}} reach `stepsOf` stops reading at a roll that has no choices.
 */
export async function linksOf(client, step, { toEnd }) {
  if (toEnd) await client.readFrom(step.seq);
  // This reads back to the roll's declaration, which is what names a call.
  await cutOf(client, step.seq);
  const { answers } = client.linksOf(step);
  if (answers) await client.entry(answers);
  return client.linksOf(step);
}

/**
 * The earlier entries that a new one continues, answers or closes, as far as this seat can tell.
 * @param {Client} client
 * @param {Entry} entry
 * @returns {number[]}
 */
export function subjectsOf(client, { record }) {
  if (record?.type === "closed") return [record.of];
  if (record?.type !== "roll") return [];
  return [record.parent, client.linksOf(record).answers].filter((seq) => seq !== null);
}
