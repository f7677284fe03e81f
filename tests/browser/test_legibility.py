"""The page can be understood: on a small phone, by keyboard, and through a screen reader."""

import re

import pytest
from playwright.async_api import expect

from tests.browser.acts import (
    PHONE,
    button,
    card,
    entry,
    odds,
    pick_system,
    press,
    roll,
    stop_the_clock,
    toggle_options,
    write,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")

LINES = """(element) => {
  const range = document.createRange();
  range.selectNodeContents(element);
  return new Set([...range.getClientRects()].map(({ top }) => top)).size;
}"""


async def test_a_fault_is_shown_at_its_field_in_the_forms_words(table, visit):
    async def expect_complaint(box, words):
        await press(page, "Roll")
        await expect(page.get_by_role("alert")).to_contain_text(words)
        await expect(page.get_by_role("alert")).to_be_in_viewport(ratio=0.9)
        assert (await page.get_by_role("alert").bounding_box())["width"] > 250
        await expect(box).to_have_attribute("aria-invalid", "true")
        await expect(box).to_be_focused()

    page = await visit.seated(table.invite, viewport=PHONE)
    await write(page, Dice_formula="1d6 + " * 30 + "*")
    await expect_complaint(page.get_by_label("Dice formula"), "Expected")
    await expect(page.get_by_role("alert").locator("mark")).to_be_in_viewport()
    await write(page, Dice_formula="  1d6[😀] + * 2")
    await expect_complaint(page.get_by_label("Dice formula"), re.compile("^Expected"))
    await expect(page.get_by_role("alert").locator("mark")).to_have_text("*")

    await pick_system(page, "Traveller")
    group = page.get_by_role("group", name="Characteristic")
    await group.get_by_role("spinbutton").first.fill("7")
    words = 'Fill in "Required", or leave all of Characteristic blank.'
    await expect_complaint(group.get_by_label("Required"), words)
    await group.get_by_label("Required").fill("7")
    await write(page, Required=1, Modifiers="smoke")
    words = "Each of the modifiers must be a whole number from -20 to 20."
    await expect_complaint(page.get_by_label("Modifiers").filter(visible=True), words)


async def test_a_choice_that_comes_too_late_says_so(table, visit):
    page = await visit.seated(table.invite)
    await pick_system(page, "Victory pool")
    await roll(page, 2, Skill=7)
    stale = await button(page, "Accept the result").element_handle()
    await table.gm.ask("close", seq=2)
    await expect(entry(page, 2)).to_contain_text("Closed in #3")
    await page.keyboard.press("Shift")
    await stale.evaluate("(button) => button.click()")
    await expect(page.locator(".rs-toast")).to_have_text("Too late: this roll was closed, in #3.")


async def test_cards_use_the_forms_words_and_show_dropped_dice(table, visit):
    goal = {
        "kind": "victory-goal",
        "characteristic": 5,
        "skill": 5,
        "modifiers": ["demanding", "piece-of-cake"],
    }
    pool = {"kind": "victory-pool", "characteristic": 5, "skill": 5, "auto": True}
    traveller = {"kind": "traveller-pool", "skill": {"level": None, "required": 1}}
    for check in (goal, pool | {"difficulty": "heroic"}, traveller, "{1d8, 1d6}kh"):
        await table.gm.roll(check)
    page = await visit.seated(table.invite)
    await expect(entry(page, 2)).to_contain_text("Demanding −4, Piece of cake +6")
    await expect(entry(page, 3)).to_contain_text("Difficulty Heroic 40 · Choose for me")
    await expect(entry(page, 4)).to_contain_text("Skill level: Untrained")
    await expect(entry(page, 4)).to_contain_text("net modifier")
    members = entry(page, 5).get_by_role("img", name=re.compile("^d[68].*dropped"))
    await expect(members).to_have_count(1)


async def test_nothing_is_cramped_on_a_small_phone(table, visit):
    page = await visit.seated(table.invite, viewport=PHONE, has_touch=True, is_mobile=True)
    assert (await button(page, "Add a d6").bounding_box())["width"] >= 44
    await pick_system(page, "Traveller")
    await odds(page).locator("summary").click()
    chances = page.locator(".rs-bands dd")
    await expect(chances.first).to_be_visible()
    assert {await each.evaluate(LINES) for each in await chances.all()} == {1}
    await toggle_options(page)
    overflows = "(tabs) => tabs.filter((tab) => tab.scrollWidth > tab.clientWidth).length"
    assert await page.locator(".rs-switcher span").evaluate_all(overflows) == 0
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


async def test_an_odds_bar_is_read_by_a_tap_and_by_the_keyboard(table, visit):
    page = await visit.seated(table.invite, has_touch=True)
    await write(page, Dice_formula="1d4")
    await odds(page).locator(".rs-bar").nth(2).tap()
    await expect(odds(page).locator("figcaption")).to_have_text("3: 25.0%; 3 or more: 50.0%")
    await odds(page).get_by_role("slider").press("ArrowRight")
    await expect(odds(page).locator("figcaption")).to_have_text("2: 25.0%; 2 or more: 75.0%")


async def test_the_keyboard_keeps_its_place_and_skips_to_older_entries(table, visit):
    for _ in range(35):
        await table.gm.roll()
    page = await visit.seated(table.invite)
    await press(entry(page, 36), "Verify")
    await page.keyboard.press("Escape")
    await expect(button(entry(page, 36), "Verify")).to_be_focused()
    await page.get_by_label("Find").focus()
    for key in ("Tab", "Enter", "Enter"):
        await page.keyboard.press(key)
    await expect(card(page, 6)).to_be_focused()


async def test_a_roll_that_the_form_hides_on_a_phone_shows_for_a_moment(table, visit):
    phone = await visit.seated(await table.seat("Ana"), viewport=PHONE)
    laptop = await visit.seated(await table.seat("Ben"))
    await phone.evaluate("scrollTo(0, 0)")
    for page in (phone, laptop):
        await stop_the_clock(page)
    await table.gm.roll("7", label="Ambush")
    await expect(phone.locator(".rs-toast")).to_contain_text("Ambush")
    await expect(laptop.locator(".rs-announcer")).to_contain_text("Ambush")
    await expect(laptop.locator(".rs-toast")).to_be_empty()
