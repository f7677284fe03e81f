"""Calls, closes and follow-ups, over the wire."""

import asyncio
import json
import urllib.request

import pytest

import rollseal
from tests.support.forge import payload, sha

on_both_stores = pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)

CALLED = {"kind": "victory-pool", "difficulty": 1}
POOL = CALLED | {"characteristic": 6, "skill": 9}
"""It always succeeds, and leaves rerolls open."""
REROLL, TARGET = {"type": "reroll", "die": 0}, 918273645546


async def call(gm, *seats, check=CALLED, **fields):
    ids = [each.welcome["seat"]["id"] for each in seats]
    return (await gm.ask("call", seats=ids, check=check, **fields))["record"]["seq"]


async def answer(wire, seq, check=POOL, **fields):
    """The reply to the roll, or the refusal of its declaration."""
    reply, roll = await wire.declared(check, answers=seq, cut=False, **fields)
    return reply if reply["type"] == "error" else await wire.ask("roll", **roll)


async def look_up(server, receipt):
    record, opener = payload(receipt), urllib.request.build_opener(urllib.request.ProxyHandler({}))
    url = f"{server.url}entries/{record['table']}/{record['seq']}/{sha(receipt)[:32]}"
    with await asyncio.to_thread(opener.open, url) as response:
        return response.read().decode()


def damage_for(rolled):
    return rolled["detail"]["follow_ups"][0]["check"] | {"weapon": 5}


@pytest.fixture(autouse=True)
async def _the_ledger_stays_sound(gm, key):
    yield
    report = rollseal.audit(await gm.ledger(), key)
    assert report.ok, report.message


@on_both_stores
async def test_a_player_answers_once_and_a_gm_once_for_each_character(gm, ana, seat):
    seq = await call(gm, ana, gm)
    assert (await answer(await seat("Bo"), seq))["code"] == "forbidden"
    _, spare = await ana.declared(POOL, answers=seq, cut=False)
    assert (await answer(ana, seq))["type"] == "rolled"
    assert (await ana.ask("roll", **spare))["code"] == "already_answered"
    assert (await answer(ana, seq, actor="Twin"))["code"] == "already_answered"
    codes = [(await answer(gm, seq, actor=name)).get("code") for name in ("Thug", "Spy", "Thug")]
    assert codes == [None, None, "already_answered"]


@on_both_stores
async def test_a_player_answers_for_each_character_that_is_called(gm, ana):
    seq = await call(gm, ana, characters={ana.id: ["Alia", "Bran"]})
    replies = [await answer(ana, seq, actor=name) for name in ("", "Cole", "Alia", "Alia", "Bran")]
    codes = ["forbidden", "forbidden", None, "already_answered", None]
    assert [each.get("code") for each in replies] == codes
    assert "This call is for Alia and Bran" in replies[0]["message"]


async def test_a_gm_answers_their_own_call_without_being_called(gm, ana, seat):
    seq = await call(gm, ana)
    assert (await answer(gm, seq, actor="Thug"))["type"] == "rolled"
    assert (await answer(await seat("Dee", "gm"), seq))["code"] == "forbidden"


@on_both_stores
async def test_a_gm_rolls_the_damage_of_a_blind_hit_once(gm, ana, seat):
    seq = (await ana.roll(POOL, visibility="blind"))["record"]["seq"]
    [detail] = (await gm.ask("entries", seqs=[seq], detail=True))["details"]
    damage = damage_for({"detail": detail})
    assert (await gm.choose(seq, REROLL))["code"] == "forbidden"
    assert (await answer(gm, seq, damage | {"victory_dice": 99}))["code"] == "bad_check"
    assert (await answer(gm, seq, damage, visibility="gm"))["type"] == "rolled"
    assert (await answer(await seat("Dee", "gm"), seq, damage))["code"] == "already_answered"
    await gm.ask("reveal", seq=seq)


