"""A turn feels like dice: it is all under a thumb, and nothing that others do is missed."""

import pytest
from playwright.async_api import expect

import rollseal
from tests.browser.acts import (
    MARKUP,
    PHONE,
    answer,
    button,
    card,
    entry,
    expect_latest,
    focused_seq,
    latest,
    listed,
    odds,
    pick,
    pick_system,
    press,
    prompts,
    records,
    roll,
    stop_the_clock,
    top,
    write,
)

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]

BY_TOUCH = {"viewport": PHONE, "has_touch": True, "is_mobile": True}
IS_UNCOVERED = """(element) => {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [top + 2, top + height - 2].every((y) =>
    element.contains(document.elementFromPoint(left + width / 2, y)));
}"""
NOTE_TUMBLES = """() => {
  window.tumbled = [];
  addEventListener("animationstart", ({ target }) => tumbled.push(target.ariaLabel));
}"""
POOL = {"kind": "victory-pool", "characteristic": 5, "skill": 7, "difficulty": 20}


async def tap(target):
    """Where it is now. Playwright's own tap would scroll to it."""
    await expect(target).to_be_visible()
    assert await target.evaluate(IS_UNCOVERED), target
    box = await target.bounding_box()
    await target.page.keyboard.press("Shift")
    await target.page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


async def checks(table):
    return [each["roll"]["check"] for each in await records(table) if "roll" in each]


async def test_turns_with_dice_need_no_scrolling_and_roll_stays_put(table, visit):
    page = await visit.seated(await table.seat("Ana"), **BY_TOUCH)
    place = await button(page, "Roll").bounding_box()
    turns = {3: ["Add a d20", "Adv (advantage)", "Add 1"], 4: ["Clear", "Add a d6", "Subtract 1"]}
    for seq, keys in turns.items():
        for name in (*keys, "Roll"):
            await tap(button(page, name))
        total = latest(page).locator(".rs-total")
        await expect(latest(page).locator("rollseal-roll")).to_have_js_property("entry.seq", seq)
        assert await total.evaluate(IS_UNCOVERED)
        assert await button(page, "Roll").bounding_box() == place
    assert [each["formula"] for each in await checks(table)] == ["2d20kh1 + 1", "1d6 - 1"]
    assert await page.evaluate("scrollY") == 0


@pytest.mark.parametrize("screen", [BY_TOUCH, {"has_touch": True}], ids=["phone", "laptop"])
async def test_a_turn_with_choices_needs_no_scrolling_and_roll_stays_put(table, visit, screen):
    page = await visit.seated(await table.seat("Ana"), **screen)
    place = await button(page, "Roll").bounding_box()
    await pick_system(page, "Victory pool")
    await write(page, Skill=7)
    await tap(button(page, "Roll"))
    await expect(latest(page)).to_contain_text("Rerolls left: 2")
    for each in await latest(page).locator(".rs-total, .rs-die, .rs-choices button").all():
        assert await each.evaluate(IS_UNCOVERED), await each.text_content()
    await tap(latest(page).get_by_role("button", name="Reroll die 2"))
    await expect(latest(page)).to_contain_text("Rerolls left: 1")
    await tap(button(page, "Accept the result"))
    await expect_latest(page, 5)
    assert await button(page, "Roll").bounding_box() == place
    await tap(button(page, "Put the result away"))
    await expect(latest(page)).to_be_hidden()
    await expect(button(page, "Roll")).to_be_focused()
    assert await page.evaluate("scrollY") == 0


async def test_a_call_is_answered_with_no_scrolling(table, visit):
    page = await visit.seated(await table.seat("Ana"), **BY_TOUCH)
    seats = [each["id"] for each in (await table.gm.ask("seats"))["seats"]]
    await table.gm.ask("call", seats=seats, check={"kind": "formula"})
    await tap(button(prompts(page), "Answer"))
    for name in ("Add a d20", "Roll"):
        await tap(button(page.get_by_role("dialog"), name))
    await expect(latest(page)).to_contain_text("Answers #3")
    assert await focused_seq(page) == len(await records(table))


