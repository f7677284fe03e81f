"""A table for each of a bot's communities, found again from one secret."""

import hmac
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from msgspec.structs import replace

from rollseal.client.client import Client, require_timeout, take_seat
from rollseal.client.link import Link
from rollseal.client.link_pool import LinkPool
from rollseal.errors import InputError, RefusedError
from rollseal.inputs.validation import show, validate
from rollseal.ledger.encodings import digest, to_base64
from rollseal.protocol.invites import Invite
from rollseal.protocol.replies import TableReply
from rollseal.protocol.requests import CreateTableRequest, Reference
from rollseal.values import Name

_SHORTEST_SECRET = 32


@asynccontextmanager
async def connect_tables(
    host_link: str, *, secret: str, idle: float = 60, timeout: float | None = 30
) -> AsyncIterator["Tables"]:
    """Keep any number of tables on a host's server, with nothing stored but `secret`.

    A table's connection closes once it has gone unused for `idle` seconds.
    """
    require_timeout(timeout)
    if not (isinstance(idle, int | float) and idle >= 0):
        raise InputError(f"idle is {show(idle)}, but must be 0 seconds or more.")
    if not (isinstance(secret, str) and len(secret) >= _SHORTEST_SECRET):
        raise InputError(
            f"secret must be random text of at least {_SHORTEST_SECRET} characters, "
            "such as secrets.token_urlsafe() gives."
        )
    host = replace(Invite.parse(host_link), own=None)
    async with aclosing(LinkPool(idle, timeout)) as pool:
        async with pool.borrow(host) as link:
            await link.open()
            if link.welcome.role != "host":
                raise InputError("host_link is a seat's invite, but only the host makes tables.")
        yield Tables(host, secret, pool)


class Tables:
    """The tables of one secret. `connect_tables` makes it."""

    def __init__(self, host: Invite, secret: str, pool: LinkPool) -> None:
        self._host, self._pool = host, pool
        self._secret = secret.encode(errors="surrogatepass")

    @asynccontextmanager
    async def at(self, community: str | int, *, name: str = "") -> AsyncIterator[Client]:
        """Sit as the GM at the table of a community, such as a guild's id.

        The first time, the table is made, and called `name` or else after the community. So is a
        new one, if that has been deleted.
        """
        as_text = str(community) if type(community) is int else community
        own: str = validate(as_text, Reference, "community")
        name = validate(name or own, Name, "name")
        invite = replace(self._host, token=self._token(own))
        async with self._pool.borrow(invite) as link:
            if link.table and not await _opens(link):
                self._pool.retire(link)  # It would hold a new table to the old one's ledger.
        async with self._pool.borrow(invite) as link:
            if not await _opens(link):
                await self._make_table(link, name)
            if link.memory.own is None:
                take_seat(link)
            yield Client(link)

    def _token(self, community: str) -> str:
        """The token of a community's GM. If this ever changed, every bot would lose its tables."""
        # With the server's key in it, a token that one host has seen is no use at another.
        message = f"table:{self._host.key}:{community}".encode()
        return to_base64(hmac.digest(self._secret, message, "sha256"))

    async def _make_table(self, link: Link, name: str) -> None:
        """Create a link's table, and open the link.

        The server makes one table for a token, however many ask at once.
        """
        async with self._pool.borrow(self._host) as host:
            await host.open()
            request = CreateTableRequest(next(host.ids), name, digest(link.invite.token))
            try:
                await host.request(request, TableReply)
            except RefusedError as refusal:
                # Another process may just have made it, under another name.
                if not await _opens(link):
                    message = f"No table can be had for {show(name)}: {refusal}"
                    raise RefusedError(message, code=refusal.code) from None
        await link.open()


async def _opens(link: Link) -> bool:
    try:
        await link.open()
    except RefusedError as refusal:
        if refusal.code != "unauthorized":
            raise
        return False
    return True
