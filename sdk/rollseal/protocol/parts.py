"""The values inside replies. Like replies, they may gain fields."""

from typing import Literal

from msgspec import Struct

from rollseal.display.breakdowns import Breakdown
from rollseal.engine.kinds import Fields
from rollseal.ledger.records import SeatRole, Seq, Visibility
from rollseal.ledger.tickets import Half
from rollseal.values import Integer


class Table(Struct, frozen=True):
    id: str
    name: str
    systems: tuple[str, ...] | None = None
    """The kinds that its forms offer, or None for all. "formula" stands for every dialect."""
    dialect: str | None = None
    """The one that its formulas are usually written in."""


class SeatName(Struct, frozen=True):
    """A seat in a reply. Unlike the one in a signed record, it may gain fields."""

    id: str
    name: str


class SeatStatus(Struct, frozen=True):
    id: str
    name: str
    role: SeatRole
    revoked: bool
    """The seat has no invite that works. A new invite brings it back."""
    connected: bool = False
    seq: Seq | None = None
    """The notice that made it."""


class OpenCall(Struct, frozen=True):
    seq: Seq
    target: Integer | None = None
    """A hidden one, for GMs."""
    salt: Half | None = None


class DescribedEntry(Struct, frozen=True):
    receipt: str
    text: str
    detail: Breakdown | None


class Section(Struct, frozen=True):
    name: Literal["what", "standing", "steering", "answers", "limits", "rules", "odds"]
    question: str
    lines: tuple[str, ...]


class AskedRoll(Struct, frozen=True):
    """One roll that a message asks for."""

    check: Fields
    label: str
    visibility: Visibility | None
