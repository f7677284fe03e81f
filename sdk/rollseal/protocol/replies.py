"""What servers send. Replies are lenient, so that a later server can add fields."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, Literal, cast

from msgspec import Struct

from rollseal.display.breakdowns import Breakdown
from rollseal.display.interpretations import FormulaWarning
from rollseal.engine.manifest import Manifest
from rollseal.errors import Reading, RollsealError
from rollseal.ledger.records import Head, Record, SeatRole, Seq
from rollseal.ledger.spending import Spent
from rollseal.ledger.tickets import Half, Ticket
from rollseal.probability.chances import Odds
from rollseal.protocol.characters import Character
from rollseal.protocol.parts import (
    AskedRoll,
    Community,
    DescribedEntry,
    JoinMode,
    JoinState,
    Newcomer,
    OpenCall,
    SeatName,
    SeatStatus,
    Section,
    Table,
    TableStatus,
)
from rollseal.protocol.requests import Id

MAX_FRAME_OUT = 1024 * 1024
MAX_PAGE_BYTES = MAX_FRAME_OUT - 4096
"""What a reply's list may fill of a frame, leaving room for its other fields."""
MAX_TABLES_LISTED = 1000
MAX_CALLS_LISTED = 1000

Role = Literal["player", "gm", "host"]
ErrorCode = Literal[
    "bad_request",
    "bad_check",
    "bad_choice",
    "bad_ticket",
    "bad_declaration",
    "ticket_spent",
    "too_late",
    "already_continued",
    "already_answered",
    "not_found",
    "unauthorized",
    "forbidden",
    "rate_limited",
    "too_complex",
    "table_full",
    "over_limit",
    "unavailable",
]


class BaseReply(Struct, frozen=True, tag_field="type", omit_defaults=True):
    id: Id


class WelcomeReply(BaseReply, frozen=True, tag="welcome"):
    key: str
    kinds: tuple[str, ...]
    role: Role
    table: Table | None
    seat: SeatName | None
    head: Head | None
    tickets: tuple[Ticket, ...]
    features: tuple[str, ...]
    systems: tuple[Manifest, ...]


class RolledReply(BaseReply, frozen=True, tag="rolled"):
    receipt: str
    record: Record
    text: str
    detail: Breakdown | None
    ticket: Ticket


class DeclaredReply(BaseReply, frozen=True, tag="declared"):
    receipt: str
    record: Record
    cut: Half | None


class TicketsReply(BaseReply, frozen=True, tag="tickets"):
    tickets: tuple[Ticket, ...]


class OkReply(BaseReply, frozen=True, tag="ok"):
    pass


class EntryReply(Struct, frozen=True, tag_field="type", tag="entry", omit_defaults=True):
    """Answers `reveal`, `call` and `close`. Without an `id`, it is pushed to a watcher."""

    receipt: str
    record: Record
    text: str
    detail: Breakdown | None
    id: Id | None = None


class HistoryReply(BaseReply, frozen=True, tag="history"):
    receipts: tuple[str, ...]
    head: Head
    texts: tuple[str, ...] = ()
    """One for each receipt, if `detail` was asked for. So are the `details`."""
    details: tuple[Breakdown | None, ...] = ()


class SpreadsheetReply(BaseReply, frozen=True, tag="spreadsheet"):
    lines: tuple[str, ...]
    through: int
    """The last entry that it covers."""
    head: Head


class SpentReply(BaseReply, frozen=True, tag="spent"):
    spent: tuple[Spent, ...]
    """What the entries that it covers add to each total."""
    through: int
    head: Head


class CallsReply(BaseReply, frozen=True, tag="calls"):
    calls: tuple[OpenCall, ...]


class StoryReply(BaseReply, frozen=True, tag="story"):
    seqs: tuple[Seq, ...]


class ReportReply(Struct, frozen=True, tag_field="type", tag="report", omit_defaults=True):
    """One entry, and what has become of it. Without an `id`, it answers a look-up over HTTP."""

    receipt: str
    text: str
    detail: Breakdown | None
    table: str
    """The table's name."""
    story: tuple[DescribedEntry, ...]
    replaced_by: Seq | None
    revealed_by: Seq | None
    sections: tuple[Section, ...]
    nearby: tuple[DescribedEntry, ...]
    """The same seat's rolls just before and after. A look-up gives none."""
    id: Id | None = None


class VerdictReply(BaseReply, frozen=True, tag="verdict"):
    ok: bool
    code: str | None
    record: Record | None
    text: str
    detail: Breakdown | None
    reason: str | None = None


class OddsReply(BaseReply, frozen=True, tag="odds"):
    """`Odds`, with each fraction as the nearest double and each mapping as a list of pairs."""

    totals: tuple[tuple[int | float, float], ...]
    mean: float | None
    void: float
    cut: float
    success: float | None
    bands: tuple[tuple[str, float], ...]
    charts: dict[str, tuple[tuple[int, float], ...]]
    victory_points: tuple[tuple[int, float], ...]
    """That one of the `charts`, or empty."""

    @classmethod
    def of(cls, request_id: Id, odds: Odds) -> "OddsReply":
        return cls(
            request_id,
            totals=_pairs(odds.totals),
            mean=_double(odds.mean),
            void=float(odds.void),
            cut=float(odds.cut),
            success=_double(odds.success),
            bands=_pairs(odds.bands),
            charts={name: _pairs(chances) for name, chances in odds.charts.items()},
            victory_points=_pairs(odds.victory_points),
        )


