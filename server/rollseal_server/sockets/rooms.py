"""Who is connected to each table on this node, and the news that reaches them."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import msgspec

from rollseal.errors import RefusedError
from rollseal.ledger.records import NoticeRecord
from rollseal.protocol.parts import Newcomer, Table
from rollseal.protocol.replies import EntryReply, NewcomersReply, RenamedReply
from rollseal_server.ledger import characters, newcomers
from rollseal_server.ledger.batches import StoredEntry
from rollseal_server.ledger.views import may_open, opened, view
from rollseal_server.sockets.connections import Connection
from rollseal_server.sockets.pacing import Pace
from rollseal_server.stores.base import Store
from rollseal_server.stores.characters import roster_versions
from rollseal_server.stores.queries import Queries, Row, Seated, StoreError, today

T = TypeVar("T")

_PAGE = 50
_RETRY_SECONDS = 0.5


@dataclass(eq=False, slots=True)
class Member:
    who: Seated
    connection: Connection
    pace: Pace
    evict: Callable[[str], None]
    """Closes its connection, with these words."""
    after: int | None = None
    """It is sent each new entry after this one. None until it watches, and has caught up."""
    client: str | None = None
    offered_at: float = 0
    table: Table | None = None
    """Its table as it was last sent, once it has asked to hear of changes."""
    watches_newcomers: bool = False
    newcomers: tuple[Newcomer, ...] | None = None
    """Those who wait, as they were last sent."""
    rosters: dict[str, int] | None = None
    """By seat, the version of its characters that was last sent. None until it asks for them."""

    @property
    def offer(self) -> str | None:
        """The client that offers to cut, once it has caught up: it can only cut live entries."""
        return None if self.after is None else self.client


class Room:
    """Publishes one table's entries, each once and in order, wherever they were written."""

    def __init__(self, store: Store, table: Table, seq: int) -> None:
        self._store, self._table = store, table.id
        self.seq = seq
        self.is_deleted = False
        self._may_expire, self._last_used = table.expires is not None, 0
        self.members: set[Member] = set()
        self._stale = False
        self._reader: asyncio.Task[None] | None = None

    def publish(self, entry: StoredEntry, pace: Pace | None = None) -> None:
        """Laying the entry out for its watchers is charged to `pace`."""
        row = entry.row
        if row.seq > self.seq + 1:
            self.refresh()
        if row.seq != self.seq + 1:
            return
        self.seq = row.seq
        watchers = [
            each for each in self.members if each.after is not None and each.after < row.seq
        ]
        if watchers and pace:
            pace.run(_push, entry, watchers)
        elif watchers:
            _push(entry, watchers)
        if row.ticket_id is None:
            self._evict_revoked(entry)
        if self._may_expire and self._last_used != today():  # The day's first entry moves the date.
            self._last_used = today()
            self.refresh()

    def refresh(self) -> None:
        """Look in the store for entries that were not published here, and for a changed table."""
        self._stale = True
        if self._reader is None or self._reader.done():
            self._reader = asyncio.create_task(self._read_new())

    async def follow(self, member: Member, after: int) -> None:
        """Send what a watcher has missed, at the pace that it reads, and then go live."""
        while after < self.seq:
            if not (rows := await self._rows(after, member.pace)):
                await asyncio.sleep(_RETRY_SECONDS)  # The database has lost entries that it had.
            for row in rows:
                frame = await member.pace.do(_frame, member.who, StoredEntry(row))
                await member.connection.send(frame, text=True)
                after = row.seq
        member.after = after

    def close(self) -> None:
        if self._reader:
            self._reader.cancel()

    def _evict_revoked(self, entry: StoredEntry) -> None:
        match opened(entry.row):
            case NoticeRecord(event="seat-revoked", subject=seat):
                for member in self.members:
                    if member.who.seat == seat:
                        _evict(member, "This seat was revoked.")

    async def _read_new(self) -> None:
        while self._stale:
            self._stale = False
            rows = await self._rows(self.seq)
            table = await self._read(lambda store: store.table(self._table))
            if table is None and await self._read(self._was_deleted):
                self.is_deleted = True
                for member in self.members:
                    _evict(member, "This table was deleted.")
                return
            for row in rows:
                self.publish(StoredEntry(row))
            self._stale |= len(rows) == _PAGE
            self._tell_table(table)
            if any(member.watches_newcomers for member in self.members):
                self._tell_newcomers(await self._read(partial(newcomers.waiting, self._table)))
            if watchers := [each for each in self.members if each.rosters is not None]:
                await self._tell_characters(watchers)

    async def _tell_characters(self, watchers: list[Member]) -> None:
        """A seat is sent its own, and a GM every seat's. Devices of one seat share a reading."""
        versions = await self._read(partial(roster_versions, self._table))
        frames: dict[tuple[str, str], bytes] = {}
        for member in watchers:
            viewer = member.who.seat.id
            for seat in dict.fromkeys([viewer, *(versions if member.who.role == "gm" else ())]):
                version = versions.get(seat, 0)
                if member.rosters is None or member.rosters.get(seat) == version:
                    continue
                member.rosters[seat] = version
                with suppress(RefusedError):  # The table has just been deleted.
                    if (viewer, seat) not in frames:
                        listing = partial(_characters_frame, member, seat)
                        frames[viewer, seat] = await self._read(listing)
                    member.connection.push(frames[viewer, seat])

    def _was_deleted(self, store: Queries) -> bool:
        return bool(store.deleted([self._table]))

    def _tell_newcomers(self, waiting: tuple[Newcomer, ...]) -> None:
        for member in self.members:
            if member.watches_newcomers and member.newcomers != waiting:
                member.newcomers = waiting
                member.connection.push(msgspec.json.encode(NewcomersReply(waiting)))

    def _tell_table(self, table: Table | None) -> None:
        for member in self.members:
            if table and member.table and member.table != table:
                member.table = table
                member.connection.push(msgspec.json.encode(RenamedReply(table)))

    async def _rows(self, after: int, pace: Pace | None = None) -> list[Row]:
        return await self._read(lambda store: store.entries(self._table, after, _PAGE), pace)

    async def _read(self, read: Callable[[Queries], T], pace: Pace | None = None) -> T:
        while True:
            try:
                return await (pace.read(self._store, read) if pace else self._store.read(read))
            except StoreError:
                await asyncio.sleep(_RETRY_SECONDS)


