"""A game system that the module has never heard of."""

import pytest
from playwright.async_api import expect

from tests.foundry.browsers import press
from tests.support.plugins import YEAR_ZERO
from tests.support.processes import ServerProcess

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_the_example_is_rolled_and_pushed_and_outlives_its_system(
    foundry, tmp_path, with_example
):
    async with foundry.world() as world:
        with ServerProcess(tmp_path / "data", env=with_example) as server:
            [gm] = await world.seat(server.gm)
            await gm.say("/rollseal example.year-zero base=3 skill=2 gear=1")
            await gm.page.get_by_role("button", name="Push the roll").click()
            await expect(gm.page.locator(".rs-card")).to_contain_text("after a push")
            [message] = world.messages
            await gm.sees(message, "verified")

            await gm.say("/rollseal")
            await gm.menu("Game system").select_option(label="Year Zero")
            for name in ("base", "skill", "gear"):
                await gm.window.get_by_label(name).filter(visible=True).fill(str(YEAR_ZERO[name]))
            await expect(gm.window).to_contain_text("66.5% chance of success")
            await press(gm.window.get_by_role("button", name="Roll", exact=True))
            await expect(gm.page.locator(".rs-card")).to_have_count(2)
            assert [each["check"] for each in gm.requests("roll")] == [YEAR_ZERO] * 2

        with ServerProcess(tmp_path / "data", port=server.port):
            await gm.load()
            await gm.sees(message, "unchecked")
            await expect(gm.message(message).locator(".rs-die").first).to_be_visible()
