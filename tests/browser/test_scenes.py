"""An evening of play on the table page, with a GM and two players."""

import re

import pytest
from playwright.async_api import expect

import rollseal
from tests.browser.acts import (
    answer,
    button,
    call,
    choose,
    close,
    entry,
    finish,
    listed,
    odds,
    pick,
    pick_system,
    press,
    prompts,
    records,
    roll,
    top,
    write,
)

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]


async def test_a_traveller_scene(site, table, visit):
    hers, his = await table.seat("Ana"), await table.seat("Ben")
    gm, ana = await visit.seated(table.invite), await visit.seated(hers)
    terms = {"Required": 2, "Modifiers": "-1 fog", "What_for": "Sneak", "Target": 1234}
    seq = await call(gm, "Traveller", seats=["Ana", "Ben"], hidden=True, **terms)
    await expect(entry(gm, seq)).to_contain_text("Target 1234, hidden from the players")
    await expect(entry(ana, seq)).to_contain_text("Still to roll: Ana, Ben")

    await expect(prompts(ana)).to_contain_text("GM calls for a roll: Sneak")
    await press(prompts(ana), "Answer")
    form = ana.get_by_role("dialog")
    await expect(form.get_by_label("Required").first).to_be_disabled()
    await write(form, Level=4, Modifiers="+1")
    # A net modifier of +2: the best two of four dice.
    await expect(odds(form)).to_contain_text("96.0% chance of success")
    first = await finish(ana, Character="Vash")
    await expect(entry(ana, first)).to_contain_text("net modifier +2")
    await expect(button(ana, "Answer")).to_have_count(0)

    for _ in range(30):
        await table.gm.roll()
    ben = await visit.seated(his)
    await ben.reload()
    second = await answer(prompts(ben), Level="")
    await expect(entry(ben, second)).to_contain_text("Untrained")
    for page in (ana, ben):
        await expect(entry(page, seq).get_by_role("listitem")).to_have_count(2)
        assert not re.search(r"\b1234\b|Missed", await page.locator("main").inner_text())

    await close(gm, seq)
    rolls = {each["seq"]: each["roll"] for each in await records(table) if "roll" in each}
    assert rolls[first]["check"] == {
        "kind": "traveller-pool",
        "skill": {"level": 4, "required": 2},
        "modifiers": [{"value": -1, "label": "fog"}, 1],
    }
    totals = sorted((rolls[each]["outcome"]["total"] for each in (first, second)), reverse=True)
    for page in (gm, ana, ben):
        await expect(top(page)).to_contain_text("The hidden target was 1234")
        await expect(top(page).locator(".rs-standings strong")).to_have_text(list(map(str, totals)))
        await expect(top(page).get_by_text("Missed")).to_have_count(2)
        await expect(page.locator(".rs-choices button")).to_have_count(0)
    assert rollseal.audit(await table.gm.ledger(), site.key).ok


