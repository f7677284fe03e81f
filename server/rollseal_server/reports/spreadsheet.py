"""A ledger as the lines of a CSV file, in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable

from rollseal.display.breakdowns import Breakdown
from rollseal.ledger.cuts import Cut
from rollseal.ledger.records import Record, roll_shown
from rollseal.wording.text import printable

BOM = "\ufeff"
"""The byte order mark. Without it in front, Excel misreads every accented name."""

_COLUMNS = (
    *("seq", "time", "seat", "type", "visibility", "actor", "label"),
    *("parent", "kind", "total", "dice", "text", "cut", "cutter", "unrolled"),
)
HEADING = f"{BOM}{','.join(_COLUMNS)}\r\n"

_BEFORE_A_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+@-])')
"""In many countries, a spreadsheet starts a new cell at each semicolon, quoted or not."""
_NUMBER = re.compile(r"-?[0-9.]+(e[-+][0-9]+)?")


def line_of(record: Record, text: str, detail: Breakdown | None, cut: Cut | None) -> str:
    cells: dict[str, object] = {
        "seq": record.seq,
        "time": record.time,
        "seat": record.seat.name,
        "type": record.__struct_config__.tag,
        "visibility": getattr(record, "visibility", "public"),
        "total": detail.total if detail else None,
        "text": text,
    }
    if shown := roll_shown(record):
        cells |= {
            "actor": shown.actor,
            "label": shown.label,
            "parent": shown.parent,
            "kind": shown.roll.check.kind,
            # Only this entry's own step, so that each die stands in one row.
            "dice": " ".join(f"d{sides}:{face}" for sides, face in shown.roll.steps[-1].dice),
        }
    if cut:
        cutters = ", ".join(each.name for each in cut.cutters)
        cells |= {"cut": cut.state, "cutter": cutters, "unrolled": cut.unrolled}
    return line_from(map(cells.get, _COLUMNS))


def line_from(cells: Iterable[object]) -> str:
    return _line(map(_inert, cells))


def made_safe(line: str) -> str:
    """Make inert a line from a server that may be hostile. One from `line_of` is unchanged."""
    csv.field_size_limit(max(csv.field_size_limit(), len(line)))
    cells = next(csv.reader([printable(line.removesuffix("\r\n"))]), [])
    return _line(cell if _NUMBER.fullmatch(cell) else _inert(cell) for cell in cells)


def _line(cells: Iterable[object]) -> str:
    csv.writer(line := io.StringIO()).writerow(cells)
    return line.getvalue()


def _inert(cell: object) -> object:
    """A cell that a spreadsheet won't run, as it would any text that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    return _BEFORE_A_FORMULA.sub(r"\1'", printable(cell))  # That leaves no tab to split at.
