"""The table page, used as a GM and players use it."""

import asyncio
import re
from collections import Counter

import pytest
from playwright.async_api import expect

import rollseal
from tests.browser.acts import (
    MARKUP,
    button,
    entry,
    expect_latest,
    invite_player,
    latest,
    listed,
    odds,
    open_seats,
    pick,
    pick_system,
    roll,
    stop_the_clock,
    take_invite,
    write,
)
from tests.browser.visits import Relay, Table, losing, over_lan
from tests.support.forge import payload, sha
from tests.support.processes import ServerProcess, free_port

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_gm_invites_a_player_who_rolls_each_system(site, table, visit):
    gm = await visit.seated(table.invite)
    assert gm.url == site.url
    await open_seats(gm)
    await invite_player(gm, "Ana")
    ana = await visit.seated(over_lan(await take_invite(gm)))
    await pick(gm, "Rolls")

    await roll(ana, 3, Dice_formula="4d6kh3 + 2", What_for="Strength", Character="Vash")
    await pick_system(ana, "Traveller")
    await roll(ana, 4, Level=2, Modifiers="+1, smoke −2")
    await pick_system(ana, "Victory goal")
    await ana.get_by_role("combobox", name="Situation").select_option(label="Hard −2: poor light")
    await roll(ana, 5, Characteristic=7, Modifiers="1")
    await pick_system(ana, "Victory pool")
    await roll(ana, 6, Skill=6, Wyrd_to_spend=2)
    await expect(entry(gm, 6)).to_contain_text("has a choice to make")
    reroll = latest(ana).get_by_role("button", name="Reroll die 2")
    await expect(reroll).to_have_accessible_description(re.compile("% to succeed|on average"))
    await reroll.click()
    await expect_latest(ana, 7)

    receipts = (await table.gm.ledger())[2:]
    smoke = {"value": -2, "label": "smoke"}
    assert [payload(each)["roll"]["check"] for each in receipts[:4]] == [
        {"kind": "formula", "formula": "4d6kh3 + 2"},
        {"kind": "traveller-pool", "skill": {"level": 2, "required": 1}, "modifiers": [1, smoke]},
        {"kind": "victory-goal", "characteristic": 7, "skill": 5, "modifiers": ["hard", 1]},
        {
            "kind": "victory-pool",
            "characteristic": 5,
            "skill": 6,
            "difficulty": "average",
            "wyrd": 2,
        },
    ]
    assert payload(receipts[4])["roll"]["steps"][1]["choice"] == {"type": "reroll", "die": 1}
    records = [rollseal.verify(each, site.key) for each in receipts]
    for page in (gm, ana):
        for record in records:
            await expect(entry(page, record.seq).locator(".rs-summary")).to_have_text(
                str(record.roll)
            )
        await expect(entry(page, 3)).to_contain_text("Ana as Vash")
        await expect(entry(page, 3).locator(".rs-die")).to_have_count(4)
        await expect(entry(page, 3).get_by_role("img", name="dropped")).to_have_count(1)
        await expect(entry(page, 6)).to_contain_text("Continued in #7")
        await expect(entry(page, 6).locator(".rs-choices")).to_have_count(0)


async def test_a_blind_roll_stays_hidden_until_it_is_revealed(site, table, visit):
    gm, ana = await visit.seated(table.invite), await visit.seated(await table.seat("Ana"))
    await pick(ana, "GM only (blind)")
    await roll(ana, 3, Dice_formula="1d1000000")
    summary = str(rollseal.verify((await table.gm.ledger())[2], site.key).roll)
    await expect(entry(gm, 3)).to_contain_text(summary)
    await expect(entry(ana, 3)).to_contain_text("A sealed roll")
    assert summary not in await ana.content()

    await button(entry(gm, 3), "Reveal").click()
    await button(gm.get_by_role("dialog"), "Reveal").click()
    await expect(entry(ana, 4)).to_contain_text(summary)
    await expect(entry(ana, 3)).to_contain_text("Revealed in #4")
    await expect(button(gm, "Reveal")).to_have_count(0)


