"""One player's device in either language, whose storage outlives each visit."""

import asyncio
import secrets
from contextlib import AsyncExitStack

import msgspec

import rollseal
from tests.support.cutters import Cutter


class Device:
    async def found(self):
        """The entries of each alarm, once it has caught up."""
        return {each["code"]: each["seqs"] for each in await self.alarms()}

    async def cuts_for(self, roller):
        """Start to cut. Returns a roll of `roller`'s that it has cut."""
        await self.watch()
        async with asyncio.timeout(20):
            while (rolled := await roller.roll("0", cut=self.seat_id)).cut.state != "cut":
                pass
        await self.saw(rolled.seq)
        return rolled


class PythonDevice(Device):
    def __init__(self, storage):
        self.storage, self._visit = storage, AsyncExitStack()

    def tab(self):
        return PythonDevice(self.storage)

    async def sit(self, link, **options):
        await self.leave()
        connecting = rollseal.connect(link, storage=self.storage, **options)
        self._table = await self._visit.enter_async_context(connecting)
        self.link, self.seat_id = self._table.my_link, self._table.seat.id
        return self

    async def leave(self):
        await self._visit.aclose()

    async def is_new(self, link):
        return rollseal.is_new_own(link, self.storage)

    async def roll(self, check="1d20", **options):
        return _told(await self._table.roll(check, **options))

    async def choose(self, rolled, index):
        return _told(await self._table.choose(rolled["receipt"].partition("~")[0], index))

    async def abandon(self):
        """Roll, and give up on the receipt."""
        try:
            await self.roll()
        except rollseal.VerificationError as fault:
            return fault.code

    async def watch(self):
        self._cutter = Cutter(self._table)
        self._visit.callback(self._cutter.watching.cancel)

    async def saw(self, seq):
        return _told(await self._cutter.saw(seq))

    async def why_not_cutting(self):
        try:
            await anext(self._table.watch(0, cut=True))
        except rollseal.VerificationError as fault:
            return fault.code

    async def fault_of(self, reading, seq):
        """The code of the fault that one way of reading an entry ends in, if any."""
        table = self._table
        try:
            if reading == "catch up":
                await table.catch_up()
            else:
                await anext(getattr(table, reading)(seq - 1))
        except rollseal.VerificationError as fault:
            return fault.code

    async def mine(self, seq):
        [*_, entry] = [each async for each in self._table.history() if each.seq <= seq]
        return _told(entry)["mine"]

    async def alarms(self):
        await self._table.catch_up()
        return [
            {"code": each.code, "seqs": list(each.seqs), "receipts": list(each.receipts)}
            for each in self._table.alarms
        ]

    async def earlier(self):
        await self._table.catch_up()
        return self._table.earlier and list(self._table.earlier.seqs)

    async def dismiss(self):
        for each in filter(None, (*self._table.alarms, self._table.earlier)):
            self._table.dismiss(each)


def _told(entry):
    testimony = getattr(entry, "testimony", None)
    return {
        "seq": entry.seq,
        "receipt": entry.receipt,
        "cut": msgspec.to_builtins(entry.cut),
        "mine": entry.mine and [entry.mine.rolled, list(entry.mine.cut_steps)],
        "testimony": testimony and [testimony.code, testimony.is_alarm],
    }


_DEVICE = """
  const device = ((globalThis.devices ??= {})[name] ??= {});
  const { table } = device;
  class Storage {
    getItem(key) { return this[key] ?? null; }
    setItem(key, value) { this[key] = value; }
    removeItem(key) { delete this[key]; }
  }
  const storage = shelf ? ((globalThis.shelves ??= {})[shelf] ??= new Storage()) : undefined;
  const told = ({ seq, receipt, cut, mine, testimony }) => ({
    seq, receipt, cut,
    mine: mine && [mine.rolled, mine.cutSteps],
    testimony: testimony && [testimony.code, testimony.isAlarm],
  });
"""


class JavaScriptDevice(Device):
    def __init__(self, js, storage):
        self._js, self.storage, self._name = js, storage, secrets.token_hex()

    def run(self, body, **values):
        shelf = self.storage and str(self.storage)
        return self._js(_DEVICE + body, name=self._name, shelf=shelf, **values)

    def tab(self):
        return JavaScriptDevice(self._js, self.storage)

    async def sit(self, link, **options):
        self.link, self.seat_id = await self.run(
            """table?.close();
            device.table = await connect(link, { storage, ...options });
            return [device.table.myLink, device.table.seat.id];""",
            link=link,
            options=options,
        )
        return self

    def leave(self):
        return self.run("table?.close();")

    def is_new(self, link):
        return self.run("return rollseal.isNewOwn(link, storage);", link=link)

    def roll(self, check="1d20", **options):
        return self.run("return told(await table.roll(check, how));", check=check, how=options)

    def choose(self, rolled, index):
        return self.run(
            """const choice = (await verify(receipt, table.key)).roll.outcome.choices[index];
            return told(await table.choose(receipt.split("~")[0], choice));""",
            receipt=rolled["receipt"],
            index=index,
        )

    def abandon(self):
        return self.run("return table.roll('1d20').catch(({ code }) => code);")

    def watch(self):
        return self.run(
            """const seen = (device.seen = {});
            (async () => {
              for await (const entry of table.watch({ cut: true })) seen[entry.seq] = told(entry);
            })().catch((error) => (seen.fault = error));"""
        )

    def saw(self, seq):
        return self.run(
            """while (!device.seen[seq]) {
              if (device.seen.fault) throw device.seen.fault;
              await new Promise((resolve) => setTimeout(resolve, 5));
            }
            return device.seen[seq];""",
            seq=seq,
        )

    def why_not_cutting(self):
        return self.run(
            """const entries = table.watch({ after: 0, cut: true });
            return entries.next().then(() => void entries.return(), ({ code }) => code);"""
        )

    def fault_of(self, reading, seq):
        return self.run(
            """const entries = table[reading]?.({ after: seq - 1 });
            const read = entries?.next().then(() => entries.return()) ?? table.catchUp();
            return read.then(() => null, ({ code }) => code);""",
            reading=reading,
            seq=seq,
        )

    def mine(self, seq):
        script = "return told((await collect(table.history({ before: seq + 1 }))).at(-1)).mine;"
        return self.run(script, seq=seq)

    def alarms(self):
        return self.run("await table.catchUp(); return table.alarms;")

    def earlier(self):
        return self.run("await table.catchUp(); return table.earlier?.seqs;")

    def dismiss(self):
        return self.run(
            "for (const each of [...table.alarms, table.earlier]) each && table.dismiss(each);"
        )
