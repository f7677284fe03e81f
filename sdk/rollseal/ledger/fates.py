"""What has become of an entry: a later choice may replace it, or a GM reveal it.

This one function answers for the server's entries, an export's, a proof's and a lone receipt.
"""

from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from rollseal.engine.rolls import is_accepted
from rollseal.ledger.cuts import NEARBY, Cut
from rollseal.ledger.excerpts import Excerpt
from rollseal.ledger.fold import Ledger
from rollseal.ledger.receipts import Examined
from rollseal.ledger.records import (
    ClosedRecord,
    Record,
    RevealRecord,
    RollRecord,
    SealedRecord,
    SeatRole,
    stakes_of,
)
from rollseal.ledger.verdicts import Mine
from rollseal.wording.phrases import PHRASES


class Limit(Struct, frozen=True):
    """Something that a proof or an export can't show. `str(limit)` says it for people."""

    code: Literal["choice", "before", "role", "call", "part", "end"]
    seq: int

    def __str__(self) -> str:
        return PHRASES[f"limit.{self.code}"].format(seq=self.seq)


class Fate(Struct, frozen=True):
    """What has become of an entry, as far as one reader may see."""

    record: Record
    """The entry itself or, for a sealed copy, the most that its reader may see of it."""
    message: str = ""
    """What has become of the entry, in words for people."""
    superseded: bool | None = None
    """Whether a later choice replaced it. None if the entries at hand could not say."""
    superseded_by: int | None = None
    revealed_by: int | None = None
    is_accepted: bool = False
    """Whether all that superseded it was the choice to let it stand."""
    cut: Cut | None = None
    table: str | None = None
    """The name of its table, by the server's word."""
    closed_by: int | None = None
    answers: int | None = None
    """The call that it answers, or the roll that it follows up."""
    role: SeatRole | None = None
    """The role of the seat that rolled."""
    mine: Mine | None = None
    """The reader's own part in the roll."""
    limits: tuple[Limit, ...] = ()


def fate_of(
    entry: Examined,
    excerpt: Excerpt,
    *,
    table: str | None = None,
    mine_of: Callable[[Examined], Mine | None] = lambda _: None,
) -> Fate:
    """All that an excerpt shows of one entry."""
    ledger, record = excerpt.ledger, entry.readable()
    seq = record.of if isinstance(record, RevealRecord) else record.seq
    revealed_by = ledger.revealed_by(record.seq)
    if isinstance(record, SealedRecord):
        entry = _entry_or_reveal(seq, excerpt) or entry
    # A sealed copy shows one step, and a reveal shows them all, and what else was sealed.
    telling = excerpt.entries.get(revealed_by or 0, entry)
    later = ledger.replaced_by(seq)
    last = _entry_or_reveal(later, excerpt) if later else entry
    roll, latest = entry.step(), last.shown if last else None
    declared = ledger.stakes.declaration_of(stakes_of(roll)[0].ticket) if roll else None
    answers = declared.answers if declared else None
    fate = Fate(
        entry.readable(),
        superseded=True if later else _is_replaced_unseen(entry, excerpt),
        superseded_by=later,
        revealed_by=revealed_by,
        is_accepted=bool(
            entry.shown and latest and latest.parent == seq and is_accepted(latest.roll)
        ),
        cut=_cut_of(telling, excerpt),
        table=table,
        closed_by=_close_of(latest, seq, answers, ledger),
        answers=answers,
        role=excerpt.role_of(roll.seat) if roll else None,
        mine=mine_of(telling),
    )
    message = " ".join(_status_sentences(fate, entry, latest, excerpt))
    return replace(fate, message=message, limits=tuple(_limits(fate, entry, latest, excerpt)))


def _entry_or_reveal(seq: int, excerpt: Excerpt) -> Examined | None:
    """An entry or, if that is sealed, its reveal."""
    own = excerpt.entries.get(seq)
    if own and own.shown:
        return own
    return excerpt.entries.get(excerpt.ledger.revealed_by(seq) or seq)


def _is_replaced_unseen(entry: Examined, excerpt: Excerpt) -> Literal[False] | None:
    """False if an entry with no later step in sight can have none. None if it could."""
    if excerpt.source == "receipt" or _may_be_under_a_seal(entry, excerpt):
        return None
    return None if entry.shown and _may_be_left_out(entry.shown, excerpt) else False


