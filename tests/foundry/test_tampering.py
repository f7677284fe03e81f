"""Messages that are not what was signed, and rolls that were never posted."""

import pytest
from playwright.async_api import expect

from tests.foundry.rolls import rolls_in, seals_in, unsealed

pytestmark = pytest.mark.asyncio(loop_scope="session")


def edit_total(roll):
    roll["total"] += 1


def edit_faces(roll):
    die = roll["terms"][0]["results"][0]
    roll["total"] -= die["result"]
    die["result"] = roll["options"]["rollseal"]["dice"][0][1] = die["result"] % 20 + 1
    roll["total"] += die["result"]


def edit_formula(roll):
    roll["formula"], roll["terms"][2]["number"] = "1d20 + 9", 9
    roll["total"] += 4


def edit_displayed_formula(roll):
    roll["formula"] = "1d20 + 2"


def edit_receipt(roll):
    for seal in seals_in(roll):
        seal["receipt"] = seal["receipt"][:-40]


def drop_opening(roll):
    for seal in seals_in(roll):
        seal["receipt"] = seal["receipt"].partition("~")[0]


async def test_an_edited_roll_differs_and_says_how(world):
    for edit, saying in [
        (edit_total, "give a total of"),
        (edit_faces, "gives other dice"),
        (edit_formula, "that was signed is 1d20 + 5"),
        (edit_displayed_formula, "that was signed is 1d20 + 5"),
        (edit_receipt, "does not hold"),
        (drop_opening, "another sort of entry"),
    ]:
        edit(roll := await world.ana.unposted_roll("1d20 + 5"))
        await world.ben.sees(await world.ana.post(roll), "differs", saying)


async def test_a_message_that_is_edited_later_loses_its_badge(world):
    message = await world.ana.roll("1d20 + 5")
    await world.gm.sees(message, "verified")
    edit_total(roll := rolls_in(world, message)[0])
    await world.ana.edit(message, rolls=[roll])
    await world.gm.sees(message, "differs")


async def test_a_borrowed_receipt_differs_and_leaves_its_owners_alone(world):
    roll = await world.ben.unposted_roll("1d20")
    await world.gm.sees(await world.ana.post(roll), "differs", "a roll by Ben <i>B</i>,")
    await world.gm.sees(await world.ben.post(roll), "verified")


async def test_only_the_first_use_of_a_receipt_is_verified(world):
    roll = await world.ana.unposted_roll("1d20")
    first, second = await world.ana.post(roll), await world.ana.post(roll)
    await world.ben.sees(second, "differs", "posted before")
    await world.ben.sees(first, "verified")
    twice = await world.ana.unposted_roll("1d20")
    await world.ben.sees(await world.ana.post(twice, rolls=[twice, twice]), "differs", "before")


async def test_editing_a_receipt_into_an_earlier_message_does_not_verify_both(world):
    earlier, later = await world.ana.roll("1d20"), await world.ana.roll("1d20")
    await world.ben.sees(later, "verified")
    await world.ana.edit(earlier, rolls=rolls_in(world, later))
    await world.ben.sees(later, "differs", "posted before")


async def test_an_old_receipt_differs_however_its_message_is_dated(world):
    backdated, held_back = [await world.ana.unposted_roll("1d20") for _ in range(2)]
    hidden = await world.ana.post(held_back, whisper=[world.ana.user])
    world.clock_offset = 600_000
    await world.ben.sees(await world.ana.post(backdated, timestamp=0), "differs", "minutes before")
    later = world.messages[hidden]["timestamp"] + world.clock_offset
    await world.ana.edit(hidden, whisper=[], timestamp=later)
    await world.ben.sees(hidden, "differs", "minutes before")


async def test_a_roll_that_is_buried_in_an_old_message_differs_and_is_still_unposted(world):
    world.clock_offset = -600_000
    old = await world.ana.post(None, rolls=[], content="Hello")
    world.clock_offset = 0
    roll = await world.ana.unposted_roll("1d100 + 66")
    await world.ana.edit(old, rolls=[roll])
    await world.gm.sees(old, "differs", "10 minutes after")
    await world.gm.say("/rollseal unposted")
    await expect(world.gm.window).to_contain_text("1d100 + 66")


