"""The same client for scripts without asyncio: it runs on a thread, and each call waits for it."""

import asyncio
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Coroutine,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from concurrent.futures import wait
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Thread
from typing import Any, Literal, TypeVar, Unpack, overload

from msgspec import UNSET, UnsetType

from rollseal.client.alarms import Alarm
from rollseal.client.client import (
    About,
    AnyChoice,
    Changes,
    Client,
    Invited,
    JoinLinkStatus,
    connect,
)
from rollseal.client.entries import Entry, Rolled
from rollseal.client.memory import OwnSource
from rollseal.client.strangers import JoinStatus, join, start_table
from rollseal.engine.kinds import AnyCheck, BaseCheck, OutcomeT
from rollseal.errors import UnavailableError
from rollseal.ledger.fates import Fate
from rollseal.ledger.records import Head, Seat, SeatRole
from rollseal.ledger.standings import Standings
from rollseal.local import DialectName, admitted
from rollseal.protocol.characters import Character
from rollseal.protocol.parts import JoinMode, Newcomer, SeatStatus, Table, TableStatus
from rollseal.systems.formula import FormulaOutcome

T = TypeVar("T")


class _Background:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        self._thread = Thread(target=self._run, name="rollseal", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._stop.wait())

    def wait(self, work: Awaitable[T]) -> T:
        async def result() -> T:
            return await work

        if self._loop.is_closed():
            if isinstance(work, Coroutine):
                work.close()
            raise UnavailableError("The client is closed.")
        future = asyncio.run_coroutine_threadsafe(result(), self._loop)
        try:
            # In short waits, because on Windows a long one does not notice Ctrl-C.
            while not future.done():
                wait([future], timeout=0.2)
            return future.result()
        finally:
            future.cancel()

    def call(self, work: Callable[[], T]) -> T:
        async def result() -> T:
            return work()

        return self.wait(result())

    def iterate(self, items: AsyncIterator[T]) -> Iterator[T]:
        while (item := self.wait(anext(items, None))) is not None:
            yield item

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()


@contextmanager
def connect_blocking(
    invite: str,
    *,
    timeout: float | None = 30,
    storage: str | Path | None = None,
    own: OwnSource | Literal[False] | None = None,
) -> Iterator["BlockingClient"]:
    """Like `connect`, for a plain `with` block."""
    connection = connect(invite, timeout=timeout, storage=storage, own=own)
    with closing(_Background()) as background:
        client = background.wait(connection.__aenter__())
        try:
            yield BlockingClient(client, background)
        finally:
            background.wait(connection.__aexit__(None, None, None))


def join_blocking(
    link: str,
    name: str,
    *,
    storage: str | Path | None = None,
    on_waiting: Callable[[JoinStatus], object] | None = None,
    timeout: float | None = 30,
) -> JoinStatus:
    """Like `join`, without `await`."""
    with closing(_Background()) as background:
        joining = join(link, name, storage=storage, on_waiting=on_waiting, timeout=timeout)
        return background.wait(joining)


def start_table_blocking(
    url: str, name: str, *, timeout: float | None = 30
) -> tuple[Table, Invited]:
    """Like `start_table`, without `await`."""
    with closing(_Background()) as background:
        return background.wait(start_table(url, name, timeout=timeout))


