"""A client of only a websocket and JSON, which holds every frame to the published schemas."""

import asyncio
import hashlib
import json
import secrets
from functools import cache
from itertools import count

from jsonschema import Draft202012Validator
from websockets.asyncio.client import connect

from rollseal.protocol.invites import Invite
from tests.support import ROOT


@cache
def schema(name):
    return Draft202012Validator(json.loads((ROOT / "schemas" / f"{name}.json").read_text("utf-8")))


class Wire:
    def __init__(self, socket):
        self.socket = socket
        self.frames = []
        """Everything received, as text."""
        self._ids, self._unclaimed = count(1), []

    @classmethod
    async def open(cls, invite, *, hello=True, **options):
        invite = Invite.parse(invite)
        wire = cls(await connect(invite.socket_url, proxy=None, close_timeout=0.2, **options))
        if hello:
            wire.welcome = await wire.ask("hello", protocol=1, token=invite.token)
            wire.tickets = list(wire.welcome.get("tickets", ()))
        return wire

    async def send(self, kind, /, **fields):
        request = {"type": kind, "id": next(self._ids), **fields}
        await self.socket.send(json.dumps(request))
        return request

    async def reply(self, request_id):
        """The next message with this id; with None, the next that has none."""
        while not (found := [each for each in self._unclaimed if each.get("id") == request_id]):
            self.frames.append(await asyncio.wait_for(self.socket.recv(), 20))
            self._unclaimed.append(message := json.loads(self.frames[-1]))
            schema(f"reply/{message['type']}").validate(message)
        self._unclaimed.remove(found[0])
        return found[0]

    async def ask(self, kind, /, **fields):
        request = await self.send(kind, **fields)
        reply = await self.reply(request["id"])
        if reply["type"] != "error":
            schema(f"request/{kind}").validate(request)
        return reply

    async def stake(self):
        """A ticket and a nonce."""
        if not self.tickets:
            self.tickets += (await self.ask("tickets", count=64))["tickets"]
        return {"ticket": self.tickets.pop(), "nonce": secrets.token_hex(16)}

    async def roll(self, check="1d20", **fields):
        check = {"kind": "formula", "formula": check} if isinstance(check, str) else check
        return await self.ask("roll", **{"check": check, **await self.stake(), **fields})

    async def choose(self, parent, choice, **fields):
        return await self.ask("choose", parent=parent, choice=choice, **await self.stake() | fields)

    async def declare(self, check="1d20", *, cut=True, **fields):
        """Sends a declaration. Returns its id, and the request that is to follow, less any cut."""
        check = {"kind": "formula", "formula": check} if isinstance(check, str) else check
        roll = ({} if "parent" in fields else {"check": check}) | await self.stake() | fields
        declared = {name: value for name, value in roll.items() if name != "nonce"}
        pledge = hashlib.sha256(roll["nonce"].encode()).hexdigest()
        return (await self.send("declare", **declared, pledge=pledge, cut=cut))["id"], roll

    async def declared(self, *arguments, **fields):
        """The reply to a declaration, and the request that is to follow it."""
        request_id, roll = await self.declare(*arguments, **fields)
        reply = await self.reply(request_id)
        roll.pop("answers", None)
        return reply, roll | {"nonce": roll["nonce"] + (reply.get("cut") or "")}

    async def offer(self):
        """Watch from now on, and offer to cut."""
        self.client, head = secrets.token_hex(16), (await self.ask("history", after=2**40))["head"]
        await self.ask("watch", after=head["seq"], client=self.client)
        return self

    async def asked(self):
        """The number of the next declaration that names this client."""
        while True:
            record = (await self.reply(None))["record"]
            if (record.get("cutter") or {}).get("client") == self.client:
                return record["seq"]

    async def cut(self, value="cd" * 16):
        return await self.ask("cut", seq=await self.asked(), value=value)

    async def ledger(self):
        receipts = []
        while page := (await self.ask("history", after=len(receipts)))["receipts"]:
            receipts += page
        return receipts
