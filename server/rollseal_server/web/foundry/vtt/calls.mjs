/** Making and closing calls, and prompting those who are called. */

import { requireOneFormula } from "../../elements/forms/messages.mjs";
import { manifestOf } from "../../elements/forms/fields.mjs";
import { callCard } from "../core/cards.mjs";
import { firstKind, kindsOf, refuseExternal } from "../core/kinds.mjs";
import { MAX_LABEL } from "../core/session.mjs";
import { termsOfCall } from "../core/terms.mjs";
import { oneLine, text } from "../text.mjs";
import { callForm } from "../views/call-form.mjs";
import { element } from "../views/elements.mjs";
import { standingsCard } from "../views/standings.mjs";
import { postCall } from "./messages.mjs";
import { attempt, openWindow } from "./windows.mjs";
import { userOf } from "./world.mjs";

/** @import { Check, Entry } from "../../client/rollseal.mjs" */
/** @import { Session } from "../core/session.mjs" */
/** @import { CallCard } from "../core/states.mjs" */
/** @import { Roller } from "./roller.mjs" */

/** @typedef {Partial<import("../views/call-form.mjs").Called>} CallOptions */

export class Calls {
  /** @type {Set<string>} The receipts of the calls that have been looked at, each just once. */
  #heard = new Set();
  /** @type {string | undefined} */
  #lastKind;
  #session;
  #roller;

  /**
   * @param {Session} session
   * @param {Roller} roller
   */
  constructor(session, roller) {
    this.#session = session;
    this.#roller = roller;
  }

  /**
   * @param {Check | string} check
   * @param {CallOptions} options
   */
  async call(check, { users = presentPlayers(), label, target, hidden }) {
    const { client } = await this.#requireGm();
    refuseExternal(check);
    const called = users.map((id) => {
      const user = game.users.get(id);
      if (!user) throw new Error(text("Call.badUser", { id }));
      return userOf(user);
    });
    if (!called.length) throw new Error(text("Call.nobody"));
    const { enrolment } = this.#session;
    const seats = await Promise.all(called.map((user) => enrolment.seatOf(client, user)));
    const title = oneLine(label, MAX_LABEL);
    const entry = await client.call(check, { seats, label: title, target, hidden });
    const message = await postCall(entry, title || text("Call.untitled"));
    return { message: message ?? null, receipt: entry.receipt };
  }

  /**
   * Open the dialog for a call.
   * @param {Check | undefined} check
   * @param {string} label
   */
  async prompt(check, label) {
    const { client } = await this.#requireGm();
    const kinds = kindsOf(client.systems);
    const present = presentPlayers();
    const users = game.users.contents.map(userOf).map((user) => {
      return { ...user, checked: present.includes(user.id) };
    });
    const start = { check: check ?? { kind: firstKind(kinds, this.#lastKind) }, label };
    const body = callForm(kinds, users, start, async (asked, options) => {
      await requireOneFormula(client, asked);
      await this.call(asked, options);
      this.#lastKind = asked.kind;
      close();
    });
    const close = openWindow("Call.title", body);
  }

  /** @param {number} seq A call, or a step of a roll. */
  async close(seq) {
    await (await this.#requireGm()).client.closeEntry(seq);
  }

  /**
   * A call's card, with the buttons that are for this user.
   * @param {CallCard} layout
   * @param {() => void} [onUse]
   */
  card(layout, onUse) {
    const mayClose = this.#session.connection?.client.role === "gm" && !layout.closedBy;
    const answer = () => {
      onUse?.();
      this.#answer(layout);
    };
    const close = () => attempt(() => this.close(layout.call.seq).then(onUse));
    return standingsCard(layout, {
      answer: layout.mayAnswer ? answer : undefined,
      close: mayClose ? close : undefined,
    });
  }

  /** A call has no card in the chat if it was made elsewhere, or if its message was deleted. */
  async list() {
    const { client } = await this.#session.require();
    const open = await Promise.all((await client.openCalls()).map((seq) => callCard(client, seq)));
    const cards = open.map((layout) => this.card(layout, () => close()));
    const shown = cards.length ? cards : [element("p", {}, text("Call.noneOpen"))];
    const close = openWindow("Call.list", element("div", { className: "rollseal-list" }, ...shown));
  }

  /** Prompt for the calls that were made while this user was away. */
  async catchUp() {
    for (const seq of (await this.#session.connection?.client.openCalls()) ?? []) {
      const entry = await this.#session.connection?.client.entry(seq);
      if (entry) await this.hear(entry);
    }
  }

  /** @param {Entry} entry */
  async hear({ record, receipt }) {
    const client = this.#session.connection?.client;
    if (record?.type === "closed") await this.#dismissCall(record.of);
    if (!client || record?.type !== "call" || this.#heard.has(receipt)) return;
    this.#heard.add(receipt);
    const isOwn = (/** @type {{id: string}} */ { id }) => id === client.seat?.id;
    const isPlayable = manifestOf(kindsOf(client.systems), record.check.kind);
    if (isOwn(record.seat) || !record.seats.some(isOwn) || !isPlayable) return;
    const layout = await callCard(client, record.seq);
    if (layout.mayAnswer && layout.waiting.some(isOwn)) this.#answer(layout);
  }

  /**
   * A roll's follow-up can be taken even after a close, so its dialog stays.
   * @param {number} seq
   */
  async #dismissCall(seq) {
    const entry = await this.#session.connection?.client.entry(seq);
    if (entry?.record?.type === "call") this.#roller.dismiss(seq);
  }

  /** @param {CallCard} layout */
  #answer(layout) {
    attempt(() => this.#roller.prompt(undefined, { terms: termsOfCall(layout) }));
  }

  async #requireGm() {
    const connection = await this.#session.require();
    if (connection.client.role !== "gm" || !game.user.isGM) throw new Error(text("Call.gmOnly"));
    return connection;
  }
}

function presentPlayers() {
  return game.users.filter(({ isGM, active }) => active && !isGM).map(({ id }) => String(id));
}
