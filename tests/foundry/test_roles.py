"""A user's seat follows their role in Foundry."""

import asyncio
import json

import pytest
from playwright.async_api import expect

import rollseal
from tests.foundry.world import ANA, ASSISTANT, GM

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]


async def link_of(user):
    return await user.run(
        """const { connection } = await import("/modules/rollseal/foundry/vtt/world.mjs");
        return connection.session.client.myLink;"""
    )


async def reseated(world, user, old):
    """Wait until a user is connected to another seat, and give its role."""
    await user.run(
        """globalThis.line = (await import("/modules/rollseal/foundry/vtt/world.mjs")).connection"""
    )
    await user.until(f"line.session && line.session.client.seat.id !== '{old[user.user]}'")
    assert world.settings["rollseal.seats"][user.user] != old[user.user]
    return await user.run("return line.session.client.role")


async def keep_a_character(link):
    async with rollseal.connect(link.partition("&own=")[0], own=False) as seat:
        swing = rollseal.Shortcut("formula", {"formula": "1d20"})
        await seat.save_character("Alia", points={"Wyrd": 3}, favourites={"Swing": swing})


async def assert_has_the_character(user):
    await user.is_told("Your characters and favourites have come with you")
    await user.say("/rollseal victory-pool")
    await expect(user.window.get_by_role("button", name="Swing (Alia)", exact=True)).to_be_visible()
    assert await user.run("return line.session.characters.named('Alia').points.Wyrd.left") == 3


async def assert_void(link):
    with pytest.raises(rollseal.RollsealError, match="revoked"):
        async with rollseal.connect(link.partition("&own=")[0]):
            pass


async def test_a_gm_who_is_demoted_while_away_loses_their_seat_at_once(fresh):
    gm, assistant = await fresh.seat(fresh.invite, ASSISTANT)
    old, link = dict(fresh.settings["rollseal.seats"]), await link_of(assistant)
    roll, card = await assistant.roll("1d20"), await assistant.roll_card("1d20")
    await keep_a_character(link)
    await assistant.leave()
    fresh.set_role(ASSISTANT, is_gm=False)
    await gm.until(f"!game.settings.get('rollseal', 'seats')['{ASSISTANT}']")
    await assert_void(link)

    from_1_1 = {"characters": [{"name": "Old", "numbers": {}, "points": {}, "seq": 0}]}
    stored = {f"rollseal:characters:{old[ASSISTANT]}": json.dumps(from_1_1)}
    await assistant.page.evaluate("(items) => Object.assign(localStorage, items)", stored)
    await assistant.load()
    assert await reseated(fresh, assistant, old) == "player"
    await assert_has_the_character(assistant)
    await assistant.until("line.session.characters.named('Old')")
    verdicts = await gm.verdicts(assistant, roll, card["id"], await assistant.roll("1d20"))
    assert [each["state"] for each in verdicts] == ["verified"] * 3


async def test_a_promoted_player_gets_a_gms_seat_from_either_of_two_gms(fresh):
    gm, _, ana = await fresh.seat(fresh.invite, ASSISTANT, ANA)
    old, link = dict(fresh.settings["rollseal.seats"]), await link_of(ana)
    roll = await ana.roll("1d6")
    await keep_a_character(link)
    fresh.set_role(ANA, is_gm=True)
    assert await reseated(fresh, ana, old) == "gm"
    await assert_has_the_character(ana)
    await assert_void(link)
    verdicts = await gm.verdicts(ana, roll, await ana.roll("1d6"))
    assert [each["state"] for each in verdicts] == ["verified"] * 2


async def test_a_world_is_handed_over_while_nobody_is_logged_in(fresh):
    gm, ana = await fresh.seat(fresh.invite, ANA)
    old = dict(fresh.settings["rollseal.seats"])
    await asyncio.gather(gm.leave(), ana.leave())
    fresh.set_role(GM, is_gm=False)
    fresh.set_role(ANA, is_gm=True)
    await gm.load()
    await gm.is_told("as soon as a GM is logged in")

    await ana.load()
    await ana.say("/rollseal connect")
    await ana.paste(fresh.invite)
    assert [await reseated(fresh, each, old) for each in (ana, gm)] == ["gm", "player"]
    await assert_void(fresh.invite)


async def test_an_invite_that_a_demoted_gm_had_borrowed_is_replaced(fresh):
    gm, assistant = await fresh.seat(fresh.invite, ASSISTANT)
    old, roll = dict(fresh.settings["rollseal.seats"]), await gm.roll("1d20")
    await keep_a_character(fresh.invite)
    await assistant.say("/rollseal connect")
    await assistant.paste(fresh.invite)
    await assistant.is_told("Connected to the table")
    fresh.set_role(ASSISTANT, is_gm=False)
    await gm.is_told("no longer a GM had your invite")
    assert [await reseated(fresh, each, old) for each in (gm, assistant)] == ["gm", "player"]
    await assert_void(fresh.invite)
    await assert_has_the_character(gm)
    verdicts = await assistant.verdicts(gm, roll, await gm.roll("1d20"))
    assert [each["state"] for each in verdicts] == ["verified"] * 2


async def test_a_second_gm_who_answers_late_finds_the_seat_that_the_first_made(fresh):
    [gm] = await fresh.seat(fresh.invite)
    first, second = await gm.run(
        """const { register } = await import("/modules/rollseal/foundry/core/seats.mjs");
        const { world, connection } = await import("/modules/rollseal/foundry/vtt/world.mjs");
        const unaware = Object.create(world, { seats: { value: world.seats } });
        const { client } = connection.session;
        const namesake = { id: "new", name: client.seat.name, isGM: false };
        const answer = () => register(unaware, client, namesake, "ab".repeat(32));
        return [await answer(), await answer()];"""
    )
    assert first == second == fresh.settings["rollseal.seats"]["new"]
