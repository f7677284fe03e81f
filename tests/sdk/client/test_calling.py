import pytest

import rollseal
from rollseal import InputError, RefusedError, Reroll, UnavailableError, VictoryEffect, VictoryPool
from rollseal.client import rolls
from rollseal.client.link import Link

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


@pytest.mark.parametrize(("step", "times"), [(1, 2), (-1, 4)], ids=["oldest", "newest first"])
async def test_the_ledger_is_not_read_again_for_each_call(tables, monkeypatch, step, times):
    gm, ana = tables
    seqs = [(await gm.call("1d6", seats=[gm.seat.id])).seq for _ in range(24)]
    answer = await gm.roll("1d6", answers=seqs[0])
    witnessed, witness = [], Link.witness

    def counting(link, receipt, **options):
        witnessed.append(receipt)
        return witness(link, receipt, **options)

    monkeypatch.setattr(Link, "witness", counting)
    found = [len((await ana.standings(seq)).answers) for seq in seqs[::step]]
    assert found[::step] == [1] + [0] * 23
    assert len(witnessed) <= times * answer.seq
