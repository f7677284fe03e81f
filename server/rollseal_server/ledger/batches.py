"""Entries that are to be committed together: how they are chained, sealed and signed."""

from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any, Literal, TypedDict

import msgspec
from msgspec.structs import astuple

from rollseal.errors import RefusedError
from rollseal.ledger.encodings import to_base64
from rollseal.ledger.records import (
    GENESIS,
    Head,
    Record,
    RevealRecord,
    RollRecord,
    Seat,
    Visibility,
    seal,
)
from rollseal.ledger.signatures import entry_hash
from rollseal_server.keys import Keys
from rollseal_server.stores.queries import Declaration, Queries, Row


class StoredEntry(msgspec.Struct):
    """An entry's row, with what has already been worked out from it."""

    row: Row
    record: Record | None = None
    """The record, opened, if it is still at hand; this saves reading it back from the row."""
    views: dict[bool, Any] = {}
    """What has been shown of it, sealed or opened, so that it is laid out only once."""


class Stamp(TypedDict):
    """The fields that every record starts with."""

    v: Literal[1]
    table: str
    seq: int
    prev: str
    time: str
    seat: Seat


def ticket_id(ticket: str) -> bytes:
    return bytes.fromhex(ticket[:32])


class Batch:
    """One transaction's view of the tables that it has locked, with its own entries included."""

    def __init__(
        self, queries: Queries, keys: Keys, tables: Collection[str], table_limit: int = 0
    ) -> None:
        """`table_limit` is in megabytes, and 0 for none."""
        queries.lock(tables)
        self.queries, self._keys = queries, keys
        self.ticket_key = keys.ticket_key(queries.epoch())
        self._heads = queries.heads(tables)
        self._table_limit, self._sizes = table_limit, queries.sizes(tables)
        self._added: Counter[str] = Counter()
        """The bytes of this batch's entries, by table."""
        self._time = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        self.entries: list[StoredEntry] = []
        self._written = 0
        self.spent: dict[bytes, StoredEntry] = {}
        self.declared: dict[bytes, Declaration] = {}
        self.cuts_decided: set[str] = set()
        """The tables at which a cut was made, or lapsed."""
        self.changed: set[str] = set()
        """The tables that changed in a way that leaves no entry."""
        self.deleted = queries.deleted(set(tables) - self._sizes.keys())
        self.revoked: set[str] = set()
        """The hashes of tokens that no longer work."""

    @property
    def has_written(self) -> bool:
        return bool(self.entries or self.cuts_decided or self.changed)

    def require_room(self, table: str) -> None:
        """Refuse if a table is full. Only what is stored counts, so no refusal hangs on dice."""
        size = self._sizes.get(table, 0) + self._added[table]
        if self._table_limit and size >= self._table_limit * 1_000_000:
            raise RefusedError(
                f"This table is full: its ledger has reached {self._table_limit:,} MB. "
                "The host can make a new table, or start the server with a higher --table-limit.",
                code="table_full",
            )

    def look_up(self, ticket_ids: Collection[bytes]) -> None:
        """Fetch what is known of these tickets, all at once."""
        spent = self.queries.spent(ticket_ids)
        self.spent = {row.ticket_id: StoredEntry(row) for row in spent if row.ticket_id}
        self.declared = {each.ticket_id: each for each in self.queries.declarations(ticket_ids)}

    def declare(self, declaration: Declaration) -> None:
        self.queries.insert("declarations", [astuple(declaration)])
        self.declared[declaration.ticket_id] = declaration

    def decide(self, declaration: Declaration) -> None:
        self.queries.decide(declaration)
        self.declared[declaration.ticket_id] = declaration
        self.cuts_decided.add(declaration.table)

    def stamp(self, table: str, seat: Seat) -> Stamp:
        head = self._heads.get(table) or Head(0, GENESIS)
        seq, prev = head.seq + 1, head.hash
        return {"v": 1, "table": table, "seq": seq, "prev": prev, "time": self._time, "seat": seat}

    def append(self, record: Record) -> StoredEntry:
        """Sign a record, sealed if it is a secret roll, and make it its table's head."""
        visibility: Visibility = "public"
        signed, opening, spends, parent, reveals = record, None, None, None, None
        if isinstance(record, RollRecord):
            visibility, parent = record.visibility, record.parent
            spends = ticket_id(record.proofs[-1].ticket)
            if visibility != "public":
                opening = to_base64(msgspec.json.encode(record))
                sealed = seal(record, opening)
                assert sealed is not None
                signed = sealed
        elif isinstance(record, RevealRecord):
            reveals = record.of
        table, seq, receipt = record.table, record.seq, self._keys.sign(signed)
        row = Row(table, seq, record.seat.id, receipt, visibility, opening, spends, parent, reveals)
        self._heads[table] = Head(seq, entry_hash(receipt))
        self.entries.append(entry := StoredEntry(row, record))
        self._added[table] += row.size
        if spends:
            self.spent[spends] = entry
        return entry

    def find(self, table: str, column: str, seq: int) -> Row | None:
        self._flush()
        return self.queries.find(table, column, seq)

    def has_entry_by(self, table: str, seat: str, after: int) -> bool:
        self._flush()
        return self.queries.has_entry_by(table, seat, after)

    def finish(self) -> None:
        if self.has_written:
            self._flush()
            if self._added:
                self.queries.grow(self._added)
            self.queries.announce({*self._added, *self.cuts_decided, *self.changed})

    def _flush(self) -> None:
        rows = [astuple(entry.row) for entry in self.entries[self._written :]]
        self.queries.insert("entries", rows)
        self._written = len(self.entries)
