"""Declarations and cuts on the wire."""

import asyncio
from collections import Counter
from unittest.mock import ANY

import pytest

import rollseal
from rollseal_server.ledger import declarations
from tests.support.forge import sha
from tests.support.processes import ServerProcess

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 25}
CUT, REROLL = "cd" * 16, {"type": "reroll", "die": 0}
both_stores = pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("rollseal_server.sockets.roll_requests.CUT_SECONDS", 0.05)


async def cut_by(roller, cutter, *arguments, **fields):
    _, (reply, roll) = await asyncio.gather(cutter.cut(), roller.declared(*arguments, **fields))
    return reply, roll


@both_stores
async def test_a_roll_and_a_choice_are_cut(gm, ana, key):
    await ana.offer()
    data = {
        "kind": "formula",
        "formula": "1d6+@a*0+@b*0",
        "data": {"a": 2**53, "b": 1e-7, "é😀": 1.0},
    }
    for check in (data, POOL):
        reply, roll = await cut_by(gm, ana, check, visibility="gm", label="Frappé")
        cutter = {"seat": {"id": ana.id, "name": "Ana"}, "client": ana.client}
        assert (reply["cut"], reply["record"]["cutter"]) == (CUT, cutter)
        rolled = await gm.ask("roll", **roll)
    _, choice = await cut_by(
        gm, ana, parent=rolled["record"]["seq"], choice={"type": "reroll", "die": 0}
    )
    assert (await gm.ask("choose", **choice))["record"]["proofs"][1]["nonce"].endswith(CUT)
    for reader in (gm, ana):
        [cuts] = rollseal.audit(await reader.ledger(), key).cuts
        assert (cuts.cut, cuts.uncut, cuts.unrolled) == (3, 0, 0)


@pytest.fixture
async def cutters(ana, seat):
    return [await each.offer() for each in (ana, await seat("Ben"), await seat("Cal"))]


async def cut_by_any(gm, cutters, **fields):
    """Make a cut roll or choice. Returns its entry's number, and who was asked to cut it."""
    asking = {asyncio.create_task(each.cut()) for each in cutters}
    reply, request = await gm.declared(POOL, **fields)
    for task in (await asyncio.wait(asking, return_when=asyncio.FIRST_COMPLETED))[1]:
        task.cancel()
    rolled = await gm.ask("choose" if "parent" in fields else "roll", **request)
    return rolled["record"]["seq"], reply["record"]["cutter"]["seat"]["name"]


@both_stores
async def test_a_later_step_goes_to_the_same_cutter_while_it_offers(gm, cutters, key, run):
    rolls = [await cut_by_any(gm, cutters) for _ in range(4)]
    assert len({name for _, name in rolls}) == 3
    seq, name = rolls[3]
    assert (await cut_by_any(gm, cutters, parent=seq, choice=REROLL))[1] == name

    seq, absent = rolls[1]
    [leaving] = [each for each in cutters if each.welcome["seat"]["name"] == absent]
    await gm.ask("revoke_seat", seat=leaving.id)
    cutters.remove(leaving)
    _, stand_in = await cut_by_any(gm, cutters, parent=seq, choice=REROLL)
    assert stand_in != absent

    counts = Counter([*(name for _, name in rolls), name, stand_in])
    told = run("audit", "-", "--key", key, stdin="\n".join(await gm.ledger())).out
    rows = [line.split() for line in told.partition("Who cut them?")[2].splitlines()]
    assert [["GM", name, str(cuts)] in rows for name, cuts in counts.items()] == [True] * 3


@both_stores
async def test_the_cutter_does_not_give_away_which_sealed_roll_continues_another(gm, cutters):
    seq, name = await cut_by_any(gm, cutters, visibility="gm")
    later_step = await cut_by_any(gm, cutters, parent=seq, choice=REROLL)
    new_roll = await cut_by_any(gm, cutters, visibility="gm")
    assert later_step[1] == new_roll[1] == name


@both_stores
async def test_a_declared_ticket_is_spent_only_as_declared(gm, ana):
    await ana.offer()
    request_id, roll = await gm.declare(label="Hit")
    seq = await ana.asked()
    assert "not decided" in (await gm.ask("roll", **roll))["message"]
    await ana.ask("cut", seq=seq, value=CUT)
    await gm.reply(request_id)
    half, roll = roll["nonce"], roll | {"nonce": roll["nonce"] + CUT}
    changes = [{"nonce": each} for each in (half, half + "0" * 32, "0" * 32 + CUT, half + CUT[:8])]
    changes += [{"label": "Miss"}, {"actor": "Bo"}, {"visibility": "gm"}, {"check": POOL}]
    assert {(await gm.ask("roll", **roll | each))["code"] for each in changes} == {
        "bad_declaration"
    }
    assert (await gm.ask("roll", **roll))["record"]["seq"] == seq + 1


@both_stores
async def test_a_resent_declaration_gets_the_first_answer(gm, ana):
    await ana.offer()
    first, roll = await cut_by(gm, ana)
    again = {"ticket": roll["ticket"], "nonce": roll["nonce"][:32]}
    for _ in range(2):
        reply, _ = await gm.declared("2d6", **again)
        assert (reply["receipt"], reply["cut"]) == (first["receipt"], CUT)
        await gm.ask("roll", **roll)
    assert (await ana.declared(**again))[0]["code"] == "bad_ticket"
    assert (await gm.declared(ticket=roll["ticket"]))[0]["code"] == "ticket_spent"
    await gm.roll(**(plain := await gm.stake()))
    assert (await gm.declared(**plain))[0]["code"] == "ticket_spent"


