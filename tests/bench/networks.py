"""A relay on loopback that stands for a slow network."""

import asyncio
import math
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass


@dataclass
class Network:
    """Connecting takes a round trip, and all connections share the bandwidth of each direction."""

    round_trip: float
    bits_a_second: float = math.inf
    files: int = 0
    """How many HTTP responses it has brought, websockets aside."""
    received: int = 0
    """In bytes."""

    @asynccontextmanager
    async def to(self, port):
        """Yields the loopback port whose traffic reaches `port` by this network."""
        loop, free_at, relays = asyncio.get_running_loop(), {"up": 0, "down": 0}, set()

        async def send(reader, direction, under_way):
            with suppress(ConnectionError):
                while data := await reader.read(16384):
                    if direction == "down":
                        self.received += len(data)
                        self.files += data.startswith((b"HTTP/1.1 2", b"HTTP/1.1 3"))
                    start = max(free_at[direction], loop.time())
                    free_at[direction] = start + len(data) * 8 / self.bits_a_second
                    under_way.put_nowait((free_at[direction] + self.round_trip / 2, data))
            under_way.put_nowait(None)

        async def deliver(under_way, writer):
            with closing(writer):
                while packet := await under_way.get():
                    await asyncio.sleep(packet[0] - loop.time())
                    if not writer.is_closing():
                        writer.write(packet[1])

        async def relay(near_reader, near_writer):
            relays.add(asyncio.current_task())
            with closing(near_writer), suppress(asyncio.CancelledError):
                await asyncio.sleep(self.round_trip)
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
                up, down = asyncio.Queue(), asyncio.Queue()
                await asyncio.gather(
                    *(send(near_reader, "up", up), deliver(up, far_writer)),
                    *(send(far_reader, "down", down), deliver(down, near_writer)),
                )

        async with await asyncio.start_server(relay, "127.0.0.1", 0) as listener:
            try:
                yield listener.sockets[0].getsockname()[1]
            finally:
                for each in relays:
                    each.cancel()
                await asyncio.gather(*relays)
