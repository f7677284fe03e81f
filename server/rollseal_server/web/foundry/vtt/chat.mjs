/** What the module adds to the chat log: badges, cards, and "Verify roll". */

import { h } from "../../elements/base/dom.mjs";
import { sealedPart } from "../../elements/base/values.mjs";
import { isOutdated } from "../core/cards.mjs";
import { worst } from "../core/states.mjs";
import { badge, disclaimer, report } from "../views/verdicts.mjs";
import { cardFor } from "./cards.mjs";
import { postOf, verdictsOn } from "./messages.mjs";
import { findEverywhere, openWindow } from "./windows.mjs";
import { connection, world } from "./world.mjs";

/** @import { Entry } from "../../client/rollseal.mjs" */
/** @import { Session } from "../../elements/session/session.mjs" */
/** @import { Verdict } from "../core/states.mjs" */
/** @import { Post } from "../core/world.mjs" */
/** @typedef {{isAtBottom?: boolean, scrollBottom?(): void}} ChatLog The typings lack these. */

class Chat {
  /** Whether Foundry has asked for our entry in the menu of a message. */
  isInMenu = false;
  /** @type {WeakMap<HTMLElement, HTMLElement>} The badge that each message now has from us. */
  #badges = new WeakMap();
  /** @type {WeakMap<HTMLElement, HTMLElementTagNameMap["rollseal-roll"]>} And its card. */
  #cards = new WeakMap();
  /** @type {Map<string, Verdict>} By id, the first of each message that has been worked out. */
  #verdicts = new Map();

  /**
   * @param {ChatMessage} message
   * @param {HTMLElement} item The message, as rendered.
   */
  async decorate(message, item) {
    // An author can write a badge or a card of their own into the message's HTML.
    for (const each of item.querySelectorAll("*")) {
      if (isBorrowed(each) && !this.#cards.get(item)?.contains(each)) each.remove();
    }
    // Or imitate one with styles. So only the frame can be trusted, and their HTML is kept off it.
    const isFenced = !!world.table && !message.author?.isGM;
    item.classList.toggle("rollseal-fenced", isFenced);
    delete item.dataset.rollseal;
    if (!this.#canVerify(message)) {
      if (isFenced && message.isContentVisible && isStyled(message)) item.append(disclaimer());
      return;
    }

    const options = { byGm: !!message.author?.isGM, open: () => this.#openReport(message) };
    const checking = item.appendChild(badge(null, options));
    this.#badges.set(item, checking);
    this.#verdicts.delete(String(message.id));
    const verdicts = await verdictsOn(message);
    if (this.#badges.get(item) !== checking || !verdicts.length) return;

    // The message is about to grow, after Foundry has scrolled to it.
    const log = /** @type {ChatLog | undefined} */ (ui.chat);
    const wasAtBottom = log?.isAtBottom;
    this.#verdicts.set(String(message.id), verdicts[0]);
    this.#showCard(message, item, verdicts[0]);
    checking.replaceWith(badge(verdicts, { ...options, client: connection.session?.client }));
    item.dataset.rollseal = worst(verdicts).state;
    if (wasAtBottom) log.scrollBottom?.();
  }

  /**
   * Work out again the messages on screen that something new may bear on.
   * @param {(post: Post) => boolean} [isAffected]
   */
  refresh(isAffected = () => true) {
    for (const item of findEverywhere(".chat-message[data-message-id]")) {
      // One inside another is its author's HTML, angling for some other message's badge.
      if (item.parentElement?.closest(".chat-message")) continue;
      const message = messageAt(item);
      if (message && isAffected(postOf(message))) this.decorate(message, item);
    }
  }

  /**
   * A card follows all else by itself, but which step it shows is part of its verdict.
   * @param {Session} session
   * @param {Entry} entry
   */
  hear(session, { record }) {
    const isLaterStep = record?.type === "sealed" || (record?.type === "roll" && record.parent);
    if (!isLaterStep && record?.type !== "reveal") return;
    this.refresh(({ id, claims }) => {
      if (claims[0]?.type !== "card") return false;
      // One that is being worked out may have read the ledger just too soon.
      const verdict = this.#verdicts.get(id);
      return !verdict || record.type === "reveal" || isOutdated(session, verdict);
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
    if (!message?.isContentVisible || !world.table) return false;
    return postOf(message).claims.length > 0;
  }

  /** @param {ChatMessage | undefined} message */
  async #openReport(message) {
    if (!message) return;
    openWindow("Verify.title", report(await verdictsOn(message), connection.session?.client));
  }

  /**
   * @param {ChatMessage} message
   * @param {HTMLElement} item
   * @param {Verdict} verdict
   */
  #showCard(message, item, { card: entry }) {
    const [{ session }, shown] = [connection, this.#cards.get(item)];
    if (!entry || !session) return;
    if (shown?.client === session.client && shown.entry?.seq === entry.seq) return;
    const card = cardFor(session, entry, { message, verify: () => this.#openReport(message) });
    // Every one goes, since a decoy in the flavor would leave the author's own content showing.
    for (const each of item.querySelectorAll(".message-content")) each.remove();
    this.#badges.get(item)?.before(h("div", { class: "message-content" }, card));
    this.#cards.set(item, card);
  }
}

export const chat = new Chat();

/**
 * Whether an element has one of our tags or classes. Every rule of the cards needs "rollseal".
 * @param {Element} element
 */
function isBorrowed(element) {
  return /(^|\s)rollseal/i.test(`${element.localName} ${element.getAttribute("class")}`);
}

/**
 * Whether its author has given it looks of their own, or borrowed ours.
 * @param {ChatMessage} message
 */
function isStyled({ content, flavor }) {
  return [content, flavor].some((html) => {
    const all = new DOMParser().parseFromString(html ?? "", "text/html").querySelectorAll("*");
    return [...all].some((each) => each.matches("[style], style") || isBorrowed(each));
  });
}

/** @param {HTMLElement} item */
function messageAt(item) {
  return game.messages.get(item.dataset.messageId ?? "");
}
