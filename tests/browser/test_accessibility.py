"""axe-core finds nothing on any screen, light or dark."""

from tempfile import TemporaryDirectory

import pytest
from playwright.async_api import expect

from tests.browser.acts import (
    PHONE,
    answer,
    ask_to_join,
    button,
    call,
    close,
    entry,
    invite_player,
    join_link,
    odds,
    pick,
    pick_system,
    press,
    prompts,
    roll,
    row,
    write,
)
from tests.support import ROOT, missing
from tests.support.processes import ServerProcess

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]

AXE = ROOT / "node_modules/axe-core/axe.min.js"
OF_COLOUR = ["color-contrast", "link-in-text-block"]
VIOLATIONS = """async (options) => (await axe.run(options)).violations.flatMap(({ id, nodes }) =>
  nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 120)} ${failureSummary}`))"""


async def arriving(site, table, visit):
    page = await visit(site.url)
    await write(page, Join_link_or_invite="nonsense")
    await press(page, "Join the table")
    await expect(page.get_by_role("alert")).to_be_visible()
    yield "door", page
    await page.goto(site.host)
    await page.locator("summary").last.click()
    await expect(button(page, "New invite").first).to_be_visible()
    yield "host", page
    await page.goto(table.invite)
    await pick(page, "Seats")
    await invite_player(page, "Bartholomew")
    await expect(page.get_by_label("Invite link")).to_be_visible()
    yield "invite", page
    await press(page, "Close")
    yield "seats", page
    await press(page, "Game systems")
    yield "game systems", page
    await press(page, "Close")
    await press(row(page, "Bartholomew"), "Revoke")
    yield "revoke", page
    await press(page, "Cancel")
    await press(page, "Leave")
    yield "saved seats", page


async def joining(site, table, visit):
    gm = await visit.seated(table.invite)
    link = await join_link(gm)
    cleo = await visit(link)
    await ask_to_join(cleo, "GM")
    await expect(cleo.get_by_role("alert")).to_be_visible()
    yield "name", cleo
    await ask_to_join(cleo, "Cleo")
    await expect(cleo.locator(".rs-digits")).to_be_visible()
    yield "waiting", cleo
    await expect(button(gm, "Let in")).to_be_visible()
    yield "newcomer", gm
    await press(gm, "Invite players")
    await expect(button(gm.get_by_role("dialog"), "Let in")).to_be_visible()
    yield "join link", gm
    await press(gm, "Close")
    await pick(gm, "Seats")
    await press(gm, "Delete table")
    yield "delete", gm
    with (
        TemporaryDirectory() as data,
        ServerProcess(data, "--community", "--expire-after", 30) as community,
    ):
        founder = await visit(community.url)
        await write(founder, Table_name="Friday")
        yield "community", founder
        await press(founder, "Start a table")
        await expect(entry(founder, 1)).to_be_visible()
        yield "started", founder
        await founder.close()


async def playing(site, table, visit):
    gm, ana = await visit.seated(table.invite), await visit.seated(await table.seat("Ana"))
    await table.seat("Ben")
    await roll(ana, 4, Dice_formula="{4d6kh3, 2d8x}kh + 2 # fire", What_for="Blast")
    await pick_system(ana, "Traveller")
    await pick(ana, "GM only (blind)")
    await roll(ana, 5, Character="Vash")
    await expect(ana.locator(".rs-bands")).to_be_visible()
    yield "traveller", ana
    await pick(ana, "Everyone")
    await pick_system(ana, "Victory goal")
    await roll(ana, 6, What_for="Climb")
    await write(ana, What_for="Climb")
    await press(ana, "Save as a favourite")
    await write(ana, Skill=99)
    await press(ana, "Roll")
    yield "fault", ana
    seq = await call(gm, "Victory pool", seats=["GM", "Ana", "Ben"], What_for="Duel", Target=20)
    await answer(prompts(gm), Character="Baron")
    await expect(prompts(ana)).to_contain_text("Duel")
    yield "prompt", ana
    await press(prompts(ana), "Answer")
    await expect(odds(ana.get_by_role("dialog"))).to_contain_text("chance of success")
    yield "answer", ana
    await press(ana, "Close")
    await answer(prompts(ana), Skill=7)
    yield "choices", ana
    await close(gm, seq)
    yield "closed", gm
    await press(gm, "Call for a roll")
    await expect(gm.get_by_role("dialog")).to_be_visible()
    yield "call", gm


async def on_a_phone(site, table, visit):
    page = await visit.seated(await table.seat("Ana"), viewport=PHONE)
    await press(page, "Adv (advantage)")
    await roll(page, 3)
    yield "result", page
    await roll(page, 4, Dice_formula="24d20 + 1 >= 300")
    await pick_system(page, "Victory pool")
    await roll(page, 5, Skill=7)
    await pick(page, "Seats")
    await table.gm.roll()
    await expect(page.locator(".rs-news")).to_have_text("1")
    yield "choice and news", page


async def checking(site, table, visit):
    receipts = [(await table.gm.roll("20d6"))["receipt"] for _ in range(4)]
    page = await visit.seated(table.invite)
    await write(page, Dice_formula="3d6x5")
    await expect(page.locator(".rs-reading .rs-note")).to_be_visible()
    yield "readings", page
    await write(page, Dice_formula="Hit: 1d20 + ?{Bonus|0}\n/gmroll ?{With|Fist,1d4|Axe,1d8}")
    await expect(page.locator(".rs-reading .rs-tag")).to_be_visible()
    yield "message", page
    await press(entry(page, 3), "Verify")
    await expect(page.locator(".rs-verdict")).to_be_visible()
    yield "report", page
    await press(page, "Close")
    await table.gm.roll("60d6")
    await pick(page, "Ledger")
    await expect(page.locator(".rs-charts .rs-plot")).to_be_visible()
    yield "ledger", page
    await page.goto(f"{site.url}verify")
    for name, pasted in {"valid": receipts[0], "invalid": "2d6 = 12"}.items():
        await page.get_by_label("Receipt, link or proof").fill(pasted)
        await press(page, "Verify")
        await expect(page.locator(".rs-verdict")).to_have_attribute("data-state", name)
        await page.locator("details").evaluate_all("all => all.map((each) => (each.open = true))")
        yield f"verifier, {name}", page


@pytest.mark.parametrize("tour", [arriving, joining, playing, on_a_phone, checking])
async def test_axe_finds_nothing(tour, site, table, visit):
    if not AXE.exists():
        missing("axe-core is not installed. Run: npm install")
    found = []
    async for screen, page in tour(site, table, visit):
        await expect(page.locator("[aria-busy]:not(button)")).to_have_count(0)
        if not await page.evaluate("'axe' in window"):
            await page.evaluate(AXE.read_text("utf-8"))
        # Only the colours differ in the dark.
        for scheme, rules in {"dark": {"runOnly": OF_COLOUR}, "light": {}}.items():
            await page.emulate_media(color_scheme=scheme)
            found += [(screen, scheme, each) for each in await page.evaluate(VIOLATIONS, rules)]
    assert not found, "\n".join(map(str, found))
