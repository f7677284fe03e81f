"""A refusal carries facts for programs, and words that a player can read."""

import re

import pytest

import rollseal
from tests.server.test_calls import POOL, REROLL, answer, call, damage_for

GOAL = {"kind": "victory-goal", "characteristic": 5, "skill": 5}
TRAIT = {"level": 2, "required": 3}
TASK = {"kind": "traveller-pool", "skill": TRAIT}
JARGON = re.compile(r"check\.|\b(parent|answers|seq|choice|name) is|an object|null|JSON|[{_]")
AN_AMOUNT = "Each of the modifiers must be a whole number from -20 to 20."


def facts(reply):
    assert not JARGON.search(reply.get("plain", reply["message"]))
    return tuple(reply.get(name) for name in ("code", "reason", "field", "seq"))


async def test_a_checks_fault_is_placed_and_put_in_the_forms_words(gm):
    for check, reason, field, words in [
        (GOAL | {"skill": 21}, "invalid", "skill", "Skill must be a whole number from 0 to 20."),
        ({"kind": "victory-goal", "skill": 5}, "missing", "characteristic", 'Fill in "Char'),
        (TASK | {"characteristic": {"level": 2}}, "missing", "characteristic.required", "Fill in"),
        (TASK | {"skill": TRAIT | {"level": "x"}}, "invalid", "skill.level", "Skill level must be"),
        (TASK | {"skill": TRAIT | {"advantage": 1}}, "refused", "skill.advantage", "Skill advan"),
        (TASK | {"modifiers": [1, "smoke"]}, "invalid", "modifiers[1]", AN_AMOUNT),
        (TASK | {"modifiers": [{"label": "x"}]}, "missing", "modifiers[0].value", AN_AMOUNT),
        (TASK | {"modifiers": [1] * 21}, "invalid", "modifiers", "at most 20 items"),
        (TASK | {"modifiers": [20, 20]}, "refused", "modifiers", "The modifiers and the traits"),
        (
            TASK | {"modifiers": [{"value": 1, "label": "x" * 201}]},
            "invalid",
            "modifiers[0].label",
            "has a reason that is too long",
        ),
        (POOL | {"difficulty": "silly"}, "invalid", "difficulty", '"tough"'),
        (POOL | {"auto": "maybe"}, "invalid", "auto", "must be yes or no"),
        (POOL | {"extra_dice": 2}, "refused", "extra_dice", "Each extra die costs 1 Wyrd"),
        ({"kind": "chess"}, "invalid", "kind", "not available"),
        ({"kind": "formula", "formula": "@a", "data": {"a": []}}, "invalid", 'data["a"]', "Each"),
        ("1+" * 600 + "1", "too_long", "formula", "The formula is 1,201 characters long"),
    ]:
        reply = await gm.roll(check)
        assert facts(reply) == ("bad_check", reason, f"check.{field}", None)
        assert words in reply.get("plain", reply["message"])


async def test_every_request_with_a_check_refuses_it_alike(gm):
    seats = [gm.welcome["seat"]["id"]]
    formula = {"kind": "formula", "formula": "1d6[😀] + *"}
    for check, column in [(GOAL | {"skill": 21}, None), (formula, 10)]:
        rolled = await gm.roll(check) | {"id": 0}
        assert (rolled.get("column"), "\n" in rolled["plain"]) == (column, False)
        assert await gm.ask("odds", check=check) | {"id": 0} == rolled
        assert await gm.ask("call", check=check, seats=seats) | {"id": 0} == rolled


async def test_a_requests_own_fields(gm):
    for reply, expected in [
        (await gm.roll(colour="red"), ("bad_request", "unknown", "colour")),
        (await gm.roll(GOAL | {"luck": 1}), ("bad_check", "unknown", "check.luck")),
        (await gm.roll(ticket="x"), ("bad_ticket", "invalid", "ticket")),
        (await gm.ask("history"), ("bad_request", "missing", "after")),
        (await gm.ask("dance"), ("bad_request", "invalid", "type")),
    ]:
        assert (reply["code"], reply["reason"], reply["field"]) == expected


async def test_names(gm, ana):
    for name, reason in [("ANA", "taken"), ("host", "reserved"), (" ", "missing")]:
        reply = await gm.ask("create_seat", name=name, role="player")
        assert facts(reply) == ("bad_request", reason, "name", None)
    reply = await ana.ask("create_seat", name="Ben", role="player")
    assert facts(reply) == ("forbidden", "role", None, None)


async def test_calls(gm, ana, seat):
    seq, bo = await call(gm, ana), await seat("Bo")
    assert facts(await answer(bo, seq)) == ("forbidden", "not_called", "answers", None)
    other = await answer(ana, seq, POOL | {"difficulty": 2})
    assert facts(other) == ("bad_check", "differs", "check.difficulty", seq)
    first = (await answer(ana, seq))["record"]["seq"]
    assert facts(await answer(ana, seq)) == ("already_answered", "answered", "answers", first)
    closed = (await gm.ask("close", seq=seq))["record"]["seq"]
    assert facts(await answer(ana, seq)) == ("already_answered", "closed", "answers", closed)
    late = await ana.choose(first, REROLL)
    assert facts(late) == ("already_continued", "closed", "parent", closed)
    assert facts(await gm.ask("close", seq=1)) == ("not_found", "wrong_type", "seq", None)
    assert facts(await answer(ana, 99)) == ("not_found", None, "answers", None)


async def test_choices_and_follow_ups(gm, ana):
    first = (await ana.roll(POOL))["record"]["seq"]
    assert facts(await gm.choose(first, REROLL)) == ("forbidden", "not_own", "parent", None)
    unoffered = await ana.choose(first, REROLL | {"die": 15})
    assert facts(unoffered) == ("bad_choice", "not_offered", "choice", None)
    rolled = await ana.choose(first, REROLL)
    second, again = rolled["record"]["seq"], await ana.choose(first, REROLL)
    assert facts(again) == ("already_continued", "continued", "parent", second)

    damage = (await answer(ana, second, damage_for(rolled)))["record"]["seq"]
    again = await answer(ana, second, damage_for(rolled))
    assert facts(again) == ("already_answered", "followed_up", "answers", damage)
    late = await ana.choose(second, {"type": "accept"})
    assert facts(late) == ("already_continued", "followed_up", "parent", damage)
    assert facts(await answer(ana, damage)) == ("bad_check", "no_follow_up", "answers", None)
    blind = (await ana.roll(POOL, visibility="blind"))["record"]["seq"]
    assert facts(await ana.choose(blind, REROLL)) == ("forbidden", "blind", "parent", None)


async def test_the_python_client_hands_the_facts_on(gm, gm_invite):
    seq = await call(gm, gm)
    async with rollseal.connect(gm_invite) as table:
        with pytest.raises(rollseal.RollsealError) as raised:
            await table.roll(POOL | {"difficulty": 2}, answers=seq)
    error = raised.value
    assert (error.reason, error.field, error.seq) == ("differs", "check.difficulty", seq)
    assert error.plain == f"This is not the roll that #{seq} called for."
