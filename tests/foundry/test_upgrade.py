"""A world that an earlier release of the module was used in."""

import asyncio
import time

import pytest
from playwright.async_api import expect

from tests.foundry.world import ANA, GM
from tests.support.stored import each_release_with, reopened

pytestmark = pytest.mark.asyncio(loop_scope="session")


@each_release_with("foundry.json")
async def test_its_users_keep_their_seats_and_its_messages_their_verdicts(
    release, foundry, tmp_path
):
    async with (
        reopened(release, "foundry.json", tmp_path) as stored,
        foundry.world(world_id=stored["world"]) as world,
    ):
        world.settings = dict(stored["settings"])
        world.users = stored.get("users", world.users)
        world.messages = {each["id"]: each for each in stored["messages"]}
        gm, ana = await asyncio.gather(
            *(world.join(user, storage=stored["localStorage"][user]) for user in (GM, ANA))
        )
        await asyncio.gather(gm.seated(), ana.seated())
        assert world.settings == stored["settings"]
        assert gm.requests("create_seat") + gm.requests("invite") == []

        then = {each["name"]: each["state"] for each in stored["verdicts"].values()}
        then["a table's draws"] = "verified"  # Release 1.0 signed these, but didn't look in pools.
        now = await gm.verdicts(ana, *stored["verdicts"])
        assert {name: each["state"] for name, each in zip(then, now, strict=True)} == then

        ids = dict(zip(then, stored["verdicts"], strict=True))
        await expect(gm.message(ids["a card with a choice made"])).to_contain_text("Reroll after")
        await ana.sees(ids["a blind card"], "sealed")
        await ana.button(ids["a card with open choices"], "Accept").click()
        await expect(gm.message(ids["a card with open choices"])).to_contain_text("Accept after")
        await gm.sees(await ana.roll("1d20"), "verified")
        if release == "1.0":  # It kept no list of what it had rolled.
            await ana.window.get_by_role("button", name="Dismiss").click()
        for each in (gm, ana):
            await expect(each.window).to_have_count(0)

        if "a favourite" in ids:
            await ana.say("/rollseal")
            await expect(ana.field("Character")).to_have_value("Erian")
            await expect(ana.field("Characteristic")).to_have_value("6")
            await gm.sees(await ana.submit("Parry (Erian)"), "verified")
            assert ana.requests("roll")[-1]["check"]["wyrd"] == 9

        if tab := stored.get("sessionStorage", {}).get(ANA):  # It has a roll under way.
            await ana.leave()
            # Foundry's clock goes back to that day, or the message would be too late for its roll.
            world.clock_offset = stored["messages"][-1]["timestamp"] - round(time.time() * 1000)
            await ana.page.evaluate("(items) => Object.assign(sessionStorage, items)", tab)
            await ana.load()
            await expect(gm.page.locator(".rs-card").filter(has_text="1d777")).to_have_count(1)
            *_, posted = world.messages.values()
            assert (posted["speaker"]["alias"], GM in posted["whisper"]) == ("Erian", True)
            await gm.sees(posted["id"], "verified")
        assert gm.errors + ana.errors == []
