"""Load on loopback, from picows, which is light enough not to be the bottleneck."""

import asyncio
import gc
import os
import time
from contextlib import closing
from ipaddress import ip_address

import msgspec
from picows import WSListener, WSMsgType, ws_connect

from rollseal.protocol.invites import Invite

_MOST_STRANGERS = 20_000
_ROLL = (
    b'{"type":"roll","id":1,"check":{"kind":"formula","formula":"1d20+5"},'
    b'"ticket":"%s","nonce":"%s"}'
)


class _Reply(msgspec.Struct):
    type: str
    ticket: str = ""
    tickets: tuple[str, ...] = ()
    head: dict | None = None


_READ = msgspec.json.Decoder(_Reply).decode


class Player(WSListener):
    """Sends rolls. The echo server sends them back, ticket and all, so it is treated alike."""

    ticket = f"{'0' * 32}.{'0' * 64}"

    @classmethod
    async def join(cls, address):
        """Connect to an invite's table, or to the echo server's `ws://` address."""
        invite = None if address.startswith("ws") else Invite.parse(address)
        transport, player = await ws_connect(cls, invite.socket_url if invite else address)
        player.transport, player.heard = transport, lambda reply: None
        if invite:
            player.welcome = await player.ask(type="hello", protocol=1, token=invite.token)
            player.ticket = player.welcome.tickets[0]
        return player

    async def ask(self, **request):
        reply = asyncio.get_running_loop().create_future()
        self.heard = lambda heard: heard.type == "entry" or reply.set_result(heard)
        self.transport.send(WSMsgType.TEXT, msgspec.json.encode({"id": 0, **request}))
        answer, self.heard = await reply, lambda reply: None
        return answer

    def roll(self):
        self.transport.send(
            WSMsgType.TEXT, _ROLL % (self.ticket.encode(), os.urandom(16).hex().encode())
        )

    def on_ws_frame(self, transport, frame):
        if frame.msg_type == WSMsgType.TEXT:
            reply = _READ(frame.get_payload_as_memoryview())
            self.ticket = reply.ticket or self.ticket
            self.heard(reply)

    def leave(self):
        self.transport.disconnect(graceful=False)


async def rate(addresses, seconds):
    """Replies a second, with one request at a time in flight on each connection."""
    players = [await Player.join(address) for address in addresses]
    replies = {"roll": 0, "rolled": 0, "error": 0}

    def keep_rolling(player):
        def heard(reply):
            replies[reply.type] += 1
            player.roll()

        player.heard = heard
        player.roll()

    for player in players:
        keep_rolling(player)
    await asyncio.sleep(seconds / 5)
    before, start = sum(replies.values()), time.perf_counter()
    await asyncio.sleep(seconds)
    measured = (sum(replies.values()) - before) / (time.perf_counter() - start)
    for player in players:
        player.leave()
    assert not replies["error"]
    return measured


async def flooded(quiet, loud, check, rolls):
    """One table's latencies, while each seat of another keeps eight of this check in flight."""
    flooders = [await Player.join(address) for address in loud]

    def flood(player, tickets):
        def send(ticket):
            stake = {"ticket": ticket, "nonce": os.urandom(16).hex()}
            request = {"type": "roll", "id": 1, "check": check, **stake}
            player.transport.send(WSMsgType.TEXT, msgspec.json.encode(request))

        player.heard = lambda reply: reply.type == "entry" or send(player.ticket)
        for ticket in tickets:
            send(ticket)

    for player in flooders:
        await player.ask(type="watch", after=player.welcome.head["seq"])
    for player in flooders:
        flood(player, player.welcome.tickets)
    times = await latencies([quiet], rolls, period=0.02)
    for player in flooders:
        player.leave()
    return times


async def latencies(addresses, rolls, period=1):
    """Each table rolls once a period. Gives the times from a request to its last watcher."""
    times = []

    async def play(players, offset):
        waiting, done = 0, asyncio.Event()

        def heard(reply):
            nonlocal waiting
            waiting -= reply.type in ("entry", "roll")
            if not waiting and not done.is_set():
                times.append(time.perf_counter() - sent)
                done.set()

        for player in players:
            player.heard = heard
        for turn in range(rolls):
            await asyncio.sleep(start + (offset + turn) * period - time.perf_counter())
            waiting, sent = len(players), time.perf_counter()
            done.clear()
            players[turn % len(players)].roll()
            await asyncio.wait_for(done.wait(), 10)

    tables = [[await Player.join(address) for address in table] for table in addresses]
    everyone = [player for table in tables for player in table]
    for player in everyone:
        if hasattr(player, "welcome"):
            await player.ask(type="watch", after=player.welcome.head["seq"])
    gc.disable()  # Or the load's own pauses would be put down to the server.
    start = time.perf_counter() + 0.5
    await asyncio.gather(*(play(table, i / len(tables)) for i, table in enumerate(tables)))
    gc.enable()
    for player in everyone:
        player.leave()
    return times


async def besieged(quiet, port, code, rolls, addresses):
    """One table's latencies, and the strangers' waits for refusals, while 32 start and join tables.

    They say that they come from so many addresses, which the server must be trusting.
    """
    waits = []

    async def stranger(requests):
        for number in requests:
            asked = {"type": "join", "code": code} if number % 2 else {"type": "start_table"}
            address = str(ip_address("2001:db8::") + (number // 2 % addresses << 72))
            start = time.perf_counter()
            transport, player = await ws_connect(
                Player, f"ws://127.0.0.1:{port}/ws", extra_headers={"X-Forwarded-For": address}
            )
            player.transport = transport
            try:
                name, token_hash = os.urandom(8).hex(), os.urandom(32).hex()
                reply = await player.ask(**asked, name=name, token_hash=token_hash)
            finally:
                player.leave()
            if reply.type == "error":
                waits.append(time.perf_counter() - start)

    requests = iter(range(_MOST_STRANGERS))
    strangers = [asyncio.create_task(stranger(requests)) for _ in range(32)]
    times = await latencies([quiet], rolls, period=0.02)
    for each in strangers:
        each.cancel()
    return times, waits


async def looked_up(quiet, port, path, rolls):
    """One table's latencies, while 32 strangers look this up over and over."""

    async def stranger():
        while True:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            with closing(writer):
                writer.write(f"GET /entries/{path} HTTP/1.1\r\nHost: bench\r\n\r\n".encode())
                await reader.read()

    strangers = [asyncio.create_task(stranger()) for _ in range(32)]
    times = await latencies([quiet], rolls, period=0.02)
    for each in strangers:
        each.cancel()
    return times
