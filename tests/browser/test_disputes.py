"""A GM who can't program settles a dispute in the browser."""

import asyncio
import csv
import io
from types import SimpleNamespace

import pytest
from playwright.async_api import expect

from rollseal_server.ledger import calls
from rollseal_server.server import running
from rollseal_server.settings import Settings
from tests.browser.acts import button, entry, listed, pick
from tests.browser.test_verifier import doctored, link, paste, says
from tests.browser.visits import Table, over_lan
from tests.support import ledgers
from tests.support.forge import payload, sha
from tests.support.processes import ServerProcess, rollseal_command
from tests.support.wire import Wire

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 25}
REROLL = {"type": "reroll", "die": 0}


def short(site, receipt):
    record = payload(receipt := receipt.partition("~")[0])
    return f"{site.url}verify#entry={record['table']}/{record['seq']}/{sha(receipt)[:32]}"


def title(page):
    return page.locator(".rs-verdict h2")


async def test_a_replaced_step_says_what_replaced_it(site, table, visit):
    first = await table.gm.roll(POOL)
    second = await table.gm.choose(2, REROLL)
    for address in (short(site, first["receipt"]), link(site, first["receipt"])):
        page = await visit(address)
        await says(page, "superseded")
        await expect(title(page)).to_have_text(f"Replaced by #3: {second['detail']['summary']}")
    await title(page).get_by_role("link", name="#3").click()
    await says(page, "valid")


async def test_a_report_reads_from_the_top_in_the_words_of_replay(table, visit):
    rolls = [await table.gm.roll("1d20", label=f"Try {number}") for number in range(7)]
    page = await visit.seated(table.invite)
    await button(entry(page, 5), "Verify").click()
    await expect(title(page)).to_have_text("Valid roll")
    headings = await page.locator(".rs-report > h3, .rs-report > section > h3").all_inner_texts()
    assert headings == [
        "What was rolled, at “The Marches”",
        *("Does it still stand?", "Who could have chosen it?"),
        *("How do the rules read the dice?", "How likely was that?"),
        "This seat's rolls just before and after",
    ]
    assert await page.locator(".rs-nearby a").all_inner_texts() == ["#3", "#4", "#6", "#7"]
    assert (
        rolls[3]["record"]["proofs"][0]["secret"]
        not in await page.locator(".rs-report").inner_text()
    )
    words = "replay", "--seq", 5, "--invite", table.invite
    replayed = (await asyncio.to_thread(rollseal_command, *words)).stdout
    for line in await page.locator(".rs-report > section > p, .rs-verdict p").all_text_contents():
        assert line in replayed


async def test_on_plain_http_a_changed_receipt_is_called_that(site, table, visit):
    receipt = (await table.gm.roll())["receipt"]
    page = await visit.seated(over_lan(table.invite))
    await page.goto(over_lan(f"{site.url}verify"))
    assert not await page.evaluate("isSecureContext")
    for at in (110, 300, 700, len(receipt) - 20):
        await paste(page, receipt)
        await says(page, "valid")
        await paste(page, f"{receipt[:at]}xyz{receipt[at + 3 :]}")
        await expect(title(page)).to_have_text("Changed after signing")


async def test_on_plain_http_a_visitor_gets_two_verdicts(site, table, visit):
    receipt = (await table.gm.roll())["receipt"]
    page = await visit(over_lan(link(site, receipt)))
    assert "can't check signatures here, so it asked the server" in await says(page, "valid")
    await paste(page, link(site, doctored(receipt, label="Forged")))
    assert "made up or changed" in await says(page, "invalid", "missing")


@pytest.mark.parametrize("formula", ["4dF + 2", "2d20kl"])
async def test_a_visitor_sees_the_dice_as_the_log_shows_them(site, table, visit, formula):
    receipt = (await table.gm.roll(formula))["receipt"]
    seated, visitor = await visit.seated(table.invite), await visit(link(site, receipt))
    await says(visitor, "valid")
    bodies = (scope.locator(".rs-card-body") for scope in (entry(seated, 2), visitor))
    assert len({await body.inner_html() for body in bodies}) == 1


async def test_what_a_restore_has_lost_is_not_in_the_ledger(tmp_path, visit):
    with ServerProcess(tmp_path / "data") as server:
        rollseal_command("backup", tmp_path / "backup", "--data", server.data)
        gm = await Wire.open(server.gm)
        lost = [await gm.roll(), await gm.roll(visibility="gm"), await gm.ask("reveal", seq=3)]
    with ServerProcess(tmp_path / "backup", port=server.port):
        for page in (await visit("about:blank"), await visit.seated(server.gm)):
            for address in (link(server, lost[0]["receipt"]), link(server, lost[2]["receipt"])):
                await page.goto("about:blank")
                await page.goto(address)
                assert "in the ledger?" not in await says(page, "invalid", "missing")
                await expect(title(page)).to_have_text("Not in the ledger")
            await page.goto(short(server, lost[0]["receipt"]))
            await expect(title(page)).to_have_text("Not in the ledger")
            await page.close()


