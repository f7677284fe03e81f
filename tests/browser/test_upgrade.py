"""A browser that an earlier release of the table page was used in."""

import asyncio
import json
from functools import partial

import pytest
from playwright.async_api import expect

import rollseal
from tests.browser.acts import (
    alert,
    another_tab,
    button,
    expect_seated,
    latest,
    listed,
    my_link,
    pick_system,
    press,
    roll,
    system,
    top,
)
from tests.browser.visits import Relay
from tests.foundry.world import ANA
from tests.support import ROOT
from tests.support.stored import each_release_with, reopened
from tests.support.wire import Wire

pytestmark = pytest.mark.asyncio(loop_scope="session")

RESTORE = """(stored) => {
  Object.assign(localStorage, stored.localStorage);
  Object.assign(sessionStorage, stored.sessionStorage);
}"""


async def restored(visit, stored, **options):
    page = await visit(f"{stored['url']}healthz", **options)
    await page.evaluate(RESTORE, stored)
    await page.goto(stored["url"])
    return page


async def returning(visit, stored):
    page = await restored(visit, stored)
    await expect_seated(page, "GM")
    await expect(top(page)).to_contain_text("Victory goal")
    return page


@each_release_with("page.json")
async def test_an_open_tab_keeps_its_seat_and_a_new_one_is_offered_it(release, visit, tmp_path):
    async with reopened(release, "page.json", tmp_path) as stored:
        page = await returning(visit, stored)
        tab = await another_tab(page, stored["url"])
        await page.close()
        await press(tab, "Sit down")
        await expect_seated(tab, "GM")
        await tab.get_by_label("Have another seat cut").uncheck()
        await pick_system(tab, "Formula")
        await roll(tab, (await listed(tab))[0] + 1, Dice_formula="1d20")
        await expect(tab.locator(".rs-alert")).to_have_count(0)
        await visit.close()


@pytest.mark.parametrize("release", ["1.1", "2.0"])
async def test_a_draft_a_favourite_and_a_switch_are_kept(release, visit, tmp_path):
    async with reopened(release, "page.json", tmp_path) as stored:
        page = await returning(visit, stored)
        await expect(page.get_by_label("Have another seat cut")).not_to_be_checked()
        await expect(page.get_by_label("Character", exact=True)).to_have_value("Vash")
        await expect(system(page)).to_have_text("Victory goal")
        await expect(button(page, "Climb (Vash)")).to_be_visible()
        await visit.close()


@pytest.mark.slow
async def test_reloads_while_characters_are_brought_over_lose_and_double_nothing(visit, tmp_path):
    relay, lost = Relay(), asyncio.Queue()

    def lose_the_reply_to_save(number, message):
        saves = [each["id"] for each in relay.requests if each["type"] == "save_character"]
        return lost.put_nowait(message) if message.get("id") in saves[number:] else message

    async with reopened("1.1", "page.json", tmp_path) as stored:
        relay.reply = partial(lose_the_reply_to_save, 0)
        page = await restored(visit, stored, relay=relay)
        for next_reply in (partial(lose_the_reply_to_save, 1), lambda message: message):
            await asyncio.wait_for(lost.get(), 30)
            await page.goto(f"{stored['url']}healthz")
            relay.requests, relay.reply = [], next_reply
            await page.goto(stored["url"])
        await expect(button(page, "Climb (Vash)")).to_be_visible()
        async with rollseal.connect(await my_link(page)) as gm:
            [vash] = await gm.characters()
        assert list(vash.favourites) == ["Climb"]
        assert vash.numbers == {"victory-goal": {"characteristic": "7", "skill": "4"}}
        await visit.close()


@each_release_with("player.json")
async def test_a_roll_under_way_is_finished_once_and_the_players_secret_is_kept(
    release, visit, tmp_path
):
    async with reopened(release, "player.json", tmp_path) as stored:
        page = await restored(visit, stored)
        await expect_seated(page, "Ana")
        await expect(latest(page)).to_contain_text("1d777")
        await expect(page.get_by_text("1 of 2 made")).to_be_visible()
        assert await my_link(page) == stored["my_link"]
        await expect(page.locator(".rs-alert")).to_have_count(0)
        async with rollseal.connect(stored["my_link"]) as ana:
            await ana.catch_up()
            assert ana.alarms == ()
            rolled = [each.roll.check.formula async for each in ana.history() if each.roll]
        assert rolled.count("1d777") == 1
        await visit.close()


async def test_a_player_of_release_1_1_is_alarmed_only_by_what_is_new(visit, tmp_path):
    # That release's page and module stored the same for a player, and only the module had one.
    world = json.loads((ROOT / "tests/released/1.1/browsers/foundry.json").read_text("utf-8"))
    items = world["localStorage"][ANA]
    [token] = [value for name, value in items.items() if ANA in name]
    async with reopened("1.1", "page.json", tmp_path) as stored:
        invite = f"{stored['url']}#token={token}&key={world['settings']['rollseal.table']['key']}"
        page = await visit(f"{stored['url']}healthz")
        await page.evaluate(RESTORE, {"localStorage": items, "sessionStorage": {}})
        await page.goto(invite)
        await expect(top(page)).to_be_visible()
        thief = await Wire.open(invite)
        await roll(page, thief.welcome["head"]["seq"] + 1, Dice_formula="1d20")
        await page.reload()
        await expect(top(page)).to_contain_text("1d20")
        await expect(page.locator(".rs-alert")).to_have_count(0)
        await thief.roll()
        await expect(alert(page, "not_yours").locator("li")).to_have_count(1)
        await visit.close()
