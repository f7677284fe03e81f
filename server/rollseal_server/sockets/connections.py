"""Websocket connections, with the bounds that keep one client from harming the rest."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from websockets.asyncio.server import ServerConnection, broadcast

from rollseal_server.metrics import Metrics

log = logging.getLogger(__name__)

_MAX_UNSENT = 4 * 1024 * 1024
MAX_BEFORE_HELLO = 512
"""The most connections that have not said a good `hello` yet."""
PING_SECONDS = 20


class Connection(ServerConnection):
    def __init__(self, connections: "Connections", *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._connections = connections
        self.silent_rounds = 0
        self.arrived_at: str | None = None
        """Which of this computer's addresses it came to."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.arrived_at = self.local_address and self.local_address[0]
        self._connections.enter(self)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._connections.leave(self)

    def data_received(self, data: bytes) -> None:
        self.silent_rounds = 0
        super().data_received(data)

    def push(self, frame: bytes) -> None:
        """Send without waiting. Unlike keepalive, this evicts a peer that has stopped reading."""
        if self.transport.is_closing():
            return
        broadcast((self,), frame, text=True)
        if self.transport.get_write_buffer_size() > _MAX_UNSENT:
            log.info("Dropped a connection that had stopped reading.")
            self._connections.drop(self, "stalled")

    async def hang_up(self, code: int = 1000, reason: str = "") -> None:
        """Close, without waiting for ever on a peer that has stopped reading."""
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await self.close(code, reason)
        self.transport.abort()


class Connections:
    """Knows every open connection, and bounds the number that have not said hello."""

    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics
        self._before_hello: dict[Connection, None] = {}
        self._known: set[Connection] = set()
        metrics.connections.set_function(lambda: len(self._known))

    def enter(self, connection: Connection) -> None:
        self._before_hello[connection] = None
        if len(self._before_hello) > MAX_BEFORE_HELLO:
            # The oldest goes, or those who never say hello would keep everyone else out.
            self.drop(next(iter(self._before_hello)), "crowded")

    def admit(self, connection: Connection) -> None:
        if connection in self._before_hello:
            del self._before_hello[connection]
            self._known.add(connection)

    def leave(self, connection: Connection) -> None:
        self._before_hello.pop(connection, None)
        self._known.discard(connection)

    def drop(self, connection: Connection, reason: str) -> None:
        self._metrics.dropped.labels(reason).inc()
        self.leave(connection)
        connection.transport.abort()

    async def drop_the_silent(self) -> None:
        """Keep dropping the connections that stay silent while we are reading from them.

        The library's own time-out would blame a peer for pongs that we have left unread.
        """
        while True:
            await asyncio.sleep(PING_SECONDS)
            for connection in list(self._known):
                connection.silent_rounds += connection.transport.is_reading()
                if connection.silent_rounds > 2:
                    self.drop(connection, "silent")

    def drop_all(self, reason: str) -> None:
        for connection in list(self._known):
            self.drop(connection, reason)

    async def close(self, reason: str, at: str | None = None) -> None:
        """Close them all, or those that arrived at one address."""
        for connection in list(self._before_hello):
            if at in (None, connection.arrived_at):
                connection.transport.abort()
        known = (each for each in self._known if at in (None, each.arrived_at))
        await asyncio.gather(*(each.hang_up(1001, reason) for each in known))
