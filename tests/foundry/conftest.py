from contextlib import AsyncExitStack

import pytest
import pytest_asyncio

from rollseal_server.server import running
from rollseal_server.settings import Settings
from tests.foundry.world import ANA, BEN, Foundry, install
from tests.support.browser import chromium

LIB_WRAPPER = """globalThis.libWrapper = {
  targets: [],
  register(module, target, wrapper) {
    const path = target.split(".");
    const [name, holder] = [path.pop(), path.reduce((each, key) => each[key], globalThis)];
    const original = holder[name];
    holder[name] = function (options) { return wrapper.call(this, original.bind(this), options); };
    this.targets.push(name);
  },
};"""


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def foundry(tmp_path_factory):
    async with running(Settings(data=tmp_path_factory.mktemp("data"), port=0)) as server:
        module = await install(server.url)
    async with chromium() as browser, Foundry(browser, module).running() as started:
        yield started


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def shared_world(foundry, tmp_path_factory):
    """Gives the one world of a generation, which is built when it is first asked for."""
    worlds = {}

    async def build(generation):
        settings = Settings(data=tmp_path_factory.mktemp("data"), port=0, rate_limit=9999)
        server = await stack.enter_async_context(running(settings))
        world = await stack.enter_async_context(foundry.world(generation))
        # One generation has libWrapper, so that a test of both tries both ways of wrapping.
        world.before_init = LIB_WRAPPER if generation == 13 else ""
        world.key = server.node.keys.public.hex()
        world.invite = server.invite(server.node.first_token)
        world.gm, world.ana, world.ben = await world.seat(world.invite, ANA, BEN)
        return world

    async def get(generation):
        if generation not in worlds:
            worlds[generation] = await build(generation)
        return worlds[generation]

    async with AsyncExitStack() as stack:
        yield get


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def shared_duo(foundry, tmp_path_factory):
    async with (
        running(Settings(data=tmp_path_factory.mktemp("data"), port=0)) as server,
        foundry.world() as world,
    ):
        world.invite = server.invite(server.node.first_token)
        world.gm, world.ana = await world.seat(world.invite, ANA)
        yield world


@pytest_asyncio.fixture(loop_scope="session")
async def duo(shared_duo):
    """A GM and Ana, at a table with the usual rate limit. Ben may join late."""
    yield shared_duo
    await shared_duo.tidy()


@pytest_asyncio.fixture(loop_scope="session")
async def fresh(foundry, tmp_path):
    """A world and a table that nobody has joined yet."""
    async with running(Settings(data=tmp_path, port=0)) as server, foundry.world() as world:
        world.invite = server.invite(server.node.first_token)
        yield world
        assert not [error for each in world.browsers for error in each.errors]


@pytest.fixture
def generation():
    """The version of Foundry that `world` plays, unless a test is marked `both_generations`."""
    return 14


@pytest_asyncio.fixture(loop_scope="session")
async def world(shared_world, generation):
    """A GM and two players, seated. Tests share their browsers, since opening them is slow."""
    yield (world := await shared_world(generation))
    await world.tidy()
