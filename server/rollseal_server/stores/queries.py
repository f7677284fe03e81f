"""Every statement that the server runs, in the SQL that SQLite and PostgreSQL share."""

import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, timedelta
from itertools import starmap
from typing import Any, ClassVar, Literal, NamedTuple

from msgspec import Struct

from rollseal.errors import InputError, RefusedError, UnavailableError
from rollseal.ledger.records import Head, Seat, SeatRole, Visibility
from rollseal.ledger.signatures import entry_hash
from rollseal.protocol.parts import JoinMode, SeatStatus, Table
from rollseal.wording.text import name_key
from rollseal_server.stores.schema import LEDGER_RELATIONS, MIGRATIONS, SCHEMA_VERSION

_NEAR = 1000
_TABLE = "tables.id, tables.name, systems, dialect, last_day"
_UNREVEALED = (
    "NOT EXISTS (SELECT 1 FROM entries WHERE table_id = sealed.table_id AND reveals = sealed.seq)"
)
_ERASED_AT_ONCE = 200
_DELETED_TOKENS_KEPT = 1000
"""Of one table, only to tell their holders why they fail. No limit on size counts them."""


class StoreError(UnavailableError):
    """The database failed. The message is for the host's log, and not for clients."""


class DamageError(StoreError):
    """What is on the disk is corrupt, so trying again won't help."""


class Row(Struct, frozen=True, gc=False):
    """An entry as it is stored. `receipt` never has the opening attached."""

    table: str
    seq: int
    seat: str
    receipt: str
    visibility: Visibility
    opening: str | None
    ticket_id: bytes | None
    parent: int | None
    reveals: int | None

    @property
    def size(self) -> int:
        """In bytes."""
        return len(self.receipt) + len(self.opening or "")


class Declaration(Struct, frozen=True, gc=False):
    """What the server keeps of one, beside its entry."""

    table: str
    seq: int
    ticket_id: bytes
    cutter: str | None
    """A seat's id."""
    cut: str | None
    decided_at: int | None
    """When `cut` became final, in seconds since 1970. None while the cutter may still answer."""
    answers: int | None
    parent: int | None


class Call(Struct, frozen=True, gc=False):
    """What the server keeps of one, beside its entry."""

    table: str
    seq: int
    nonce: str | None
    target: int | None
    """Only a hidden one."""
    salt: str | None


class Turn(NamedTuple):
    """One chance to answer a call, or to follow up a roll."""

    table: str
    answers: int
    seat: str
    actor: str
    """Empty, unless the seat answers a call once for each character."""


class Seated(NamedTuple):
    """A seat, with where it sits and what it may do."""

    table: Table
    seat: Seat
    role: SeatRole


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


def table_deleted(code: str = "unauthorized") -> RefusedError:
    message = "This table has been deleted, with all its rolls. Saved receipts still verify."
    return RefusedError(message, code=code, reason="deleted")


