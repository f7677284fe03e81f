"""Tables that strangers start, on a server that lets them."""

from rollseal.errors import RefusedError
from rollseal.protocol.parts import Community
from rollseal.protocol.requests import StartTableRequest
from rollseal.wording.text import count
from rollseal_server.ledger import tables
from rollseal_server.ledger.batches import Batch
from rollseal_server.ledger.quotas import NEW_TABLES, over_limit
from rollseal_server.settings import Settings
from rollseal_server.stores.queries import Queries, Seated


def about(settings: Settings) -> Community | None:
    limits = settings.tables_per_address, settings.table_megabytes, settings.expire_after
    told = Community(settings.run_by or None, *(each or None for each in limits))
    return told if settings.community else None


def look_up(
    request: StartTableRequest, address: str, settings: Settings, store: Queries
) -> Seated | None:
    """The GM that a resent request has already seated, or None if `start` may go ahead."""
    if not settings.community:
        message = "Only the host starts tables on this server. Ask them for one."
        raise RefusedError(message, code="forbidden", reason="no_community")
    if holder := store.holder(request.token_hash):
        if (holder.table.name, holder.role) != (request.name, "gm"):
            raise tables.token_in_use()
        return holder
    tables.require_visible(request.name)
    if NEW_TABLES.is_used_up(settings.tables_per_address, store, address):
        most = count(settings.tables_per_address, "table")
        raise over_limit("address", f"Your network may start {most} a day. Try again tomorrow.")
    if NEW_TABLES.is_used_up(settings.tables_per_day, store):
        raise over_limit("day", "This server has started all the tables that it may in a day.")
    if 0 < settings.max_tables <= store.count_started():
        raise over_limit("tables", "This server has no room for another table.")
    return None


def start(request: StartTableRequest, address: str, settings: Settings, batch: Batch) -> Seated:
    store = batch.queries
    store.lock_quotas()
    if gm := look_up(request, address, settings, store):
        return gm
    table = tables.create_table(request.name, request.token_hash, batch).table
    store.set_lifetime(table.id, settings.expire_after)
    store.set_starter(table.id, address)
    NEW_TABLES.use(address, store)
    gm = store.holder(request.token_hash)  # Now with the date of its expiry.
    assert gm
    return gm
