"""The same client for scripts without asyncio: it runs on a thread, and each call waits for it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from concurrent.futures import wait
from contextlib import closing, contextmanager
from functools import partial, wraps
from pathlib import Path
from threading import Thread
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar, Unpack, overload

from rollseal.client.alarms import Alarm
from rollseal.client.client import About, AnyChoice, Client, Invited, connect
from rollseal.client.entries import Entry, Rolled
from rollseal.client.memory import OwnSource
from rollseal.client.strangers import JoinStatus, join, start_table
from rollseal.engine.kinds import AnyCheck, BaseCheck, OutcomeT
from rollseal.errors import UnavailableError
from rollseal.ledger.records import Head
from rollseal.local import admitted
from rollseal.protocol.parts import Table
from rollseal.systems.formula import FormulaOutcome
from rollseal.values import DialectName

P = ParamSpec("P")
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

    def wait(self, start: Callable[[], Awaitable[T]]) -> T:
        """Start work on the loop and wait. Until it starts, Ctrl-C leaves nothing unawaited."""

        async def result() -> T:
            return await start()

        if self._loop.is_closed():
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

        return self.wait(result)

    def iterate(self, items: AsyncIterator[T]) -> Iterator[T]:
        while (item := self.wait(lambda: anext(items, None))) is not None:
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
        client = background.wait(connection.__aenter__)
        try:
            yield BlockingClient(client, background)
        finally:
            background.wait(lambda: connection.__aexit__(None, None, None))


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
        joining = partial(join, link, name, storage=storage, on_waiting=on_waiting, timeout=timeout)
        return background.wait(joining)


def start_table_blocking(
    url: str, name: str, *, timeout: float | None = 30
) -> tuple[Table, Invited]:
    """Like `start_table`, without `await`."""
    with closing(_Background()) as background:
        return background.wait(lambda: start_table(url, name, timeout=timeout))


def _waiting(
    method: Callable[Concatenate[Client, P], Awaitable[T]],
) -> Callable[Concatenate["BlockingClient", P], T]:
    """Make a method that waits for one of `Client`'s, with its parameters and docstring."""

    @wraps(method)
    def blocking(self: "BlockingClient", /, *args: P.args, **named: P.kwargs) -> T:
        return self._background.wait(lambda: method(self._client, *args, **named))

    return blocking


def _iterating(
    method: Callable[Concatenate[Client, P], AsyncIterator[T]],
) -> Callable[Concatenate["BlockingClient", P], Iterator[T]]:
    """Make a method that waits for each item of one of `Client`'s."""

    @wraps(method)
    def blocking(self: "BlockingClient", /, *args: P.args, **named: P.kwargs) -> Iterator[T]:
        return self._background.iterate(method(self._client, *args, **named))

    return blocking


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
        rolled: Rolled = self._background.wait(lambda: self._client.roll(valid, **about))
        return rolled

    def choose(
        self,
        rolled: Rolled[OutcomeT] | str | int,
        choice: AnyChoice,
        *,
        cut: bool | str | None = None,
    ) -> Rolled[OutcomeT]:
        continued: Rolled[Any] = self._background.wait(
            lambda: self._client.choose(rolled, choice, cut=cut)
        )
        return continued

    def short_link(self, entry: Entry | Rolled) -> str:
        return self._client.short_link(entry)

    watch = _iterating(Client.watch)
    history = _iterating(Client.history)
    export = _iterating(Client.export)
    spreadsheet = _iterating(Client.spreadsheet)
    watch_newcomers = _iterating(Client.watch_newcomers)

    catch_up = _waiting(Client.catch_up)
    resume = _waiting(Client.resume)
    fate_of = _waiting(Client.fate_of)
    proof = _waiting(Client.proof)
    reveal = _waiting(Client.reveal)
    call = _waiting(Client.call)
    close_entry = _waiting(Client.close_entry)
    open_calls = _waiting(Client.open_calls)
    standings = _waiting(Client.standings)
    open_standings = _waiting(Client.open_standings)
    characters = _waiting(Client.characters)
    save_character = _waiting(Client.save_character)
    create_seat = _waiting(Client.create_seat)
    invite = _waiting(Client.invite)
    revoke_seat = _waiting(Client.revoke_seat)
    seats = _waiting(Client.seats)
    join_link = _waiting(Client.join_link)
    newcomers = _waiting(Client.newcomers)
    admit = _waiting(Client.admit)
    turn_away = _waiting(Client.turn_away)
    create_table = _waiting(Client.create_table)
    rename_table = _waiting(Client.rename_table)
    configure_table = _waiting(Client.configure_table)
    delete_table = _waiting(Client.delete_table)
    tables = _waiting(Client.tables)
