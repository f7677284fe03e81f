/** Spend a ticket on a roll or a choice, and see that the receipt is for that very request. */

import { randomBytes, toHex } from "./bytes.mjs";
import { asRecorded } from "./checks.mjs";
import { phrase } from "./cuts.mjs";
import { intentOf } from "./declarations.mjs";
import { refuseOptions, RollsealError } from "./errors.mjs";
import { stepsDigest } from "./ledger.mjs";
import { halfOf, madeAfter, saltAt } from "./own.mjs";
import { same } from "./plain-json.mjs";
import { between, entryAt, wholeCut } from "./reading.mjs";
import { isHalf, stakeOf, VOIDING } from "./records.mjs";
import { sha256 } from "./sha256.mjs";

/** @import { Check } from "./checks.mjs" */
/** @import { Choice, LedgerRecord, RollRecord, SealedRecord, Visibility } from "./records.mjs" */
/** @import { Link } from "./link.mjs" */
/** @import { Welcome } from "./protocol.mjs" */

/**
 * @typedef {object} ClientState
 * @property {Link} link
 * @property {Welcome} welcome
 * @property {boolean} [hasPlayer] Whether the table has been seen to have a player.
 * @property {import("./waiting.mjs").Turns} declaring
 *
 * @typedef {object} Pending All of a roll that is under way, as plain JSON. It is only ever sent
 *   again, and never made anew.
 * @property {{type: string, [field: string]: any}} request It has no ticket or nonce until it is
 *   first sent. The nonce is this client's half, followed by the cut once there is one.
 * @property {Visibility} visibility
 * @property {boolean | string} [cut] What is still to be declared; by default, what the seat's role
 *   asks for. Once the nonce may have been sent, it is false.
 * @property {Check} [check] For a roll, as it must be recorded.
 * @property {string} [before] For a choice on a roll that this seat can see, a digest of that.
 * @property {number} [declared] The entry, once there is one.
 * @property {number | null} [answers]
 * @property {number} [since] Only a notice after this entry can have voided its ticket.
 *
 * @typedef {object} Finishing
 * @property {(pending: Pending) => void} [onPending] Called at once, and before each message is
 *   first sent. Keep the latest, and `resume` can finish the roll after a reload.
 * @property {AbortSignal} [signal]
 */

/**
 * @param {ClientState} state
 * @param {{check: Check, label: string, actor: string, visibility: Visibility}} asked
 * @param {Finishing & {cut?: boolean | string, answers?: number | null}} options
 */
export async function roll(state, asked, { cut, answers, ...options }) {
  const request = { type: "roll", ...asked };
  return finish(state, { request, visibility: asked.visibility, cut, answers }, options);
}

/**
 * @param {ClientState} state
 * @param {RollRecord | SealedRecord} parent
 * @param {Choice} choice
 * @param {Finishing & {cut?: boolean | string}} options
 */
export async function choose(state, parent, choice, { cut, ...options }) {
  const before = parent.type === "roll" ? stepsDigest(parent, parent.proofs.length) : undefined;
  const request = { type: "choose", parent: parent.seq, choice };
  return finish(state, { request, visibility: parent.visibility, cut, before }, options);
}

/**
 * @param {ClientState} state
 * @param {Pending} pending
 * @param {Finishing} options
 */
export async function finish(state, pending, { onPending, signal, ...unknown }) {
  refuseOptions(unknown);
  const [{ link, declaring }, options] = [state, { onPending, signal }];

  const mustDeclare = () =>
    (pending.cut || (pending.answers ?? null) !== null) && !pending.declared;

  async function send() {
    if (!pending.request.ticket) pending = await withTicket(link, pending, signal);
    try {
      if (mustDeclare()) pending = await declare(state, pending, options);
      return await spend(state, pending, options);
    } catch (error) {
      throw error instanceof RollsealError ? await explained(error, link, pending, signal) : error;
    }
  }

  if (!pending.request.ticket) onPending?.(pending);
  if (pending.cut === undefined) {
    pending = { ...pending, cut: await asksForCut(state, pending, signal) };
  }
  return mustDeclare() ? declaring.take(send, signal) : send();
}

/**
 * Whether a step is cut by default. A GM's is once the table has a player, unless it is `accept`,
 * which draws no dice.
 * @param {ClientState} state
 * @param {Pending} pending
 * @param {AbortSignal} [signal]
 */
