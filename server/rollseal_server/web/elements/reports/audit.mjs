/** What an audit says of a ledger, of each seat's luck, and of each die. */

import { setApart } from "../../client/rollseal.mjs";
import { h, named } from "../base/dom.mjs";
import { percent, text, words } from "../base/words.mjs";
import { seatAs } from "../cards/roll-card.mjs";
import { MIN_PER_FACE, MIN_PER_SEAT } from "../generated.mjs";
import { drawAverages } from "./averages.mjs";
import { barChart } from "./chart.mjs";

/** @import { Spent } from "../../client/rollseal.mjs" */
/** @import { Key } from "../base/words.mjs" */
/** @import { DieFairness, Luck, SeatFairness, Tally, Tested } from "./fairness.mjs" */

const MAX_CHARTED_SIDES = 100;
const MAX_SIZES = 12;
const STATES = /** @type {const} */ (["cut", "overtaken", "lapsed", "uncut", "unrolled"]);

/**
 * @param {Tally} tally
 * @param {Spent[]} spent
 */
export function drawAudit(tally, spent) {
  const { dice, seats } = tally.fairness();
  const [judgeable, few] = [dice.filter(({ p }) => p !== null), dice.filter(({ p }) => p === null)];
  const commonest = judgeable.toSorted((a, b) => b.dice - a.dice).slice(0, MAX_SIZES);
  const findings = [
    text("Audit.sound", { count: tally.seq }),
    tally.sealed.size > 0 && text("Audit.sealed", { count: tally.sealed.size }),
    !crypto.subtle && text("Audit.unsigned"),
    tally.restoredAt > 0 && text("Audit.restored", { seq: tally.restoredAt }),
  ];
  const charted = dice.filter((die) => die.suspicious || commonest.includes(die));
  return [
    h("h2", {}, text("Audit.isSound")),
    h("p", {}, findings.filter(Boolean).join(" ")),
    h("p", { class: "rs-muted" }, text("Audit.rewritten")),
    spent.length > 0 && h("h2", {}, text("Audit.isSpent")),
    spent.length > 0 && h("ul", { "aria-label": text("Audit.spent") }, spent.map(spentRow)),
    drawAverages(tally.own),
    h("h2", {}, text("Audit.isCursed")),
    dice.length
      ? h("ul", { class: "rs-rows" }, seats.map(seatRow))
      : h("p", {}, text("Audit.noDice")),
    dice.length > 0 && h("h2", {}, text("Audit.isFair")),
    h("div", { class: "rs-charts" }, charted.map(dieChart)),
    few.length > 0 && tooFew(few),
  ];
}

/** @param {DieFairness[]} few */
function tooFew(few) {
  const sizes = few
    .toSorted((a, b) => b.dice - a.dice)
    .slice(0, MAX_SIZES)
    .map(({ sides, dice }) => text("Audit.soFar", { sides, dice, count: sides * MIN_PER_FACE }));
  return h("p", { class: "rs-muted" }, text("Audit.fewForDie", { sizes: sizes.join(", ") }));
}

/** @param {Spent} spent */
function spentRow({ seat, actor, name, points }) {
  return h("li", {}, seatAs(seat, actor), `: ${points} ${name}`);
}

/** @param {SeatFairness} seat */
function seatRow({ name, rolls, cutters, lucks: [all, ...apart] }) {
  const found = STATES.filter((state) => rolls.get(state));
  const counts = found.map((state) => `${rolls.get(state)} ${text(`Audit.${state}`)}`);
  const tested = STATES.flatMap((state) => {
    const luck = apart.find((each) => each.state === state && each.p !== null);
    if (!luck) return [];
    const facts = { count: luck.dice, state: text(`Audit.${state}`) };
    return h("p", { class: "rs-muted" }, text("Audit.ofThose", facts), ` ${luckOf(luck)}`);
  });
  const cuts = [...cutters].map(([cutter, count]) =>
    text("Audit.cutter", { name: setApart(cutter), count }),
  );
  const rolled = words("Audit.rolled", { name: named(name), count: all.dice });
  return h(
    "li",
    { "data-suspicious": [all, ...apart].some(({ suspicious }) => suspicious) },
    h(
      "div",
      { class: "rs-grow" },
      h("p", {}, rolled, ` ${luckOf(all)}`),
      tested,
      counts.length > 0 && h("small", {}, text("Audit.rolls", { counts: counts.join(", ") })),
      cuts.length > 0 &&
        h("p", {}, h("small", {}, text("Audit.cutters", { cuts: cuts.join(", ") }))),
    ),
  );
}

/** @param {Luck} tested */
function luckOf(tested) {
  if (tested.p === null) return text("Audit.fewForSeat", { least: MIN_PER_SEAT });
  const how =
    Math.abs(tested.luck) < 1 ? "Audit.average" : tested.luck > 0 ? "Audit.high" : "Audit.low";
  return `${text(how)} ${judged(tested, "Audit.stray")}`;
}

/**
 * @param {Tested} tested
 * @param {Key} key
 */
function judged({ p, suspicious }, key) {
  const often = percent(Math.max(Number(p), Number.MIN_VALUE));
  return text(key, { often, verdict: text(suspicious ? "Audit.suspicious" : "Audit.usual") });
}

/** @param {DieFairness} die */
function dieChart(die) {
  const { sides, faces, dice, suspicious } = die;
  const expected = dice / sides;
  const margin = 2 * Math.sqrt(expected * (1 - 1 / sides));
  const bars = Array.from({ length: sides > MAX_CHARTED_SIDES ? 0 : sides }, (_, index) => {
    const [face, count] = [index + 1, faces.get(index + 1) ?? 0];
    return { name: `${face}`, size: count, reading: text("Audit.face", { face, count }) };
  });
  return h(
    "div",
    { "data-suspicious": suspicious },
    h("h3", {}, `d${sides} `, h("small", {}, text("Audit.dice", { count: dice }))),
    h("p", {}, judged(die, "Audit.uneven")),
    bars.length > 0 && barChart(bars, text("Audit.band"), [expected - margin, expected + margin]),
  );
}
