"""A month on, with the server off, a GM settles a dispute from a saved copy or a proof."""

import asyncio
import json
import re
import shutil
from types import SimpleNamespace

import pytest
from playwright.async_api import expect

import rollseal
from tests.browser.acts import button, entry, pick, stop_the_clock
from tests.browser.conftest import fixture
from tests.browser.test_disputes import POOL, REROLL, short, title
from tests.browser.test_verifier import paste, says
from tests.browser.visits import Table, Visits, over_lan
from tests.support.processes import ServerProcess, rollseal_command

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]

MARKUP = "</script><!--<script><img src=x>"


async def downloaded(page, folder, *presses):
    async with page.expect_download() as waiting:
        for each in presses:
            await each.click()
    download = await waiting.value
    await download.save_as(path := folder / download.suggested_filename)
    return path


async def command(*words):
    done = await asyncio.to_thread(rollseal_command, *words)
    assert done.returncode == 0, done.stderr
    return done.stdout


async def play(server, folder, visits):
    async with Table.made(server, MARKUP) as table:
        ana = await visits.seated(await table.seat("Ana"))
        await table.gm.roll("1d100", label=MARKUP)
        cut = await table.cut_roll(POOL, label="Leap the chasm")
        await table.gm.choose(cut, REROLL)
        secret = await table.gm.roll("4dF", label="Ambush", visibility="gm")
        await table.gm.ask(
            "call",
            seats=[secret["record"]["seat"]["id"]],
            check={"kind": "formula"},
            nonce="0" * 32,
        )
        gm = await visits.seated(table.invite)
        kept = SimpleNamespace(cut=cut, secret=secret["record"]["seq"], invite=table.invite)
        kept.proof = await downloaded(gm, folder, button(entry(gm, cut), "Save proof"))
        for name, answer in (("sealed", "Keep it sealed"), ("shown", "Show the roll")):
            presses = button(entry(gm, kept.secret), "Save proof"), button(gm, answer)
            setattr(kept, f"{name}_proof", await downloaded(gm, folder / name, *presses))
        await pick(gm, "Ledger")
        for name, answer in (("copy", "Keep them sealed"), ("opened", "Show secret rolls")):
            presses = button(gm, "Keep a copy"), button(gm, answer)
            setattr(kept, name, await downloaded(gm, folder / name, *presses))
        kept.stored = await gm.evaluate("JSON.stringify(localStorage)")
        kept.exported = folder / "exported.html"
        await command("export", "--html", "--invite", table.invite, "--output", kept.exported)
        kept.receipts = await table.gm.ledger()
        for page in (ana, gm):
            await page.close()
        return kept


async def go_on(server, kept, path, formula):
    invite = re.sub("^[^#]*", server.url, kept.invite)
    async with rollseal.connect(invite) as gm:
        rolled = await gm.roll(formula, cut=False)
    await command("export", "--html", "--invite", invite, "--output", path)
    return rolled.receipt


@fixture(scope="session")
async def kept(browser, tmp_path_factory):
    """What a GM saved. The host then played on, restored a backup, played again, and stopped."""
    folder, visits = tmp_path_factory.mktemp("kept"), Visits(browser)
    with ServerProcess(folder / "data", "--rate-limit", 0) as server:
        kept = await play(server, folder, visits)
        kept.key, kept.link = server.key, short(server, kept.receipts[kept.cut - 1])
    await visits.close()
    shutil.copytree(folder / "data", folder / "backup")
    kept.later, kept.rewritten = folder / "later.html", folder / "rewritten.html"
    with ServerProcess(folder / "data") as server:
        kept.later_receipt = await go_on(server, kept, kept.later, "1d6")
    with ServerProcess(folder / "backup") as server:
        kept.forked_receipt = await go_on(server, kept, kept.rewritten, "1d8")
    return kept


async def opened(visit, path):
    page = await visit(path.as_uri(), offline=True)
    await expect(page.locator("#audit")).to_contain_text("signed, and in their place")
    return page


async def check(page, given):
    await pick(page, "Verifier")
    if isinstance(given, str):
        await page.get_by_label("Receipt, link or proof").fill(given)
        await button(page.locator("form"), "Verify").click()
    else:
        await page.locator("[type=file]").set_input_files(given)


