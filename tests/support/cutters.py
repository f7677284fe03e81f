"""A seat that watches in the background, and cuts."""

import asyncio
from contextlib import asynccontextmanager

import rollseal


class Cutter:
    def __init__(self, table, **options):
        self.table, self.entries, self._news = table, {}, asyncio.Event()
        self.watching = asyncio.create_task(self._watch(table.watch(cut=True, **options)))

    async def _watch(self, entries):
        try:
            async for entry in entries:
                self.entries[entry.seq] = entry
                self._news.set()
        finally:
            self._news.set()

    async def saw(self, rolled):
        """This seat's own view of an entry. Raises whatever ended its watch."""
        seq = rolled if isinstance(rolled, int) else rolled.seq
        async with asyncio.timeout(20):
            while seq not in self.entries:
                if self.watching.done():
                    await self.watching
                self._news.clear()
                await self._news.wait()
        return self.entries[seq]


@asynccontextmanager
async def cutting(invite, *, roller, **options):
    """Ready once `roller` has had a roll cut by it."""
    async with rollseal.connect(invite) as table:
        cutter = Cutter(table, **options)
        try:
            async with asyncio.timeout(20):
                while (
                    await roller.roll("0", label="ready?", cut=table.seat.id)
                ).cut.state != "cut":
                    if cutter.watching.done():
                        await cutter.watching
            yield cutter
        finally:
            cutter.watching.cancel()
