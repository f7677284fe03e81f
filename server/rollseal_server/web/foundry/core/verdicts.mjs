/**
 * Whether a chat message shows the roll that was signed. Each viewer works this out afresh.
 *
 * The checks run in this order, and the first that fails gives the reason:
 *
 * 1. receipt   2. ledger   3. seat   4. time   5. reused   6. dice, formula and total
 *
 * A card is drawn from the ledger itself, so the last is only for Foundry's own rolls.
 */

import { verify } from "../../client/rollseal.mjs";
import { sealedPart } from "../../elements/base/values.mjs";
import { text } from "../../elements/base/words.mjs";
import { judgeCard } from "./cards.mjs";
import { judgeRoll } from "./rolls.mjs";
import { seatsOf } from "./seats.mjs";
import { verdict } from "./states.mjs";
import { cutOf } from "./steps.mjs";
import { errorText } from "./strings.mjs";

/** @import { Session } from "../../elements/session/session.mjs" */
/** @import { Connection } from "./connection.mjs" */
/** @import { Verdict } from "./states.mjs" */
/** @import { Claim, Post, World } from "./world.mjs" */
/**
 * @typedef {(author?: string) => Post[]} Others The other messages, of one author or of all.
 * @typedef {{session: Session, world: World, seats: string[], post: Post, others: Others}} Context
 */

/** Long enough for a game system's dialog and for two clocks to differ; too short to bank a 20. */
export const MAX_DELAY_MS = 2 * 60_000;

/**
 * One verdict for each roll in a message.
 * @param {Connection} connection
 * @param {Post} post
 * @param {Others} others
 */
export function judge(connection, post, others) {
  return Promise.all(
    post.claims.map(async (claim) => {
      if (!claim.receipts.length) {
        return isSet(claim) ? verdict("set", "Reason.set") : verdict("unsigned", "Reason.unsigned");
      }
      try {
        const session = await connection.require();
        const { world } = connection;
        const context = { session, world, seats: seatsOf(world, post.author), post, others };
        const found = await judgeClaim(claim, context);
        for (const signed of found.signed) {
          Object.assign(signed, await cutOf(session.client, signed.record));
        }
        return claim.type === "roll" ? disclosed(found, claim.isEmbedded, context) : found;
      } catch (error) {
        return verdict("unchecked", "Reason.unchecked", { why: errorText(error) });
      }
    }),
  );
}

/**
 * @param {Claim} claim
 * @param {Context} context
 * @returns {Promise<Verdict>}
 */
async function judgeClaim(claim, context) {
  const { session, world, post } = context;
  const opened = [];
  for (const receipt of claim.receipts) {
    const { code, message, record } = await verify(receipt, session.client.key);
    if (code === "unsupported") return verdict("unchecked", "Reason.unchecked", { why: message });
    if (code || !record) return verdict("differs", "Reason.receipt", { why: message });

    // The very same text, so a page that can't check signatures has the server's word for this one.
    const entry = await session.client.entry(record.seq);
    if (!entry || sealedPart(entry.receipt) !== sealedPart(receipt)) {
      return verdict("differs", "Reason.ledger");
    }
    opened.push({ receipt, record });
  }

  const newest = Math.max(...opened.map(({ record }) => record.seq));
  const amiss = opened.flatMap(({ receipt, record }) => {
    const isContinued = record.seq < newest || isSet(claim);
    return [...placementFaults(claim, receipt, record, isContinued, context)];
  });
  const grave = amiss.find(({ isUsual }) => !isUsual);
  if (grave) return { state: "differs", message: grave.fault, signed: [] };
  if (claim.type === "card") return judgeCard(session, newest);

  const genuine = opened.flatMap(({ receipt, record }) =>
    record.type === "roll" && record.roll.check.kind === "external" ? { receipt, record } : [],
  );
  if (genuine.length < opened.length) return verdict("differs", "Reason.kind");
  const causes = { fromPackage: post.fromPackage, mayOverwrite: world.overwritesFaces };
  const found = await judgeRoll(claim, genuine, causes);
  if (!amiss.length || !["verified", "partial", "set"].includes(found.state)) return found;
  const caveats = new Set(amiss.map(({ fault }) => fault));
  if (found.state !== "verified") caveats.add(found.message);
  const state = found.state === "set" ? "set" : "partial";
  return { ...found, state, message: [...caveats].join(" ") };
}

