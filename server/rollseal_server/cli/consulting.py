"""Ask a table what has become of an entry: a later choice may replace it, or a GM reveal it."""

import rollseal
from rollseal import BlockingClient, Entry, Fate, InputError, Record
from rollseal.inputs.validation import validate
from rollseal.ledger.records import Seq
from rollseal_server.cli.sitting import visiting


def entry_at(table: BlockingClient, seq: int) -> Entry:
    if entry := next(table.history(validate(seq, Seq, "seq") - 1), None):
        return entry
    raise InputError(f"There is no entry {seq}: the table's ledger doesn't reach that far.")


def consult(invite: str, receipt: str, record: Record) -> Fate:
    """A receipt holds without its server, so one that can't be asked is news, and no failure."""
    try:
        with visiting(invite, timeout=10) as table:
            if table.table and table.table.id == record.table:
                return table.fate_of(receipt)
    except (rollseal.UnavailableError, rollseal.RefusedError) as error:
        return Fate(record, f"The ledger could not be asked about later choices. {error}")
    return Fate(record, "This invite is not for the receipt's table, so the ledger was not asked.")


def require_latest(fate: Fate) -> None:
    if latest := fate.superseded_by:
        seq = fate.record.seq
        raise InputError(f"Entry {seq} was continued. Its latest step is entry {latest}.")
