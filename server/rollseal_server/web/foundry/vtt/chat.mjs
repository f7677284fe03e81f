/** What the module adds to the chat log: badges, cards, and "Verify roll". */

import { isRevealed, reachOf } from "../core/cards.mjs";
import { worst } from "../core/states.mjs";
import { subjectsOf } from "../core/steps.mjs";
import { termsOfFollowUp } from "../core/terms.mjs";
import { sealedPart } from "../core/world.mjs";
import { card } from "../views/card.mjs";
import { element } from "../views/elements.mjs";
import { badge, disclaimer, report } from "../views/verdicts.mjs";
import { postOf, verdictsOn } from "./messages.mjs";
import { attempt, openWindow } from "./windows.mjs";

/** @import { Choice, Entry, RollRecord } from "../../client/rollseal.mjs" */
/** @import { Reach } from "../core/cards.mjs" */
/** @import { Session } from "../core/session.mjs" */
/** @import { Card, Verdict } from "../core/states.mjs" */
/** @import { Post } from "../core/world.mjs" */
/** @import { Calls } from "./calls.mjs" */
/** @import { Roller } from "./roller.mjs" */
/** @typedef {{isAtBottom?: boolean, scrollBottom?(): void}} ChatLog The typings lack these. */

export class Chat {
  /** Whether Foundry has asked for our entry in the menu of a message. */
  isInMenu = false;
  /** @type {WeakMap<HTMLElement, HTMLElement>} The badge that each message now has from us. */
  #badges = new WeakMap();
  /** @type {Map<string, Reach>} By its message's id, for each card that has been worked out. */
  #reaches = new Map();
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

