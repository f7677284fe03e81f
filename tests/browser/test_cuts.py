"""The cut, in the JavaScript client and on the table page."""

import asyncio
import shutil

import pytest
from playwright.async_api import expect

import rollseal
from rollseal import who_could_steer
from tests.browser.acts import (
    alert,
    button,
    entry,
    latest,
    listed,
    mark,
    pick,
    pick_system,
    roll,
    write,
)
from tests.browser.visits import Relay, changing, losing, until_cut
from tests.sdk.ledger.test_cuts import HONEST, KNOWN, cuts_of
from tests.support.cutters import cutting
from tests.support.forge import payload
from tests.support.processes import ServerProcess
from tests.support.wire import Wire

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]


async def test_both_languages_tell_a_known_ledger_alike(js):
    told = await js(
        """const { Ledger } = await import("./client/ledger.mjs");
        const { witness } = await import("./client/entries.mjs");
        const ledger = Object.assign(new Ledger(), { table: "t1" });
        const entries = [];
        for (const receipt of receipts) entries.push(await witness(ledger, key, { receipt }));
        return entries.map(({ record }) => [record, ledger.cutOf(record)])
          .filter(([record, cut]) => cut && record.type !== "reveal")
          .map(([record, cut]) => [rollseal.markOf(cut), rollseal.whoCouldSteer(record, cut)]);""",
        receipts=HONEST,
        key=KNOWN["key"],
    )
    assert told == [
        [str(cut), who_could_steer(rollseal.verify(HONEST[seq - 1], KNOWN["key"]), cut)]
        for seq, cut in cuts_of(HONEST, KNOWN["key"]).items()
        if seq != 12
    ]


async def test_a_gms_rolls_are_cut_and_a_player_has_a_switch(table, visit):
    gm = await visit.seated(table.invite, cut=None)
    await roll(gm, 3, Dice_formula="1d20")
    await expect(mark(gm, 3)).to_have_text("Not cut")
    ana = await visit.seated(await table.seat("Ana"), cut=None)
    seq = await table.cut_roll()
    await pick_system(gm, "Victory pool")
    await roll(gm, seq + 2, Skill=9)
    await latest(gm).locator(".rs-choices button").first.click()
    for page in (gm, ana):
        await expect(mark(page, seq + 4)).to_have_text("Cut by Ana")
    await expect(mark(ana, seq + 4)).to_have_attribute("data-tone", "good")
    await expect(mark(gm, seq + 4)).not_to_have_attribute("data-tone", "good")
    await button(entry(ana, seq + 4), "Verify").click()
    await expect(ana.locator("[data-section=steering]")).to_contain_text(
        "You cut this roll, so neither GM nor the host"
    )
    await expect(ana.locator("[data-section=steering]")).to_contain_text(
        f"The cut for entry {seq + 4} is yours."
    )
    await button(ana, "Close").click()

    await roll(ana, seq + 5, Dice_formula="1d6")
    await expect(mark(gm, seq + 5)).to_have_count(0)
    await ana.get_by_label("Have another seat cut").check()
    await ana.reload()
    await roll(ana, seq + 7, Dice_formula="1d6")
    await expect(mark(gm, seq + 7)).to_have_text("Cut by GM")
    assert seq + 6 not in await listed(ana)
    await expect(ana.locator(".rs-alert")).to_have_count(0)
    await pick(ana, "Seats")
    await expect(ana.get_by_role("list", name="Seats")).to_contain_text("Game master · connected")
    await gm.close()
    await table.gm.socket.close()
    await expect(ana.get_by_role("list", name="Seats")).to_contain_text("Game master · away")


async def test_a_sleeping_phone_and_an_unrolled_declaration_are_said(table, visit):
    asleep = await (await Wire.open(await table.seat("Ana"))).offer()
    page = await visit.seated(table.invite, cut=None)
    await roll(page, 4, Dice_formula="1d20")
    await expect(mark(page, 4)).to_have_text("Not cut")
    _, request = await table.gm.declared()
    await expect(entry(page, 5)).to_contain_text("GM began a roll, and has not made it.")
    await roll(page, 7)
    await expect(mark(page, 7)).to_contain_text("after 1 unrolled")
    await table.gm.ask("roll", **request)
    await expect(entry(page, 5)).to_have_count(0)
    await asleep.socket.close()