async def test_a_prompt_that_is_put_off_leaves_the_focus_on_roll(table, visit):
    page = await visit.seated(table.invite)
    await table.gm.ask("call", seats=[table.gm.welcome["seat"]["id"]], check={"kind": "formula"})
    await press(prompts(page), "Later")
    await expect(prompts(page)).to_be_hidden()
    await expect(button(page, "Roll")).to_be_focused()


async def test_the_keys_show_an_edge_and_refuse_dice_that_take_none(table, visit):
    page = await visit.seated(table.invite)
    await write(page, Dice_formula="2d20kl + 3")
    await expect(button(page, "Dis (disadvantage)")).to_have_attribute("aria-pressed", "true")
    await press(page, "Adv (advantage)")
    await expect(page.get_by_role("button", pressed=True)).to_have_text("Adv")
    await expect(odds(page)).to_contain_text("16.8")
    await write(page, Dice_formula="3d6x")
    await expect(button(page, "Adv (advantage)")).to_be_disabled()


async def test_one_more_or_less_leaves_a_modifier_with_a_reason_alone(table, visit):
    page = await visit.seated(table.invite)
    await pick_system(page, "Victory goal")
    box = page.get_by_label("Modifiers").filter(visible=True)
    await write(page, Modifiers="-2 smoke")
    for name, after in [
        ("Add 1", "-2 smoke, +1"),
        ("Subtract 1", "-2 smoke"),
        ("Subtract 1", "-2 smoke, -1"),
        ("Subtract 1", "-2 smoke, -2"),
    ]:
        await press(page, name)
        await expect(box).to_have_value(after)
    await expect(odds(page)).to_contain_text("30.0% chance of success")
    await roll(page, 2)
    assert (await checks(table))[0]["modifiers"] == [{"value": -2, "label": "smoke"}, -2]


async def test_roll_again_repeats_ones_own_roll_as_secretly_as_before(site, table, visit):
    page = await visit.seated(await table.seat("Ana"))
    await pick(page, "GM and me")
    await write(page, Dice_formula="1d20 + @wits", What_for="Sneak", Character="Vash")
    await roll(page, 3, **{"@wits": 2})
    await pick(page, "Everyone")
    await write(page, Dice_formula="1d4", Character="Julia")
    await press(entry(page, 3), "Roll again")
    await expect_latest(page, 4)
    assert all("~" in receipt for receipt in (await table.gm.ledger())[2:])
    first, second = [rollseal.verify(each, site.key) for each in (await table.gm.ledger())[2:]]
    assert (second.label, second.actor, second.visibility) == ("Sneak", "Vash", "gm")
    assert second.roll.check == first.roll.check
    await expect(page.get_by_label("Dice formula")).to_have_value("1d4")

    await table.gm.roll()
    await expect(button(entry(page, 5), "Verify")).to_be_visible()
    await expect(button(entry(page, 5), "Roll again")).to_have_count(0)


async def test_roll_again_signs_only_the_points_that_are_left(table, visit):
    page = await visit.seated(invite := await table.seat("Ana"))
    await pick_system(page, "Victory pool")
    await page.get_by_text("More options").filter(visible=True).click()
    await roll(page, 3, Wyrd_left=5, Extra_dice=2, Character="Erian")
    await press(entry(page, 3), "Roll again")
    await expect_latest(page, 4)
    await expect(page.get_by_label("Wyrd left")).to_have_value("1")
    await press(entry(page, 3), "Roll again")
    await expect(page.locator(".rs-toast")).to_contain_text("Wyrd")

    elsewhere = await visit.seated(invite)
    await press(entry(elsewhere, 3), "Roll again")
    await expect(elsewhere.locator(".rs-toast")).to_contain_text("Wyrd")
    assert [each["wyrd"] for each in await checks(table)] == [5, 3]


async def test_points_that_another_device_spent_long_ago_come_off(site, table, visit):
    page = await visit.seated(table.invite)
    await pick_system(page, "Victory pool")
    await page.get_by_text("More options").filter(visible=True).click()
    await roll(page, 2, Wyrd_left=5, Extra_dice=2, Character="Erian")
    await page.goto(f"{site.url}healthz")
    await table.gm.roll((await checks(table))[0] | {"wyrd": 3}, actor="Erian")
    for _ in range(40):
        await table.gm.roll()
    await page.goto(site.url)
    await expect(page.get_by_label("Wyrd left")).to_have_value("1")