async def test_a_declaration_is_refused_as_its_roll_would_be(gm, ana):
    theirs = (await ana.roll(POOL))["record"]["seq"]
    own = (await gm.roll(POOL))["record"]["seq"]
    accept = {"choice": {"type": "accept"}}
    refusals = {
        "bad_check": [{"check": "1d0"}, {"rev": 9}],
        "bad_ticket": [await ana.stake()],
        "forbidden": [{"parent": theirs, **accept}],
        "bad_choice": [{"parent": own, "choice": {"type": "explode"}}],
        "not_found": [{"parent": 99, **accept}, {"cut": "nobody"}],
        "bad_request": [
            accept,
            {"parent": own, "label": "x", **accept},
            {"cut": gm.welcome["seat"]["id"]},
        ],
    }
    for code, cases in refusals.items():
        assert [(await gm.declared(**each))[0]["code"] for each in cases] == [code] * len(cases)
    assert len(await gm.ledger()) == own


@both_stores
async def test_a_cut_is_decided_once(gm, ana, seat):
    ben = await seat("Ben")
    await ana.offer()
    request_id, _ = await gm.declare()
    seq = await ana.asked()

    async def cut(wire, value, seq=seq):
        return (await wire.ask("cut", seq=seq, value=value)).get("code")

    assert [await cut(ben, CUT), await cut(gm, CUT), await cut(ana, CUT, 1)] == [
        "forbidden",
        "forbidden",
        "not_found",
    ]
    assert [await cut(ana, each) for each in (CUT, "ef" * 16, CUT)] == [None, "too_late", None]
    assert (await gm.reply(request_id))["cut"] == CUT


async def test_with_nobody_else_offering_the_roll_goes_ahead(gm, ana, gm_invite, dial):
    await (await dial(gm_invite)).offer()
    await ana.ask("watch", after=2)
    for cut in (True, ana.id, False):
        reply, roll = await gm.declared(cut=cut)
        assert (reply["cut"], reply["record"]["cutter"], reply["record"]["cut"]) == (
            None,
            None,
            bool(cut),
        )
        assert (await gm.ask("roll", **roll))["type"] == "rolled"


@both_stores
async def test_a_sleeper_is_asked_again_once_they_roll(gm, ana, impatient):
    async def cutter():
        return (await gm.declared())[0]["record"]["cutter"]

    await ana.offer()
    assert [bool(await cutter()) for _ in range(2)] == [True, False]
    await ana.roll()
    assert (await cutter())["seat"]["id"] == ana.id


async def test_a_seat_is_not_asked_to_cut_in_the_moment_after_its_revocation(gm, ana, key):
    await ana.offer()
    await gm.send("revoke_seat", seat=ana.id)
    reply, _ = await gm.declared()
    assert (reply["record"]["seq"], reply["record"]["cutter"]) in [(4, None), (3, ANY)]
    assert rollseal.audit(await gm.ledger(), key).ok


async def test_seats_take_turns_and_a_sleeper_is_passed_over(gm, seat, impatient, monkeypatch):
    players = {name: await (await seat(name)).offer() for name in ("Ana", "Ben", "Cal")}

    async def cutter():
        record = (await gm.declared())[0]["record"]
        return record["cutter"] and (record["cutter"]["seat"]["name"], record["seq"])

    asked = dict([await cutter() for _ in players])
    assert (set(asked), await cutter()) == (set(players), None)
    assert (await players["Ana"].ask("cut", seq=asked["Ana"], value=CUT))["code"] == "too_late"
    monkeypatch.setattr(declarations, "PASSED_OVER_SECONDS", -1)
    assert Counter([(await cutter())[0] for _ in range(6)]) == dict.fromkeys(players, 2)


@pytest.mark.parametrize("rate_limit", [1])
async def test_a_seat_that_is_rate_limited_can_still_cut(gm, ana):
    await ana.offer()
    while (await ana.ask("tickets", count=1))["type"] != "error":
        pass
    assert (await cut_by(gm, ana))[0]["cut"] == CUT


async def test_the_seat_list_shows_who_is_connected(gm, ana):
    async def connected():
        return [each["connected"] for each in (await gm.ask("seats"))["seats"]]

    assert await connected() == [True, True]
    await ana.socket.close()
    async with asyncio.timeout(10):
        while await connected() != [True, False]:
            pass


@pytest.mark.parametrize("point", ["declared", "cut", "rolled"])
@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
@pytest.mark.slow
async def test_a_declaration_survives_a_kill_though_its_ticket_does_not(
    tmp_path, database, dial, point
):
    with ServerProcess(tmp_path / "data", "--database", database) as server:
        gm = await dial(server.gm)
        token = (await gm.ask("create_seat", name="Ana", role="player"))["token"]
        invite = f"{server.url}#token={token}&key={server.key}"
        ana = await (await dial(invite)).offer()
        _, roll = await gm.declare()
        seq, half = await ana.asked(), roll["nonce"]
        if point != "declared":
            await ana.ask("cut", seq=seq, value=CUT)
        if point == "rolled":
            await gm.ask("roll", **roll | {"nonce": half + CUT})
        server.kill()
        gm, ana = await dial(server.start().gm), await dial(invite)
        assert (await ana.ask("cut", seq=seq, value=CUT))["type"] == "ok"
        reply, roll = await gm.declared(**roll)
        assert (reply["record"]["pledge"], roll["nonce"]) == (sha(half), half + CUT)
        last = await gm.ask("roll", **roll)
        report = rollseal.audit(await gm.ledger(), server.key)
    is_made = point == "rolled"  # Otherwise its ticket is void, and entry 4 is the notice of that.
    assert (last.get("code"), last.get("seq")) == ((None, None) if is_made else ("bad_ticket", 4))
    assert (report.ok, report.entries, report.cuts[0].cut) == (True, 4, int(is_made))