async function asksForCut(state, { request }, signal) {
  if (state.welcome.role !== "gm" || request.choice?.type === "accept") return false;
  if (!state.hasPlayer) {
    /** @type {{seats: import("./protocol.mjs").SeatStatus[]}} */
    const { seats } = await state.link.request({ type: "seats" }, signal);
    state.hasPlayer = seats.some(({ role, revoked }) => role === "player" && !revoked);
  }
  return state.hasPlayer;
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
 * The nonce is made last, so that the host can suit neither its ticket nor the rules to the dice.
 * @param {Link} link
 * @param {Pending} pending
 * @param {AbortSignal} [signal]
 * @returns {Promise<Pending>}
 */
async function withTicket(link, pending, signal) {
  const { actor, label, parent, choice } = pending.request;
  const continued = parent ? (await entryAt(link, parent, signal))?.record : null;
  const ticket = await link.ticket(signal);
  const manifest = link.systems.find(({ kind }) => kind === pending.request.check?.kind);
  const check = manifest && asRecorded(pending.request.check, manifest);
  const rules = pending.request.type === "roll" && { rev: manifest?.rev };
  let intent = null;
  if (manifest) intent = intentOf({ actor, label, roll: { check, rev: manifest.rev } }, null, null);
  if (continued?.type === "roll") intent = intentOf(continued, choice, parent);
  const step = { ticket, visibility: pending.visibility, intent };
  const salt = saltAt(link.ledger.head.seq);
  const nonce = link.memory ? halfOf(link.memory.own, step, salt) : toHex(randomBytes(16));
  const request = { ...pending.request, ...rules, ticket, nonce };
  return { ...pending, request, check, since: link.ticketsSince };
}

/**
 * The error to throw for a refusal that came once the host could see the dice.
 * @param {RollsealError} refusal
 * @param {Link} link
 * @param {Pending} pending
 * @param {AbortSignal} [signal]
 */
async function explained(refusal, link, pending, signal) {
  const { code } = refusal;
  if (code === "bad_ticket") return whyVoid(refusal.seq ?? 0, link, pending, signal);
  const isLate = code === "already_answered" || code === "already_continued";
  const seq = isLate && (await closedSinceDeclared(link, pending, signal));
  if (!seq) return refusal;
  return new RollsealError(code, phrase("closed", { seq }), { reason: "stopped", seq });
}

/**
 * The error for a ticket that was refused. Only a public notice makes that refusal an honest one.
 * @param {number} seq The entry that the server names.
 * @param {Link} link
 * @param {Pending} pending
 * @param {AbortSignal} [signal]
 */
async function whyVoid(seq, link, { since = 0 }, signal) {
  const [entry] = seq > since ? await between(link, seq - 1, seq + 1, signal) : [];
  if (entry?.record?.type !== "notice" || !VOIDING.includes(entry.record.event)) {
    return new RollsealError("vetoed", phrase("vetoed"));
  }
  link.ticketsSince = Math.max(link.ticketsSince, seq); // One notice excuses no later ticket.
  return new RollsealError("bad_ticket", phrase("voided", { seq }), { seq });
}

/**
 * @param {ClientState} state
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
      ticket: record.ticket === fields.ticket,
      pledge: record.pledge === request.pledge,
      seat: isOwn(welcome, record),
      visibility: record.visibility === pending.visibility,
      call: record.answers === answers,
      cut: record.cut === !!cut && (reply.cut === null || (!!cutter && isHalf(reply.cut))),
      cutter: request.cut === true || !cutter || cutter === request.cut,
    });
  }

  const { seq } = await link.witness(reply, { require });
  const whole = { ...pending.request, nonce: nonce + (reply.cut ?? "") };
  return { ...pending, request: whole, declared: seq };
}

/**
 * @param {ClientState} state
 * @param {Pending} pending
 * @param {Finishing} options
 */
async function spend({ link, welcome }, pending, { onPending, signal }) {
  const { request, visibility } = pending;
  onPending?.({ ...pending, cut: false });
  link.memory?.noteSent(request.ticket, request.nonce);
  const reply = await link.request(request, signal);
  link.tickets.push(reply.ticket);

  /** @param {LedgerRecord | null} record */
  function require(record) {
    if (!record) {
      const message = "The roll was recorded in a form that only a newer Rollseal can check.";
      throw new RollsealError("unsupported", message);
    }
    if (record.type !== "roll" && record.type !== "sealed") return requireMatch({ ticket: false });
    const opened = visibility === "gm" || (visibility === "blind" && welcome.role === "gm");
    const head = link.memory && madeAfter(link.memory.own, record);
    requireMatch({
      ticket: stakeOf(record).ticket === request.ticket,
      nonce: stakeOf(record).nonce === request.nonce,
      seat: isOwn(welcome, record),
      visibility: record.visibility === visibility,
      opening: reply.receipt.includes("~") === opened,
      // A host that claimed a later head could hide this entry from the search for an original.
      place: record.seq > (head ?? 0),
      ...(record.type === "roll" && matches(pending, record)),
    });
  }

  const entry = await link.witness(reply, { require });
  link.memory?.noteAnswered(request.ticket);
  return pending.declared ? { ...entry, cut: await wholeCut(link, entry, signal) } : entry;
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
      history: !before || before === stepsDigest(record, proofs.length - 1),
    };
  }
  return {
    check: same(roll.check, check),
    revision: roll.rev === (request.rev ?? 1), // A saved request may leave 1 out.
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
