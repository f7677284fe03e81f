"""The spreadsheet and the totals of points, however the ledger falls into runs."""

import csv
import json
import random
from collections import Counter

import pytest

import rollseal
from rollseal.ledger.fold import Ledger
from rollseal.ledger.receipts import examine
from rollseal.protocol.replies import MAX_FRAME_OUT
from rollseal_server.ledger import summaries
from rollseal_server.reports.spreadsheet import made_safe
from tests.support.games import POOL, RandomGame

PAID = POOL | {"wyrd": 3, "extra_dice": 2}
REROLL = {"type": "reroll", "die": 0}


async def runs(wire, kind, **fields):
    replies = [await wire.ask(kind, after=0, **fields)]
    while replies[-1]["through"] < replies[-1]["head"]["seq"]:
        replies.append(await wire.ask(kind, after=replies[-1]["through"], **fields))
    return replies


async def rows_for(wire, **fields):
    lines = [line for run in await runs(wire, "spreadsheet", **fields) for line in run["lines"]]
    assert list(map(made_safe, lines)) == lines
    return list(csv.DictReader(line.removeprefix("\ufeff") for line in lines))


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
@pytest.mark.slow
async def test_each_row_has_the_cut_that_the_whole_ledger_shows(gm, ana, seat, key, monkeypatch):
    await RandomGame(random.Random(1), [gm, ana, await seat("Ben")], monkeypatch).play(70)
    for wire, opened in [(ana, True), (gm, False)]:
        whole, expected = Ledger(), []
        for receipt in await wire.ledger():
            entry = examine(receipt if opened else receipt.partition("~")[0], bytes.fromhex(key))
            whole.add(entry, entry.place)
            cut = whole.cut_of(entry)
            cutters = cut and ", ".join(each.name for each in cut.cutters)
            told = (cut.state, cutters, str(cut.unrolled)) if cut else ("", "", "")
            expected.append((str(entry.record), *told))
        assert {"cut", "overtaken", "uncut"} < {state for _, state, *_ in expected}
        for length in (1, 7, 200):
            monkeypatch.setattr(summaries, "MAX_HISTORY", length)
            rows = await rows_for(wire, open=opened)
            assert [(r["text"], r["cut"], r["cutter"], r["unrolled"]) for r in rows] == expected


async def test_each_seat_gets_the_totals_of_its_own_audit(gm, ana, seat, key, monkeypatch):
    async def seq_of(asking):
        return (await asking)["record"]["seq"]

    ben = await seat("Ben")
    public = await seq_of(ana.roll(PAID, actor="Erian"))
    revealed = await seq_of(ana.roll(PAID, actor="Spy", visibility="gm"))
    await gm.ask("reveal", seq=revealed)
    await ana.choose(public, REROLL)
    await ana.choose(await seq_of(ana.choose(revealed, REROLL)), {"type": "accept"})
    await ana.choose(await seq_of(ana.roll(PAID, actor="Hidden", visibility="gm")), REROLL)
    await ana.roll(PAID, actor="Blind", visibility="blind")
    await gm.ask("reveal", seq=revealed)
    for wire, characters in [(ben, 2), (ana, 3), (gm, 4)]:
        audited = rollseal.audit(await wire.ledger(), key).spent
        assert len(audited) == characters
        for length in (1, 3, 200):
            monkeypatch.setattr(summaries, "MAX_HISTORY", length)
            totals = Counter()
            for run in await runs(wire, "spent"):
                totals.update(
                    {(each["actor"], each["name"]): each["points"] for each in run["spent"]}
                )
            assert totals == {(each.actor, each.name): each.points for each in audited}


async def test_a_run_is_short_where_rolls_are_large_unless_that_is_secret(gm, ana):
    for _ in range(20):
        assert "receipt" in await gm.roll("999d1000", visibility="gm")
    for kind, fields in [("spreadsheet", {"open": True}), ("spent", {})]:
        assert len(await runs(gm, kind, **fields)) > 1
        assert len(await runs(ana, kind, **fields)) == 1


async def test_long_lines_still_fit_in_a_frame(gm, monkeypatch):
    monkeypatch.setattr(summaries, "line_of", lambda *_: '"' * 200_000)
    for _ in range(4):
        await gm.roll()
    replies = await runs(gm, "spreadsheet")
    assert [each["through"] for each in replies] == [2, 4, 5]
    assert max(len(json.dumps(each)) for each in replies) < MAX_FRAME_OUT


async def test_past_the_end_there_is_nothing_and_the_host_has_no_ledger(gm, host):
    for kind, field in [("spreadsheet", "lines"), ("spent", "spent")]:
        reply = await gm.ask(kind, after=99)
        assert (reply[field], reply["through"]) == ([], 99)
        assert (await host.ask(kind, after=0))["code"] == "forbidden"


def test_a_hostile_servers_line_is_text_too():
    line = '-3,=1+1,"x;@y",-1-cmd\r\n+1,\x1b[2J\r\n'
    assert made_safe(line) == "-3,'=1+1,x;'@y,'-1-cmd  +1,\ufffd[2J\r\n"
