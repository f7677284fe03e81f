"""What has become of an entry: a later choice may replace it, or a GM reveal it."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from rollseal.engine.rolls import is_accepted
from rollseal.ledger.cuts import Cut
from rollseal.ledger.fold import Ledger
from rollseal.ledger.records import (
    ClosedRecord,
    Record,
    RevealRecord,
    RollRecord,
    SealedRecord,
    SeatRole,
    roll_shown,
)
from rollseal.ledger.verdicts import Mine
from rollseal.wording.phrases import PHRASES


class Fate(Struct, frozen=True):
    """What has become of an entry, as far as one reader may see."""

    record: Record
    """The entry itself or, for a sealed copy, the most that its reader may see of it."""
    message: str = ""
    """What has become of the entry, in words for people."""
    superseded: bool | None = None
    """Whether a later choice replaced it. None if the ledger could not say."""
    superseded_by: int | None = None
    revealed_by: int | None = None
    is_accepted: bool = False
    """Whether all that superseded it was the choice to let it stand."""
    cut: Cut | None = None
    table: str | None = None
    """The name of its table."""
    closed_by: int | None = None
    answers: int | None = None
    """The call that it answers, or the roll that it follows up."""
    role: SeatRole | None = None
    """That of the roll's seat, by the server's word."""
    mine: Mine | None = None
    """The reader's own part in the roll."""


def most_telling(fate: Fate) -> int:
    """The entry by which a roll's cut is told: its reveal, if it has one."""
    return fate.revealed_by or fate.record.seq


def traced(
    fate: Fate, cut: Cut | None, ledger: Ledger, table: str | None, roles: Mapping[str, SeatRole]
) -> Fate:
    """Add a roll's cut, its table, what it answers and its roller's role to its fate.

    `ledger` must have been given the roll's declarations. `roles` goes by seats' ids.
    """
    shown = roll_shown(fate.record)
    sealed = fate.record if isinstance(fate.record, SealedRecord) else None
    first = shown.proofs[0] if shown else sealed
    declared = ledger.stakes.declaration_of(first.ticket) if first else None
    role = roles.get(roll.seat.id) if (roll := shown or sealed) else None
    answers = declared.answers if declared else None
    return replace(fate, cut=cut, table=table, answers=answers, role=role)


def fate_of(
    record: Record, story: Mapping[int, Record | None], ledger: Ledger, *, sees_seals: bool = True
) -> Fate:
    """What became of a record, by the related entries in `story`, which `ledger` has been given.

    For a reader who `sees_seals`, those include the next sealed entry, which may be a later step.
    """
    seq = record.of if isinstance(record, RevealRecord) else record.seq

    def most_seen(seq: int) -> Record | None:
        own = story.get(seq)
        return own if isinstance(own, RollRecord) else story.get(ledger.revealed_by(seq) or seq)

    revealed_by = ledger.revealed_by(seq) if seq == record.seq else None
    if isinstance(record, SealedRecord):
        record = most_seen(seq) or record
    held = f"It was revealed in #{revealed_by}." if revealed_by else "The ledger holds this entry."
    closed_by = next((seq for seq, each in story.items() if isinstance(each, ClosedRecord)), None)
    if closed_by and closed_by != seq:
        held += f" It was closed in #{closed_by}."
    if (closed := ledger.calls.close_of(seq)) and closed.salt:
        held += f" Its hidden target was {closed.target}. {PHRASES['unmoved'].format(seq=seq)}"
    if later := ledger.replaced_by(seq):
        latest = roll_shown(most_seen(later))
        this = roll_shown(record)
        if this and latest and latest.parent == this.seq and is_accepted(latest.roll):
            message = f"The roller accepted this result in #{later}, so it stands."
            return Fate(record, message, True, later, revealed_by, is_accepted=True)
        message = f"Replaced by #{later}: {latest.roll if latest else 'a sealed step.'}"
        return Fate(record, message, True, later, revealed_by)
    if _may_go_on_unseen(record, ledger, sees_seals):
        message = f"{held} Only a GM can see if a later choice replaced it."
        return Fate(record, message, revealed_by=revealed_by)
    rest = " No later choice replaces it, the server says." if roll_shown(record) else ""
    return Fate(record, held + rest, False, None, revealed_by, closed_by=closed_by)


def _may_go_on_unseen(record: Record, ledger: Ledger, sees_seals: bool) -> bool:
    if (roll := roll_shown(record)) is None:
        return isinstance(record, SealedRecord)
    if not sees_seals:
        return roll.visibility != "public" and bool(roll.roll.outcome.choices)
    return ledger.calls.may_go_on_unseen(roll)