/**
 * A message's own HTML can show any roll, so a badge repeats what was signed. But a package may be
 * hiding rolls from the players: a GM's own, the answers to a GM's request, or a monster's save
 * that it keeps in a player's card.
 * @param {Verdict} found
 * @param {boolean} isEmbedded
 * @param {Context} context
 * @returns {Verdict}
 */
function disclosed(found, isEmbedded, { world, seats, post }) {
  const isAuthors = found.signed.every(({ record }) => seats.includes(record.seat.id));
  if (world.user.isGM) return { ...found, disclosure: post.byGm && isAuthors ? "report" : "badge" };
  const isKept = post.byGm ? post.fromModule : isEmbedded && !isAuthors;
  if (!isKept) return { ...found, disclosure: post.byGm ? "report" : "badge" };
  // How a roll differs would give its total away.
  const isTelling = found.state === "differs" && found.signed.length > 0;
  const message = isTelling ? text("Reason.withheld") : found.message;
  return { ...found, message, disclosure: "nowhere" };
}

/** @param {Claim} claim */
function isSet(claim) {
  return claim.type === "roll" && claim.isSet;
}

/**
 * Checks 3 to 5: what is amiss in a genuine receipt's being in this message. A game system's cards
 * gather the rolls of several users over many minutes, show one die in several places, and post a
 * roll again after a reroll. So some of these are usual, and are told without an accusation, but
 * such a roll is never "verified".
 * @param {Claim} claim
 * @param {string} receipt
 * @param {{seat: {id: string, name: string}, time: string}} record
 * @param {boolean} isContinued Whether the roll also has dice that are newer than this receipt.
 * @param {Context} context
 * @returns {Generator<{fault: string, isUsual: boolean}>}
 */
function* placementFaults(claim, receipt, record, isContinued, { seats, post, others }) {
  const isGathered = post.fromPackage && claim.type === "roll";
  if (!seats.includes(record.seat.id)) {
    yield { fault: text("Reason.seat", { name: record.seat.name }), isUsual: isGathered };
    // Its roller may have had the good of it in a message of their own.
    if (others().some(({ claims }) => claims.some((other) => uses(other, receipt)))) {
      yield { fault: text("Reason.elsewhere"), isUsual: true };
    }
  }

  const made = Date.parse(record.time);
  const [before, after] = [post.posted - made, made - post.created];
  const minutes = Math.round(Math.max(before, after) / 60_000);
  if (before > MAX_DELAY_MS) {
    yield { fault: text("Reason.late", { minutes }), isUsual: isContinued || isGathered };
  }
  if (after > MAX_DELAY_MS) yield { fault: text("Reason.added", { minutes }), isUsual: isGathered };

  const first = firstUse(receipt, [post, ...others(post.author)]);
  if (first === claim) return;
  const isCopy = claim.type === "roll" && (claim.isEmbedded || !claim.seal);
  if (isCopy && post.claims.includes(first)) yield { fault: text("Reason.copy"), isUsual: true };
  else if (isContinued) yield { fault: text("Reason.continued"), isUsual: true };
  else yield { fault: text("Reason.reused"), isUsual: false };
}

/**
 * The claim that first used a receipt. The earliest message keeps its badge, so that a copy can't
 * discredit the original.
 * @param {string} receipt
 * @param {Post[]} posts Of which one at least uses the receipt.
 */
function firstUse(receipt, posts) {
  const users = posts.filter(({ claims }) => claims.some((claim) => uses(claim, receipt)));
  users.sort((a, b) => a.created - b.created || (a.id < b.id ? -1 : 1));
  return users[0].claims.filter((claim) => uses(claim, receipt))[0];
}

/**
 * @param {Claim} claim
 * @param {string} receipt
 */
function uses({ receipts }, receipt) {
  const sealed = sealedPart(receipt);
  return receipts.some((each) => each.startsWith(sealed));
}
