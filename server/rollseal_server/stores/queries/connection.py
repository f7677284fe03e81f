"""One connection to either database, with what is stored of the server itself."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

from rollseal.errors import InputError, UnavailableError
from rollseal_server.stores.schema import MIGRATIONS, SCHEMA_VERSION

log = logging.getLogger(__name__)


class StoreError(UnavailableError):
    """The database failed. The message is for the host's log, and not for clients."""


class DamageError(StoreError):
    """What is on the disk is corrupt, so trying again won't help."""


def placeholders(values: Collection[object]) -> str:
    return f"({','.join('?' * len(values))})"


class Connection(ABC):
    """Subclasses supply what the two databases do differently."""

    BYTES: ClassVar[str]

    @abstractmethod
    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Run a statement with `?` for its parameters. Raise `StoreError` if it fails."""

    @abstractmethod
    def begin(self) -> None: ...

    def before_commit(self) -> None:  # noqa: B027
        """Write whatever this database needs in every commit."""

    def commit(self) -> None:
        self.execute("COMMIT")

    @abstractmethod
    def lock(self, tables: Collection[str] | None) -> None:
        """Keep other nodes from these tables until the commit; with None, from setting up."""

    @abstractmethod
    def announce(self, tables: Collection[str]) -> None:
        """Tell other nodes, at the commit, that these tables have changed."""

    @abstractmethod
    def close(self) -> None: ...

    def prepare(self) -> None:
        self.lock(None)
        self.execute("CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value TEXT NOT NULL)")
        version = int(self.meta().get("schema", 0))
        if version > SCHEMA_VERSION:
            raise InputError(
                f"The database was written by a newer Rollseal (schema {version}; this release "
                f"reads up to {SCHEMA_VERSION}). Upgrade Rollseal. Nothing was changed."
            )
        if 0 < version < SCHEMA_VERSION:
            log.info("Upgrading the database. After this, older releases can't open it.")
        for migration in MIGRATIONS[version:]:
            for statement in migration.format(bytes=self.BYTES).split(";"):
                self.execute(statement)
        if version < SCHEMA_VERSION:
            self.set_meta("schema", str(SCHEMA_VERSION))

    def meta(self) -> dict[str, str]:
        return dict(self.execute("SELECT name, value FROM meta"))

    def epoch(self) -> str:
        """What the ticket key is derived from. It changes at each cold start and restore."""
        return str(self.execute("SELECT value FROM meta WHERE name = 'epoch'")[0][0])

    def set_meta(self, name: str, value: str) -> None:
        self.execute(
            "INSERT INTO meta VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            (name, value),
        )

    def commits_by(self, process: str) -> int:
        rows = self.execute("SELECT commits FROM processes WHERE id = ?", (process,))
        return int(rows[0][0]) if rows else 0

    def count_commit(self, process: str) -> int:
        self.execute(
            "INSERT INTO processes VALUES (?, 1) "
            "ON CONFLICT (id) DO UPDATE SET commits = processes.commits + 1",
            (process,),
        )
        return self.commits_by(process)

    def forgive_lost_commits(self) -> None:
        """Put every count past its mark, so that one loss is not acted on again by each node."""
        self.execute("UPDATE processes SET commits = commits + ?", (2**32,))

    def insert(self, relation: str, rows: Sequence[Sequence[object]]) -> None:
        """Insert whole rows, many to a statement."""
        for start in range(0, len(rows), 256):
            chunk = rows[start : start + 256]
            values = ",".join([placeholders(chunk[0])] * len(chunk))
            self.execute(
                f"INSERT INTO {relation} VALUES {values}", [cell for row in chunk for cell in row]
            )

    # Who is connected to other nodes. Each node's word is an opaque text.

    def tell_presence(self, seats: Mapping[str, str | None]) -> bool:
        """Say that this node is alive, and who is at these tables. False if it was forgotten."""
        return True

    def heartbeats(self) -> dict[str, int]:
        """When each node last said that it was alive, for those that did so lately."""
        return {}

    def leave(self) -> None:  # noqa: B027
        """Take back all that this node has said."""

    def presence_elsewhere(self, table: str) -> list[str]:
        return []

    def _among(self, sql: str, values: Collection[object], ending: str = "") -> list[Any]:
        return (
            self.execute(f"{sql} {placeholders(values)} {ending}", list(values)) if values else []
        )
