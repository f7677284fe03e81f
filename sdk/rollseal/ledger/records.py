"""What a ledger holds. `str(record)` is one line for people."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from rollseal.engine.kinds import Fields
from rollseal.engine.partial import in_words
from rollseal.engine.rolls import Roll
from rollseal.inputs.validation import decoder
from rollseal.ledger.encodings import digest, from_base64
from rollseal.ledger.tickets import Half, Nonce, Ticket
from rollseal.values import MAX_INTEGER, Actor, Hex32, Integer, Label, Value
from rollseal.wording.text import listing, printable, set_apart

GENESIS = "0" * 64
"""The `prev` of a ledger's first entry."""

Seq = Annotated[int, Meta(ge=1, le=MAX_INTEGER)]
Visibility = Literal["public", "gm", "blind"]
SeatRole = Literal["player", "gm"]
Event = Literal["seat-created", "seat-invited", "seat-revoked", "restored", "restarted"]
VOIDING: tuple[Event, ...] = ("restored", "restarted")
"""The events that void tickets. They are the host's, and change no seat."""


class Seat(Value, frozen=True):
    id: str
    name: str


HOST = Seat("host", "Host")


class Proof(Value, frozen=True):
    """Where one step's seed came from."""

    ticket: Ticket
    nonce: Nonce
    secret: Hex32


class Place(Struct, frozen=True):
    """Where a record stands in its ledger: the part that every version of the format keeps."""

    table: str
    seq: Seq
    prev: Hex32
    type: Any = None


class Head(Struct, frozen=True):
    """A ledger's latest entry."""

    seq: int
    hash: str


class _Record(Value, frozen=True, kw_only=True, tag_field="type"):
    v: Literal[1]
    table: str
    seq: Seq
    prev: Hex32
    time: str
    seat: Seat

    @property
    def _who(self) -> str:
        return set_apart(self.seat.name)


class RollRecord(_Record, frozen=True, kw_only=True, tag="roll"):
    """A roll, with all its earlier steps."""

    visibility: Visibility
    label: Label
    actor: Actor
    parent: Seq | None
    roll: Roll
    proofs: tuple[Proof, ...]

    def __str__(self) -> str:
        return self._sentence(str(self.roll))

    def _sentence(self, summary: str) -> str:
        who = self._who + (f" as {set_apart(self.actor)}" if self.actor else "")
        verb = "rolled" if self.parent is None else f"continued #{self.parent}"
        secret = {"public": "", "gm": " for the GM", "blind": " blind"}[self.visibility]
        label = f" ({set_apart(self.label)})" if self.label else ""
        return printable(f"{who} {verb}{secret}{label}: {summary}")


class SealedRecord(_Record, frozen=True, kw_only=True, tag="sealed"):
    """Stands in for a secret roll, so that everyone sees that there was one."""

    visibility: Literal["gm", "blind"]
    ticket: Ticket
    nonce: Nonce
    digest: Hex32

    def __str__(self) -> str:
        readers = "GMs" if self.visibility == "blind" else "the roller and GMs"
        return printable(f"{self._who} made a sealed roll, which only {readers} can see.")


class RevealRecord(_Record, frozen=True, kw_only=True, tag="reveal"):
    """A GM's publication of the sealed roll at `of`."""

    of: Seq
    opening: str

    @property
    def revealed(self) -> RollRecord:
        return read_opening(self.opening)

    def __str__(self) -> str:
        return printable(f"{self._who} revealed #{self.of}. {self.revealed}")


class NoticeRecord(_Record, frozen=True, kw_only=True, tag="notice"):
    """A change in who can roll, or word that the server was restored or restarted."""

    event: Event
    subject: Seat | None
    role: SeatRole | None

    def __str__(self) -> str:
        subject = set_apart(self.subject.name) if self.subject else "a seat"
        action = {
            "seat-created": f"seated {subject} as a {'GM' if self.role == 'gm' else 'player'}",
            "seat-invited": f"made another invite for {subject}",
            "seat-revoked": f"revoked every invite of {subject}",
            "restored": "restored the server from a backup; any later entries were lost",
            "restarted": "restarted the server, and a roll that was sent before that was not made",
        }[self.event]
        return printable(f"{self._who} {action}.")


class Cutter(Value, frozen=True):
    """The one client that is asked for half of a nonce."""

    seat: Seat
    client: Half


