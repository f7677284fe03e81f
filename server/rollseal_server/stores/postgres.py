"""PostgreSQL: any number of nodes. A row lock on each table puts their entries in one order."""

import asyncio
import secrets
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from threading import Event, Thread
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from rollseal.errors import InputError
from rollseal_server.stores.base import Store
from rollseal_server.stores.queries import DamageError, Queries, StoreError

_SET_UP_LOCK = int.from_bytes(b"rollseal", "big")
_POLL_SECONDS = 3
_PRESUMED_DEAD = 10
"""Seconds without a word from a node, by the database's clock, which all nodes share."""
_NOW = "extract(epoch FROM now())::bigint"

# A node that freezes or vanishes must not keep its tables locked, nor wait for ever on a lost
# database. The URL can override the connection's defaults.
_DEFAULTS = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 15_000}
_BEGIN = """
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL idle_in_transaction_session_timeout = '15s';
SELECT set_config('synchronous_commit', 'on', true)
WHERE current_setting('synchronous_commit') = 'off'
"""


class PostgresQueries(Queries):
    BYTES = "BYTEA"

    def __init__(self, options: dict[str, Any], node: str) -> None:
        self._node = node
        try:
            self.connection = psycopg.connect(autocommit=True, prepare_threshold=None, **options)
        except psycopg.Error as error:
            raise _failure(error) from None

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        try:
            cursor = self.connection.execute(sql.replace("?", "%s").encode(), parameters or None)
            return cursor.fetchall() if cursor.rownumber is not None else []
        except psycopg.Error as error:
            raise _failure(error) from None

    def begin(self) -> None:
        self.execute(_BEGIN)

    def lock(self, tables: Collection[str] | None) -> None:
        if tables is None:
            self.execute("SELECT pg_advisory_xact_lock(?)", (_SET_UP_LOCK,))
        else:
            # Always in one order, so that two nodes can't each hold what the other needs.
            self._among("SELECT 1 FROM tables WHERE id IN", tables, "ORDER BY id FOR NO KEY UPDATE")

    def announce(self, tables: Collection[str]) -> None:
        self.execute(
            "SELECT pg_notify('rollseal', n) FROM unnest(?::text[]) n",
            ([f"{self._node} {table}" for table in tables],),
        )

    def tell_presence(self, seats: Mapping[str, str | None]) -> bool:
        self.execute(f"DELETE FROM nodes WHERE heard_at < {_NOW} - 3600")
        beat = f"UPDATE nodes SET heard_at = {_NOW} WHERE id = ? RETURNING id"
        if not (is_known := bool(self.execute(beat, (self._node,)))):
            self.execute(f"INSERT INTO nodes VALUES (?, {_NOW})", (self._node,))
        stale = "DELETE FROM presence WHERE node = ? AND table_id = ANY(?::text[])"
        self.execute(stale, (self._node, list(seats)))
        self.insert("presence", [(table, self._node, at) for table, at in seats.items() if at])
        return is_known

    def heartbeats(self) -> dict[str, int]:
        sql = f"SELECT id, heard_at FROM nodes WHERE heard_at > {_NOW} - {_PRESUMED_DEAD}"
        return dict(self.execute(sql))

    def leave(self) -> None:
        self.execute("DELETE FROM nodes WHERE id = ?", (self._node,))

    def presence_elsewhere(self, table: str) -> list[str]:
        sql = (
            "SELECT seats FROM presence JOIN nodes ON id = node "
            f"WHERE table_id = ? AND id <> ? AND heard_at > {_NOW} - {_PRESUMED_DEAD}"
        )
        return [seats for (seats,) in self.execute(sql, (table, self._node))]

    def close(self) -> None:
        self.connection.close()


class PostgresStore(Store):
    IS_SHARED = True

    def __init__(self, url: str) -> None:
        super().__init__()
        try:
            self._options = {**_DEFAULTS, **conninfo_to_dict(url), "client_encoding": "UTF8"}
        except psycopg.Error:
            form = "postgresql://user:password@host:5432/name"
            raise InputError(f"--database can't be read. It should look like {form}.") from None
        self._node = secrets.token_hex(8)
        self._closing = Event()
        self._listener: Thread | None = None

    def connect(self, *, writing: bool) -> PostgresQueries:
        return PostgresQueries(self._options, self._node)

    def listen(self, changed: Callable[[str | None], None]) -> None:
        loop = asyncio.get_running_loop()

        def keep_listening() -> None:
            while not self._closing.is_set():
                with suppress(StoreError, psycopg.Error):
                    self._listen(lambda table: loop.call_soon_threadsafe(changed, table))
                self._closing.wait(0.5)

        self._listener = Thread(target=keep_listening, name="rollseal-listener", daemon=True)
        self._listener.start()

    def _listen(self, changed: Callable[[str | None], object]) -> None:
        """Notifications are only hints. They are lost in an outage or a pooler, so also poll."""
        with self.connect(writing=False).connection as connection:
            connection.execute("LISTEN rollseal")
            next_poll = 0.0
            while not self._closing.is_set():
                if time.monotonic() >= next_poll:
                    next_poll = time.monotonic() + _POLL_SECONDS
                    changed(None)
                for notification in connection.notifies(timeout=0.2):
                    node, _, table = notification.payload.partition(" ")
                    if node != self._node:
                        changed(table)

    async def __aexit__(self, *_: object) -> None:
        self._closing.set()
        if self._listener:
            await asyncio.to_thread(self._listener.join)
        await super().__aexit__()


def _failure(error: psycopg.Error) -> StoreError:
    # Only the first line: the detail after it can quote a row, and so a secret roll.
    is_damage = isinstance(error, psycopg.errors.DataCorrupted | psycopg.errors.IndexCorrupted)
    return (DamageError if is_damage else StoreError)(str(error).partition("\n")[0])
