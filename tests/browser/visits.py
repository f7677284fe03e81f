"""Pages, tables and a relay, as the browser tests use them."""

import asyncio
import json
from collections import defaultdict
from contextlib import asynccontextmanager

from playwright.async_api import expect

from tests.browser.acts import toggle_options
from tests.support.browser import LAN_HOST
from tests.support.node import PRELUDE
from tests.support.wire import Wire

_BETWEEN_TRIES = 0.2
"""In seconds. A roller who never pauses outruns a page, whose every cut then comes too late."""


async def until_cut(gm):
    """A GM's client rolls until a roll is cut. Returns that entry."""
    async with asyncio.timeout(30):
        while (rolled := await gm.roll("1d20", cut=True)).cut.state != "cut":
            await asyncio.sleep(_BETWEEN_TRIES)
    return rolled


def over_lan(address):
    """The same address as a player on the LAN has it, where there is no `crypto.subtle`."""
    return address.replace("127.0.0.1", LAN_HOST)


class Visits:
    def __init__(self, browser):
        self._browser, self._contexts = browser, []
        self.errors, self._watching = [], defaultdict(asyncio.Event)

    async def __call__(self, address, *, relay=None, **options):
        context = await self._browser.new_context(**{"reduced_motion": "reduce"} | options)
        self._contexts.append(context)
        context.on("weberror", lambda fault: self.errors.append(str(fault.error)))
        context.on("console", self._note_console)
        if relay:
            await context.route_web_socket("**/ws", relay.attach)
        page = await context.new_page()

        def note_watch(frame):
            if '"watch"' in frame:
                self._watching[page].set()

        page.on("websocket", lambda socket: socket.on("framesent", note_watch))
        await page.goto(address)
        return page

    def _note_console(self, line):
        # Chromium logs each look-up that finds nothing.
        if line.type == "error" and "/entries/" not in line.location["url"]:
            self.errors.append(line.text)

    async def seated(self, invite, *, cut=False, **options):
        """Without `cut`, each roll is one entry. With None, the switch is left as it starts."""
        page = await self(invite, **options)
        await expect(page.locator(".rs-entries > li").first).to_be_visible()
        await asyncio.wait_for(self._watching[page].wait(), 30)  # Until then, it can't cut.
        switch = page.get_by_label("Have another seat cut")
        if cut in (None, await switch.is_checked()):
            return page
        if await switch.is_visible():
            await switch.set_checked(cut)
        else:
            await toggle_options(page)
            await switch.set_checked(cut)
            await toggle_options(page)
            await page.evaluate("scrollTo(0, 0)")
        return page

    async def script(self, url, **options):
        page = await self(f"{url}verify", **options)

        async def run(body, **values):
            names = ", ".join(values)
            return await page.evaluate(f"async ({{ {names} }}) => {{ {PRELUDE} {body} }}", values)

        return run

    def forgive_outage(self):
        """Chromium itself logs each connection that fails, and no page can stop it."""
        causes = "CONNECTION_REFUSED", "CONNECTION_RESET", "EMPTY_RESPONSE"
        loads = [f"Failed to load resource: net::ERR_{cause}" for cause in causes]
        failures = "WebSocket connection", *loads
        self.errors = [each for each in self.errors if not each.startswith(failures)]

    async def close(self):
        for context in self._contexts:
            await context.close()


class Table:
    """`invite` is the GM's, and `gm` a raw client in that seat."""

    def __init__(self, server, token):
        self._server = server
        self.invite = self._invite(token)

    @classmethod
    @asynccontextmanager
    async def made(cls, server, name="The Marches"):
        host = await Wire.open(server.host)
        table = cls(server, (await host.ask("create_table", name=name))["token"])
        await host.socket.close()
        table.gm = await Wire.open(table.invite)
        yield table
        await table.gm.socket.close()

    async def seat(self, name):
        return self._invite((await self.gm.ask("create_seat", name=name, role="player"))["token"])

    async def cut_roll(self, check="0", **fields):
        """The GM rolls until a roll is cut. Returns that entry's number."""
        async with asyncio.timeout(30):
            while True:
                reply, request = await self.gm.declared(check, **fields)
                rolled = await self.gm.ask("roll", **request)
                if reply["cut"]:
                    return rolled["record"]["seq"]
                await asyncio.sleep(_BETWEEN_TRIES)

    def _invite(self, token):
        return f"{self._server.url}#token={token}&key={self._server.key}"


class Relay:
    """Stands between a page and the real server, and lets a test change what passes.

    `request` and `reply` take a message and return the one to pass on, or None to lose it.
    """

    def __init__(self):
        self.reset()

    def reset(self):
        self.request = self.reply = lambda message: message
        self.requests, self._sockets = [], []

    def attach(self, page_side):
        server_side = page_side.connect_to_server()
        self._sockets.append(page_side)
        page_side.on_message(lambda frame: _send(server_side, self._passed_request(frame)))
        server_side.on_message(lambda frame: _send(page_side, self._passed_reply(frame)))

    def _passed_request(self, frame):
        self.requests.append(json.loads(frame))
        return (message := self.request(json.loads(frame))) and json.dumps(message)

    def _passed_reply(self, frame):
        return (message := self.reply(json.loads(frame))) and json.dumps(message)

    def sent(self, kind):
        return [_without_id(each) for each in self.requests if each["type"] == kind]

    async def cut(self):
        sockets, self._sockets = self._sockets, []
        for each in sockets:
            await each.close()


def changing(kind, /, **fields):
    """For a relay: overwrite these fields in each message of one type."""
    return lambda message: message | fields if message["type"] == kind else message


def losing(kind):
    """For a relay: lose each message of one type."""
    return lambda message: None if message["type"] == kind else message


def _send(socket, frame):
    if frame:
        socket.send(frame)


def _without_id(request):
    return {name: value for name, value in request.items() if name != "id"}
