"""Which seats are connected to a table, and which offer to cut, on this node and on others."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import msgspec

from rollseal.inputs.validation import decoder
from rollseal_server.sockets.rooms import Rooms
from rollseal_server.stores.base import Store
from rollseal_server.stores.queries import Queries, StoreError

Present = dict[str, str | None]
"""For each seat's id, the client that offers to cut for it, if any."""

_HEARTBEAT_SECONDS = 1
_LISTEN_SECONDS = 3
"""How long a starting node waits to hear another's heartbeat."""


class Presence:
    """Tells other nodes which seats are connected to this one."""

    def __init__(self, store: Store, rooms: Rooms) -> None:
        self._store, self._rooms = store, rooms
        self._untold: set[str] = set()
        self._news = asyncio.Event()

    def here(self, table: str) -> Present:
        """The seats on this node. A seat's latest offer counts, as the likeliest to be awake."""
        members = sorted(self._rooms.members(table), key=lambda member: member.offered_at)
        return _merged({member.who.seat.id: member.offer} for member in members)

    def changed(self, table: str) -> None:
        if self._store.IS_SHARED:
            self._untold.add(table)
            self._news.set()

    async def listen_for_others(self) -> dict[str, int]:
        """Wait until another node is heard, or none can be. Returns the heartbeats from before.

        A recent heartbeat proves nothing by itself, since a copy of the database has it too.
        """
        before = await self._store.read(lambda store: store.heartbeats())
        with suppress(TimeoutError):
            async with asyncio.timeout(_LISTEN_SECONDS):
                while before and not await self._store.read(partial(has_heard_others, before)):
                    await asyncio.sleep(0.1)
        return before

    async def keep_announcing(self) -> None:
        """Keep storing this node's seats and heartbeat. Others take silence to mean it is gone."""
        while self._store.IS_SHARED:
            self._news.clear()
            tables, self._untold = self._untold, set()
            seats = {table: _written(self.here(table)) for table in tables}
            try:
                if not await self._store.write(partial(_tell, seats)):
                    self._untold.update(self._rooms.tables)
            except StoreError:
                self._untold |= tables
            with suppress(TimeoutError):
                async with asyncio.timeout(_HEARTBEAT_SECONDS):
                    await self._news.wait()

    async def leave(self) -> None:
        if self._store.IS_SHARED:
            with suppress(StoreError):
                await self._store.write(lambda queries: queries.leave())


def has_heard_others(before: dict[str, int], store: Queries) -> bool:
    return any(at > before.get(node, 0) for node, at in store.heartbeats().items())


def everywhere(here: Present, table: str, store: Queries) -> Present:
    return _merged([*map(decoder(Present).decode, store.presence_elsewhere(table)), here])


def _merged(reports: Iterable[Present]) -> Present:
    present: Present = {}
    for report in reports:
        present |= {seat: client or present.get(seat) for seat, client in report.items()}
    return present


def _written(present: Present) -> str | None:
    return msgspec.json.encode(present).decode() if present else None


def _tell(seats: dict[str, str | None], store: Queries) -> bool:
    return store.tell_presence(seats)
