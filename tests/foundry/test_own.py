"""A player's secret stays in their browsers, which share it through My link."""

import json

import pytest
from playwright.async_api import expect

from rollseal.protocol.invites import Invite
from rollseal_server.server import running
from rollseal_server.settings import Settings
from tests.foundry.browsers import press
from tests.foundry.world import ANA

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def copy_my_link(browser):
    await browser.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await browser.say("/rollseal link")
    await press(browser.window.get_by_role("button", name="Copy link"))
    await expect(browser.window).to_contain_text("Copied")
    await browser.close_window()
    return await browser.run("return navigator.clipboard.readText()")


async def take(browser, typed):
    await browser.say(typed)
    await press(browser.window.get_by_role("button", name="I copied it from my own device"))


async def test_a_second_browser_is_an_alarm_until_it_is_given_my_link(foundry, tmp_path):
    async with running(Settings(data=tmp_path, port=0)) as server, foundry.world() as world:
        gm, desk = await world.seat(server.invite(server.node.first_token), ANA)
        laptop = await world.join(ANA)
        await laptop.seated()
        stray = await laptop.roll("1d12")
        await expect(desk.window).to_contain_text("weren't made with your link")
        await desk.load()
        await desk.sees(stray, "verified", "Not made with your link")
        await expect(desk.window.locator("li")).to_contain_text("1d12")
        await press(desk.window.get_by_role("button", name="Dismiss"))

        link, gms = await copy_my_link(desk), await copy_my_link(gm)
        for wrong, why in [(gms, "not for your seat"), (link.partition("&own")[0], "plain invite")]:
            await take(laptop, f"/rollseal {wrong}")
            await expect(laptop.window).to_contain_text(why)
            await laptop.close_window()
        await take(laptop, f"/rollseal link {link}")
        await laptop.is_told("now uses that link's secret")
        await laptop.seated()
        for one, other in [(laptop, desk), (desk, laptop)]:
            await other.load()
            message = await one.roll("1d20")
            await other.sees(message, "verified")
            await expect(other.message(message)).not_to_contain_text("your link")
            await expect(other.window).to_have_count(0)

        sent = json.dumps([world.traffic, gm.sent, desk.sent, laptop.sent])
        assert [each for each in (link, gms) if Invite.parse(each).own in sent] == []
        assert gm.errors + desk.errors + laptop.errors == []
