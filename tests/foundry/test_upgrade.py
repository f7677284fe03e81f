"""The module and the server, with one of them from release 1.0."""

import pytest
from playwright.async_api import expect

import rollseal
from tests.foundry.world import ANA, Foundry, install
from tests.support import release_1_0

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]

CHOOSE = """const check = { kind: "victory-pool", characteristic: 5, skill: 9, difficulty: 20 };
const { message, outcome } = await api.roll(check);
await api.choose(message, outcome.choices[0]);
return message.id;"""


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    with release_1_0.server(tmp_path_factory.mktemp("old") / "data") as server:
        yield server


async def play(world, invite):
    gm, ana = await world.seat(invite, ANA)
    for roller, viewer in ((gm, ana), (ana, gm)):
        await viewer.sees(await roller.roll("2d20kh + 5"), "verified")
    card = await ana.run(CHOOSE)
    await expect(gm.message(card)).to_contain_text("Choices made")
    await gm.sees(card, "verified")
    assert gm.errors + ana.errors == []
    return gm


async def test_its_module_works_at_a_table_that_declares_and_calls(old, foundry, served):
    async with rollseal.connect(served.gm) as gm:
        call = await gm.call({"kind": "formula"}, seats=[gm.seat.id])
        await gm.roll("1d20", answers=call.seq, cut=True)
    older = Foundry(foundry.chromium, await install(old.url))
    async with older.running(), older.world() as world:
        gm = await play(world, served.gm)
        assert await gm.run("return 'call' in api") is False


async def test_its_server_serves_this_module_without_what_is_new(old, foundry):
    async with foundry.world() as world:
        gm = await play(world, old.gm)
        assert gm.requests("declare") == []
