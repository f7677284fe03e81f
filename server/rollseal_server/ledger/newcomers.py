"""A table's join link, and the newcomers who ask for a seat by it.

The link's code is the table's id and a tag that is derived from the server's secret. So a GM can be
shown it at any time, and the database alone doesn't give it away.
"""

import hmac
import secrets
import time
from datetime import UTC, datetime
from typing import NamedTuple

from rollseal.errors import RefusedError
from rollseal.inputs.validation import show
from rollseal.ledger.records import Seat
from rollseal.protocol.invites import digits_of
from rollseal.protocol.parts import JoinMode, JoinState, Newcomer, Table
from rollseal.protocol.requests import JoinLinkRequest, JoinRequest
from rollseal_server.keys import Keys
from rollseal_server.ledger import tables
from rollseal_server.ledger.batches import Batch
from rollseal_server.ledger.names import look_alike
from rollseal_server.ledger.quotas import DAY, JOINS, over_limit
from rollseal_server.stores.queries import JoinSettings, NewcomerRow, Queries, Seated, table_deleted

MAX_WAITING = 50
_JOINS_PER_ADDRESS = 30
_WAIT_SECONDS = 14 * DAY
_TAG_DIGITS = 32


class RequestStatus(NamedTuple):
    """How a newcomer's request stands."""

    table: str
    state: JoinState
    expires: str | None = None


def table_of(code: str) -> str:
    return code[:-_TAG_DIGITS]


def lapsed_before() -> float:
    return time.time() - _WAIT_SECONDS


# What GMs do.


def link_of(table: str, keys: Keys, store: Queries) -> tuple[str | None, JoinMode]:
    """The link's code, unless it is off, and its mode."""
    if (link := store.join_settings(table)) is None:
        raise table_deleted()
    return None if link.mode == "off" else table + keys.join_tag(table, link.salt), link.mode


def change_link(gm: Seated, request: JoinLinkRequest, batch: Batch) -> None:
    store, table = batch.queries, gm.table.id
    link = store.join_settings(table)
    assert link
    if request.replace:
        link = link._replace(salt=secrets.token_hex(16))
        store.drop_newcomers("table_id", table)
    if mode := request.mode:
        link = link._replace(mode=mode, opener=gm.seat.id if mode == "open" else None)
    store.set_join_settings(table, link)
    batch.changed.add(table)


def waiting(table: str, store: Queries) -> tuple[Newcomer, ...]:
    return tuple(
        Newcomer(row.id, row.name, digits_of(row.token_hash), _time(row.asked_at), _expiry(row))
        for row in store.waiting(table, lapsed_before())
    )


def admit(gm: Seated, newcomer: str, batch: Batch) -> Seated:
    row = _undecided(gm, newcomer, "admitted", batch.queries)
    return _seat(gm.seat, gm.table, row.name, row.token_hash, batch)


def turn_away(gm: Seated, newcomer: str, batch: Batch) -> None:
    row = _undecided(gm, newcomer, "turned_away", batch.queries)
    batch.queries.set_newcomer_state(row.id, "turned_away")
    batch.changed.add(row.table)


def _undecided(gm: Seated, newcomer: str, decision: str, store: Queries) -> NewcomerRow:
    """A newcomer who waits, or for whom this is the same decision sent again."""
    row = store.newcomer("id", newcomer, lapsed_before())
    if row is None or row.table != gm.table.id or row.state not in ("waiting", decision):
        message = "That newcomer is not waiting. Their request has been answered, or has expired."
        raise RefusedError(message, code="not_found", field="newcomer")
    return row


# What newcomers do.


def preview(code: str, keys: Keys, store: Queries) -> tuple[str, JoinMode]:
    """The name of a link's table, and the link's mode."""
    table, link = _table_and_link(code, keys, store)
    if link.mode == "off":
        raise _turned_off()
    return table.name, link.mode