async def test_the_entries_of_a_call_give_no_secret_step_away(gm, ana, seat):
    first = (await answer(ana, seq := await call(gm, ana), visibility="gm"))["record"]["seq"]
    await ana.roll(visibility="gm")
    latest = (await ana.choose(first, REROLL))["record"]["seq"]
    closed = (await gm.ask("close", seq=latest))["record"]["seq"]
    bo, begun = await seat("Bo"), [seq, first - 1, first]
    assert (await ana.ask("answers", calls=[seq]))["seqs"] == [*begun, latest, closed]
    assert (await bo.ask("answers", calls=[seq, first, 99]))["seqs"] == [*begun, first + 1]
    [receipt] = (await bo.ask("entries", seqs=[first, 99]))["receipts"]
    assert "~" not in receipt


async def test_an_answer_must_agree_with_the_call(gm, ana):
    terms = {
        "kind": "traveller-pool",
        "skill": {"required": 2},
        "modifiers": [-1],
        "routine": False,
    }
    seq, mine = await call(gm, ana, check=terms), {"skill": {"level": 3, "required": 2}}
    for wrong, said in [
        ({"skill": {"level": 3, "required": 1}}, "check.skill.required is 1, but must be 2"),
        ({"skill": None}, "check.skill is null"),
        ({"modifiers": [1, -1]}, "must start with [-1]"),
        ({"routine": True}, "check.routine is true"),
    ]:
        refusal = await answer(ana, seq, terms | mine | wrong)
        assert (refusal["code"], said in refusal["message"]) == ("bad_check", True), refusal
    assert "check.kind" in (await answer(ana, seq, POOL))["message"]
    assert (await answer(ana, seq, terms | mine | {"modifiers": [-1, 2]}))["type"] == "rolled"


async def test_wrong_requests_record_nothing(gm, ana):
    good, before = {"seats": [ana.id], "check": CALLED}, await gm.ledger()
    for wrong, code in [
        ({"seats": []}, "bad_request"),
        ({"seats": ["host"]}, "not_found"),
        ({"hidden": True}, "bad_request"),
        ({"characters": {"nobody": ["Alia"]}}, "bad_request"),
        ({"characters": {ana.id: []}}, "bad_request"),
        ({"characters": {ana.id: ["Alia", "alia"]}}, "bad_request"),
        ({"characters": {ana.id: list(map(str, range(101)))}}, "bad_request"),
        ({"check": CALLED | {"wyrd": 0, "extra_dice": 2}}, "bad_check"),
        ({"check": {"kind": "formula", "formula": "1d20 + @dex +"}}, "bad_check"),
        ({"check": {"kind": "poker"}}, "bad_check"),
        ({"check": CALLED | {"luck": 1}}, "bad_check"),
        ({"check": CALLED | {"skill": 2**60}}, "bad_check"),
        ({"check": {"kind": "traveller-pool", "skill": {"required": 99}}}, "bad_check"),
        ({"check": {"kind": "formula", "formula": "2d6 +"}}, "bad_check"),
        ({"check": {"kind": "formula", "data": {"x": 2**60}}}, "bad_check"),
    ]:
        assert (await gm.ask("call", **good | wrong)).get("code") == code, wrong
    refusals = [await ana.ask("call", **good), await ana.ask("close", seq=1)]
    assert {each["code"] for each in refusals} == {"forbidden"}
    for seq in (1, 99):
        refusals = [await gm.ask("close", seq=seq), await answer(ana, seq)]
        assert {each["code"] for each in refusals} == {"not_found"}
    assert (await ana.declared(parent=1, choice=REROLL, answers=1))[0]["code"] == "bad_request"
    assert await gm.ledger() == before


@on_both_stores
async def test_a_resent_call_and_a_second_close_add_nothing(gm, ana):
    assert len({await call(gm, ana, nonce="ab" * 16) for _ in range(2)}) == 1
    first, second = [await gm.ask("close", seq=3) for _ in range(2)]
    assert (first["receipt"], len(await gm.ledger())) == (second["receipt"], 4)