class Rooms:
    """A room for each table that has a connection to this node."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._rooms: dict[str, Room] = {}

    def join(self, member: Member, seq: int) -> Room:
        """Put a member in its table's room. `seq` is the head that the store gave a moment ago."""
        table = member.who.table.id
        if table not in self._rooms:
            self._rooms[table] = Room(self._store, member.who.table, seq)
            self._rooms[table].refresh()
        elif self._rooms[table].is_deleted:
            self._rooms[table].refresh()
        self._rooms[table].members.add(member)
        return self._rooms[table]

    def leave(self, member: Member) -> None:
        if room := self._rooms.get(member.who.table.id):
            room.members.discard(member)
            if not room.members:
                self._rooms.pop(member.who.table.id).close()

    def forget(self) -> None:
        while self._rooms:
            self._rooms.popitem()[1].close()

    @property
    def tables(self) -> list[str]:
        return list(self._rooms)

    def members(self, table: str) -> Collection[Member]:
        return room.members if (room := self._rooms.get(table)) else ()

    def seen(self, table: str) -> int:
        return room.seq if (room := self._rooms.get(table)) else 0

    def publish(self, entry: StoredEntry, pace: Pace) -> None:
        if room := self._rooms.get(entry.row.table):
            room.publish(entry, pace)

    def refresh(self, table: str | None) -> None:
        for each in list(self._rooms) if table is None else [table]:
            if room := self._rooms.get(each):
                room.refresh()


def _evict(member: Member, why: str) -> None:
    member.after, member.watches_newcomers, member.rosters = None, False, None
    member.evict(why)


def _push(entry: StoredEntry, watchers: list[Member]) -> None:
    frames: dict[bool, bytes] = {}
    for member in watchers:
        opens = may_open(member.who, entry.row)
        if opens not in frames:
            frames[opens] = _frame(member.who, entry)
        member.connection.push(frames[opens])


def _frame(viewer: Seated, entry: StoredEntry) -> bytes:
    return msgspec.json.encode(EntryReply(*view(viewer, entry)))


def _characters_frame(member: Member, seat: str, store: Queries) -> bytes:
    return msgspec.json.encode(member.pace.run(characters.listed, member.who, seat, store))
