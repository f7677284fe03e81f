"""What badges and the unposted list say of rolls that modules rework or keep."""

import re

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.foundry.rolls import faces_shown, rolls_in, unsealed
from tests.foundry.test_system_dice import dice_in, play, states

pytestmark = pytest.mark.asyncio(loop_scope="session")

ANSWER = "await RollRequest.answer(game.messages.get(given[0]), given[1])"


@pytest_asyncio.fixture(loop_scope="session")
async def with_midi(world):
    for each in world.browsers:
        await each.run("game.modules.set('midi-qol', { id: 'midi-qol', active: true })")
    yield world
    for each in world.browsers:
        await each.run("game.modules.delete('midi-qol')")


def receipt_of(roll):
    return roll["options"]["rollseal"]["receipt"]


async def test_modifiers_are_signed_apart_only_where_they_were_rolled_apart(world):
    talent = "return post(await rolled('1d20[keen eye]', TalentRoll, { talent: true }))"
    messages = [*await play(world.ana, talent), await world.ana.roll("2d6khmin7")]
    assert await states(world, *messages) == ["verified"] * 2
    signed = [each["check"]["formula"] for each in world.ana.requests("roll")]
    assert signed == ["1d20r1=1adv min10[keen eye]", "2d6khmin7"]
    apart, together = (rolls_in(world, each)[0]["total"] for each in messages)
    assert apart >= 10
    assert together < 7


async def test_a_reworked_roll_shows_all_that_was_signed_and_is_not_unposted(world):
    late, critical, maximized = [
        (await play(world.ana, script))[0]
        for script in (
            "return new SecondThoughts(await post(await rolled('1d771'))).advantage()",
            "return new SecondThoughts(await post(await rolled('1d772'))).critical()",
            "await rolled('1d774'); return post(await FaceSetter.maximize(await rolled('1d773')))",
        )
    ]
    first, second = faces_shown(rolls_in(world, late)[0])
    await world.gm.sees(late, "partial", f"1d771 rolled {first}; 1d771 rolled {second}")
    old, _ = faces_shown(rolls_in(world, critical)[0])
    await world.gm.sees(critical, "partial", f"1d772 rolled {old}")
    await world.gm.sees(maximized, "set", "1d773 rolled")
    [roll] = rolls_in(world, maximized)
    diceless = await world.ana.unposted_roll("773")
    await world.ana.edit(maximized, rolls=[diceless | {"options": roll["options"]}])
    assert await states(world, maximized) == ["set"]
    await world.gm.say("/rollseal unposted")
    await expect(world.gm.window).to_contain_text("1d774")
    for formula in ("d771", "d772", "d773"):
        await expect(world.gm.window).not_to_contain_text(formula)


async def test_a_moved_face_counts_once_and_must_be_its_rollers(world):
    script = "return new SecondThoughts(await post(await rolled('1d1000000'))).advantage()"
    [message] = await play(world.ana, script)
    [roll] = rolls_in(world, message)
    results = dice_in(roll)[0]["results"]
    results.append(results[1])
    await world.ana.edit(message, rolls=[roll])
    assert await states(world, message) == ["unsigned"]
    results[1:] = dice_in(await world.ben.unposted_roll("1d1000000"))[0]["results"]
    await world.ana.edit(message, rolls=[roll])
    await world.gm.sees(message, "differs", "a roll by Ben")


async def test_a_changed_face_is_named_and_cannot_pose_as_set(world):
    [message] = await play(world.ana, "return post(FaceSetter.tidy(await rolled('1d6min7')))")
    [roll] = rolls_in(world, message)
    [[_, signed]] = roll["options"]["rollseal"]["dice"]
    await world.gm.sees(message, "set", f"for a total of 7. Changed: {signed} to 7")
    [die] = dice_in(roll)
    die["results"][0]["result"] = 9
    await world.ana.edit(message, rolls=[roll])
    await world.gm.sees(message, "differs", f"{signed}, for a total of 7. Changed: {signed} to 9")

    die |= {"options": {"rollseal": {"isSet": True}}, "results": [{"result": 6, "active": True}]}
    await world.ana.edit(message, rolls=[roll])
    assert await states(world, message) == ["differs"]
    die["results"][0]["result"] = 5
    await world.ana.edit(message, rolls=[roll | {"options": {}}])
    assert await states(world, message) == ["unsigned"]


async def test_a_face_that_a_module_writes_over_is_set_and_shown_as_signed(with_midi):
    world = with_midi
    [floored] = await play(world.ana, "return post(FaceSetter.floor(await rolled('1d9 + 5'), 10))")
    [forced] = await play(world.ana, "return post(await FaceSetter.succeed(await rolled('1d20')))")
    [roll] = rolls_in(world, floored)
    [[_, face]] = roll["options"]["rollseal"]["dice"]
    said = f"1d9 + 5 rolled {face}, for a total of {face + 5}. Changed: {face} to 10"
    await world.ben.sees(floored, "set", said)
    await world.ben.sees(floored, "set", "total is not checked")
    await world.ben.sees(forced, "set", " to 99")

    roll["formula"], roll["terms"][2]["number"] = "1d9 + 9", 9
    await world.ana.edit(floored, rolls=[roll])
    await world.ben.sees(floored, "differs", said)
    await world.ben.run("game.modules.delete('midi-qol')")
    assert await states(world, forced) == ["differs"]


