"""Watching, and the bounds that keep one client from harming the others."""

import asyncio
import socket
import sqlite3
from contextlib import closing

import pytest

import rollseal
from rollseal_server.sockets.callers import Caller, write
from rollseal_server.sockets.pacing import Allowance, Pace


async def closed(wire):
    await asyncio.wait_for(wire.socket.wait_closed(), 10)
    return wire.socket.close_code


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
async def test_watchers_get_each_entry_once_and_in_order_from_any_point(gm, gm_invite, dial):
    async def watch(after):
        wire = await dial(gm_invite)
        await wire.ask("watch", after=after)
        return [(await wire.reply(None))["receipt"] for _ in range(161 - after)]

    watchers = {}
    async with rollseal.connect(gm_invite) as table:
        for after in (0, 150, 20, 61, 1, 100, 120, 2):
            watchers[after] = asyncio.create_task(watch(after))
            await asyncio.gather(*(table.roll("1d6") for _ in range(20)))
    ledger = await gm.ledger()
    for after, watcher in watchers.items():
        assert await watcher == ledger[after:]


async def test_a_second_watch_replaces_the_first(gm):
    await gm.ask("watch", after=1)
    await gm.ask("watch", after=1)
    for _ in range(2):
        await gm.roll()
    assert [(await gm.reply(None))["record"]["seq"] for _ in range(2)] == [2, 3]


async def test_a_stalled_reader_is_dropped_and_can_resume(server, gm_invite, seat, dial):
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", server.port))
    stalled = await seat("Stalled", sock=narrow)
    await stalled.ask("watch", after=2)
    stalled.socket.transport.pause_reading()
    dropped = server.node.metrics.registry.get_sample_value
    async with rollseal.connect(gm_invite) as table:
        while not dropped("rollseal_dropped_total", {"reason": "stalled"}):
            last = await table.roll("999d1000000+999d1000000")
            assert last.seq < 200
    assert last.seq > 4 * 2**20 / 300_000
    async with rollseal.connect(stalled.invite) as resumed:
        entries = resumed.watch(2)
        assert [(await anext(entries)).seq for _ in range(3, last.seq + 1)][-1] == last.seq


@pytest.mark.parametrize("rate_limit", [2])
async def test_a_flooding_seat_is_limited_across_its_connections_and_others_are_not(gm, ana, dial):
    twin = await dial(ana.invite)
    flood = [
        (wire, await wire.send("tickets", count=1)) for wire in (ana, twin) for _ in range(100)
    ]
    assert (await gm.roll())["type"] == "rolled"
    codes = [(await wire.reply(request["id"])).get("code") for wire, request in flood]
    assert set(codes) == {None, "rate_limited"}
    assert 20 <= codes.count(None) < 60


def test_the_allowance_refills_up_to_its_burst():
    now = [0.0]
    allowance = Allowance(50, lambda: now[0])
    taken = []
    for now[0] in (0, 1, 1000):
        taken.append(sum(allowance.take() for _ in range(1000)))
    assert taken == [500, 50, 500]


async def test_an_oversized_frame_closes_the_connection(gm):
    assert (await gm.ask("verify", receipt="x" * (256 * 1024 - 100)))["code"] == "malformed"
    await gm.send("verify", receipt="x" * 256 * 1024)
    assert await closed(gm) in (1009, 1006)


async def test_a_silent_stranger_is_sent_away(gm_invite, dial, monkeypatch):
    monkeypatch.setattr("rollseal_server.sockets.sessions.HELLO_SECONDS", 0.1)
    stranger = await dial(gm_invite, hello=False)
    assert (await stranger.reply(None))["code"] == "unauthorized"
    assert await closed(stranger) == 1008


async def test_strangers_can_not_crowd_out_a_player(gm, gm_invite, dial, monkeypatch):
    monkeypatch.setattr("rollseal_server.sockets.connections.MAX_BEFORE_HELLO", 3)
    strangers = [await dial(gm_invite, hello=False) for _ in range(4)]
    assert await closed(strangers[0]) == 1006
    assert (await (await dial(gm_invite)).roll())["type"] == (await gm.roll())["type"] == "rolled"


async def test_a_seat_has_only_so_many_connections(gm, ana, dial):
    others = [await dial(ana.invite) for _ in range(32)]
    assert [each.welcome.get("code") for each in others] == [None] * 31 + ["rate_limited"]
    await others[0].socket.close()
    async with asyncio.timeout(10):
        while (await dial(ana.invite)).welcome["type"] != "welcome":
            pass


@pytest.fixture
def quick_pings(monkeypatch):
    monkeypatch.setattr("rollseal_server.sockets.connections.PING_SECONDS", 0.1)


async def test_pipelined_rolls_wait_behind_a_locked_ledger(quick_pings, server, gm_invite, dial):
    gm = await dial(gm_invite, ping_interval=0.1, ping_timeout=0.5, max_queue=None)
    stakes = [await gm.stake() for _ in range(480)]
    with closing(sqlite3.connect(server.node.settings.data / "ledger.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        sent = [await gm.send("roll", check=formula("1d6"), **stake) for stake in stakes]
        await asyncio.sleep(1)
    assert {(await gm.reply(each["id"]))["type"] for each in sent} == {"rolled"}


async def test_a_peer_that_answers_no_ping_is_dropped(quick_pings, server, gm):
    gm.socket.transport.pause_reading()
    dropped = server.node.metrics.registry.get_sample_value
    async with asyncio.timeout(10):
        while not dropped("rollseal_dropped_total", {"reason": "silent"}):
            await asyncio.sleep(0.05)


def formula(text):
    return {"kind": "formula", "formula": text}


@pytest.mark.parametrize("ending", ["", "+"], ids=["accepted", "refused"])
async def test_a_seat_waits_for_its_own_work_and_no_other_seat_does(gm, ana, ending):
    heavy = "+".join(["999d1" + "odd" * 10] * 2) + "+{1}k" * 180
    stakes = [await ana.stake() for _ in range(64)]
    for number, stake in enumerate(stakes):
        await ana.send("roll", check=formula(f"{heavy}+{number}{ending}"), **stake)
    answers = []

    async def listen():
        async for frame in ana.socket:
            answers.append(frame)

    listening = asyncio.create_task(listen())
    for _ in range(5):
        await gm.roll()
    assert len(answers) < 32
    listening.cancel()


@pytest.mark.parametrize(("cost", "commits"), [(0, 1), (0.003, 3)])
async def test_a_tables_costly_work_goes_one_to_a_commit_and_the_rest_together(
    server, cost, commits
):
    table = Pace(share=0.0001)  # So small that nothing is paid off while the test runs.

    def work(batch):
        table.charge(cost)
        return batch

    seats = [Caller(None, None, Pace(1, within=table)) for _ in range(3)]
    batches = await asyncio.gather(*(write(server.node, seat, None, work) for seat in seats))
    assert len(set(batches)) == commits
