"""Starting a table, seating players by its join link, and deleting it."""

import re
from datetime import date

import pytest
import pytest_asyncio
from playwright.async_api import expect

from rollseal_server.server import running
from rollseal_server.settings import Settings
from tests.browser.acts import (
    MARKUP,
    another_tab,
    ask_to_join,
    button,
    confirm,
    entry,
    expect_seated,
    join_link,
    open_seats,
    press,
    roll,
    row,
    take_invite,
    write,
)
from tests.browser.test_verifier import paste, says
from tests.browser.visits import Table
from tests.support.forge import payload
from tests.support.processes import ServerProcess
from tests.support.wire import Wire

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]


@pytest_asyncio.fixture(loop_scope="session")
async def at_home(tmp_path, home):
    async with running(Settings(data=tmp_path, port=0)) as server:
        yield server


def digits(scope):
    return scope.locator(".rs-digits")


async def set_mode(gm, caption, shown):
    await gm.get_by_label("Who gets a seat").select_option(label=caption)
    await expect(gm.get_by_role("dialog")).to_contain_text(shown)


async def keep_a_copy(page):
    """Returns the copy's receipts. The dialog opens with the focus on its button."""
    await expect(button(page.get_by_role("dialog"), "Keep a copy")).to_be_focused()
    async with page.expect_download() as saving:
        await confirm(page, "Keep a copy")
    copy = (await (await saving.value).path()).read_text("utf-8")
    return [line for line in copy.splitlines() if line.startswith("eyJ")]


async def test_a_stranger_starts_a_table_and_another_sees_their_roll(tmp_path, visit):
    terms = "--community", "--run-by", MARKUP, "--expire-after", 30
    with ServerProcess(tmp_path, *terms) as server:
        gm = await visit(server.url)
        await expect(gm.locator("main")).to_contain_text(f"This server is run by {MARKUP}.")
        await write(gm, Table_name="<b>Friday</b>")
        await press(gm, "Start a table")
        link = await join_link(gm)

        ana = await visit(link)
        await expect(ana.get_by_role("heading", name="Join <b>Friday</b>")).to_be_visible()
        await ask_to_join(ana, "Ana")
        await expect(digits(gm)).to_have_text(await digits(ana).inner_text())
        await press(gm, "Let in")
        await expect_seated(ana, "Ana")
        await expect(entry(ana, 2)).to_be_visible()
        await write(gm, Dice_formula="2d6", What_for="Ambush")
        await press(gm, "Roll")
        await expect(ana.locator(".rs-entries .rs-card")).to_contain_text("Ambush")

        await press(gm.locator(".notes"), "My link")
        elsewhere = await visit(await take_invite(gm))
        await confirm(elsewhere, "I copied it from my own device")
        await expect_seated(elsewhere, "Game master")

        wire = await Wire.open(server.host)
        (day,) = (
            each["expires"] for each in (await wire.ask("tables"))["tables"] if each.get("expires")
        )
        await wire.socket.close()
        shown = "{0:%B} {0.day}, {0.year}".format(date.fromisoformat(day))
        await expect(ana.locator("main")).to_contain_text(f"will be deleted after {shown}")
        host = await visit(server.host)
        await expect(host.locator("summary", has_text="Friday")).to_contain_text(
            re.compile(rf"\d kB · last used .+ · expires after {shown}")
        )
        await visit.close()


async def test_a_newcomer_comes_back_to_find_that_they_were_let_in(site, table, visit):
    gm = await visit.seated(table.invite)
    link = await join_link(gm)
    first = await visit(site.url)
    await write(first, Join_link_or_invite=f"<{link}>")
    await press(first, "Join the table")
    await ask_to_join(first, MARKUP)
    shown = await digits(first).inner_text()
    await first.reload()
    await expect(digits(first)).to_have_text(shown)
    await expect(button(first, "Start a table")).to_have_count(0)
    await first.goto("about:blank")

    await gm.reload()
    await expect(gm).to_have_title("(1 waiting) The Marches")
    await open_seats(gm)
    await expect(row(gm, f"{MARKUP} asks to join")).to_contain_text(shown)
    await press(gm, "Let in")
    await expect(gm).to_have_title("The Marches")
    await expect(gm.locator(".rs-newcomers")).to_have_count(0)

    back = await another_tab(first, site.url)
    await back.get_by_role("link", name="See the answer").click()
    await expect_seated(back, MARKUP)
    assert back.url == site.url
    again = await another_tab(first, link)
    await expect_seated(again, MARKUP)

    await press(again, "Leave")
    await press(again, "Forget")
    await confirm(again, "Forget")
    await expect(button(again, "Sit down")).to_have_count(0)
    await again.goto(link)
    await expect(again.get_by_label("Your name")).to_have_value("")


