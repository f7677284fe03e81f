"""Rolling over a real socket, on both databases."""

import asyncio
import json
import urllib.request

import jwt
import pytest

import rollseal
from rollseal.engine.display import lay_out
from rollseal_server.ledger import views
from tests.support.forge import payload, sha

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": "tough"}
REROLL = {"type": "reroll", "die": 0}
D20 = {"kind": "formula", "formula": "1d20"}

pytestmark = pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)


async def test_the_welcome(gm, host, key):
    first = (await gm.ledger())[0]
    assert gm.welcome["head"] == {"seq": 1, "hash": sha(first.rpartition(".")[0])}
    assert (gm.welcome["key"], gm.welcome["role"], len(set(gm.tickets))) == (key, "gm", 8)
    assert set(gm.welcome["kinds"]) >= {
        "traveller-pool",
        "victory-pool",
        "victory-goal",
        "external",
    }
    assert [host.welcome[name] for name in ("table", "seat", "head", "tickets")] == [None] * 3 + [
        []
    ]


async def test_pyjwt_verifies_a_receipt_from_the_served_key_alone(server, gm):
    rolled = await gm.roll(POOL, label="Ünï ☃", actor="Erian")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    served = await asyncio.to_thread(opener.open, f"{server.url}.well-known/jwks.json")
    key = jwt.PyJWKSet.from_json(served.read())[jwt.get_unverified_header(rolled["receipt"])["kid"]]
    assert jwt.decode(rolled["receipt"], key, algorithms=["EdDSA"]) == rolled["record"]


async def test_a_choice_continues_its_parent(gm, key):
    first = (await gm.roll(POOL, label="Shoot", actor="Erian"))["record"]
    second = await gm.choose(first["seq"], REROLL)
    record = second["record"]
    assert (record["parent"], record["label"], record["actor"]) == (2, "Shoot", "Erian")
    assert (record["roll"]["steps"][:1], record["proofs"][:1]) == (
        first["roll"]["steps"],
        first["proofs"],
    )
    assert second["detail"]["choices"][-1] == "Accept the result"
    assert (await gm.ask("verify", receipt=second["receipt"]))["record"] == record
    assert (await gm.ask("verify", receipt=second["receipt"][:-9] + "A" * 9))[
        "code"
    ] == "bad_signature"
    assert rollseal.audit(await gm.ledger(), key).entries == 3


async def test_a_resent_request_gets_the_same_receipt_even_if_it_would_now_be_refused(gm):
    roll, choice = await gm.stake(), await gm.stake()
    first = await gm.roll(POOL, **roll), await gm.choose(2, REROLL, **choice)
    again = await gm.roll("1/0", **roll), await gm.choose(2, REROLL, **choice)
    assert [each["receipt"] for each in again] == [each["receipt"] for each in first]
    assert (await gm.roll(POOL, ticket=roll["ticket"]))["code"] == "ticket_spent"
    assert len(await gm.ledger()) == 3


async def test_a_race_on_one_ticket_or_one_parent_has_one_winner(gm, gm_invite, dial):
    racers = [await dial(gm_invite) for _ in range(6)]
    ticket = gm.tickets.pop()
    rolls = await asyncio.gather(*(each.roll(POOL, ticket=ticket) for each in racers))
    assert sorted(each.get("code", "") for each in rolls) == ["", *["ticket_spent"] * 5]
    choices = await asyncio.gather(*(each.choose(2, REROLL) for each in racers))
    assert sorted(each.get("code", "") for each in choices) == ["", *["already_continued"] * 5]
    stake = await gm.stake()
    twins = await asyncio.gather(*(each.roll(**stake) for each in racers))
    assert {each["receipt"] for each in twins} == {(await gm.ledger())[-1]}


async def test_a_refusal_records_nothing_and_spends_no_ticket(gm, ana):
    await gm.roll(POOL)
    own, stake = (await ana.roll(POOL))["record"]["seq"], await ana.stake()
    refusals = [
        await ana.roll("1d6 +", **stake),
        await ana.roll(POOL | {"extra_dice": 1}, **stake),
        await ana.roll(label="\n", **stake),
        await ana.choose(own, {"type": "retry"}, **stake),
        await ana.choose(own - 1, REROLL, **stake),
        await ana.choose(1, REROLL, **stake),
        await ana.choose(99, REROLL, **stake),
        await gm.roll(**stake),
        await ana.roll(ticket=stake["ticket"][:33] + "0" * 64),
    ]
    assert [each["code"] for each in refusals] == [
        *["bad_check", "bad_check", "bad_request", "bad_choice", "forbidden"],
        *["not_found", "not_found", "bad_ticket", "bad_ticket"],
    ]
    assert (await ana.roll(**stake))["record"]["seq"] == own + 1


async def test_a_formula_that_fails_on_its_dice_is_recorded(gm):
    rolled = await gm.roll("1/(1d1-1)")
    assert payload((await gm.ledger())[-1])["roll"]["outcome"]["void"] == "division_by_zero"
    assert "void" in rolled["text"]


async def test_rolls_that_wait_share_a_commit(server, gm, key):
    stakes = [await gm.stake() for _ in range(200)]
    commits = server.node.metrics.registry.get_sample_value
    for request in [await gm.send("roll", check=D20, **stake) for stake in stakes]:
        assert (await gm.reply(request["id"]))["type"] == "rolled"
    assert commits("rollseal_commit_seconds_count") < 100
    assert rollseal.audit(await gm.ledger(), key).entries == 201


async def test_a_roll_is_laid_out_once_during_its_commit(server, gm, monkeypatch):
    commits, laid_out_after = server.node.metrics.registry.get_sample_value, []

    def noting(roll):
        laid_out_after.append(commits("rollseal_commit_seconds_count"))
        return lay_out(roll)

    await gm.ask("watch", after=1)
    monkeypatch.setattr(views, "lay_out", noting)
    await gm.roll(D20)
    assert laid_out_after == [commits("rollseal_commit_seconds_count") - 1]


async def test_no_reply_is_larger_than_a_frame(gm, gm_invite):
    async with rollseal.connect(gm_invite) as table:
        for _ in range(25):
            await table.roll(
                "999d1000000min999999+999d1000000cs>1", visibility="gm", label="💀" * 200
            )
        await table.reveal(2)
    assert 1 < len((await gm.ask("history", after=0))["receipts"]) < 26
    assert len(await gm.ledger()) == 27
    assert max(len(frame.encode()) for frame in gm.frames) <= 2**20
    assert json.loads(gm.frames[-1])["head"]["seq"] == 27
