"""The cut, in the JavaScript client and on the table page."""

import asyncio
import shutil

import pytest
from playwright.async_api import expect

import rollseal
from rollseal.ledger.cuts import who_could_steer
from tests.browser.acts import button, entry, latest, listed, pick, pick_system, roll, write
from tests.browser.visits import Relay, changing, losing
from tests.sdk.ledger.test_cuts import HONEST, KNOWN, cuts_of
from tests.support.cutters import cutting
from tests.support.forge import payload
from tests.support.processes import ServerProcess
from tests.support.wire import Wire

pytestmark = pytest.mark.asyncio(loop_scope="session")


def alert(page, sort):
    return page.locator(f'.rs-alert[data-sort="{sort}"]')


async def until_offering(table):
    """Rolls until one is cut, and returns the number of the last entry."""
    async with asyncio.timeout(30):
        while True:
            reply, request = await table.gm.declared("0")
            rolled = await table.gm.ask("roll", **request)
            if reply["cut"]:
                return rolled["record"]["seq"]


async def test_both_languages_tell_a_known_ledger_alike(js):
    told = await js(
        """const { Ledger } = await import("./client/ledger.mjs");
        const { witness } = await import("./client/entries.mjs");
        const ledger = Object.assign(new Ledger(), { table: "t1" });
        const entries = [];
        for (const receipt of receipts) entries.push(await witness(ledger, key, { receipt }));
        return entries.map(({ record }) => [record, ledger.cutOf(record)]).filter(([, cut]) => cut)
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
    await expect(entry(gm, 3)).to_contain_text("Not cut: nobody else could")
    ana = await visit.seated(await table.seat("Ana"), cut=None)
    seq = await until_offering(table)
    await pick_system(gm, "Victory pool")
    await roll(gm, seq + 2, Skill=9)
    await latest(gm).locator(".rs-choices button").first.click()
    for page in (gm, ana):
        await expect(entry(page, seq + 4).locator(".rs-cut")).to_have_text("Cut by Ana")
    await button(entry(ana, seq + 4), "Verify").click()
    await expect(ana.locator("[data-section=steering]")).to_contain_text(
        "the host, GM and Ana would all"
    )
    await expect(ana.locator("[data-section=steering]")).to_contain_text(
        f"made the cut for entry {seq + 4}."
    )
    await button(ana, "Close").click()

    await roll(ana, seq + 5, Dice_formula="1d6")
    await expect(entry(gm, seq + 5).locator(".rs-cut")).to_have_count(0)
    await ana.get_by_label("Have another seat cut").check()
    await ana.reload()
    await roll(ana, seq + 7, Dice_formula="1d6")
    await expect(entry(gm, seq + 7).locator(".rs-cut")).to_have_text("Cut by GM")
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
    await expect(entry(page, 4).locator(".rs-cut")).to_have_text("Not cut: no word from Ana")
    _, request = await table.gm.declared()
    await expect(entry(page, 5)).to_contain_text("GM began a roll, and has not made it.")
    await roll(page, 7)
    await expect(entry(page, 7).locator(".rs-cut")).to_contain_text("after 1 unrolled")
    await table.gm.ask("roll", **request)
    await expect(entry(page, 5)).to_have_count(0)
    await asleep.socket.close()


async def test_a_cut_that_was_not_the_one_sent_is_shown_loudly(table, visit):
    relay = Relay()
    page = await visit.seated(await table.seat("Ana"), relay=relay)
    await until_offering(table)
    relay.request = changing("cut", value="0" * 32)
    seq = await until_offering(table)
    for _ in range(2):
        await expect(alert(page, "forged_cut")).to_contain_text(
            f"Entry {seq} says that this device"
        )
        await expect(entry(page, seq).locator(".rs-cut[data-tone=bad]")).to_contain_text(
            "not the cut you sent"
        )
        await page.reload()
    await button(page, "I have seen this").click()
    await page.reload()
    await expect(entry(page, seq)).to_be_visible()
    await expect(page.locator(".rs-alert")).to_have_count(0)


async def test_a_cut_that_was_accepted_and_left_out_is_shown_loudly(table, visit):
    relay = Relay()
    page = await visit.seated(await table.seat("Ana"), relay=relay)
    await until_offering(table)
    swapped = {"type": "watch", "after": 2**40}
    relay.request = lambda sent: swapped | {"id": sent["id"]} if sent["type"] == "cut" else sent
    _, request = await table.gm.declared()
    await table.gm.ask("roll", **request)
    await expect(alert(page, "false_lapse")).to_contain_text("thrown a result away")


async def test_a_second_tab_is_silent_and_a_second_device_is_asked_about(table, visit):
    first = await visit.seated(invite := await table.seat("Ana"))
    second = await first.context.new_page()
    await second.goto(invite)
    await roll(second, 3, Dice_formula="1d6")
    seq = await until_offering(table)
    await expect(entry(first, seq).locator(".rs-cut")).to_have_text("Cut by Ana")
    await expect(first.locator(".rs-alert")).to_have_count(0)

    phone = await visit.seated(invite)
    await roll(phone, seq + 1, Dice_formula="1d6")
    await expect(alert(first, "elsewhere")).to_contain_text(f"Did you make roll #{seq + 1}?")
    await button(first, "Yes, that was me").click()
    await roll(phone, seq + 2)
    await expect(entry(first, seq + 2).locator(".rs-cut")).to_have_text("From another device")
    for page in (first, phone):
        await expect(page.locator(".rs-alert")).to_have_count(0)


async def test_a_tab_whose_storage_lags_behind_is_no_other_device(table, js):
    testimony = await js(
        """const [stored, late] = [new Map(), []];
        const storage = (write) => ({
          getItem: (key) => stored.get(key) ?? null,
          setItem: (key, value) => write(() => stored.set(key, value)),
          removeItem: (key) => stored.delete(key),
        });
        const tabs = [(set) => set(), (set) => late.push(set)].map(storage);
        const [watcher, roller] = await Promise.all(
          tabs.map((storage) => rollseal.connect(invite, { storage })),
        );
        clients.push(watcher, roller);
        const { seq } = await roller.roll("1d6");
        // The writes arrive just after the watcher has first looked for them.
        const { getItem } = tabs[0];
        tabs[0].getItem = (key) => {
          if (key.includes(" made ")) setTimeout(() => late.forEach((set) => set()));
          return getItem(key);
        };
        for await (const entry of watcher.watch({ after: seq - 1 })) return entry.testimony;""",
        invite=table.invite,
    )
    assert testimony is None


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
        server.stop()
        shutil.copytree(server.data, tmp_path / "before")
        server.start()
        page = await visit.seated(invite)
        async with rollseal.connect(server.gm) as gm:
            while (await gm.roll("1d20", cut=True)).cut.state != "cut":
                pass
        await page.goto("about:blank")

    with ServerProcess(tmp_path / "before", port=server.port):
        async with rollseal.connect(server.gm) as gm:
            await asyncio.gather(*(gm.roll("1d20") for _ in range(25)))
            await page.goto(invite)
            await expect(alert(page, "fork")).to_contain_text("has stopped cutting")
            await expect(entry(page, 27)).to_be_visible()
            assert (await gm.roll("1d20", cut=True)).cut.state == "uncut"
            await button(page, "Forget this, and cut again").click()
            async with asyncio.timeout(30):
                while (await gm.roll("1d20", cut=True)).cut.state != "cut":
                    pass
        await page.close()


async def test_what_happened_while_the_page_was_closed_is_still_told(table, visit):
    page = await visit.seated(invite := await table.seat("Ana"))
    await expect(entry(page, 2)).to_be_visible()
    await page.goto("about:blank")
    await (await Wire.open(invite)).roll()
    await table.gm.declared()
    for number in range(30):
        await table.gm.ask("create_seat", name=f"P{number}", role="player")
    await table.gm.ask("roll", **(await table.gm.declared())[1])
    await page.goto(invite)
    await expect(alert(page, "elsewhere")).to_contain_text("Did you make roll #3?")
    await expect(entry(page, 36).locator(".rs-cut")).to_contain_text("after 1 unrolled")