class ChoiceOdds(Struct, frozen=True):
    """How a roll would stand after one choice, if no other were made."""

    success: float | None
    mean: float | None


class ChoiceOddsReply(BaseReply, frozen=True, tag="choice_odds"):
    choices: tuple[ChoiceOdds | None, ...]
    """For each of the outcome's `choices`. Null for accepting, and for what would take too long."""

    @classmethod
    def of(cls, request_id: Id, after: Iterable[Odds | None]) -> "ChoiceOddsReply":
        worths = (
            ChoiceOdds(_double(odds.success), _double(odds.mean)) if odds else None
            for odds in after
        )
        return cls(request_id, tuple(worths))


def _pairs(chances: Mapping[Any, Fraction]) -> tuple[tuple[Any, float], ...]:
    return tuple((value, float(chance)) for value, chance in chances.items())


def _double(number: Fraction | None) -> float | None:
    return None if number is None else float(number)


class InterpretationReply(BaseReply, frozen=True, tag="interpretation"):
    meaning: str
    warnings: tuple[FormulaWarning, ...]
    readings: tuple[Reading, ...]


class MacroReply(BaseReply, frozen=True, tag="macro"):
    rolls: tuple[AskedRoll, ...]


class SeatReply(BaseReply, frozen=True, tag="seat"):
    seat: SeatName
    role: SeatRole
    token: str | None


class SeatsReply(BaseReply, frozen=True, tag="seats"):
    seats: tuple[SeatStatus, ...]


class TableReply(BaseReply, frozen=True, tag="table"):
    table: Table
    seat: SeatName
    token: str | None


class RenamedReply(Struct, frozen=True, tag_field="type", tag="renamed", omit_defaults=True):
    """Answers `rename_table` and `configure_table`. Without an `id`, it follows a `watch_table`."""

    table: Table
    id: Id | None = None


class TablesReply(BaseReply, frozen=True, tag="tables"):
    tables: tuple[TableStatus, ...]


class JoinLinkReply(BaseReply, frozen=True, tag="join_link"):
    code: str | None
    """None while the link is off."""
    mode: JoinMode


class NewcomersReply(Struct, frozen=True, tag_field="type", tag="newcomers", omit_defaults=True):
    """All who wait, the earliest first. Without an `id`, it follows a `watch_newcomers`."""

    newcomers: tuple[Newcomer, ...]
    id: Id | None = None


class CharactersReply(Struct, frozen=True, tag_field="type", tag="characters", omit_defaults=True):
    """One seat's, the latest used first. Without an `id`, it follows a `watch_characters`."""

    seat: SeatName
    version: int
    """It grows with each change, since a push and a reply may pass each other."""
    characters: tuple[Character, ...]
    id: Id | None = None


class AboutReply(BaseReply, frozen=True, tag="about"):
    key: str
    community: Community | None


class StartedReply(BaseReply, frozen=True, tag="started"):
    key: str
    table: Table
    seat: SeatName


class JoinPreviewReply(BaseReply, frozen=True, tag="join_preview"):
    key: str
    table: str
    """The table's name."""
    mode: JoinMode


class JoinReply(BaseReply, frozen=True, tag="join"):
    key: str
    table: str
    """The table's name."""
    state: JoinState
    expires: str | None
    """When a request that waits is dropped."""


class HomeNetworkReply(BaseReply, frozen=True, tag="home_network"):
    may_change: bool
    open: bool
    url: str | None


class ErrorReply(Struct, frozen=True, tag_field="type", tag="error", omit_defaults=True):
    """A refusal, with the facts that `RollsealError` describes."""

    id: Id | None
    code: ErrorCode
    message: str
    reason: str | None = None
    field: str | None = None
    column: int | None = None
    seq: Seq | None = None
    plain: str | None = None
    """Left out where the message is already fit for a player."""
    readings: tuple[Reading, ...] = ()
    suggestion: str | None = None

    @classmethod
    def of(cls, request_id: Id | None, error: RollsealError) -> "ErrorReply":
        plain = None if error.plain == str(error) else error.plain
        facts = error.reason, error.field, error.column, error.seq, plain, error.readings
        return cls(request_id, cast("ErrorCode", error.code), str(error), *facts, error.suggestion)


Reply = (
    WelcomeReply
    | RolledReply
    | DeclaredReply
    | TicketsReply
    | OkReply
    | EntryReply
    | HistoryReply
    | SpreadsheetReply
    | SpentReply
    | CallsReply
    | StoryReply
    | ReportReply
    | VerdictReply
    | OddsReply
    | ChoiceOddsReply
    | InterpretationReply
    | MacroReply
    | SeatReply
    | SeatsReply
    | TableReply
    | RenamedReply
    | TablesReply
    | HomeNetworkReply
    | JoinLinkReply
    | NewcomersReply
    | CharactersReply
    | AboutReply
    | StartedReply
    | JoinPreviewReply
    | JoinReply
    | ErrorReply
)
