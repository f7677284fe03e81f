"""The spreadsheet, and the points spent, for a run of entries. Nothing is kept between runs."""

from collections.abc import Iterator

from rollseal.ledger.fold import Ledger
from rollseal.ledger.spending import Spending
from rollseal.protocol.replies import MAX_PAGE_BYTES, SpentReply, SpreadsheetReply
from rollseal.protocol.requests import MAX_HISTORY, SpentRequest, SpreadsheetRequest
from rollseal_server.ledger.batches import StoredEntry, ticket_id
from rollseal_server.ledger.related_entries import StoredStakes, declarations_of, in_order, story
from rollseal_server.ledger.views import as_examined, receipt_for, view
from rollseal_server.reports.spreadsheet import HEADING, line_of
from rollseal_server.stores.queries import Queries, Row, Seated

_RUN_BYTES = 256 * 1024
"""The bytes of receipts that one request covers, which bounds its work."""


def spreadsheet(who: Seated, request: SpreadsheetRequest, store: Queries) -> SpreadsheetReply:
    viewer, table = who if request.open else None, who.table.id
    lines, through, room = [] if request.after else [HEADING], request.after, MAX_PAGE_BYTES
    for line in _lines(viewer, _run(viewer, table, request.after, store), store):
        if (room := room - 2 * len(line.encode())) < 0:  # JSON may escape every character.
            break
        lines.append(line)
        through += 1
    return SpreadsheetReply(request.id, tuple(lines), through, store.head(table))


def spent(who: Seated, request: SpentRequest, store: Queries) -> SpentReply:
    table, spending = who.table.id, Spending()
    rows = _run(who, table, request.after, store)
    shown = [roll for row in rows if (roll := as_examined(who, row).shown)]
    # A step tells the cost of its whole roll, of which earlier runs may have counted some.
    began = {ticket_id(roll.proofs[0].ticket) for roll in shown} - {row.ticket_id for row in rows}
    for first in store.spent(began):
        for row in story(who, table, first.seq, store):
            if row.seq <= request.after and (counted := as_examined(who, row).shown):
                spending.add(counted)
    spending.reset_totals()
    for roll in shown:
        spending.add(roll)
    head = store.head(table)
    return SpentReply(request.id, spending.totals(), request.after + len(rows), head)


def _run(viewer: Seated | None, table: str, after: int, store: Queries) -> list[Row]:
    """The next rows that one request covers.

    Their number goes by what the viewer may see, so that it tells nothing of a sealed roll.
    """
    rows, size = [], 0
    for row in store.entries(table, after, MAX_HISTORY):
        rows.append(row)
        if (size := size + len(receipt_for(viewer, row))) >= _RUN_BYTES:
            break
    return rows


def _lines(viewer: Seated | None, rows: list[Row], store: Queries) -> Iterator[str]:
    if not rows:
        return
    entries = {row.seq: as_examined(viewer, row) for row in rows}
    shown = [each.shown for each in entries.values() if each.shown]
    tickets = {ticket_id(proof.ticket) for roll in shown for proof in roll.proofs}
    steps = [*rows, *store.spent(tickets - {row.ticket_id for row in rows})]
    ledger = Ledger(stakes=StoredStakes(rows[0].table, store))
    for row in in_order([*steps, *declarations_of(steps, store)]):
        if stored := (entries.get(row.seq) or as_examined(None, row)).stored:
            ledger.stakes.add(stored)
    for row in rows:
        _, record, text, detail = view(viewer, StoredEntry(row, entries[row.seq].record))
        yield line_of(record, text, detail, ledger.cut_of(entries[row.seq]))
