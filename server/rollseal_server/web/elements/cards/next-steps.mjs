/** What can still be done with a roll or a call: choices, follow-ups, a close, or another try. */

import { ask } from "../base/dialogs.mjs";
import { h } from "../base/dom.mjs";
import { made } from "../base/element.mjs";
import { actionButton, whileBusy } from "../base/feedback.mjs";
import { once } from "../base/taps.mjs";
import { text, words } from "../base/words.mjs";
import { checkOf, rollable, typedOf } from "../forms/fields.mjs";
import { worthInWords } from "../reports/odds.mjs";
import { answer, followUpQuestion } from "./asking.mjs";

/** @import { Client, Entry, RollRecord } from "../../client/rollseal.mjs" */
/** @import { Child } from "../base/dom.mjs" */
/** @import { Place } from "./entry-card.mjs" */

/** @type {WeakMap<RollRecord, Promise<string[]>>} */
const worths = new WeakMap();

/**
 * @param {Place} place
 * @param {Entry} entry The roll, or its reveal.
 * @param {RollRecord} record A step that nothing is known to have continued.
 */
export function nextSteps(place, entry, record) {
  const { session } = place;
  if (session.client.mayGoOnUnseen(record)) {
    return h("p", { class: "rs-note" }, text("Card.mayGoOn"));
  }
  const followUps = session.followUpsOf(entry).map((each) => {
    const take = () => answer(place, followUpQuestion(session, record, each));
    return actionButton(each.caption, take, { class: "rs-earned" });
  });
  const group = h(
    "div",
    { class: "rs-choices", role: "group", "aria-label": text("Card.next") },
    choices(place, entry, record),
    followUps,
  );
  return group.hasChildNodes() && group;
}

/**
 * @param {Place} place
 * @param {number} seq
 * @param {"call" | "roll"} what
 */
export function closeButton(place, seq, what) {
  const { client } = place.session;
  const [question, caption] = [text(`Close.${what}Question`, { seq }), text(`Close.${what}`)];
  async function close() {
    if (await ask(place.element, question, text(`Close.${what}Effect`), caption)) {
      made(place, await client.closeEntry(seq));
    }
  }
  return client.role === "gm" && actionButton(caption, close, { class: "rs-quiet" });
}

/**
 * The same check, for the same character, but with the points that they have now.
 * @param {Place} place
 * @param {RollRecord} record
 */
export function rollAgainButton(place, record) {
  const { session } = place;
  const { roll, label, actor, visibility } = record;
  const manifest = rollable(session.client.systems, roll.check.kind);
  if (!manifest || !session.isOwn(record)) return null;
  const again = async () => {
    const { characters, rolling } = session;
    const offers = manifest.fields.filter(({ points }) => points);
    if (offers.length) await rolling.wait((signal) => characters.refresh(signal));
    const about = { label, actor: characters.presentName(actor), visibility };
    const counted = characters.named(about.actor)?.points ?? {};
    const stale = offers.flatMap(({ names, points }) => (`${points}` in counted ? names[0] : []));
    const blanks = Object.fromEntries(stale.map((name) => [name, ""]));
    const bare = checkOf(manifest, { ...typedOf(manifest, roll.check), ...blanks });
    const check = stale.length ? characters.withPoints(bare, manifest, about) : roll.check;
    made(place, await rolling.roll(check, about));
  };
  return actionButton(text("Card.again"), again, { class: "rs-quiet" });
}

/**
 * The same terms and target, for the same seats and characters, less any seat that was revoked.
 * @param {Place} place
 * @param {import("../../client/rollseal.mjs").CallRecord} call
 */
export function callAgainButton(place, { seq, check, label, digest, ...call }) {
  const { client, characters } = place.session;
  if (client.role !== "gm" || !rollable(client.systems, check.kind)) return null;
  const again = async () => {
    const [{ target }, roster] = await Promise.all([client.standings(seq), client.seats()]);
    const isSeated = (/** @type {string} */ id) =>
      roster.some((each) => each.id === id && !each.revoked);
    const seats = call.seats.map(({ id }) => id).filter(isSeated);
    if (!seats.length) throw new Error(text("Call.allGone"));
    /** @type {(name: string, id: string) => string} */
    const renamed = (name, id) =>
      characters.named(name, id) ? name : characters.presentName(name, id);
    const named = Object.entries(call.characters ?? {})
      .filter(([id]) => isSeated(id))
      .map(([id, names]) => [id, [...new Set(names.map((name) => renamed(name, id)))]]);
    const terms = { seats, characters: Object.fromEntries(named), label, target, hidden: !!digest };
    made(place, await once(() => client.call(check, terms)));
  };
  return actionButton(text("Call.again"), again, { class: "rs-quiet" });
}

/**
 * @param {Place} place
 * @param {Entry} entry
 * @param {RollRecord} record
 */
function choices(place, entry, record) {
  const { session, isCompact } = place;
  const [{ detail }, { seq, seat, roll }] = [entry, record];
  const left = (detail?.left ?? [])
    .map(([name, number]) => text("Card.left", { name, number }))
    .join(" · ");
  /** @param {(Child | Child[])[]} line */
  const saying = (...line) => h("p", { class: "rs-muted rs-grow" }, ...line);
  const name = h("bdi", {}, seat.name);

  const state = session.choicesOf(record);
  if (state === "none") return [];
  if (state !== "open") return [saying(words(`Choices.${state}`, { name }))];
  if (detail?.choices.length === 0) {
    return [saying(text("Card.noRules")), closeButton(place, seq, "roll")];
  }
  if (!session.isOwn(record)) {
    const waiting = saying(words("Card.waiting", { name }), " ", left);
    return [waiting, closeButton(place, seq, "roll")];
  }
  // In a log, a new entry could move the buttons from under a thumb.
  if (!isCompact && session.rollers.size) {
    return [actionButton(text("Card.choose"), () => session.hold(seq))];
  }
  const buttons = roll.outcome.choices.map((choice, index) => {
    const choose = async () => made(place, await session.rolling.choose(entry, choice));
    const button = h("button", { type: "button" }, detail?.choices[index] ?? choice.type);
    button.addEventListener("click", () => whileBusy(button.parentElement ?? button, choose));
    return button;
  });
  showWorth(session.client, record, buttons);
  return [left && h("small", { class: "rs-left" }, left), ...buttons];
}

/**
 * Each button keeps a line for its odds from the start, so that none moves when they come.
 * @param {Client} client
 * @param {RollRecord} record
 * @param {HTMLElement[]} buttons
 */
async function showWorth(client, record, buttons) {
  const { roll } = record;
  buttons.forEach((button, index) => {
    if (roll.outcome.choices[index].type === "accept") return;
    button.ariaLabel = button.textContent;
    button.dataset.worth = "";
  });
  // A card is drawn again whenever its fate changes. Choices are made as well without their odds.
  const asked = worths.get(record) ?? client.choiceOdds(roll).then(worthInWords);
  worths.set(record, asked);
  const lines = await asked.catch(() => void worths.delete(record));
  lines?.forEach((line, index) => {
    if (!line) return;
    buttons[index].dataset.worth = line;
    buttons[index].setAttribute("aria-description", line);
  });
}
