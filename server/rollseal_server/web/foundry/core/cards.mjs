/** A card's message holds one receipt. All that the card shows is read from the ledger. */

import { verdict } from "./states.mjs";
import { cutOf, shownAt } from "./steps.mjs";

/** @import { Session } from "../../elements/session/session.mjs" */
/** @import { Verdict } from "./states.mjs" */

/**
 * Judge the entry that a card should show. A roll's message names only its first step, so its
 * author can't turn the card back to before a reroll that went badly.
 * @param {Session} session
 * @param {number} seq
 * @returns {Promise<Verdict>}
 */
export async function judgeCard(session, seq) {
  const { client } = session;
  const type = (await client.entry(seq))?.record?.type;
  // Any later entry may be its reveal.
  if (type === "sealed") await client.readFrom(seq);
  if (type === "call") {
    const [call, card] = await Promise.all([client.standings(seq), session.entry(seq)]);
    return { ...verdict("verified", "Reason.call"), call, card };
  }
  const first = await shownAt(client, seq);
  if (!first && type === "sealed") return verdict("sealed", "Reason.sealed");
  if (first?.record.parent !== null || first.record.roll.check.kind === "external") {
    return verdict("differs", "Reason.kind");
  }
  const { visibility, roll } = first.record;
  if (visibility !== "public" || roll.outcome.choices.length) await client.readFrom(seq);
  const { record, entry } = (await shownAt(client, session.latestStep(seq))) ?? first;
  const { code, detail, message, text } = await client.verify(entry.receipt);
  if (!detail) return verdict("differs", "Reason.receipt", { why: message });

  // This reads back to the roll's declaration, which is what names a call.
  const { cut } = await cutOf(client, record);
  const { answers } = client.linksOf(record);
  if (answers) await client.entry(answers);
  // A later entry may have taken its follow-up.
  if (detail.follow_ups?.length && session.isOwn(record)) await client.readFrom(record.seq);

  const card = { ...entry, cut, detail, text: text ?? message };
  const signed = [{ receipt: entry.receipt, record }];
  if (code) return { ...verdict("unchecked", "Reason.rules", { why: message }, signed), card };
  return client.mayGoOnUnseen(record)
    ? { ...verdict("partial", "Reason.earlyStep", {}, signed), card }
    : { ...verdict("verified", "Reason.card", {}, signed), card };
}

/**
 * Whether the ledger has since replaced the step that a verdict is on, or may have.
 * @param {Session} session
 * @param {Verdict} verdict
 */
export function isOutdated({ client }, { state, card, signed: [signed] }) {
  if (!card || !signed) return false;
  const { record } = signed;
  const isInDoubt = client.mayGoOnUnseen(record);
  return !!client.later(record.seq).continuedBy || isInDoubt !== (state === "partial");
}
