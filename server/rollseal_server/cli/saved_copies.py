"""Write a saved copy: the blank page, then the table's entries, as the table page does."""

from collections.abc import Callable, Iterator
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


async def contents_of(
    table: rollseal.Client, *, opened: bool, advance: Callable[[], None]
) -> tuple[list[str], object]:
    """Read a table's receipts, and the seats, systems and layouts that a copy keeps with them."""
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
    return receipts, saved


def copy_of(receipts: list[str], saved: object) -> Iterator[str]:
    yield from blank_copy().splitlines(keepends=True)
    yield '<script type="application/json" id="saved">\n'
    yield msgspec.json.encode(saved).decode().replace("<", r"\u003c") + "\n"
    for line in (COPY_END, COPY_BEGIN, *receipts, COPY_END):
        yield f"{line}\n"
