"""Calls on the table page, round after round."""

import pytest
from playwright.async_api import expect

import rollseal
from tests.browser.acts import (
    alert,
    answer,
    button,
    close,
    entry,
    finish,
    focused_seq,
    pick,
    pick_system,
    press,
    prompts,
    records,
    roll,
    write,
)
from tests.browser.visits import Relay, changing
from tests.support.processes import ServerProcess

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def call_on_ana(table, check, **fields):
    [seat] = [each for each in (await table.gm.ask("seats"))["seats"] if each["name"] == "Ana"]
    return (await table.gm.ask("call", seats=[seat["id"]], check=check, **fields))["record"]["seq"]


async def test_an_answer_has_no_skill_and_no_secrecy_that_nobody_chose(table, visit):
    ana = await visit.seated(await table.seat("Ana"))
    await pick_system(ana, "Traveller")
    await pick(ana, "GM only (blind)")
    await roll(ana, 3, Level=3)
    terms = {"kind": "traveller-pool", "characteristic": {"required": 7}}
    await call_on_ana(table, terms)
    seq = await answer(prompts(ana), Level=8)
    given = (await records(table))[seq - 1]
    assert given["visibility"] == "public"
    assert given["roll"]["check"] == terms | {"characteristic": {"level": 8, "required": 7}}

    await call_on_ana(table, terms)
    await press(prompts(ana), "Answer")
    await ana.get_by_label("Skill: add it to this roll").check()
    seq = await finish(ana, Level=2, Required=1)
    assert (await records(table))[seq - 1]["roll"]["check"]["skill"] == {"level": 2, "required": 1}


async def test_a_failure_is_not_marked_reached(table, visit):
    ana = await visit.seated(await table.seat("Ana"))
    seq = await call_on_ana(table, {"kind": "victory-pool", "difficulty": 200}, target=2)
    await answer(prompts(ana), Skill=1)
    await expect(entry(ana, seq).locator(".rs-standings .rs-tag")).to_have_text("Failed")


async def test_the_gm_is_told_of_terms_that_nobody_could_meet(table, visit):
    await table.seat("Ana")
    gm = await visit.seated(table.invite)
    await press(gm, "Call for a roll")
    await pick_system(form := gm.get_by_role("dialog"), "Victory pool")
    await form.get_by_text("More options").filter(visible=True).click()
    await write(form, Wyrd_to_spend=0, Extra_dice=2)
    await press(form, "Call")
    await expect(form).to_contain_text("Nobody could answer this call. Each extra die costs 1 Wyrd")
    assert len(await records(table)) == 2


@pytest.mark.slow
async def test_two_rounds_with_two_characters_and_a_gm_who_is_not_ticked(site, table, visit):
    ana, gm = await visit.seated(await table.seat("Ana")), await visit.seated(table.invite)
    await press(gm, "Call for a roll")
    await (form := gm.get_by_role("dialog")).get_by_text("Name characters").click()
    await write(form, Characters_of_Ana="Alia, Bran", Dice_formula="@wits", What_for="Initiative")
    await press(form, "Call")
    await expect(form).to_have_count(0)
    first = await focused_seq(gm)
    await answer(prompts(ana), Character="alia", **{"@wits": 5})
    await expect(entry(ana, first)).to_contain_text("Still to roll: Bran (Ana)")
    await answer(prompts(ana), **{"@wits": 9})
    await expect(button(ana, "Answer")).to_have_count(0)
    await answer(entry(gm, first), Character="Thug", **{"@wits": 7})

    for _ in range(35):
        await table.gm.roll()
    await ana.reload()
    order = ana.get_by_role("region", name="Open calls, in order")
    await expect(order).to_have_text(f"Initiative #{first} 1. Bran 9 2. Thug 7 3. Alia 5")
    await expect(order).to_be_in_viewport()

    await press(entry(gm, first), "Call again")
    await answer(prompts(ana), **{"@wits": 2})
    old, new = (each for each in await records(table) if each["type"] == "call")
    assert all(old[name] == new[name] for name in ("seats", "characters", "check", "label"))
    await expect(order).to_have_text(f"Initiative #{new['seq']} 1. Alia 2")
    await close(gm, new["seq"])
    await close(gm, first)
    await expect(order).to_have_count(0)
    assert rollseal.audit(await table.gm.ledger(), site.key).ok


@pytest.mark.parametrize("later", [0, 40], ids=["in the log", "before it"])
async def test_a_device_that_follows_the_chain_notices_an_answer_left_out(table, visit, later):
    hers, his = await table.seat("Ana"), await table.seat("Ben")
    seq = await call_on_ana(table, {"kind": "formula"})
    async with rollseal.connect(hers) as ana:
        rolled = await ana.roll("1d6", answers=seq)
    for _ in range(later):
        await table.gm.roll()
    relay = Relay()
    relay.reply = changing("story", seqs=[seq])
    ben = await visit.seated(his, relay=relay, cut=None)
    await expect(alert(ben, "unread")).to_contain_text(f"withholds entry {rolled.seq}")


async def test_a_blind_hit_leads_to_damage(site, table, visit):
    hit = {"kind": "victory-pool", "characteristic": 5, "skill": 1, "difficulty": 1}
    async with rollseal.connect(await table.seat("Ana")) as ana:
        await ana.roll(hit, actor="Alia", visibility="blind")
    gm = await visit.seated(table.invite)
    damage = await answer(entry(gm, 3), "Damage", Weapon=4)
    await expect(entry(gm, damage)).to_contain_text("Alia")
    await expect(button(entry(gm, 3), "Damage")).to_have_count(0)
    assert (await records(table))[damage - 1]["type"] == "sealed"
    assert rollseal.audit(await table.gm.ledger(), site.key).ok


async def test_a_prompt_costs_nothing_for_the_entries_since_its_call(table, visit):
    hers = await table.seat("Ana")
    for _ in range(40):
        await call_on_ana(table, {"kind": "formula"})
    for _ in range(150):
        await table.gm.roll()
    relay, fetched = Relay(), []
    relay.reply = lambda message: fetched.extend(message.get("receipts", ())) or message
    ana = await visit.seated(hers, relay=relay)
    # A new device also looks, once, for rolls that were forged in its seat's name.
    fetched.clear()
    relay.requests.clear()
    await ana.reload()
    await expect(button(prompts(ana), "Answer")).to_have_count(2)
    assert [len(each["seqs"]) for each in relay.sent("entries")] == [40]
    assert (len(relay.sent("answers")), len(fetched) < 40 + 60) == (1, True)

    await table.gm.roll(visibility="gm")
    await expect(entry(ana, 193)).to_be_visible()
    await call_on_ana(table, {"kind": "formula"}, label="Now")
    await expect(prompts(ana)).to_contain_text("Now")
    assert [each["calls"] for each in relay.sent("answers")[1:]] == [[194]]


@pytest.mark.slow
async def test_a_gm_closes_a_roll_whose_system_is_gone(tmp_path, with_example, visit):
    with ServerProcess(tmp_path / "data", env=with_example) as server:
        page = await visit.seated(server.gm)
        await pick_system(page, "Year Zero")
        await roll(page, 2)
        await page.close()
    with ServerProcess(tmp_path / "data", port=server.port):
        page = await visit.seated(server.gm)
        await close(page, 2, "roll")
        await page.close()
