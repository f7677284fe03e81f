/** Spend a ticket on a roll or a choice, and see that the receipt is for that very request. */

import { randomBytes, toHex } from "./bytes.mjs";
import { asRecorded, manifestOf } from "./checks.mjs";
import { phrase } from "./cuts.mjs";
import { RollsealError, warnOfOptions } from "./errors.mjs";
import { storyOf } from "./ledger.mjs";
import { canCut } from "./link.mjs";
import { between } from "./reading.mjs";
import { half, stakeOf } from "./records.mjs";
import { sha256 } from "./sha256.mjs";
import { same } from "./shapes.mjs";

/** @import { Check } from "./checks.mjs" */
/** @import { Choice, LedgerRecord, RollRecord, SealedRecord, Visibility } from "./records.mjs" */
/** @import { Link } from "./link.mjs" */
/** @import { Welcome } from "./protocol.mjs" */

/**
 * @typedef {object} Seated
 * @property {Link} link
 * @property {Welcome} welcome
 * @property {import("./memory.mjs").Memory} memory
 * @property {import("./waiting.mjs").Turns} declaring
 *
 * @typedef {object} Pending All of a roll that is under way, as plain JSON. It is only ever sent
 *   again, and never made anew.
 * @property {{type: string, ticket: string, nonce: string, [field: string]: any}} request Its nonce
 *   is this client's half, followed by the cut once there is one.
 * @property {Visibility} visibility
 * @property {boolean | string} cut What is still to be declared. Once the nonce may have been
 *   sent, it is false.
 * @property {Check} [check] For a roll, as it must be recorded.
 * @property {string} [before] For a choice on a roll that this seat can see, a digest of that.
 * @property {number} [declared] The entry, once there is one.
 * @property {number | null} [answers]
 *
 * @typedef {object} Finishing
 * @property {(pending: Pending) => void} [onPending] Called before each message is first sent.
 *   Keep the latest, and `resume` can finish the roll after a reload.
 * @property {AbortSignal} [signal]
 */

/**
 * @param {Seated} seated
 * @param {{check: Check, label: string, actor: string, visibility: Visibility}} asked
 * @param {Finishing & {cut: boolean | string, answers?: number | null}} options
 */
export async function roll(seated, asked, { cut, answers, ...options }) {
  const { link } = seated;
  // Both are settled before there is a nonce, so that the host can't suit them to the dice.
  const check = asked.check && asRecorded(asked.check, link.systems);
  const rev = await revisionFor(link, asked.check, options.signal);
  const fields = { ...asked, ...(rev > 1 && { rev }), ...(await stake(link, options.signal)) };
  const request = { type: "roll", ...fields };
  return finish(seated, { request, visibility: asked.visibility, cut, check, answers }, options);
}

/**
 * @param {Seated} seated
 * @param {RollRecord | SealedRecord} parent
 * @param {Choice} choice
 * @param {Finishing & {cut: boolean | string}} options
 */
export async function choose(seated, parent, choice, { cut, ...options }) {
  const fields = { parent: parent.seq, choice, ...(await stake(seated.link, options.signal)) };
  const before = parent.type === "roll" ? storyOf(parent, parent.proofs.length) : undefined;
  const request = { type: "choose", ...fields };
  return finish(seated, { request, visibility: parent.visibility, cut, before }, options);
}

/**
 * @param {Seated} seated
 * @param {Pending} pending
 * @param {Finishing} options
 */
export function finish(seated, pending, { onPending, signal, ...unknown }) {
  warnOfOptions(unknown);
  const options = { onPending, signal };
  const isAnswer = (pending.answers ?? null) !== null;
  if (isAnswer) requireCalls(seated.welcome);
  const mustDeclare = (pending.cut || isAnswer) && !pending.declared && canCut(seated.welcome);
  if (!mustDeclare) return spend(seated, pending, options);
  const declared = async () => spend(seated, await declare(seated, pending, options), options);
  return seated.declaring.take(declared, options.signal);
}

/** @param {Welcome} welcome */
export function requireCalls({ features }) {
  if (!features?.includes("call")) {
    const message = "This server's release of Rollseal has no calls, closes or follow-ups.";
    throw new RollsealError("bad_request", message);
  }
}

/** @param {Record<string, boolean>} matches */
export function requireMatch(matches) {
  const differs = Object.keys(matches).find((name) => !matches[name]);
  if (differs) {
    const message = `The receipt is not for the request that was sent: the ${differs} differs.`;
    throw new RollsealError("wrong_request", message);
  }
}

/**
 * A check is played by the earliest revision that gives it today's meaning, so that the most
 * verifiers can replay it. Only the rules know which that is, so the server is asked, once.
 * @param {Link} link
 * @param {Check} check
 * @param {AbortSignal} [signal]
 * @returns {Promise<number>}
 */
async function revisionFor(link, check, signal) {
  if ((manifestOf(link.systems, check?.kind)?.rev ?? 1) === 1) return 1;
  const [{ revisions }, digest] = [link, sha256(JSON.stringify(check))];
  const rev =
    revisions.get(digest) ?? (await link.request({ type: "revision", check }, signal)).rev;
  revisions.agree(digest, rev);
  return rev;
}

