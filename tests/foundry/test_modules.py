"""What badges and the unposted list say of rolls that modules rework or keep."""

import pytest
from playwright.async_api import expect

from tests.foundry.rolls import faces_shown, rolls_in
from tests.foundry.test_system_dice import dice_in, play, states

pytestmark = pytest.mark.asyncio(loop_scope="session")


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
    await world.gm.sees(message, "set", f"{signed} to 7. The total, 7, is the signed one")
    [die] = dice_in(roll)
    die["results"][0]["result"] = 9
    await world.ana.edit(message, rolls=[roll])
    await world.gm.sees(message, "differs", f"Faces were changed: {signed} to 9")

    die |= {"options": {"rollseal": {"isSet": True}}, "results": [{"result": 6, "active": True}]}
    await world.ana.edit(message, rolls=[roll])
    assert await states(world, message) == ["differs"]
    die["results"][0]["result"] = 5
    await world.ana.edit(message, rolls=[roll | {"options": {}}])
    assert await states(world, message) == ["unsigned"]


async def test_a_gms_request_may_wait_for_its_answers_and_keeps_them_from_players(world):
    world.clock_offset = -600_000
    request = "return (await RollRequest.post()).id"
    gms, own = await world.gm.run(request), await world.ana.run(request)
    world.clock_offset = 0
    answer = "await RollRequest.answer(game.messages.get(given[0]), given[1])"
    await world.gm.run(answer, [gms, await world.ana.unposted_roll("1d775")])
    await world.ana.run(answer, [own, await world.ana.unposted_roll("1d776")])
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
