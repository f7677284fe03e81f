"""Whole messages, queries, readings and targets, in the chat command and the dialogs."""

import pytest
from playwright.async_api import expect

from tests.browser.acts import MARKUP
from tests.foundry.browsers import press
from tests.foundry.world import ANA, ASSISTANT, GM, both_generations

pytestmark = pytest.mark.asyncio(loop_scope="session")


def sent(user):
    return [(r["check"]["formula"], r["label"], r["visibility"]) for r in user.requests("roll")]


async def say_and_wait(world, text, cards):
    """Gives the messages that it posts."""
    before = len(world.messages)
    await world.ana.until(f"game.messages.size === {before}")
    await world.ana.say(text)
    await world.ana.until(f"game.messages.size === {before + cards}")
    return list(world.messages.values())[before:]


@both_generations
async def test_the_command_rolls_a_message_and_never_more_openly_than_asked(world):
    text = f"/rollseal 1d20[#1] # {MARKUP}\n/gmroll 2#1d6; /broll Trap: 1d8"
    posted = await say_and_wait(world, text, 4)
    assert [each["whisper"] for each in posted] == [[], *[[GM, ASSISTANT]] * 3]
    await expect(world.ben.page.locator(".rs-card").last).to_contain_text(MARKUP)
    await world.ana.pick_mode("self")
    posted = await say_and_wait(world, "/rollseal Sneak [[/publicroll 1d4]] [[/gmroll 1d10]]", 2)
    assert [each["whisper"] for each in posted] == [[ANA]] * 2
    assert sent(world.ana) == [
        ("1d20[#1]", MARKUP, "public"),
        *[("1d6", "", "gm")] * 2,
        ("1d8", "Trap", "blind"),
        ("1d4", "Sneak", "gm"),
        ("1d10", "", "gm"),
    ]


async def test_an_ambiguous_command_opens_the_dialog_with_its_readings(duo):
    await duo.ana.say(f"/rollseal 3d6x5 # {MARKUP}")
    readings = duo.ana.window.locator(".rs-reading button")
    await expect(readings).to_contain_text([MARKUP, "each that shows 5"])
    assert sent(duo.ana) == []
    await readings.first.click()
    await expect(duo.ana.window).to_contain_text("52.5 on average")
    await duo.gm.sees(await duo.ana.submit(), "verified")

    await duo.ana.say("/rollseal 5d6!!")
    await readings.filter(has_text="Roll20").click()
    await duo.ana.submit()
    assert duo.ana.requests("roll")[-1]["check"] == {"kind": "roll20", "formula": "5d6!!"}


async def test_a_query_is_asked_before_a_command_or_a_favourite_rolls(duo):
    ana = duo.ana
    await ana.say("/rollseal Hit: 1d1 + ?{Bonus|2}\nDamage: ?{With|Fist,1d1|Axe,1d1+@{str}}")
    await expect(ana.field("Bonus")).to_have_value("2")
    await ana.fill(What_for="Attack")
    await ana.window.get_by_role("button", name="Save as a favourite").click()
    await ana.close_window()
    await ana.say("/rollseal")
    await ana.window.get_by_role("button", name="Attack", exact=True).click()
    await ana.window.get_by_role("combobox", name="With").select_option("Axe")
    await ana.fill(Bonus=5, **{"@str": 3})
    await expect(ana.window).to_contain_text("4 on average")
    assert sent(ana) == []
    await ana.submit()
    cards = duo.gm.page.locator(".rs-card")
    await expect(cards.last).to_contain_text("Attack: Damage")
    await expect(cards.last).to_contain_text("= 4")
    await expect(cards.nth(-2)).to_contain_text("= 6")


async def test_a_target_shows_in_the_odds_and_on_the_card(duo):
    await duo.ana.say("/rollseal formula")
    await duo.ana.fill(Dice_formula="2d6+1 >= 8")
    await expect(duo.ana.window).to_contain_text("58.3% chance of success")
    await duo.ana.fill(Dice_formula="2d1+1 >= 8")
    card = duo.gm.message(await duo.ana.submit())
    await expect(card.locator(".rs-summary")).to_contain_text("a failure by 5")
    await expect(card.locator(".rs-result")).to_have_attribute("data-tone", "bad")


async def test_a_call_takes_one_formula_whose_names_its_answer_fills_in(duo):
    await duo.gm.say("/rollseal call 1d20\n1d6")
    await press(duo.gm.window.get_by_role("button", name="Call", exact=True))
    await expect(duo.gm.window.get_by_role("alert")).to_contain_text("A call takes one formula")
    await duo.gm.fill(Dice_formula="1d1 + @wits")
    message = await duo.gm.submit("Call")
    await duo.ana.fill(**{"@wits": 6})
    await duo.ana.submit()
    await expect(duo.gm.message(message).locator("li")).to_contain_text("7")


async def test_a_game_systems_own_formulas_are_never_read_as_messages(world):
    for formula in ("1d66", "3d6x5", "1d20cs>18 + 7"):
        await world.ben.sees(await world.ana.roll(formula), "verified")
        assert world.ana.requests("roll")[-1]["check"] == {"kind": "external", "formula": formula}
    assert world.ana.requests("read_macro") == []
