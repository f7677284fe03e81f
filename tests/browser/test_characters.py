"""Characters follow their player, and their points are right on every screen."""

import json

import pytest
from playwright.async_api import expect

import rollseal
from tests.browser.acts import (
    answer,
    button,
    call,
    close,
    confirm,
    entry,
    finish,
    focused_seq,
    latest,
    my_link,
    pick,
    pick_system,
    press,
    prompts,
    records,
    roll,
    row,
    write,
)
from tests.browser.visits import Relay, Table, losing
from tests.support.plugins import install_themed
from tests.support.processes import ServerProcess

pytestmark = pytest.mark.asyncio(loop_scope="session")

POOL = {"kind": "victory-pool", "characteristic": 5, "skill": 5, "difficulty": 20}


def left(scope, sort="Wyrd"):
    return scope.get_by_label(f"{sort} left").filter(visible=True)


async def count(scope, points, sort="Wyrd"):
    await left(scope, sort).fill(str(points))
    await expect(left(scope, sort)).not_to_have_attribute("aria-busy", "true")


async def unfold(scope):
    options = scope.locator("details").filter(has_text="More options", visible=True)
    await options.evaluate("(details) => (details.open = true)")


async def playing(visit, invite, name="Alia", wyrd=8):
    page = await visit.seated(invite)
    await pick_system(page, "Victory pool")
    await unfold(page)
    await write(page, Character=name)
    await count(page, wyrd)
    return page


async def last_check(table):
    return (await records(table))[-1]["roll"]["check"]


async def test_three_blind_rolls_with_two_extra_dice_from_five_wyrd(table, visit):
    page = await playing(visit, await table.seat("Ana"), wyrd=5)
    await pick(page, "GM only (blind)")
    await expect(
        page.get_by_text("spend no Wyrd unless you fill in “Wyrd to spend”")
    ).to_be_visible()
    await expect(page.get_by_label("Wyrd to spend")).to_have_attribute(
        "placeholder", "None for choices"
    )
    for seq, after in ((3, "3"), (4, "1")):
        await roll(page, seq, Extra_dice=2)
        await expect(left(page)).to_have_value(after)
    await write(page, Extra_dice=2)
    await press(page, "Roll")
    await expect(page.get_by_role("alert")).to_contain_text("you have 1")
    await roll(page, 5, Extra_dice="", Wyrd_to_spend=1)
    await expect(left(page)).to_have_value("0")
    await expect(page.get_by_text("Blind rolls hold 1 more, until")).to_be_visible()


async def test_a_new_number_outlasts_a_reload_and_a_switch_and_is_in_an_answer(table, visit):
    page = await playing(visit, await table.seat("Ana"))
    await roll(page, 3)
    await count(page, 4)
    await page.reload()
    await expect(left(page)).to_have_value("4")
    await count(page, 5)
    await write(page, Character="Erian")
    await expect(left(page)).to_have_value("")
    await press(page, "Alia")
    await expect(left(page)).to_have_value("5")
    await left(page).fill("6")
    seats = [each["id"] for each in (await table.gm.ask("seats"))["seats"][1:]]
    await table.gm.ask("call", seats=seats, check={"kind": "victory-pool", "difficulty": 9})
    await answer(prompts(page))
    assert (await last_check(table))["wyrd"] == 6


async def test_a_number_that_a_reload_cut_off_is_sent_unless_it_is_out_of_date(table, visit):
    relay, invite = Relay(), await table.seat("Ana")
    async with rollseal.connect(invite, own=False) as laptop:
        await laptop.save_character("Alia", points={"Wyrd": 8}, numbers={"victory-pool": {}})
        page = await visit.seated(invite, relay=relay)
        for typed, meanwhile, kept in (("5", {}, "5"), ("2", {"Wyrd": 7}, "7")):
            relay.request = losing("save_character")
            await left(page).fill(typed)
            await page.goto("about:blank")
            await laptop.save_character("Alia", points=meanwhile)
            relay.reset()
            await page.goto(invite)
            await expect(left(page)).to_have_value(kept)


async def test_points_that_are_not_counted_still_buy_extra_dice(table, visit):
    page = await playing(visit, await table.seat("Ana"), wyrd="")
    await expect(page.get_by_label("Wyrd to spend")).to_have_attribute("placeholder", "0")
    await roll(page, 3, Extra_dice=2)
    assert (await last_check(table))["wyrd"] == 2


