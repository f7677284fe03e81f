"""A ledger's entries, and the declarations among them."""

from collections.abc import Collection, Iterable
from itertools import starmap

from msgspec import Struct

from rollseal.ledger.records import Head, Visibility
from rollseal.ledger.signatures import entry_hash
from rollseal_server.stores.queries.connection import StoreError, placeholders
from rollseal_server.stores.queries.tables import TableQueries, table_deleted

_NEAR = 1000
_UNREVEALED = (
    "NOT EXISTS (SELECT 1 FROM entries WHERE table_id = sealed.table_id AND reveals = sealed.seq)"
)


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
        """The bytes that count towards its table's limit."""
        return len(self.receipt) + len(self.opening or "")


class Declaration(Struct, frozen=True, gc=False):
    """What the server keeps of a declaration, beside its entry."""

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


class EntryQueries(TableQueries):
    def head(self, table: str) -> Head:
        """The latest entry of a seat's table. Asked last, it shows that nothing was erased."""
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
        sql = f"SELECT * FROM entries WHERE table_id = ? AND seq IN {placeholders(seqs)}"
        return list(starmap(Row, self.execute(f"{sql} ORDER BY seq", (table, *seqs))))

    def first_entries(self) -> Iterable[Row]:
        """The first entry of every table."""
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
        after = max(after, self.seating(seat))
        rows = self.execute(
            "SELECT seq FROM entries WHERE table_id = ? AND seat_id = ? AND seq > ? AND seq < ? "
            f"AND ticket_id IS NOT NULL {'AND opening IS NULL' if public else ''} "
            "ORDER BY seq DESC LIMIT 1",
            (table, seat, after, before),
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
