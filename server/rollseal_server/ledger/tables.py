"""Tables, seats and tokens, each change as work for one of the ledger's transactions.

Every change to a seat leaves a notice, so that nobody is given one in secret. Where the client made
the token, a resent request finds it in place, and changes nothing.
"""

import secrets
from collections.abc import Mapping

from msgspec.structs import replace

from rollseal.errors import InputError, RefusedError
from rollseal.inputs.validation import Fault, show
from rollseal.ledger.records import HOST, Event, NoticeRecord, Seat, SeatRole
from rollseal.protocol.parts import Table
from rollseal_server.ledger.batches import Batch
from rollseal_server.ledger.names import as_read, look_alike
from rollseal_server.ledger.views import opened
from rollseal_server.stores.queries import Queries, Seated

MAX_SEATS = 1000
"""The most seats at one table, which keeps their list within one frame."""
GM_INVITE_SALT = "gm invite"
"""Where the store keeps what the first GM's invite is derived from, beside the secret."""


def create_table(name: str, token_hash: str, batch: Batch) -> Seated:
    _require_visible(name)
    if holder := _holder(token_hash, batch):
        return _resent(holder, holder.table.name == name and holder.role == "gm")
    table = Table(secrets.token_hex(8), name)
    batch.queries.add_table(table.id, name, batch.ticket_key.epoch)
    return create_seat(HOST, table, "GM", "gm", token_hash, batch)


def change(table_id: str, fields: Mapping[str, object], batch: Batch) -> Table:
    """Set some of a table's fields. This leaves no notice, since no record depends on them."""
    if (before := batch.queries.table(table_id)) is None:
        raise no_such("table", table_id)
    table = replace(before, **fields)
    if "name" in fields:
        _require_visible(table.name)
    batch.queries.update_table(table)
    batch.changed.add(table.id)
    return table


def create_seat(
    by: Seat, table: Table, name: str, role: SeatRole, token_hash: str, batch: Batch
) -> Seated:
    _require_visible(name)
    if holder := _holder(token_hash, batch):
        held = holder.table.id, holder.seat.name, holder.role
        return _resent(holder, held == (table.id, name, role))
    batch.require_room(table.id)
    if look_alike(name, HOST.name):
        message = f"The name {show(name)} is kept for the host. Pick another."
        raise InputError(message, reason="reserved", field="name")
    seats = batch.queries.seats(table.id)
    if twin := next((seat for seat in seats if look_alike(seat.name, name)), None):
        raise InputError(
            f"This table already has a seat named {show(twin.name)}"
            f"{'' if twin.name == name else ', which could be taken for that'}. "
            "Pick another name, or make a new invite for that seat.",
            reason="taken",
            field="name",
        )
    if len(seats) >= MAX_SEATS:
        message = f"This table has {len(seats):,} seats, which is the limit."
        raise InputError(message, reason="too_many_seats")
    seated = Seated(table, Seat(secrets.token_hex(8), name), role)
    seq = _notify(by, "seat-created", seated, batch)
    batch.queries.insert("seats", [(seated.seat.id, table.id, seq, name, role)])
    batch.queries.insert("tokens", [(token_hash, seated.seat.id)])
    return seated


def invite(by: Seat, seated: Seated, token_hash: str, batch: Batch) -> Seated:
    if holder := _holder(token_hash, batch):
        return _resent(holder, holder.seat == seated.seat)
    if by != HOST:  # Someone must be able to get in, to export a table that is full.
        batch.require_room(seated.table.id)
    batch.queries.insert("tokens", [(token_hash, seated.seat.id)])
    _notify(by, "seat-invited", seated, batch)
    return seated


def revoke(by: Seat, seated: Seated, batch: Batch) -> None:
    if voided := batch.queries.void_tokens(seated.seat.id):
        batch.revoked.update(voided)
        _notify(by, "seat-revoked", seated, batch)
    if seated.role == "gm" and seated.seat == first_gm(batch.queries).seat:
        batch.queries.set_meta(GM_INVITE_SALT, secrets.token_hex(16))


def first_gm(store: Queries) -> Seated:
    """The GM that the server's oldest table was made with."""
    oldest = min(store.first_entries(), key=lambda row: opened(row).time)
    seated = store.seat(store.seats(oldest.table)[0].id)
    assert seated
    return seated


def seat_at(table: str, seat_id: str, batch: Batch) -> Seat:
    if (seated := batch.queries.seat(seat_id)) is None or seated.table.id != table:
        raise no_such("seat", seat_id)
    return seated.seat


def no_such(field: str, value: str) -> RefusedError:
    message = (
        f"{field} is {show(value)}, but must be the id of one of the {field}s that you can list."
    )
    return RefusedError(message, code="not_found", plain=f"There is no such {field}.", field=field)


def _notify(by: Seat, event: Event, seated: Seated, batch: Batch) -> int:
    stamp = batch.stamp(seated.table.id, by)
    batch.append(NoticeRecord(**stamp, event=event, subject=seated.seat, role=seated.role))
    return stamp["seq"]


def _holder(token_hash: str, batch: Batch) -> Seated | None:
    if batch.queries.was_revoked(token_hash):
        words = "is of a token that was revoked. It must be of a new one"
        raise Fault("token_hash", words, "taken").refusal(InputError)
    return batch.queries.holder(token_hash)


def _resent(holder: Seated, same_request: bool) -> Seated:
    if not same_request:
        words = "is already in use. It must be the SHA-256 of a new token"
        raise Fault("token_hash", words, "taken").refusal(InputError)
    return holder


def _require_visible(name: str) -> None:
    if not as_read(name):
        message = "A name must have something other than spaces in it."
        raise InputError(message, reason="missing", field="name")
