"""A seat belongs to its player: each trick of a hosting GM ends in an alarm or an honest mark."""

import asyncio
import json
import re

import pytest
from playwright.async_api import expect

import rollseal
from rollseal.protocol.invites import Invite
from tests.browser.acts import (
    MARKUP,
    alert,
    another_tab,
    button,
    confirm,
    entry,
    expect_seated,
    invite_player,
    mark,
    my_link,
    open_seats,
    pick,
    press,
    roll,
    take_invite,
)
from tests.browser.visits import Relay, Table, over_lan, until_cut
from tests.support.processes import rollseal_command
from tests.support.wire import Wire

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]

COPIED, SENT = "I copied it from my own device", "Someone else sent it to me"
PLANTED = f"&own={'ab' * 32}&since=0"


def who_could(page):
    return page.locator("[data-section=steering]")


async def expect_mark(page, seq, words, tone=None):
    await expect(mark(page, seq)).to_have_text(words)
    assert await mark(page, seq).get_attribute("data-tone") == tone


async def cut_with_a_copy(table, invite):
    thief = await (await Wire.open(invite)).offer()
    seq, _ = await asyncio.gather(table.cut_roll("1d20"), thief.cut())
    await thief.socket.close()
    return seq


async def test_a_gms_own_tab_proves_nothing_and_its_player_is_told(table, visit):
    gm = await visit.seated(table.invite, cut=None)
    await open_seats(gm)
    await invite_player(gm, "Ana")
    async with gm.context.expect_page() as opened:
        await button(gm, "Open in a new tab").click()
    trial, invite = await opened.value, await take_invite(gm)
    await roll(trial, 3, Dice_formula="1d6")
    await roll(gm, 5, Dice_formula="1d20")
    await expect_mark(trial, 5, "Not cut")
    assert "secret" not in await trial.evaluate("JSON.stringify(sessionStorage)")

    await button(trial, "Keep this seat").click()
    await button(alert(trial, "earlier"), "Dismiss").click()
    seq = await table.cut_roll("1d20")
    await expect_mark(trial, seq, "Cut by Ana")
    await press(entry(trial, seq), "Verify")
    await expect(who_could(trial)).to_contain_text("also holds the roller's seat")
    await expect(who_could(trial)).not_to_contain_text("You cut")

    ana = await visit.seated(invite)
    await expect(alert(ana, "earlier").locator("li")).to_have_text(
        [re.compile(rf"#{seq} GM rolled.*\(cut in your name\)"), re.compile("#3 Ana rolled.*1d6")]
    )
    await button(ana, "Dismiss").click()
    await ana.reload()
    await expect_mark(ana, seq, "Cut by Ana")
    await expect(ana.locator(".rs-alert")).to_have_count(0)


async def test_a_cut_with_a_copy_of_an_absent_players_invite_alarms_her_alone(table, visit):
    ana, ben = await visit.seated(invite := await table.seat("Ana")), await table.seat("Ben")
    await ana.goto("about:blank")
    seq = await cut_with_a_copy(table, invite)
    ben = await visit.seated(ben)
    await expect_mark(ben, seq, "Cut by Ana")
    await press(entry(ben, seq), "Verify")
    await expect(who_could(ben)).to_contain_text("Only Ana's device can confirm it")
    await expect(ben.locator(".rs-alert")).to_have_count(0)

    await ana.goto(invite)
    await expect(alert(ana, "not_yours")).to_contain_text(f"#{seq} GM rolled")
    await expect_mark(ana, seq, "Cut by Ana · not with your link", "bad")


async def test_a_name_that_looks_like_a_players_gets_no_seat(table, visit):
    await table.seat("Ana")
    gm = await visit.seated(table.invite)
    await open_seats(gm)
    await invite_player(gm, "\N{CYRILLIC CAPITAL LETTER A}na")
    await expect(gm.get_by_role("alert")).to_contain_text("looks like")
    assert len((await table.gm.ask("seats"))["seats"]) == 2


async def test_a_throwaway_secret_roll_does_not_clean_a_dropped_one(table, visit):
    ana = await visit.seated(await table.seat("Ana"))
    clean = await table.cut_roll()
    await table.gm.declared()
    await table.cut_roll(visibility="gm")
    seq = await table.cut_roll("1d20")
    await expect_mark(ana, clean, "Cut by Ana", "good")
    await expect_mark(ana, seq, "Cut by Ana, after 1 unrolled")
    await expect(entry(ana, clean + 1)).to_contain_text("GM began a roll, and has not made it.")


