/** The whole ledger: its audit, what that says of each seat and each die, and its exports. */

import { RollsealError } from "../client/rollseal.mjs";
import { count, percent } from "../shared/words.mjs";
import { barChart } from "./chart.mjs";
import { fill, h } from "./dom.mjs";
import { Tally } from "./fairness.mjs";
import { actionButton, messageOf } from "./feedback.mjs";
import { MIN_PER_FACE, MIN_PER_SEAT, PHRASES } from "./generated.mjs";
import { command } from "./report.mjs";

/** @import { Client, Spent } from "../client/rollseal.mjs" */
/** @import { DieFairness, Luck, SeatFairness, Tested } from "./fairness.mjs" */

const MAX_CHARTED_SIDES = 100;
const MAX_SIZES = 12;
const EXPORT_NAME = "ledger.txt";
const REWRITTEN =
  "A ledger that the host had rewritten and signed again would pass too. To test for that, " +
  "paste the latest receipt that you kept into the Verifier.";
/** @type {Record<string, string>} */
const STATES = {
  cut: "cut",
  overtaken: "cut out of turn",
  lapsed: "lapsed",
  uncut: "not cut",
  unrolled: "begun and never made",
};

/** @param {Client} client */
export function ledgerView(client) {
  const tally = new Tally();
  const audit = h(
    "section",
    { id: "audit", class: "panel stack" },
    h("p", {}, "Reading the ledger…"),
  );
  let [reading, shownThrough] = [Promise.resolve(), 0];

  async function readNew() {
    if (shownThrough === client.head.seq) return;
    try {
      const signal = whileConnected(client);
      for await (const entry of client.history({ after: tally.seq, signal })) tally.add(entry);
      fill(audit, findings(tally, await client.spent({ signal })));
      shownThrough = tally.seq;
    } catch (error) {
      const where = `The audit stopped at entry ${tally.seq + 1}. `;
      fill(audit, h("p", { class: "problem" }, where, messageOf(error)));
    }
  }

  const element = h(
    "div",
    { class: "stack" },
    audit,
    h(
      "section",
      { class: "panel stack" },
      h("h2", {}, "Export"),
      h(
        "div",
        { class: "fields" },
        actionButton("Download the spreadsheet", () => downloadRows(client)),
        actionButton("Download the ledger", () => downloadReceipts(client)),
      ),
      h(
        "p",
        { class: "muted" },
        "The spreadsheet has all that you can see. The ledger is every receipt, with secret rolls " +
          "still sealed, so it is safe to hand to players. This command audits it on your own " +
          "computer, and replays the rules too:",
      ),
      command(`rollseal audit ${EXPORT_NAME} --key ${client.key}`),
    ),
  );
  // One reading at a time, or two would count the same entries.
  return { element, refresh: () => void (reading = reading.then(readNew)) };
}

/**
 * @param {Tally} tally
 * @param {Spent[]} spent
 */
function findings(tally, spent) {
  const { dice, seats } = tally.fairness();
  const commonest = dice.toSorted((a, b) => b.dice - a.dice).slice(0, MAX_SIZES);
  const unsigned = !crypto.subtle && " The signatures are the server's word on a plain http page.";
  const sealed = tally.sealed.size > 0 && ` ${count(tally.sealed.size, "roll")} stayed sealed.`;
  return [
    h("h2", {}, "Is the ledger sound?"),
    h(
      "p",
      {},
      `Yes. All ${count(tally.seq, "entry", "entries")} are in their place, and each die that you can see is its seed's.`,
      sealed,
      unsigned,
      tally.restoredAt > 0 && ` ${PHRASES.restored.replace("{seq}", `${tally.restoredAt}`)}`,
    ),
    h("p", { class: "muted" }, REWRITTEN),
    spent.length > 0 && h("h2", {}, "What has been spent?"),
    spent.length > 0 && h("ul", { "aria-label": "Points spent" }, spent.map(spentRow)),
    h("h2", {}, "Is anyone cursed?"),
    dice.length
      ? h("ul", { class: "rows" }, seats.map(seatRow))
      : h("p", {}, "No dice have been rolled yet."),
    dice.length > 0 && h("h2", {}, "Are the dice fair?"),
    h(
      "div",
      { class: "charts" },
      dice.filter((die) => die.suspicious || commonest.includes(die)).map(dieChart),
    ),
  ];
}

