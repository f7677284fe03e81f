/** A message's badge, and the window behind "Verify roll". */

import { markOf, whoCouldSteer } from "../../client/rollseal.mjs";
import { unlabelled } from "../core/readings.mjs";
import { worst } from "../core/states.mjs";
import { text } from "../text.mjs";
import { copyBox, element } from "./elements.mjs";

/** @import { Signed, Verdict } from "../core/states.mjs" */
/** @import { Table } from "../core/world.mjs" */

/**
 * @param {Verdict[] | null} verdicts Null while they are being worked out.
 * @param {{totals: boolean, open: () => void}} options A message's own HTML can show any roll,
 *   so `totals` repeats the verified formulas and totals where its author can't reach them.
 */
export function badge(verdicts, { totals, open }) {
  const { state, message } = verdicts ? worst(verdicts) : { state: "checking", message: "" };
  const isProved = state === "verified" || state === "partial";
  const sums = isProved && totals ? new Set(verdicts?.flatMap(proved)) : [];
  // Each roll has its own limits to what is proved, and none may hide another's.
  const limits = verdicts?.flatMap((each) => (each.state === "partial" ? each.message : []));
  const why = state === "differs" ? [message] : state === "partial" ? new Set(limits) : [];
  const marks = verdicts?.flatMap(({ signed }) => signed.flatMap((each) => cutMark(each, !totals)));
  const notes = [[...sums].join("; "), ...why, ...new Set(marks)];
  const made = element(
    "button",
    { type: "button", className: "rollseal-badge", title: message, onclick: open },
    element("strong", {}, text(`State.${state}`)),
    ...notes.map((note) => note && element("span", {}, note)),
  );
  made.dataset.state = state;
  return made;
}

/**
 * A GM is usually the host, so theirs is the one roll that is marked for having no cut.
 * @param {Signed} signed
 * @param {boolean} isGms
 */
function cutMark({ cut, testimony }, isGms) {
  if (testimony?.isAlarm) return testimony.message;
  return cut && (cut.asked || cut.unrolled || isGms) ? markOf(cut) : [];
}

/** For a message with no roll, but with the means to draw one and a badge. */
export function disclaimer() {
  const caption = element("strong", {}, text("State.none"));
  return element("div", { className: "rollseal-badge", title: text("Reason.none") }, caption);
}

/**
 * Each signed formula with its total, or with its faces where the total is not vouched for.
 * @param {Verdict} verdict
 */
function proved({ state, signed }) {
  return signed.flatMap(({ record, faces, total = 0 }) => {
    if (!faces) return [];
    const formula = unlabelled(String(record.roll.check.formula));
    if (state === "verified") return `${formula} = ${rounded(total)}`;
    return text("Verify.rolled", { formula, faces: faces.join(", ") });
  });
}

/**
 * @param {Verdict[]} verdicts
 * @param {Table} table
 */
export function report(verdicts, table) {
  const sections = verdicts.map(({ state, message, signed }) => {
    const heading = element("strong", {}, text(`State.${state}`));
    const section = element(
      "section",
      { className: "rollseal-verdict" },
      heading,
      element("p", {}, message),
      ...signed.flatMap((each) =>
        evidence(state === "partial" ? { ...each, total: undefined } : each, table),
      ),
    );
    section.dataset.state = state;
    return section;
  });
  return element("div", { className: "rollseal-stack" }, ...sections);
}

/**
 * @param {Signed} signed
 * @param {Table} table
 */
function evidence({ receipt, record, vouched, drawn, total, card, cut, testimony }, { url, key }) {
  const { check } = record.roll;
  const outcome = card?.detail.summary ?? (total === undefined ? null : rounded(total));
  const facts = [
    [text("Verify.entry"), `#${record.seq}`],
    [text("Verify.seat"), record.seat.name],
    [text("Verify.time"), new Date(record.time).toLocaleString()],
    [text("Verify.check"), card ? (card.manifest?.title ?? check.kind) : String(check.formula)],
    [text("Verify.dice"), drawn.map(([sides, face]) => `d${sides}: ${face}`).join(", ")],
    ...(outcome ? [[text("Verify.outcome"), outcome]] : []),
    [text("Verify.signature"), text(vouched ? "Verify.vouched" : "Verify.checked")],
    [text("Verify.steering"), `${whoCouldSteer(record, cut)} ${testimony?.message ?? ""}`],
  ];
  const rows = facts.flatMap(([name, fact]) => [element("dt", {}, name), element("dd", {}, fact)]);
  const href = `${url}verify#receipt=${receipt}&key=${key}`;
  return [
    element("dl", {}, ...rows),
    copyBox(text("Verify.receipt"), receipt, 2),
    element("a", { href, target: "_blank", rel: "noreferrer" }, text("Verify.page")),
  ];
}

/** @param {number} total */
function rounded(total) {
  return String(Math.round(total * 100) / 100);
}
