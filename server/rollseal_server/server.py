"""Start a server from its settings, and stop it cleanly."""

import errno
import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import cast

from websockets.asyncio.server import Server, ServerConnection, serve

from rollseal.errors import InputError
from rollseal.protocol.invites import Invite
from rollseal.protocol.requests import MAX_FRAME_IN
from rollseal_server.http import addresses
from rollseal_server.http.pages import Pages
from rollseal_server.keys import Keys, create_secret, read_secret
from rollseal_server.ledger.epochs import lost_ledger
from rollseal_server.settings import MARK_FILE, SECRET_FILE, Settings
from rollseal_server.sockets import connections
from rollseal_server.sockets.connections import Connection
from rollseal_server.sockets.node import Node
from rollseal_server.sockets.sessions import Session
from rollseal_server.stores import sqlite_path, store_at
from rollseal_server.stores.base import Store
from rollseal_server.stores.queries import Queries

# At its debug level, websockets would log every frame: tokens, and secret rolls.
_QUIET = logging.getLogger("rollseal_server.frames")
_QUIET.setLevel(logging.WARNING)


@dataclass(frozen=True)
class Running:
    node: Node
    url: str
    """Where players reach it."""
    port: int

    def invite(self, token: str) -> str:
        return str(Invite(self.url, token, self.node.keys.public.hex()))


@asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[Running]:
    tls = _tls(settings)
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    _require_ledger_intact(settings)
    async with store_at(settings.database_url) as store:
        node = Node(settings, store, await _load_keys(settings, store))
        # The port is taken first, so that a start which fails for want of it changes nothing.
        listener = await _listen(node, tls, settings.listens_on, settings.port)
        try:
            port = listener.sockets[0].getsockname()[1]
            await node.start(url := addresses.announced(settings, port))
            await listener.start_serving()
            await node.home_network.start(partial(_listen, node, tls, port=port), port)
            yield Running(node, url, port)
        finally:
            listener.close(close_connections=False)
            await node.writer.drain()
            await node.home_network.stop()
            await node.connections.close("The server is stopping.")
            await listener.wait_closed()
            await node.stop()


async def _load_keys(settings: Settings, store: Store) -> Keys:
    path, in_use = settings.data / SECRET_FILE, "key" in await store.read(Queries.meta)
    if not path.exists():
        if in_use:
            raise InputError(
                f"The ledger exists, but its secret is missing from {path}. Put that file back "
                "from a backup, or copy it from another node. Without it, old receipts still "
                "verify, but this ledger can't go on: start a new one with another --data folder."
            )
        # With neither a ledger nor its secret, this is a new server, whatever was here before.
        (settings.data / MARK_FILE).unlink(missing_ok=True)
        create_secret(path)
    return Keys(read_secret(path))


def _require_ledger_intact(settings: Settings) -> None:
    """A secret is only ever made beside a ledger that has been set up, so this one was emptied."""
    ledger = sqlite_path(settings.database_url)
    is_empty = ledger and ledger.is_file() and not ledger.stat().st_size
    if is_empty and (settings.data / SECRET_FILE).exists() and not settings.restored:
        raise lost_ledger(settings)


async def _listen(node: Node, tls: ssl.SSLContext | None, host: str, port: int) -> Server:
    async def handle(connection: ServerConnection) -> None:
        await Session(node, cast("Connection", connection)).run()

    try:
        return await serve(
            handle,
            host,
            port,
            backlog=1024,
            compression=None,  # It would triple the memory of an idle connection.
            create_connection=cast("type[Connection]", partial(Connection, node.connections)),
            logger=_QUIET,
            max_size=MAX_FRAME_IN,
            ping_interval=connections.PING_SECONDS,
            ping_timeout=None,
            process_request=Pages(node),
            server_header=None,
            ssl=tls,
            start_serving=False,
        )
    except (OSError, UnicodeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            advice = "Is Rollseal already running? If not, pick another with --port."
            raise InputError(f"Port {port} is in use. {advice}") from None
        raise InputError(f"Can't listen on --host {host} with --port {port}: {error}.") from None


def _tls(settings: Settings) -> ssl.SSLContext | None:
    if not settings.tls_cert:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.tls_cert, settings.tls_key)
    except OSError as error:
        raise InputError(
            f"--tls-cert {settings.tls_cert} and --tls-key {settings.tls_key} must be a "
            f"certificate and its private key, in PEM files: {error}."
        ) from None
    return context