@pytest.mark.parametrize("which", ["copy", "exported"])
async def test_a_copy_has_the_log_its_reports_and_the_audit(kept, visit, which):
    page = await opened(visit, getattr(kept, which))
    await expect(page.locator("h1")).to_have_text(MARKUP)
    await expect(entry(page, 3).locator("h3")).to_have_text(MARKUP)
    await expect(entry(page, kept.secret).locator(".rs-sealed")).to_be_visible()
    await expect(page.locator(".rs-call")).to_contain_text("Still to roll: GM")
    offered = await page.locator(".rs-entries button").all_inner_texts()
    assert set(offered) == {"Verify", "Save proof"}

    await page.get_by_role("searchbox").fill("chasm")
    await expect(page.locator(".rs-entries > li")).to_have_count(2)
    await button(entry(page, kept.cut), "Verify").click()
    await expect(title(page)).to_contain_text(f"Replaced by #{kept.cut + 1}: ")
    await expect(page.locator("[data-section=steering]")).to_contain_text("Ana")
    await expect(page.locator("[data-section=limits]")).to_contain_text("ends at entry")
    await title(page).get_by_role("link").click()
    await expect(title(page)).to_have_text(["Valid signature and dice"])

    await pick(page, "Ledger")
    await expect(page.locator(".rs-audit")).to_contain_text("d100 (1 of the 1,000 that it takes)")
    await expect(page.locator(".rs-plot")).to_have_count(0)


@pytest.mark.parametrize("what", ["link", "receipt", "proof", "pasted proof"])
async def test_a_copy_tells_that_a_cut_roll_was_replaced(kept, visit, what):
    page = await opened(visit, kept.copy)
    pasted = {"receipt": kept.receipts[kept.cut - 1], "pasted proof": kept.proof.read_text()}
    await check(page, pasted.get(what) or getattr(kept, what))
    await says(page, "superseded")
    await expect(page.locator("[data-section=steering]")).to_contain_text("Ana")


async def test_a_copy_finds_a_rewrite_and_blames_nobody_for_being_old(kept, visit):
    page = await opened(visit, kept.later)
    for given, said in (
        (kept.rewritten, "The ledger was rewritten at #"),
        (kept.copy, "That ledger ends at #"),
        (kept.forked_receipt, "The ledger was rewritten"),
        ("\n".join(kept.receipts[1:]), "That is not a whole ledger"),
        (kept.link[:-32] + "0" * 32, "Not in this copy"),
        (kept.proof.read_text()[:-200], "Part of this is missing"),
    ):
        await check(page, given)
        await expect(title(page)).to_contain_text(said)
    page = await opened(visit, kept.copy)
    await check(page, kept.later)
    await expect(title(page)).to_have_text("Nothing was rewritten")
    await check(page, kept.later_receipt)
    await expect(page.locator(".rs-report")).to_contain_text("past the end of the copy")


async def test_a_file_holds_only_the_secrets_that_were_chosen(kept, visit):
    opening = kept.receipts[kept.secret - 1].partition("~")[2]
    passwords = re.findall(r"token=([\w-]+)", kept.invite) + re.findall("[0-9a-f]{64}", kept.stored)
    for path in (kept.copy, kept.exported, kept.sealed_proof, kept.opened, kept.shown_proof):
        content = path.read_text("utf-8")
        assert (opening in content) == (path in (kept.opened, kept.shown_proof))
        assert (
            not re.search("Ambush|4dF", content.partition('id="saved">\n')[2])
            or path == kept.opened
        )
        for password in set(passwords) - {kept.key}:
            assert password not in content
    page = await opened(visit, kept.opened)
    await expect(page.get_by_text("This copy holds secret rolls")).to_be_visible()
    await expect(entry(page, kept.secret).get_by_role("img", name="dF")).to_have_count(4)


async def test_a_copy_shows_its_latest_rolls_before_it_has_audited_the_rest(kept, visit):
    page = await visit("about:blank")
    await stop_the_clock(page)
    await page.goto(kept.copy.as_uri())
    await expect(entry(page, kept.secret)).to_be_visible()
    progress = page.get_by_role("progressbar", name=f"Checking entry 1 of {len(kept.receipts)}")
    await expect(progress).to_be_visible()
    await page.clock.resume()
    await expect(page.locator("#audit")).to_contain_text("signed, and in their place")
    await expect(page.get_by_role("progressbar")).to_have_count(0)


