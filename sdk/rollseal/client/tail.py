"""The end of a ledger, from a call on, in a fold that forgets none of it."""

import asyncio

from rollseal.client import reading
from rollseal.client.link import Link
from rollseal.ledger.facts import REMEMBERED
from rollseal.ledger.fold import Ledger


class Tail:
    """A fold of the ledger's end, kept between readings so that each costs only what is new."""

    def __init__(self, link: Link) -> None:
        self._link, self._turn = link, asyncio.Lock()
        self._ledger, self._read = Ledger(), range(0)

    async def since(self, seq: int) -> Ledger:
        """A fold that has had every entry from this one to the present end, in order."""
        async with self._turn:
            read = self._read
            if not read or seq - read.start > REMEMBERED:
                self._start_at(seq)
            elif seq < read.start:
                # An answer counts only if its declaration came first, so going back means reading
                # all again. Going twice as far keeps that rare.
                self._start_at(max(min(seq, read.start - min(len(read), REMEMBERED)), 1))
            async for entry in reading.history(self._link, self._read.stop - 1, also=self._ledger):
                self._read = range(self._read.start, entry.seq + 1)
            return self._ledger

    def _start_at(self, seq: int) -> None:
        self._ledger, self._read = Ledger(), range(seq, seq)
