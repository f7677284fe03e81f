"""What a seat is shown of an entry. All of it passes through here, so secrecy has one gate."""

from typing import NamedTuple

from rollseal.display.breakdowns import Breakdown
from rollseal.engine.display import lay_out
from rollseal.inputs.validation import decoder
from rollseal.ledger.encodings import from_base64
from rollseal.ledger.receipts import Examined
from rollseal.ledger.records import (
    Place,
    Record,
    RevealRecord,
    RollRecord,
    read_opening,
    roll_shown,
)
from rollseal.ledger.signatures import entry_hash
from rollseal.protocol.parts import OpenCall
from rollseal_server.ledger.batches import StoredEntry
from rollseal_server.stores.queries import Call, Row, Seated


class View(NamedTuple):
    receipt: str
    record: Record
    text: str
    detail: Breakdown | None


def may_open(viewer: Seated | None, row: Row) -> bool:
    """Whether a row has an opening, and this seat may have it. None is a visitor."""
    if row.opening is None or viewer is None:
        return False
    return viewer.role == "gm" or (row.visibility == "gm" and row.seat == viewer.seat.id)


def receipt_for(viewer: Seated | None, row: Row) -> str:
    return f"{row.receipt}~{row.opening}" if may_open(viewer, row) else row.receipt


def call_for(viewer: Seated, call: Call) -> OpenCall:
    """An open call as a seat may see it. Until its close, a hidden target leaves only here."""
    return OpenCall(call.seq, call.target, call.salt) if viewer.role == "gm" else OpenCall(call.seq)


def view(viewer: Seated | None, entry: StoredEntry) -> View:
    opens = may_open(viewer, entry.row)
    if opens not in entry.views:
        entry.views[opens] = _view(viewer, entry)
    found: View = entry.views[opens]
    return found


def _view(viewer: Seated | None, entry: StoredEntry) -> View:
    row, receipt = entry.row, receipt_for(viewer, entry.row)
    if row.opening is None or may_open(viewer, row):
        record = entry.record or opened(row)
    else:
        record = _stored(row)
    shown = roll_shown(record)
    detail = lay_out(shown.roll) if shown else None
    if detail and isinstance(record, RollRecord):  # This spares describing the roll again.
        return View(receipt, record, record._sentence(detail.summary), detail)
    return View(receipt, record, str(record), detail)


def as_examined(viewer: Seated | None, row: Row) -> Examined:
    """An entry for a fold, without the checks that the server's own have no need of."""
    found = Examined(entry_hash(row.receipt))
    found.stored = found.record = stored = _stored(row)
    found.place = Place(stored.table, stored.seq, stored.prev)
    written = stored.opening if isinstance(stored, RevealRecord) else row.receipt.split(".")[1]
    if row.opening and may_open(viewer, row):
        found.record, written = opened(row), row.opening
    found.shown, found.payload = roll_shown(found.record), from_base64(written)
    return found


def opened(row: Row) -> Record:
    return read_opening(row.opening) if row.opening else _stored(row)


def _stored(row: Row) -> Record:
    record: Record = decoder(Record).decode(from_base64(row.receipt.split(".")[1]))
    return record
