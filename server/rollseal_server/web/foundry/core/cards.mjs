/** A card's message holds one receipt. All that the card shows is read from the ledger. */

import { manifestOf } from "../../elements/forms/fields.mjs";
import { verdict } from "./states.mjs";
import { linksOf, stepsOf } from "./steps.mjs";

/** @import { Client } from "../../client/rollseal.mjs" */
/** @import { CallCard, Card, Verdict } from "./states.mjs" */
/** @import { Shown } from "./steps.mjs" */

/**
 * @typedef {object} Reach What new entries could change a card, besides any reveal.
 * @property {number[]} seqs One that continues, answers or closes any of these.
 * @property {boolean} seals One that this seat can't open.
 */

/**
 * A roll's message names only its first step, so its author can't turn the card back to before a
 * reroll that went badly.
 * @param {Client} client
 * @param {number} seq
 * @param {{vouched: boolean, isGms: boolean}} posted
 * @returns {Promise<Verdict>}
 */
export async function judgeCard(client, seq, { vouched, isGms }) {
  const type = (await client.entry(seq))?.record?.type;
  if (type === "call") {
    return { ...verdict("verified", "Reason.call"), call: await callCard(client, seq) };
  }
  const steps = await stepsOf(client, seq);
  const latest = steps.at(-1);
  if (!latest) {
    return type === "sealed"
      ? verdict("sealed", "Reason.sealed")
      : verdict("differs", "Reason.kind");
  }
  const { record, entry } = latest;
  if (steps[0].record.parent !== null || record.roll.check.kind === "external") {
    return verdict("differs", "Reason.kind");
  }
  const { code, detail, message } = await client.verify(entry.receipt);
  if (!detail) return verdict("differs", "Reason.receipt", { why: message });

  const isUnseen = record.visibility === "blind" && !isGms;
  const earned = isUnseen || record.seat.id !== client.seat?.id ? [] : (detail.follow_ups ?? []);
  const links = await linksOf(client, record, { toEnd: earned.length > 0 });
  /** @type {Card} */
  const card = {
    steps,
    isLatest: !client.mayGoOnUnseen(record),
    detail,
    manifest: manifestOf(client.systems, record.roll.check.kind),
    answered: links.answers ? ((await client.entry(links.answers))?.record ?? null) : null,
    choices: choicesOf(steps, links, isUnseen),
    followUps: links.followedBy ? [] : earned,
  };
  const drawn = record.roll.steps.flatMap(({ dice }) => dice);
  const signed = [{ receipt: entry.receipt, record, vouched, drawn, card }];
  if (code) return verdict("unchecked", "Reason.rules", { why: message }, signed);
  if (!card.isLatest) return verdict("partial", "Reason.earlyStep", {}, signed);
  return verdict("verified", "Reason.card", {}, signed);
}

/**
 * @param {Client} client
 * @param {number} seq
 * @returns {Promise<CallCard>}
 */
export async function callCard(client, seq) {
  const standings = await client.standings(seq);
  const { call, closedBy, answers, waiting } = standings;
  const isOwn = (/** @type {{id: string}} */ { id }) => id === client.seat?.id;
  // A GM has a turn for each character.
  const turns = client.role === "gm" ? call.seats : waiting;
  return {
    ...standings,
    manifest: manifestOf(client.systems, call.check.kind),
    mayAnswer: !closedBy && turns.some(isOwn),
    answeredAs: answers.flatMap(({ record }) => {
      return record.type === "roll" && isOwn(record.seat) ? record.actor : [];
    }),
  };
}

/**
 * @param {Verdict} verdict
 * @returns {Reach}
 */
export function reachOf({ call, signed: [signed] }) {
  if (call) {
    const steps = call.answers.map(({ record }) => record.seq);
    return { seqs: [call.call.seq, ...steps], seals: !call.closedBy };
  }
  if (!signed?.card) return { seqs: [], seals: false };
  const { steps, answered, choices, isLatest } = signed.card;
  const seqs = steps.map(({ record }) => record.seq);
  const isSecret = signed.record.visibility !== "public";
  return {
    seqs: answered && choices === "open" ? [answered.seq, ...seqs] : seqs,
    seals: isSecret && isLatest && choices === "revealed",
  };
}

/** @param {Shown[]} steps */
export function isRevealed(steps) {
  return steps.some(({ entry }) => entry.record?.type === "reveal");
}

/**
 * @param {Shown[]} steps
 * @param {ReturnType<Client["linksOf"]>} links
 * @param {boolean} isUnseen By its roller.
 * @returns {Card["choices"]}
 */
function choicesOf(steps, { closedBy, followedBy }, isUnseen) {
  if (!steps.at(-1)?.record.roll.outcome.choices.length) return "none";
  if (isUnseen) return "blind";
  if (followedBy) return "followed";
  if (closedBy) return "closed";
  // A choice after a reveal would be sealed again, and the players would go on seeing this step.
  return isRevealed(steps) ? "revealed" : "open";
}
