/** Sentences, from the one table of them, and numbers and codes as people read them. */

import { ENGLISH } from "../english.mjs";

/** @import { Child } from "./dom.mjs" */
/** @typedef {keyof typeof ENGLISH} Key */

/** @type {Record<string, string>} */
const english = ENGLISH;
/**
 * Every copy of this code shares it, since a page's elements may all be another copy's.
 * @type {{plurals: Intl.PluralRules, table: Record<string, string>}}
 */
const translation = (Object(globalThis)[Symbol.for("rollseal.translation")] ??= {
  plurals: new Intl.PluralRules("en"),
  table: {},
});

/**
 * Put other words in place of the English, before any element is shown. A key that is left out
 * keeps the words that it has, so give a language's table first, and then a region's.
 * @param {string} language Such as "de", for its plurals.
 * @param {Record<string, string>} translated
 */
export function translate(language, translated) {
  translation.plurals = new Intl.PluralRules(language);
  Object.assign(translation.table, translated);
}

/**
 * A sentence, with elements or text in place of each `{name}`. If there is a `count`, the key with
 * its plural form after it is used, such as "Audit.dice_one", where the table has that.
 * @param {Key} key
 * @param {Record<string, Child | Child[]>} [facts]
 * @returns {Child[]}
 */
export function words(key, facts = {}) {
  const { plurals, table } = translation;
  const form = typeof facts.count === "number" && plurals.select(facts.count);
  const inEnglish = (facts.count === 1 && english[`${key}_one`]) || english[key];
  const parts = (table[`${key}_${form}`] ?? table[key] ?? inEnglish).split(/\{(\w+)\}/);
  if (form)
    facts = { ...facts, count: facts.count?.toLocaleString(plurals.resolvedOptions().locale) };
  return parts.flatMap((part, index) => (index % 2 ? facts[part] : part));
}

/**
 * @param {Key} key
 * @param {Record<string, string | number>} [facts]
 */
export function text(key, facts) {
  return words(key, facts).join("");
}

/**
 * A probability, never rounded to an impossibility or a certainty.
 * @param {number} chance
 */
export function percent(chance) {
  const share = chance * 100;
  if (chance === 0 || chance >= 1) return `${share.toFixed(0)}%`;
  if (share < 0.01) return text("Odds.under");
  if (share > 99.9) return text("Odds.over");
  return `${share.toFixed(share < 1 ? 2 : 1)}%`;
}

/**
 * A number to four decimals, or to as many more as show that it isn't whole. Only its minus sign
 * differs from Python's, which is for terminals.
 * @param {number} number
 */
export function decimal(number) {
  if (Number.isInteger(number)) return `${number}`.replace("-", "−");
  let places = 4;
  while (places < 12 && Number.isInteger(Number(number.toFixed(places)))) places++;
  const digits = number.toFixed(places).replace(/\.?0+$/, "");
  return digits === "-0" ? "0" : digits.replace("-", "−");
}

/**
 * "costly-success" as "Costly success".
 * @param {string} code
 */
export function sentenceCase(code) {
  return code.charAt(0).toUpperCase() + code.slice(1).replace(/[-_]/g, " ");
}

/**
 * The time alone for today, and with its date for any other day.
 * @param {string} time
 */
export function when(time) {
  const moment = new Date(time);
  const today = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString([], { dateStyle: today ? undefined : "medium", timeStyle: "short" });
}

/** @param {string} date Such as "2026-12-25". It is the same day in every time zone. */
export function day(date) {
  return new Date(date).toLocaleDateString([], { dateStyle: "long", timeZone: "UTC" });
}
