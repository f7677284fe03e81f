"""The part of the fold that follows each ticket: who declared it, and what spent it."""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rollseal.errors import VerificationError
from rollseal.ledger.cuts import Cut, CutState
from rollseal.ledger.facts import Facts
from rollseal.ledger.records import (
    DeclaredRecord,
    NoticeRecord,
    Record,
    RollRecord,
    SealedRecord,
    stake_of,
)
from rollseal.ledger.tickets import commitment, has_two_halves


class LeadUp(NamedTuple):
    """What a seat declared between its last roll and one step."""

    declarations: Sequence[int]
    """The numbers of those declarations, the latest first."""
    is_whole: bool
    """False if there is an entry in between that has not been seen, and may be one more."""


class Stakes:
    """Which entry declared each ticket, and which spent it.

    Tickets are told apart by their commitments, since a new id hides no spent secret.
    """

    def __init__(self, limit: int | None = None) -> None:
        self._spent: Facts[bytes, int] = Facts(limit)
        self._declared: Facts[bytes, DeclaredRecord] = Facts(limit)
        self._declared_at: Facts[int, DeclaredRecord] = Facts(limit)
        self._seen: Facts[int, str | None] = Facts(limit)
        """For each entry, the seat that it rolls for or creates. This is forgotten first."""
        self._unbroken = 0

    def add(self, record: Record) -> None:
        seat = None
        if isinstance(record, DeclaredRecord):
            self._declare(record)
        elif isinstance(record, RollRecord | SealedRecord):
            self._spend(record)
            seat = record.seat
        elif isinstance(record, NoticeRecord) and record.event == "seat-created":
            seat = record.subject
        self._seen.agree(record.seq, sys.intern(seat.id) if seat else None)
        while self._unbroken + 1 in self._seen:
            self._unbroken += 1

    def has_seen(self, seq: int) -> bool:
        return seq in self._seen

    def has_seen_all_before(self, seq: int) -> bool:
        return seq <= self._unbroken + 1 and not self._seen.has_forgotten

    def spent_by(self, ticket: str) -> int | None:
        return self._spent.get(_key(ticket))

    def declaration_of(self, ticket: str) -> DeclaredRecord | None:
        return self._declared.get(_key(ticket)) if self._declared else None

    def unrolled(self) -> Iterator[DeclaredRecord]:
        return (each for key, each in self._declared.items() if key not in self._spent)

    def lead_up(self, seat: str, ticket: str) -> LeadUp:
        """What a seat declared between its previous roll and the step that spent a ticket."""
        if (seq := self.spent_by(ticket)) is None:
            return LeadUp((), False)
        if not self._declared and self.has_seen_all_before(seq):
            return LeadUp((), True)
        return self._read_back(seat, seq)

    def _read_back(self, seat: str, seq: int) -> LeadUp:
        declarations: list[int] = []
        for earlier in range(seq - 1, 0, -1):
            if earlier not in self._seen:
                return LeadUp(declarations, False)
            if self._seen[earlier] == seat:
                break
            if (declared := self._declared_at.get(earlier)) and declared.seat.id == seat:
                declarations.append(earlier)
        return LeadUp(declarations, True)

    def unrolled_in(self, lead_up: LeadUp, ticket: str) -> int:
        """How many declarations of a lead-up are not the ticket's own.

        Those that are rolled afterwards count too: the roller had seen them, and passed.
        """
        own = self.declaration_of(ticket)
        return sum(own is None or seq != own.seq for seq in lead_up.declarations)

    def cut_of(self, seat: str, ticket: str, nonce: str) -> Cut | None:
        """One step's cut. None if it may have been cut, and what would tell has not been seen."""
        declared, lead_up = self.declaration_of(ticket), self.lead_up(seat, ticket)
        unrolled, may_be_cut = self.unrolled_in(lead_up, ticket), has_two_halves(nonce)
        if declared is None:
            seq = self.spent_by(ticket)
            if seq and self.has_seen_all_before(seq):
                return Cut("uncut", unrolled=unrolled)
            return None if may_be_cut else Cut("uncut", unrolled=unrolled, partial=True)
        state: CutState
        if declared.cutter is None:
            state = "uncut"
        elif not may_be_cut:
            state = "lapsed"
        elif lead_up.declarations:
            state = "cut" if lead_up.declarations[0] == declared.seq else "overtaken"
        elif lead_up.is_whole:
            state = "overtaken"  # By another roll.
        else:
            return None
        cutters = (declared.cutter.seat,) if declared.cutter else ()
        return Cut(state, cutters, declared.cut, unrolled, partial=not lead_up.is_whole)

    def _declare(self, record: DeclaredRecord) -> None:
        key = _key(record.ticket)
        if not self._declared.agree(key, record):
            raise _bad(f"Entry {self._declared[key].seq} declares the same ticket.")
        if self._spent.get(key, record.seq) < record.seq:
            raise _bad(f"It declares a ticket that entry {self._spent[key]} had spent.")
        if record.cutter and record.cutter.seat.id == record.seat.id:
            raise _bad("It names the roller as the one to cut.")
        self._declared_at.agree(record.seq, record)

    def _spend(self, record: RollRecord | SealedRecord) -> None:
        if not self._spent.agree(key := _key(stake_of(record).ticket), record.seq):
            message = f"Entry {self._spent[key]} spent the same ticket, and gave its dice away."
            raise VerificationError(message, code="reused_ticket")
        if (declared := self._declared.get(key)) and declared.seq > record.seq:
            raise _bad(f"Entry {declared.seq} declares the ticket that it had spent.")


def _key(ticket: str) -> bytes:
    return bytes.fromhex(commitment(ticket))


def _bad(message: str) -> VerificationError:
    return VerificationError(message, code="bad_declaration")