async def test_an_answer_and_a_follow_up_are_not_rolled_again(table, visit):
    page = await visit.seated(table.invite)
    await pick_system(page, "Victory pool")
    await roll(page, 2, Modifiers="+20")
    damage = await answer(latest(page), "Damage", Weapon=6)
    seats = [table.gm.welcome["seat"]["id"]]
    await table.gm.ask("call", seats=seats, check={"kind": "formula", "formula": "1d6"})
    for seq in (damage, await answer(prompts(page))):
        await expect(button(entry(page, seq), "Verify")).to_be_visible()
        await expect(button(entry(page, seq), "Roll again")).to_have_count(0)


@pytest.mark.parametrize(("motion", "cards"), [("no-preference", 2), ("reduce", 0)])
async def test_only_new_dice_tumble_and_none_for_less_motion(site, table, visit, motion, cards):
    await table.gm.roll("1d8")
    page = await visit(site.url, reduced_motion=motion)
    await page.evaluate(NOTE_TUMBLES)
    await page.goto(table.invite)
    await page.get_by_label("Have another seat cut").uncheck()
    await roll(page, 3, Dice_formula="1d6")
    await page.evaluate("Promise.allSettled(document.getAnimations().map((each) => each.finished))")
    await page.evaluate("new Promise(requestAnimationFrame)")
    total = (await records(table))[2]["roll"]["outcome"]["total"]
    assert [each for each in await page.evaluate("tumbled") if each] == [f"d6: {total}"] * cards


async def test_a_natural_20_or_1_stands_out_unless_it_is_dropped(table, visit):
    for _ in range(20):
        rolled = (await table.gm.roll("200d20 + 200d20kh0 + 20d6"))["record"]
        if {1, 20} <= {face for _, face in rolled["roll"]["steps"][0]["dice"][:200]}:
            break
    page = await visit.seated(table.invite)
    for _ in range(2):
        await top(page).get_by_role("button", name="176 more").first.click()
    colours = (
        await top(page)
        .locator(".rs-die")
        .evaluate_all("all => all.map((die) => [die.ariaLabel, getComputedStyle(die).color])")
    )
    plain = colours[-1][1]
    assert {label for label, colour in colours if colour != plain} == {"d20: 1", "d20: 20"}


@pytest.mark.parametrize("busy_with", ["a choice", "a search", "another tab"])
@pytest.mark.parametrize("width", [320, 1280])
async def test_another_seats_roll_is_noticed(table, visit, busy_with, width):
    page = await visit.seated(await table.seat("Ana"), viewport=PHONE | {"width": width})
    if busy_with == "a choice":
        await pick_system(page, "Victory pool")
        await roll(page, 3, Skill=7)
    elif busy_with == "a search":
        await write(page, Find="nothing")
        await expect(page.get_by_text("No roll matches.")).to_be_visible()
    else:
        await pick(page, "Ledger")
    await stop_the_clock(page)
    await table.gm.roll("1d20", label=MARKUP)
    is_in_the_log = (busy_with, width) == ("a choice", 1280)
    told = top(page).locator("h3") if is_in_the_log else page.locator(".rs-toast")
    await expect(told).to_contain_text(MARKUP)
    await expect(told).to_be_in_viewport(ratio=1)
    await expect(page.locator("img[src=x]")).to_have_count(0)


async def test_back_to_the_newest_takes_the_focus_there(table, visit):
    for _ in range(6):
        await table.gm.roll()
    page = await visit.seated(table.invite)
    await write(page, Find="#1")
    await button(page, "Back to the newest").press("Enter")
    await expect(card(page, 7)).to_be_focused()


async def test_an_open_choice_is_back_after_a_reload(table, visit):
    await table.gm.roll(POOL)
    await table.gm.ask("create_seat", name="Ana", role="player")
    page = await visit.seated(table.invite)
    await expect(button(latest(page), "Accept the result")).to_be_visible()
    assert await listed(page) == [3, 2, 1]
