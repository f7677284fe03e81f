/** How a roll looks: in the log, beside the roller's button, and in a report. */

import { h, named } from "../base/dom.mjs";
import { decimal, sentenceCase, text, when, words } from "../base/words.mjs";
import { facts, inWords, manifestOf } from "../forms/fields.mjs";
import { drawTerm } from "./dice.mjs";

/** @import { Check, Detail, Manifest, Roll, RollRecord, SealedRecord, Seat } from "../../client/rollseal.mjs" */
/** @import { Child } from "../base/dom.mjs" */
/** @import { Session } from "../session/session.mjs" */
/**
 * @typedef {object} Extras What a card is given by the place where it is shown.
 * @property {Manifest[]} systems
 * @property {Session} [session] With one, the numbers of other entries may be links.
 * @property {Child} [above]
 * @property {Child} [below]
 * @property {Child} [actions]
 */

/**
 * @param {RollRecord} record
 * @param {Detail | null} detail Without it, the dice and the outcome are shown as recorded.
 * @param {Extras} extras
 */
export function rollCard(record, detail, extras) {
  const { systems, session, above, below, actions } = extras;
  const { roll, label, parent } = record;
  const { summary, terms } = detail ?? asRecorded(roll);
  const [total, band] = [detail?.total ?? roll.outcome.total, detail?.band];
  const spent = (detail?.spent ?? []).map(([name, points]) => text("Card.spent", { name, points }));
  const choices = roll.steps.flatMap(({ choice }) => (choice ? sentenceCase(choice.type) : []));
  const choice = choices.pop();
  const after = choice && text("Card.after", { choice, seq: `${parent}` });
  const earlier = choices.length > 0 && text("Card.earlier", { choices: choices.join(", ") });
  const context = [after, earlier, ...asked(roll, systems)].filter(Boolean).join(" · ");
  const hasNoDice = roll.steps.every(({ dice }) => !dice.length);
  const result = [
    typeof total === "number" && h("strong", { class: "rs-total" }, decimal(total)),
    band && h("span", { class: "rs-band" }, sentenceCase(band.name)),
  ];
  return h(
    "article",
    { class: "rs-card" },
    above,
    heading(record),
    h(
      "div",
      { class: "rs-card-body" },
      h(
        "div",
        { class: "rs-grow" },
        label && h("h3", {}, label),
        h("p", { class: "rs-summary" }, summary),
        !detail && typeof roll.check.formula === "string" && typed(roll.check.formula),
        hasNoDice && h("p", { class: "rs-note" }, text("Card.noDice")),
        h("div", { class: "rs-terms" }, terms.map(drawTerm)),
        spent.length > 0 && h("p", { class: "rs-spent" }, spent.join(" · ")),
      ),
      result.some(Boolean) && h("div", { class: "rs-result", "data-tone": band?.tone }, result),
    ),
    below,
    h(
      "footer",
      {},
      h("small", { class: "rs-grow" }, session ? withLinks(session, context) : context),
      actions,
    ),
  );
}

/**
 * @param {SealedRecord} record
 * @param {boolean} [isRevealed]
 * @param {Child} [actions]
 */
export function sealedCard(record, isRevealed, actions) {
  const sealed = record.visibility === "blind" ? "Card.sealedBlind" : "Card.sealed";
  return h(
    "article",
    { class: "rs-card rs-sealed" },
    heading(record),
    h("p", { class: "rs-muted" }, text(isRevealed ? "Card.wasSealed" : sealed)),
    h("footer", {}, actions),
  );
}

/**
 * An entry that is one line.
 * @param {Child | Child[]} line
 * @param {{seq: number, time: string} | null} record
 */
export function notice(line, record) {
  return h(
    "p",
    { class: "rs-notice" },
    h("span", { class: "rs-grow" }, line),
    record && stamp(record),
  );
}

/**
 * Who did it, and when.
 * @param {{seat: Seat, seq: number, time: string}} record
 * @param {(Child | Child[])[]} line
 */
