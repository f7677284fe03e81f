"""The report that a GM gets from /rollseal selftest."""

import re

import pytest

from rollseal_server.server import running
from rollseal_server.settings import Settings
from tests.foundry.world import GM, both_generations

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def self_test(gm):
    await gm.say("/rollseal selftest")
    report = await gm.window.get_by_label("Report").input_value()
    await gm.close_window()
    return report, re.findall(r"^\[FAILED\] (.*)", report, re.M)


@both_generations
@pytest.mark.slow
async def test_it_passes_names_nobody_and_leaves_the_chat_as_it_was(world):
    await world.gm.run("await Promise.all(game.messages.contents.map((each) => each.delete()))")
    await world.gm.sees(honest := await world.ana.roll("1d20"), "verified")
    report, failed = await self_test(world.gm)
    assert (failed, report.count("[ok]")) == ([], 19)
    assert f"Foundry {world.generation}.0" in report
    assert "Verified: 1" in report
    assert list(world.messages) == [honest]

    edited = await world.ben.unposted_roll("1d8[Ben's axe]") | {"total": 99}
    await world.ben.post(edited)
    await world.gm.sees(await world.ana.post(edited), "differs", "a roll by Ben")
    report, failed = await self_test(world.gm)
    assert failed == ["No recent roll in the chat differs"]
    assert "Roll 1d8: The signed formula and dice give a total of" in report
    assert [each for each in ("Ana", "Ben", "127.0.0.1", world.key) if each in report] == []

    await world.ana.say("/rollseal selftest")
    await world.ana.is_told("Only a GM")


async def test_it_finds_a_lost_hook_and_a_wrong_clock(foundry, tmp_path):
    async with running(Settings(data=tmp_path, port=0)) as server, foundry.world() as world:
        world.before_init = "delete foundry.dice.terms.DiceTerm.prototype._roll"
        gm = await world.join(GM)
        await gm.close_window()
        hook = "Foundry lets Rollseal supply the dice"
        assert (await self_test(gm))[1] == [hook, "This browser is connected to its seat"]

        await gm.say("/rollseal connect")
        await gm.paste(server.invite(server.node.first_token))
        await gm.seated()
        world.clock_offset = 90_000
        report, failed = await self_test(gm)
        assert {hook, "1d20 is verified", "The two servers' clocks agree"} <= set(failed)
        assert "[ok] A card is verified" in report
        assert "[not tried] Each player" in report
