"""The requests that manage tables, seats and invites."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec import UNSET
from msgspec.structs import replace

from rollseal.errors import InputError
from rollseal.inputs.validation import Fault, show
from rollseal.ledger.encodings import digest
from rollseal.protocol import replies, requests
from rollseal.protocol.invites import new_token
from rollseal.protocol.parts import SeatName, SeatStatus, Table
from rollseal.protocol.replies import MAX_TABLES_LISTED, Reply
from rollseal.wording.text import listing
from rollseal_server.ledger import characters, tables, upkeep
from rollseal_server.ledger.batches import Batch
from rollseal_server.sockets.callers import Caller, forbidden, write
from rollseal_server.sockets.node import Node
from rollseal_server.sockets.presence import everywhere
from rollseal_server.stores.queries import Queries, Seated


async def give_token(
    node: Node, caller: Caller, request: requests.CreateSeatRequest | requests.InviteRequest
) -> Reply:
    token, token_hash = _token(request.token_hash)
    if isinstance(request, requests.InviteRequest):
        subject = await _managed_seat(node, caller, request.seat)
        table, work = subject.table, partial(tables.invite, caller.name, subject, token_hash)
    else:
        table = caller.gm().table
        work = partial(_create_seat, caller.gm(), request, token_hash)
    seated = await write(node, caller, table.id, work)
    return replies.SeatReply(request.id, seat_name(seated), seated.role, token)


async def revoke_seat(node: Node, caller: Caller, request: requests.RevokeSeatRequest) -> Reply:
    subject = await _managed_seat(node, caller, request.seat)
    await write(node, caller, subject.table.id, partial(tables.revoke, caller.name, subject))
    return replies.OkReply(request.id)


async def list_seats(node: Node, caller: Caller, request: requests.SeatsRequest) -> Reply:
    table = _table_meant(caller, request.table)
    here = node.presence.here(table)

    def read(store: Queries) -> list[SeatStatus]:
        present = everywhere(here, table, store)
        return [replace(seat, connected=seat.id in present) for seat in store.seats(table)]

    if not (seats := await caller.pace.read(node.store, read)):
        raise tables.no_such("table", table)
    return replies.SeatsReply(request.id, tuple(seats))


async def create_table(node: Node, caller: Caller, request: requests.CreateTableRequest) -> Reply:
    caller.host()
    token, token_hash = _token(request.token_hash)
    gm = await write(node, caller, None, partial(tables.create_table, request.name, token_hash))
    return replies.TableReply(request.id, gm.table, seat_name(gm), token)


async def rename_table(node: Node, caller: Caller, request: requests.RenameTableRequest) -> Reply:
    table = _managed_table(caller, request.table)
    changed = await _change_table(node, caller, table, {"name": request.name})
    return replies.RenamedReply(changed, request.id)


async def configure_table(
    node: Node, caller: Caller, request: requests.ConfigureTableRequest
) -> Reply:
    table = _managed_table(caller, request.table)
    systems = _offered(node, request.systems) if request.systems else request.systems
    settings = {"systems": systems, "dialect": request.dialect}
    given = {name: value for name, value in settings.items() if value is not UNSET}
    return replies.RenamedReply(await _change_table(node, caller, table, given), request.id)


async def list_tables(node: Node, caller: Caller, request: requests.TablesRequest) -> Reply:
    caller.host()
    page = partial(tables.listed, request.after, MAX_TABLES_LISTED)
    return replies.TablesReply(request.id, tuple(await caller.pace.read(node.store, page)))


async def delete_table(node: Node, caller: Caller, request: requests.DeleteTableRequest) -> Reply:
    table = _managed_table(caller, request.table)
    await write(node, caller, table, partial(tables.delete, table))
    await upkeep.erase(table, node.store)
    return replies.OkReply(request.id)


def seat_name(seated: Seated) -> SeatName:
    return SeatName(seated.seat.id, seated.seat.name)


def _create_seat(
    by: Seated, request: requests.CreateSeatRequest, token_hash: str, batch: Batch
) -> Seated:
    is_resent = batch.queries.holder(token_hash) is not None
    if request.succeeds and not is_resent:
        characters.require_vacated(by, request.succeeds, batch.queries)
    seated = tables.create_seat(by.seat, by.table, request.name, request.role, token_hash, batch)
    if request.succeeds and not is_resent:
        characters.hand_over(request.succeeds, seated, batch)
    return seated


async def _managed_seat(node: Node, caller: Caller, seat_id: str) -> Seated:
    own_table = caller.gm().table.id if caller.seated else None
    subject = await caller.pace.read(node.store, lambda store: store.seat(seat_id))
    if subject is None or own_table not in (None, subject.table.id):
        raise tables.no_such("seat", seat_id)
    return subject


async def _change_table(
    node: Node, caller: Caller, table: str, fields: Mapping[str, object]
) -> Table:
    return await write(node, caller, table, partial(tables.change, table, fields))


def _offered(node: Node, kinds: Sequence[str]) -> tuple[str, ...]:
    """Each of the kinds once, with "formula" for that of any dialect."""
    known = {each.kind: "formula" if each.dialect else each.kind for each in node.systems}
    for index, kind in enumerate(kinds):
        if kind not in known:
            options = listing(map(show, dict.fromkeys(known.values())), "or")
            fault = Fault(f"systems[{index}]", f"is {show(kind)}, but must be {options}")
            raise fault.refusal(InputError, f"This server has no game system {show(kind)}.")
    return tuple(dict.fromkeys(known[kind] for kind in kinds))


def _managed_table(caller: Caller, given: str | None) -> str:
    if caller.seated:
        caller.gm()
    return _table_meant(caller, given)


def _table_meant(caller: Caller, given: str | None) -> str:
    own = caller.seated.table.id if caller.seated else None
    if (table := given or own) is None:
        message = "table is missing. For the host, it must be the id of a table."
        raise InputError(message, reason="missing", field="table")
    if own not in (None, table):
        raise forbidden("a seat at that table")
    return table


def _token(given_hash: str | None) -> tuple[str | None, str]:
    """A new token and its hash, unless the client has made its own."""
    if given_hash:
        return None, given_hash
    return (token := new_token()), digest(token)