@pytest.mark.slow
async def test_a_restart_loses_and_doubles_nothing(served, visit):
    async with Table.made(served) as table:
        gm, ana = await visit.seated(table.invite), await visit.seated(await table.seat("Ana"))
    await roll(ana, 3, Dice_formula="1d20")
    served.kill()
    await expect(ana.locator("#connection")).to_contain_text("Connection lost")
    await write(ana, What_for="In the dark")
    await button(ana, "Roll").dblclick()
    await expect(button(ana, "Give up")).to_be_visible()

    await asyncio.to_thread(served.start)
    await expect(entry(gm, 4)).to_contain_text("In the dark")
    await roll(gm, 5, Dice_formula="2d6")
    for page in (gm, ana):
        await expect(entry(page, 5)).to_contain_text("2d6")
        await expect(page.locator("#connection")).to_have_text("Live")
        assert await listed(page) == [5, 4, 3, 2, 1]
    visit.forgive_outage()


async def test_a_player_can_give_up_a_roll_that_gets_no_answer(table, visit):
    relay = Relay()
    relay.request = losing("roll")
    gm = await visit.seated(table.invite, relay=relay)
    await write(gm, Dice_formula="1d20")
    await button(gm, "Roll").click()
    await button(gm, "Give up").click()
    await expect(gm.get_by_role("alert")).to_contain_text("Given up")
    assert len(relay.sent("roll")) == 1


async def test_markup_stays_text(site, visit):
    async with Table.made(site, MARKUP) as table:
        page = await visit.seated(await table.seat(MARKUP))
    await roll(page, 3, Dice_formula=f"1d6[{MARKUP}]", What_for=MARKUP, Character=MARKUP)
    await expect(entry(page, 3)).to_contain_text(f"{MARKUP} as {MARKUP}")
    await expect(entry(page, 3).locator("h3")).to_have_text(MARKUP)
    await expect(page.locator("h1")).to_have_text(MARKUP)
    await expect(latest(page).locator("h3")).to_have_text(MARKUP)
    await write(page, What_for=MARKUP)
    await expect(button(page, "Roll")).to_have_accessible_description(
        f"{MARKUP} · {MARKUP} · 1d6[{MARKUP}]"
    )
    await button(page, "Save as a favourite").click()
    await expect(button(page, f"{MARKUP} ({MARKUP})")).to_be_visible()
    await expect(page.get_by_label("Whose rolls")).to_contain_text(MARKUP)
    await pick(page, "Ledger")
    await expect(page.locator(".rs-audit")).to_contain_text(f"{MARKUP} rolled 1 die")
    await pick(page, "Seats")
    await expect(page.get_by_role("list", name="Seats")).to_contain_text(MARKUP)
    await pick(page, "Rolls")
    await button(entry(page, 3), "Verify").click()
    await expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
    await expect(page.locator("img[src=x]")).to_have_count(0)


async def test_odds_follow_the_form_and_faults_are_named(table, visit):
    page = await visit.seated(table.invite)
    for die in ("d6", "d6", "d4"):
        await button(page, f"Add a {die}").click()
    await expect(page.get_by_label("Dice formula")).to_have_value("2d6 + 1d4")
    await expect(odds(page)).to_contain_text("9.5 on average")

    await write(page, Dice_formula="2d6 + *")
    await expect(odds(page).locator("samp mark")).to_have_text("*")

    await pick_system(page, "Victory goal")
    await expect(odds(page)).to_contain_text("50.0% chance of success")
    await write(page, Modifiers="+1 +2")
    await expect(odds(page)).to_contain_text("Put commas between them")
    await write(page, Modifiers="", Skill=21)
    await button(page, "Roll").click()
    await expect(page.get_by_role("alert")).to_have_text(
        "Skill must be a whole number from 0 to 20."
    )
    assert len(await table.gm.ledger()) == 1


async def test_a_phone_and_a_keyboard_are_enough_and_results_are_announced(site, table, visit):
    page = await visit.seated(table.invite, viewport={"width": 340, "height": 600})
    await stop_the_clock(page)
    await page.get_by_label("Dialect").focus()
    for key in ("Tab", *"30d6", "Enter"):
        await page.keyboard.press(key)
    await expect(latest(page)).to_be_in_viewport(ratio=1)
    record = rollseal.verify((await table.gm.ledger())[1], site.key)
    await expect(page.locator(".rs-announcer")).to_have_text(str(record))
    assert await page.evaluate("document.documentElement.scrollWidth") == 340


