"""A kept balance always equals the last number set, less what the ledger says was spent since."""

import asyncio
import random
import secrets
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

import msgspec
import pytest

import rollseal
from tests.support.strangers import serving

POOL = {"kind": "victory-pool", "characteristic": 5, "skill": 7, "difficulty": 20}
NAMES = "Alia", "Bran", "Cade"


@dataclass(eq=False)
class Played:
    """A character as its player knows it, whatever it is called."""

    name: str
    number: int = 0
    since: int = 0
    """Where the ledger ended when that number was set."""
    steps: set[int] = field(default_factory=set)

    def left_by(self, rolls, revealed):
        """A blind roll counts all that it offered, until it is revealed."""

        def cost(seq):
            if rolls[seq]["visibility"] == "blind" and seq not in revealed:
                return rolls[seq]["roll"]["check"]["wyrd"]
            return rolls[seq]["roll"]["outcome"]["wyrd_spent"]

        later = [seq for seq in self.steps if seq > self.since]
        replaced = filter(None, (rolls[seq]["parent"] for seq in later))
        return self.number - sum(map(cost, later)) + sum(map(cost, replaced))


class Game:
    def __init__(self, chance):
        self.chance, self.cast = chance, [Played(name) for name in NAMES[:2]]
        self.rolls, self.revealed, self.head = {}, set(), 0
        self.open, self.sent, self.refusals = [], [], set()

    async def ask(self, wire, kind, **fields):
        reply = await wire.ask(kind, **fields)
        if reply["type"] != "error":  # A refused roll, sent again, could be a new one.
            self.sent.append((wire is self.gm, kind, fields))
        return reply

    async def save(self, who, wire=None, **changes):
        wire, nonce = wire or self.chance.choice(self.devices), secrets.token_hex(16)
        reply = await self.ask(wire, "save_character", name=who.name, nonce=nonce, **changes)
        assert reply["type"] == "characters", reply

    async def set_number(self, who):
        await self.read_ledger()
        who.number, who.since = self.chance.randrange(3, 9), self.head
        by_gm = who.steps and self.chance.random() < 0.5
        whose = {"wire": self.gm, "seat": self.seat} if by_gm else {}
        await self.save(who, points={"Wyrd": who.number}, **whose)

    async def step(self, who, device, kind, **fields):
        reply = await self.ask(device, kind, **fields, **await device.stake())
        if reply["type"] == "error":
            self.refusals.add(reply["reason"])
            return
        who.steps.add((record := reply["record"])["seq"])
        if record["type"] == "roll" and (choices := record["roll"]["outcome"]["choices"]):
            explosions = [each for each in choices if each["type"] == "explode"]
            self.open += [(who, record["seq"], each) for each in explosions[:1]]

    async def roll(self, who):
        """On both devices at once."""

        def rolling(device):
            extra, is_auto = self.chance.randrange(2), self.chance.random() < 0.3
            check = POOL | {"wyrd": extra + 2, "extra_dice": extra, "auto": is_auto}
            secrecy = self.chance.choice(["public", "public", "gm", "blind"])
            actor = self.chance.choice([who.name, who.name.upper()])
            return self.step(who, device, "roll", check=check, actor=actor, visibility=secrecy)

        await asyncio.gather(*map(rolling, self.devices))

    async def explode(self, _):
        if self.open:
            who, seq, choice = self.open.pop(0)
            await self.step(who, self.devices[0], "choose", parent=seq, choice=choice)

    async def rename(self, who):
        """With three names between two characters, each soon has one that the other had."""
        [free] = set(NAMES) - {each.name for each in self.cast}
        await self.save(who, rename=free)
        who.name = free

    async def undo(self, who):
        await self.save(who, removed=True)
        await self.save(who, removed=False)

    async def reveal(self, _):
        blind = [seq for seq, each in self.rolls.items() if each["visibility"] == "blind"]
        await self.ask(self.gm, "reveal", seq=self.chance.choice(blind[-3:]))

    async def resend(self, _):
        is_gms, kind, fields = self.chance.choice(self.sent[-8:])
        await (self.gm if is_gms else self.chance.choice(self.devices)).ask(kind, **fields)

    async def read_ledger(self):
        while receipts := (await self.gm.ask("history", after=self.head))["receipts"]:
            for receipt in receipts:
                record = msgspec.to_builtins(rollseal.verify(receipt, self.gm.welcome["key"]))
                self.head += 1
                if record["type"] == "roll":
                    self.rolls[self.head] = record
                elif record["type"] == "reveal":
                    self.revealed.add(record["of"])

    async def play(self, turns):
        deeds = [self.set_number, self.rename, self.undo, self.reveal, self.resend]
        for deed in self.chance.choices([*deeds, self.explode, *[self.roll] * 2], k=turns):
            await deed(self.chance.choice(self.cast))
            await self.read_ledger()
            due = {each.name: each.left_by(self.rolls, self.revealed) for each in self.cast}
            for wire in (self.gm, self.devices[1]):
                kept = (await wire.ask("characters", seat=self.seat))["characters"]
                assert {each["name"]: each["points"]["Wyrd"]["left"] for each in kept} == due
            assert min(due.values()) >= 0


@pytest.mark.parametrize(
    ("seed", "database"), [(1, "sqlite"), (3, "postgres")], indirect=["database"]
)
async def test_through_renames_undos_reveals_resends_restarts_and_nodes(
    tmp_path, database, dial, seed
):
    game, tokens = Game(random.Random(seed)), None
    for _ in range(2):
        async with AsyncExitStack() as stack:
            count = 2 if database.startswith("postgres") else 1
            nodes = [
                await stack.enter_async_context(serving(tmp_path, database)) for _ in range(count)
            ]
            if is_new := tokens is None:
                gm = await dial(nodes[0].invite(nodes[0].node.first_token))
                made = await gm.ask("create_seat", name="Ana", role="player")
                tokens = nodes[0].node.first_token, made["token"]
            game.gm = await dial(nodes[0].invite(tokens[0]))
            game.devices = [await dial(nodes[each].invite(tokens[1])) for each in (0, -1)]
            game.seat = game.devices[0].welcome["seat"]["id"]
            for each in game.cast if is_new else ():
                await game.set_number(each)
                blind = {"check": POOL | {"wyrd": 2, "auto": True}, "visibility": "blind"}
                await game.step(each, game.devices[0], "roll", actor=each.name, **blind)
                await game.read_ledger()
            await game.play(60)
    assert game.refusals == {"points"}
    assert game.revealed
