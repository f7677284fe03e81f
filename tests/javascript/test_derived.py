"""All that JavaScript works out from receipts, and its wording, against Python's vectors."""

import pytest

from tests.support import vectors
from tests.support.derived import KNOWN, approximately, receipts_for
from tests.support.forge import Forge

READ = """const { Ledger } = await import("./client/ledger.mjs");
  const { witness } = await import("./client/entries.mjs");
  const ledger = new Ledger(), entries = [];
  for (const receipt of receipts) entries.push(await witness(ledger, key, { receipt }));"""
DERIVE = """const { standingsOf } = await import("./client/standings.mjs");
  const latest = (seq, next = ledger.continuedBy(seq)) => next && (latest(next) ?? next);
  const found = {};
  for (const { seq, record: read } of entries) {
    const record = rollseal.rollShown(read) ?? read;
    const facts = {
      replaced_by: latest(seq),
      revealed_by: ledger.revealedBy(seq),
      rolled_by: ledger.stakes.rolledBy(seq),
    };
    if (record.type === "roll") {
      const { answers, closedBy, followedBy } = ledger.calls.linksOf(record);
      Object.assign(facts, { answers, closed_by: closedBy, followed_by: followedBy });
      facts.may_go_on_unseen = ledger.calls.mayGoOnUnseen(record);
    }
    if (record.type === "roll" || record.type === "sealed") {
      const cut = ledger.cutOf(read), { sealedNearby: sealed_nearby, ...rest } = cut ?? {};
      facts.cut = cut && { ...rest, sealed_nearby, cutters: cut.cutters.map(({ id }) => id) };
      facts.needs_mark = cut && rollseal.needsMark(cut);
      facts.mark = cut && rollseal.markOf(cut);
      facts.steps = ledger.stepsOf(record).map((each) => each?.state);
      facts.has_read_back = ledger.hasReadBack(record);
    }
    if (record.type === "call") {
      const told = standingsOf(record, ledger, null, ({ seq }) => ({ score: scores[seq] }));
      facts.standings = {
        target: told.target,
        closed_by: told.closedBy,
        answers: told.answers.map((each) => [each.record.seq, each.score, each.rank, each.reached]),
        waiting: told.waiting.map(({ id }) => id),
        stopped: told.stopped.map(({ seq }) => seq),
      };
    }
    const told = Object.entries(facts).filter(([, fact]) => fact);
    if (told.length) found[seq] = Object.fromEntries(told);
  }
  return found;"""
TALLY = """const tally = new (await import("./elements/reports/fairness.mjs")).Tally();
  for (const entry of entries) tally.add(entry);
  const { dice, seats } = tally.fairness();
  const states = ["cut", "overtaken", "lapsed", "uncut", "unrolled"];
  return {
    dice: dice.map((die) => [die.sides, die.dice, die.p, die.suspicious]),
    lucks: seats.flatMap(({ name, lucks }) =>
      lucks.map((each) => [name, each.state, each.dice, each.luck, each.p, each.suspicious])),
    rolls: Object.fromEntries(seats.map(({ name, rolls }) =>
      [name, states.map((state) => rolls.get(state) ?? 0)])),
    unchecked: tally.sealed.size,
  };"""


@pytest.mark.parametrize("reading", KNOWN["readings"], ids=lambda each: each["name"])
async def test_cuts_links_and_standings(js, reading):
    given = {"receipts": receipts_for(reading), "key": KNOWN["key"], "scores": KNOWN["scores"]}
    assert await js(READ + DERIVE, **given) == reading["entries"]


