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
from rollseal_server.stores.queries import Queries

NAME = "Table 1"


def gm_token(keys: Keys, store: Queries) -> str:
    return keys.gm_token(store.meta().get(tables.GM_INVITE_SALT, ""))


def create(keys: Keys, store: Queries) -> None:
    batch = Batch(store, keys, ())
    tables.create_table(NAME, digest(gm_token(keys, store)), batch)
    batch.finish()


def table_of(token_hash: str, keys: Keys, store: Queries) -> str | None:
    """The first table's id, if this is the hash of its GM's derived token."""
    is_derived = hmac.compare_digest(token_hash, digest(gm_token(keys, store)))
    return tables.first_gm(store).table.id if is_derived else None


def invite_gm(token_hash: str, keys: Keys, batch: Batch) -> None:
    if table_of(token_hash, keys, batch.queries):  # It may have been revoked a moment ago.
        tables.invite(HOST, tables.first_gm(batch.queries), token_hash, batch)
