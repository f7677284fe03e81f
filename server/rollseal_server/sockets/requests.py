"""What each request does, and who may make it."""

from functools import partial

from msgspec import to_builtins
from msgspec.structs import replace

from rollseal.engine.checks import read_check
from rollseal.engine.display import lay_out
from rollseal.errors import InputError, RefusedError, VerificationError
from rollseal.inputs.pasting import unwrap
from rollseal.ledger.receipts import examine
from rollseal.local import interpretation_of
from rollseal.macros import read_macro
from rollseal.protocol import replies, requests
from rollseal.protocol.parts import AskedRoll
from rollseal.protocol.replies import Reply
from rollseal.protocol.requests import Request
from rollseal_server.ledger import characters, declarations, rolls, summaries
from rollseal_server.ledger.related_entries import story
from rollseal_server.ledger.views import view
from rollseal_server.sockets import (
    call_requests,
    history,
    join_requests,
    reporting,
    roll_requests,
    seat_requests,
)
from rollseal_server.sockets.callers import Caller, write
from rollseal_server.sockets.connections import Connection
from rollseal_server.sockets.node import Node
from rollseal_server.stores.queries import Seated


async def reply_to(node: Node, caller: Caller, request: Request) -> Reply | bytes:
    match request:
        case requests.RollRequest() | requests.ChooseRequest():
            return await roll_requests.spend(node, caller, request)
        case requests.DeclareRequest():
            return await roll_requests.declare(node, caller, request)
        case requests.CutRequest():
            who = caller.seat()
            cut = partial(declarations.cut, who, request.seq, request.value)
            await write(node, caller, who.table.id, cut)
            return replies.OkReply(request.id)
        case requests.CallRequest():
            return await call_requests.call(node, caller, request)
        case requests.CloseRequest():
            return await call_requests.close(node, caller, request)
        case requests.CallsRequest():
            return await call_requests.open_calls(node, caller, request)
        case requests.AnswersRequest():
            return await call_requests.answers(node, caller, request)
        case requests.CharactersRequest():
            listed = partial(characters.listed, caller.seat(), request.seat)
            return replace(await caller.pace.read(node.store, listed), id=request.id)
        case requests.SaveCharacterRequest():
            who = caller.seat()
            saved = await write(node, caller, who.table.id, partial(characters.save, who, request))
            return replace(saved, id=request.id)
        case requests.TicketsRequest():
            issued = await caller.pace.do(tickets, node, caller.seat(), request.count)
            return replies.TicketsReply(request.id, issued)
        case requests.HistoryRequest() | requests.EntriesRequest():
            return await history.reply_to(node, caller, request)
        case requests.SpreadsheetRequest():
            lines = partial(summaries.spreadsheet, caller.seat(), request)
            return await caller.pace.read(node.store, lines)
        case requests.SpentRequest():
            points = partial(summaries.spent, caller.seat(), request)
            return await caller.pace.read(node.store, points)
        case requests.StoryRequest():
            who = caller.seat()
            rows = await caller.pace.read(
                node.store, partial(story, who, who.table.id, request.seq)
            )
            return replies.StoryReply(request.id, tuple(row.seq for row in rows))
        case requests.ReportRequest():
            return await reporting.for_seat(
                caller.seat(), request, caller.pace, node.store, node.odds
            )
        case requests.RevealRequest():
            who = caller.gm()
            work = partial(rolls.reveal, who, request.seq)
            entry = await write(node, caller, who.table.id, work)
            return replies.EntryReply(*await caller.pace.do(view, who, entry), id=request.id)
        case requests.VerifyRequest():
            caller.seat()
            return await caller.pace.do(_verdict, node, request)
        case requests.OddsRequest():
            return await node.odds.reply_to(caller.seat().seat.id, request)
        case requests.ChoiceOddsRequest():
            return await node.choice_odds.reply_to(caller.seat().seat.id, request)
        case requests.InterpretRequest():
            caller.seat()
            return await caller.pace.do(_interpretation, request)
        case requests.ReadMacroRequest():
            caller.seat()
            return await caller.pace.do(_macro, request)
        case requests.CreateSeatRequest() | requests.InviteRequest():
            return await seat_requests.give_token(node, caller, request)
        case requests.RevokeSeatRequest():
            return await seat_requests.revoke_seat(node, caller, request)
        case requests.SeatsRequest():
            return await seat_requests.list_seats(node, caller, request)
        case requests.CreateTableRequest():
            return await seat_requests.create_table(node, caller, request)
        case requests.RenameTableRequest():
            return await seat_requests.rename_table(node, caller, request)
        case requests.ConfigureTableRequest():
            return await seat_requests.configure_table(node, caller, request)
        case requests.TablesRequest():
            return await seat_requests.list_tables(node, caller, request)
        case requests.DeleteTableRequest():
            return await seat_requests.delete_table(node, caller, request)
        case requests.JoinLinkRequest():
            return await join_requests.join_link(node, caller, request)
        case requests.NewcomersRequest():
            return await join_requests.list_newcomers(node, caller, request)
        case requests.AdmitRequest():
            return await join_requests.admit(node, caller, request)
        case requests.TurnAwayRequest():
            return await join_requests.turn_away(node, caller, request)
        case _:
            kind = request.__struct_config__.tag
            raise InputError(f'type is "{kind}", but that is only for the first request.')


async def home_network(
    node: Node, caller: Caller, connection: Connection, request: requests.HomeNetworkRequest
) -> Reply:
    if caller.seated:
        caller.gm()
    home = node.home_network
    may_change = home.may_be_changed_by(connection)
    if request.open is not None:
        if not node.settings.may_let_in_home_network:
            message = "The host has set who can reach this server, so only they can change that."
            raise RefusedError(message, code="forbidden", reason="set_by_host")
        if not may_change:
            message = "This can be changed only on the server's own computer, at 127.0.0.1."
            raise RefusedError(message, code="forbidden", reason="elsewhere")
        await home.set_open(request.open)
    return replies.HomeNetworkReply(request.id, may_change, home.is_open, home.url)


def tickets(node: Node, who: Seated, count: int) -> tuple[str, ...]:
    return tuple(node.writer.ticket_key.issue(who.table.id, who.seat.id) for _ in range(count))


def _interpretation(request: requests.InterpretRequest) -> Reply:
    check = read_check(request.check)
    found = interpretation_of(check)
    return replies.InterpretationReply(request.id, found.meaning, found.warnings, found.readings)


def _macro(request: requests.ReadMacroRequest) -> Reply:
    rolls = read_macro(request.text, data=request.data, dialect=request.dialect)
    asked = (AskedRoll(to_builtins(each.check), each.label, each.visibility) for each in rolls)
    return replies.MacroReply(request.id, tuple(asked))


def _verdict(node: Node, request: requests.VerifyRequest) -> Reply:
    try:
        found = examine(unwrap(request.receipt), node.keys.public)
    except VerificationError as fault:
        told = request.id, False, fault.code, None, str(fault), None, fault.reason
        return replies.VerdictReply(*told)
    shown = lay_out(found.shown.roll) if found.shown else None
    if gap := found.unsupported:
        return replies.VerdictReply(request.id, False, gap.code, None, str(gap), shown)
    return replies.VerdictReply(request.id, True, None, found.record, str(found.record), shown)
