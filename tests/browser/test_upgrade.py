"""A browser that an earlier release of the table page was used in."""

import pytest
from playwright.async_api import expect

from tests.browser.acts import (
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
from tests.support.stored import each_release, reopened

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
        await visit.close()


async def test_release_1_1s_draft_favourite_and_switch_are_kept(visit, tmp_path):
    async with reopened("1.1", "page.json", tmp_path) as stored:
        page = await returning(visit, stored)
        await expect(page.get_by_label("Have another seat cut")).not_to_be_checked()
        await expect(page.get_by_label("Character", exact=True)).to_have_value("Vash")
        await expect(system(page)).to_have_text("Victory goal")
        await expect(button(page, "Climb (Vash)")).to_be_visible()
        await visit.close()
