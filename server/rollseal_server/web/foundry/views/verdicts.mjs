/** A message's badge, and the window behind "Verify roll". */

import { custom, h } from "../../elements/base/dom.mjs";
import { text } from "../../elements/base/words.mjs";
import { cutMark } from "../../elements/cards/cut-mark.mjs";
import { unlabelled } from "../core/readings.mjs";
import { worst } from "../core/states.mjs";

/** @import { Client } from "../../client/rollseal.mjs" */
/** @import { Verdict } from "../core/states.mjs" */

/** The states whose reasons are on the badge. Those of the rest are in its tooltip. */
const EXPLAINED = ["differs", "set", "partial"];
/** As many changed faces as a badge has room for. */
const MAX_CHANGES = 8;

/**
 * @param {Verdict[] | null} verdicts Null while they are being worked out.
 * @param {{client?: Client, byGm: boolean, open: () => void}} options
 */
export function badge(verdicts, { client, byGm, open }) {
  const { state = "checking", message = "" } = verdicts ? worst(verdicts) : {};
  // Whatever the worst roll's state, it must hide neither another's faces nor another's limits.
  const lines = verdicts?.flatMap((each) => (each.disclosure === "badge" ? proved(each) : []));
  const sums = new Map(lines?.map(({ seq, line }) => [`${seq} ${line}`, line])).values();
  const limited = verdicts?.filter((each) => EXPLAINED.includes(each.state));
  const why = new Set(limited?.map((each) => each.message));
  const rolls = verdicts?.flatMap(({ signed }) => signed) ?? [];
  const marks = rolls.flatMap((roll) => (client && cutMark(client, roll, byGm)) ?? []);
  const cuts = new Map(marks.map((mark) => [`${mark.dataset.tone} ${mark.textContent}`, mark]));
  const notes = [[...sums].join("; "), ...why, ...cuts.values()];
  return h(
    "button",
    {
      type: "button",
      class: "rollseal-badge",
      "data-rollseal": state,
      title: message,
      onclick: open,
    },
    h("strong", {}, text(`State.${state}`)),
    notes.map((note) => note && h("span", {}, note)),
  );
}

/** For a message with no roll, but with the means to draw one and a badge. */
export function disclaimer() {
  const caption = h("strong", {}, text("State.none"));
  return h("div", { class: "rollseal-badge", title: text("Reason.none") }, caption);
}

/**
 * Each signed formula with its total, or with its faces where the total is not vouched for.
 * @param {Verdict} verdict
 */
function proved({ state, signed }) {
  return signed.flatMap(({ record: { seq, roll }, faces, total = 0, changes = [] }) => {
    if (!faces) return [];
    const formula = unlabelled(String(roll.check.formula));
    if (state === "verified") return { seq, line: `${formula} = ${rounded(total)}` };
    const named = changes.slice(0, MAX_CHANGES).map(({ from, to }) => {
      return text("Verify.change", { from, to });
    });
    if (changes.length > MAX_CHANGES) named.push("…");
    const facts = { formula, faces: faces.join(", "), total: rounded(total) };
    const key = changes.length ? "Verify.changed" : "Verify.rolled";
    return { seq, line: text(key, { ...facts, changes: named.join(", ") }) };
  });
}

/**
 * A message's verdicts, each with the evidence for its receipts.
 * @param {Verdict[]} verdicts
 * @param {Client | undefined} client
 */
export function report(verdicts, client) {
  const sections = verdicts.map((verdict) => {
    const { state, message, card } = verdict;
    const signed = verdict.disclosure === "nowhere" ? [] : verdict.signed;
    // A report judges only its receipt, and that of Foundry's own roll has a seed but no dice.
    const isOpen = !!card && state === "verified";
    const entries = card ? [card] : signed.map(({ receipt, record }) => ({ receipt, ...record }));
    return h(
      "section",
      { class: "rollseal-verdict rs-stack", "data-rollseal": state },
      h("strong", {}, text(`State.${state}`)),
      h("p", {}, message),
      proved({ ...verdict, signed }).map(({ line }) => h("p", {}, h("code", {}, line))),
      entries.map((each) => evidence(each, client, isOpen)),
    );
  });
  return h("div", { class: "rs-stack" }, sections);
}

/**
 * A message may have dozens of receipts, so the server is asked about each only as it is unfolded.
 * @param {{seq: number, receipt: string}} entry
 * @param {Client | undefined} client
 * @param {boolean} open
 */
function evidence({ seq, receipt }, client, open) {
  const shown = custom("rollseal-report", { client });
  const ontoggle = () => (shown.receipt ??= receipt);
  return h("details", { open, ontoggle }, h("summary", {}, text("Verify.signed", { seq })), shown);
}

/** @param {number} total */
function rounded(total) {
  return String(Math.round(total * 100) / 100);
}