/**
 * The nonce is made second, so the server was bound by its ticket before the nonce existed.
 * @param {Link} link
 * @param {AbortSignal} [signal]
 */
async function stake(link, signal) {
  return { ticket: await link.ticket(signal), nonce: toHex(randomBytes(16)) };
}

/**
 * @param {Seated} seated
 * @param {Pending} pending
 * @param {Finishing} options
 * @returns {Promise<Pending>}
 */
async function declare({ link, welcome }, pending, { onPending, signal }) {
  const { nonce, ...fields } = pending.request;
  const { cut, answers = null } = pending;
  const request = { ...fields, type: "declare", pledge: sha256(nonce), cut, answers };
  onPending?.(pending);
  const reply = await link.request(request, signal);

  /** @param {LedgerRecord | null} record */
  function require(record) {
    if (record?.type !== "declared") return requireMatch({ "kind of record": false });
    const cutter = record.cutter?.seat.id;
    requireMatch({
      ticket: record.ticket === request.ticket,
      pledge: record.pledge === request.pledge,
      seat: isOwn(welcome, record),
      visibility: record.visibility === pending.visibility,
      call: record.answers === answers,
      cut: record.cut === !!cut && (reply.cut === null || (!!cutter && half(reply.cut))),
      cutter: request.cut === true || !cutter || cutter === request.cut,
    });
  }

  const { seq } = await link.witness(reply, { require });
  const whole = { ...pending.request, nonce: nonce + (reply.cut ?? "") };
  return { ...pending, request: whole, declared: seq };
}

/**
 * @param {Seated} seated
 * @param {Pending} pending
 * @param {Finishing} options
 */
async function spend({ link, welcome, memory }, pending, { onPending, signal }) {
  const { request, visibility } = pending;
  onPending?.({ ...pending, cut: false });
  // The entry may be pushed before the reply comes.
  memory.keepMade(request, link.ledger.head.seq);
  const reply = await link.request(request, signal).catch(async (error) => {
    const isLate = error?.code === "already_answered" || error?.code === "already_continued";
    const seq = isLate && (await closedSinceDeclared(link, pending, signal));
    throw seq ? new RollsealError(error.code, phrase("closed", { seq })) : error;
  });
  link.tickets.push(reply.ticket);

  /** @param {LedgerRecord | null} record */
  function require(record) {
    if (!record) {
      const message = "The roll was recorded in a form that only a newer Rollseal can check.";
      throw new RollsealError("unsupported", message);
    }
    if (record.type !== "roll" && record.type !== "sealed") return requireMatch({ ticket: false });
    const opened = visibility === "gm" || (visibility === "blind" && welcome.role === "gm");
    requireMatch({
      ticket: stakeOf(record).ticket === request.ticket,
      nonce: stakeOf(record).nonce === request.nonce,
      seat: isOwn(welcome, record),
      visibility: record.visibility === visibility,
      opening: reply.receipt.includes("~") === opened,
      ...(record.type === "roll" && matches(pending, record)),
    });
  }

  const entry = await link.witness(reply, { require }).catch((error) => {
    memory.keepMade(request, null);
    throw error;
  });
  memory.keepMade(request, entry.seq);
  if (!pending.declared || entry.cut?.asked) return entry;
  await between(link, pending.declared - 1, entry.seq, signal);
  return { ...entry, cut: link.ledger.cutOf(entry.record) };
}

/**
 * The close that stopped a declared roll. By then, the host had seen its nonce.
 * @param {Link} link
 * @param {Pending} pending
 * @param {AbortSignal} [signal]
 */
async function closedSinceDeclared(link, { declared, answers, request: { parent } }, signal) {
  const later = declared ? await between(link, declared, Infinity, signal) : [];
  if (link.ledger.continuedBy(parent) || link.ledger.calls.answersTo(parent).rolls.size)
    return null;
  const closes = later.flatMap(({ record }) => (record?.type === "closed" ? [record] : []));
  return closes.find(({ of }) => !answers || of === answers)?.seq ?? null;
}

/**
 * @param {Pending} pending
 * @param {RollRecord} record
 * @returns {Record<string, boolean>}
 */
function matches({ request, check, before }, record) {
  const { roll, label, actor, parent, proofs } = record;
  if (request.type === "choose") {
    return {
      parent: parent === request.parent,
      choice: same(roll.steps.at(-1)?.choice, request.choice),
      history: !before || before === storyOf(record, proofs.length - 1),
    };
  }
  return {
    check: same(roll.check, check),
    revision: roll.rev === (request.rev ?? 1),
    label: label === request.label,
    actor: actor === request.actor,
    parent: parent === null,
  };
}

/**
 * @param {Welcome} welcome
 * @param {LedgerRecord} record
 */
export function isOwn({ seat }, record) {
  return record.seat.id === seat?.id && record.seat.name === seat.name;
}
