"""What each request does, and who may make it."""

import secrets
from functools import partial

from msgspec.structs import replace

from rollseal import protocol
from rollseal.engine.checks import admit, read_check
from rollseal.engine.display import lay_out
from rollseal.errors import InputError, VerificationError
from rollseal.ledger.encodings import digest
from rollseal.ledger.receipts import examine
from rollseal.pasting import unwrap
from rollseal.protocol import MAX_FRAME_OUT, MAX_TABLES_LISTED, Reply, Request
from rollseal.protocol.parts import SeatName, SeatStatus, Table
from rollseal.rolling import interpretation_by
from rollseal_server.ledger import declarations, rolls, tables
from rollseal_server.ledger.stories import story
from rollseal_server.ledger.views import receipt_for, view
from rollseal_server.sockets import calling, reporting, rolling
from rollseal_server.sockets.callers import Caller, forbidden, write
from rollseal_server.sockets.node import Node
from rollseal_server.sockets.presence import everywhere
from rollseal_server.stores.queries import Queries, Seated


async def answer(node: Node, caller: Caller, request: Request) -> Reply | bytes:
    match request:
        case protocol.RollRequest() | protocol.ChooseRequest():
            return await rolling.spend(node, caller, request)
        case protocol.DeclareRequest():
            return await rolling.declare(node, caller, request)
        case protocol.CutRequest():
            who = caller.seat()
            cut = partial(declarations.cut, who, request.seq, request.value)
            await write(node, caller, who.table.id, cut)
            return protocol.OkReply(request.id)
        case protocol.CallRequest():
            return await calling.call(node, caller, request)
        case protocol.CloseRequest():
            return await calling.close(node, caller, request)
        case protocol.CallsRequest():
            return await calling.open_calls(node, caller, request)
        case protocol.TicketsRequest():
            issued = await caller.pace.do(tickets, node, caller.seat(), request.count)
            return protocol.TicketsReply(request.id, issued)
        case protocol.HistoryRequest():
            return await caller.pace.read(node.store, partial(_history, caller.seat(), request))
        case protocol.StoryRequest():
            who = caller.seat()
            rows = await caller.pace.read(
                node.store, partial(story, who, who.table.id, request.seq)
            )
            return protocol.StoryReply(request.id, tuple(row.seq for row in rows))
        case protocol.ReportRequest():
            return await reporting.for_seat(
                caller.seat(), request, caller.pace, node.store, node.odds
            )
        case protocol.RevealRequest():
            who = caller.gm()
            work = partial(rolls.reveal, who, request.seq)
            entry = await write(node, caller, who.table.id, work)
            return protocol.EntryReply(*await caller.pace.do(view, who, entry), id=request.id)
        case protocol.VerifyRequest():
            caller.seat()
            return await caller.pace.do(_verdict, node, request)
        case protocol.OddsRequest():
            return await node.odds.answer(caller.seat().seat.id, request)
        case protocol.InterpretRequest():
            caller.seat()
            return await caller.pace.do(_interpretation, request)
        case protocol.RevisionRequest():
            caller.seat()
            system = await caller.pace.do(lambda: admit(read_check(request.check)))
            return protocol.RevisionReply(request.id, system.rev)
        case protocol.CreateSeatRequest() | protocol.InviteRequest():
            return await _give_token(node, caller, request)
        case protocol.RevokeSeatRequest():
            subject = await _managed_seat(node, caller, request.seat)
            revoke = partial(tables.revoke, caller.name, subject)
            await write(node, caller, subject.table.id, revoke)
            return protocol.OkReply(request.id)
        case protocol.SeatsRequest():
            return await _seats(node, caller, request)
        case protocol.CreateTableRequest():
            caller.host()
            token, token_hash = _token(request.token_hash)
            gm = await write(
                node, caller, None, partial(tables.create_table, request.name, token_hash)
            )
            return protocol.TableReply(request.id, gm.table, seat_name(gm), token)
        case protocol.RenameTableRequest():
            return await _rename(node, caller, request)
        case protocol.TablesRequest():
            caller.host()
            page = await caller.pace.read(
                node.store, lambda store: store.tables(request.after, MAX_TABLES_LISTED)
            )
            return protocol.TablesReply(request.id, tuple(page))
        case _:
            raise InputError('type is "hello", but that is only for the first request.')