@on_both_stores
async def test_no_route_shows_a_player_the_hidden_target_before_the_close(server, gm, ana, dial):
    await ana.ask("watch", after=0)
    seq = await call(gm, ana, target=TARGET, hidden=True)
    [told] = (await gm.ask("calls"))["calls"]
    receipt = (await gm.ledger())[seq - 1]
    assert (told["target"], "~" in receipt) == (TARGET, False)
    assert (await gm.ask("reveal", seq=seq))["code"] == "bad_request"

    await (late := await dial(ana.invite)).ask("watch", after=0)
    await answer(ana, seq, "1d20")
    mine = (await answer(ana, seq))["receipt"]
    pages = [await look_up(server, each) for each in (receipt, mine)]
    assert ("The target is hidden" in pages[0], json.loads(pages[0])["story"]) == (True, [])
    for kind in ("story", "report", "reveal", "close"):
        await ana.ask(kind, seq=seq)
    verdict = await ana.ask("verify", receipt=receipt)
    assert (await late.ask("calls"))["calls"] == [{"seq": seq, "target": None, "salt": None}]
    opened = [json.dumps(payload(each)) for each in await ana.ledger()]
    seen = "".join([*ana.frames, *late.frames, *opened, *pages])
    assert verdict["record"]["digest"] == sha(f"{told['salt']}:{TARGET}")
    assert (str(TARGET) in seen, told["salt"] in seen) == (False, False)

    closed = (await gm.ask("close", seq=seq))["record"]
    assert (closed["target"], closed["salt"]) == (TARGET, told["salt"])
    assert (await ana.ask("calls"))["calls"] == []
    for each in (receipt, mine):
        assert f"The target was {TARGET}" in await look_up(server, each)


@on_both_stores
async def test_a_close_ends_answers_and_choices_but_not_follow_ups(gm, ana):
    rolled = await answer(ana, seq := await call(gm, ana, gm))
    await gm.ask("close", seq=seq)
    assert (await answer(gm, seq))["code"] == "already_answered"
    assert (await ana.choose(rolled["record"]["seq"], REROLL))["code"] == "already_continued"
    assert (await answer(ana, rolled["record"]["seq"], damage_for(rolled)))["type"] == "rolled"


async def test_closing_any_step_closes_the_roll(gm, ana, seat):
    first = (await ana.roll(POOL, visibility="gm"))["record"]["seq"]
    latest = (await ana.choose(first, REROLL))["record"]["seq"]
    closed = (await gm.ask("close", seq=first))["record"]["seq"]
    assert (await ana.ask("story", seq=latest))["seqs"] == [latest, closed]
    assert (await (await seat("Bo")).ask("story", seq=latest))["seqs"] == [latest]
    assert (await ana.choose(latest, REROLL))["code"] == "already_continued"


@pytest.mark.parametrize("step", ["answer", "choice"])
async def test_a_close_waits_for_a_declared_roll(gm, ana, step):
    seq = await call(gm, ana)
    if step == "answer":
        _, request = await ana.declared(POOL, answers=seq, cut=False)
    else:
        parent = (await answer(ana, seq))["record"]["seq"]
        _, request = await ana.declared(parent=parent, choice=REROLL, cut=False)
    closing = await gm.send("close", seq=seq)
    await asyncio.sleep(0.1)
    rolled = await ana.ask("roll" if step == "answer" else "choose", **request)
    async with asyncio.timeout(3):
        assert (await gm.reply(closing["id"]))["record"]["seq"] == rolled["record"]["seq"] + 1


async def test_a_follow_up_is_taken_once_by_its_roller_as_it_was_earned(gm, ana):
    first = await ana.roll(POOL)
    rolled = await ana.choose(first["record"]["seq"], REROLL)
    seq, damage = rolled["record"]["seq"], damage_for(rolled)
    assert (await answer(ana, seq - 1, damage_for(first)))["code"] == "already_continued"
    assert (await answer(gm, seq, damage))["code"] == "forbidden"
    assert (await answer(ana, seq, damage | {"victory_dice": 99}))["code"] == "bad_check"
    taken = (await answer(ana, seq, damage))["record"]["seq"]
    assert (await answer(ana, seq, damage))["code"] == "already_answered"
    assert (await ana.choose(seq, REROLL))["code"] == "already_continued"
    assert "earned no follow-up" in (await answer(ana, taken, damage))["message"]


async def test_asking_for_a_follow_up_gives_no_secret_roll_away(gm, ana):
    damage = {"kind": "victory-effect", "weapon": 5}
    for check in (POOL, POOL | {"difficulty": 200}):
        for roller, visibility in ((ana, "blind"), (gm, "gm")):
            seq = (await roller.roll(check, visibility=visibility))["record"]["seq"]
            assert (await answer(ana, seq, damage))["code"] == "forbidden"
