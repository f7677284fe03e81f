"""The values inside replies. Like replies, they may gain fields."""

from typing import Literal

from msgspec import Struct

from rollseal.display.breakdowns import Breakdown
from rollseal.engine.kinds import Fields
from rollseal.ledger.records import SeatRole, Seq, Visibility
from rollseal.ledger.tickets import Half
from rollseal.values import Integer

JoinMode = Literal["ask", "open", "off"]
"""Whom a join link lets in: those whom a GM admits, anyone, or nobody new."""
JoinState = Literal["waiting", "admitted"]


class Table(Struct, frozen=True):
    """A group's ledger and seats, as its id, name and settings."""

    id: str
    name: str
    systems: tuple[str, ...] | None = None
    """The kinds that its forms offer, or None for all. "formula" stands for every dialect."""
    dialect: str | None = None
    """The one that its formulas are usually written in."""
    expires: str | None = None
    """The date, in UTC, after which it is deleted unless it gets another entry."""


class TableStatus(Table, frozen=True, kw_only=True):
    """A table in the host's list."""

    size: int
    """The bytes of its receipts and characters."""
    last_used: str
    """The time of its latest entry."""


class Newcomer(Struct, frozen=True):
    """Someone who has asked for a seat by the join link, and waits for a GM."""

    id: str
    name: str
    digits: str
    """Four digits that their device shows too, since anyone can type a name."""
    asked: str
    expires: str


class Community(Struct, frozen=True):
    """The terms on which a server lets anyone start a table. A limit that is off is None."""

    run_by: str | None
    tables_per_address: int | None
    """How many tables one network may start in a day."""
    table_limit: int | None
    """The size of a full table, in megabytes."""
    expire_after: int | None
    """How many days without an entry a table lasts."""


class SeatName(Struct, frozen=True):
    """A seat in a reply. Unlike the one in a signed record, it may gain fields."""

    id: str
    name: str


class SeatStatus(Struct, frozen=True):
    """A seat in its table's list."""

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
    """The target, if it is hidden and a GM asks."""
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