async def test_a_bad_roll_is_on_a_badge_or_else_in_the_unposted_list(world):
    beside, on_set, on_unreadable, replaced = [
        await world.ana.unposted_roll(f"1d{sides} + 1") for sides in (781, 782, 783, 784)
    ]
    unsigned = unsealed(await world.ana.unposted_roll("1d4"))
    masked = await world.ana.post(unsigned, flags={"any": {"roll": beside}})
    await world.gm.sees(masked, "unsigned", f"1d781 + 1 = {beside['total']}")

    [maximized] = await play(
        world.ana, "return post(await FaceSetter.maximize(await rolled('1d6')))"
    )
    [roll] = rolls_in(world, maximized)
    dice_in(roll)[0]["options"]["rollseal"]["added"] = [receipt_of(on_set)]
    await world.ana.edit(maximized, rolls=[roll])
    dice_in(unsigned)[0]["options"]["rollseal"]["added"] = ["rs9.a.b", receipt_of(on_unreadable)]
    await world.ana.post(unsigned)
    best = await world.ana.unposted_roll("1d20")
    best["options"]["rollseal"]["replaces"] = receipt_of(replaced)
    await world.gm.sees(await world.ana.post(best), "verified")

    await world.gm.say("/rollseal unposted")
    for formula in ("1d782", "1d783", "1d784"):
        await expect(world.gm.window).to_contain_text(formula)
    await expect(world.gm.window).not_to_contain_text("1d781")


async def test_one_signed_roll_cannot_count_twice_without_the_badge_saying_so(world):
    [doubled] = await play(
        world.ana,
        """const [die] = (await rolled("1d20")).dice;
        return post(Roll.fromTerms([die, plus(), die]));""",
    )
    await world.gm.sees(doubled, "partial", "in this message more than once")

    request = await world.gm.run("return (await RollRequest.post()).id")
    own = await world.ana.post(roll := await world.ana.unposted_roll("1d20"))
    await world.gm.verdicts(world.ana)
    await world.gm.run(ANSWER, [request, roll])
    await world.gm.sees(request, "partial", "in another message too")
    await world.gm.sees(request, "partial", f"1d20 rolled {roll['total']}")
    assert await states(world, own) == ["verified"]


async def test_a_badge_tells_players_no_numbers_that_a_module_may_be_hiding(world):
    save = await world.gm.unposted_roll("1d785")
    attack = await world.ana.post(await world.ana.unposted_roll("1d786"))
    await world.gm.verdicts(world.ana)
    for total, state in ((save["total"], "partial"), (0, "differs")):
        await world.gm.edit(attack, flags={"any": {"save": save | {"total": total}}})
        await world.gm.sees(attack, state, f"1d785 rolled {save['total']}")
        await world.ben.sees(attack, state, "1d786 = ")
        await world.ben.message(attack).locator(".rollseal-badge").click()
        await expect(world.ben.window.get_by_text("What was signed in")).to_have_count(1)
        for shown in (world.ben.message(attack), world.ben.window):
            await expect(shown).not_to_contain_text(re.compile(r"1d785|a total of"))
        await world.ben.close_window()

    [damage] = await play(world.gm, "return post(FaceSetter.tidy(await rolled('1d6min7')))")
    await world.ben.sees(damage, "set", "Faces were changed")
    await expect(world.ben.message(damage).locator(".rollseal-badge")).not_to_contain_text("7")


async def test_a_gms_request_may_wait_for_its_answers_and_keeps_them_from_players(world):
    world.clock_offset = -600_000
    request = "return (await RollRequest.post()).id"
    gms, own = await world.gm.run(request), await world.ana.run(request)
    world.clock_offset = 0
    await world.gm.run(ANSWER, [gms, await world.ana.unposted_roll("1d775")])
    await world.ana.run(ANSWER, [own, await world.ana.unposted_roll("1d776")])
    await world.gm.sees(own, "partial")

    for viewer, shown in ((world.gm, 1), (world.ben, 0)):
        await viewer.sees(gms, "partial", "a roll by Ana")
        await viewer.message(gms).locator(".rollseal-badge").click()
        await expect(viewer.window).to_contain_text("a roll by Ana")
        await expect(viewer.window.get_by_text("1d775 rolled")).to_have_count(shown)
        await expect(viewer.window.get_by_text("What was signed")).to_have_count(shown)
        await viewer.close_window()
    await world.gm.say("/rollseal unposted")
    await expect(world.gm.window).to_contain_text("1d776")
    await expect(world.gm.window).not_to_contain_text("1d775")


async def test_a_cards_text_is_no_command_to_foundry(world):
    check = {"kind": "roll20", "formula": "[[1d20+5]]"}
    card = await world.ana.roll_card(check)
    call = await world.gm.run(
        "return (await api.call({ kind: 'formula' }, { label: given, users: [game.user.id] }))"
        ".message.id",
        "[[1d4]] @UUID[Macro.a] https://a.example",
    )
    await world.gm.run("await api.close(game.messages.get(given))", call)
    assert [each["check"] for each in world.ana.requests("roll")] == [check]
    assert world.gm.requests("roll") == []
    content = world.messages[card["id"]]["content"] + world.messages[call]["content"]
    assert "1d20" in content
    for trigger in ("[[", "@UUID[", "://", "inline-roll"):
        assert trigger not in content