async def test_a_taken_name_is_offered_another_and_a_newcomer_is_turned_away(table, visit):
    await table.seat("Ana")
    gm = await visit.seated(table.invite)
    await press(gm, "Invite players")
    dialog = gm.get_by_role("dialog")
    ana = await visit(await dialog.get_by_role("textbox").input_value())
    await ask_to_join(ana, "ana")
    await expect(ana.get_by_role("alert")).to_contain_text("“ana 2” is free")
    await expect(ana.get_by_label("Your name")).to_have_value("ana 2")
    await press(ana, "Ask to join")
    await press(ana, "Use another name")
    await ask_to_join(ana, "Anya")
    await expect(row(dialog, "Anya")).to_be_visible()
    await expect(row(dialog, "ana 2")).to_have_count(0)
    await press(row(dialog, "Anya"), "Turn away")
    await expect(ana.locator(".rs-problem")).to_contain_text("GM")
    await expect(digits(ana)).to_have_count(0)
    assert [seat["name"] for seat in (await table.gm.ask("seats"))["seats"]] == ["GM", "Ana"]


async def test_the_link_is_opened_replaced_and_turned_off(table, visit):
    gm = await visit.seated(table.invite)
    await press(gm, "Invite players")
    await set_mode(gm, "Anyone", "gets a seat at once")
    box = gm.get_by_role("textbox", name="Join link")
    old = await box.input_value()
    ana = await visit(old)
    await ask_to_join(ana, "Ana")
    await expect_seated(ana, "Ana")

    await press(gm, "Replace the link")
    await press(gm.get_by_role("dialog", name="Replace the join link?"), "Replace the link")
    await expect(box).not_to_have_value(old)
    new, ben = await box.input_value(), await visit(old)
    await expect(ben.get_by_role("alert")).to_contain_text("replaced")
    await ana.goto(new)
    await press(ana, "Sit down as Ana")
    await expect_seated(ana, "Ana")

    await set_mode(gm, "Nobody new", "The join link is off")
    await expect(box).to_have_count(0)
    await ben.goto(new)
    await expect(ben.get_by_role("alert")).to_contain_text("off")


async def test_a_gm_lets_in_the_home_network_and_shuts_it_out(at_home, visit):
    gm = await visit.seated(at_home.invite(at_home.node.first_token))
    await press(gm, "Invite players")
    dialog, box = gm.get_by_role("dialog"), gm.get_by_role("textbox", name="Join link")
    await expect(dialog).to_contain_text("works on this computer only")
    await press(dialog, "Let in my home network")
    await expect(box).to_have_value(re.compile(f"^http://127.0.0.2:{at_home.port}/#join="))
    phone = await visit(await box.input_value())
    await expect(phone.get_by_label("Your name")).to_be_visible()
    await press(dialog, "Shut it out again")
    await expect(box).to_have_value(re.compile(f"^{at_home.url}#join="))
    assert at_home.node.home_network.url is None
    await visit.close()


async def test_a_gm_saves_the_ledger_and_deletes_the_table(site, table, visit, js):
    gm, ana = await visit.seated(table.invite), await visit.seated(await table.seat("Ana"))
    await roll(ana, 3, Dice_formula="1d6")
    ledger = await table.gm.ledger()
    link = await js("return rollseal.shortLink(url, receipt)", url=site.url, receipt=ledger[2])
    await open_seats(ana)
    await expect(row(ana, "GM")).to_be_visible()
    await expect(button(ana, "Delete table")).to_have_count(0)
    await open_seats(gm)
    await press(gm, "Delete table")
    assert await keep_a_copy(gm) == ledger
    await press(gm, "Delete for good")
    for page in (gm, ana):
        await expect(page.get_by_role("alert")).to_contain_text("This table has been deleted")
        await expect(button(page, "Sit down")).to_have_count(0)
    await ana.goto(link)
    await expect(ana.locator("main")).to_contain_text("table has been deleted")
    await paste(ana, ledger[2])
    await says(ana, "valid")
    await expect(ana.locator(".rs-report .rs-note")).to_contain_text("Its table has been deleted")


async def test_the_host_saves_the_ledger_and_deletes_a_table(site, visit):
    async with Table.made(site, f"Doomed {MARKUP}") as doomed:
        await doomed.gm.roll("1d6")
        host = await visit(site.host)
        folder = host.locator("details", has_text=f"Doomed {MARKUP}")
        await folder.locator("summary").click()
        await press(folder, "Delete table")
        await expect(host.get_by_role("dialog")).to_contain_text(f"Delete Doomed {MARKUP}?")
        types = [payload(receipt)["type"] for receipt in await keep_a_copy(host)]
        assert types == ["notice", "roll", "notice"]
        await press(host, "Delete for good")
        await expect(folder).to_have_count(0)
        await expect(host.get_by_role("dialog")).to_have_count(0)


async def test_a_request_that_a_replaced_link_dropped_can_be_dismissed(site, table, visit):
    code = (await table.gm.ask("join_link"))["code"]
    page = await visit(f"{site.url}#join={code}&key={site.key}")
    await ask_to_join(page, "Cleo")
    await expect(page.get_by_text("You have asked to join as Cleo")).to_be_visible()
    await table.gm.ask("join_link", replace=True)
    await press(page, "Leave")
    await press(page, "Dismiss")
    await page.reload()
    await expect(page.get_by_role("heading", name="Take a seat")).to_be_visible()
    await expect(page.get_by_text("You have asked for a seat")).to_have_count(0)
