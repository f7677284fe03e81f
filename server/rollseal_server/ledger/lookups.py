"""Report on one entry, to a seat or to a visitor who has its link, from only the rows around it."""

import hmac
from typing import NamedTuple

from rollseal.engine.rolls import Roll
from rollseal.errors import VerificationError
from rollseal.ledger.excerpts import Excerpt
from rollseal.ledger.fates import fate_of
from rollseal.ledger.fold import Ledger
from rollseal.ledger.records import ClosedRecord, Record, roll_shown
from rollseal.ledger.signatures import tag_of
from rollseal.protocol.parts import DescribedEntry
from rollseal.protocol.replies import ReportReply
from rollseal_server.ledger.batches import StoredEntry
from rollseal_server.ledger.related_entries import StoredStakes, declarations_of, in_order, story
from rollseal_server.ledger.views import as_examined, view
from rollseal_server.reports.sections import sections_of
from rollseal_server.stores.queries import Queries, Row, Seated, table_deleted

_NEARBY = 2


class Found(NamedTuple):
    """A report on one entry, which still lacks its odds."""

    report: ReportReply
    roll: Roll | None
    """The roll whose odds are still to be added to the report."""


def for_visitor(table: str, seq: int, tag: str, store: Queries) -> Found | None:
    if store.deleted([table]):
        raise table_deleted("not_found")
    row = store.find(table, "seq", seq)
    return (
        _report(None, row, store) if row and hmac.compare_digest(tag_of(row.receipt), tag) else None
    )


def for_seat(viewer: Seated, seq: int, store: Queries) -> Found | None:
    row = store.find(viewer.table.id, "seq", seq)
    return _report(viewer, row, store) if row else None


def _report(viewer: Seated | None, row: Row, store: Queries) -> Found:
    related = {each.seq: each for each in story(viewer, row.table, row.seq, store)}
    first = related[min(related)]
    steps = _steps_to(first, store)
    entry, rows = as_examined(viewer, row), [*related.values(), *steps]
    call = _call_closed_by(entry.stored, store)
    rows += [*declarations_of(rows, store), *_call_of(steps[-1], store), *call]
    if entry.step():
        rows += filter(None, [store.find(row.table, "seq", store.seating(first.seat))])
    excerpt = Excerpt("seat" if viewer else "link", Ledger(stakes=StoredStakes(row.table, store)))
    table = store.table(row.table)
    if table is None:
        raise table_deleted("not_found")
    try:
        for each in in_order(rows):
            excerpt.add(as_examined(viewer, each))
        fate = fate_of(entry, excerpt, table=table.name)
    except VerificationError:
        fate = None  # The reader still gets the entries, and finds the same fault in them.
    shown = roll_shown(fate.record if fate else entry.record)
    # Only a roll that can be read names its earlier steps.
    rest = [
        *related.values(),
        *declarations_of([*related.values(), *(steps if shown else ())], store),
        *call,
    ]
    itself = _described(viewer, row)
    report = ReportReply(
        receipt=itself.receipt,
        text=itself.text,
        detail=itself.detail,
        table=table.name,
        story=tuple(_described(viewer, each) for each in in_order(rest) if each != row),
        replaced_by=fate.superseded_by if fate and not fate.is_accepted else None,
        revealed_by=fate.revealed_by if fate else None,
        sections=tuple(sections_of(fate)) if fate else (),
        nearby=tuple(_described(viewer, each) for each in _nearby(first, store)) if viewer else (),
    )
    return Found(report, shown.roll if shown else None)


def _steps_to(row: Row, store: Queries) -> list[Row]:
    steps = [row]
    while (parent := steps[-1].parent) and (step := store.find(row.table, "seq", parent)):
        steps.append(step)
    return steps


def _call_of(first_step: Row, store: Queries) -> list[Row]:
    """The call that a roll answers, whose close ends its choices."""
    calls = store.call_answered(first_step.ticket_id)
    return [row for seq in calls if (row := store.find(first_step.table, "seq", seq))]


def _call_closed_by(record: Record | None, store: Queries) -> list[Row]:
    """The call that a close ends. Its reader needs that, to see that no target was moved."""
    if isinstance(record, ClosedRecord) and store.call(record.table, "seq", record.of):
        return list(filter(None, [store.find(record.table, "seq", record.of)]))
    return []


def _nearby(row: Row, store: Queries) -> list[Row]:
    sides = (store.rolls_beside(row, _NEARBY, later=later) for later in (False, True))
    return in_order(each for side in sides for each in side) if row.ticket_id else []


def _described(viewer: Seated | None, row: Row) -> DescribedEntry:
    receipt, _, text, detail = view(viewer, StoredEntry(row))
    return DescribedEntry(receipt, text, detail)