class BlockingClient:
    """All that `Client` does, without `await`."""

    def __init__(self, client: Client, background: _Background) -> None:
        self._client, self._background = client, background
        self.key, self.role, self.seat = client.key, client.role, client.seat

    @property
    def table(self) -> Table | None:
        return self._client.table

    @property
    def head(self) -> Head:
        return self._client.head

    @property
    def my_link(self) -> str | None:
        return self._client.my_link

    @property
    def alarms(self) -> tuple[Alarm, ...]:
        return self._background.call(lambda: self._client.alarms)

    @property
    def earlier(self) -> Alarm | None:
        return self._background.call(lambda: self._client.earlier)

    def dismiss(self, alarm: Alarm) -> None:
        self._background.call(lambda: self._client.dismiss(alarm))

    def catch_up(self) -> None:
        self._background.wait(self._client.catch_up())

    @overload
    def roll(
        self,
        check: str,
        *,
        data: Mapping[str, Any] | None = None,
        dialect: DialectName | None = None,
        **about: Unpack[About],
    ) -> Rolled[FormulaOutcome]: ...
    @overload
    def roll(self, check: BaseCheck[OutcomeT], **about: Unpack[About]) -> Rolled[OutcomeT]: ...
    @overload
    def roll(self, check: Mapping[str, Any], **about: Unpack[About]) -> Rolled: ...
    def roll(
        self,
        check: AnyCheck,
        *,
        data: Mapping[str, Any] | None = None,
        dialect: DialectName | None = None,
        **about: Unpack[About],
    ) -> Rolled:
        _, valid = admitted(check, data, dialect)
        rolled: Rolled = self._background.wait(self._client.roll(valid, **about))
        return rolled

    def choose(
        self,
        rolled: Rolled[OutcomeT] | str | int,
        choice: AnyChoice,
        *,
        cut: bool | str | None = None,
    ) -> Rolled[OutcomeT]:
        continued: Rolled[Any] = self._background.wait(self._client.choose(rolled, choice, cut=cut))
        return continued

    def resume(self, pending: str) -> Rolled:
        return self._background.wait(self._client.resume(pending))

    def short_link(self, entry: Entry | Rolled) -> str:
        return self._client.short_link(entry)

    def watch(
        self, after: int | str | None = None, *, cut: bool = False, memory: str | Path | None = None
    ) -> Iterator[Entry]:
        return self._background.iterate(self._client.watch(after, cut=cut, memory=memory))

    def history(self, after: int = 0) -> Iterator[Entry]:
        return self._background.iterate(self._client.history(after))

    def export(self, *, opened: bool = False) -> Iterator[str]:
        return self._background.iterate(self._client.export(opened=opened))

    def spreadsheet(self, *, opened: bool = False) -> Iterator[str]:
        return self._background.iterate(self._client.spreadsheet(opened=opened))

    def fate_of(self, entry: Entry | Rolled | str) -> Fate:
        return self._background.wait(self._client.fate_of(entry))

    def proof(self, seq: int, *, opened: bool = False) -> str:
        return self._background.wait(self._client.proof(seq, opened=opened))

    def reveal(self, seq: int) -> Entry:
        return self._background.wait(self._client.reveal(seq))

    def call(
        self,
        check: AnyCheck,
        *,
        seats: Iterable[str],
        label: str = "",
        target: int | None = None,
        hidden: bool = False,
        characters: Mapping[str, Sequence[str]] | None = None,
    ) -> Entry:
        calling = self._client.call(
            check, seats=seats, label=label, target=target, hidden=hidden, characters=characters
        )
        return self._background.wait(calling)

    def close_entry(self, seq: int) -> Entry:
        return self._background.wait(self._client.close_entry(seq))

    def open_calls(self) -> tuple[int, ...]:
        return self._background.wait(self._client.open_calls())

    def standings(self, seq: int) -> Standings:
        return self._background.wait(self._client.standings(seq))

    def open_standings(self) -> tuple[Standings, ...]:
        return self._background.wait(self._client.open_standings())

    def characters(self, seat_id: str | None = None) -> tuple[Character, ...]:
        return self._background.wait(self._client.characters(seat_id))

    def save_character(
        self, name: str, seat_id: str | None = None, **changes: Unpack[Changes]
    ) -> tuple[Character, ...]:
        return self._background.wait(self._client.save_character(name, seat_id, **changes))

    def create_seat(self, name: str, role: SeatRole = "player") -> Invited:
        return self._background.wait(self._client.create_seat(name, role))

    def invite(self, seat_id: str) -> Invited:
        return self._background.wait(self._client.invite(seat_id))

    def revoke_seat(self, seat_id: str) -> None:
        self._background.wait(self._client.revoke_seat(seat_id))

    def seats(self, table_id: str | None = None) -> tuple[SeatStatus, ...]:
        return self._background.wait(self._client.seats(table_id))

    def join_link(self, mode: JoinMode | None = None, *, replace: bool = False) -> JoinLinkStatus:
        return self._background.wait(self._client.join_link(mode, replace=replace))

    def newcomers(self) -> tuple[Newcomer, ...]:
        return self._background.wait(self._client.newcomers())

    def watch_newcomers(self) -> Iterator[tuple[Newcomer, ...]]:
        return self._background.iterate(self._client.watch_newcomers())

    def admit(self, newcomer_id: str) -> Seat:
        return self._background.wait(self._client.admit(newcomer_id))

    def turn_away(self, newcomer_id: str) -> None:
        self._background.wait(self._client.turn_away(newcomer_id))

    def create_table(self, name: str) -> tuple[Table, Invited]:
        return self._background.wait(self._client.create_table(name))

    def rename_table(self, name: str, table_id: str | None = None) -> Table:
        return self._background.wait(self._client.rename_table(name, table_id))

    def configure_table(
        self,
        *,
        systems: Sequence[str] | UnsetType | None = UNSET,
        dialect: DialectName | UnsetType | None = UNSET,
        table_id: str | None = None,
    ) -> Table:
        return self._background.wait(
            self._client.configure_table(systems=systems, dialect=dialect, table_id=table_id)
        )

    def delete_table(self, table_id: str | None = None) -> None:
        self._background.wait(self._client.delete_table(table_id))

    def tables(self) -> tuple[TableStatus, ...]:
        return self._background.wait(self._client.tables())
