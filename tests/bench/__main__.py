"""Measure Rollseal beside its peers: python -m tests.bench [--quick] [ROW ...]

Each figure is the median of rounds in which ours and the peer's take turns.
"""

import argparse
import asyncio
import resource
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import closing, contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path

import psutil
import uvloop
from nacl.signing import VerifyKey

import rollseal
from rollseal.ledger.encodings import from_base64
from rollseal.ledger.signatures import tag_of
from rollseal.protocol.invites import JoinLink
from rollseal_server.settings import LEDGER_FILE
from tests.bench import cuts, load
from tests.bench.formulas import comparisons
from tests.bench.odds import comparisons as odds_comparisons
from tests.bench.phone import Visit, visits
from tests.support import ledgers
from tests.support.processes import COMMAND, ServerProcess, environment


def medians(rounds, *measures):
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def report(name, ours, peer, unit):
    print(f"{name:<44}{ours:>12,.1f}{peer:>12,.1f}  {unit:<10}{ours / peer:>6.2f}x", flush=True)


def serving(data):
    return ServerProcess(data, "--rate-limit", 0, "--table-limit", 0)


@contextmanager
def echoing():
    command = [sys.executable, "-m", "tests.bench.echo"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield f"ws://127.0.0.1:{int(process.stdout.readline())}/"
        finally:
            process.kill()


def seated(server, tables, seats):
    """Invites for so many seats at each of so many new tables."""

    async def one_table(host):
        _, gm = await host.create_table("Bench")
        async with rollseal.connect(gm.invite) as table:
            players = await asyncio.gather(*(table.create_seat(f"P{n}") for n in range(seats - 1)))
        return [each.invite for each in (gm, *players)]

    async def create():
        async with rollseal.connect(server.host) as host:
            made = []
            for start in range(0, tables, 20):
                made += await asyncio.gather(*(one_table(host) for _ in range(tables)[start:][:20]))
            return made

    return asyncio.run(create())


def rate(invites, size):
    return uvloop.run(load.rate([each for table in invites for each in table], size.seconds))


def rate_on_empty_store(folder, size):
    with serving(tempfile.mkdtemp(dir=folder)) as server:
        return rate(seated(server, 8, 8), size)


def formulas(folder, size):
    for name, ours, peer in comparisons(size, medians):
        report(name, ours, peer, "a second")


def odds(folder, size):
    for name, ours, peer in odds_comparisons(size, medians):
        report(name, ours, peer, "µs")


def throughput(folder, size):
    with echoing() as echo:
        measures = partial(rate_on_empty_store, folder, size), partial(rate, [[echo] * 64], size)
        report("Signed, durable rolls | echo", *medians(size.rounds, *measures), "a second")


def full_store(folder, size):
    with serving(folder / "full") as server:
        invites = seated(server, 8, 8)
        server.stop()
        _stuff(server.data, size.stored)
        server.start()
        measures = partial(rate, invites, size), partial(rate_on_empty_store, folder, size)
        report(f"With {size.stored:,} stored | empty", *medians(size.rounds, *measures), "a second")


def _stuff(data, entries):
    """Add copies of a few real rolls. To a store, only their numbers and tickets need differ."""
    ledgers.fill(data, 100)
    with closing(sqlite3.connect(data / LEDGER_FILE)) as store, store:
        store.execute("PRAGMA cache_size = -200000")
        latest = "SELECT table_id, max(seq), seat_id, receipt FROM entries GROUP BY table_id"
        heads = store.execute(latest).fetchall()
        store.executemany(
            "INSERT INTO entries VALUES (?, ?, ?, ?, 'public', NULL, randomblob(16), NULL, NULL)",
            (
                (table, seq + 1 + number // len(heads), seat, receipt)
                for number, (table, seq, seat, receipt) in zip(range(entries), cycle(heads))
            ),
        )


def audit(folder, size):
    key = ledgers.fill(folder, size.audited * 2 // 5 - 1)
    export = list(ledgers.receipts(folder))
    (folder / "export.txt").write_text("".join(f"{each}\n" for each in export))
    split = (each.rpartition(".") for each in export)
    pairs = [(signed.encode(), from_base64(signature)) for signed, _, signature in split]

    def ours():
        _run(*COMMAND, "audit", folder / "export.txt", "--key", key.hex())

    def bare():
        verify = VerifyKey(key).verify
        for signed, signature in pairs:
            verify(signed, signature)

    times = medians(size.rounds, *(partial(timeit.timeit, each, number=1) for each in (ours, bare)))
    rates = (len(export) / each for each in times)
    report(f"rollseal audit of {len(export):,} | PyNaCl verify", *rates, "a second")


def long_audit(folder, size):
    def run(entries):
        key = ledgers.fill(folder / str(entries), entries - 1)
        export = folder / f"{entries}.txt"
        with export.open("w") as file:
            file.writelines(f"{each}\n" for each in ledgers.receipts(folder / str(entries)))
        return partial(_run, *COMMAND, "audit", export, "--key", key.hex())

    long, short = run(size.audited), run(size.audited // 10)
    rounds = [(*long(), *short()) for _ in range(min(size.rounds, 3))]
    figures = [statistics.median(column) for column in zip(*rounds, strict=True)]
    report(f"rollseal audit of {size.audited:,} | a tenth", *figures[::2], "seconds")
    report("  its peak memory", *figures[1::2], "MiB")


def blank_lines(folder, size):
    """An export that is one receipt, then blank lines, and then something else."""
    key = ledgers.fill(folder, 0).hex()
    [receipt] = ledgers.receipts(folder)

    def refusal(lines):
        (export := folder / f"{lines}.txt").write_text(receipt + "\n" * lines + "The end.")
        return lambda: _run(*COMMAND, "audit", export, "--key", key, status=1)[0] * 1000

    times = medians(size.rounds, refusal(size.blank), refusal(1))
    report(f"Refusing {size.blank:,} blank lines | one", *times, "ms")


def _run(*command, status=0):
    """A command's seconds, and its peak MiB, which a small parent must measure."""
    wrapper = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        f"assert subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL) == {status};"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    measured = [sys.executable, "-c", wrapper, *command]
    seconds, peak = subprocess.check_output(measured, env=environment()).split()
    return float(seconds), int(peak) / 1024


def memory(folder, size):
    async def each_kib(pid, addresses):
        players = [await load.Player.join(addresses[0])]
        before = psutil.Process(pid).memory_info().rss
        players += [await load.Player.join(address) for address in addresses]
        await asyncio.sleep(0.5)
        grown = psutil.Process(pid).memory_info().rss - before
        for player in players:
            player.leave()
        return grown / len(addresses) / 1024

    with serving(folder) as server:
        invites = [each for table in seated(server, size.tables, 10) for each in table]
        server.stop()  # Or the memory that setting up left free would be used again, unseen.
        ours = uvloop.run(each_kib(server.start().process.pid, invites))
    with echoing() as echo:
        [process] = psutil.Process().children()
        theirs = uvloop.run(each_kib(process.pid, [echo] * len(invites)))
    report(f"Each of {len(invites):,} idle connections | echo", ours, theirs, "KiB")


def long_formulas(folder, size):
    """How far one seat can make the server grow, with formulas that are all different."""
    with serving(folder) as server, rollseal.connect_blocking(server.gm) as table:
        process = psutil.Process(server.process.pid)
        table.roll("1d20")
        before = peak = process.memory_info().rss
        for number in range(size.long):
            table.roll(f"{number}" + "+d2" * 332)
            peak = max(peak, process.memory_info().rss)
    report(f"After {size.long:,} long formulas | before", peak / 2**20, before / 2**20, "MiB")


def latency(folder, size):
    with serving(folder) as server, echoing() as echo:
        groups = seated(server, size.tables, 6), [[f"{echo}{n}"] * 6 for n in range(size.tables)]
        samples = [], []
        for _ in range(min(size.rounds, 3)):
            for addresses, times in zip(groups, samples, strict=True):
                times += uvloop.run(load.latencies(addresses, round(size.seconds * 2)))
    for percentile in (50, 99):
        figures = (statistics.quantiles(times, n=100)[percentile - 1] * 1000 for times in samples)
        report(f"To the last watcher, p{percentile} | echo", *figures, "ms")


def live_tables(folder, size):
    def p99(addresses):
        times = uvloop.run(load.latencies(addresses, 3, period=size.seconds * 1.25))
        return statistics.quantiles(times, n=100)[98] * 1000

    with serving(folder) as server:
        ours = p99(seated(server, size.live, 4))
    with echoing() as echo:
        theirs = p99([[f"{echo}{n}"] * 4 for n in range(size.live)])
    report(f"{size.live:,} live tables, p99 | echo", ours, theirs, "ms")


def flood(folder, size):
    """How long a quiet table waits, with and without another that floods the server."""
    with serving(folder) as server:
        quiet, loud = seated(server, 2, 8)
        calm = uvloop.run(load.latencies([quiet], round(size.seconds * 25), period=0.02))
        with rollseal.connect_blocking(loud[0]) as table:
            heavy = table.roll(WORST["accepted"], cut=False)
        place = f"{heavy.record.table}/{heavy.seq}"
        floods = {
            "of look-ups": partial(
                load.looked_up, quiet, server.port, f"{place}/{tag_of(heavy.receipt)}"
            ),
            "of guesses": partial(load.looked_up, quiet, server.port, f"{place}/{'0' * 32}"),
        } | {name: partial(load.flooded, quiet, loud, check) for name, check in WORST.items()}
        for name, flooded in floods.items():
            times = uvloop.run(flooded(round(size.seconds * 25)))
            report(f"Slowest beside a flood {name} | calm", max(times) * 1e3, max(calm) * 1e3, "ms")


def strangers(folder, size):
    """How long a table waits while strangers start tables, and ask by another's open join link."""
    options = "--community", "--trust-proxy", "127.0.0.1"
    for name, addresses in {"one address": 1, "1,000 addresses": 1000}.items():
        with ServerProcess(tempfile.mkdtemp(dir=folder), *options) as server:
            [quiet], rolls = seated(server, 1, 8), round(size.seconds * 50)
            with rollseal.connect_blocking(server.gm) as gm:
                code = JoinLink.parse(gm.join_link("open").link).code
            calm = uvloop.run(load.latencies([quiet], rolls, period=0.02))
            times, waits = uvloop.run(load.besieged(quiet, server.port, code, rolls, addresses))
        report(f"Slowest beside {name} | calm", max(times) * 1e3, max(calm) * 1e3, "ms")
        if waits:
            waited = max(waits) * 1e3, statistics.median(waits) * 1e3
            report(f"  slowest of {len(waits):,} refusals | median", *waited, "ms")


def cut(folder, size):
    with serving(folder) as server:
        for delay in (0, 50):
            times = asyncio.run(cuts.milliseconds(server, delay / 1000, round(size.seconds * 10)))
            report(f"A cut roll, {delay} ms round trip | plain", *times, "ms")


def phone(folder, size):
    """A player opens a table that has 30 rolls."""
    with serving(folder) as server:
        [[gm, player]] = seated(server, 1, 2)
        with rollseal.connect_blocking(gm) as table:
            for _ in range(30):
                table.roll("1d20+5", cut=False)
        rounds = asyncio.run(visits(server, player, size.round_trip / 1000, min(size.rounds, 3)))
    first, later = (
        Visit(*map(statistics.median, zip(*each, strict=True)))
        for each in zip(*rounds, strict=True)
    )
    for name, visit in {"first": first, "next": later}.items():
        report(f"Roll, {name} visit | a round trip", visit.to_roll_button, size.round_trip, "ms")
        report("  and the log", visit.to_log, size.round_trip, "ms")
    report("Files, next visit | first", later.files, first.files, "files")
    report("Received, next visit | first", later.received / 1000, first.received / 1000, "kB")


def start_up(folder, size):
    def milliseconds(*command):
        start = time.perf_counter()
        subprocess.run(command, check=True, env=environment(), stdout=subprocess.DEVNULL)
        return (time.perf_counter() - start) * 1000

    def importing(module):
        script = f"import {module}; print({module}.roll('1d20'))"
        return partial(milliseconds, sys.executable, "-c", script)

    whole = partial(milliseconds, *COMMAND, "roll", "1d20")
    sdk, command, d20 = medians(size.rounds * 2, importing("rollseal"), whole, importing("d20"))
    report("Import and one roll | d20", sdk, d20, "ms")
    report("rollseal roll 1d20, whole | d20", command, d20, "ms")


def _formula(text, **data):
    return {"kind": "formula", "formula": text, "data": data}


_COUNTED = "+".join(["999d1" + "odd" * 9 + "cs(1)"] * 2)
WORST = {
    "accepted": _formula("@a" * 3550 + f" {_COUNTED}" + "+{1}k" * 184, a=""),
    "refused": _formula("(" * 31 + "+".join(["{0}"] * 214) + ")d1" * 31 + "+"),
    "oversized": _formula("1", **{f"k{n}": 1 for n in range(20_000)}),
}
ROWS = (
    *(formulas, odds, throughput, full_store, audit, long_audit, blank_lines),
    *(memory, long_formulas, latency, live_tables, flood, strangers, cut, phone, start_up),
)
FULL = argparse.Namespace(
    rounds=5,
    seconds=4,
    rolls=10_000,
    stored=10**6,
    audited=10**5,
    tables=200,
    live=3000,
    blank=3_000_000,
    long=400,
    round_trip=150,
)
QUICK = argparse.Namespace(
    rounds=1,
    seconds=0.4,
    rolls=100,
    stored=500,
    audited=200,
    tables=4,
    live=4,
    blank=1000,
    long=4,
    round_trip=10,
)


def main():
    rows = {row.__name__: row for row in ROWS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(rows))
    parser.add_argument("--quick", action="store_true", help="only see that every row still runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(rows):
        parser.error(f"there is no row named {unknown.pop()}")
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    print(f"{'Ours | peer':<44}{'ours':>12}{'peer':>12}{'ratio':>19}")
    for name in arguments.rows or rows:
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as folder:
            rows[name](Path(folder), QUICK if arguments.quick else FULL)
        print(f"({name} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)


if __name__ == "__main__":
    main()