/** @param {Spent} spent */
function spentRow({ seat, actor, name, points }) {
  const who = [h("bdi", { class: "name" }, seat.name), actor && " as ", h("bdi", {}, actor)];
  return h("li", {}, who, `: ${points} ${name}`);
}

/** @param {SeatFairness} seat */
function seatRow({ name, rolls, lucks: [all, ...apart] }) {
  const counted = Object.entries(STATES).filter(([state]) => rolls.get(state));
  const tested = apart.filter(({ p }) => p !== null);
  return h(
    "li",
    { "data-suspicious": [all, ...apart].some(({ suspicious }) => suspicious) },
    h(
      "div",
      { class: "grow" },
      h(
        "p",
        {},
        h("bdi", { class: "name" }, name),
        ` rolled ${count(all.dice, "die", "dice")}. `,
        luckOf(all),
      ),
      tested.map((each) =>
        h(
          "p",
          { class: "muted" },
          `Of those, ${each.dice} were in rolls that were ${STATES[`${each.state}`]}. ${luckOf(each)}`,
        ),
      ),
      counted.length > 0 &&
        h(
          "small",
          {},
          "Rolls: ",
          counted.map(([state, words]) => `${rolls.get(state)} ${words}`).join(", "),
        ),
    ),
  );
}

/** @param {Luck} tested */
function luckOf(tested) {
  if (tested.p === null) return `That is too few to tell: it takes ${MIN_PER_SEAT}.`;
  const how = Math.abs(tested.luck) < 1 ? "near the average" : tested.luck > 0 ? "high" : "low";
  return `They came up ${how}. ${judged(tested, "stray at least that far")}`;
}

/**
 * @param {Tested} tested
 * @param {string} action
 */
function judged({ p, suspicious }, action) {
  const often = `Fair dice ${action} ${percent(Math.max(Number(p), Number.MIN_VALUE))} of the time`;
  return `${often}, which is ${suspicious ? "suspicious" : "nothing unusual"}.`;
}

/** @param {DieFairness} die */
function dieChart(die) {
  const { sides, faces, dice, p, suspicious } = die;
  const expected = dice / sides;
  const margin = 2 * Math.sqrt(expected * (1 - 1 / sides));
  const bars = Array.from({ length: sides > MAX_CHARTED_SIDES ? 0 : sides }, (_, index) => {
    const size = faces.get(index + 1) ?? 0;
    return { name: `${index + 1}`, size, reading: `${index + 1} came up ${count(size, "time")}` };
  });
  const verdict =
    p === null
      ? `Too few to tell: it takes ${(sides * MIN_PER_FACE).toLocaleString("en")}.`
      : judged(die, "are at least this uneven");
  const caption =
    p === null ? "How often each face came up" : "About 19 bars in 20 end in the band";
  return h(
    "div",
    { "data-suspicious": suspicious },
    h("h3", {}, `d${sides} `, h("small", {}, count(dice, "die", "dice"))),
    h("p", {}, verdict),
    bars.length > 0 &&
      barChart(bars, caption, p === null ? undefined : [expected - margin, expected + margin]),
  );
}

/**
 * Requests would otherwise wait for a server that is down, with nothing to show for it.
 * @param {Client} client
 */
function whileConnected(client) {
  const reading = new AbortController();
  const lost = new RollsealError(
    "closed",
    "The server can't be reached. Try again once it is back.",
  );
  if (client.status !== "connected") throw lost;
  client.addEventListener("status", () => reading.abort(lost), { once: true });
  return reading.signal;
}

/** @param {Client} client */
async function downloadReceipts(client) {
  const lines = [];
  for await (const { receipt } of client.history({ signal: whileConnected(client) })) {
    lines.push(`${receipt.split("~")[0]}\n`);
  }
  save(EXPORT_NAME, lines);
}

/** @param {Client} client */
async function downloadRows(client) {
  save("rolls.csv", [await client.spreadsheet({ open: true, signal: whileConnected(client) })]);
}

/**
 * @param {string} name
 * @param {string[]} lines
 */
function save(name, lines) {
  const href = URL.createObjectURL(new Blob(lines, { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  // Some browsers read the address only after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