async def test_a_page_that_sees_a_restore_offers_its_proof_and_says_so(tmp_path, visit):
    with ServerProcess(tmp_path / "data") as server:
        rollseal_command("backup", tmp_path / "backup", "--data", server.data)
        page = await visit.seated(server.gm, permissions=["clipboard-read", "clipboard-write"])
        lost = await (await Wire.open(server.gm)).roll(visibility="gm")
        await expect(entry(page, 2)).to_be_visible()
    with ServerProcess(tmp_path / "backup", port=server.port):
        await button(page, "Copy the last receipt seen").click()
        await expect(button(page, "Copied")).to_be_visible()
        copied = await page.evaluate("navigator.clipboard.readText()")
        assert copied == lost["receipt"].partition("~")[0]
        await button(page, "Sit down").click()
        await pick(page, "Ledger")
        await expect(page.locator(".rs-audit")).to_contain_text("Entry 2 says that a backup was")
        await expect(page.locator(".rs-audit")).to_contain_text("rewritten the ledger and signed")
        await page.close()
    visit.forgive_outage()


async def test_a_closed_call_has_its_target_and_a_revealed_roll_is_whole(site, table, visit):
    seats = [table.gm.welcome["seat"]["id"]]
    terms = {"seats": seats, "check": {"kind": "formula"}, "target": 14, "hidden": True}
    called = await table.gm.ask("call", **terms)
    await table.gm.ask("close", seq=2)
    await table.gm.roll("2d6", visibility="gm")
    await table.gm.ask("reveal", seq=4)
    visitor = await visit(short(site, called["receipt"]))
    await expect(visitor.locator("[data-section=standing]")).to_contain_text(
        "Its hidden target was 14. Entry 2"
    )
    await expect(visitor.locator(".rs-report > h3").first).to_contain_text("What it says")

    ana = await visit.seated(await table.seat("Ana"))
    await expect(entry(ana, 4)).to_contain_text("A roll that was sealed.")
    await button(entry(ana, 4), "Verify").click()
    await expect(ana.locator("[data-section=steering]")).to_contain_text("It was not cut.")
    await expect(ana.locator("[data-section=steering]")).not_to_contain_text("The seal may hide")


async def test_a_close_that_moved_its_target_does_not_hold(tmp_path, visit, monkeypatch):
    honest = calls.ClosedRecord
    monkeypatch.setattr(calls, "ClosedRecord", lambda **fields: honest(**fields | {"target": 19}))
    async with running(Settings(data=tmp_path, port=0)) as server:
        gm = await Wire.open(invite := server.invite(server.node.first_token))
        terms = {"seats": [gm.welcome["seat"]["id"]], "check": {"kind": "formula"}, "hidden": True}
        site = SimpleNamespace(url=invite.partition("#")[0])
        for target, verdict in ((19, ["valid"]), (12, ["invalid", "bad_call"])):
            called = await gm.ask("call", target=target, **terms)
            for _ in range(20):  # Or the server's own report would stumble on the call.
                await gm.roll()
            closed = await gm.ask("close", seq=called["record"]["seq"])
            await says(await visit(short(site, closed["receipt"])), *verdict)
        await gm.socket.close()


async def test_a_roll_from_another_table_has_that_tables_name(site, table, visit):
    async with Table.made(site, "The Ashes") as other:
        elsewhere = (await other.gm.roll())["receipt"]
    page = await visit.seated(table.invite)
    await page.goto(link(site, elsewhere))
    assert "from another table" in await says(page, "valid")
    await expect(page.locator(".rs-at-table")).to_contain_text("The Ashes")


async def test_revealing_an_early_step_shows_the_whole_roll(table, visit):
    ana = await visit.seated(await table.seat("Ana"))
    for parent in (3, 5):
        await table.gm.roll(POOL, visibility="gm")
        await table.gm.choose(parent, REROLL)
    gm = await visit.seated(table.invite)
    await button(entry(gm, 3), "Reveal").click()
    await expect(gm.get_by_role("dialog")).to_contain_text("the whole roll, which went on to #4")
    await button(gm.get_by_role("dialog"), "Reveal").click()
    await expect(entry(ana, 8)).to_contain_text("Reroll after #3")
    await expect(entry(ana, 3)).to_contain_text("Revealed in #7")
    await expect(entry(ana, 3)).to_contain_text("Continued in #4")

    early = await asyncio.to_thread(rollseal_command, "reveal", 5, "--invite", table.invite)
    assert "Its later steps are revealed too" in early.stdout
    await expect(entry(ana, 9).locator(".rs-superseded")).to_contain_text("Continued in #6")
    await expect(entry(ana, 10)).to_contain_text("Reroll after #5")


