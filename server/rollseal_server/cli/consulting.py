"""Ask a table what has become of an entry: a later choice may replace it, or a GM reveal it."""

from msgspec.structs import replace

import rollseal
from rollseal import BlockingClient, Entry, Fate, InputError
from rollseal.inputs.validation import validate
from rollseal.ledger.records import Seq
from rollseal_server.cli.sitting import visiting


def entry_at(table: BlockingClient, seq: int) -> Entry:
    if entry := next(table.history(validate(seq, Seq, "seq") - 1), None):
        return entry
    raise InputError(f"There is no entry {seq}: the table's ledger doesn't reach that far.")


def consult(invite: str, pasted: str, known: Fate) -> Fate:
    """The fate of a receipt or a proof, as its table tells it. `known` is what it shows by itself.

    Both hold without their server, so one that can't be asked adds a note, and is no failure.
    """
    note = "This invite is not for the receipt's table, so the ledger was not asked."
    try:
        with visiting(invite, timeout=10) as table:
            if table.table and table.table.id == known.record.table:
                return table.fate_of(pasted)
    except (rollseal.UnavailableError, rollseal.RefusedError) as error:
        note = f"The ledger could not be asked about later choices. {error}"
    if known.limits and known.superseded is not None:  # A proof has answered that.
        return known
    return replace(known, message=f"{known.message} {note}".lstrip())


def require_latest(fate: Fate) -> None:
    if latest := fate.superseded_by:
        seq = fate.record.seq
        raise InputError(f"Entry {seq} was continued. Its latest step is entry {latest}.")