def tickets(node: Node, who: Seated, count: int) -> tuple[str, ...]:
    return tuple(node.writer.ticket_key.issue(who.table.id, who.seat.id) for _ in range(count))


def seat_name(seated: Seated) -> SeatName:
    return SeatName(seated.seat.id, seated.seat.name)


def _history(who: Seated, request: protocol.HistoryRequest, store: Queries) -> Reply:
    receipts, room = [], MAX_FRAME_OUT - 4096
    for row in store.entries(who.table.id, request.after, request.limit):
        receipt = receipt_for(who, row)
        if (room := room - len(receipt) - 3) < 0:
            break
        receipts.append(receipt)
    # The head is read second, so that it is never behind the receipts.
    head = store.heads([who.table.id])[who.table.id]
    return protocol.HistoryReply(request.id, tuple(receipts), head)


def _interpretation(request: protocol.InterpretRequest) -> Reply:
    check = read_check(request.check)
    found = interpretation_by(admit(check), check)
    return protocol.InterpretationReply(request.id, found.meaning, found.warnings)


def _verdict(node: Node, request: protocol.VerifyRequest) -> Reply:
    try:
        found = examine(unwrap(request.receipt), node.keys.public)
    except VerificationError as fault:
        return protocol.VerdictReply(request.id, False, fault.code, None, str(fault), None)
    shown = lay_out(found.shown.roll) if found.shown else None
    if gap := found.unsupported:
        return protocol.VerdictReply(request.id, False, gap.code, None, str(gap), shown)
    return protocol.VerdictReply(request.id, True, None, found.record, str(found.record), shown)


async def _give_token(
    node: Node, caller: Caller, request: protocol.CreateSeatRequest | protocol.InviteRequest
) -> Reply:
    token, token_hash = _token(request.token_hash)
    if isinstance(request, protocol.InviteRequest):
        subject = await _managed_seat(node, caller, request.seat)
        table, work = subject.table, partial(tables.invite, caller.name, subject, token_hash)
    else:
        table = caller.gm().table
        work = partial(
            tables.create_seat, caller.name, table, request.name, request.role, token_hash
        )
    seated = await write(node, caller, table.id, work)
    return protocol.SeatReply(request.id, seat_name(seated), seated.role, token)


async def _managed_seat(node: Node, caller: Caller, seat_id: str) -> Seated:
    own_table = caller.gm().table.id if caller.seated else None
    subject = await caller.pace.read(node.store, lambda store: store.seat(seat_id))
    if subject is None or own_table not in (None, subject.table.id):
        raise tables.no_such("seat", seat_id)
    return subject


def _table_meant(caller: Caller, given: str | None) -> str:
    own = caller.seated.table.id if caller.seated else None
    if (table := given or own) is None:
        raise InputError("table is missing. For the host, it must be the id of a table.")
    if own not in (None, table):
        raise forbidden("a seat at that table")
    return table


async def _rename(node: Node, caller: Caller, request: protocol.RenameTableRequest) -> Reply:
    if caller.seated:
        caller.gm()
    table = Table(_table_meant(caller, request.table), request.name)
    await write(node, caller, table.id, partial(tables.rename, table))
    node.rooms.refresh(table.id)
    return protocol.RenamedReply(table, request.id)


async def _seats(node: Node, caller: Caller, request: protocol.SeatsRequest) -> Reply:
    table = _table_meant(caller, request.table)
    here = node.presence.here(table)

    def read(store: Queries) -> list[SeatStatus]:
        present = everywhere(here, table, store)
        return [replace(seat, connected=seat.id in present) for seat in store.seats(table)]

    if not (seats := await caller.pace.read(node.store, read)):
        raise tables.no_such("table", table)
    return protocol.SeatsReply(request.id, tuple(seats))


def _token(given_hash: str | None) -> tuple[str | None, str]:
    """A new token and its hash, unless the client has made its own."""
    if given_hash:
        return None, given_hash
    return (token := secrets.token_urlsafe(24)), digest(token)
