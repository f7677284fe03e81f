"""SQLite: one file, and one server at a time.

A crash leaves the write-ahead log beside the file, and SQLite applies that to whatever file it
then finds there, even a backup that was copied in. So each run puts a random stamp in the file's
header and repeats it in every commit, and a log that has another stamp is set aside.
"""

import asyncio
import logging
import secrets
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path
from threading import Event, Thread
from typing import Any, Self, cast

from filelock import FileLock, Timeout

from rollseal.errors import InputError
from rollseal_server.stores.base import Store
from rollseal_server.stores.queries import DamageError, Queries, StoreError

log = logging.getLogger(__name__)

_STAMP_IN_HEADER = slice(60, 64)
"""Where SQLite's file format keeps `user_version`."""


class SqliteQueries(Queries):
    BYTES = "BLOB"

    def __init__(self, path: Path, *, writing: bool) -> None:
        uri = f"{path.resolve().as_uri()}?mode={'rw' if writing else 'ro'}"
        try:
            self.connection = sqlite3.connect(uri, uri=True, isolation_level=None)
        except sqlite3.Error as error:
            raise _failure(path, error) from None
        self._path, self._changes_at_begin = path, 0
        if writing:
            for pragma in ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON"):
                self.execute(f"PRAGMA {pragma}")
            self.execute("PRAGMA secure_delete = ON")  # Or a deleted table would stay in the file.

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        try:
            return self.connection.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise _failure(self._path, error) from None

    def begin(self) -> None:
        self.execute("BEGIN IMMEDIATE")
        self._changes_at_begin = self.connection.total_changes

    def before_commit(self) -> None:
        if self.connection.total_changes > self._changes_at_begin:
            self.set_stamp(self.stamp())  # This puts the header in the log.

    def stamp(self) -> int:
        """The log's, if that has one, and otherwise the file's."""
        return int(self.execute("PRAGMA user_version")[0][0])

    def set_stamp(self, stamp: int) -> None:
        self.execute(f"PRAGMA user_version = {stamp:d}")

    def renew_stamp(self) -> None:
        """The old one stays if a reader, such as a backup, keeps the new one from the file."""
        if self._checkpoint():
            old = self.stamp()
            self.set_stamp(1 + secrets.randbelow(2**31 - 1))
            if not self._checkpoint():
                self.set_stamp(old)

    def _checkpoint(self) -> bool:
        """Copy the log into the file. False if some of it had to be left."""
        [(_, logged, copied)] = self.execute("PRAGMA wal_checkpoint(FULL)")
        return bool(0 <= logged == copied)

    def lock(self, tables: Collection[str] | None) -> None:
        """The transaction has the whole file already."""

    def announce(self, tables: Collection[str]) -> None:
        """There are no other nodes."""

    def close(self) -> None:
        self.connection.close()


class SqliteStore(Store):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        # Before 3.51.3, SQLite can lose commits when two connections write and checkpoint at once.
        self._only_writer = FileLock(f"{path.resolve()}.lock", timeout=0)
        self._closing = Event()
        self._checker: Thread | None = None

    def connect(self, *, writing: bool) -> Queries:
        return SqliteQueries(self._path, writing=writing)

    def look_for_damage(self) -> None:
        def check() -> None:
            try:
                with closing(SqliteQueries(self._path, writing=False)) as queries:
                    queries.connection.set_progress_handler(self._closing.is_set, 1_000_000)
                    [(finding,)] = queries.execute("PRAGMA integrity_check(1)")
                if finding != "ok":
                    raise DamageError(f"{self._path}: {' '.join(finding.split())}")
            except StoreError as error:
                self._note_damage(error)

        self._checker = Thread(target=check, name="rollseal-checker", daemon=True)
        self._checker.start()

    async def __aenter__(self) -> Self:
        try:
            self._only_writer.acquire()
        except Timeout:
            raise InputError(
                f"Another Rollseal server is already using {self._path}. "
                "Stop that one first, or give this one its own --data folder."
            ) from None
        # Secret rolls are in it. Touching a file that is there would fail on a full disk.
        if not self._path.exists():
            self._path.touch(0o600)
        return await super().__aenter__()

    async def _open(self) -> None:
        self._set_aside_foreign_log()
        await super()._open()
        await self._writer.run(lambda queries: cast("SqliteQueries", queries).renew_stamp())

    def _set_aside_foreign_log(self) -> None:
        if not (wal := Path(f"{self._path.resolve()}-wal")).exists():
            return
        with self._path.open("rb") as file:
            in_file = int.from_bytes(file.read(100)[_STAMP_IN_HEADER])
        with closing(SqliteQueries(self._path, writing=False)) as queries:
            in_log = queries.stamp()
        if in_log != in_file:
            aside = wal.replace(f"{wal}.set-aside")
            log.warning("The ledger was replaced after a crash. The old one's log is now %s", aside)

    async def __aexit__(self, *_: object) -> None:
        self._closing.set()
        if self._checker:
            await asyncio.to_thread(self._checker.join)
        await super().__aexit__()
        self._only_writer.release()


def _failure(path: Path, error: sqlite3.Error) -> StoreError:
    if not hasattr(error, "sqlite_errorcode") and isinstance(error, sqlite3.OperationalError):
        # Python's own complaint about text that is not UTF-8 quotes it, and it may be secret.
        return DamageError(f"{path}: some text in it is garbled")
    primary_code = getattr(error, "sqlite_errorcode", 0) % 256
    is_damage = primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    return (DamageError if is_damage else StoreError)(f"{path}: {error}")
