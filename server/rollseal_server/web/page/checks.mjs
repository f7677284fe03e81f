/** Each check of a receipt, with the values that it compares. */

import { recompute } from "../client/rollseal.mjs";
import { sentenceCase } from "../shared/words.mjs";
import { h } from "./dom.mjs";

/** @import { Roll, RollRecord, Verdict } from "../client/rollseal.mjs" */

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

const RESULTS = {
  passed: ["✓", "Checked in this browser"],
  vouched: ["✓", "The server's word"],
  skipped: ["?", "Not checked"],
  failed: ["✕", "Failed"],
};

/** @type {Record<CheckName, string>} */
const QUESTIONS = {
  signature: "Did the holder of this key sign exactly this record?",
  opening: "Is this the very roll that the signed record seals, or reveals?",
  commitment: "Is the server's secret the one that its ticket promised before the roll?",
  seed: "Does the seed come from that secret and the roller's nonce?",
  dice: "Does the seed give these faces?",
  outcome: "Do the game's rules call for these dice, and make this outcome of them?",
};

/** @type {Partial<Record<CheckName, (step: Roll["steps"][0], proof: RollRecord["proofs"][0]) => Values>>} */
const STEP_VALUES = {
  commitment: (step, proof) => [
    ["Secret", proof.secret],
    ["Its SHA-256", recompute(step, proof).commitment],
    ["Ticket promised", proof.ticket.split(".")[1]],
  ],
  seed: (step, proof) => [
    ["Nonce", proof.nonce],
    ["HMAC of both", recompute(step, proof).seed],
    ["Recorded seed", step.seed],
  ],
  dice: (step, proof) => [
    ["The seed gives", recompute(step, proof).faces.join(" ") || "no dice"],
    ["Recorded", step.dice.map(([, face]) => face).join(" ") || "no dice"],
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
    { class: "checks" },
    results.map(([name, result]) => checkRow(name, result, valuesOf(name, shown, signer))),
  );
}

/**
 * @param {CheckName} name
 * @param {CheckResult} result
 * @param {HTMLElement[]} values
 */
function checkRow(name, result, values) {
  const [mark, where] = RESULTS[result];
  return h(
    "li",
    { "data-check": name, "data-result": result },
    h("span", { class: "mark", "aria-hidden": "true" }, mark),
    h(
      "div",
      { class: "grow" },
      h("div", { class: "toolbar" }, h("strong", {}, sentenceCase(name)), h("small", {}, where)),
      h("p", { class: "muted" }, QUESTIONS[name]),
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
    return roll.steps.length > 1 ? [h("h4", {}, `Step ${index + 1}`), list] : [list];
  });
}

/** @param {Values} values */
function valueList(values) {
  const pairs = values.flatMap(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]);
  return h("dl", {}, pairs);
}
