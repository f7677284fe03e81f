"""Dialects and repeats, on the table page."""

import pytest
from playwright.async_api import expect

from tests.browser.acts import button, entry, odds, write
from tests.support.forge import payload

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def rolls_at(table):
    return [payload(receipt)["roll"] for receipt in (await table.gm.ledger())[1:]]


async def test_the_page_remembers_the_dialect_and_repeats_a_roll(table, visit):
    page = await visit.seated(table.invite)
    await page.get_by_label("Dialect").select_option(label="Roll20")
    await page.reload()
    await write(page, Dice_formula="1d20cs>1+7", Times=21)
    await expect(odds(page)).to_contain_text("17.5 on average")
    await button(page, "Roll").click()
    await expect(page.get_by_role("alert")).to_have_text("Times must be from 1 to 20.")
    await write(page, Times=3)
    await button(page, "Roll").click()
    await expect(entry(page, 4)).to_contain_text("in Roll20's dialect")
    await expect(entry(page, 4).get_by_role("img", name="critical")).to_be_visible()
    assert [roll["check"]["kind"] for roll in await rolls_at(table)] == ["roll20"] * 3
