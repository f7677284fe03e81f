"""Requests that need no seat. All strangers share one pace, so that no table waits for them.

Each request is first judged by reading alone, so one that is refused costs no commit.
"""

import asyncio
from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from typing import TypeVar

from rollseal.errors import RefusedError
from rollseal.protocol import replies, requests
from rollseal.protocol.parts import SeatName
from rollseal.protocol.replies import Reply
from rollseal.protocol.requests import StrangerRequest
from rollseal_server.keys import Keys
from rollseal_server.ledger import community, newcomers
from rollseal_server.ledger.batches import Batch
from rollseal_server.ledger.writer import Writer
from rollseal_server.settings import Settings
from rollseal_server.sockets.pacing import SEAT_SHARE, Allowance, Pace
from rollseal_server.stores.base import Store
from rollseal_server.stores.queries import Queries

T = TypeVar("T")

REQUESTS_PER_SECOND = 10
"""The rate allowed to one network, in bursts of ten times that."""
MAX_AT_ONCE, MAX_AT_ONCE_FROM_ONE = 64, 40
"""The most requests under way: in all, and from one network, which must not take every place."""
_NETWORKS_REMEMBERED = 10_000
_REQUEST_SECONDS = 0.001
"""What each request is charged, for its connection."""
_REFUSAL_SECONDS = 0.1
"""How long a refused request is held, since its sender would only connect again at once."""


class Strangers:
    def __init__(self, settings: Settings, store: Store, keys: Keys, writer: Writer) -> None:
        self._settings, self._store, self._keys, self._writer = settings, store, keys, writer
        self._pace, self._under_way = Pace(SEAT_SHARE), Counter[str]()
        self._allowance_of = lru_cache(_NETWORKS_REMEMBERED)(
            lambda _: Allowance(REQUESTS_PER_SECOND)
        )

    async def reply_to(self, request: StrangerRequest, network: str) -> Reply:
        if not self._allowance_of(network).take() or not self._has_place_for(network):
            await asyncio.sleep(_REFUSAL_SECONDS)
            raise RefusedError("Too many are asking at once. Try again.", code="rate_limited")
        self._under_way[network] += 1
        try:
            self._pace.charge(_REQUEST_SECONDS)
            return await self._serve(request, self._keys.pseudonym(network))
        finally:
            self._under_way -= Counter([network])  # This way leaves no zero behind.

    def _has_place_for(self, network: str) -> bool:
        under_way = self._under_way
        return under_way.total() < MAX_AT_ONCE and under_way[network] < MAX_AT_ONCE_FROM_ONE

    async def _serve(self, request: StrangerRequest, address: str) -> Reply:
        settings, keys, key = self._settings, self._keys, self._keys.public.hex()
        match request:
            case requests.AboutRequest():
                return replies.AboutReply(request.id, key, community.about(settings))
            case requests.StartTableRequest():
                gm = await self._read(partial(community.look_up, request, address, settings))
                gm = gm or await self._write(partial(community.start, request, address, settings))
                seat = SeatName(gm.seat.id, gm.seat.name)
                return replies.StartedReply(request.id, key, gm.table, seat)
            case requests.PreviewJoinRequest():
                found = await self._read(partial(newcomers.preview, request.code, keys))
                return replies.JoinPreviewReply(request.id, key, *found)
            case requests.JoinRequest():
                status = await self._read(partial(newcomers.look_up, request, address, keys))
                status = status or await self._write(
                    partial(newcomers.join, request, address, keys),
                    newcomers.table_of(request.code),
                )
                return replies.JoinReply(request.id, key, *status)

    async def _read(self, work: Callable[[Queries], T]) -> T:
        return await self._pace.read(self._store, work)

    async def _write(self, work: Callable[[Batch], T], table: str | None = None) -> T:
        # One at a time, so that a rush of them adds only one to any table's commit.
        async with self._pace.turn():
            return await self._writer.submit(lambda batch: self._pace.run(work, batch), table)
