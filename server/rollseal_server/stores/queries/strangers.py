"""Join links, the newcomers who ask by them, and what strangers have used."""

import time
from itertools import starmap
from typing import Literal, NamedTuple

from rollseal.protocol.parts import JoinMode
from rollseal_server.stores.queries.connection import Connection


class JoinSettings(NamedTuple):
    salt: str
    """What the link's code is derived from, beside the server's secret."""
    mode: JoinMode
    opener: str | None
    """While it is open, the id of the GM in whose name it seats people."""


class NewcomerRow(NamedTuple):
    id: str
    table: str
    token_hash: str
    name: str
    state: Literal["waiting", "admitted", "turned_away"]
    asked_at: float


class StrangerQueries(Connection):
    # Join links, and those who ask by them.

    def join_settings(self, table: str) -> JoinSettings | None:
        sql = "SELECT join_salt, join_mode, join_opener FROM tables WHERE id = ?"
        return next(starmap(JoinSettings, self.execute(sql, (table,))), None)

    def set_join_settings(self, table: str, settings: JoinSettings) -> None:
        sql = "UPDATE tables SET join_salt = ?, join_mode = ?, join_opener = ? WHERE id = ?"
        self.execute(sql, (*settings, table))

    def newcomer(self, column: str, value: str, since: float) -> NewcomerRow | None:
        """The one with this `id` or `token_hash`."""
        sql = f"SELECT * FROM newcomers WHERE {column} = ? AND asked_at > ?"
        return next(starmap(NewcomerRow, self.execute(sql, (value, since))), None)

    def waiting(self, table: str, since: float) -> list[NewcomerRow]:
        sql = (
            "SELECT * FROM newcomers WHERE table_id = ? AND state = 'waiting' AND asked_at > ? "
            "ORDER BY asked_at, id"
        )
        return list(starmap(NewcomerRow, self.execute(sql, (table, since))))

    def set_newcomer_state(self, newcomer: str, state: str) -> None:
        self.execute("UPDATE newcomers SET state = ? WHERE id = ?", (state, newcomer))

    def drop_newcomers(self, column: str, value: str) -> None:
        self.execute(f"DELETE FROM newcomers WHERE {column} = ?", (value,))

    # What strangers have used.

    def lock_quotas(self) -> None:
        """Make other nodes wait for this commit before they count."""
        self.set_meta("quota lock", "")

    def quota_used(self, quota: str, address: str | None = None) -> int:
        """How much of a quota one address has used, or all have."""
        sql = "SELECT count(*) FROM quota_uses WHERE quota = ? AND ends_at > ?"
        sql, whose = (f"{sql} AND address = ?", [address]) if address else (sql, [])
        return int(self.execute(sql, (quota, int(time.time()), *whose))[0][0])

    def starter(self, table: str) -> str | None:
        """The pseudonym of the network from which a stranger started a table."""
        rows = self.execute("SELECT starter FROM tables WHERE id = ?", (table,))
        return next((starter for (starter,) in rows), None)

    def set_starter(self, table: str, address: str) -> None:
        self.execute("UPDATE tables SET starter = ? WHERE id = ?", (address, table))

    def has_lapsed(self, asked_before: float) -> bool:
        sql = (
            "SELECT 1 FROM quota_uses WHERE ends_at <= ? "
            "UNION ALL SELECT 1 FROM newcomers WHERE asked_at <= ? LIMIT 1"
        )
        return bool(self.execute(sql, (int(time.time()), asked_before)))

    def forget_lapsed(self, asked_before: float) -> None:
        self.execute("DELETE FROM quota_uses WHERE ends_at <= ?", (int(time.time()),))
        self.execute("DELETE FROM newcomers WHERE asked_at <= ?", (asked_before,))