async def test_older_entries_the_chart_and_the_export(site, table, visit):
    rolls = [(await table.gm.roll("3d6"))["record"] for _ in range(39)]
    rolls += [(await table.gm.roll("3d6", visibility="gm"))["record"]]
    await table.gm.ask("reveal", seq=41)
    page = await visit.seated(table.invite)
    await expect(page.locator(".rs-entries > li")).to_have_count(30)
    await button(page, "Show older entries").click()
    await expect(button(page, "Show older entries")).to_be_hidden()
    assert await listed(page) == list(range(42, 0, -1))

    await pick(page, "Ledger")
    faces = Counter(face for each in rolls for _, face in each["roll"]["steps"][0]["dice"])
    reading = ". ".join(f"{face} came up {faces[face]} times" for face in range(1, 7))
    await expect(page.locator(".rs-charts .rs-plot")).to_have_attribute("aria-label", reading)

    async with page.expect_download() as download:
        await button(page, "Download the ledger").click()
    exported = (await (await download.value).path()).read_text().splitlines()
    assert exported == [receipt.partition("~")[0] for receipt in await table.gm.ledger()]


@pytest.mark.parametrize(("reach", "signature"), [(str, "passed"), (over_lan, "vouched")])
async def test_verify_and_copy_link(site, table, visit, reach, signature):
    receipt = (await table.gm.roll())["receipt"]
    page = await visit.seated(reach(table.invite))
    await button(entry(page, 2), "Verify").click()
    await expect(page.locator(".rs-verdict")).to_have_attribute("data-state", "valid")
    await expect(page.locator("[data-check=signature]")).to_have_attribute("data-result", signature)
    await expect(page.locator("[data-check=outcome]")).to_contain_text("The server's word")
    await page.keyboard.press("Escape")

    await stop_the_clock(page)
    await button(entry(page, 2), "Copy link").click()
    await expect(button(entry(page, 2), "Copied")).to_be_visible()
    await page.get_by_label("Dice formula").press("ControlOrMeta+v")
    link = reach(f"{site.url}verify#entry={payload(receipt)['table']}/2/{sha(receipt)[:32]}")
    await expect(page.get_by_label("Dice formula")).to_have_value(link)


async def test_a_seat_is_remembered_until_it_is_revoked(site, table, visit):
    invite = await table.seat("Ana")
    gm, ana = await visit.seated(table.invite), await visit(site.url)
    await write(ana, Join_link_or_invite=invite.partition("&")[0])
    await button(ana, "Join the table").click()
    await expect(ana.get_by_role("alert")).to_contain_text("The invite has no key")
    await write(ana, Join_link_or_invite=f"`{invite}`")
    await button(ana, "Join the table").click()
    await expect(ana.locator("#subtitle")).to_have_text("Ana · Player")
    await ana.reload()
    await expect(ana.locator("#subtitle")).to_have_text("Ana · Player")
    await button(ana, "Leave").click()
    await button(ana, "Sit down").click()
    await expect(entry(ana, 2)).to_be_visible()

    await pick(gm, "Seats")
    await button(gm.get_by_role("listitem").filter(has_text="Ana"), "Revoke").click()
    await button(gm.get_by_role("dialog"), "Revoke").click()
    await expect(ana.get_by_role("alert")).to_contain_text("revoked")
    await expect(button(ana, "Sit down")).to_have_count(0)

    await button(gm.get_by_role("listitem").filter(has_text="revoked"), "New invite").click()
    await ana.goto(await take_invite(gm))
    await expect(entry(ana, 4)).to_contain_text("another invite")
    assert ana.url == site.url


async def test_the_host_makes_a_table_under_a_path_prefix(visit, tmp_path):
    port = free_port()
    url = f"http://127.0.0.1:{port}/games/dice/"
    with ServerProcess(tmp_path / "data", "--public-url", url, port=port) as server:
        page = await visit(server.host)
        page.on(
            "request", lambda request: request.url.startswith(url) or visit.errors.append(request)
        )
        await write(page, Table_name="Night game")
        await button(page, "Create table").click()
        invite = await take_invite(page)
        await page.locator("summary", has_text="Night game").click()
        await expect(button(page, "New invite")).to_be_visible()
        assert await page.evaluate("localStorage.length") == 0

        assert re.match(f"{url}#token=", invite)
        await page.goto(invite)
        await expect(page.locator("h1")).to_have_text("Night game")
        await page.get_by_role("link", name="Verifier").click()
        await page.get_by_label("Receipt, link or proof").fill("2d6 = 12")
        await button(page, "Verify").click()
        await expect(page.locator(".rs-verdict")).to_have_attribute("data-code", "malformed")
