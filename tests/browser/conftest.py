"""One browser and one server for all of these tests, and a new table for each."""

from functools import partial

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.browser.visits import Relay, Table, Visits, over_lan
from tests.support.browser import chromium
from tests.support.node import CLOSE_CLIENTS
from tests.support.processes import ServerProcess

# Playwright's objects belong to the loop that started the browser.
fixture = partial(pytest_asyncio.fixture, loop_scope="session")

expect.set_options(timeout=30_000)


@fixture(scope="session")
async def browser():
    async with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def site(browser, tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("site") / "data", "--rate-limit", 0) as process:
        yield process


@fixture
async def table(site):
    async with Table.made(site) as made:
        yield made


@fixture
async def visit(browser):
    """Opens an address in a browser profile of its own. Any error in a console fails the test."""
    visits = Visits(browser)
    yield visits
    await visits.close()
    assert visits.errors == []


@fixture(scope="session")
async def js(browser, site):
    """Runs JavaScript in a page, with the client's exports at hand."""
    return await Visits(browser).script(site.url)


@fixture(scope="session")
async def lan_js(browser, site):
    """The same, in a page that has no `crypto.subtle`."""
    return await Visits(browser).script(over_lan(site.url))


@fixture(scope="session")
async def _relayed(browser, site):
    relay = Relay()
    relay.js = await Visits(browser).script(site.url, relay=relay)
    return relay


@fixture
async def relay(_relayed):
    """A relay, with a `js` whose connections pass through it."""
    yield _relayed
    await _relayed.js(CLOSE_CLIENTS)
    _relayed.reset()
