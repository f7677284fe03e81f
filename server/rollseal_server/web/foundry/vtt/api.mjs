/** What macros get as `game.modules.get("rollseal").api`. Every member is public. */

import { text } from "../../elements/base/words.mjs";
import { callQuestion, followUpQuestion } from "../../elements/cards/asking.mjs";
import { seatsOf } from "../core/seats.mjs";
import { worst } from "../core/states.mjs";
import { call, gmsSession } from "./calls.mjs";
import { dismiss, prompt } from "./dialog.mjs";
import { verdictsOn } from "./messages.mjs";
import { announce, planned, roll } from "./roller.mjs";
import { notify } from "./windows.mjs";
import { connection, world } from "./world.mjs";

/** @import { Check, Choice } from "../../client/rollseal.mjs" */
/** @import { CallOptions } from "./calls.mjs" */
/** @import { Options, Rolled, RollOptions } from "./roller.mjs" */

/** @typedef {RollOptions & {answers?: ChatMessage}} Answering A call's card, or a roll's. */

class Api {
  get connected() {
    return connection.session !== null;
  }

  /**
   * Have the server resolve a check, and post its card.
   * @param {Check | string} check A check, or a formula's text. An answer gives what is left open.
   * @param {Answering} [options]
   * @returns {Promise<Rolled>}
   */
  async roll(check, options = {}) {
    const session = await connection.require();
    const own = await this.#withQuestion(check, options);
    if (planned(session.client, check, own).isDeadEnd) notify("warn", text("Roller.deadEnd"));
    const rolled = await roll(session, check, own);
    if (own.question) dismiss(own.question.asked.seq);
    return rolled;
  }

  /**
   * Continue one of this user's cards with one of its outcome's choices.
   * @param {ChatMessage} message
   * @param {Choice} choice
   * @returns {Promise<Rolled>}
   */
  async choose(message, choice) {
    const session = await connection.require();
    const [verdict] = await verdictsOn(message);
    const [card, record] = [verdict?.card, verdict?.signed[0]?.record];
    if (!card || !record) throw new Error(text("Macro.noChoice", { why: verdict?.message ?? "" }));
    const state = session.choicesOf(record);
    if (state !== "open") {
      const why = text(`Choices.${state}`, { name: record.seat.name });
      throw new Error(text("Macro.noChoice", { why }));
    }
    return announce(session, await session.rolling.choose(card, choice));
  }

  /**
   * Open the dialog, filled in as far as the check goes. Gives null if it is closed unused.
   * @param {Check} [check]
   * @param {Answering} [options]
   * @returns {Promise<Rolled | null>}
   */
  async prompt(check, options = {}) {
    const session = await connection.require();
    return prompt(session, check, await this.#withQuestion(check, options));
  }

  /**
   * Call on users for a roll, and post the call's card. For GMs.
   * @param {Check | string} check A kind, and those of its fields that are the GM's to set.
   * @param {CallOptions} [options]
   */
  async call(check, options = {}) {
    return call(check, options);
  }

  /**
   * How the call on a card stands, as far as this user may know.
   * @param {ChatMessage} message
   */
  async standings(message) {
    const [found] = await verdictsOn(message);
    if (!found?.call) throw new Error(text("Macro.noCall", { why: found?.message ?? "" }));
    const { target, closedBy, answers, waiting } = found.call;
    /** @param {{id: string}} seat */
    const userAt = ({ id }) =>
      world.users.find((user) => seatsOf(world, user.id).includes(id))?.id ?? null;
    return {
      target,
      closed: closedBy !== null,
      answers: answers.map(({ record, score, rank, reached, verdict }) => {
        const actor = record.type === "roll" ? record.actor : null;
        return { user: userAt(record.seat), actor, score, rank, reached, verdict };
      }),
      waiting: waiting.map(userAt),
    };
  }

  /**
   * Close the call on a card, or end the choices of the roll on it. For GMs.
   * @param {ChatMessage} message
   */
  async close(message) {
    const [verdict] = await verdictsOn(message);
    const record = verdict?.card && (verdict.call?.call ?? verdict.signed[0].record);
    if (!record) throw new Error(text("Macro.noCard", { why: verdict?.message ?? "" }));
    const session = await gmsSession();
    session.made(await session.client.closeEntry(record.seq));
  }

  /** @param {Check | string} check */
  async odds(check) {
    const { client } = await connection.require();
    return client.odds(check);
  }

  /**
   * What a message's badge says. Gives null if it has no dice, or is hidden from this user.
   * @param {ChatMessage} message
   */
  async verify(message) {
    const verdicts = await verdictsOn(message);
    if (!verdicts.length) return null;
    const { state, message: reason } = worst(verdicts);
    return { state, reason };
  }

  /**
   * @param {Check | string | undefined} check Its kind picks among a roll's follow-ups.
   * @param {Answering} options
   * @returns {Promise<Options>}
   */
  async #withQuestion(check, { label, speaker, mode, answers }) {
    const options = { label, speaker, mode };
    if (!answers) return options;
    const session = await connection.require();
    const [{ call, card, signed = [] } = {}] = await verdictsOn(answers);
    if (call) return { ...options, question: callQuestion(session, call) };
    const kind = typeof check === "string" ? "formula" : check?.kind;
    const earned = card ? session.followUpsOf(card) : [];
    const followUp = earned.find((each) => !kind || each.check.kind === kind);
    if (!followUp) throw new Error(text("Macro.noTerms"));
    return { ...options, question: followUpQuestion(session, signed[0].record, followUp) };
  }
}

export const api = new Api();
