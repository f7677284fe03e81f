"""Whole messages, queries, readings and targets, on the table page."""

import pytest
from playwright.async_api import expect

from tests.browser.acts import (
    MARKUP,
    button,
    call,
    entry,
    finish,
    listed,
    odds,
    pick,
    press,
    prompts,
    records,
    roll,
    write,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")

CAPTION = "Hit <img src=x onerror=alert`1`>"


def region(scope, name):
    return scope.get_by_role("region", name=name)


async def test_a_reading_is_a_button_and_nothing_rolls_until_one_is_picked(table, visit):
    page = await visit.seated(table.invite)
    meaning = region(page, "Meaning")
    await write(page, Dice_formula=f"3d6x5 # {MARKUP}")
    await press(page, "Roll")
    await expect(page.get_by_role("alert")).to_contain_text("x5 may mean times 5")
    await expect(meaning.get_by_role("button")).to_contain_text([MARKUP, "each that shows 5"])
    assert len(await records(table)) == 1
    await meaning.get_by_role("button", name="times 5").click()
    await expect(page.get_by_label("Dice formula")).to_have_value(f"3d6 * 5 # {MARKUP}")
    await expect(page.get_by_label("Dice formula")).to_be_focused()
    await expect(page.get_by_label("Dialect")).to_have_value("")
    await expect(odds(page)).to_contain_text("52.5 on average")
    await expect(meaning.get_by_role("button")).to_have_count(0)
    await write(page, Dice_formula="3d6 *")
    await expect(meaning).to_be_hidden()

    await page.get_by_label("Dialect").select_option(label="Foundry")
    await write(page, Dice_formula="5d6!!")
    await meaning.get_by_role("button", name="Roll20's dialect").click()
    await expect(page.get_by_label("Dialect")).to_have_value("roll20")


async def test_a_message_is_rolled_in_order_and_never_more_openly_than_asked(table, visit):
    page = await visit.seated(await table.seat("Ana"))
    box = page.get_by_label("Dice formula")
    await write(page, Dice_formula=f"{CAPTION}: 1d20\n/gmroll 2#1d6", What_for="Axe")
    await box.press("Shift+Enter")
    await page.keyboard.insert_text("/broll 1d8")
    await expect(region(page, "Meaning").get_by_role("listitem")).to_have_text(
        [f"{CAPTION}: 1d20", "1d6, 2 timesGM and me", "1d8GM only (blind)"]
    )
    await expect(odds(page)).to_contain_text(f"10.5 on average for {CAPTION}")
    await box.press("Enter")
    await expect(entry(page, 6)).to_be_visible()
    await expect(entry(page, 3)).to_contain_text(f"Axe: {CAPTION}")
    await expect(page.get_by_label("What for")).to_be_empty()

    await pick(page, "GM and me")
    await write(page, Dice_formula="/publicroll 1d4")
    await expect(region(page, "Meaning")).to_contain_text("1d4GM and me")
    await roll(page, 7)
    seen_by = [each["visibility"] for each in (await records(table))[2:]]
    assert seen_by == ["public", "gm", "gm", "blind", "gm"]


async def test_a_favourite_holds_several_rolls_and_asks_its_queries(table, visit):
    page = await visit.seated(table.invite)
    macro = f"Hit [[1d1 + ?{{{MARKUP}|2}}]]\nDamage [[?{{With|Fist,1d1|Axe,1d1+@{{str}}}}]]"
    await write(page, Dice_formula=macro, What_for="Attack")
    await expect(page.get_by_label(MARKUP)).to_have_value("2")
    await press(page, "Save as a favourite")
    await press(page, "Clear")
    await page.reload()
    await press(page, "Attack")
    await page.get_by_label(MARKUP).press_sequentially("1")
    await page.get_by_label(MARKUP).press_sequentially("0")
    await page.get_by_role("combobox", name="With").select_option("Axe")
    await press(page, "Roll")
    await expect(page.get_by_role("alert")).to_contain_text("@{str}")
    await roll(page, 3, **{"@str": 4})
    made = [
        (each["label"], each["roll"]["outcome"]["total"]) for each in (await records(table))[1:]
    ]
    assert made == [("Attack: Hit", 103), ("Attack: Damage", 5)]


async def test_a_target_shows_in_the_odds_and_on_the_card_and_a_comment_is_found(table, visit):
    page = await visit.seated(table.invite)
    await write(page, Dice_formula="2d6+1 >= 8")
    await expect(odds(page)).to_contain_text("58.3% chance of success")
    await roll(page, 2, Dice_formula="2d1+1 >= 8 # Jump the Chasm")
    await roll(page, 3, Dice_formula="2d1+8 >= 8")
    for seq, band, tone, by in ((2, "failure", "bad", 5), (3, "success", "good", 2)):
        await expect(entry(page, seq)).to_contain_text(f"a {band} by {by}")
        await expect(entry(page, seq).locator(".rs-result")).to_have_attribute("data-tone", tone)
    await page.get_by_label("Find").fill("chasm")
    await expect(entry(page, 3)).to_have_count(0)
    assert await listed(page) == [2]


async def test_a_call_and_an_answer_each_take_one_formula(table, visit):
    ana = await visit.seated(await table.seat("Ana"))
    await table.seat("Ben")
    gm = await visit.seated(table.invite)
    await press(gm, "Call for a roll")
    form = gm.get_by_role("dialog")
    await write(form, Dice_formula="1d20 + @wits # hit\n1d6")
    await press(form, "Call")
    await expect(form.get_by_role("alert")).to_have_text(
        "A call takes one formula, but this has 2 rolls."
    )
    await write(form, Dice_formula="3d6x5 + @wits")
    await form.get_by_role("button", name="times 5").click()
    await expect(form.get_by_label("Dice formula")).to_have_value("3d6 * 5 + @wits")
    await button(form, "Close").click()

    await call(gm, "Formula", seats=["Ana"])
    await press(prompts(ana), "Answer")
    form = ana.get_by_role("dialog")
    await write(form, Dice_formula="3#1d20")
    await press(form, "Roll")
    await expect(form.get_by_role("alert")).to_contain_text("An answer takes one formula")
    await finish(ana, Dice_formula="/gmroll 1d20")
    assert (await records(table))[-1]["visibility"] == "gm"
