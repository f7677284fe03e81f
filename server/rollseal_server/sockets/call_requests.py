"""The requests about calls: `call`, `close`, `calls` and `answers`."""

from functools import partial

from rollseal.engine.partial import require_partial
from rollseal.protocol.replies import MAX_CALLS_LISTED, CallsReply, EntryReply, StoryReply
from rollseal.protocol.requests import AnswersRequest, CallRequest, CallsRequest, CloseRequest
from rollseal_server.ledger import calls
from rollseal_server.ledger.batches import StoredEntry
from rollseal_server.ledger.related_entries import entries_for_standings
from rollseal_server.ledger.views import call_for, view
from rollseal_server.sockets.callers import Caller, write
from rollseal_server.sockets.node import Node

CLOSE_SECONDS = 5.0
"""How long a close waits for rolls that were declared, so that it can't veto them unseen."""


async def call(node: Node, caller: Caller, request: CallRequest) -> EntryReply:
    who = caller.gm()
    await caller.pace.do(require_partial, request.check)
    entry = await write(node, caller, who.table.id, partial(calls.call, who, request))
    return EntryReply(*await caller.pace.do(view, who, entry), id=request.id)


async def close(node: Node, caller: Caller, request: CloseRequest) -> EntryReply:
    who = caller.gm()

    async def attempt(*, patient: bool = True) -> StoredEntry | None:
        work = partial(calls.close, who, request.seq, patient=patient)
        return await write(node, caller, who.table.id, work)

    entry = await node.waiting.until(who.table.id, attempt, CLOSE_SECONDS)
    entry = entry or await attempt(patient=False)
    assert entry
    return EntryReply(*view(who, entry), id=request.id)


async def open_calls(node: Node, caller: Caller, request: CallsRequest) -> CallsReply:
    who = caller.seat()
    latest = await caller.pace.read(
        node.store, lambda store: store.open_calls(who.table.id, MAX_CALLS_LISTED)
    )
    return CallsReply(request.id, tuple(call_for(who, each) for each in reversed(latest)))


async def answers(node: Node, caller: Caller, request: AnswersRequest) -> StoryReply:
    find = partial(entries_for_standings, caller.seat(), request.calls)
    return StoryReply(request.id, tuple(await caller.pace.read(node.store, find)))
