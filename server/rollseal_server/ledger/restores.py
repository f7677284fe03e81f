"""What is done about a ledger that has lost entries. Their tickets' secrets are public."""

import secrets

from rollseal.errors import InputError
from rollseal.ledger.records import HOST, NoticeRecord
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
        stamp = batch.stamp(table, HOST)
        batch.append(NoticeRecord(**stamp, event="restored", subject=None, role=None))
        batch.finish()


def lost_ledger(settings: Settings) -> InputError:
    return InputError(
        f"The ledger is empty, but {settings.data} belongs to a server that had one. Put the "
        "ledger back from a backup, or give the right --database. To begin again with no tables "
        "and the same key, add --restored to this command, once."
    )
