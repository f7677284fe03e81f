"""What can't be undone doesn't happen by accident: to a thumb, a held key or a reload."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.browser.acts import (
    PHONE,
    button,
    entry,
    expect_latest,
    latest,
    pick,
    pick_system,
    press,
    prompts,
    records,
    roll,
    write,
)
from tests.browser.visits import Relay, changing, losing
from tests.support.processes import ServerProcess

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]

# Both taps come from the page's own clock, so a busy machine can't stretch the gap between them.
DOUBLE_TAP = """async (target, gap) => {
  target.scrollIntoView({ block: "center" });
  const { x, y, width, height } = target.getBoundingClientRect();
  const at = { clientX: x + width / 2, clientY: y + height / 2, bubbles: true, cancelable: true };
  const under = () => document.elementFromPoint(at.clientX, at.clientY);
  under().dispatchEvent(new MouseEvent("click", at));
  await new Promise((resolve) => setTimeout(resolve, gap));
  under().dispatchEvent(new MouseEvent("click", at));
}"""


@pytest.mark.parametrize("gap", [120, 300])
async def test_a_double_tap_rolls_once_and_rerolls_once(table, visit, gap):
    page = await visit.seated(table.invite, viewport=PHONE)
    await pick_system(page, "Victory pool")
    await write(page, Skill=7)
    await button(page, "Roll").evaluate(DOUBLE_TAP, gap)
    await expect(latest(page)).to_contain_text("Rerolls left: 2")

    await page.keyboard.press("Shift")
    await latest(page).get_by_role("button", name="Reroll die 2").evaluate(DOUBLE_TAP, gap)
    await expect(latest(page)).to_contain_text("Rerolls left: 1")
    await press(latest(page), "Accept the result")
    await expect(entry(page, 4)).to_contain_text("Accept after #3")
    assert len(await records(table)) == 4


async def test_holding_enter_rolls_once(table, visit):
    page = await visit.seated(table.invite)
    await write(page, Dice_formula="1d20")
    await page.keyboard.down("Enter")
    await expect(entry(page, 2)).to_be_visible()
    for _ in range(8):
        await asyncio.sleep(0.1)
        await page.keyboard.down("Enter")
    await page.keyboard.up("Enter")
    await roll(page, 3, Dice_formula="1d4")
    assert [each["roll"]["check"]["formula"] for each in (await records(table))[1:]] == [
        "1d20",
        "1d4",
    ]


@pytest.mark.parametrize("width", [320, 1280])
async def test_choices_stay_put_while_others_roll(table, visit, width):
    page = await visit.seated(await table.seat("Ana"), viewport=PHONE | {"width": width})
    await pick_system(page, "Victory pool")
    await roll(page, 3, Skill=7)
    await button(page, "Accept the result").scroll_into_view_if_needed()
    before = await button(page, "Accept the result").bounding_box()
    await table.gm.roll()
    await expect(entry(page, 4)).to_be_attached()
    assert await button(page, "Accept the result").bounding_box() == pytest.approx(before, abs=1)


async def test_a_waiting_choice_and_new_rolls_are_told_from_elsewhere(table, visit):
    page = await visit.seated(await table.seat("Ana"))
    await pick_system(page, "Victory pool")
    await roll(page, 3, Skill=7)
    await roll(page, 4)
    await expect(prompts(page)).to_contain_text("You have a choice to make in #3")
    await press(prompts(page), "Show")
    await expect_latest(page, 3)
    await press(latest(page), "Accept the result")
    await expect_latest(page, 5)

    await pick(page, "Seats")
    await table.gm.roll()
    await expect(page.locator(".rs-news")).to_have_text("1")
    await expect(prompts(page)).to_contain_text("in #4")
    await page.get_by_role("radio", name="Rolls").check()
    await expect(page.locator(".rs-news")).to_be_empty()
    await press(entry(page, 4), "Make your choice")
    await expect_latest(page, 4)
    await expect(prompts(page)).to_be_hidden()


async def test_a_reload_keeps_the_form_and_who_sees_it_but_no_used_label(table, visit):
    page = await visit.seated(table.invite)
    await pick_system(page, "Victory goal")
    await pick(page, "GMs only")
    await roll(page, 2, Skill=8, What_for="Ambush")
    await expect(page.get_by_label("What for")).to_be_empty()
    await page.reload()
    await roll(page, 3)
    await expect(entry(page, 3)).to_contain_text("Secret")
    await expect(entry(page, 3)).to_contain_text("Skill 8")
    await expect(entry(page, 3)).not_to_contain_text("Ambush")


async def test_the_last_of_a_name_and_a_number_wins(table, visit):
    page = await visit.seated(table.invite)
    difficulty = page.get_by_role("combobox", name="Difficulty")
    await pick_system(page, "Victory pool")
    await write(page, Or_a_number=12)
    await difficulty.select_option("heroic")
    await roll(page, 2)
    await roll(page, 3, Or_a_number=12)
    await expect(difficulty).to_have_value("")
    checks = [each["roll"]["check"] for each in (await records(table))[1:]]
    assert [each["difficulty"] for each in checks] == ["heroic", 12]


async def test_leaving_with_a_roll_under_way_asks_first(table, visit):
    relay = Relay()
    relay.request = losing("roll")
    page = await visit.seated(table.invite, relay=relay)
    await write(page, Dice_formula="1d20")
    await press(page, "Roll")
    await press(page, "Leave")
    await expect(page.get_by_role("dialog")).to_contain_text("has not answered")
    await press(page, "Cancel")
    await expect(button(page, "Leave")).to_be_focused()

    await press(page, "Leave")
    await press(page.get_by_role("dialog"), "Leave")
    relay.reset()
    await press(page, "Sit down")
    await expect(entry(page, 2)).to_contain_text("1d20")


@pytest.mark.parametrize("how", ["reload", "Leave"])
async def test_a_roll_made_while_the_server_is_down_is_not_lost(tmp_path, visit, how):
    with ServerProcess(tmp_path / "data") as server:
        page = await visit.seated(server.gm)
        await roll(page, 2, Dice_formula="1d4")
        server.kill()
        await expect(page.locator("#connection")).to_contain_text("Connection lost")
        await write(page, Dice_formula="1d20", What_for="In the dark")
        await press(page, "Roll")
        await expect(page.get_by_text("Waiting for the server")).to_be_visible()
        if how == "Leave":
            await press(page, "Leave")
            await press(page.get_by_role("dialog"), "Leave")
        else:
            await page.goto("about:blank")
        await asyncio.to_thread(server.start)
        await (press(page, "Sit down") if how == "Leave" else page.goto(server.url))
        await expect(entry(page, 3)).to_contain_text("In the dark")
        await roll(page, 4, Dice_formula="1d6")
        await expect(entry(page, 4)).to_contain_text("1d6")
        await page.close()
    visit.forgive_outage()


async def test_a_reload_during_a_series_says_how_far_it_got(table, visit):
    relay, stuck = Relay(), asyncio.Event()

    def only_two_rolls(message):
        if len(relay.sent("roll")) <= 2:
            return message
        return stuck.set()

    relay.request = only_two_rolls
    page = await visit.seated(table.invite, relay=relay)
    await write(page, Dice_formula="1d20", Times=20)
    await press(page, "Roll")
    await stuck.wait()
    relay.reset()
    await page.reload()
    await expect(page.get_by_text("3 of 20 made. Press Roll for the other 17.")).to_be_visible()
    await roll(page, 21)
    assert len(await records(table)) == 21
    await expect(page.get_by_label("Times")).to_have_value("1")


async def test_a_message_that_a_reload_cut_short_goes_on_where_it_stopped(table, visit):
    relay, stuck = Relay(), asyncio.Event()
    relay.request = lambda message: message if len(relay.sent("roll")) < 2 else stuck.set()
    page = await visit.seated(table.invite, relay=relay)
    await write(page, Dice_formula="1d4; 1d6; 1d8", Times=2)
    await press(page, "Roll")
    await stuck.wait()
    relay.reset()
    await page.reload()
    await expect(page.get_by_text("2 of 6 made. Press Roll for the other 4.")).to_be_visible()
    await roll(page, 7)
    made = [each["roll"]["check"]["formula"] for each in (await records(table))[1:]]
    assert made == ["1d4", "1d6", "1d8"] * 2


async def test_a_roll_that_the_server_throws_away_raises_an_alarm(table, visit):
    relay = Relay()
    relay.request = changing("roll", ticket=f"{'0' * 32}.{'0' * 64}")
    page = await visit.seated(table.invite, relay=relay)
    await write(page, Dice_formula="1d20")
    await press(page, "Roll")
    await expect(page.locator("[data-sort=veto]")).to_contain_text("has refused your roll")
    assert len(relay.sent("roll")) == 1


async def test_a_die_goes_before_the_comment(table, visit):
    page = await visit.seated(table.invite)
    for typed, after in {
        "2d6 # fire": "3d6 # fire",
        "1d8[a # b]": "1d8[a # b] + 1d6",
        "1d8 + 2 to hit": "1d8 + 2 + 1d6 to hit",
        "1d20 # hit\n/gmroll Damage: 1d6": "1d20 # hit\n/gmroll Damage: 2d6",
        "1d20; 6#3d6 // each": "1d20; 6#4d6 // each",
    }.items():
        await write(page, Dice_formula=typed)
        await press(page, "Add a d6")
        await expect(page.get_by_label("Dice formula")).to_have_value(after)
