"""Tables, their seats and tokens, and their expiry and deletion."""

import time
from collections.abc import Collection, Mapping
from datetime import date, timedelta
from itertools import starmap
from typing import NamedTuple

from rollseal.errors import RefusedError
from rollseal.ledger.records import Seat, SeatRole
from rollseal.protocol.parts import SeatStatus, Table
from rollseal_server.stores.queries.connection import Connection
from rollseal_server.stores.schema import LEDGER_RELATIONS

_TABLE = "tables.id, tables.name, systems, dialect, last_day"
_ERASED_AT_ONCE = 200
_DELETED_TOKENS_KEPT = 1000
"""How many of a deleted table's tokens are kept, to say why they fail. No size counts them."""


class Seated(NamedTuple):
    """A seat, with where it sits and what it may do."""

    table: Table
    seat: Seat
    role: SeatRole


def table_deleted(code: str = "unauthorized") -> RefusedError:
    message = "This table has been deleted, with all its rolls. Saved receipts still verify."
    return RefusedError(message, code=code, reason="deleted")


def today() -> int:
    """The date, in days since 1970, by UTC."""
    return int(time.time() // 86400)


def _table(
    table: str, name: str, systems: str | None, dialect: str | None, last_day: int | None
) -> Table:
    expires = None if last_day is None else str(date(1970, 1, 1) + timedelta(last_day))
    return Table(table, name, tuple(systems.split()) if systems else None, dialect, expires)


class TableQueries(Connection):
    def tables(self, after: str | None = None, limit: int = 2**31) -> list[Table]:
        later = "WHERE (name, id) > (SELECT name, id FROM tables WHERE id = ?)" if after else ""
        sql = f"SELECT {_TABLE} FROM tables {later} ORDER BY name, id LIMIT ?"
        return [_table(*row) for row in self.execute(sql, (after, limit) if after else (limit,))]

    def table(self, table: str) -> Table | None:
        rows = self.execute(f"SELECT {_TABLE} FROM tables WHERE id = ?", (table,))
        return next(starmap(_table, rows), None)

    def add_table(self, table: str, name: str, epoch: str | None) -> None:
        self.execute("INSERT INTO tables (id, name, epoch) VALUES (?, ?, ?)", (table, name, epoch))

    def update_table(self, table: Table) -> None:
        systems = " ".join(table.systems) if table.systems else None
        sql = "UPDATE tables SET name = ?, systems = ?, dialect = ? WHERE id = ?"
        self.execute(sql, (table.name, systems, table.dialect, table.id))

    def sizes(self, tables: Collection[str]) -> dict[str, int]:
        """The bytes of each table's entries."""
        return dict(self._among("SELECT id, bytes FROM tables WHERE id IN", tables))

    def grow(self, added: Mapping[str, int]) -> None:
        sql = (
            "UPDATE tables SET bytes = bytes + column2, last_day = ? + nullif(lifetime, 0) "
            f"FROM (VALUES {','.join(['(?, ?)'] * len(added))}) AS added WHERE id = column1"
        )
        self.execute(sql, [today(), *(cell for pair in added.items() for cell in pair)])

    def latest_epoch(self, table: str) -> tuple[str | None, int | None]:
        """The latest epoch that a table's ledger accounts for, and the notice that does so.

        There is no notice if the table was made in that epoch.
        """
        [(epoch, seq)] = self.execute("SELECT epoch, voided_in FROM tables WHERE id = ?", (table,))
        return epoch, seq

    def set_latest_epoch(self, table: str, epoch: str, seq: int) -> None:
        self.execute("UPDATE tables SET epoch = ?, voided_in = ? WHERE id = ?", (epoch, seq, table))

    def seats(self, table: str) -> list[SeatStatus]:
        rows = self.execute(
            "SELECT id, name, role, EXISTS (SELECT 1 FROM tokens WHERE seat_id = seats.id), seq "
            "FROM seats WHERE table_id = ? ORDER BY seq",
            (table,),
        )
        return [
            SeatStatus(seat, name, role, not invited, seq=seq)
            for seat, name, role, invited, seq in rows
        ]

    def seat(self, seat: str) -> Seated | None:
        return self._seated("?", seat)

    def seating(self, seat: str) -> int:
        """The notice that made a seat."""
        return int(self.execute("SELECT seq FROM seats WHERE id = ?", (seat,))[0][0])

    def holder(self, token_hash: str) -> Seated | None:
        return self._seated("(SELECT seat_id FROM tokens WHERE hash = ?)", token_hash)

    def _seated(self, seat_id: str, parameter: str) -> Seated | None:
        rows = self.execute(
            f"SELECT {_TABLE}, seats.id, seats.name, role "
            f"FROM seats JOIN tables ON tables.id = table_id WHERE seats.id = {seat_id}",
            (parameter,),
        )
        return next((Seated(_table(*row[:5]), Seat(*row[5:7]), row[7]) for row in rows), None)

    def invited(self, seats: Collection[str]) -> set[str]:
        """Those of these seats that are not revoked."""
        return {
            seat for (seat,) in self._among("SELECT seat_id FROM tokens WHERE seat_id IN", seats)
        }

    def unknown_tokens(self, hashes: Collection[str]) -> set[str]:
        # Asked this way round because there are seldom any, and each row takes a turn at the GIL.
        sql = (
            f"SELECT column1 FROM (VALUES {','.join(['(?)'] * len(hashes))}) AS given "
            "WHERE NOT EXISTS (SELECT 1 FROM tokens WHERE hash = column1)"
        )
        return {row[0] for row in self.execute(sql, list(hashes))} if hashes else set()

    def void_tokens(self, seat: str) -> list[str]:
        hashes = [
            row[0] for row in self.execute("SELECT hash FROM tokens WHERE seat_id = ?", (seat,))
        ]
        self.execute("DELETE FROM tokens WHERE seat_id = ?", (seat,))
        self.insert("revoked_tokens", [(each, seat) for each in hashes])
        return hashes

    def was_revoked(self, token_hash: str) -> bool:
        return bool(self.execute("SELECT 1 FROM revoked_tokens WHERE hash = ?", (token_hash,)))

    # Expiry and deletion. Only a table that a stranger started has a lifetime: days, or 0 for ever.

    def lifetimes(self) -> dict[str, int]:
        return dict(self.execute("SELECT id, lifetime FROM tables WHERE lifetime IS NOT NULL"))

    def count_started(self) -> int:
        return int(self.execute("SELECT count(lifetime) FROM tables")[0][0])

    def set_lifetime(self, table: str, days: int) -> None:
        sql = "UPDATE tables SET lifetime = ?, last_day = ? WHERE id = ?"
        self.execute(sql, (days, today() + days if days else None, table))

    def expired(self) -> list[str]:
        return [
            row[0] for row in self.execute("SELECT id FROM tables WHERE last_day < ?", (today(),))
        ]

    def delete_table(self, table: str) -> None:
        """Take away all but its ledger, which may be too long for one commit. `erase` does that."""
        of_its_seats = "WHERE seat_id IN (SELECT id FROM seats WHERE table_id = ?)"
        for sql in (
            f"INSERT INTO deleted_tokens SELECT hash FROM tokens {of_its_seats} "
            f"LIMIT {_DELETED_TOKENS_KEPT} ON CONFLICT DO NOTHING",
            f"DELETE FROM tokens {of_its_seats}",
            f"DELETE FROM revoked_tokens {of_its_seats}",
            "DELETE FROM newcomers WHERE table_id = ?",
            "DELETE FROM characters WHERE table_id = ?",
            "DELETE FROM seats WHERE table_id = ?",
            "DELETE FROM tables WHERE id = ?",
            "INSERT INTO deleted_tables VALUES (?, 0)",
        ):
            self.execute(sql, (table,))

    def erase(self, table: str) -> bool:
        """Remove a little of a deleted table's ledger. True once none is left."""
        for relation in LEDGER_RELATIONS:
            sql = f"SELECT seq FROM {relation} WHERE table_id = ? ORDER BY seq LIMIT ?"
            if rows := self.execute(sql, (table, _ERASED_AT_ONCE)):
                sql = f"DELETE FROM {relation} WHERE table_id = ? AND seq <= ?"
                self.execute(sql, (table, rows[-1][0]))
                return False
        self.execute("UPDATE deleted_tables SET is_erased = 1 WHERE id = ?", (table,))
        return True

    def unerased(self) -> list[str]:
        return [row[0] for row in self.execute("SELECT id FROM deleted_tables WHERE is_erased = 0")]

    def deleted(self, tables: Collection[str]) -> set[str]:
        return {row[0] for row in self._among("SELECT id FROM deleted_tables WHERE id IN", tables)}

    def was_deleted(self, token_hash: str) -> bool:
        """Whether a token was good at a table when that was deleted."""
        return bool(self.execute("SELECT 1 FROM deleted_tokens WHERE hash = ?", (token_hash,)))
