"""Write a saved copy: the blank page, then the table's entries, as the table page does."""

from collections.abc import Callable
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

import rollseal
from rollseal.display.breakdowns import Breakdown
from rollseal.engine.display import lay_out
from rollseal.engine.manifest import manifest_of
from rollseal.engine.registry import installed
from rollseal.ledger.signatures import without_opening
from rollseal_server.cli.ledger_files import COPY_BEGIN, COPY_END
from rollseal_server.http.copies import blank_copy

_DATA_BEGIN = '<script type="application/json" id="saved">'


async def write_copy(
    table: rollseal.Client,
    write: Callable[[str], object],
    *,
    opened: bool,
    advance: Callable[[], None],
) -> int:
    """Write the copy a line at a time, and return how many entries it has."""
    receipts: list[str] = []
    layouts: list[Breakdown | str | None] = []
    async for entry in table.history():
        is_hidden = "~" in entry.receipt and not opened
        receipts.append(without_opening(entry.receipt) if is_hidden else entry.receipt)
        layouts.append(None if is_hidden else lay_out(entry.roll) if entry.roll else str(entry))
        advance()
    saved = {
        "key": table.key,
        "table": table.table,
        "savedBy": table.seat and table.seat.name,
        "savedAt": datetime.now(UTC),
        "seats": [replace(seat, connected=False) for seat in await table.seats()],
        "systems": [manifest_of(latest) for latest, *_ in installed().values()],
        "layouts": layouts,
    }
    for line in blank_copy().splitlines(keepends=True):
        write(line)
    data = msgspec.json.encode(saved).decode().replace("<", r"\u003c")
    for line in (_DATA_BEGIN, data, COPY_END, COPY_BEGIN, *receipts, COPY_END):
        write(f"{line}\n")
    return len(receipts)