async def test_a_fading_suns_fight(site, table, visit):
    gm = await visit.seated(table.invite, cut=True)
    ana, ben = [await visit.seated(await table.seat(name)) for name in ("Ana", "Ben")]

    everyone = ["GM", "Ana", "Ben"]
    seq = await call(gm, "Formula", seats=everyone, Dice_formula="1d6 + @wits", What_for="First")
    await answer(prompts(ana), Character="Erian", **{"@wits": 30})
    await answer(prompts(ben), Character="Cardanzo", **{"@wits": 10})
    await answer(prompts(gm), Character="Baron", **{"@wits": 20})
    await answer(entry(gm, seq), Character="Thug", **{"@wits": 0})
    order = [re.compile(each) for each in ("1Erian", "2Baron", "3Cardanzo", "4Thug")]
    await expect(entry(ben, seq).get_by_role("listitem")).to_have_text(order)
    await close(gm, seq)

    # Fifteen dice show a 20 in more than half of all rounds.
    for rounds in range(1, 40):
        seq = await call(gm, "Victory pool", seats=["GM", "Ana"], Or_a_number=8, What_for="Duel")
        await press(prompts(ana), "Answer")
        await write(ana.get_by_role("dialog"), Character="Erian")
        await ana.get_by_role("dialog").get_by_text("More options").click()
        attack = await finish(
            ana, Characteristic=10, Skill=6, Wyrd_left_for_Erian=12, Extra_dice=10
        )
        dice = (await records(table))[attack - 1]["roll"]["outcome"]["dice"]
        if [20] in dice and min(dice) != [20]:
            wyrd = 10 * rounds + 1
            break
        await close(gm, seq)
    await answer(entry(gm, seq), Character="Baron", Characteristic=1, Skill=1)
    await expect(entry(ben, attack)).to_contain_text("Rerolls left: 1")
    await expect(entry(ben, seq)).to_contain_text("May still change")

    [lowest], twenty = min(dice), dice.index([20]) + 1
    attack = await choose(ana, attack, f"Reroll die {dice.index([lowest]) + 1} (the {lowest})")
    rerolled = entry(ben, attack).get_by_role("img", name=f"rerolled from {lowest}")
    await expect(rerolled).to_contain_text("↻")
    attack = await choose(ana, attack, f"Explode die {twenty} for 1 Wyrd")
    await expect(entry(ben, attack)).to_contain_text("11 Wyrd spent")
    await expect(entry(ben, attack).locator(".rs-term").first.locator(".rs-die")).to_have_count(15)
    await expect(entry(ben, attack)).to_contain_text(f"added to die {twenty}")
    await close(gm, seq)
    order = [re.compile("1Erian"), re.compile("2Baron")]
    await expect(entry(ben, seq).get_by_role("listitem")).to_have_text(order)

    await expect(button(ben, "Damage")).to_have_count(0)
    await press(entry(ana, attack), "Damage")
    await expect(ana.get_by_role("dialog")).not_to_contain_text("ends the roll's choices")
    await expect(ana.get_by_role("dialog").get_by_label("Victory dice")).to_be_disabled()
    damage = await finish(ana, Weapon=6, Armour=3)
    await expect(entry(ben, damage)).to_contain_text("armour point")
    await expect(button(entry(ana, attack), "Damage")).to_have_count(0)
    ledger = await records(table)
    earned = ledger[attack - 1]["roll"]["outcome"]["victory_dice"]
    assert ledger[damage - 1]["roll"]["check"]["victory_dice"] == earned > 0

    await pick_system(ana, "Victory pool")
    await press(ana, "Erian")
    await expect(ana.get_by_label("Wyrd left")).to_have_value("1")
    await pick(ben, "Ledger")
    await expect(ben.get_by_role("list", name="Points spent")).to_have_text(
        f"Ana as Erian: {wyrd} Wyrd"
    )
    await expect(ben.locator(".rs-audit")).to_contain_text("Yes. All")
    report = rollseal.audit(await table.gm.ledger(), site.key)
    assert report.ok
    assert [(each.actor, each.points) for each in report.spent] == [("Erian", wyrd)]


async def test_characters_and_favourites_are_remembered(table, visit):
    page = await visit.seated(await table.seat("Ana"))
    wyrd, skill = page.get_by_label("Wyrd left"), page.get_by_role("spinbutton", name="Skill")
    await pick_system(page, "Victory pool")
    await page.get_by_text("More options").filter(visible=True).click()
    await write(page, Skill=4, Wyrd_left=5, Extra_dice=2, Character="Erian", What_for="Fence")
    await press(page, "Save as a favourite")
    await roll(page, 3)
    await expect(wyrd).to_have_value("3")
    await roll(page, 4, Skill=2, Extra_dice="", Character="Julia")
    await expect(wyrd).to_have_value("")

    await page.reload()
    await press(page, "Erian")
    await expect(skill).to_have_value("4")
    await expect(wyrd).to_have_value("3")
    await press(page, "Julia")
    await expect(skill).to_have_value("2")
    await pick_system(page, "Formula")
    await press(page, "Fence (Erian)")
    await page.keyboard.press("Enter")
    await expect(entry(page, 5)).to_contain_text("Fence")
    await expect(wyrd).to_have_value("1")
    assert (await records(table))[4]["roll"]["check"]["wyrd"] == 3
    await press(page, "Remove Fence (Erian)")
    await expect(button(page, "Fence (Erian)")).to_have_count(0)


async def test_choices_end(table, visit):
    gm, ana = await visit.seated(table.invite), await visit.seated(await table.seat("Ana"))
    await pick_system(ana, "Victory pool")
    await roll(ana, 3, Skill=7, Modifiers="+20")
    await press(entry(ana, 3), "Damage")
    await expect(ana.get_by_role("dialog")).to_contain_text("ends the roll's choices")
    await press(ana.get_by_role("dialog"), "Close")
    await close(gm, 3, "roll")
    await expect(entry(ana, 3)).to_contain_text("Closed in #4")
    await expect(ana.get_by_role("button", name="Reroll")).to_have_count(0)

    await pick(ana, "GM only (blind)")
    await expect(ana.get_by_text("its choices are made for you")).to_be_visible()
    await roll(ana, 5)
    await expect(entry(gm, 5)).to_contain_text("Choose for me")
    await pick_system(ana, "Traveller")
    await expect(ana.get_by_text("nobody can make any choice")).to_be_visible()
    await pick_system(ana, "Victory goal")
    await expect(ana.get_by_text("This roll is blind")).to_be_hidden()

    pool = {"kind": "victory-pool", "characteristic": 5, "skill": 7, "difficulty": 20}
    async with rollseal.connect(await table.seat("Ben")) as ben:
        await ben.roll(pool, visibility="blind")
    await expect(entry(gm, 7)).to_contain_text("Ben can't see this roll, so it stands as it is")
    assert await listed(gm) == [7, 6, 5, 4, 3, 2, 1]
