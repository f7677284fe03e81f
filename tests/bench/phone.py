"""A phone opens its invite: in Chromium, over a slow network."""

import asyncio
from typing import NamedTuple

from tests.bench.networks import Network
from tests.support.browser import chromium

_WATCH = """
const whenShown = (selector) => new Promise(function look(resolve) {
  if (document.querySelector(selector)?.checkVisibility()) resolve(performance.now());
  else requestAnimationFrame(() => look(resolve));
});
window.shown = Promise.all(
  [".rs-go > button", ".rs-entries > li"].map(whenShown),
);
"""


class Visit(NamedTuple):
    to_roll_button: float
    to_log: float
    """Both in milliseconds from the start of the navigation."""
    files: int
    received: int


async def visits(server, invite, round_trip, rounds):
    """For each round, the first visit of a new browser profile, and its next."""
    network = Network(round_trip, bits_a_second=4_000_000)

    async def visit(profile, port):
        network.files = network.received = 0
        page = await profile.new_page()
        await page.add_init_script(_WATCH)
        await page.goto(invite.replace(f":{server.port}/", f":{port}/"), wait_until="commit")
        times = await asyncio.wait_for(page.evaluate("shown"), 60)
        await page.close()
        return Visit(*times, network.files, network.received)

    async def first_and_next(browser, port):
        screen = {"viewport": {"width": 390, "height": 844}, "is_mobile": True}
        async with await browser.new_context(**screen) as profile:
            return await visit(profile, port), await visit(profile, port)

    async with network.to(server.port) as port, chromium() as browser:
        await first_and_next(browser, server.port)  # To warm the browser and the server.
        return [await first_and_next(browser, port) for _ in range(rounds)]