def today() -> int:
    """In days since 1970, by UTC."""
    return int(time.time() // 86400)


def _table(
    table: str, name: str, systems: str | None, dialect: str | None, last_day: int | None
) -> Table:
    expires = None if last_day is None else str(date(1970, 1, 1) + timedelta(last_day))
    return Table(table, name, tuple(systems.split()) if systems else None, dialect, expires)


def _placeholders(values: Collection[object]) -> str:
    return f"({','.join('?' * len(values))})"


class Queries(ABC):
    """One connection. Subclasses supply what the two databases do differently."""

    BYTES: ClassVar[str]

    @abstractmethod
    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Run a statement with `?` for its parameters. Raise `StoreError` if it fails."""

    @abstractmethod
    def begin(self) -> None: ...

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
            values = ",".join([_placeholders(chunk[0])] * len(chunk))
            self.execute(
                f"INSERT INTO {relation} VALUES {values}", [cell for row in chunk for cell in row]
            )

    # Tables, seats and tokens.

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

    def voiding(self, table: str) -> tuple[str | None, int | None]:
        """The latest epoch that a table's ledger accounts for, and the notice that does so.

        There is no notice if the table was made in that epoch.
        """
        [(epoch, seq)] = self.execute("SELECT epoch, voided_in FROM tables WHERE id = ?", (table,))
        return epoch, seq

    def set_voiding(self, table: str, epoch: str, seq: int) -> None:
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
        """By one address, or by all."""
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

    # Entries.

    def head(self, table: str) -> Head:
        """Of a table that a seat was welcomed to. Asked last, it shows that nothing was erased."""
        if head := self.heads([table]).get(table):
            return head
        raise table_deleted() if self.deleted([table]) else StoreError("It has lost a table.")

    def heads(self, tables: Collection[str]) -> dict[str, Head]:
        latest = self.latest(tables).items()
        return {table: Head(seq, entry_hash(receipt)) for table, (seq, receipt) in latest}

    def latest(self, tables: Collection[str]) -> dict[str, tuple[int, str]]:
        """The number and the receipt of each table's latest entry."""
        rows = self._among(
            "SELECT id, (SELECT max(seq) FROM entries WHERE table_id = id), "
            "(SELECT receipt FROM entries WHERE table_id = id ORDER BY seq DESC LIMIT 1) "
            "FROM tables WHERE id IN",
            tables,
        )
        return {table: (seq, receipt) for table, seq, receipt in rows if seq}

    def entries(self, table: str, after: int, limit: int) -> list[Row]:
        sql = "SELECT * FROM entries WHERE table_id = ? AND seq > ? ORDER BY seq LIMIT ?"
        return [Row(*row) for row in self.execute(sql, (table, after, limit))]

    def entries_at(self, table: str, seqs: Collection[int]) -> list[Row]:
        sql = f"SELECT * FROM entries WHERE table_id = ? AND seq IN {_placeholders(seqs)}"
        return list(starmap(Row, self.execute(f"{sql} ORDER BY seq", (table, *seqs))))

    def first_entries(self) -> Iterable[Row]:
        """Of every table."""
        sql = "SELECT * FROM entries WHERE seq = 1 AND table_id IN (SELECT id FROM tables)"
        return starmap(Row, self.execute(sql))

    def find(self, table: str, column: str, seq: int) -> Row | None:
        """The entry whose `seq`, `parent` or `reveals` is `seq`."""
        sql = f"SELECT * FROM entries WHERE table_id = ? AND {column} = ?"
        return next((Row(*row) for row in self.execute(sql, (table, seq))), None)

    def has_entry_by(self, table: str, seat: str, after: int) -> bool:
        sql = "SELECT 1 FROM entries WHERE table_id = ? AND seq > ? AND seat_id = ? LIMIT 1"
        return bool(self.execute(sql, (table, after, seat)))

    def next_sealed(self, row: Row, *, unrevealed: bool = False) -> list[Row]:
        """The first later roll, if any, that the same seat sealed in the same way."""
        sql = (
            "SELECT * FROM entries AS sealed WHERE table_id = ? AND seat_id = ? AND visibility = ? "
            f"AND seq > ? AND opening IS NOT NULL {f'AND {_UNREVEALED}' if unrevealed else ''} "
            "ORDER BY seq LIMIT 1"
        )
        rows = self.execute(sql, (row.table, row.seat, row.visibility, row.seq))
        return [Row(*each) for each in rows]

    def rolls_beside(self, row: Row, limit: int, *, later: bool = False) -> list[Row]:
        """The same seat's rolls just before or after, nearest first."""
        sql = (
            "SELECT * FROM entries WHERE table_id = ? AND seq BETWEEN ? AND ? AND seat_id = ? "
            f"AND ticket_id IS NOT NULL ORDER BY seq {'ASC' if later else 'DESC'} LIMIT ?"
        )
        span = (row.seq + 1, row.seq + _NEAR) if later else (row.seq - _NEAR, row.seq - 1)
        return list(starmap(Row, self.execute(sql, (row.table, *span, row.seat, limit))))

    def last_roll(
        self, table: str, seat: str, after: int, before: int, *, public: bool = False
    ) -> int:
        """A seat's last roll between two entries. With none, `after` or its seating, if later."""
        [(seated_in,)] = self.execute("SELECT seq FROM seats WHERE id = ?", (seat,))
        rows = self.execute(
            "SELECT seq FROM entries WHERE table_id = ? AND seat_id = ? AND seq > ? AND seq < ? "
            f"AND ticket_id IS NOT NULL {'AND opening IS NULL' if public else ''} "
            "ORDER BY seq DESC LIMIT 1",
            (table, seat, after := max(after, seated_in), before),
        )
        return next((seq for (seq,) in rows), after)

    def still_sealed(self, table: str, seat: str, among: range) -> list[int]:
        rows = self.execute(
            "SELECT seq FROM entries AS sealed WHERE table_id = ? AND seat_id = ? "
            f"AND seq >= ? AND seq < ? AND opening IS NOT NULL AND {_UNREVEALED}",
            (table, seat, among.start, among.stop),
        )
        return [seq for (seq,) in rows]

    def spent(self, ticket_ids: Collection[bytes]) -> Iterable[Row]:
        return starmap(Row, self._among("SELECT * FROM entries WHERE ticket_id IN", ticket_ids))

    # Declarations.

    def declarations(self, ticket_ids: Collection[bytes]) -> Iterable[Declaration]:
        rows = self._among("SELECT * FROM declarations WHERE ticket_id IN", ticket_ids)
        return starmap(Declaration, rows)

    def declaration(self, table: str, seq: int) -> Declaration | None:
        sql = "SELECT * FROM declarations WHERE table_id = ? AND seq = ?"
        return next(starmap(Declaration, self.execute(sql, (table, seq))), None)

    def declared_between(
        self, table: str, seat: str, after: int, seq: int
    ) -> tuple[int | None, int]:
        """A seat's last declaration between two entries, and how many were unrolled by `seq`."""
        [(last, unrolled)] = self.execute(
            "SELECT max(seq), count(*) FILTER (WHERE NOT EXISTS (SELECT 1 FROM entries AS spent "
            "WHERE spent.ticket_id = declarations.ticket_id AND spent.seq <= ?)) "
            "FROM declarations JOIN entries USING (table_id, seq) "
            "WHERE table_id = ? AND seat_id = ? AND seq > ? AND seq < ?",
            (seq, table, seat, after, seq),
        )
        return last, unrolled

    def last_secret_cutter(self, table: str, seat: str, after: int) -> str | None:
        """The seat that cut the latest of a seat's secret rolls to have been cut."""
        rows = self.execute(
            "SELECT cutter FROM entries JOIN declarations USING (ticket_id) "
            "WHERE entries.table_id = ? AND seat_id = ? AND entries.seq > ? "
            "AND opening IS NOT NULL AND cut IS NOT NULL ORDER BY entries.seq DESC LIMIT 1",
            (table, seat, after),
        )
        return next((cutter for (cutter,) in rows), None)

    def latest_declarations(self, table: str, limit: int) -> list[Declaration]:
        sql = "SELECT * FROM declarations WHERE table_id = ? ORDER BY seq DESC LIMIT ?"
        return list(starmap(Declaration, self.execute(sql, (table, limit))))

    def decide(self, decided: Declaration) -> None:
        sql = "UPDATE declarations SET cut = ?, decided_at = ? WHERE table_id = ? AND seq = ?"
        self.execute(sql, (decided.cut, decided.decided_at, decided.table, decided.seq))

    # Calls, answers and closes.

    def call(self, table: str, column: str, value: int | str) -> Call | None:
        """The call with this `seq` or `nonce`."""
        sql = f"SELECT * FROM calls WHERE table_id = ? AND {column} = ?"
        return next(starmap(Call, self.execute(sql, (table, value))), None)

    def open_calls(self, table: str, limit: int) -> list[Call]:
        """The latest first."""
        sql = (
            "SELECT * FROM calls WHERE table_id = ? AND NOT EXISTS (SELECT 1 FROM closes "
            "WHERE table_id = calls.table_id AND closed = calls.seq) ORDER BY seq DESC LIMIT ?"
        )
        return list(starmap(Call, self.execute(sql, (table, limit))))

    def answers_to(self, table: str, seq: int) -> list[tuple[int, str, int | None]]:
        """In order, each declaration that answers an entry: its number, its seat and its roll."""
        sql = (
            "SELECT declared.seq, (SELECT seat_id FROM entries "
            "WHERE table_id = declared.table_id AND seq = declared.seq), "
            "(SELECT seq FROM entries WHERE ticket_id = declared.ticket_id) "
            "FROM declarations AS declared WHERE table_id = ? AND answers = ?"
        )
        # Asked to sort them, SQLite would walk the whole table's declarations in order.
        return sorted(self.execute(sql, (table, seq)))

    def taken_in(self, turn: Turn) -> int | None:
        """Release 1.1 stored a character's name as it was spelt, so that is looked for too."""
        sql = (
            "SELECT seq FROM turns WHERE (table_id, answers, seat_id) = (?, ?, ?) "
            "AND actor IN (?, ?)"
        )
        return next((seq for (seq,) in self.execute(sql, (*turn, name_key(turn.actor)))), None)

    def take_turn(self, turn: Turn, seq: int) -> None:
        self.insert("turns", [(*turn._replace(actor=name_key(turn.actor)), seq)])

    def closed_by(self, table: str, seqs: Collection[int]) -> int | None:
        """The first entry that closed any of these."""
        sql = f"SELECT min(seq) FROM closes WHERE table_id = ? AND closed IN {_placeholders(seqs)}"
        first: int | None = self.execute(sql, (table, *seqs))[0][0]
        return first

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
            self.execute(f"{sql} {_placeholders(values)} {ending}", list(values)) if values else []
        )