async def test_the_best_of_five_secret_rolls_is_marked_so(table, visit):
    gm, ana = await visit.seated(table.invite), await visit.seated(await table.seat("Ana"))
    await table.cut_roll()
    tries = [await table.cut_roll("1d20", visibility="gm") for _ in range(5)]
    await press(entry(gm, tries[2]), "Reveal")
    await press(gm.get_by_role("dialog"), "Reveal")
    for seq in (tries[2], tries[-1] + 1):
        await expect_mark(ana, seq, "Cut by Ana, among 4 still sealed")
        await expect(mark(gm, seq)).to_contain_text("among 4 still sealed")
    await press(entry(ana, tries[2]), "Verify")
    await expect(who_could(ana)).to_contain_text("This may be the best of them.")


async def test_every_roll_in_a_players_name_is_listed_until_she_dismisses_it(table, visit):
    ana = await visit.seated(
        invite := await table.seat("Ana"), permissions=["clipboard-read", "clipboard-write"]
    )
    await ana.goto("about:blank")
    thief = await Wire.open(invite)
    forged = [await thief.roll(label=MARKUP) for _ in range(11)]
    for _ in range(35):
        await table.gm.roll()
    await ana.goto(invite)
    alarm = alert(ana, "not_yours")
    await expect(alarm).to_contain_text("11 times")
    forged.append(await thief.roll("2d6"))
    await expect(alarm).to_contain_text("12 times")
    await ana.reload()
    await press(alarm, "Show more (2 left)")
    await expect(alarm.locator("li")).to_have_text(
        [f"#{each['record']['seq']} {each['text']}" for each in reversed(forged)]
    )
    await press(alarm, "Copy the receipts")
    copied = await ana.evaluate("navigator.clipboard.readText()")
    assert copied.split() == [each["receipt"] for each in forged]
    await alarm.get_by_role("link", name="#3", exact=True).click()
    await expect(ana.locator(".rs-report > :first-child")).to_contain_text(
        "wasn't made with your link"
    )

    tab = await another_tab(ana, invite)
    await button(alert(tab, "not_yours"), "Dismiss").click()
    await expect(alarm).to_have_count(0)
    seq = (await thief.roll())["record"]["seq"]
    await expect(alarm.get_by_role("link")).to_have_text([f"#{seq}"])


async def test_a_program_in_a_gms_seat_is_only_a_mark(table, visit):
    gm = await visit.seated(table.invite)
    await table.gm.roll()
    await expect_mark(gm, 2, "Not cut · Not made with your link")
    await expect(gm.locator(".rs-alert")).to_have_count(0)


async def test_the_link_of_a_roll_that_you_cut_says_that_you_did(table, visit):
    ana = await visit.seated(await table.seat("Ana"))
    seq = await table.cut_roll("1d20")
    await roll(ana, seq + 1, Dice_formula="1d20")
    async with rollseal.connect(table.invite) as gm:
        cut, rolled = [gm.short_link(each) async for each in gm.history(after=seq - 1)]
    await ana.goto(cut)
    await expect(who_could(ana)).to_contain_text("Who could have chosen it?You cut this roll")
    await ana.goto(rolled)
    await expect(who_could(ana)).to_contain_text("You rolled this")
    await expect(who_could(await visit(cut))).to_contain_text("Only Ana's device can confirm it")
    other = await visit.seated(table.invite)
    await other.goto(rolled)
    await expect(who_could(other)).to_contain_text("Ana could not have chosen or faked this")


async def test_a_phone_a_laptop_and_the_commands_raise_no_alarm(served, visit, tmp_path):
    async with Table.made(served) as table:
        phone = await visit.seated(invite := await table.seat("Ana"))
    await roll(phone, 3, Dice_formula="1d6")
    laptop = await visit(link := await my_link(phone))
    await confirm(laptop, COPIED)
    await expect_seated(laptop, "Ana")

    async def play():
        env = {"XDG_STATE_HOME": str(tmp_path / "state"), "ROLLSEAL_INVITE": link}
        done = await asyncio.to_thread(rollseal_command, "roll", "2d6", "--json", env=env)
        assert (done.returncode, "ALARM" in done.stderr) == (0, False)
        seq = json.loads(done.stdout)["record"]["seq"]
        await roll(phone, seq + 1, Dice_formula="1d8")
        await roll(laptop, seq + 2, Dice_formula="1d10")
        async with rollseal.connect(table.invite) as gm:
            rolled = await until_cut(gm)
        for page in (phone, laptop):
            await expect_mark(page, rolled.seq, "Cut by Ana", "good")
            await expect(page.locator(".rs-alert, .rs-cut[data-tone=bad]")).to_have_count(0)

    await play()
    served.kill()
    await asyncio.to_thread(served.start)
    await phone.reload()
    await play()
    for address in (invite, link):
        await laptop.goto("about:blank")
        await laptop.goto(address)
        await expect_seated(laptop, "Ana")
    await play()
    await visit.close()
    visit.forgive_outage()