export function header(record, ...line) {
  return h(
    "header",
    {},
    avatar(record.seat),
    h("span", { class: "rs-grow" }, ...line),
    stamp(record),
  );
}

/**
 * The seat's initial, on a colour of its own.
 * @param {Seat} seat
 */
export function avatar({ id, name }) {
  const [initial] = name.trim();
  const element = h("span", { class: "rs-avatar", "aria-hidden": "true" }, initial?.toUpperCase());
  element.style.setProperty("--rs-hue", `${(parseInt(id.slice(0, 4), 16) || 0) % 360}`);
  return element;
}

/**
 * What a call or a follow-up settles.
 * @param {Check} check
 * @param {Manifest[]} systems
 */
export function termsOf(check, systems) {
  const manifest = manifestOf(systems, check.kind);
  return [manifest?.title ?? check.kind, ...inWords(manifest, check)].join(" · ");
}

/**
 * Text in which each "#26" is a link, where there is one to be had.
 * @param {string} plain
 * @param {(seq: number, caption: string) => Child} link
 */
export function linked(plain, link) {
  return plain
    .split(/(#\d+)/)
    .map((part, index) => (index % 2 && link(Number(part.slice(1)), part)) || part);
}

/**
 * Text in which each "#26" opens that entry, if there is a log to open it in.
 * @param {Session} session
 * @param {string} plain
 */
export function withLinks(session, plain) {
  return linked(plain, (seq, caption) => {
    /** @param {Event} event */
    const onclick = (event) => (event.preventDefault(), session.emit("open", seq));
    return session.logs.size > 0 && h("a", { href: caption, onclick }, caption);
  });
}

/**
 * @param {Seat} seat
 * @param {string} actor
 */
export function seatAs({ name }, actor) {
  if (!actor) return [named(name)];
  return words("Card.as", { name: named(name), actor: h("bdi", { class: "rs-actor" }, actor) });
}

/** @param {{seq: number, time: string}} record */
function stamp({ seq, time }) {
  const moment = h("span", {}, h("time", { datetime: time }, when(time)), " · ");
  return h("small", { class: "rs-stamp" }, moment, `#${seq}`);
}

/** @param {RollRecord | SealedRecord} record */
function heading(record) {
  const { seat, visibility } = record;
  const secret = text(visibility === "gm" ? "Card.secret" : "Card.blind");
  const tag =
    visibility !== "public" && h("span", { class: "rs-tag", "data-tone": "mixed" }, secret);
  return header(record, seatAs(seat, record.type === "roll" ? record.actor : ""), tag);
}

/**
 * @param {Roll} roll
 * @param {Manifest[]} systems
 */
function asked({ check }, systems) {
  if (check.kind === "formula" || check.kind === "external") {
    return facts(check.data ?? {}).map((datum) => `@${datum}`);
  }
  const manifest = manifestOf(systems, check.kind);
  if (manifest?.dialect) return facts(check.data ?? {});
  return [termsOf(check, systems)];
}

/** @param {string} formula Anyone can type what looks like a result. */
function typed(formula) {
  return h("p", { class: "rs-muted" }, words("Card.typed", { formula: h("code", {}, formula) }));
}

/**
 * A roll as it can be told without its rules: each step's dice, and the outcome's plain fields.
 * @param {Roll} roll
 */
function asRecorded({ steps, outcome }) {
  const plain = Object.entries(outcome).filter(([, value]) => typeof value !== "object");
  const terms = steps.map(({ choice, dice }) => ({
    text: choice ? sentenceCase(choice.type) : text("Card.firstStep"),
    label: "",
    dice: dice.map(([sides, face]) => ({ name: `d${sides}`, face, value: face })),
    total: null,
  }));
  return {
    summary: facts(Object.fromEntries(plain)).join(" · "),
    terms: terms.filter(({ dice }) => dice.length),
  };
}
