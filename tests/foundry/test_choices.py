"""What a card says of its choices, and each way in which they end."""

import re

import pytest
from playwright.async_api import expect

from tests.foundry.browsers import press

pytestmark = pytest.mark.asyncio(loop_scope="session")

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 7, "difficulty": 5}
ACCEPT = "await api.choose(game.messages.get(given), {type: 'accept'})"


async def test_a_card_shows_what_is_spent_and_left_and_marks_a_rerolled_die(duo):
    rolled = await duo.ana.roll_card(POOL | {"wyrd": 3, "extra_dice": 2})
    card = duo.gm.message(rolled["id"])
    await expect(card.locator(".rs-spent")).to_have_text("2 Wyrd spent")
    await expect(card).to_contain_text("Rerolls left: 2")
    await press(duo.ana.button(rolled["id"], "Reroll die 2 "))
    await expect(card).to_contain_text("Rerolls left: 1")
    [first] = rolled["outcome"]["dice"][1]
    rerolled = card.get_by_role("img", name="rerolled from")
    await expect(rerolled).to_have_accessible_name(re.compile(rf"rerolled from {first}\b"))

    await press(duo.gm.button(rolled["id"], "Close the roll"))
    await duo.gm.confirm("Close the roll")
    await expect(duo.ana.choices(rolled["id"])).to_have_text(["Damage"])
    await expect(card).to_contain_text("A GM has closed this roll.")
    await expect(card.locator(".rs-spent")).to_have_text("2 Wyrd spent")
    await expect(card).not_to_contain_text("left")
    assert "A GM has closed this roll." in await duo.ana.refusal(ACCEPT, rolled["id"])


async def test_a_follow_up_ends_the_choices(duo):
    attack = (await duo.ana.roll_card(POOL))["id"]
    await expect(duo.gm.message(attack)).to_contain_text("Ana has a choice to make.")
    await duo.ana.roll_card({"kind": "victory-effect", "weapon": 4}, answers=attack)
    for viewer in (duo.gm, duo.ana):
        await expect(viewer.message(attack)).to_contain_text("Its follow-up was taken")
        await expect(viewer.choices(attack)).to_have_count(0)


async def test_a_reroll_takes_away_the_dialog_for_the_old_steps_follow_up(duo):
    attack = (await duo.ana.roll_card(POOL))["id"]
    await press(duo.ana.button(attack, "Damage"))
    await expect(duo.ana.field("Victory dice")).to_be_disabled()
    await press(duo.ana.button(attack, "Reroll die 1 "))
    await expect(duo.ana.window).to_have_count(0)


async def test_a_reveal_ends_the_choices(duo):
    card = (await duo.ana.roll_card(POOL, mode="gm"))["id"]
    await duo.gm.reveal(card)
    await expect(duo.ana.choices(card)).to_have_text(["Damage"])
    await expect(duo.ana.message(card)).to_contain_text("It was revealed, which ended its choices.")
    assert "It was revealed" in await duo.ana.refusal(ACCEPT, card)


async def test_a_players_blind_roll_is_played_for_them_with_odds_to_match(duo):
    for roller, is_played in ((duo.ana, True), (duo.gm, False)):
        await roller.pick_mode("blind")
        await roller.say("/rollseal victory-pool")
        await roller.fill(Characteristic=6, Skill=7, Or_a_number=25)
        await expect(roller.window).to_contain_text("chance of success")
        assert ("made for you" in await roller.window.inner_text()) is is_played
        await roller.submit()
        check = roller.requests("roll")[-1]["check"]
        assert check.get("auto", False) is is_played
        assert roller.requests("odds")[-1]["check"] == check


async def test_a_blind_roll_that_cannot_be_played_warns_first(duo):
    await duo.ana.pick_mode("blind")
    await duo.ana.say("/rollseal traveller-pool modifiers=-1")
    await expect(duo.ana.window.get_by_text("nobody can make any choice")).to_be_visible()
    assert not duo.ana.requests("roll")
    await duo.ana.sees(await duo.ana.submit(), "sealed")

    await duo.ana.pick_mode("public")
    await duo.ana.run('api.prompt({ kind: "traveller-pool" });')
    await expect(duo.ana.window).to_contain_text("chance of success")
    await duo.ana.pick_mode("blind")
    await duo.ana.window.get_by_role("button", name="Roll", exact=True).press("Enter")
    await expect(duo.ana.window.get_by_text("nobody can make any choice")).to_be_visible()
    assert len(duo.ana.requests("roll")) == 1
    await duo.ana.submit()

    barred = await duo.gm.run("return (await api.call(given)).message.id", POOL | {"auto": False})
    await press(duo.ana.window.get_by_role("radio", name="GM only (blind)"))
    await expect(duo.ana.window.get_by_text("nobody can make any choice")).to_be_visible()
    card = await duo.ana.submit()
    await expect(duo.gm.message(card)).to_contain_text("Ana can't see this roll")
    await expect(duo.gm.button(card, "")).to_have_text(
        ["Damage", "Reveal", "Verify", "Save proof", "Copy link"]
    )
    await duo.gm.run("await api.close(game.messages.get(given))", barred)
    await expect(duo.ana.message(barred)).to_contain_text("Closed in #")
