"""A browser that an earlier release of the table page was used in."""

import json

import pytest
from playwright.async_api import expect

from tests.browser.acts import (
    alert,
    another_tab,
    button,
    expect_seated,
    listed,
    pick_system,
    press,
    roll,
    system,
    top,
)
from tests.foundry.world import ANA
from tests.support import ROOT
from tests.support.stored import each_release, reopened
from tests.support.wire import Wire

pytestmark = pytest.mark.asyncio(loop_scope="session")

RESTORE = """(stored) => {
  Object.assign(localStorage, stored.localStorage);
  Object.assign(sessionStorage, stored.sessionStorage);
}"""


async def returning(visit, stored):
    page = await visit(f"{stored['url']}healthz")
    await page.evaluate(RESTORE, stored)
    await page.goto(stored["url"])
    await expect_seated(page, "GM")
    await expect(top(page)).to_contain_text("Victory goal")
    return page


@each_release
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


async def test_release_1_1s_draft_favourite_and_switch_are_kept(visit, tmp_path):
    async with reopened("1.1", "page.json", tmp_path) as stored:
        page = await returning(visit, stored)
        await expect(page.get_by_label("Have another seat cut")).not_to_be_checked()
        await expect(page.get_by_label("Character", exact=True)).to_have_value("Vash")
        await expect(system(page)).to_have_text("Victory goal")
        await expect(button(page, "Climb (Vash)")).to_be_visible()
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
