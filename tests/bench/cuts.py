"""A cut roll's latency beside a plain one's, through a relay that stands for a distant server."""

import statistics
import time

import rollseal
from tests.bench.networks import Network
from tests.support.cutters import cutting


async def milliseconds(server, round_trip, rolls):
    """The median for a cut roll, and for a plain one, from the call to the verified receipt."""
    times = {True: [], False: []}
    async with (
        Network(round_trip).to(server.port) as port,
        rollseal.connect(server.gm.replace(f":{server.port}/", f":{port}/")) as gm,
        cutting((await gm.create_seat(f"Cutter {port}")).invite, roller=gm),
    ):
        for cut in [True, False] * rolls:
            start = time.perf_counter()
            rolled = await gm.roll("1d20+5", cut=cut)
            times[cut].append((time.perf_counter() - start) * 1000)
            assert (rolled.cut.state == "cut") == cut
    return map(statistics.median, times.values())