  /**
   * @param {ChatMessage} message
   * @param {HTMLElement} item The message, as rendered.
   */
  async decorate(message, item) {
    // An author can write a badge or a card of their own into the message's HTML.
    const forged = this.#badges.has(item) ? ".rollseal-badge" : ".rollseal-badge, .rollseal-card";
    for (const each of item.querySelectorAll(forged)) each.remove();
    // Or imitate one with styles. So only the frame can be trusted, and their HTML is kept off it.
    const isFenced = !!this.#session.world.table && !message.author?.isGM;
    item.classList.toggle("rollseal-fenced", isFenced);
    delete item.dataset.rollseal;
    if (!this.#canVerify(message)) {
      if (isFenced && message.isContentVisible && isStyled(message)) item.append(disclaimer());
      return;
    }

    // A game system may be hiding the totals of the GM's rolls from the players.
    const options = { totals: !message.author?.isGM, open: () => this.#openReport(message) };
    const checking = item.appendChild(badge(null, options));
    this.#badges.set(item, checking);
    this.#reaches.delete(String(message.id));
    const verdicts = await verdictsOn(this.#session, message);
    if (this.#badges.get(item) !== checking || !verdicts.length) return;

    // The message is about to grow, after Foundry has scrolled to it.
    const log = /** @type {ChatLog | undefined} */ (ui.chat);
    const wasAtBottom = log?.isAtBottom;
    const drawn = this.#card(message, verdicts[0]);
    this.#reaches.set(String(message.id), reachOf(verdicts[0]));
    if (drawn) {
      // Every one goes, since a decoy in the flavor would leave the author's own content showing.
      for (const each of item.querySelectorAll(".message-content")) each.remove();
      checking.before(element("div", { className: "message-content" }, drawn));
    }
    checking.replaceWith(badge(verdicts, options));
    item.dataset.rollseal = worst(verdicts).state;
    if (wasAtBottom) log.scrollBottom?.();
  }

  /**
   * Work out again the messages on screen that something new may bear on.
   * @param {(post: Post) => boolean} [isAffected]
   */
  refresh(isAffected = () => true) {
    for (const item of document.querySelectorAll(".chat-message[data-message-id]")) {
      // One inside another is its author's HTML, angling for some other message's badge.
      if (!(item instanceof HTMLElement) || item.parentElement?.closest(".chat-message")) continue;
      const message = messageAt(item);
      if (message && isAffected(postOf(message))) this.decorate(message, item);
    }
  }

  /**
   * Work out again the cards that a new entry may change.
   * @param {Entry} entry
   */
  hear(entry) {
    const client = this.#session.connection?.client;
    const subjects = client ? subjectsOf(client, entry) : [];
    const [isReveal, isSeal] = ["reveal", "sealed"].map((type) => entry.record?.type === type);
    if (!subjects.length && !isReveal && !isSeal) return;
    this.refresh(({ id, claims }) => {
      if (claims[0]?.type !== "card") return false;
      // One that is being worked out may have read the ledger just too soon.
      const reach = this.#reaches.get(id);
      if (!reach || isReveal) return true;
      return isSeal ? reach.seals : subjects.some((seq) => reach.seqs.includes(seq));
    });
  }

  /**
   * An edit or a deletion can change which message was the first to use a receipt.
   * @param {ChatMessage} changed
   */
  refreshRivals(changed) {
    const receiptsOf = (/** @type {Post} */ { claims }) => {
      return claims.flatMap(({ receipts }) => receipts.map(sealedPart));
    };
    const receipts = new Set(receiptsOf(postOf(changed)));
    if (!receipts.size) return;
    this.refresh((post) => post.id !== changed.id && receiptsOf(post).some((r) => receipts.has(r)));
  }

  menuEntry() {
    this.isInMenu = true;
    const [name, icon] = ["ROLLSEAL.Verify.title", '<i class="fa-solid fa-stamp"></i>'];
    const applies = (/** @type {HTMLElement} */ item) => this.#canVerify(messageAt(item));
    const open = (/** @type {HTMLElement} */ item) => this.#openReport(messageAt(item));
    if (game.release.generation < 14) {
      return { name, icon, condition: applies, callback: open };
    }
    const onClick = (/** @type {Event} */ _, /** @type {HTMLElement} */ item) => open(item);
    return { label: name, icon, visible: applies, onClick };
  }

  /** @param {ChatMessage | undefined} message */
  #canVerify(message) {
    if (!message?.isContentVisible || !this.#session.world.table) return false;
    return postOf(message).claims.length > 0;
  }

  /** @param {ChatMessage | undefined} message */
  async #openReport(message) {
    const { table } = this.#session.world;
    if (!message || !table) return;
    openWindow("Verify.title", report(await verdictsOn(this.#session, message), table));
  }

  /**
   * @param {ChatMessage} message
   * @param {Verdict} verdict
   */
  #card(message, { call, signed: [signed] }) {
    if (call) return this.#calls.card(call);
    if (!signed?.card) return null;
    return card(signed.record, signed.card, this.#actions(message, signed.record, signed.card));
  }

  /**
   * @param {ChatMessage} message
   * @param {RollRecord} record
   * @param {Card} layout
   * @returns {import("../views/card.mjs").Actions}
   */
  #actions(message, record, { steps, choices, followUps }) {
    const isGm = this.#session.connection?.client.role === "gm";
    const mayChoose = message.isAuthor && choices === "open";
    const mayClose = isGm && choices === "open";
    const mayReveal = isGm && record.visibility !== "public" && !isRevealed(steps);

    const choose = (/** @type {Choice} */ choice) => {
      return attempt(() => this.#roller.choose(message, choice));
    };
    const reveal = () => {
      return attempt(async () => {
        const { client } = await this.#session.require();
        await client.reveal(record.seq);
        await message.update({ whisper: [], blind: false });
      });
    };
    const followUp = (/** @type {number} */ index) => {
      const terms = termsOfFollowUp(record, followUps[index]);
      attempt(() => this.#roller.prompt(undefined, { terms }));
    };
    return {
      followUp,
      choose: mayChoose ? choose : undefined,
      close: mayClose ? () => attempt(() => this.#calls.close(record.seq)) : undefined,
      reveal: mayReveal ? reveal : undefined,
    };
  }
}

/**
 * Whether its author has given it looks of their own, or borrowed ours.
 * @param {ChatMessage} message
 */
function isStyled({ content, flavor }) {
  return [content, flavor].some((html) => {
    const page = new DOMParser().parseFromString(html ?? "", "text/html");
    return page.querySelector("[style], style, [class*=rollseal]") !== null;
  });
}

/** @param {HTMLElement} item */
function messageAt(item) {
  return game.messages.get(item.dataset.messageId ?? "");
}