async def test_a_links_secret_is_taken_only_if_the_user_copied_it(table, visit):
    page = await visit(planted := await table.seat("Ana") + PLANTED)
    await confirm(page, "Cancel")
    await expect(page.get_by_role("heading", name="Take a seat")).to_be_visible()
    await page.goto(planted)
    await confirm(page, SENT)
    own = await my_link(page)
    assert own != planted
    await page.reload()
    assert await my_link(page) == own

    await press(page, "Leave")
    await page.get_by_label("Join link or invite").fill(planted)
    await press(page, "Join the table")
    await expect(page.get_by_role("dialog")).to_contain_text("in place of any that it has")
    await press(page, COPIED)
    assert await my_link(page) == planted


async def test_the_secret_is_kept_in_one_place_and_sent_nowhere(table, visit):
    relay, requests, secret = Relay(), [], "ab" * 32
    page = await visit(link := over_lan(table.invite) + PLANTED, relay=relay)
    page.on("request", lambda request: requests.append((request.url, request.headers)))
    await confirm(page, COPIED)
    await roll(page, 3, Dice_formula="1d6")
    assert await my_link(page) == link
    await open_seats(page)
    await invite_player(page, "Ana")
    await expect(page.get_by_role("img", name="QR code")).to_be_visible()
    assert Invite.parse(await take_invite(page)).own is None
    assert secret not in json.dumps([requests, relay.requests, page.url])
    items = await page.evaluate("[localStorage, sessionStorage].flatMap(Object.entries)")
    assert [name.split()[-1] for name, value in items if secret in value] == ["own"]


async def test_the_ledger_gives_a_player_her_averages_and_counts_cutters(table, visit):
    wire = await Wire.open(invite := await table.seat("Ana"))
    rolled = await wire.roll("12d20 + 9d6")
    faces = [face for sides, face in rolled["record"]["roll"]["steps"][0]["dice"] if sides == 20]
    ana = await visit.seated(invite)
    await button(ana, "Dismiss").click()
    for _ in range(2):
        await table.cut_roll("30d20")
    await pick(ana, "Ledger")
    averages = ana.get_by_role("region", name="How are your dice?")
    line = re.compile(
        r"^Your 12 d20s average ([\d.]+), and 10.5 is usual. Anything from 7.2 to 13.8"
    )
    await expect(averages.locator("p")).to_have_text([line, line])
    mean = float(line.match(await averages.locator("p").first.inner_text())[1])
    assert mean == pytest.approx(sum(faces) / 12, abs=0.051)
    await expect(ana.locator(".rs-audit li", has_text="GM rolled")).to_contain_text("Ana cut 2")

    await ana.clock.set_fixed_time("2100-01-01")
    await table.gm.roll()
    await expect(averages.get_by_role("heading", level=3)).to_have_text(["All time"])


async def test_a_new_device_shows_the_log_while_it_catches_up(table, visit):
    await (await Wire.open(invite := await table.seat("Ana"))).roll()
    for _ in range(40):
        last = (await table.gm.roll())["record"]["seq"]
    relay = Relay()
    relay.request = lambda sent: None if sent["type"] == "history" and sent["after"] < 2 else sent
    ana = await visit(invite, relay=relay)
    await expect(entry(ana, last)).to_be_visible()
    await table.gm.roll()
    await expect(entry(ana, last + 1)).to_be_visible()
    await expect(ana.locator(".rs-alert")).to_have_count(0)

    relay.request = lambda sent: sent
    await relay.cut()
    await expect(alert(ana, "earlier")).to_contain_text("#3 Ana rolled")
    await expect_mark(ana, await table.cut_roll(), "Cut by Ana", "good")
