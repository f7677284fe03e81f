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


@pytest_asyncio.fixture(scope="package", loop_scope="session", params=[13, 14], ids="v{}".format)
async def shared_world(request, foundry, tmp_path_factory):
    async with (
        running(Settings(data=tmp_path_factory.mktemp("data"), port=0, rate_limit=9999)) as server,
        foundry.world(request.param) as world,
    ):
        # One generation has libWrapper, so that every test tries both ways of wrapping.
        world.before_init = LIB_WRAPPER if request.param == 13 else ""
        world.key = server.node.keys.public.hex()
        world.invite = server.invite(server.node.first_token)
        world.gm, world.ana, world.ben = await world.seat(world.invite, ANA, BEN)
        yield world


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
    """A GM and Ana, for what is the same in each generation of Foundry. Ben may join late."""
    yield shared_duo
    await shared_duo.tidy()


@pytest_asyncio.fixture(loop_scope="session")
async def world(shared_world):
    """A GM and two players, seated. Tests share their browsers, since opening them is slow."""
    yield shared_world
    await shared_world.tidy()
