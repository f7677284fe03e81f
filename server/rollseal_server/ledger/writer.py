"""Append to the ledgers. All the requests that are waiting share one commit.

A request's work runs on the store's thread, inside the transaction, with its table locked. Its
result is released only once the commit is durable. No head is remembered between transactions, so
a commit that fails can't lead to two entries with one number.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

from msgspec import Struct

from rollseal.errors import RefusedError
from rollseal_server.keys import Keys, TicketKey
from rollseal_server.ledger.batches import Batch, ticket_id
from rollseal_server.ledger.epochs import BEHIND, restore
from rollseal_server.ledger.high_water_marks import HighWaterMark
from rollseal_server.metrics import Metrics
from rollseal_server.stores.base import Store
from rollseal_server.stores.queries import Queries, StoreError, table_deleted

T = TypeVar("T")
log = logging.getLogger(__name__)

_MAX_BATCH = 256
_TURNS_PER_REQUEST = 8
"""Enough turns of the event loop to send a commit's replies, and bring the next requests here.
With fewer, busy clients fall into two groups, which take turns at commits of half the size."""


class _Job(Struct):
    work: Callable[[Batch], object]
    table: str | None
    token_hash: str | None
    ticket_id: bytes | None
    future: "asyncio.Future[Any]"

    def attempt(self, batch: Batch) -> object:
        """The work's result, or its exception: one request's refusal must not fail the others."""
        if self.table in batch.deleted:
            return table_deleted("unauthorized" if self.token_hash else "not_found")
        # Checked under the lock, so no entry of a seat ever follows the notice that revokes it.
        if self.token_hash in batch.revoked:
            return RefusedError("This invite has been revoked.", code="unauthorized")
        try:
            return self.work(batch)
        except StoreError:
            raise
        except Exception as error:
            return error

    def settle(self, result: object) -> None:
        if self.future.cancelled():
            return
        if isinstance(result, Exception):
            self.future.set_exception(result)
        else:
            self.future.set_result(result)


class Listener(Protocol):
    def seen(self, table: str) -> int:
        """The latest entry that this node has heard of."""

    def committing(self, batch: Batch) -> None:
        """Use the wait for a commit. It may yet fail, so nothing of it may be told to anyone."""

    def committed(self, batch: Batch) -> None:
        """Hear of all that a commit has changed."""

    def in_doubt(self, table: str) -> None:
        """Hear that a table's commit failed, and may have gone through all the same."""

    def restored(self) -> None: ...


class _Commit(NamedTuple):
    batch: Batch
    results: list[object]
    mark: int | None
    """The count of commits, for the high-water mark. None if nothing was written."""
    was_behind: bool