@pytest.mark.slow
async def test_a_gm_calls_on_kept_characters_one_of_whom_is_then_renamed(table, visit):
    ana = await playing(visit, invite := await table.seat("Ana"))
    async with rollseal.connect(await table.seat("Ben")) as ben:
        await ben.save_character("Gone", points={"Wyrd": 1})
    await table.gm.ask("revoke_seat", seat=ben.seat.id)
    gm = await visit.seated(table.invite)
    async with rollseal.connect(invite, own=False) as laptop:
        await laptop.save_character("Bran, the Bold")
        await press(gm, "Call for a roll")
        await pick_system(form := gm.get_by_role("dialog"), "Victory pool")
        await form.get_by_text("Name characters").click()
        for name in ("Alia", "Bran, the Bold"):
            await form.get_by_role("checkbox", name=name).check()
        await press(form, "Call")
        await expect(form).to_have_count(0)
        seq = await focused_seq(gm)
        await laptop.save_character("Alia", rename="Alya")
    await expect(button(ana, "Alya")).to_be_visible()
    await ana.set_viewport_size({"width": 390, "height": 844})

    for name, after in (("Alia", "7"), ("Alya", "6")):
        await press(prompts(ana).locator(".rs-prompt").last, "Answer")
        await unfold(ana.get_by_role("dialog"))
        rolled = await finish(ana, Extra_dice=1)
        assert (await records(table))[rolled - 1]["actor"] == name
        await expect(latest(ana).get_by_text(name)).to_be_visible()
        await expect(left(ana)).to_have_value(after)
        await press(entry(gm, seq), "Call again")
        await expect(entry(gm, seq := rolled + 1)).to_contain_text("Alya (Ana), Bran, the Bold")

    await press(gm, "Characters")
    await expect(gm.get_by_role("dialog").locator("li strong")).to_have_text(["Alya"])
    await press(gm, "Close")
    for page in (gm, ana):
        await pick(page, "Ledger")
        await expect(page.get_by_role("list", name="Points spent")).to_have_text(
            "Ana as Alya: 2 Wyrd"
        )


async def test_what_is_typed_for_one_roll_does_not_come_back(table, visit):
    page = await playing(visit, await table.seat("Ana"))
    await roll(page, 3, Wyrd_to_spend=2, Extra_dice=2, Modifiers="+20")
    assert (await last_check(table))["wyrd"] == 2
    await expect(left(page)).to_have_value("6")
    await answer(latest(page), "Damage", Weapon=6, Armour=3)
    await roll(page, 6, Character="alia")
    check = await last_check(table)
    assert (check["wyrd"], check.get("extra_dice", 0)) == (6, 0)
    await answer(latest(page), "Damage")
    check = await last_check(table)
    assert (check["weapon"], check.get("armour", 0)) == (6, 0)


async def test_an_answer_leaves_the_characters_usual_check_whole(table, visit):
    page = await visit.seated(await table.seat("Ana"))
    await pick_system(page, "Traveller")
    await roll(page, 3, Character="Jamison", Level=2)
    usual = await last_check(table)
    seats = [each["id"] for each in (await table.gm.ask("seats"))["seats"][1:]]
    terms = {"kind": "traveller-pool", "characteristic": {"required": 8}}
    await table.gm.ask("call", seats=seats, check=terms)
    await press(prompts(page), "Answer")
    group = page.get_by_role("dialog").get_by_role("group", name="Characteristic")
    await write(group, Level=9)
    await finish(page)
    for _ in range(2):
        await press(page, "Jamison")
    await roll(page, 7)
    assert await last_check(table) == usual


async def test_an_answer_takes_nothing_from_the_character_before(table, visit):
    async with rollseal.connect(invite := await table.seat("Ana"), own=False) as ana:
        for name, typed in (("Bran", {"combine": "sum"}), ("Alia", {})):
            await ana.save_character(name, numbers={"victory-pool": {"skill": "2", **typed}})
    page = await visit.seated(invite)
    terms = {"kind": "victory-pool", "difficulty": 9}
    await table.gm.ask("call", seats=[ana.seat.id], check=terms)
    await press(prompts(page), "Answer")
    await press(form := page.get_by_role("dialog"), "Bran")
    await expect(form.locator("option:checked", has_text="All the dice")).to_have_count(1)
    await press(form, "Alia")
    await finish(page)
    assert await last_check(table) == terms | {"characteristic": 5, "skill": 2}


async def test_skills_renaming_and_removing(table, visit):
    page = await playing(visit, invite := await table.seat("Ana"))
    for name, level in (("Melee", 7), ("Shoot", 2)):
        await write(page, Skill=level, What_for=name)
        await press(page, "Save as a skill")
        await expect(button(page, name)).to_be_visible()
    laptop = await visit.seated(invite)
    await write(laptop, Or_a_number=33)
    await press(laptop, "Melee")
    await roll(laptop, 3)
    [*_, record] = await records(table)
    assert (record["actor"], record["label"]) == ("Alia", "Melee")
    assert record["roll"]["check"].items() >= {"skill": 7, "difficulty": 33, "wyrd": 8}.items()

    await press(page, "Characters")
    await press(row(page, "Alia"), "Rename")
    await write(dialog := page.get_by_role("dialog", name="Rename"), Character="Alya")
    await press(dialog, "Rename")
    await expect(laptop.get_by_label("Character", exact=True)).to_have_value("Alya")
    await press(row(page, "Alya"), "Remove")
    await expect(button(laptop, "Alya")).to_have_count(0)
    await press(page, "Undo")
    await press(laptop, "Alya")
    await expect(left(laptop)).to_have_value("8")
    await press(laptop, "Remove Shoot")
    await expect(button(laptop, "Shoot")).to_have_count(0)
    await press(laptop, "Undo")
    await expect(button(laptop, "Shoot")).to_be_visible()


