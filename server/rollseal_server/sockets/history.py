"""A page of a ledger's past, or some of its entries: as many as fit in one frame."""

import asyncio
from functools import partial

import msgspec

from rollseal.ledger.records import Head
from rollseal.protocol.replies import MAX_PAGE_BYTES, HistoryReply
from rollseal.protocol.requests import EntriesRequest, HistoryRequest
from rollseal_server.ledger.batches import StoredEntry
from rollseal_server.ledger.views import receipt_for, view
from rollseal_server.sockets.callers import Caller
from rollseal_server.sockets.node import Node
from rollseal_server.stores.queries import Queries, Row


async def reply_to(
    node: Node, caller: Caller, request: HistoryRequest | EntriesRequest
) -> HistoryReply:
    who, room = caller.seat(), MAX_PAGE_BYTES
    rows, head = await caller.pace.read(node.store, partial(_read, who.table.id, request))
    receipts, views = [], []
    for row in rows:
        room -= len(receipt := receipt_for(who, row)) + 3
        if request.detail:
            # Each roll is paid for, and gives way to other seats, before the next is laid out.
            await asyncio.sleep(0)
            views.append(shown := await caller.pace.do(view, who, StoredEntry(row)))
            room -= len(msgspec.json.encode((shown.text, shown.detail)))
        if room < 0:
            break
        receipts.append(receipt)
    del views[len(receipts) :]
    texts, details = tuple(each.text for each in views), tuple(each.detail for each in views)
    return HistoryReply(request.id, tuple(receipts), head, texts, details)


def _read(
    table: str, request: HistoryRequest | EntriesRequest, store: Queries
) -> tuple[list[Row], Head]:
    if isinstance(request, EntriesRequest):
        rows = store.entries_at(table, request.seqs)
    else:
        rows = store.entries(table, request.after, request.limit)
    # The head is read second, so that it is never behind the rows.
    return rows, store.head(table)
