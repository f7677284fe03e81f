"""The table page waits for no more than it must, and says so if its script never comes."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.browser.visits import Relay, losing

pytestmark = pytest.mark.asyncio(loop_scope="session")

SCRIPT = "**/page/*.mjs"


async def test_the_socket_opens_before_the_script_comes_and_carries_the_hello(table, visit):
    page, first_sent = await visit("about:blank"), asyncio.Queue()
    opening = asyncio.ensure_future(page.wait_for_event("websocket"))

    async def once_it_opens(route):
        (await opening).once("framesent", first_sent.put_nowait)
        await route.continue_()

    await page.route(SCRIPT, once_it_opens)
    await page.goto(table.invite)
    assert '"hello"' in await asyncio.wait_for(first_sent.get(), 30)


async def test_a_socket_that_closed_while_the_script_came_is_replaced(table, visit):
    page = await visit("about:blank")
    await page.add_init_script(
        """document.addEventListener("readystatechange", () => earlySocket.close(), { once: true });
        new MutationObserver(() => (window.hasRetried ||= !!document.querySelector("main > .rs-empty:not(.unloaded)")))
          .observe(document, { childList: true, subtree: true });"""  # noqa: E501
    )
    await page.goto(table.invite)
    await expect(page.locator(".rs-entries > li")).to_have_count(1)
    assert await page.evaluate("hasRetried") is False


async def test_the_log_does_not_wait_for_its_watch(table, visit):
    await table.seat("Ana")
    relay = Relay()
    relay.request = losing("watch")
    page = await visit(table.invite, relay=relay)
    await expect(page.locator(".rs-entries > li")).to_have_count(2)


@pytest.mark.parametrize("path", ["", "verify"])
async def test_a_page_whose_files_an_upgrade_has_renamed_says_to_reload(site, visit, path):
    page = await visit("about:blank")
    await page.route("**/*.{mjs,css}", lambda route: route.fulfill(status=404))
    await page.goto(site.url + path)
    await expect(page.get_by_text("reload it")).to_be_visible()
    visit.errors.clear()
    await page.unroute_all()
    await page.reload()
    await expect(page.get_by_text("reload it")).to_have_count(0)