def _may_be_under_a_seal(entry: Examined, excerpt: Excerpt) -> bool:
    if (roll := entry.shown) is None:
        return isinstance(entry.stored, SealedRecord)
    if excerpt.source == "link":  # Only a seat is told of the next sealed entry.
        return roll.visibility != "public" and bool(roll.roll.outcome.choices)
    return excerpt.ledger.calls.may_go_on_unseen(roll)


def _may_be_left_out(roll: RollRecord, excerpt: Excerpt) -> bool:
    """Whether a later step could be among the entries that an excerpt lacks."""
    ledger = excerpt.ledger
    if not roll.roll.outcome.choices or excerpt.source in ("seat", "link"):
        return False
    end = ledger.calls.links_of(roll).closed_by
    if end is None and excerpt.source == "export":
        end = ledger.head.seq
    return end is None or not all(map(ledger.stakes.has_seen, range(roll.seq + 1, end + 1)))


def _cut_of(entry: Examined, excerpt: Excerpt) -> Cut | None:
    cut = excerpt.ledger.cut_of(entry)
    if cut and entry.shown and cut.revealed and excerpt.source == "proof":
        # Its maker may have stopped just short of the other tries.
        stops_short = excerpt.ledger.head.seq < entry.shown.seq + NEARBY
        if stops_short and cut.sealed_nearby == 0:
            return replace(cut, sealed_nearby=None)
    return cut


def _close_of(
    latest: RollRecord | None, seq: int, answers: int | None, ledger: Ledger
) -> int | None:
    if latest:
        return ledger.calls.links_of(latest).closed_by
    closed = ledger.calls.close_of(seq)
    if answers and ledger.calls.call_at(answers):
        closed = closed or ledger.calls.close_of(answers)
    return closed.seq if closed else None


def _status_sentences(
    fate: Fate, entry: Examined, latest: RollRecord | None, excerpt: Excerpt
) -> Iterator[str]:
    def phrase(name: str, seq: int | None = None, **blanks: object) -> str:
        return PHRASES[f"stands.{name}"].format(seq=seq, **blanks)

    has_choices = bool(entry.shown and entry.shown.roll.outcome.choices)
    if fate.is_accepted:
        yield phrase("accepted", fate.superseded_by)
    elif fate.superseded_by:
        yield phrase(
            "replaced", fate.superseded_by, step=latest.roll if latest else phrase("sealed_step")
        )
    elif excerpt.source == "receipt":
        if has_choices:
            yield phrase("unknown")
    else:
        if fate.revealed_by:
            yield phrase("revealed", fate.revealed_by)
        elif excerpt.source != "proof":
            yield phrase("held")
        if fate.closed_by:
            yield phrase("closed", fate.closed_by)
        yield from _hidden_target(fate.record, excerpt.ledger)
        if fate.superseded is None:
            yield phrase("sealed" if _may_be_under_a_seal(entry, excerpt) else "unknown")
        elif entry.shown and excerpt.source in ("seat", "link"):
            yield phrase("server_says")
        elif entry.shown:
            yield phrase("unreplaced" if has_choices else "final")


def _hidden_target(record: Record, ledger: Ledger) -> Iterator[str]:
    """The sentences about a call's hidden target, once its close has been checked against it."""
    seq = record.of if isinstance(record, ClosedRecord) else record.seq
    if ledger.calls.call_at(seq) and (closed := ledger.calls.close_of(seq)) and closed.salt:
        if seq == record.seq:
            yield PHRASES["stands.target"].format(target=closed.target)
        yield PHRASES["unmoved"].format(seq=seq)


def _limits(
    fate: Fate, entry: Examined, latest: RollRecord | None, excerpt: Excerpt
) -> Iterator[Limit]:
    if excerpt.source not in ("proof", "export"):
        return
    if latest and _may_be_left_out(latest, excerpt):
        yield Limit("choice", latest.seq)
    if roll := entry.step():
        if fate.cut is None or fate.cut.partial:
            yield Limit("before", roll.seq)
        if fate.role is None:
            yield Limit("role", roll.seq)
    named = fate.record.of if isinstance(fate.record, ClosedRecord) else fate.answers
    if named and not excerpt.ledger.stakes.has_seen(named):
        yield Limit("call", named)
    yield Limit("part" if excerpt.source == "proof" else "end", excerpt.ledger.head.seq)