async def test_a_cut_that_was_not_the_one_sent_is_shown_loudly(table, visit):
    relay = Relay()
    page = await visit.seated(await table.seat("Ana"), relay=relay)
    await table.cut_roll()
    relay.request = changing("cut", value="0" * 32)
    seq = await table.cut_roll()
    for _ in range(2):
        await expect(alert(page, "forged_cut")).to_contain_text(f"#{seq} GM rolled")
        await expect(entry(page, seq).locator(".rs-cut[data-tone=bad]")).to_contain_text(
            "not the cut you sent"
        )
        await page.reload()
    await button(page, "Dismiss").click()
    await page.reload()
    await expect(entry(page, seq)).to_be_visible()
    await expect(page.locator(".rs-alert")).to_have_count(0)


async def test_a_cut_that_was_accepted_and_left_out_is_shown_loudly(table, visit):
    relay = Relay()
    page = await visit.seated(await table.seat("Ana"), relay=relay)
    await table.cut_roll()
    swapped = {"type": "watch", "after": 2**40}
    relay.request = lambda sent: swapped | {"id": sent["id"]} if sent["type"] == "cut" else sent
    _, request = await table.gm.declared()
    await table.gm.ask("roll", **request)
    await expect(alert(page, "false_lapse")).to_contain_text("has left out your cut")


@pytest.mark.parametrize("lost", ["declare", "declared", "roll", "rolled"])
async def test_a_reloaded_page_finishes_its_roll(table, visit, lost):
    async with rollseal.connect(table.invite) as gm, cutting(await table.seat("Ana"), roller=gm):
        relay = Relay()
        page = await visit.seated(table.invite, cut=None, relay=relay)
        relay.request = relay.reply = losing(lost)
        await write(page, Dice_formula="1d20", What_for="Once")
        await button(page, "Roll").click()
        async with asyncio.timeout(30):
            while not relay.sent("declare" if "declare" in lost else "roll"):
                await asyncio.sleep(0.02)
        await page.goto("about:blank")
        relay.reset()
        await page.go_back()
        await expect(page.locator(".rs-entries > li", has_text="Once")).to_contain_text(
            "Cut by Ana"
        )
        await expect(button(page, "Roll")).not_to_have_attribute("aria-busy", "true")
    assert [payload(each).get("label") for each in await table.gm.ledger()].count("Once") == 1


async def test_the_roller_takes_no_cut_without_a_cutter(table, relay):
    relay.reply = changing("declared", cut="0" * 32)
    rolling = """return faultOf(async () => (await connect(invite)).roll("1d20", { cut: true }));"""
    assert "the cut differs" in await relay.js(rolling, invite=table.invite)
    assert relay.sent("roll") == []


async def test_a_browser_that_was_shown_another_ledger_stops_cutting(tmp_path, visit):
    with ServerProcess(tmp_path / "data") as server:
        async with rollseal.connect(server.gm) as gm:
            invite = (await gm.create_seat("Ana")).invite
        page = await visit.seated(invite)
        async with rollseal.connect(server.gm) as gm:
            first = await until_cut(gm)
            server.stop()
            shutil.copytree(server.data, tmp_path / "before")
            await asyncio.to_thread(server.start)
            await until_cut(gm)
        await page.goto("about:blank")

    with ServerProcess(tmp_path / "before", port=server.port):
        async with rollseal.connect(server.gm) as gm:
            await asyncio.gather(*(gm.roll("1d20", cut=False) for _ in range(12)))
            await page.goto(invite)
            await expect(alert(page, "fork")).to_be_visible()
            await page.reload()
            await expect(alert(page, "fork")).to_contain_text("has stopped cutting")
            await expect(mark(page, first.seq)).to_have_text("Cut by Ana")
            await expect(mark(page, first.seq)).not_to_have_attribute("data-tone", "good")
            assert (await gm.roll("1d20", cut=True)).cut.state == "uncut"
            await button(page, "Dismiss, and cut again").click()
            await expect(mark(page, first.seq)).to_have_attribute("data-tone", "good")
            await until_cut(gm)
        await page.close()
    visit.forgive_outage()