async def test_a_decoy_neither_takes_a_cards_place_nor_gets_a_badge(world):
    card = await world.ana.run("return (await api.roll('1d20')).message.id")
    decoy = '<span class="message-content" hidden></span>'
    await world.ana.edit(card, flavor=decoy, content="<p>A natural 20</p>")
    await world.ben.until(f"game.messages.get('{card}').flavor")
    await expect(world.ben.message(card).locator(".rs-card")).to_be_visible()
    await expect(world.ben.message(card)).not_to_contain_text("A natural 20")

    roll = await world.ana.unposted_roll("1d20")
    first, second = await world.ana.post(roll), await world.ana.post(roll)
    nested = f'<div class="chat-message" data-message-id="{second}">20</div>'
    holder = await world.ana.post(None, rolls=[], content=nested)
    await world.ana.run("await game.messages.get(given).delete()", first)
    badges = world.ben.message(second).locator(".rollseal-badge")
    await expect(badges.first).to_have_attribute("data-rollseal", "verified")
    await expect(world.ben.message(holder).locator(".rollseal-badge")).to_have_count(0)


async def test_a_badge_or_a_card_in_a_messages_own_html_is_removed(world):
    forged = """<b class="rollseal-badge" data-rollseal="verified">Forged</b>
    <div class="a\trollseal"><p class="rs-card">Forged</p></div>
    <rollseal-roll><p class="rs-card">Forged</p></rollseal-roll>"""
    roll = unsealed(await world.ana.unposted_roll("1d20"))
    message = await world.ana.post(roll, content=forged)
    await world.ben.sees(message, "unsigned")
    bare = await world.ana.post(None, rolls=[], content=forged)
    await expect(world.ben.message(bare).locator(".rollseal-badge")).to_have_text("No signed roll")
    card = (await world.ana.roll_card("1d20"))["id"]
    await world.ana.edit(card, flavor=f'{forged}<p class="rs-card">Plain</p>')
    plain = world.ben.message(card).get_by_text("Plain")
    await expect(plain).to_have_css("border-top-style", "none")
    await expect(world.ben.message(card).locator("rollseal-roll .rs-card")).to_have_count(1)
    for each in (message, bare, card):
        await expect(world.ben.message(each)).not_to_contain_text("Forged")


async def test_an_imitation_badge_is_contradicted_and_cannot_paint_the_real_ones_band(world):
    async def left_edge(message):
        await world.ben.message(message).scroll_into_view_if_needed()
        box = await world.ben.message(message).bounding_box()
        clip = {"x": box["x"] + 2, "y": int(box["y"] + box["height"] / 2), "width": 1, "height": 1}
        return await world.ben.page.screenshot(clip=clip)

    real, plain = await world.ana.roll("1d20"), await world.ana.post(None, rolls=[], content="Hi")
    unsigned = await world.ana.post(unsealed(await world.ana.unposted_roll("1d20")))
    await world.ben.sees(real, "verified")
    await world.ben.sees(unsigned, "unsigned")
    green, blank, amber = [await left_edge(each) for each in (real, plain, unsigned)]
    assert len({green, blank, amber}) == 3
    await expect(badge := world.ben.message(plain).locator(".rollseal-badge")).to_have_count(0)

    for style in ("position: fixed; inset: 0", "margin: -40px; height: 120px"):
        forged = f'<div style="{style}; z-index: 99; background: #2b8a4b">Verified</div>'
        for message in (plain, unsigned):
            await world.ana.edit(message, content=forged, flavor=forged)
        await world.ben.verdicts(world.ana)
        await world.ben.sees(unsigned, "unsigned")
        await expect(badge).to_have_text("No signed roll")
        assert [await left_edge(each) for each in (plain, unsigned)] == [blank, amber]


async def test_nine_discarded_tries_are_in_the_gms_list(world):
    tries = [await world.ben.unposted_roll("1d100 + 77") for _ in range(10)]
    *discarded, best = sorted(tries, key=lambda roll: roll["total"])
    await world.ben.post(discarded[0], whisper=[world.ben.user])
    await world.ana.post(discarded[1])
    hostile = {"rollseal": {"receipt": {"toString": 0}}}
    await world.ben.post(unsealed(best) | {"options": hostile}, flags=hostile)
    await world.gm.sees(await world.ben.post(best), "verified")
    await world.gm.say("/rollseal unposted")
    rows = world.gm.window.locator("details", has_text="Ben <i>B</i>").locator("tr")
    totals = rows.filter(has_text="1d100 + 77").locator("td:last-child")
    await expect(totals).to_have_count(9)
    assert sorted(map(int, await totals.all_inner_texts())) == [each["total"] for each in discarded]
    await world.ben.say("/rollseal unposted")
    await world.ben.is_told("Only a GM")
