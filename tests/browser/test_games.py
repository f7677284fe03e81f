"""A game looks like itself, and a table offers the games that its GM picks."""

import pytest
from playwright.async_api import expect

from tests.browser.acts import (
    button,
    entry,
    latest,
    odds,
    open_seats,
    pick_system,
    press,
    records,
    roll,
    write,
)
from tests.browser.visits import Table
from tests.support.plugins import CARDS, install_themed
from tests.support.processes import ServerProcess

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]

BANDS = {"Miss": "bad", "Weak hit": "mixed", "Strong hit": "good"}


def offered(scope):
    return scope.get_by_role("combobox", name="Game system").get_by_role("option")


async def offer(gm, titles, dialect="Any"):
    await press(gm, "Game systems")
    form = gm.get_by_role("dialog")
    for tick in await form.locator(".rs-tick").all():
        await tick.get_by_role("checkbox").set_checked(await tick.text_content() in titles)
    await form.get_by_label("The usual dialect").select_option(label=dialect)
    await press(form, "Save")


async def test_faces_have_their_text_and_outcomes_their_bands(tmp_path, visit):
    with ServerProcess(tmp_path / "data", env=install_themed(tmp_path / "site")) as server:
        async with Table.made(server) as table:
            drew = (await table.gm.roll(CARDS))["detail"]["summary"]
            page = await visit.seated(table.invite)
            await expect(entry(page, 2).locator(".rs-die")).to_have_text(
                drew.rstrip(".").split()[1:]
            )

            await pick_system(page, "Iron")
            await expect(odds(page)).to_contain_text("Weak hit is likeliest, at 43.7%")
            await expect(odds(page).locator("dd")).to_have_text(["33.2%", "43.7%", "23.2%"])
            for name, tone in BANDS.items():
                await expect(odds(page).locator(f"[data-tone={tone}] dt")).to_have_text(name)
            await expect(odds(page).get_by_role("figure")).to_have_count(0)

            await roll(page, 3)
            outcome = (await records(table))[2]["roll"]["outcome"]
        name = list(BANDS)[sum(outcome["total"] > die for die in outcome["challenge"])]
        for scope in (entry(page, 3), latest(page)):
            await expect(scope.locator(f"[data-tone={BANDS[name]}] .rs-band")).to_have_text(name)
        await page.close()


async def test_a_gms_pick_of_systems_reaches_every_form_at_once(table, visit):
    gm, ana = await visit.seated(table.invite), await visit.seated(await table.seat("Ana"))
    await pick_system(ana, "Victory pool")
    await write(ana, What_for="Duel")
    await press(ana, "Save as a favourite")
    await open_seats(ana)
    await expect(button(ana, "Game systems")).to_have_count(0)

    await open_seats(gm)
    await offer(gm, [])
    await expect(gm.get_by_role("alert")).to_have_text("Pick at least one.")
    await press(gm, "Close")
    await offer(gm, ["Traveller", "Victory goal"])
    for page in (gm, ana):
        await expect(offered(page)).to_have_text(["Traveller", "Victory goal"])
        await expect(page.get_by_label("Dice formula")).to_be_hidden()
    await expect(button(ana, "Duel")).to_have_count(0)
    await press(gm, "Call for a roll")
    await expect(offered(gm.get_by_role("dialog"))).to_have_text(["Traveller", "Victory goal"])
    await press(gm, "Close")

    await offer(gm, ["Victory pool"])
    await expect(ana.get_by_role("combobox", name="Game system")).to_be_hidden()
    await expect(button(ana, "Duel")).to_be_visible()
    await press(ana, "Roll")
    await expect(latest(ana)).to_be_visible()
    assert (await records(table))[-1]["roll"]["check"]["kind"] == "victory-pool"


async def test_the_usual_dialect_reads_every_seats_formulas(table, visit):
    gm, ana = await visit.seated(table.invite), await visit.seated(await table.seat("Ana"))
    await write(ana, Dice_formula="1d20cs>1")
    await open_seats(gm)
    await offer(gm, ["Formula"], "Roll20")
    await expect(ana.get_by_label("Dialect").locator(":checked")).to_have_text("Usual (Roll20)")
    await expect(odds(ana)).to_contain_text("10.5 on average")
    await press(ana, "Roll")
    await expect(latest(ana)).to_be_visible()
    assert (await records(table))[-1]["roll"]["check"]["kind"] == "roll20"
    await press(gm, "Call for a roll")
    await expect(gm.get_by_role("dialog").get_by_label("Dialect")).to_have_value("roll20")
