"""Verdicts that rest on entries far from the one in dispute."""

import asyncio

import pytest

import rollseal
from tests.support.ledgers import pad


@pytest.fixture
def typing(run, gm_invite):
    return lambda *words: asyncio.to_thread(run, *words, "--invite", gm_invite)


async def steering(wire, seq):
    sections = (await wire.ask("report", seq=seq))["sections"]
    return next(each["lines"][0] for each in sections if each["name"] == "steering")


async def test_the_best_of_five_cut_rolls_is_out_of_turn_however_late(server, gm, ana, typing):
    await ana.offer()
    five = [(await asyncio.gather(gm.declared(), ana.cut()))[0][1] for _ in range(5)]
    await ana.socket.close()
    await pad(server, ana.id, 2000)
    seq = (await gm.ask("roll", **five[1]))["record"]["seq"]
    for told in (await steering(gm, seq), (await typing("replay", "--seq", seq)).out):
        assert "began or made another roll before finishing it" in told
        assert "GM declared 4 rolls without rolling" in told


async def test_every_unrolled_declaration_is_counted(gm):
    for _ in range(40):
        await gm.declared(cut=False)
    seq = (await gm.roll())["record"]["seq"]
    assert "GM declared 40 rolls without rolling" in await steering(gm, seq)


async def test_an_answer_is_not_called_stopped_ten_thousand_rolls_later(server, gm_invite, typing):
    async with rollseal.connect(gm_invite) as gm:
        call = await gm.call("1d6", seats=[gm.seat.id])
        await gm.roll("1d6", answers=call.seq)
        await gm.close_entry(call.seq)
    await pad(server, gm.seat.id, 10_100)
    [standings] = (await typing("calls", call.seq, "--json")).json()
    assert ([each["rank"] for each in standings["answers"]], standings["stopped"]) == ([1], [])
