import re
import runpy
import sys
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from rollseal.engine.registry import installed
from rollseal_server.server import running
from rollseal_server.settings import Settings
from tests.support.plugins import install_example
from tests.support.postgres import Postgres
from tests.support.processes import ServerProcess
from tests.support.wire import Wire

# d20, against which Avrae's dialect is tested, needs these names. Python 3.15 dropped them.
sys.modules.update(sre_parse=re._parser, sre_constants=re._constants)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="run the slow tests too, as CI does")


def pytest_configure(config):
    # xdist's default deals neighbouring tests out to every worker, and each then builds the same
    # browsers and worlds. This gives each worker one stretch, and evens them out at the end.
    if config.getoption("dist", None) == "load":
        config.option.dist = "worksteal"


def _is_quick(config):
    """Whoever picks tests, by path, word or mark, gets the slow ones among them."""
    picked = config.args_source == config.ArgsSource.ARGS
    return not (config.option.all or picked or config.option.keyword or config.option.markexpr)


def pytest_collection_modifyitems(config, items):
    if _is_quick(config):
        items[:] = [each for each in items if not each.get_closest_marker("slow")]


def pytest_terminal_summary(config, terminalreporter):
    if _is_quick(config):
        terminalreporter.write_line("The slow tests were left out. To run them too, add --all.")


@pytest.fixture(scope="session")
def postgres():
    cluster = Postgres()
    yield cluster
    cluster.close()


@pytest.fixture
def database(request, tmp_path):
    """The server's --database. A test may parametrize it with "sqlite" and "postgres"."""
    if not hasattr(request, "param"):
        return None
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database()
    return f"sqlite:///{tmp_path / 'elsewhere.sqlite'}"


@pytest.fixture(scope="session")
def with_example(tmp_path_factory):
    """The variables under which a process has examples/year-zero installed."""
    return install_example(tmp_path_factory.mktemp("example"))


@pytest.fixture
def registry(monkeypatch):
    """Whatever systems a test registers in this process are gone after it."""
    monkeypatch.setattr("rollseal.engine.registry._kinds", dict(installed()))
    monkeypatch.setattr("rollseal.engine.faults._reported", set())


@pytest.fixture
def awkward(registry):
    return SimpleNamespace(**runpy.run_module("tests.support.awkward"))


@pytest.fixture
def themed(registry):
    return SimpleNamespace(**runpy.run_module("tests.support.themed"))


@pytest.fixture
def home(monkeypatch):
    """This computer's `address` on its home network. One on loopback stands for it."""
    home = SimpleNamespace(address="127.0.0.2")
    monkeypatch.setattr("rollseal_server.sockets.home_network.home_address", lambda: home.address)
    return home


@pytest.fixture
def rate_limit():
    return 0


@pytest.fixture
async def server(tmp_path, database, rate_limit):
    """A server on a real socket, in the test's own event loop."""
    chosen = Settings(data=tmp_path / "data", port=0, database=database, rate_limit=rate_limit)
    async with running(chosen) as started:
        yield started


@pytest.fixture
def gm_invite(server):
    return server.invite(server.node.first_token)


@pytest.fixture
def key(server):
    return server.node.keys.public.hex()


@pytest.fixture
async def dial():
    """Opens raw clients, and closes them afterwards."""
    opened = []

    async def open_one(invite, **options):
        opened.append(await Wire.open(invite, **options))
        return opened[-1]

    yield open_one
    for wire in opened:
        wire.socket.transport.abort()


@pytest.fixture
async def gm(gm_invite, dial):
    return await dial(gm_invite)


@pytest.fixture
async def host(server, dial):
    return await dial(server.invite(server.node.host_token))


@pytest.fixture
def seat(server, gm, dial):
    """Seats one more player, and connects them."""

    async def create(name, role="player", **options):
        invite = server.invite((await gm.ask("create_seat", name=name, role=role))["token"])
        wire = await dial(invite, **options)
        wire.invite, wire.id = invite, wire.welcome["seat"]["id"]
        return wire

    return create


@pytest.fixture
async def ana(seat):
    return await seat("Ana")


@pytest.fixture
def served(tmp_path):
    """A server in a process of its own."""
    with ServerProcess(tmp_path / "data", "--rate-limit", 0) as process:
        yield process
