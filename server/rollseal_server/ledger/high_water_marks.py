"""How far the database had got when this node last answered, kept outside that database.

A database can lose its latest commits and say nothing: its log is damaged, it is put back from a
copy, or it fails over to a replica. So each commit counts itself in a row of this process's own,
and before anyone is answered, that count is also written to a file.
"""

import os
import re
import secrets
from pathlib import Path

from rollseal_server.stores.queries import Queries, StoreError

_MARK = re.compile(rb"([0-9a-f]{16}) ([0-9]{20})\n")


class HighWaterMark:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: int | None = None
        self._own = secrets.token_hex(8)
        self._last = self._read()
        """The process that last wrote the mark, and how many commits it had made."""

    @property
    def exists(self) -> bool:
        return self._last is not None

    def is_ahead_of(self, store: Queries) -> bool:
        last = self._last  # It may move on while the store is being read.
        return last is not None and store.commits_by(last[0]) < last[1]

    def count(self, store: Queries) -> int:
        """Count the transaction that is under way."""
        return store.count_commit(self._own)

    def save(self, commits: int) -> None:
        """Write the count. Do so after the commit, so that a crash can't leave the mark ahead."""
        self._last = self._own, commits
        try:
            if self._file is None:
                flags = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)
                self._file = os.open(self._path, flags, 0o600)
            # In place and within one sector, so that it is never half written.
            os.lseek(self._file, 0, os.SEEK_SET)
            os.write(self._file, line := b"%s %020d\n" % (self._own.encode(), commits))
            if commits == 1:
                os.ftruncate(self._file, len(line))
            getattr(os, "fdatasync", os.fsync)(self._file)
        except OSError as error:
            raise StoreError(f"{self._path}: {error.strerror}") from None

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)

    def _read(self) -> tuple[str, int] | None:
        written = self._path.read_bytes() if self._path.exists() else b""
        if found := _MARK.fullmatch(written):
            return found[1].decode(), int(found[2])
        # One that is damaged names no process that the store knows, and so is ahead of it.
        return ("damaged", 1) if written.strip(b"\0") else None
