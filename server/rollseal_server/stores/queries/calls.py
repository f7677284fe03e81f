"""Calls, the turns that were taken at them, and closes."""

from collections.abc import Collection
from itertools import starmap
from typing import NamedTuple

from msgspec import Struct

from rollseal.wording.text import name_key
from rollseal_server.stores.queries.connection import Connection, placeholders


class Call(Struct, frozen=True, gc=False):
    """What the server keeps of a call, beside its entry."""

    table: str
    seq: int
    nonce: str | None
    target: int | None
    """The target, if it is hidden."""
    salt: str | None


class Turn(NamedTuple):
    """One chance to answer a call, or to follow up a roll."""

    table: str
    answers: int
    seat: str
    actor: str
    """Empty, unless the seat answers a call once for each character."""


class CallQueries(Connection):
    def call(self, table: str, column: str, value: int | str) -> Call | None:
        """The call with this `seq` or `nonce`."""
        sql = f"SELECT * FROM calls WHERE table_id = ? AND {column} = ?"
        return next(starmap(Call, self.execute(sql, (table, value))), None)

    def call_answered(self, ticket_id: bytes | None) -> list[int]:
        """The call, if any, that a roll's first ticket was declared to answer."""
        sql = (
            "SELECT calls.seq FROM declarations JOIN calls "
            "ON calls.table_id = declarations.table_id AND calls.seq = answers WHERE ticket_id = ?"
        )
        return [seq for (seq,) in self.execute(sql, (ticket_id,))]

    def open_calls(self, table: str, limit: int) -> list[Call]:
        """The calls that are not closed, the latest first."""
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
        """The entry that took a turn. Release 1.1 stored a character's name as it was spelt."""
        sql = (
            "SELECT seq FROM turns WHERE (table_id, answers, seat_id) = (?, ?, ?) "
            "AND actor IN (?, ?)"
        )
        return next((seq for (seq,) in self.execute(sql, (*turn, name_key(turn.actor)))), None)

    def take_turn(self, turn: Turn, seq: int) -> None:
        self.insert("turns", [(*turn._replace(actor=name_key(turn.actor)), seq)])

    def closed_by(self, table: str, seqs: Collection[int]) -> int | None:
        """The first entry that closed any of these."""
        sql = f"SELECT min(seq) FROM closes WHERE table_id = ? AND closed IN {placeholders(seqs)}"
        first: int | None = self.execute(sql, (table, *seqs))[0][0]
        return first
