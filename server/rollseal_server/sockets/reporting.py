"""Reports on entries. Visitors share an allowance of their own, so that no table waits for them."""

import asyncio
from functools import partial

from msgspec.structs import replace

from rollseal.errors import RefusedError
from rollseal.protocol.replies import ReportReply
from rollseal.protocol.requests import ReportRequest
from rollseal_server.ledger import lookups
from rollseal_server.reports.sections import odds_of
from rollseal_server.sockets.odds import OddsWorker
from rollseal_server.sockets.pacing import SEAT_SHARE, Pace
from rollseal_server.stores.base import Store
from rollseal_server.stores.queries import Seated

MAX_VISITORS = 64
_LOOK_UP_SECONDS = 0.0002
"""What each look-up is charged, whatever it finds."""
_MISS_SECONDS = 0.05
"""How long a miss takes, whatever was wrong with it."""


class Visitors:
    def __init__(self, store: Store) -> None:
        self._store, self._pace, self.odds = store, Pace(SEAT_SHARE), OddsWorker()
        self._waiting = 0

    async def look_up(self, table: str, seq: int, tag: str) -> ReportReply | None:
        if self._waiting >= MAX_VISITORS:
            raise RefusedError("Too many look-ups at once. Try again.", code="rate_limited")
        self._waiting += 1
        try:
            self._pace.charge(_LOOK_UP_SECONDS)
            miss = asyncio.get_running_loop().time() + _MISS_SECONDS
            found = await self._pace.read(
                self._store, partial(lookups.for_visitor, table, seq, tag)
            )
            if found:
                return await _with_odds(found, self.odds, "visitors")
            await asyncio.sleep(miss - asyncio.get_running_loop().time())
            return None
        finally:
            self._waiting -= 1


async def for_seat(
    who: Seated, request: ReportRequest, pace: Pace, store: Store, odds: OddsWorker
) -> ReportReply:
    if found := await pace.read(store, partial(lookups.for_seat, who, request.seq)):
        return replace(await _with_odds(found, odds, who.seat.id), id=request.id)
    raise RefusedError(f"There is no entry {request.seq}.", code="not_found", field="seq")


async def _with_odds(found: lookups.Found, odds: OddsWorker, asker: str) -> ReportReply:
    likelihood = await odds.likelihood(asker, found.roll) if found.roll else ""
    return replace(found.report, sections=found.report.sections + odds_of(likelihood))
