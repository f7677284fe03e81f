from collections import Counter

import pytest

import rollseal
from rollseal import InputError, RefusedError, Reroll, UnavailableError, VictoryEffect, VictoryPool
from rollseal.client import rolls
from rollseal.client.link import Link
from tests.support.ledgers import pad, pad_with_calls

POOL = VictoryPool(characteristic=6, skill=9, difficulty=1)


@pytest.fixture
async def tables(gm_invite):
    async with (
        rollseal.connect(gm_invite) as gm,
        rollseal.connect((await gm.create_seat("Ana")).invite) as ana,
    ):
        yield gm, ana


async def test_a_contest_with_a_hidden_target_and_damage(tables):
    gm, ana = tables
    seats, terms = [ana.seat.id, gm.seat.id], {"kind": "victory-pool", "difficulty": 1}
    seq = (await gm.call(terms, seats=seats, label="Duel", target=7, hidden=True)).seq
    assert await ana.open_calls() == (seq,)
    await gm.roll(POOL, actor="Baron", visibility="gm", answers=seq)
    assert (await gm.standings(seq)).waiting == (ana.seat,)
    mine = await ana.choose(await ana.roll(POOL, answers=seq), Reroll(0))

    before, for_gm = await ana.standings(seq), await gm.standings(seq)
    assert [(each.score, each.rank, each.reached) for each in before.answers] == [
        (mine.outcome.total, 1, None),
        (None, None, None),
    ]
    assert (before.target, for_gm.target) == (None, 7)
    assert [each.reached for each in for_gm.answers] == [True, True]

    closed = await gm.close_entry(seq)
    after = await ana.standings(seq)
    assert (after.target, after.closed_by, await ana.open_calls()) == (7, closed.seq, ())
    await ana.roll(
        VictoryEffect(weapon=5, victory_dice=mine.outcome.victory_dice), answers=mine.seq
    )
    assert rollseal.audit([each.receipt async for each in gm.history()], gm.key).ok


async def test_a_roll_that_a_close_stopped_is_told_and_shown(tables, monkeypatch):
    gm, ana = tables
    seq = (await gm.call("1d20", seats=[ana.seat.id])).seq

    async def lost(*_):
        raise UnavailableError("Lost.")

    monkeypatch.setattr(rolls, "_spend", lost)
    with pytest.raises(UnavailableError) as unfinished:
        await ana.roll("1d20", answers=seq)
    monkeypatch.undo()
    monkeypatch.setattr("rollseal_server.sockets.call_requests.CLOSE_SECONDS", 0.1)
    await gm.close_entry(seq)
    with pytest.raises(RefusedError, match="Entry 5 closed it after your roll was sent"):
        await ana.resume(unfinished.value.pending)
    assert [each.seq for each in (await gm.standings(seq)).stopped] == [4]
    with pytest.raises(RefusedError, match="this call was closed, in #5"):
        await ana.roll("1d20", answers=seq)


async def test_wrong_arguments(tables):
    gm, ana = tables
    with pytest.raises(InputError, match="must be a list of 1 to 100 seats' ids"):
        await gm.call("1d20", seats=ana.seat.id)
    with pytest.raises(InputError, match="not a call"):
        await gm.standings(1)


@pytest.fixture
def cost(monkeypatch):
    """The type of each request that any client makes, and "entry" for each that it verifies."""
    counts, witness, request = Counter(), Link.witness, Link.request

    def witnessing(link, receipt, **options):
        counts["entry"] += 1
        return witness(link, receipt, **options)

    def requesting(link, asked, *rest, **options):
        counts[asked.__struct_config__.tag] += 1
        return request(link, asked, *rest, **options)

    monkeypatch.setattr(Link, "witness", witnessing)
    monkeypatch.setattr(Link, "request", requesting)
    return counts


async def test_an_old_call_costs_only_its_answers(server, tables, cost):
    gm, ana = tables
    seq = (await gm.call("1d6", seats=[ana.seat.id])).seq
    await pad(server, gm.seat.id, 500)
    await ana.roll("1d6", answers=seq)
    cost.clear()
    [found] = await ana.open_standings()
    assert [each.rank for each in found.answers] == [1]
    assert cost == {"calls": 1, "answers": 1, "entries": 1, "entry": 3}


async def test_998_open_calls_are_each_read_once_and_a_hundred_at_a_time(server, tables, cost):
    gm, ana = tables
    await pad_with_calls(server, gm.seat.id, ana.seat.id, 998)
    cost.clear()
    assert [each.target for each in await gm.open_standings()] == [4] * 998
    assert cost == {"calls": 2, "answers": 10, "entries": 10, "entry": 998}


@pytest.mark.parametrize("kept", [[], [1], [2]], ids=["neither", "declaration", "roll"])
async def test_an_answer_that_this_client_has_seen_cannot_be_left_out(tables, monkeypatch, kept):
    gm, ana = tables
    seq = (await gm.call("1d6", seats=[ana.seat.id])).seq
    await ana.standings(seq)
    rolled = await ana.roll("1d6", answers=seq)
    told = [seq + each for each in (0, *kept)]
    monkeypatch.setattr(
        "rollseal_server.sockets.call_requests.entries_for_standings", lambda *_: told
    )
    with pytest.raises(rollseal.VerificationError, match=f"withholds entry {rolled.seq}"):
        await ana.standings(seq)