async def test_a_copy_allows_no_network(kept, visit, site):
    page = await visit(kept.copy.as_uri())
    assert (
        await page.evaluate("url => fetch(url).then(() => 'sent', () => 'refused')", site.url)
        == "refused"
    )
    assert "Content Security Policy" in visit.errors[0]
    visit.errors.clear()


async def test_a_copy_shows_only_signed_dice_and_fails_if_edited(kept, visit, tmp_path):
    lines = kept.copy.read_text("utf-8").split("\n")
    at = lines.index('<script type="application/json" id="saved">') + 1
    saved = json.loads(lines[at])
    [die] = saved["layouts"][2]["terms"][0]["dice"]
    signed, die["face"] = die["face"], die["face"] % 100 + 1
    lines[at] = json.dumps(saved).replace("<", r"\u003c")
    (path := tmp_path / "edited.html").write_text("\n".join(lines), "utf-8")
    page = await opened(visit, path)
    await expect(entry(page, 3).locator(".rs-die")).to_have_attribute("title", f"d100: {signed}")

    lines.remove(kept.receipts[2])
    path.write_text("\n".join(lines), "utf-8")
    await page.reload()
    await expect(page.locator("#audit")).to_contain_text("The audit stopped at entry")
    path.write_text("\n".join(lines)[:-500], "utf-8")
    await page.reload()
    await expect(page.locator("main")).to_contain_text("cut short")


async def test_the_commands_read_a_copy_and_the_proofs_that_it_saves(kept, visit, tmp_path):
    assert "SOUND" in await command("audit", kept.copy, "--key", kept.key, "--holding", kept.proof)
    page = await opened(visit, kept.copy)
    proof = await downloaded(page, tmp_path, button(entry(page, kept.cut), "Save proof"))
    assert rollseal.verify_proof(proof.read_text(), kept.key).superseded_by == kept.cut + 1


async def test_the_verifier_takes_a_proof_with_the_server_on_or_off(visit, tmp_path):
    with ServerProcess(tmp_path / "data") as server:
        async with Table.made(server) as table:
            await table.gm.roll(POOL)
            await table.gm.choose(2, REROLL)
            page = await visit.seated(over_lan(table.invite))
        await button(entry(page, 2), "Verify").click()
        proof = await downloaded(page, tmp_path, button(page.locator(".rs-report"), "Save proof"))
        await page.goto(over_lan(f"{server.url}verify"))
        await paste(page, proof.read_text())
        await says(page, "superseded")
        await page.close()
        page = await visit(f"{server.url}verify")
        await paste(page, "nonsense")
        await says(page, "invalid", "malformed")
    await page.locator("[type=file]").set_input_files(proof)
    await says(page, "superseded")
    await expect(page.locator("[data-section=limits]")).to_contain_text("picked by its maker")
    visit.forgive_outage()


async def test_the_verifier_says_what_a_saved_copy_is_for(kept, visit, site):
    page = await visit(f"{site.url}verify")
    await page.locator("[type=file]").set_input_files(kept.copy)
    await expect(page.locator("#result")).to_contain_text("That is a saved copy")


async def test_on_plain_http_a_proof_is_checked_at_its_own_table(site, table, visit):
    await table.gm.roll(POOL)
    await table.gm.choose(2, REROLL)
    async with rollseal.connect(table.invite) as gm:
        proof = await gm.proof(2)
    async with Table.made(site, "Another") as other:
        page = await visit.seated(over_lan(other.invite))
    await page.goto(over_lan(f"{site.url}verify"))
    await paste(page, proof)
    await expect(page.locator("#result")).to_contain_text("The signature was not checked")
    for invite in (table.invite, other.invite):
        await page.goto(over_lan(invite))
        await expect(entry(page, 1)).to_be_visible()
    await page.goto(over_lan(f"{site.url}verify"))
    await paste(page, proof)
    await says(page, "superseded")


async def test_a_ledger_that_lost_the_later_step_does_not_overrule_a_proof(visit, tmp_path):
    with ServerProcess(tmp_path / "data") as server:
        async with rollseal.connect(server.gm) as gm:
            rolled = await gm.roll(rollseal.VictoryPool(characteristic=6, skill=9, difficulty=25))
            await command("backup", tmp_path / "backup", "--data", server.data)
            await gm.choose(rolled, rolled.roll.outcome.choices[0])
            proof = await gm.proof(rolled.seq)
    with ServerProcess(tmp_path / "backup") as server:
        page = await visit(f"{server.url}verify")
        await paste(page, proof)
        await says(page, "superseded")