def look_up(request: JoinRequest, address: str, keys: Keys, store: Queries) -> RequestStatus | None:
    """How a request stands, or None if `join` has work to do. Refusals come from here."""
    # Whoever was admitted finds that out even if the link has since been replaced.
    if holder := store.holder(request.token_hash):
        if (holder.table.id, holder.seat.name) != (table_of(request.code), request.name):
            raise tables.token_in_use()
        return RequestStatus(holder.table.name, "admitted")
    table, link = _table_and_link(request.code, keys, store)
    if store.was_revoked(request.token_hash):
        message = "Your seat at this table has been revoked. Ask the GM for a new invite."
        raise RefusedError(message, code="unauthorized", reason="revoked")
    row = store.newcomer("token_hash", request.token_hash, lapsed_before())
    if row and (row.table, row.name) != (table.id, request.name):
        raise tables.token_in_use()
    if row and row.state == "turned_away":
        raise RefusedError("The GM has turned you away.", code="forbidden", reason="turned_away")
    if not row and link.mode == "off":
        raise _turned_off()
    tables.require_free_seat(request.name, store.seats(table.id))
    if row:
        return None if link.mode == "open" else RequestStatus(table.name, "waiting", _expiry(row))
    if JOINS.is_used_up(_JOINS_PER_ADDRESS, store, address):
        message = f"Your network may ask for {_JOINS_PER_ADDRESS} seats an hour. Try again later."
        raise over_limit("address", message)
    if link.mode == "ask":
        _require_place_in_queue(request, table, store)
    return None


def join(request: JoinRequest, address: str, keys: Keys, batch: Batch) -> RequestStatus:
    store = batch.queries
    store.lock_quotas()
    if status := look_up(request, address, keys, store):
        return status
    table, link = _table_and_link(request.code, keys, store)
    batch.require_room(table.id)
    JOINS.use(address, store)
    for earlier in store.waiting(table.id, lapsed_before()):
        if earlier.token_hash == request.replaces:
            store.drop_newcomers("id", earlier.id)
    if opener := link.opener and store.seat(link.opener):
        _seat(opener.seat, table, request.name, request.token_hash, batch)
        return RequestStatus(table.name, "admitted")
    row = NewcomerRow(
        secrets.token_hex(8), table.id, request.token_hash, request.name, "waiting", time.time()
    )
    store.drop_newcomers("token_hash", row.token_hash)  # An earlier request may have expired.
    store.insert("newcomers", [row])
    batch.changed.add(table.id)
    return RequestStatus(table.name, "waiting", _expiry(row))


def _require_place_in_queue(request: JoinRequest, table: Table, store: Queries) -> None:
    queue = store.waiting(table.id, lapsed_before())
    if len(queue) >= MAX_WAITING:
        message = f"{MAX_WAITING} people are waiting for this table's GM, which is the limit."
        raise over_limit("waiting", message)
    # Whoever reads Cleo's digits in a chat could try tokens until one has them too.
    digits = digits_of(request.token_hash)
    if any(digits_of(e.token_hash) == digits and look_alike(e.name, request.name) for e in queue):
        fault = f"Someone named {show(request.name)} is already waiting, with the same digits."
        raise tables.name_refusal(fault, request.name, store.seats(table.id))


def _seat(by: Seat, table: Table, name: str, token_hash: str, batch: Batch) -> Seated:
    seated = tables.create_seat(by, table, name, "player", token_hash, batch)
    for row in batch.queries.waiting(table.id, lapsed_before()):
        if row.token_hash == token_hash:
            batch.queries.set_newcomer_state(row.id, "admitted")
        elif look_alike(row.name, name):  # When they next ask, they are offered a free name.
            batch.queries.drop_newcomers("id", row.id)
    batch.changed.add(table.id)
    return seated


def _table_and_link(code: str, keys: Keys, store: Queries) -> tuple[Table, JoinSettings]:
    table_id, tag = table_of(code), code[-_TAG_DIGITS:].encode()
    link, table = store.join_settings(table_id), store.table(table_id)
    if link and table and hmac.compare_digest(tag, keys.join_tag(table_id, link.salt).encode()):
        return table, link
    if store.deleted([table_id]):
        raise table_deleted()
    message = "This join link is unknown or has been replaced. Ask the GM for the new one."
    raise RefusedError(message, code="unauthorized", reason="unknown")


def _turned_off() -> RefusedError:
    return RefusedError("The GM has turned this join link off.", code="forbidden", reason="off")


def _expiry(row: NewcomerRow) -> str:
    return _time(row.asked_at + _WAIT_SECONDS)


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
