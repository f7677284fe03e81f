"""A GM's rolls are cut by the players' browsers, and nobody has to do anything."""

import pytest
from playwright.async_api import expect

from rollseal_server.ledger import declarations

pytestmark = pytest.mark.asyncio(loop_scope="session")

SWITCH = "await game.settings.set('rollseal', 'cut', given)"


async def test_a_gms_rolls_and_choices_are_cut(world):
    message = await world.gm.roll("1d20 + 5")
    for viewer in (world.gm, world.ana):
        await viewer.sees(message, "verified", "Cut by ")
    await world.ana.message(message).locator(".rollseal-badge").click()
    await world.ana.window.get_by_text("What was signed").click()
    await expect(world.ana.window).to_contain_text("Who could have chosen it?")

    card = await world.gm.run(
        """const check = { kind: "victory-pool", characteristic: 5, skill: 9, difficulty: 20 };
        const { message, outcome } = await api.roll(check);
        await api.choose(message, outcome.choices[0]);
        return message.id;"""
    )
    await expect(world.ben.message(card)).to_contain_text(" after #")
    await world.ben.sees(card, "verified", "Cut by ")
    assert len(world.gm.requests("declare")) == 3


async def test_only_a_cutter_sees_green_and_is_told_that_it_is_proof(world):
    card = (await world.gm.roll_card("1d20"))["id"]
    for viewer in (world.gm, world.ana, world.ben):
        await viewer.sees(card, "verified", "Cut by ")
        is_cutter = bool(viewer.requests("cut"))
        badge = viewer.message(card).locator(".rollseal-badge")
        await expect(badge.locator("[data-tone=good]")).to_have_count(int(is_cutter))
        await badge.click()
        said = "You cut this roll" if is_cutter else "device can confirm it"
        await expect(viewer.window).to_contain_text(said)


async def test_each_user_has_one_switch(world):
    plain = await world.ana.roll("1d6")
    await world.gm.sees(plain, "verified")
    await expect(world.gm.message(plain)).not_to_contain_text("cut", ignore_case=True)
    for each, wish, mark in [(world.ana, True, "Cut by "), (world.gm, False, "Not cut")]:
        await each.run(SWITCH, wish)
        message = await each.roll("1d6")
        await each.run(SWITCH, not wish)
        await world.ben.sees(message, "verified", mark)


async def test_a_cutter_is_told_of_an_invented_cut(world, monkeypatch):
    honest = declarations._decide
    monkeypatch.setattr(
        declarations,
        "cut",
        lambda who, seq, _, batch: honest(
            batch.queries.declaration(who.table.id, seq), "0" * 32, batch
        ),
    )
    message = await world.gm.roll("1d20")
    await world.gm.sees(message, "verified", "Cut by ")
    [cutter] = [each for each in (world.ana, world.ben) if each.requests("cut")]
    await expect(cutter.window).to_contain_text("The server has changed your cut")
    await cutter.sees(message, "verified", "not the cut you sent")
    await cutter.load()
    await cutter.window.get_by_role("button", name="Dismiss").click()
    await expect(cutter.window).to_have_count(0)