class Writer:
    """Runs all the work that is waiting in one transaction, and answers once it is durable."""

    ticket_key: TicketKey
    """The key of the epoch that the store was last seen to be in."""

    def __init__(
        self,
        store: Store,
        keys: Keys,
        mark: HighWaterMark,
        metrics: Metrics,
        listener: Listener,
        table_limit: int,
    ) -> None:
        self._table_limit = table_limit
        self._store, self._keys, self._mark = store, keys, mark
        self._metrics, self._listener = metrics, listener
        self._waiting: deque[_Job] = deque()
        self._writer: asyncio.Task[None] | None = None
        self.failing = False

    def submit(
        self,
        work: Callable[[Batch], T],
        table: str | None,
        *,
        token_hash: str | None = None,
        ticket: str | None = None,
    ) -> "asyncio.Future[T]":
        """Run `work` in the next commit. If it refuses, what it has written is still kept."""
        future = asyncio.get_running_loop().create_future()
        spends = ticket_id(ticket) if ticket else None
        self._waiting.append(_Job(work, table, token_hash, spends, future))
        if self._writer is None:
            self._writer = asyncio.create_task(self._write())
        return future

    async def probe(self, table: str | None = None) -> None:
        """Try a commit that holds nothing."""
        with suppress(RefusedError):  # The table has been deleted.
            await self.submit(lambda _: None, table)

    async def look_for_loss(self, tables: Collection[str]) -> None:
        """Check whether the store has lost commits, and if so start the restore.

        An idle node may be the only one that can know of a failover.
        """
        seen = {table: self._listener.seen(table) for table in tables}

        def look(queries: Queries) -> tuple[bool, str]:
            return self._is_behind(seen, queries), queries.epoch()

        with suppress(StoreError):
            is_behind, epoch = await self._store.read(look)
            if is_behind or epoch != self.ticket_key.epoch:
                await asyncio.gather(self.probe(), *(self.probe(table) for table in tables))

    async def drain(self) -> None:
        if self._writer:
            await self._writer

    async def _write(self) -> None:
        try:
            while jobs := await self._gather():
                await self._commit(jobs)
        finally:
            self._writer = None

    async def _gather(self) -> list[_Job]:
        """Let the event loop read whatever has already arrived. There is no timer.

        Starting sooner gains nothing: the store's thread and the loop would fight over the GIL.
        """
        seen = -1
        while seen < len(self._waiting) < _MAX_BATCH:
            seen = len(self._waiting)
            for _ in range(_TURNS_PER_REQUEST):
                await asyncio.sleep(0)
        return [self._waiting.popleft() for _ in range(min(len(self._waiting), _MAX_BATCH))]

    async def _commit(self, jobs: list[_Job]) -> None:
        seen = {job.table: self._listener.seen(job.table) for job in jobs if job.table}
        try:
            with self._metrics.commits.time():
                commit = await self._store.write(
                    partial(self._run, jobs, seen),
                    then=self._save_mark,
                    meanwhile=lambda commit: self._listener.committing(commit.batch),
                )
        except Exception as error:
            self._fail(jobs, error)
            return
        if self.failing:
            self.failing = False
            log.warning("Recording rolls again.")
        if commit.was_behind:
            log.error(BEHIND)
        if commit.batch.ticket_key is not self.ticket_key:  # A new epoch, begun by any node.
            self.ticket_key = commit.batch.ticket_key
            self._listener.restored()
        for job, result in zip(jobs, commit.results, strict=True):
            job.settle(result)
        self._metrics.entries.inc(len(commit.batch.entries))
        self._listener.committed(commit.batch)

    def _fail(self, jobs: list[_Job], error: Exception) -> None:
        if not self.failing:
            log.error("Can't record rolls: %s", error, exc_info=not isinstance(error, StoreError))
        self.failing = True
        for job in jobs:
            job.settle(StoreError(str(error)))
        for table in {job.table for job in jobs if job.table}:
            self._listener.in_doubt(table)

    def _run(self, jobs: list[_Job], seen: dict[str, int], queries: Queries) -> _Commit:
        if is_behind := self._is_behind(seen, queries):
            queries.lock(None)
            restore(queries, self._keys)
        batch = Batch(queries, self._keys, seen, self._table_limit)
        batch.revoked = queries.unknown_tokens({j.token_hash for j in jobs if j.token_hash})
        batch.look_up({job.ticket_id for job in jobs if job.ticket_id})
        results = [job.attempt(batch) for job in jobs]
        batch.finish()
        # After a failure, an earlier commit may have gone through unmarked, and be answered now.
        has_written = batch.has_written or is_behind or self.failing
        count = self._mark.count(queries) if has_written else None
        return _Commit(batch, results, count, is_behind)

    def _is_behind(self, seen: dict[str, int], queries: Queries) -> bool:
        if self._mark.is_ahead_of(queries):
            return True
        if not self._store.IS_SHARED or queries.epoch() != self.ticket_key.epoch:
            return False
        heads = queries.heads(seen)
        return any(seq > heads[table].seq for table, seq in seen.items() if table in heads)

    def _save_mark(self, commit: _Commit) -> None:
        if commit.mark:
            self._mark.save(commit.mark)
