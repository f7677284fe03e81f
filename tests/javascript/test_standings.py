"""What it costs to read how calls stand, and that it gives what the whole ledger would."""

import random

import pytest

import rollseal
from rollseal.ledger.standings import standings_of
from tests.sdk.ledger.test_calls import folded
from tests.server.test_calls import POOL, REROLL, answer, call, damage_for
from tests.support.ledgers import pad, pad_with_calls

pytestmark = pytest.mark.parametrize("rate_limit", [0])

READ_ALL = """const client = (globalThis.client = await connect(invite));
  const found = await Promise.all((await client.openCalls()).map((seq) => client.standings(seq)));
  return found.map(({ target, answers }) => [target, answers.length]);"""


@pytest.fixture
def fetched(relay):
    receipts = []
    relay.reply = lambda message: receipts.extend(message.get("receipts", ())) or message
    return receipts


async def test_998_open_calls_are_read_a_hundred_at_a_time(server, gm, ana, js, relay, fetched):
    await pad_with_calls(server, gm.welcome["seat"]["id"], ana.id, 998)
    assert await js(READ_ALL, invite=relay.invite) == [[4, 0]] * 998
    asked = [len(relay.sent(kind)) for kind in ("calls", "answers", "entries", "history")]
    assert (len(fetched), asked) == (998, [1, 10, 10, 0])


async def test_an_old_call_costs_its_answers_and_then_what_is_new(
    server, gm, ana, js, relay, fetched
):
    await answer(ana, seq := await call(gm, ana))
    await pad(server, ana.id, 500)
    assert (await js(READ_ALL, invite=relay.invite), len(fetched)) == ([[None, 1]], 3)
    closed = (await gm.ask("close", seq=seq))["record"]["seq"]
    assert await js("return (await client.standings(seq)).closedBy;", seq=seq) == closed
    assert len(fetched) == 4


@pytest.mark.parametrize(
    ("dropped", "named"),
    [({3}, 3), ({4, 5}, 5), ({4}, 5), ({6, 8}, 8), ({9}, 9)],
    ids=["call", "answer", "declaration", "step", "close"],
)
async def test_what_was_seen_cannot_be_left_out(gm, ana, js, relay, dropped, named):
    seq = await call(gm, ana)
    await ana.choose((await answer(ana, seq, visibility="gm"))["record"]["seq"], REROLL)
    await gm.ask("reveal", seq=5)
    await gm.ask("close", seq=seq)
    reading = """const client = (globalThis.client = await connect(invite));
      return (await client.standings(seq)).answers[0].record.seq;"""
    assert await js(reading, invite=relay.invite, seq=seq) == 6

    def leaving_out(message):
        seqs = [each for each in message.get("seqs", ()) if each not in dropped]
        return message | {"seqs": seqs} if seqs else message

    relay.reply = leaving_out
    fault = await js("return faultOf(() => client.standings(seq));", seq=seq)
    assert f"withholds entry {named}" in fault


async def play(gm, players, chance):
    """Any mixture of answers, choices, follow-ups, reveals and closes. Many are refused."""
    characters = {players[0].id: ["A", "B"]}
    calls, rolls = [await call(gm, *players, characters=characters, target=15)], []
    for _ in range(120):
        wire, secrecy = (
            chance.choice([gm, *players]),
            chance.choice(["public", "gm", "gm", "blind"]),
        )
        roller, rolled = chance.choice(rolls[-4:]) if rolls else (gm, None)
        seq, deed, reply = rolled["record"]["seq"] if rolled else 1, chance.randrange(20), {}
        if deed < 1:
            calls.append(await call(gm, *players, characters=characters, target=15))
        elif deed < 8:
            reply = await answer(wire, calls[-1], actor=chance.choice("ABC"), visibility=secrecy)
        elif deed < 12:
            wire, reply = roller, await roller.choose(seq, REROLL)
        elif deed < 15:
            await gm.ask("reveal", seq=seq)
        elif deed < 16:
            await gm.ask("close", seq=chance.choice([seq, seq, chance.choice(calls)]))
        elif deed < 18 and rolled and rolled["detail"] and rolled["detail"]["follow_ups"]:
            wire, reply = roller, await answer(roller, seq, damage_for(rolled), visibility=secrecy)
        elif deed < 19:
            reply = await wire.roll(POOL, visibility=secrecy)
        if reply.get("type") == "rolled":
            rolls.append((wire, reply))
    return calls


@pytest.mark.parametrize(
    ("seed", "database"),
    [(1, "sqlite"), (2, "sqlite"), (3, "sqlite"), (4, "postgres")],
    indirect=["database"],
)
async def test_both_clients_rank_as_a_reader_of_the_whole_ledger_does(
    gm, gm_invite, seat, key, js, seed
):
    players = [await seat("Ana"), await seat("Ben")]
    calls, gm.invite = await play(gm, players, random.Random(seed)), gm_invite
    for viewer in (gm, *players):
        ledger = folded(await viewer.ledger(), key)
        whole = [standings_of(ledger.calls.call_at(seq), ledger) for seq in calls]
        assert sum(len(each.answers) for each in whole) > 5
        async with rollseal.connect(viewer.invite) as client:
            assert [await client.standings(seq) for seq in calls] == whole
            assert [each async for each in client.history()]
            assert [await client.standings(seq) for seq in calls] == whole, "no false alarm"
        told = await js(
            """const client = await connect(invite), told = [];
            for await (const entry of client.history()) void entry;
            for (const seq of calls) told.push(await client.standings(seq));
            return told.map(({ answers, waiting }) => [
              answers.map(({ record, rank, verdict }) => [record.seq, rank, verdict]),
              waiting.map(({ id }) => id),
            ]);""",
            invite=viewer.invite,
            calls=calls,
        )
        assert told == [
            [
                [[a.record.seq, a.rank, a.verdict] for a in each.answers],
                [s.id for s in each.waiting],
            ]
            for each in whole
        ]


async def test_what_is_no_call_spoils_no_later_reading(gm_invite, js):
    faults, answers = await js(
        """const [gm, other] = [await connect(invite), await connect(invite)], faults = [];
        for (const seq of [99, 0, "2", 1]) faults.push(await faultOf(() => gm.standings(seq)));
        const { seq } = await other.call("1d6", { seats: [gm.seat.id] });
        await other.roll("1d6", { answers: seq });
        const { answers } = await gm.standings(seq);
        [gm, other].forEach((each) => each.close());
        return [faults, answers.length];""",
        invite=gm_invite,
    )
    assert [each.endswith("which is not a call.") for each in faults] == [True] * 4
    assert answers == 1
