"""Who sits at a table, as its notices tell, and what each seat may put in the ledger."""

from msgspec import Struct

from rollseal.errors import VerificationError
from rollseal.inputs.validation import show
from rollseal.ledger.records import (
    HOST,
    VOIDING,
    CallRecord,
    ClosedRecord,
    DeclaredRecord,
    NoticeRecord,
    Record,
    RevealRecord,
    Seat,
    SeatRole,
)


class _RosterEntry(Struct):
    seat: Seat
    role: SeatRole | None
    revoked: bool = False


class Seats:
    """A table's roster of seats. It must be given every record of the ledger, in order."""

    def __init__(self) -> None:
        self._seats = {HOST.id: _RosterEntry(HOST, None)}

    def add(self, record: Record) -> None:
        author = self._find(record.seat, "It is by")
        if author.revoked:
            raise _bad_seat(f"It is by {show(record.seat.name)}, whose seat had been revoked.")
        if author.role not in _roles_for(record):
            who = {None: "the host", "gm": "a GM", "player": "a player"}[author.role]
            raise _bad_seat(
                f"It is by {show(record.seat.name)}, but {who} can't make such an entry."
            )
        if isinstance(record, NoticeRecord) and record.event not in VOIDING:
            self._change(record)
        elif isinstance(record, DeclaredRecord) and record.cutter:
            cutter = record.cutter.seat
            if self.role_of(cutter) is None or self._seats[cutter.id].revoked:
                message = f"It is to be cut by {show(cutter.name)}, who has no seat."
                raise VerificationError(message, code="bad_declaration")
        elif isinstance(record, CallRecord):
            for seat in record.seats:
                if self.role_of(seat) is None:
                    message = f"It calls on {show(seat.name)}, who has no seat."
                    raise VerificationError(message, code="bad_call")

    def role_of(self, seat: Seat) -> SeatRole | None:
        known = self._seats.get(seat.id)
        return known.role if known and known.seat == seat else None

    def _find(self, seat: Seat, how_named: str) -> _RosterEntry:
        if (known := self._seats.get(seat.id)) is None:
            raise _bad_seat(f"{how_named} {show(seat.name)}, a seat that no notice ever made.")
        if known.seat != seat:
            raise _bad_seat(
                f"{how_named} {show(seat.name)}, but that seat is {show(known.seat.name)}."
            )
        return known

    def _change(self, notice: NoticeRecord) -> None:
        subject = notice.subject
        if subject is None or subject.id == HOST.id or notice.role is None:
            raise _bad_seat("It changes a seat, but doesn't say whose, or in what role.")
        if notice.event == "seat-created":
            if subject.id in self._seats:
                raise _bad_seat(f"It makes a seat for {show(subject.name)} under another's id.")
            self._seats[subject.id] = _RosterEntry(subject, notice.role)
        known = self._find(subject, "It is about")
        if known.role != notice.role:
            raise _bad_seat(
                f"It gives {show(subject.name)} another role than the seat was made with."
            )
        known.revoked = notice.event == "seat-revoked"


def _roles_for(record: Record) -> tuple[SeatRole | None, ...]:
    """The roles that may write a record. None stands for the host."""
    if isinstance(record, NoticeRecord):
        return (None,) if record.event in VOIDING else (None, "gm")
    is_for_gms = isinstance(record, RevealRecord | CallRecord | ClosedRecord)
    return ("gm",) if is_for_gms else ("gm", "player")


def _bad_seat(message: str) -> VerificationError:
    return VerificationError(message, code="bad_seat")