async def test_a_sealed_roll_leads_to_its_reveal(site, table, visit):
    secret = await table.gm.roll("1d20", visibility="gm")
    page = await visit(short(site, secret["receipt"]))
    await expect(title(page)).to_have_text("Valid, and sealed")
    await table.gm.ask("reveal", seq=2)
    await page.reload()
    await expect(title(page)).to_have_text("Sealed, and revealed in #3")
    await expect(page.locator(".rs-summary")).to_have_text(secret["detail"]["summary"])
    await title(page).get_by_role("link").click()
    await expect(title(page)).to_have_text("Valid roll")


async def test_what_was_cut_short_gets_a_verdict_or_is_called_that(site, table, visit):
    receipt = (await table.gm.roll())["receipt"]
    page = await visit(link(site, receipt)[:-10])
    await says(page, "valid")
    for text in (receipt[: len(receipt) // 2], receipt[:-10], short(site, receipt)[:-10]):
        await paste(page, text)
        await expect(page.locator("#result")).to_contain_text("cut short")
        await paste(page, receipt)
        await says(page, "valid")


async def test_with_the_server_down_there_are_the_local_checks_or_a_message(tmp_path, visit):
    with ServerProcess(tmp_path / "data") as server:
        receipt = (await (await Wire.open(server.gm)).roll())["receipt"]
        page, verifier = await visit.seated(server.gm), await visit(link(server, receipt))
        await says(verifier, "valid")
    await expect(page.locator("#connection")).to_contain_text("Connection lost")
    await button(entry(page, 2), "Verify").click()
    await paste(verifier, receipt)
    for each in (page, verifier):
        await expect(title(each)).to_have_text("Valid signature and dice")
        await expect(each.locator(".rs-report")).to_contain_text("The server can't be reached")
    await button(page, "Close").click()
    await pick(page, "Ledger")
    await button(page, "Download the ledger").click()
    await expect(page.locator(".rs-toast")).to_contain_text("The server can't be reached")
    await page.close()
    visit.forgive_outage()


async def test_the_ledger_tab_agrees_with_the_commands(table, visit):
    ana = await Wire.open(await table.seat("=Ana"))
    await ana.roll("600d6+300d20", label='"Cursed", she says', actor='x;=1+1; "@y')
    await ana.roll("1d4", visibility="blind")
    for _ in range(2):
        await table.gm.ask("roll", **(await table.gm.declared("20d6"))[1])
    await table.gm.declared()
    page = await visit.seated(table.invite)
    await pick(page, "Ledger")
    await expect(page.locator(".rs-audit")).to_contain_text("Yes. All 9 entries are in their place")
    await expect(page.locator(".rs-audit li").first).to_contain_text(
        "=Ana rolled 901 dice. They came up"
    )
    await expect(page.locator(".rs-audit li").last).to_contain_text(
        "2 not cut, 1 begun and never made"
    )
    await expect(page.locator(".rs-audit")).to_contain_text("of the 40 that it takes)")

    async with page.expect_download() as download:
        await button(page, "Download the spreadsheet").click()
    saved = (await (await download.value).path()).read_text("utf-8")
    words = "export", "--csv", "--open", "--invite", table.invite
    exported = (await asyncio.to_thread(rollseal_command, *words)).stdout
    assert saved.splitlines() == exported.splitlines()
    for separator in ",;":
        cells = [
            cell for row in csv.reader(io.StringIO(saved), delimiter=separator) for cell in row
        ]
        assert [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))] == []
    assert "x;'=1+1;' " in saved
    await ana.socket.close()


async def test_the_log_is_filtered_searched_and_opened_at_a_number(tmp_path, visit):
    with ServerProcess(tmp_path / "data") as server:
        gm = await Wire.open(server.gm)
        token = (await gm.ask("create_seat", name="Ana", role="player"))["token"]
        ana = await Wire.open(f"{server.url}#token={token}&key={server.key}")
        await ana.roll(POOL, label="Climb the Wall")
        await gm.roll(label="Wall of fire")
        server.kill()
        await asyncio.to_thread(ledgers.fill, server.data, 356)
        ana = await Wire.open(f"{server.start().url}#token={token}&key={server.key}")
        await ana.choose(3, REROLL)
        page = await visit.seated(server.gm)

        async def shows(seqs):
            await expect(page.locator(".rs-entries > li")).to_have_count(len(seqs))
            assert await listed(page) == seqs

        await page.get_by_label("Find").fill("#2")
        await shows([5, 4, 3, 2, 1])
        await expect(entry(page, 2)).to_have_class("rs-sought")
        await entry(page, 3).get_by_role("link", name="#361").click()
        await expect(entry(page, 361)).to_have_class("rs-sought")
        await page.get_by_label("Find").fill(" wALL")
        await shows([361, 4, 3])
        await page.get_by_label("Whose rolls").select_option(label="Ana")
        await shows([361, 3])
        await page.get_by_label("Find").fill("nothing")
        await expect(page.get_by_text("No roll matches.")).to_be_visible()
        await page.close()