class DeclaredRecord(_Record, frozen=True, kw_only=True, tag="declared"):
    """Binds a seat to a roll, and to its own half of the nonce, before there can be any dice."""

    visibility: Visibility
    ticket: Ticket
    pledge: Hex32
    digest: Hex32
    cut: bool
    """Whether the roller asked for a cut."""
    cutter: Cutter | None
    answers: Seq | None

    def __str__(self) -> str:
        cutter = f", for {set_apart(self.cutter.seat.name)} to cut" if self.cutter else ""
        answer = f" in answer to #{self.answers}" if self.answers else ""
        return printable(f"{self._who} declared a roll{answer}{cutter}.")


class CallRecord(_Record, frozen=True, kw_only=True, omit_defaults=True, tag="call"):
    """A GM's call for a roll, which settles part of its check before there are any dice."""

    v: Literal[1, 2]  # type: ignore[assignment]
    """It is 2 if it names characters."""
    label: Label
    seats: tuple[Seat, ...]
    check: Fields
    """A kind, and any of its fields."""
    target: Integer | None
    digest: Hex32 | None
    """The digest of a hidden target, which binds the GM to it."""
    characters: Mapping[str, tuple[Actor, ...]] = {}
    """By a seat's id, the characters that it is to answer for, once each."""

    def __post_init__(self) -> None:
        if not isinstance(self.check.get("kind"), str):
            raise ValueError("its check has no kind")
        if (self.v == 2) != bool(self.characters):
            raise ValueError("its v must be 2 if it names characters, and otherwise 1")

    def __str__(self) -> str:
        def named(seat: Seat) -> str:
            names = self.characters.get(seat.id)
            return set_apart(seat.name) + (
                f" (as {listing(map(set_apart, names))})" if names else ""
            )

        seats = listing(map(named, self.seats)) if self.seats else "nobody"
        label = f" ({set_apart(self.label)})" if self.label else ""
        target = "hidden" if self.digest else self.target
        ending = "" if target is None else f" The target is {target}."
        return printable(f"{self._who} called on {seats}{label}: {in_words(self.check)}.{ending}")


class ClosedRecord(_Record, frozen=True, kw_only=True, tag="closed"):
    """A GM's end to the call or the roll at `of`. It publishes a hidden target."""

    of: Seq
    target: Integer | None
    salt: Half | None

    def __str__(self) -> str:
        target = "" if self.target is None else f" The target was {self.target}."
        return printable(f"{self._who} closed #{self.of}.{target}")


Record = (
    RollRecord
    | SealedRecord
    | RevealRecord
    | NoticeRecord
    | DeclaredRecord
    | CallRecord
    | ClosedRecord
)


def target_digest(target: int | None, salt: str | None) -> str | None:
    return None if target is None or salt is None else digest(f"{salt}:{target}")


def read_opening(opening: str) -> RollRecord:
    record: RollRecord = decoder(RollRecord).decode(from_base64(opening))
    return record


def is_called(call: CallRecord, seat: Seat) -> bool:
    """Whether a seat may answer a call. Its caller always may."""
    return seat in call.seats or seat == call.seat


def characters_held_to(call: CallRecord, seat: Seat) -> tuple[str, ...]:
    """The characters that a call holds a seat to, if any. Its caller may always bring in more."""
    return () if seat == call.seat else call.characters.get(seat.id, ())


def roll_shown(record: Record | None) -> RollRecord | None:
    """The roll that a record lets its reader see, if any."""
    if isinstance(record, RevealRecord):
        return record.revealed
    return record if isinstance(record, RollRecord) else None


def stakes_of(record: RollRecord | SealedRecord) -> Sequence[Proof | SealedRecord]:
    """The ticket and nonce of each step that shows: a roll's proofs, or a sealed record itself."""
    return record.proofs if isinstance(record, RollRecord) else (record,)


def stake_of(record: RollRecord | SealedRecord) -> Proof | SealedRecord:
    """The ticket and nonce that this very entry spends, which are its last step's."""
    return stakes_of(record)[-1]


def seal(record: RollRecord, opening: str) -> SealedRecord | None:
    """The sealed record that goes with a secret roll; None for one that has nothing to seal."""
    if record.visibility == "public" or not record.proofs:
        return None
    return SealedRecord(
        v=record.v,
        table=record.table,
        seq=record.seq,
        prev=record.prev,
        time=record.time,
        seat=record.seat,
        visibility=record.visibility,
        ticket=record.proofs[-1].ticket,
        nonce=record.proofs[-1].nonce,
        digest=digest(opening),
    )
