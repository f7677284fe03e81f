"""Ledgers made by the server's own code, without its sockets: quickly, and with chosen dice."""

import asyncio
import secrets
from contextlib import closing

from rollseal.protocol.requests import CallRequest, RollRequest
from rollseal_server.keys import Keys, read_secret
from rollseal_server.ledger import calls, rolls
from rollseal_server.ledger.batches import Batch
from rollseal_server.server import running
from rollseal_server.settings import LEDGER_FILE, SECRET_FILE, Settings
from rollseal_server.stores.sqlite import SqliteQueries


def fill(data, entries, formula="1d20+5"):
    """Add rolls to a stopped server's ledgers, spread over its tables. Returns the public key."""

    async def set_up():
        async with running(Settings(data=data, port=0)):
            pass

    asyncio.run(set_up())
    keys = Keys(read_secret(data / SECRET_FILE))
    with closing(SqliteQueries(data / LEDGER_FILE, writing=True)) as store:
        gms = [store.seat(store.seats(table.id)[0].id) for table in store.tables()]
        for start in range(0, entries, 10_000):
            store.begin()
            batch = Batch(store, keys, [gm.table.id for gm in gms])
            for number in range(start, min(start + 10_000, entries)):
                _roll(gms[number % len(gms)], formula, batch)
            batch.finish()
            store.execute("COMMIT")
    return keys.public


async def pad(server, seat, entries):
    """Add a seat's rolls to a running server's ledger."""
    who = await server.node.store.read(lambda store: store.seat(seat))
    await server.node.writer.submit(
        lambda batch: [_roll(who, "1d20", batch) for _ in range(entries)], who.table.id
    )


async def pad_with_calls(server, gm, called, number):
    """Add open calls on one seat, with hidden targets, to a running server's ledger."""
    who = await server.node.store.read(lambda store: store.seat(gm))
    request = CallRequest(1, (called,), {"kind": "formula", "formula": "1d6"}, "", 4, hidden=True)
    await server.node.writer.submit(
        lambda batch: [calls.call(who, request, batch) for _ in range(number)], who.table.id
    )


def _roll(who, formula, batch):
    ticket = batch.ticket_key.issue(who.table.id, who.seat.id)
    request = RollRequest(1, {"kind": "formula", "formula": formula}, ticket, secrets.token_hex(16))
    rolls.spend(who, request, rolls.admit_roll(request), batch)


def receipts(data):
    with closing(SqliteQueries(data / LEDGER_FILE, writing=False)) as store:
        for (receipt,) in store.connection.execute("SELECT receipt FROM entries ORDER BY seq"):
            yield receipt
