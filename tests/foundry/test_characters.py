"""What the dialog remembers and offers."""

import re

import pytest
from playwright.async_api import expect

from tests.foundry.browsers import press

pytestmark = pytest.mark.asyncio(loop_scope="session")

FORGET_THE_LAST_ROLL = """localStorage.removeItem(
  Object.keys(localStorage).find((name) => name.includes("last-roll")))"""


async def test_a_characters_numbers_wyrd_and_favourite_come_from_the_server(duo):
    ana = duo.ana
    await ana.say("/rollseal victory-pool # Parry")
    await ana.window.get_by_text("More options").filter(visible=True).click()
    await ana.fill(Character="<i>Erian", Characteristic=6, Skill=3, Extra_dice=2)
    await ana.field("Wyrd left for <i>Erian").fill("9")
    await ana.menu("Difficulty").select_option("tough")
    await ana.window.get_by_role("button", name="Save as a favourite").click()
    await ana.fill(Modifiers="-1")
    await ana.submit()

    await ana.page.evaluate(FORGET_THE_LAST_ROLL)
    await ana.load()
    await ana.say("/rollseal")
    remembered = {"Character": "<i>Erian", "Skill": "3", "Modifiers": ""}
    remembered |= {"Wyrd left for <i>Erian": "7"}
    for caption, value in remembered.items():
        await expect(ana.field(caption)).to_have_value(value)
    await expect(ana.window.get_by_role("button", name="Roll", exact=True)).to_be_in_viewport()
    await expect(ana.window.get_by_label("Extra dice")).to_have_value("")
    await ana.fill(Character="Julia")
    await expect(ana.field("Wyrd left for Julia")).to_have_value("")
    await ana.fill(Skill=1)
    await press(ana.window.get_by_role("button", name="Parry (<i>Erian)", exact=True))
    await expect(ana.window).to_have_count(0)
    sent = ana.requests("roll")[-1]
    assert (sent["actor"], sent["label"]) == ("<i>Erian", "Parry")
    assert sent["check"] == {"kind": "victory-pool", "characteristic": 6, "skill": 3} | {
        "difficulty": "tough",
        "wyrd": 7,
        "extra_dice": 2,
    }

    await ana.say("/rollseal")
    await expect(ana.field("Wyrd left for <i>Erian")).to_have_value("5")
    await ana.window.get_by_role("button", name="Remove Parry (<i>Erian)").click()
    await expect(ana.window.locator(".rs-favourite")).to_have_count(0)


async def test_wyrd_that_is_spent_while_a_dialog_is_open_stays_spent(duo):
    ana = duo.ana
    await ana.say("/rollseal victory-pool")
    await ana.fill(Characteristic=6, Skill=3, Or_a_number=5, Wyrd_left=9)
    await ana.submit()
    pool = {"kind": "victory-pool", "characteristic": 6, "skill": 3, "difficulty": 5}
    for typed, sent in ((None, 7), (12, 10)):
        await ana.say("/rollseal")
        await ana.fill(**{"Wyrd_left": typed} if typed else {"Skill": 4})
        await ana.roll_card(pool | {"wyrd": 2, "extra_dice": 2})
        await ana.submit()
        assert ana.requests("roll")[-1]["check"]["wyrd"] == sent


async def test_named_modifiers_come_with_a_value_and_an_example_and_add_up(duo):
    await duo.ana.say("/rollseal victory-goal")
    menu = duo.ana.menu("Situation")
    await expect(menu.locator("[value=easy]")).to_have_text(re.compile(r"Easy \+4: \w+"))
    await duo.ana.fill(Characteristic=3, Skill=3, Modifiers="natural")
    await menu.select_option("easy")
    await expect(duo.ana.window).to_contain_text("60.0% chance of success")


async def test_a_formula_may_be_in_another_dialect(duo):
    await duo.ana.say("/rollseal formula")
    await duo.ana.fill(Dice_formula="5d6!!")
    await duo.ana.menu("Dialect").select_option(label="Roll20")
    await duo.gm.sees(await duo.ana.submit(), "verified")
    await duo.ana.say("/rollseal avrae 1d20+5 adv # Swing")
    await expect(duo.gm.page.locator(".rs-card").last).to_contain_text("Swing")
    assert [each["check"] for each in duo.ana.requests("roll")] == [
        {"kind": "roll20", "formula": "5d6!!"},
        {"kind": "avrae", "formula": "1d20+5 adv"},
    ]
