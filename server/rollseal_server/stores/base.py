"""What the server asks of a store: to run queries and transactions off the event loop."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar, Self, TypeVar

from rollseal.errors import InputError, RefusedError
from rollseal_server.stores.queries import DamageError, Queries, StoreError

T = TypeVar("T")
log = logging.getLogger(__name__)


class _ConnectionThread:
    """One connection, and the one thread that uses it."""

    def __init__(
        self, connect: Callable[[], Queries], failed: Callable[[StoreError], None]
    ) -> None:
        self._connect, self._failed = connect, failed
        self._thread = ThreadPoolExecutor(1, "rollseal-store")
        self._queries: Queries | None = None

    async def run(self, work: Callable[[Queries], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._run, work)

    async def close(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._disconnect)
        self._thread.shutdown()

    def _run(self, work: Callable[[Queries], T]) -> T:
        try:
            self._queries = self._queries or self._connect()
            return work(self._queries)
        except BaseException as error:
            if isinstance(error, StoreError):
                self._failed(error)
            # Closing rolls back whatever was begun, and the next call starts from a known state.
            self._disconnect()
            raise

    def _disconnect(self) -> None:
        if self._queries:
            queries, self._queries = self._queries, None
            queries.close()


class Store(ABC):
    """Has one writing and one reading connection, so that a slow commit never holds up a read."""

    IS_SHARED: ClassVar[bool] = False
    """Whether other nodes may write to it."""

    def __init__(self) -> None:
        self._writer = _ConnectionThread(lambda: self.connect(writing=True), self._note_damage)
        self._reader = _ConnectionThread(
            lambda: self.connect(writing=False), self._note_failed_read
        )
        self.is_damaged = False
        self._last_logged = ""

    @abstractmethod
    def connect(self, *, writing: bool) -> Queries: ...

    def listen(self, changed: Callable[[str | None], None]) -> None:  # noqa: B027
        """Call `changed` when another node may have added to a table, or with None, to any."""

    def look_for_damage(self) -> None:  # noqa: B027
        """Start checking, in the background, the parts of the database that nobody may read."""

    async def read(self, work: Callable[[Queries], T]) -> T:
        def attempt(queries: Queries) -> tuple[T] | Exception:
            # A refusal leaves nothing to roll back, and must not cost a new connection.
            try:
                return (work(queries),)
            except (InputError, RefusedError) as refusal:
                return refusal

        if isinstance(result := await self._reader.run(attempt), Exception):
            raise result
        return result[0]

    async def write(
        self,
        work: Callable[[Queries], T],
        then: Callable[[T], None] | None = None,
        meanwhile: Callable[[T], None] | None = None,
    ) -> T:
        """Run `work` in a transaction and, once that is durable, `then` on the same thread.

        `meanwhile` runs on the event loop, while that thread waits for the commit.
        After a `StoreError`, it is unknown whether the transaction took effect.
        """
        loop = asyncio.get_running_loop()

        def transaction(queries: Queries) -> T:
            queries.begin()
            result = work(queries)
            queries.before_commit()
            if meanwhile:  # No sooner, or the loop would hold the GIL, and so put off the commit.
                loop.call_soon_threadsafe(meanwhile, result)
            queries.commit()
            if then:
                then(result)
            return result

        return await self._writer.run(transaction)

    def _note_damage(self, error: StoreError) -> None:
        if isinstance(error, DamageError) and not self.is_damaged:
            self.is_damaged = True
            log.error("The ledger is damaged. Stop the server, and restore a backup. %s", error)

    def _note_failed_read(self, error: StoreError) -> None:
        self._note_damage(error)
        if not isinstance(error, DamageError) and str(error) != self._last_logged:
            self._last_logged = str(error)
            log.error("Can't read the ledger: %s", error)

    async def _open(self) -> None:
        await self.write(Queries.prepare)

    async def __aenter__(self) -> Self:
        try:
            await self._open()
        except BaseException as error:
            await self.__aexit__()
            if isinstance(error, StoreError):
                raise StoreError(f"The database can't be opened: {error}") from None
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        # The writer goes last, because SQLite's last connection folds the log into the file.
        await self._reader.close()
        await self._writer.close()
