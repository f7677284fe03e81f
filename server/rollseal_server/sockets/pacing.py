"""What keeps one seat, or one table, from taking the whole server: its requests, and their work."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from typing import ParamSpec, TypeVar

from rollseal_server.stores.base import Store
from rollseal_server.stores.queries import Queries

P = ParamSpec("P")
T = TypeVar("T")

SEAT_SHARE = 0.1
TABLE_SHARE = 0.25
"""The shares of one core. A table has one too, since its GM can make seats at will. All the tables
that strangers started from one network have one such share between them."""

_ORDINARY = 0.0003
"""Seconds of work that cost nothing, since the limit on requests covers those."""
_BURST = 0.01
"""Seconds of further work that can be done at once, before any wait."""
BURST_IN_COMMIT = 0.002
"""The burst within one commit. It is smaller, since every table waits for that, and its rolls are
then laid out all at once, which can take twice as long as making them."""
_MOST_CHARGED = 0.25
"""The most seconds charged at once. No check takes so long: the rest was an import or the GC."""


class Allowance:
    """A token bucket: `rate` requests a second, in bursts of ten seconds' worth."""

    def __init__(self, rate: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._rate, self._clock = rate, clock
        self._left, self._counted = rate * 10.0, clock()

    def take(self) -> bool:
        if not self._rate:
            return True
        now = self._clock()
        self._left = min(self._left + (now - self._counted) * self._rate, self._rate * 10)
        self._counted = now
        allowed = self._left >= 1
        self._left -= allowed
        return allowed

    def charge_for(self, stored: int) -> None:
        """A request counts once for each 2 KiB that it stores. `take` has counted the first."""
        self._left -= (stored - 1) // 2048


class Pace:
    """Holds work to a share of the processor. Nothing is refused: whoever is in debt waits."""

    def __init__(
        self, share: float, within: "Pace | None" = None, *, charges_all: bool = False
    ) -> None:
        self._share, self._within = share, within
        self._uncharged = 0 if charges_all else _ORDINARY
        self._paid_up_at = 0.0
        self._turns = asyncio.Lock()

    def is_in_debt(self, burst: float = _BURST) -> bool:
        return self._wait(burst) > 0 or (self._within is not None and self._within._wait(burst) > 0)

    def _wait(self, burst: float) -> float:
        """The seconds until all but a burst of its work will have been paid for."""
        return self._paid_up_at - burst / self._share - time.monotonic()

    def charge(self, seconds: float) -> None:
        self._paid_up_at = max(self._paid_up_at, time.monotonic()) + seconds / self._share
        if self._within:
            self._within.charge(seconds)

    def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Do some work now, on any thread, and charge for it."""
        began = time.thread_time()
        try:
            return work(*args, **kwargs)
        finally:
            if (cost := time.thread_time() - began) > self._uncharged:
                self.charge(min(cost, _MOST_CHARGED))

    async def do(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Do some work once any debt is paid, and charge for it."""
        if not self.is_in_debt():
            return self.run(work, *args, **kwargs)
        async with self.turn():
            return self.run(work, *args, **kwargs)

    async def read(self, store: Store, work: Callable[[Queries], T]) -> T:
        async with self.turn():
            return await store.read(lambda queries: self.run(work, queries))

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait out the debt, one caller at a time, so each pays before the next begins."""
        async with self._turns:
            await asyncio.sleep(max(self._wait(_BURST), 0))
            async with self._within.turn() if self._within else nullcontext():
                yield
