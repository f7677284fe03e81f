"""The part of the fold that follows each ticket: who declared it, and what spent it."""

import sys
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from rollseal.errors import VerificationError
from rollseal.ledger.cuts import NEARBY, Cut, CutState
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
    """What a seat did between one step and its last public roll, or that roll's previous step.

    A secret roll doesn't end it, or a throwaway one would hide what was left unrolled.
    """

    after: int
    """The entry after which it starts."""
    latest: int | None
    """The seat's last declaration or roll in it."""
    unrolled: int
    """How many of its declarations the step left unrolled. Those that are rolled afterwards count
    too: the roller had seen them, and passed."""
    is_whole: bool
    """False if it starts at an entry that has not been seen, so that there may be more."""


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
        self._sealed: Facts[int, str] = Facts(limit)
        """The ticket of each sealed entry."""
        self._lead_ups: Facts[int, LeadUp] = Facts(limit)
        """The lead-up to each sealed entry, so that a long run of them is not read back twice."""
        self._unbroken = 0

    def add(self, record: Record) -> None:
        seat = None
        if isinstance(record, DeclaredRecord):
            self._declare(record)
        elif isinstance(record, RollRecord | SealedRecord):
            self._spend(record)
            seat = record.seat
            if isinstance(record, SealedRecord):
                self._sealed.agree(record.seq, record.ticket)
        elif isinstance(record, NoticeRecord) and record.event == "seat-created":
            seat = record.subject
        self._seen.agree(record.seq, sys.intern(seat.id) if seat else None)
        while self._unbroken + 1 in self._seen:
            self._unbroken += 1

    def has_seen(self, seq: int) -> bool:
        return seq in self._seen

    def has_seen_all_before(self, seq: int) -> bool:
        return self._is_unbroken_to(seq)

    def _is_unbroken_to(self, seq: int) -> bool:
        return seq <= self._unbroken + 1 and not self._seen.has_forgotten

    def spent_by(self, ticket: str) -> int | None:
        return self._spent.get(_key(ticket))

    def declaration_of(self, ticket: str) -> DeclaredRecord | None:
        return self._declared.get(_key(ticket)) if self._declared else None

    def unrolled(self) -> Iterator[DeclaredRecord]:
        return (each for key, each in self._declared.items() if key not in self._spent)

    def lead_up(self, seat: str, ticket: str, previous: str | None) -> LeadUp:
        """The lead-up to the step that spent a ticket. `previous` is the step before's ticket."""
        if (seq := self.spent_by(ticket)) is None:
            return LeadUp(0, None, 0, is_whole=False)
        if not self._declared and self._is_unbroken_to(seq):
            return LeadUp(0, None, 0, is_whole=True)
        found = self._read_back(seat, seq, ticket, previous)
        if found.is_whole and previous is None and seq in self._sealed:
            self._lead_ups.agree(seq, found)
        return found

    def _read_back(self, seat: str, seq: int, ticket: str, previous: str | None) -> LeadUp:
        may_skip = previous is None and not self._declared.has_forgotten
        after, latest, declared, spent = seq - 1, None, 0, [ticket]
        is_whole = True
        while after:
            if after not in self._seen:
                is_whole = False
                break
            if self._seen[after] == seat:
                latest = latest or after
                if (sealed := self._sealed.get(after)) is None or sealed == previous:
                    break
                if may_skip and (rest := self._lead_ups.get(after)):
                    after, declared = rest.after, declared + rest.unrolled
                    break
                spent.append(sealed)
            elif (found := self._declared_at.get(after)) and found.seat.id == seat:
                latest, declared = latest or after, declared + 1
            after -= 1
        rolled = sum(each.seq > after for each in map(self.declaration_of, spent) if each)
        return LeadUp(after, latest, declared - rolled, is_whole)

    def cut_of(self, seat: str, ticket: str, nonce: str, previous: str | None) -> Cut | None:
        """One step's cut. None if it may have been cut, and what would tell has not been seen."""
        declared, lead_up = self.declaration_of(ticket), self.lead_up(seat, ticket, previous)
        unrolled, may_be_cut = lead_up.unrolled, has_two_halves(nonce)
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
        elif lead_up.latest == declared.seq:
            state = "cut"
        elif lead_up.latest or lead_up.is_whole:
            state = "overtaken"
        else:
            return None
        cutters = (declared.cutter.seat,) if declared.cutter else ()
        return Cut(state, cutters, declared.cut, unrolled, partial=not lead_up.is_whole)

    def sealed_near(
        self, seat: str, steps: Sequence[int], revealed: Container[int], head: int
    ) -> int | None:
        """How many of a seat's other rolls near these are still sealed. None if it can't tell."""
        near = {seq for step in steps for seq in nearby(step) if seq <= head}
        if not all(map(self.has_seen, near)):
            return None
        its_own = (seq for seq in near.difference(steps) if self._seen[seq] == seat)
        sealed = [seq for seq in its_own if seq in self._sealed and seq not in revealed]
        if sealed and not all(map(self.has_seen, range(head, min(sealed), -1))):
            return None
        return len(sealed)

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


def nearby(seq: int) -> range:
    return range(max(seq - NEARBY, 1), seq + NEARBY + 1)


def _key(ticket: str) -> bytes:
    return bytes.fromhex(commitment(ticket))


def _bad(message: str) -> VerificationError:
    return VerificationError(message, code="bad_declaration")
