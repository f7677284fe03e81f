"""The browser tests' relay, on a socket of its own, since Node has no page to route."""

import asyncio
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

from websockets import ConnectionClosed
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

from rollseal.protocol.invites import Invite
from tests.browser.visits import Relay


class SocketRelay(Relay):
    """`invite` is the one that it was given, with the relay's address for the server's."""

    @classmethod
    @asynccontextmanager
    async def before(cls, invite):
        relay = cls()
        relay._target = Invite.parse(invite).socket_url
        async with serve(relay._join, "127.0.0.1", 0, close_timeout=0) as listener:
            port = listener.sockets[0].getsockname()[1]
            relay.invite = invite.replace(urlsplit(invite).netloc, f"127.0.0.1:{port}")
            yield relay

    async def _join(self, client_side):
        async with connect(self._target, proxy=None, max_size=None) as server_side:
            self._sockets.append(client_side)
            await asyncio.gather(
                _forward(client_side, self._passed_request, server_side),
                _forward(server_side, self._passed_reply, client_side),
            )


async def _forward(source, change, target):
    with suppress(ConnectionClosed):
        async for frame in source:
            if passed := change(frame):
                await target.send(passed)
    await target.close()
