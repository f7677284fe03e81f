"""Remove what has had its time: expired tables and requests, and deleted tables' ledgers."""

import asyncio
from contextlib import suppress
from functools import partial

from rollseal.errors import RefusedError
from rollseal_server.ledger import tables
from rollseal_server.ledger.newcomers import lapsed_before
from rollseal_server.ledger.writer import Writer
from rollseal_server.stores.base import Store
from rollseal_server.stores.queries import StoreError

_ROUND_SECONDS = 600


async def keep_tidying(store: Store, writer: Writer) -> None:
    while True:
        with suppress(StoreError):
            await tidy(store, writer)
        await asyncio.sleep(_ROUND_SECONDS)


async def tidy(store: Store, writer: Writer) -> None:
    for table in await store.read(lambda queries: queries.expired()):
        with suppress(RefusedError):  # Another node got there first.
            await writer.submit(partial(tables.expire, table), table)
    for table in await store.read(lambda queries: queries.unerased()):
        await erase(table, store)
    if await store.read(lambda queries: queries.has_lapsed(lapsed_before())):
        await store.write(lambda queries: queries.forget_lapsed(lapsed_before()))


async def erase(table: str, store: Store) -> None:
    """Remove a deleted table's ledger in small commits, between which other tables roll."""
    is_erased = False
    while not is_erased:
        is_erased = await store.write(lambda queries: queries.erase(table))
