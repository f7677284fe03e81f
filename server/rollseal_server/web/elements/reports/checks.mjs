/** Each check of a receipt, with the values that it compares. */

import { recompute } from "../../client/rollseal.mjs";
import { text } from "../base/words.mjs";
import { h } from "../base/dom.mjs";

/** @import { Roll, RollRecord, Verdict } from "../../client/rollseal.mjs" */

/**
 * @typedef {object} Signer The key that a receipt was checked against.
 * @property {string} key
 * @property {string} source Whose it is, such as "This server's key".
 * @property {boolean} foreign Whether it is not this server's.
 * @typedef {Verdict["checks"]} Checks
 * @typedef {keyof Checks} CheckName
 * @typedef {Required<Checks>[CheckName]} CheckResult
 * @typedef {[name: string, value: string][]} Values
 */

const MARKS = { passed: "✓", vouched: "✓", skipped: "?", failed: "✕" };

/** @type {Partial<Record<CheckName, (step: Roll["steps"][0], proof: RollRecord["proofs"][0]) => Values>>} */
const STEP_VALUES = {
  commitment: (step, proof) => [
    [text("Check.secret"), proof.secret],
    [text("Check.hash"), recompute(step, proof).commitment],
    [text("Check.promised"), proof.ticket.split(".")[1]],
  ],
  seed: (step, proof) => [
    [text("Check.nonce"), proof.nonce],
    [text("Check.hmac"), recompute(step, proof).seed],
    [text("Check.recordedSeed"), step.seed],
  ],
  dice: (step, proof) => [
    [text("Check.gives"), recompute(step, proof).faces.join(" ") || text("Check.noDice")],
    [text("Check.recorded"), step.dice.map(([, face]) => face).join(" ") || text("Check.noDice")],
  ],
};

/**
 * @param {Checks} checks
 * @param {RollRecord | null} shown
 * @param {Signer} signer
 */
export function checkList(checks, shown, signer) {
  const results = /** @type {[CheckName, CheckResult][]} */ (Object.entries(checks));
  return h(
    "ol",
    { class: "rs-checks" },
    results.map(([name, result]) => checkRow(name, result, valuesOf(name, shown, signer))),
  );
}

/**
 * @param {CheckName} name
 * @param {CheckResult} result
 * @param {HTMLElement[]} values
 */
function checkRow(name, result, values) {
  return h(
    "li",
    { "data-check": name, "data-result": result },
    h("span", { class: "rs-mark", "aria-hidden": "true" }, MARKS[result]),
    h(
      "div",
      { class: "rs-grow" },
      h(
        "div",
        { class: "rs-toolbar" },
        h("strong", {}, text(`Check.${name}`)),
        h("small", {}, text(`Check.${result}`)),
      ),
      h("p", { class: "rs-muted" }, text(`Check.${name}Question`)),
      values,
    ),
  );
}

/**
 * @param {CheckName} name
 * @param {RollRecord | null} shown
 * @param {Signer} signer
 */
function valuesOf(name, shown, signer) {
  if (name === "signature") return [valueList([[signer.source, signer.key]])];
  const read = STEP_VALUES[name];
  if (!shown || !read) return [];
  const { roll, proofs } = shown;
  return roll.steps.slice(0, proofs.length).flatMap((step, index) => {
    const list = valueList(read(step, proofs[index]));
    return roll.steps.length > 1
      ? [h("h4", {}, text("Check.step", { number: index + 1 })), list]
      : [list];
  });
}

/** @param {Values} values */
function valueList(values) {
  const pairs = values.flatMap(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]);
  return h("dl", {}, pairs);
}
