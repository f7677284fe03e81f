"""The table that a new server makes, and the invite for its GM that can be shown at any time.

That invite's token is derived from the server's secret, so the store holds only its hash, like any
other's. Where the store lacks it, as after a revocation, its first use is an invite by the host.
"""

import hmac

from rollseal.ledger.encodings import digest
from rollseal.ledger.records import HOST
from rollseal_server.keys import Keys
from rollseal_server.ledger import tables
from rollseal_server.ledger.batches import Batch
from rollseal_server.ledger.views import opened
from rollseal_server.stores.queries import Queries, Seated

NAME = "Table 1"


def gm_token(keys: Keys, store: Queries) -> str | None:
    """The GM's token, or None once the table is deleted. The next table may be a stranger's."""
    meta = store.meta()
    is_deleted = meta.get(tables.FIRST_TABLE) == ""
    return None if is_deleted else keys.gm_token(meta.get(tables.GM_INVITE_SALT, ""))


def set_up(keys: Keys, store: Queries) -> bool:
    """Note which table is the first, once. True if it had to be made."""
    if tables.FIRST_TABLE in store.meta():
        return False
    if oldest := min(store.first_entries(), key=lambda row: opened(row).time, default=None):
        store.set_meta(tables.FIRST_TABLE, oldest.table)
        return False
    batch = Batch(store, keys, ())
    gm = tables.create_table(NAME, digest(keys.gm_token("")), batch)
    batch.finish()
    store.set_meta(tables.FIRST_TABLE, gm.table.id)
    return True


def gm_of(token_hash: str, keys: Keys, store: Queries) -> Seated | None:
    """The first table's GM, if this is the hash of their derived token."""
    token = gm_token(keys, store)
    is_derived = token and hmac.compare_digest(token_hash, digest(token))
    return tables.first_gm(store) if is_derived else None


def invite_gm(token_hash: str, keys: Keys, batch: Batch) -> None:
    if gm := gm_of(token_hash, keys, batch.queries):  # It may have been revoked a moment ago.
        tables.invite(HOST, gm, token_hash, batch)
