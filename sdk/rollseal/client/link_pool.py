"""Links that are shared by all who need one at a time, and closed when nobody has for a while."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from rollseal.client.link import Link
from rollseal.errors import UnavailableError
from rollseal.protocol.invites import Invite

_DIALLING_AT_ONCE = 32
"""A server that is crowded with connections that have not said hello drops some."""


@dataclass
class _SharedLink:
    link: Link
    borrowers: int = 0
    expiry: asyncio.TimerHandle | None = None


class LinkPool:
    """One link for each invite, closed once it has gone unused for `idle` seconds."""

    def __init__(self, idle: float, timeout: float | None) -> None:
        self._idle, self._timeout = idle, timeout
        self._shared: dict[Invite, _SharedLink] = {}
        self._closing: set[asyncio.Task[None]] = set()
        self._dialling = asyncio.Semaphore(_DIALLING_AT_ONCE)
        self._closed = False

    @asynccontextmanager
    async def borrow(self, invite: Invite) -> AsyncIterator[Link]:
        """Borrow the shared link for an invite. It may not be open yet."""
        if self._closed:
            raise UnavailableError("The client is closed.")
        if invite not in self._shared:
            self._shared[invite] = _SharedLink(Link(invite, self._timeout, self._dialling))
        shared = self._shared[invite]
        shared.borrowers += 1
        if shared.expiry:
            shared.expiry.cancel()
        try:
            yield shared.link
        finally:
            shared.borrowers -= 1
            if not shared.borrowers and self._shared.get(invite) is shared:
                shared.expiry = asyncio.get_running_loop().call_later(self._idle, self._end, invite)

    def retire(self, link: Link) -> None:
        """Close a link now, so that the next borrower gets a new one."""
        if (shared := self._shared.get(link.invite)) and shared.link is link:
            self._end(link.invite)

    async def aclose(self) -> None:
        self._closed = True
        for invite in list(self._shared):
            self._end(invite)
        await asyncio.gather(*self._closing)

    def _end(self, invite: Invite) -> None:
        shared = self._shared.pop(invite)
        if shared.expiry:
            shared.expiry.cancel()
        self._closing.add(closing := asyncio.create_task(shared.link.aclose()))
        closing.add_done_callback(self._closing.discard)
