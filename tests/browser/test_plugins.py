"""Game systems that no browser file has heard of, on the table page."""

import pytest
from playwright.async_api import expect

from tests.browser.acts import button, entry, latest, odds, pick_system, roll
from tests.browser.visits import Table
from tests.support.forge import payload
from tests.support.plugins import install_awkward
from tests.support.processes import ServerProcess

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture(scope="module")
def awkward_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    with ServerProcess(folder / "data", env=install_awkward(folder / "site")) as server:
        yield server


async def test_the_example_is_rolled_and_pushed_and_outlives_its_system(
    tmp_path, with_example, visit
):
    with ServerProcess(tmp_path / "data", env=with_example) as server:
        page = await visit.seated(server.gm)
        await pick_system(page, "Year Zero")
        await expect(odds(page)).to_contain_text("42.1% chance")
        await roll(page, 2, Skill=2, Gear=1)
        await expect(entry(page, 2)).to_contain_text("Year Zero · Base 3 · Skill 2 · Gear 1")
        await button(latest(page), "Push the roll").click()
        await expect(entry(page, 3)).to_contain_text("after a push")
        await expect(entry(page, 2)).to_contain_text("Continued in #3")
        await page.close()

    with ServerProcess(tmp_path / "data", port=server.port):
        page = await visit.seated(server.gm)
        await expect(entry(page, 2).locator(".rs-die")).to_have_count(6)
        await expect(entry(page, 2)).to_contain_text("Continued in #3")
        await expect(page.get_by_role("option", name="Year Zero")).to_have_count(0)
        await button(entry(page, 3), "Verify").click()
        await expect(page.locator(".rs-verdict")).to_contain_text("The dice hold")
        await expect(page.locator(".rs-verdict")).to_have_attribute("data-state", "unchecked")
        await page.close()


async def test_every_sort_of_field_has_a_control(awkward_site, visit):
    async with Table.made(awkward_site) as table:
        page = await visit.seated(table.invite)
        await pick_system(page, "Awkward")
        await roll(page, 2)
        await page.get_by_label("Help").uncheck()
        await page.get_by_label("Sharp").check()
        await page.get_by_role("combobox", name="Fault").select_option(label="Raises")
        await roll(page, 3, Label="<i>", Constructor=-2, Sizes="4, 8", Size=1, Modifiers="fog=-1")
        await expect(entry(page, 3)).to_contain_text("is void")
        checks = [payload(each)["roll"]["check"] for each in (await table.gm.ledger())[1:]]
    fields = {"fault": "raises", "label": "<i>", "constructor": -2, "help": False, "sizes": [4, 8]}
    fields |= {"edge": {"size": 1, "sharp": True}, "modifiers": [{"value": -1, "label": "fog"}]}
    assert checks == [{"kind": "test.awkward"}, {"kind": "test.awkward", **fields}]
