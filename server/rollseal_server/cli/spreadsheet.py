"""A ledger as rows for a spreadsheet."""

import re

from rollseal import VerificationError
from rollseal.engine.display import lay_out
from rollseal.ledger.fold import Ledger
from rollseal.ledger.receipts import Examined, examine
from rollseal.wording.text import printable

COLUMNS = (
    *("seq", "time", "seat", "type", "visibility", "actor", "label"),
    *("parent", "kind", "total", "dice", "text", "cut", "cutter", "unrolled"),
)

_BEFORE_A_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+@-])')
"""In many countries, a spreadsheet starts a new cell at each semicolon, quoted or not."""


class Spreadsheet:
    """It must be given every receipt, in order."""

    def __init__(self, key: str) -> None:
        self._key, self._ledger = bytes.fromhex(key), Ledger()

    def row(self, receipt: str) -> list[object]:
        try:
            cells = self._cells(examine(receipt, self._key))
        except VerificationError as fault:
            cells = {"seq": fault.seq, "type": fault.code, "text": str(fault)}
        return [_inert(cells.get(column)) for column in COLUMNS]

    def _cells(self, found: Examined) -> dict[str, object]:
        if found.place:
            self._ledger.add(found, found.place)
        record = found.readable()
        cells: dict[str, object] = {
            "seq": record.seq,
            "time": record.time,
            "seat": record.seat.name,
            "type": record.__struct_config__.tag,
            "visibility": getattr(record, "visibility", "public"),
            "text": str(record),
        }
        if shown := found.shown:
            cells |= {
                "actor": shown.actor,
                "label": shown.label,
                "parent": shown.parent,
                "kind": shown.roll.check.kind,
                "total": lay_out(shown.roll).total,
                # Only this entry's own step, so that each die stands in one row.
                "dice": " ".join(f"d{sides}:{face}" for sides, face in shown.roll.steps[-1].dice),
            }
        if cut := self._ledger.cut_of(found):
            cutters = ", ".join(each.name for each in cut.cutters)
            cells |= {"cut": cut.state, "cutter": cutters, "unrolled": cut.unrolled}
        return cells


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    return _BEFORE_A_FORMULA.sub(r"\1'", printable(cell))  # That leaves no tab to split at.
