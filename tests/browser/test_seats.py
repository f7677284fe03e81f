"""Getting into a seat, keeping it, and giving it up."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.browser.acts import (
    PHONE,
    another_tab,
    button,
    confirm,
    expect_seated,
    invite_player,
    open_seats,
    row,
    take_invite,
)
from tests.browser.visits import Table

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]


async def stored(page):
    return await page.evaluate("JSON.stringify([localStorage, sessionStorage])")


async def seat_id(table, name):
    return next(s["id"] for s in (await table.gm.ask("seats"))["seats"] if s["name"] == name)


async def test_forget_takes_a_seat_from_every_tab_whichever_invite_is_saved(site, table, visit):
    old = await table.seat("Ana")
    token = (await table.gm.ask("invite", seat=await seat_id(table, "Ana")))["token"]
    door = await visit.seated(old)
    await button(door, "Leave").click()
    await expect(door.get_by_role("heading", name="Take a seat")).to_be_focused()
    asleep = await another_tab(door, old)
    await expect_seated(asleep, "Ana")
    await asleep.goto(f"{site.url}verify")
    newer = await another_tab(door, f"{site.url}#token={token}&key={site.key}")
    await expect_seated(newer, "Ana")

    await button(door, "Forget").click()
    await confirm(door, "Forget")
    await expect(door.get_by_role("heading", name="Take a seat")).to_be_focused()
    await asleep.goto(site.url)
    for tab in (newer, asleep):
        await expect(tab.get_by_role("alert")).to_contain_text("forgotten")
    for tab in (door, newer, asleep):
        await expect(button(tab, "Sit down")).to_have_count(0)
        assert "token" not in await stored(tab)
        assert "secret" not in await stored(tab)


async def test_a_new_invite_keeps_or_stops_the_old_links(table, visit):
    gm, leaked = await visit.seated(table.invite), await visit.seated(await table.seat("Ana"))
    await open_seats(gm)
    await button(row(gm, "Ana"), "New invite").click()
    await confirm(gm, "Keep the old links")
    await take_invite(gm)
    await leaked.reload()
    await expect_seated(leaked, "Ana")

    await button(row(gm, "Ana"), "New invite").click()
    await confirm(gm, "Stop the old links")
    invite = await take_invite(gm)
    await expect(button(row(gm, "Ana"), "New invite")).to_be_focused()
    await expect(leaked.get_by_role("alert")).to_contain_text("Ask your GM")
    await leaked.goto(invite)
    await expect_seated(leaked, "Ana")

    await button(row(gm, "Ana"), "Revoke").click()
    await confirm(gm, "Revoke")
    await expect(row(gm, "Ana")).to_contain_text("revoked")
    await expect(button(row(gm, "Ana"), "New invite")).to_be_focused()


async def test_trying_an_invite_saves_nothing_unless_asked(table, visit):
    gm = await visit.seated(table.invite)
    await open_seats(gm)
    await invite_player(gm, "Ana")
    async with gm.context.expect_page() as opened:
        await button(gm, "Open in a new tab").click()
    trial = await opened.value
    await expect_seated(trial, "Ana")
    await trial.reload()
    await expect(trial.locator(".notes")).to_contain_text("You are trying this invite")
    assert await seat_id(table, "Ana") not in await stored(gm)

    await button(gm, "Close").click()
    await button(gm, "Leave").click()
    await expect(gm.locator(".rs-rows small")).to_have_text(["as GM · Game master"])
    await button(trial, "Keep this seat").click()
    await expect(gm.locator(".rs-rows small")).to_have_text(
        ["as Ana · Player", "as GM · Game master"]
    )
    await button(row(gm, "as GM"), "Sit down").click()
    await expect_seated(gm, "GM")
    await expect(gm.locator("h1")).to_be_focused()


async def test_a_second_gm_is_warned_of_and_told_the_way_back_in(site, table, visit):
    gm = await visit.seated(table.invite)
    await open_seats(gm)
    await gm.get_by_label("Role").select_option("gm")
    await invite_player(gm, "Bo")
    await expect(gm.get_by_role("dialog")).to_contain_text("opens every secret roll")
    invite = await take_invite(gm)
    bo = await visit.seated(invite)
    await table.gm.ask("revoke_seat", seat=await seat_id(table, "Bo"))
    await expect(bo.get_by_role("alert")).to_contain_text("Ask another GM or the host")
    await bo.goto(invite)
    await expect(bo.get_by_role("alert")).to_contain_text("and a GM from the host")


async def test_another_server_erases_no_seat_and_a_changed_hosts_link_is_named(
    served, visit, tmp_path
):
    gm, host, usual = await visit.seated(served.gm), await visit(served.host), served.data
    await expect_seated(host, "Host")
    served.kill()
    served.data = tmp_path / "other"
    await asyncio.to_thread(served.start)
    for page in (gm, host):
        await expect(page.get_by_role("alert")).to_contain_text("This is a different server")
    await expect(button(gm, "Sit down")).to_be_visible()

    served.kill()
    served.data, served.env = usual, {"ROLLSEAL_HOST_TOKEN": "another"}
    await asyncio.to_thread(served.start)
    for page in (gm, host):
        await page.reload()
    await expect_seated(gm, "GM")
    await expect(host.get_by_role("alert")).to_contain_text("The host's link has changed")
    visit.forgive_outage()


async def test_safari_is_offered_a_bookmark_that_outlives_its_storage(site, table, visit):
    page = await visit(site.url)
    await page.add_init_script("Object.defineProperty(navigator, 'vendor', { value: 'Apple' })")
    await page.reload()
    await page.goto(invite := await table.seat("Ana"))
    await button(page.locator(".notes"), "My link").click()
    await expect(page.get_by_role("dialog")).to_contain_text("Bookmark this page now")
    bookmark = await page.evaluate("location.href")
    assert bookmark.startswith(f"{invite}&own=")
    assert await take_invite(page) == bookmark
    await expect(page).to_have_url(site.url)
    await button(page, "Dismiss").click()
    await page.reload()
    await open_seats(page)
    await expect(button(row(page, "Ana"), "My link")).to_be_visible()
    await expect(button(page, "Dismiss")).to_have_count(0)


async def test_a_seat_that_release_1_saved_still_opens(site, table, visit):
    page, welcome = await visit(site.url), table.gm.welcome
    token = table.invite.partition("token=")[2].partition("&")[0]
    saved = {"url": site.url, "token": token, "key": site.key}
    saved |= {"table": welcome["table"], "seat": welcome["seat"]}
    script = "(seat) => localStorage.setItem(`rollseal ${seat.url}`, JSON.stringify([seat]))"
    await page.evaluate(script, saved)
    await page.reload()
    await button(page, "Sit down").click()
    await expect_seated(page, "GM")


async def test_tables_are_renamed_and_told_apart_and_open_pages_follow(site, visit):
    async with Table.made(site, "Twins") as one, Table.made(site, "Second") as other:
        host, gm = await visit(site.host), await visit.seated(one.invite)
        ana = await visit.seated(await other.seat("Ana"))
        door = await another_tab(ana, one.invite)
        await expect_seated(door, "GM")
        await button(door, "Leave").click()
        folder = host.locator("details", has_text="Second")
        await folder.locator("summary").click()
        await button(folder, "Rename table").click()
        await host.keyboard.type("twins\n")
        await expect(ana.locator("h1")).to_have_text("twins")
        ids = [each.gm.welcome["table"]["id"][:6] for each in (one, other)]
        for page in (host, door):
            for title in (f"Twins id {ids[0]}", f"twins id {ids[1]}"):
                await expect(page.get_by_text(title, exact=True)).to_be_visible()
        await expect(button(host, "Rename table")).to_be_focused()

        await open_seats(gm)
        await button(gm, "Rename table").click()
        await gm.keyboard.type("<b>Vale</b>\n")
        await expect(gm).to_have_title("<b>Vale</b>")
        await ana.close()
        await expect(host.get_by_text("<b>Vale</b>", exact=True)).to_be_visible()
        await expect(row(host, "Ana")).to_contain_text("away")
        await expect(button(host, "Rename table")).to_be_focused()


async def test_forms_say_what_is_wrong_in_their_own_words(site, table, visit):
    async def expect_complaint(label, typed, words):
        box = page.get_by_label(label, exact=True)
        await box.fill(typed)
        await box.press("Enter")
        await expect(page.get_by_role("alert")).to_contain_text(words)
        await expect(page.get_by_role("alert")).to_be_in_viewport()
        await expect(box).to_have_attribute("aria-invalid", "true")
        widths = [(await each.bounding_box())["width"] for each in (page.get_by_role("alert"), box)]
        assert widths[0] >= widths[1]

    page = await visit(site.url, viewport=PHONE)
    await expect_complaint("Join link or invite", " ", "Paste your join link or invite here.")
    await page.goto(table.invite)
    await open_seats(page)
    await expect(row(page, "GM")).to_be_visible()  # The list moves the form as it arrives.
    await expect_complaint("Name", "  ", "Type a name.")
    await expect_complaint("Name", "gm", "A seat here has that name")
    await expect_complaint("Name", "\u200b", "Type a name.")
    await expect_complaint("Name", "Host", "kept for the host")
    await expect_complaint("Name", "A\x07", "a character that can't be used")
    await page.goto(site.host)
    await expect_complaint("Table name", "", "Type a name.")


async def test_names_keep_their_room_on_a_small_phone(served, visit):
    async with Table.made(served, "The Long Road to Byzantium Secundus") as table:
        await table.seat("Bartholomew")
    page = await visit.seated(table.invite, viewport=PHONE)
    await open_seats(page)
    assert (await row(page, "Bartholomew").locator("strong").bounding_box())["height"] < 25
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    before = await page.locator("h1").bounding_box()
    served.kill()
    banner = page.locator("#connection")
    await expect(banner).to_contain_text("Connection lost")
    await expect(banner).to_be_in_viewport(ratio=1)
    title = await page.locator("h1").bounding_box()
    assert (title["width"], title["height"]) == (before["width"], before["height"])
    assert (await banner.bounding_box())["y"] >= title["y"] + title["height"]
    await page.close()
    visit.forgive_outage()
