"""The requests that make a roll: `declare`, and `roll` or `choose`."""

from functools import partial

import msgspec

from rollseal.ledger.records import RollRecord, SealedRecord
from rollseal.protocol.replies import DeclaredReply, RolledReply
from rollseal.protocol.requests import DeclareRequest
from rollseal_server.ledger import declarations, rolls
from rollseal_server.ledger.batches import Batch, StoredEntry
from rollseal_server.ledger.views import view
from rollseal_server.sockets.callers import Caller, write
from rollseal_server.sockets.node import Node
from rollseal_server.sockets.presence import everywhere
from rollseal_server.stores.queries import Declaration, Queries, Seated

CUT_SECONDS = 1.8
"""How long a cutter has, so that the roller is answered within two."""


async def spend(node: Node, caller: Caller, request: rolls.StepRequest) -> bytes:
    admitted = await caller.pace.do(rolls.admit_roll, request)
    who = caller.seat()
    work = partial(rolls.spend, who, request, admitted)
    entry = await write(node, caller, who.table.id, work, request.ticket)
    return await caller.pace.do(_rolled, node, who, request, entry)


async def declare(node: Node, caller: Caller, request: DeclareRequest) -> DeclaredReply:
    admitted = await caller.pace.do(rolls.admit_roll, declarations.step_request_of(request))
    who = caller.seat()
    here = node.presence.here(table := who.table.id)

    def work(batch: Batch) -> declarations.Declared:
        present = everywhere(here, table, batch.queries)
        offers = {seat: client for seat, client in present.items() if client}
        return declarations.declare(who, request, admitted, offers, batch)

    entry, declaration = await write(node, caller, table, work, request.ticket)
    if declaration.decided_at is None:
        await _await_cut(node, declaration)
        declaration = await write(
            node, caller, table, partial(declarations.stop_waiting, declaration)
        )
    assert entry.record
    return DeclaredReply(request.id, entry.row.receipt, entry.record, declaration.cut)


async def _await_cut(node: Node, declaration: Declaration) -> None:
    def decided(store: Queries) -> int | None:
        found = store.declaration(declaration.table, declaration.seq)
        return found.decided_at if found else None

    await node.waiting.until(declaration.table, partial(node.store.read, decided), CUT_SECONDS)


def _rolled(node: Node, who: Seated, request: rolls.StepRequest, entry: StoredEntry) -> bytes:
    rolls.require_own(who, request, entry)
    receipt, record, text, breakdown = view(who, entry)
    assert isinstance(record, RollRecord | SealedRecord)
    ticket = node.writer.ticket_key.issue(who.table.id, who.seat.id)
    return msgspec.json.encode(RolledReply(request.id, receipt, record, text, breakdown, ticket))