async def test_what_release_1_1_stored_on_two_devices_is_brought_over_once(site, table, visit):
    invite = await table.seat("Ana")

    def stored(name, wyrd, seq, formula):
        character = {"name": name, "numbers": {}, "points": {"Wyrd": wyrd}, "seq": seq}
        favourite = {"label": "Hit", "actor": name, "kind": "formula", "visibility": "gm"}
        favourites = [favourite | {"typed": {"formula": formula}}]
        return {"characters": [character], "favourites": favourites, "paid": {}}

    async with rollseal.connect(invite, own=False) as ana:
        await ana.roll("1d6")
        await ana.roll(POOL | {"wyrd": 2, "extra_dice": 2}, actor="Alia")
        name = f"rollseal {site.url} {ana.seat.id} characters"
        too_big = stored("Alia", 1, 1, "1" * 210_000)
        for old in (too_big, stored("Alia", 7, 3, "1d6"), stored("alia", 9, 2, "1d8")):
            page = await visit(f"{site.url}healthz")
            await page.evaluate("(item) => localStorage.setItem(...item)", [name, json.dumps(old)])
            await page.goto(invite)
            refused = page.get_by_text("Some characters are still only in this browser")
            await expect(refused if old is too_big else button(page, "Alia")).to_be_visible()
            kept = json.loads(await page.evaluate("(name) => localStorage[name]", name))
            assert kept == (old if old is too_big else None)
        [alia] = await ana.characters()
    assert alia.points["Wyrd"].left == 5
    found = {
        label: (each.typed["formula"], each.visibility) for label, each in alia.favourites.items()
    }
    assert found == {"Hit": ("1d6", "gm"), "Hit 2": ("1d8", "gm")}


@pytest.mark.slow
async def test_a_plug_ins_points_may_be_below_zero(tmp_path, visit):
    with ServerProcess(tmp_path / "data", env=install_themed(tmp_path / "site")) as server:
        async with Table.made(server) as table:
            page = await visit.seated(table.invite)
            await pick_system(page, "Momentum")
            await count(page, 2, "Momentum")
            await roll(page, 2)
            await left(page, "Momentum").clear()
            await left(page, "Momentum").press_sequentially("-3", delay=100)
            for seq in (3, 4):
                await roll(page, seq)
                assert (await last_check(table))["momentum"] == -3
            await expect(left(page, "Momentum")).to_have_value("-3")
        await page.close()


@pytest.mark.slow
async def test_three_rounds_of_a_fight_with_a_change_of_device(site, table, visit):
    gm = await playing(visit, table.invite, "Baron", 4)
    ana = await playing(visit, await table.seat("Ana"), "Alia", 8)
    ben = await playing(visit, await table.seat("Ben"), "Cardanzo", 6)
    screens = {"Baron": [gm], "Alia": [ana], "Cardanzo": [ben]}
    wyrd, spent = {"Baron": 4, "Alia": 8, "Cardanzo": 6}, dict.fromkeys(screens, 0)

    async def expect_right_everywhere():
        await press(gm, "Characters")
        for name in screens:
            await expect(left(row(gm, name))).to_have_value(str(wyrd[name]))
        await press(gm, "Close")
        for name, pages in screens.items():
            for page in pages:
                await expect(left(page)).to_have_value(str(wyrd[name]))

    async def attack(name, seq, extra):
        page = screens[name][-1]
        await press(entry(page, seq), "Answer")
        await unfold(page.get_by_role("dialog"))
        await page.get_by_role("dialog").get_by_label("Choose for me").check()
        rolled = await finish(page, Extra_dice=extra, Wyrd_to_spend=extra + 1)
        record = (await records(table))[rolled - 1]
        assert record["actor"] == name
        wyrd[name] -= (cost := record["roll"]["outcome"]["wyrd_spent"])
        spent[name] += cost

    for number in (1, 2, 3):
        seq = await call(gm, "Victory pool", seats=["GM", "Ana", "Ben"], Or_a_number=20)
        await attack("Baron", seq, int(number == 1))
        await attack("Cardanzo", seq, 1)
        if number == 2:
            screens["Alia"].append(laptop := await visit(await my_link(ana)))
            await confirm(laptop, "I copied it from my own device")
            await expect_right_everywhere()
            await press(gm, "Characters")
            wyrd["Cardanzo"] += 3
            await count(row(gm, "Cardanzo"), wyrd["Cardanzo"])
            await press(gm, "Close")
        await attack("Alia", seq, 1)
        await close(gm, seq)
        await expect_right_everywhere()

    totals = ["GM as Baron", "Ben as Cardanzo", "Ana as Alia"]
    for page in (gm, ben, *screens["Alia"]):
        await pick(page, "Ledger")
        for whose in totals:
            told = f"{whose}: {spent[whose.split()[-1]]} Wyrd"
            await expect(page.get_by_role("list", name="Points spent")).to_contain_text(told)
    report = rollseal.audit(await table.gm.ledger(), site.key)
    assert report.ok
    assert {each.actor: each.points for each in report.spent} == spent
