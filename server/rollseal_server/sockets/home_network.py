"""Letting in the home network while the server runs, and who may do that.

It gets a listener of its own, on this computer's private address. So no connection is lost when it
is let in, and nothing listens on an address that the internet leads to.

The choice holds only for the address that the computer had when it was made. A network's range
would not do, since a café's is often the same as a home's.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from websockets.asyncio.server import Server

from rollseal.errors import InputError, RefusedError
from rollseal.protocol.invites import is_local
from rollseal_server.settings import HOME_NETWORK_FILE, LOOPBACK, Settings
from rollseal_server.sockets.connections import Connection, Connections
from rollseal_server.sockets.own_addresses import home_address

log = logging.getLogger(__name__)

FOLLOW_SECONDS = 10
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")
_NOTE = "Rollseal lets in the network on which this computer has the address below.\n"


class HomeNetwork:
    _listen: Callable[[str], Awaitable[Server]]
    _port: int

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._settings, self._connections = settings, connections
        self.file = settings.data / HOME_NETWORK_FILE
        self.is_open = False
        """Whether it is let in. It stays so on no network at all, but not on another one."""
        self._address: str | None = None
        self._listener: Server | None = None
        self._changing = asyncio.Lock()
        self._following: asyncio.Task[None] | None = None

    @property
    def url(self) -> str | None:
        return self._address and f"http://{self._address}:{self._port}/"

    async def start(self, listen: Callable[[str], Awaitable[Server]], port: int) -> None:
        self._listen, self._port = listen, port
        if self._settings.may_let_in_home_network:
            await self._follow()
            self._following = asyncio.create_task(self._keep_following())

    async def stop(self) -> None:
        async with self._changing:
            if self._following:
                self._following.cancel()
            self._following = None
            await self._move_to(None)

    def may_be_changed_by(self, connection: Connection) -> bool:
        return self._settings.may_let_in_home_network and _is_from_this_computer(connection)

    async def set_open(self, is_open: bool) -> None:
        async with self._changing:
            if not self._following:
                raise RefusedError("The server is starting or stopping.", code="unavailable")
            try:
                await (self._let_in() if is_open else self._shut_out())
            except (InputError, OSError) as error:
                log.warning("The home network's setting could not be changed: %s", error)
                message = "The server's computer would not allow that. The server's log says why."
                raise RefusedError(message, code="forbidden", reason="blocked") from None
            log.info("The home network is %s.", f"let in at {self.url}" if is_open else "shut out")

    async def _let_in(self) -> None:
        if not (address := await asyncio.to_thread(home_address)):
            message = "This computer is on no home network. Connect it to your Wi-Fi or router."
            raise RefusedError(message, code="not_found", reason="no_network")
        await self._move_to(address)
        try:
            self.file.write_text(f"{_NOTE}{address}\n", "utf-8")
        except OSError:
            await self._move_to(None)
            raise
        self.is_open = True

    async def _shut_out(self) -> None:
        self.file.unlink(missing_ok=True)
        self.is_open = False
        await self._move_to(None)

    async def _keep_following(self) -> None:
        while True:
            await asyncio.sleep(FOLLOW_SECONDS)
            await self._follow()

    async def _follow(self) -> None:
        """Listen only while this computer has the chosen address. A laptop comes and goes."""
        async with self._changing:
            with suppress(InputError, OSError):
                chosen = self._chosen_address()
                address = await asyncio.to_thread(home_address) if chosen else None
                self.is_open = chosen is not None and address in (chosen, None)
                await self._move_to(address if self.is_open else None)

    def _chosen_address(self) -> str | None:
        try:
            return self.file.read_text("utf-8", "replace").split()[-1]
        except (OSError, IndexError):
            return None

    async def _move_to(self, address: str | None) -> None:
        if address == self._address:
            return
        if old := self._listener:
            left, self._address, self._listener = self._address, None, None
            old.close(close_connections=False)
            await self._connections.close("The server has left this address.", at=left)
            await old.wait_closed()
        if address:
            self._listener, self._address = await self._listen(address), address
            await self._listener.start_serving()


def _is_from_this_computer(connection: Connection) -> bool:
    """Whether it came from this computer, with no sign of a proxy or of another site's page."""
    if not connection.request or connection.arrived_at != LOOPBACK:
        return False
    headers = connection.request.headers
    if any(name.lower().startswith(_PROXY_HEADERS) for name in headers):
        return False
    pages = [*(f"//{host}" for host in headers.get_all("Host")), *headers.get_all("Origin")]
    try:
        return bool(pages) and all(map(is_local, pages))
    except ValueError:
        return False
