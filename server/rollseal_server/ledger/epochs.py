"""Tickets last for one epoch, which ends at a cold start or a restore.

Nothing in a data folder can tell that all of it is an older copy, in which tickets whose secrets
are public are still unspent. So no ticket outlives the run that issued it.
"""

import secrets

from rollseal.errors import InputError
from rollseal.ledger.records import HOST, Event, NoticeRecord
from rollseal_server.keys import Keys
from rollseal_server.ledger.batches import Batch
from rollseal_server.settings import Settings
from rollseal_server.stores.queries import Queries

BEHIND = (
    "The ledger has lost entries that this server had acknowledged. Its disk is damaged, it was "
    "replaced by an older copy, or its database failed over. As after a restore, old tickets are "
    "void and each table has a notice. Revoke again any seat that was revoked lately."
)


def void_tickets(queries: Queries) -> None:
    # Random, and not a count: one backup may be restored twice.
    queries.set_meta("epoch", secrets.token_hex(16))
    queries.set_meta("copy", "")


def restore(queries: Queries, keys: Keys) -> None:
    void_tickets(queries)
    queries.forgive_lost_commits()
    tables = sorted(table.id for table in queries.tables())
    for table in tables:
        batch = Batch(queries, keys, [table])
        _notify(table, "restored", batch)
        batch.finish()


def account_for_void_tickets(table: str, batch: Batch) -> int | None:
    """The notice that tells a table that its tickets were voided, written now if there is none.

    To refuse a ticket without one would be a veto that leaves no trace. A table that was made in
    this epoch has no void tickets, and so no notice.
    """
    epoch, seq = batch.queries.latest_epoch(table)
    return seq if epoch == batch.ticket_key.epoch else _notify(table, "restarted", batch)


def _notify(table: str, event: Event, batch: Batch) -> int:
    stamp = batch.stamp(table, HOST)
    batch.append(NoticeRecord(**stamp, event=event, subject=None, role=None))
    batch.queries.set_latest_epoch(table, batch.ticket_key.epoch, stamp["seq"])
    return stamp["seq"]


def lost_ledger(settings: Settings) -> InputError:
    return InputError(
        f"The ledger is empty, but {settings.data} belongs to a server that had one. Put the "
        "ledger back from a backup, or give the right --database. To begin again with no tables "
        "and the same key, add --restored to this command, once."
    )