@pytest.mark.parametrize("case", vectors("ledgers")["characters"]["standings"])
async def test_who_is_awaited_and_what_is_told_of_the_target(js, case):
    known = vectors("ledgers")["characters"]
    told = await js(
        READ
        + """const { standingsOf } = await import("./client/standings.mjs");
        const detailOf = ({ seq }) => ({ score: scores[seq] });
        const told = standingsOf(entries[3].record, ledger, null, detailOf);
        return {
          after: entries.length,
          verdicts: Object.fromEntries(told.answers.map((each) => [each.record.seq, each.verdict])),
          waiting: told.waiting.map(({ id }) => id),
          waiting_as: told.waitingAs,
        };""",
        receipts=known["ledgers"][0]["export"][: case["after"]],
        key=known["key"],
        scores=known["scores"],
    )
    assert told == case


async def test_verdicts(js):
    known = vectors("verdicts")
    told = await js(
        """return Promise.all(cases.map(async ({ roll, cut: given, mine: part, role }) => {
          const { record } = await rollseal.verify(receipts[roll], key);
          const cut = given && { ...given, sealedNearby: given.sealed_nearby };
          const mine = part && { rolled: part.rolled, cutSteps: part.cut_steps };
          const words = rollseal.whoCouldSteer(record, cut, { mine, role });
          return [cut && rollseal.markOf(cut), rollseal.mayBeGreen(record, cut, mine), words];
        }));""",
        **{name: known[name] for name in ("cases", "receipts", "key")},
    )
    assert told == [
        [each["mark"], each["green"], f"{each['words']} {known['ending']}"]
        for each in known["cases"]
    ]


async def test_who_cut_whose_rolls(js):
    counted = await js(
        READ
        + """const counts = {};
        for (const { record, stepCutter } of entries) {
          const isAccept = record.type === "roll" && rollseal.isAccepted(record.roll);
          if (!stepCutter || isAccept || record.type === "reveal") continue;
          const pair = `${record.seat.id} ${stepCutter.id}`;
          counts[pair] = (counts[pair] ?? 0) + 1;
        }
        return counts;""",
        receipts=[each.partition("~")[0] for each in KNOWN["receipts"]],
        key=KNOWN["key"],
    )
    assert counted == KNOWN["cutters"]


async def test_the_tally(js):
    sealed = [each.partition("~")[0] for each in KNOWN["receipts"]]
    assert await js(READ + TALLY, receipts=sealed, key=KNOWN["key"]) == approximately(
        KNOWN["tally"]
    )


async def test_loaded_dice_are_called_suspicious(js):
    flags = await js(
        """const tally = new (await import("./elements/reports/fairness.mjs")).Tally();
        record.roll.steps[0].dice = Array.from({ length: 2000 }, (_, n) => [20, n % 21 || 20]);
        tally.add({ seq: 1, record });
        const { dice: [die], seats: [{ lucks: [luck] }] } = tally.fairness();
        return [die.suspicious, luck.suspicious];""",
        record=Forge().record(),
    )
    assert flags == [True, True]


async def test_quoting_and_numbers(js):
    written = await js(
        """const { decimal, percent, text, translate } = await import("./elements/base/words.mjs");
        translate("en", { rolls: "{count} rolls", rolls_one: "{count} roll" });
        const writers = {
          set_apart: rollseal.setApart,
          name_key: rollseal.nameKey,
          decimal: (number) => decimal(number).replace("−", "-"),
          percent,
          count: (count) => text("rolls", { count }),
        };
        return Object.fromEntries(Object.entries(known).map(([name, cases]) =>
          [name, cases.map(([given]) => [given, writers[name](given)])]));""",
        known=vectors("wording"),
    )
    assert written == vectors("wording")


async def test_a_modifiers_label_cannot_pass_for_another_modifier(js, gm):
    [goal] = [each for each in gm.welcome["systems"] if each["kind"] == "victory-goal"]
    check = {"modifiers": [{"value": 9, "label": "smoke −2, aim"}, {"value": -1, "label": "fog"}]}
    script = 'return (await import("./elements/forms/fields.mjs")).inWords(manifest, check);'
    assert await js(script, manifest=goal, check=check) == ["“smoke −2, aim” +9, fog −1"]
