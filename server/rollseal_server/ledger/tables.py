"""Tables, seats and tokens, each change as work for one of the ledger's transactions.

Every change to a seat leaves a notice, so that nobody is given one in secret. Where the client made
the token, a resent request finds it in place, and changes nothing.
"""

import secrets
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.json import decode
from msgspec.structs import asdict, replace

from rollseal.errors import InputError, RefusedError
from rollseal.inputs.validation import Fault, show
from rollseal.ledger.encodings import from_base64
from rollseal.ledger.records import HOST, Event, NoticeRecord, Seat, SeatRole
from rollseal.protocol.parts import SeatStatus, Table, TableStatus
from rollseal_server.ledger.batches import Batch
from rollseal_server.ledger.names import as_read, free_name, look_alike
from rollseal_server.stores.queries import Queries, Seated

_MAX_SEATS = 1000
"""The most seats at one table, which keeps their list within one frame."""
GM_INVITE_SALT = "gm invite"
"""Where the store keeps what the first GM's invite is derived from, beside the secret."""
FIRST_TABLE = "first table"
"""Where the store keeps that table's id, which is empty once it has been deleted."""


class _Timed(Struct):
    time: str


def create_table(name: str, token_hash: str, batch: Batch) -> Seated:
    require_visible(name)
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
        require_visible(table.name)
    batch.queries.update_table(table)
    batch.changed.add(table.id)
    return table


def create_seat(
    by: Seat, table: Table, name: str, role: SeatRole, token_hash: str, batch: Batch
) -> Seated:
    require_visible(name)
    if holder := _holder(token_hash, batch):
        held = holder.table.id, holder.seat.name, holder.role
        return _resent(holder, held == (table.id, name, role))
    batch.require_room(table.id)
    require_free_seat(name, batch.queries.seats(table.id))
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
    if seated.role != "gm":
        return
    if (first := first_gm(batch.queries)) and first.seat == seated.seat:
        batch.queries.set_meta(GM_INVITE_SALT, secrets.token_hex(16))
    # No notice may be in a revoked seat's name.
    if (link := batch.queries.join_settings(seated.table.id)) and link.opener == seated.seat.id:
        batch.queries.set_join_settings(seated.table.id, link._replace(mode="ask", opener=None))


def delete(table: str, batch: Batch) -> None:
    if batch.queries.table(table) is None:
        raise no_such("table", table)
    if batch.queries.meta().get(FIRST_TABLE) == table:
        batch.queries.set_meta(FIRST_TABLE, "")
    batch.queries.delete_table(table)
    batch.deleted.add(table)
    batch.changed.add(table)


def expire(table: str, batch: Batch) -> None:
    # An entry that is earlier in this very batch has not moved the date yet.
    is_used = any(entry.row.table == table for entry in batch.entries)
    if not is_used and table in batch.queries.expired():
        delete(table, batch)


def set_lifetimes(days: int, store: Queries) -> None:
    """Set how long unused tables last, from today, so that none goes before it shows its date."""
    store.lock(changed := [table for table, old in store.lifetimes().items() if old != days])
    for table in changed:
        store.set_lifetime(table, days)


def listed(after: str | None, limit: int, store: Queries) -> list[TableStatus]:
    page = {table.id: table for table in store.tables(after, limit)}
    sizes, latest = store.sizes(page), store.latest(page)
    return [
        TableStatus(**asdict(table), size=sizes[table.id], last_used=_time_of(latest[table.id][1]))
        for table in page.values()
        if table.id in latest
    ]


def first_gm(store: Queries) -> Seated | None:
    """The GM that the server's first table was made with, unless that has been deleted."""
    seats = store.seats(store.meta().get(FIRST_TABLE, ""))
    return store.seat(seats[0].id) if seats else None


def require_free_seat(name: str, seats: Sequence[SeatStatus]) -> None:
    """Refuse unless a table with these seats can have one more, of this name."""
    require_visible(name)
    if len(seats) >= _MAX_SEATS:
        message = f"This table has {len(seats):,} seats, which is the limit."
        raise InputError(message, reason="too_many_seats")
    if look_alike(name, HOST.name):
        raise name_refusal(f"The name {show(name)} is kept for the host.", name, seats, "reserved")
    if twin := next((seat for seat in seats if look_alike(seat.name, name)), None):
        doubt = "" if twin.name == name else ", which could be taken for that"
        fault = f"This table already has a seat named {show(twin.name)}{doubt}."
        raise name_refusal(fault, name, seats, otherwise=" That seat can be given a new invite.")


def name_refusal(
    fault: str, name: str, seats: Sequence[SeatStatus], reason: str = "taken", otherwise: str = ""
) -> InputError:
    free = free_name(name, [seat.name for seat in seats])
    advice = f"Pick another name, such as {show(free)}." if free else "Pick another name."
    return InputError(f"{fault} {advice}{otherwise}", reason=reason, field="name", suggestion=free)


def token_in_use() -> InputError:
    words = "is already in use. It must be the SHA-256 of a new token"
    return Fault("token_hash", words, "taken").refusal(InputError)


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
        raise token_in_use()
    return holder


def _time_of(receipt: str) -> str:
    return decode(from_base64(receipt.split(".")[1]), type=_Timed).time


def require_visible(name: str) -> None:
    if not as_read(name):
        message = "A name must have something other than spaces in it."
        raise InputError(message, reason="missing", field="name")
