/** How a record looks, in the log and in the verifier. */

import { markOf } from "../client/rollseal.mjs";
import { facts, inWords, manifestOf } from "../shared/forms.mjs";
import { decimal, sentenceCase, when } from "../shared/words.mjs";
import { drawTerm } from "./dice.mjs";
import { h } from "./dom.mjs";

/** @import { Check, Detail, Manifest, Roll, RollRecord, SealedRecord, Seat } from "../client/rollseal.mjs" */

/** @type {Record<string, string>} */
const OWN_WORDS = {
  forged_cut: "not the cut you sent",
  false_lapse: "but you did cut it",
  late_cut: "yours came too late",
  other_client: "on another device",
  elsewhere: "From another device",
};

const SECRETS = { public: "", gm: "Secret", blind: "Blind" };

/**
 * @param {RollRecord} record
 * @param {Detail | null} detail Without it, the dice and the outcome are shown as recorded.
 * @param {Manifest[]} systems
 * @param {(text: string) => import("./dom.mjs").Child[]} [withLinks]
 */
export function rollCard(record, detail, systems, withLinks = (text) => [text]) {
  const { roll, label, parent } = record;
  const { success, total } = roll.outcome;
  const { summary, terms } = detail ?? asRecorded(roll);
  const result = detail?.total ?? total;
  const tone = typeof success === "boolean" && (success ? "success" : "failure");
  const spent = (detail?.spent ?? []).map(([name, points]) => `${points} ${name} spent`);
  const choice = roll.steps.at(-1)?.choice;
  const context = [
    choice && `${sentenceCase(choice.type)} after #${parent}`,
    ...asked(roll, systems),
  ];
  return h(
    "article",
    { class: "card", "data-tone": tone },
    heading(record),
    h(
      "div",
      { class: "card-body" },
      h(
        "div",
        { class: "grow" },
        label && h("h3", {}, label),
        h("p", { class: "summary" }, summary),
        !detail && typeof roll.check.formula === "string" && typed(roll.check.formula),
        roll.steps.every(({ dice }) => !dice.length) &&
          h("p", { class: "note" }, "The server drew no dice for this."),
        h("div", { class: "terms" }, terms.map(drawTerm)),
        spent.length > 0 && h("p", { class: "spent" }, spent.join(" · ")),
      ),
      typeof result === "number" && h("strong", { class: "total" }, decimal(result)),
    ),
    h("footer", {}, h("small", { class: "grow" }, withLinks(context.filter(Boolean).join(" · ")))),
  );
}

/** @param {SealedRecord} record */
export function sealedCard(record, isRevealed = false) {
  const readers = record.visibility === "blind" ? "GMs" : "the roller and GMs";
  return h(
    "article",
    { class: "card sealed" },
    heading(record),
    h(
      "p",
      { class: "muted" },
      isRevealed ? "A roll that was sealed." : `A sealed roll. Only ${readers} can see it.`,
    ),
    h("footer", {}, h("span", { class: "grow" })),
  );
}

/**
 * A GM is usually the host, so theirs is the one roll that is marked for having no cut.
 * @param {import("../client/rollseal.mjs").Entry} entry
 * @param {boolean} isGms
 */
export function cutMark({ cut, testimony }, isGms) {
  const isTold = cut && (cut.asked || cut.unrolled || isGms);
  const isClean = cut?.state === "cut" && !cut.unrolled && !cut.partial;
  const tone = testimony?.isAlarm ? "bad" : isClean ? "good" : "";
  const own = testimony && OWN_WORDS[testimony.code];
  const words = [isTold && markOf(cut), own].filter(Boolean).join(" · ");
  return words && h("bdi", { class: `tag cut ${tone}`, title: testimony?.message }, words);
}

/**
 * The seat's initial, on a colour of its own.
 * @param {Seat} seat
 */
export function avatar({ id, name }) {
  const [initial] = name.trim();
  const element = h("span", { class: "avatar", "aria-hidden": "true" }, initial?.toUpperCase());
  element.style.setProperty("--hue", `${(parseInt(id.slice(0, 4), 16) || 0) % 360}`);
  return element;
}

/** @param {{seq: number, time: string}} record */
export function stamp({ seq, time }) {
  return h("small", { class: "stamp" }, h("time", { datetime: time }, when(time)), ` · #${seq}`);
}

/** @param {RollRecord | SealedRecord} record */
function heading(record) {
  const actor = record.type === "roll" && record.actor;
  const secret = SECRETS[record.visibility];
  return h(
    "header",
    {},
    avatar(record.seat),
    h(
      "span",
      { class: "grow" },
      h("bdi", { class: "name" }, record.seat.name),
      actor && h("span", { class: "muted" }, " as ", h("bdi", {}, actor)),
      secret && h("span", { class: "tag secret" }, secret),
    ),
    stamp(record),
  );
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
  return h("p", { class: "muted" }, "Typed as ", h("code", {}, formula));
}

/**
 * A roll as it can be told without its rules: each step's dice, and the outcome's plain fields.
 * @param {Roll} roll
 */
function asRecorded({ steps, outcome }) {
  const plain = Object.entries(outcome).filter(([, value]) => typeof value !== "object");
  const terms = steps.map(({ choice, dice }) => ({
    text: choice ? sentenceCase(choice.type) : "Roll",
    label: "",
    dice: dice.map(([sides, face]) => ({ name: `d${sides}`, face, value: face })),
    total: null,
  }));
  return {
    summary: facts(Object.fromEntries(plain)).join(" · "),
    terms: terms.filter(({ dice }) => dice.length),
  };
}
