"""Foundry's own rolls, signed and then verified by the other browsers."""

import asyncio
import re

import pytest
from playwright.async_api import expect

import rollseal
from tests.foundry.rolls import faces_shown, rolls_in
from tests.foundry.world import both_generations
from tests.support.processes import rollseal_command

pytestmark = pytest.mark.asyncio(loop_scope="session")


def our_reading(world, roll):
    """The SDK's own evaluation of the formula that a roll's receipt signs."""
    signed = rollseal.verify(roll["options"]["rollseal"]["receipt"], world.key).roll
    return rollseal.roll(signed.check.formula, seed=signed.steps[0].seed)


@both_generations
async def test_a_roll_costs_one_request_is_verified_and_is_the_sdks_roll(world):
    for formula in ("1d20 + 5", "30d2x", "(2d4)d6 - 1d8", "max(3d6, 3d8 + (2d4)) + 4df + 3dc"):
        world.ana.sent.clear()
        message = await world.ana.roll(formula)
        [roll] = rolls_in(world, message)
        for viewer in (world.gm, world.ben):
            await viewer.sees(message, "verified", f"{roll['formula']} = {roll['total']}")
        assert len(world.ana.requests("roll")) == 1
        ours = our_reading(world, roll)
        assert ours.outcome.total == roll["total"]
        assert [list(die) for die in ours.steps[0].dice] == roll["options"]["rollseal"]["dice"]


@both_generations
async def test_two_rolls_at_once_each_have_their_own_seed(world):
    messages = await world.ana.run(
        """const shared = {};
        const rolls = ["(9d6)d6", "20d20"].map((formula) => new Roll(formula, {}, shared));
        await Promise.all(rolls.map((roll) => roll.evaluate()));
        return (await Promise.all(rolls.map((roll) => roll.toMessage()))).map(({ id }) => id);"""
    )
    assert len(world.ana.requests("roll")) == 2
    for message in messages:
        await world.ben.sees(message, "verified")
        [roll] = rolls_in(world, message)
        assert our_reading(world, roll).outcome.total == roll["total"]


@both_generations
async def test_the_receipt_behind_verify_roll_replays_to_the_same_dice(world):
    message = await world.ana.roll("(2d4)d6x")
    await world.ben.message(message).click(button="right")
    await world.ben.page.get_by_role("button", name="Verify roll").click()
    await world.ben.window.get_by_text("What was signed").click()
    await expect(world.ben.window).to_contain_text("Checked in this browser")
    receipt = (await world.ben.window.locator(".rs-command code").text_content()).split()[-1]
    replay = await asyncio.to_thread(rollseal_command, "replay", receipt, "--key", world.key)
    assert replay.returncode == 0
    reading = " ".join(replay.stdout.split()).partition("own reading")[2]
    listed = re.findall(r"d\d+x?: (.*?) =", reading)
    [roll] = rolls_in(world, message)
    assert [int(face) for face in re.findall(r"\d+", " ".join(listed))] == faces_shown(roll)


@both_generations
async def test_a_game_systems_own_grammar_dice_and_totals_are_verified(world):
    for script in (
        "new Roll('1d20adv + @mod + 30dz', { mod: 3 }, { flavor: 'Stealth\\n\\ud800'.repeat(99) })",
        "new Roll('1d6[fire\\n\\0\\ud83d] + 1')",
        "new DamageRoll('1d4 - 9')",
        "await (await new Roll('1d20').evaluate()).reroll()",
    ):
        message = await world.ana.run(f"return (await ({script}).toMessage()).id")
        await world.ben.sees(message, "verified")
        if "dz" in script:
            assert max(faces_shown(rolls_in(world, message)[0])[2:]) <= 9


@both_generations
async def test_a_users_dice_configuration_does_not_supply_the_faces(world):
    message = await world.ana.run(
        """CONFIG.Dice.fulfillment.methods.loaded = { handler: () => 12 };
        await game.settings.set("core", "diceConfiguration", { d12: "loaded" });
        return (await new Roll("20d12").toMessage()).id;"""
    )
    await world.ben.sees(message, "verified")
    assert rolls_in(world, message)[0]["total"] < 240


@both_generations
async def test_rolls_with_nothing_random_cost_nothing_and_never_pass_as_rolled(world):
    hasty = "const roll = new Roll('2 + 3'); roll.evaluate(); return (await roll.toMessage()).id"
    assert rolls_in(world, await world.ana.run(hasty))[0]["total"] == 5
    assert not world.ana.requests("roll")
    message = await world.ana.run(
        """const roll = await new Roll("1d6").evaluate();
        return (await (await roll.reroll({ maximize: true })).toMessage()).id;"""
    )
    await world.ben.sees(message, "set")
    assert len(world.ana.requests("roll")) == 1


@both_generations
async def test_foundrys_own_chat_command_is_left_to_it_and_verified(world):
    await world.ana.say("/r 1d20 + 44")
    posted = world.ben.page.locator(".chat-message", has_text="1d20 + 44")
    await world.ben.sees(await posted.get_attribute("data-message-id"), "verified")


async def test_an_inline_roll_is_verified(world):
    message = await world.ana.run("return (await ChatMessage.create({content: '[[1d20]]'})).id")
    await world.ben.sees(message, "verified")


@both_generations
async def test_a_roll_that_is_hidden_from_a_viewer_has_no_badge_and_no_menu(world):
    await world.ana.pick_mode("blind")
    message = await world.ana.roll("1d20")
    await world.gm.sees(message, "verified")
    for viewer in (world.ana, world.ben):
        await viewer.message(message).click(button="right")
        await expect(viewer.page.locator("#context-menu")).to_be_empty()
        await expect(viewer.message(message).locator(".rollseal-badge")).to_have_count(0)


@both_generations
async def test_lib_wrapper_is_used_where_it_is_present(world):
    wrapped = await world.ana.run("return globalThis.libWrapper?.targets")
    methods = ["_roll", "evaluate", "evaluateSync", "reroll"]
    assert wrapped == {13: methods, 14: None}[world.generation]
