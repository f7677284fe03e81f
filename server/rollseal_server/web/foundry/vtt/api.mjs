/** What macros get as `game.modules.get("rollseal").api`. Every member is public. */

import { worst } from "../core/states.mjs";
import { termsOfCall, termsOfFollowUp } from "../core/terms.mjs";
import { text } from "../text.mjs";
import { verdictsOn } from "./messages.mjs";
import { notify } from "./windows.mjs";

/** @import { Check, Choice } from "../../client/rollseal.mjs" */
/** @import { Session } from "../core/session.mjs" */
/** @import { CallOptions, Calls } from "./calls.mjs" */
/** @import { Options, Rolled, Roller, RollOptions } from "./roller.mjs" */

/** @typedef {RollOptions & {answers?: ChatMessage}} Answering A call's card, or a roll's. */

export class Api {
  #session;
  #roller;
  #calls;

  /**
   * @param {Session} session
   * @param {Roller} roller
   * @param {Calls} calls
   */
  constructor(session, roller, calls) {
    this.#session = session;
    this.#roller = roller;
    this.#calls = calls;
  }

  get connected() {
    return this.#session.connection !== null;
  }

  /**
   * Have the server resolve a check, and post its card.
   * @param {Check | string} check A check, or a formula's text. An answer gives what is left open.
   * @param {Answering} [options]
   * @returns {Promise<Rolled>}
   */
  async roll(check, options = {}) {
    const own = await this.#withTerms(check, options);
    if (await this.#roller.isDeadEnd(check, own)) notify("warn", text("Form.deadEnd"));
    return this.#roller.roll(check, own);
  }

  /**
   * Continue one of this user's cards with one of its outcome's choices.
   * @param {ChatMessage} message
   * @param {Choice} choice
   * @returns {Promise<Rolled>}
   */
  async choose(message, choice) {
    return this.#roller.choose(message, choice);
  }

  /**
   * Open the dialog, filled in as far as the check goes. Gives null if it is closed unused.
   * @param {Check} [check]
   * @param {Answering} [options]
   * @returns {Promise<Rolled | null>}
   */
  async prompt(check, options = {}) {
    return this.#roller.prompt(check, await this.#withTerms(check, options));
  }

  /**
   * Call on users for a roll, and post the call's card. For GMs.
   * @param {Check | string} check A kind, and those of its fields that are the GM's to set.
   * @param {CallOptions} [options]
   */
  async call(check, options = {}) {
    return this.#calls.call(check, options);
  }

  /**
   * How the call on a card stands, as far as this user may know.
   * @param {ChatMessage} message
   */
  async standings(message) {
    const [verdict] = await verdictsOn(this.#session, message);
    if (!verdict?.call) throw new Error(text("Call.noCall", { why: verdict?.message ?? "" }));
    const { target, closedBy, answers, waiting } = verdict.call;
    const seats = Object.entries(this.#session.world.seats);
    /** @param {{id: string}} seat */
    const userAt = ({ id }) => seats.find(([, seat]) => seat === id)?.[0] ?? null;
    return {
      target,
      closed: closedBy !== null,
      answers: answers.map(({ record, score, rank, reached }) => {
        const actor = record.type === "roll" ? record.actor : null;
        return { user: userAt(record.seat), actor, score, rank, reached };
      }),
      waiting: waiting.map(userAt),
    };
  }

  /**
   * Close the call on a card, or end the choices of the roll on it. For GMs.
   * @param {ChatMessage} message
   */
  async close(message) {
    const [verdict] = await verdictsOn(this.#session, message);
    const signed = verdict?.signed[0];
    const record = signed?.card ? signed.record : verdict?.call?.call;
    if (!record) throw new Error(text("Card.noCard", { why: verdict?.message ?? "" }));
    await this.#calls.close(record.seq);
  }

  /** @param {Check | string} check */
  async odds(check) {
    const { client } = await this.#session.require();
    return client.odds(check);
  }

  /**
   * What a message's badge says. Gives null if it has no dice, or is hidden from this user.
   * @param {ChatMessage} message
   */
  async verify(message) {
    const verdicts = await verdictsOn(this.#session, message);
    if (!verdicts.length) return null;
    const { state, message: reason } = worst(verdicts);
    return { state, reason };
  }

  /**
   * @param {Check | string | undefined} check Its kind picks among a roll's follow-ups.
   * @param {Answering} options
   * @returns {Promise<Options>}
   */
  async #withTerms(check, { label, speaker, mode, answers }) {
    const options = { label, speaker, mode };
    if (!answers) return options;
    const [verdict] = await verdictsOn(this.#session, answers);
    if (verdict?.call) return { ...options, terms: termsOfCall(verdict.call) };
    const signed = verdict?.signed[0];
    const kind = typeof check === "string" ? "formula" : check?.kind;
    const followUp = signed?.card?.followUps.find((each) => !kind || each.check.kind === kind);
    if (!signed || !followUp) throw new Error(text("Card.noTerms"));
    return { ...options, terms: termsOfFollowUp(signed.record, followUp) };
  }
}
