"""Steady load on loopback, and what must be true of the ledger afterwards."""

import asyncio
from contextlib import asynccontextmanager

import rollseal


class Crowd:
    """Players who roll without pause. Each roll has a label of its own."""

    def __init__(self):
        self.receipts, self.stopping = {}, False

    async def play(self, invite, name, cut):
        async with rollseal.connect(invite, timeout=60) as table:
            for number in range(100_000):
                if self.stopping:
                    return
                label = f"{name}-{number}"
                try:
                    self.receipts[label] = (await table.roll("3d6", label=label, cut=cut)).receipt
                except rollseal.RefusedError as refusal:
                    if refusal.code != "bad_ticket":  # A restart may void the roll under way.
                        raise

    async def progress(self, rolls=20):
        goal = len(self.receipts) + rolls
        async with asyncio.timeout(60):
            while len(self.receipts) < goal:
                await asyncio.sleep(0.005)

    async def check(self, invite):
        """Each roll that got a receipt is in a sound ledger once, and no other roll is."""
        async with rollseal.connect(invite) as table:
            entries = [entry async for entry in table.history()]
        rolls = [(entry.record.label, entry.receipt) for entry in entries if entry.roll]
        rolls = [each for each in rolls if each[0] != "ready?"]
        assert sorted(rolls) == sorted(self.receipts.items())
        ledger = [entry.receipt for entry in entries]
        assert rollseal.audit(ledger, table.key, holding=self.receipts.values()).ok
        return ledger


@asynccontextmanager
async def crowding(*invites, cut=False):
    crowd = Crowd()
    async with asyncio.TaskGroup() as players:
        for name, invite in enumerate(invites):
            players.create_task(crowd.play(invite, name, cut))
        while len({label.partition("-")[0] for label in crowd.receipts}) < len(invites):
            await crowd.progress(1)
        yield crowd
        crowd.stopping = True
