"""From release 1.0, as it really runs: its data, its server and its Python client."""

import asyncio
import signal
import subprocess
import sys

import pytest

import rollseal
from tests.support import release_1_0
from tests.support.cutters import cutting
from tests.support.processes import ServerProcess, environment, rollseal_command

POOL = {"kind": "victory-pool", "characteristic": 5, "skill": 9, "difficulty": 20}
REROLL = {"type": "reroll", "die": 0}

KILLED_BEFORE = """
import os, signal, sys
from rollseal_server.cli import main
from rollseal_server.stores.postgres import PostgresQueries
from rollseal_server.stores.sqlite import SqliteQueries

fatal = sys.argv.pop(1)
for queries in (PostgresQueries, SqliteQueries):
    def execute(self, sql, parameters=(), honest=queries.execute):
        if sql.strip().startswith(fatal):
            os.kill(os.getpid(), signal.SIGKILL)
        return honest(self, sql, parameters)
    queries.execute = execute
main()
"""

OLD_CLIENT = """
import sys, rollseal
assert not hasattr(rollseal, "DeclaredRecord")
with rollseal.connect_blocking(sys.argv[1]) as table:
    rolled = table.roll(rollseal.VictoryPool(characteristic=5, skill=9, difficulty=20))
    last = table.choose(rolled, rollseal.Reroll(0)).seq
    for entries in (table.history(), table.watch(0)):
        rolls = 0
        for entry in entries:
            rolls += bool(entry.roll and rollseal.verify(entry.receipt, table.key))
            if entry.seq == last:
                break
        print(rolls)
"""


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
@pytest.mark.slow
async def test_its_data_opens_whole_even_after_kills_in_the_migration(database, tmp_path, dial):
    data, options = tmp_path / "data", ["--database", database] * database.startswith("postgres")
    with release_1_0.server(data, *options) as server:
        async with rollseal.connect(server.gm) as gm:
            hers, his = [await gm.create_seat(name) for name in ("Ana", "Ben")]
            await gm.revoke_seat(his.seat.id)
            async with rollseal.connect(hers.invite) as ana:
                waiting = await ana.roll(POOL, visibility="gm")
                blind = await ana.roll("1d20", visibility="blind")
            ledger = [entry.receipt async for entry in gm.history()]
        unspent = await dial(server.gm)
        assert "features" not in unspent.welcome
        server.kill()

        for statement in ("CREATE TABLE turns", "COMMIT"):
            command = [sys.executable, "-c", KILLED_BEFORE, statement]
            with pytest.raises(AssertionError, match="did not start"):
                (doomed := ServerProcess(data, *options, command=command)).start()
            assert doomed.process.wait() == -signal.SIGKILL
            doomed.__exit__()
        # Nothing of the migration is left, so even the old release still starts.
        server.start().kill()

        server.env = {}
        server.start()
        gm, ana = await dial(server.gm), await dial(hers.invite)
        assert await gm.ledger() == ledger
        assert (await dial(his.invite)).welcome["code"] == "unauthorized"
        ticket = unspent.tickets[0]
        assert (await gm.roll(ticket=ticket))["type"] == "rolled"
        assert (await gm.roll(ticket=ticket))["code"] == "ticket_spent"
        assert (await ana.choose(waiting.seq, REROLL))["record"]["parent"] == waiting.seq
        assert (await gm.ask("reveal", seq=blind.seq))["type"] == "entry"
        report = rollseal.audit(await gm.ledger(), server.key, holding=ledger)
        assert (report.ok, report.entries, report.unchecked) == (True, len(ledger) + 3, 0)

    refused = rollseal_command("serve", "--data", data, *options, env=release_1_0.variables())
    assert "written by a newer Rollseal" in refused.stderr


async def test_its_client_verifies_every_roll_of_a_table_that_cuts_and_calls(gm_invite):
    env = environment(**release_1_0.variables())
    async with rollseal.connect(gm_invite) as gm:
        async with cutting((await gm.create_seat("Ana")).invite, roller=gm):
            rolled = await gm.roll(POOL, visibility="gm", cut=True)
            await gm.reveal((await gm.choose(rolled, rollseal.Reroll(0), cut=True)).seq)
        call = await gm.call({"kind": "formula"}, seats=[gm.seat.id], target=9, hidden=True)
        await gm.roll("1d20", answers=call.seq)
        await gm.close_entry(call.seq)
        await gm.rename_table("Renamed")
        command = [sys.executable, "-c", OLD_CLIENT, gm_invite]
        counts = await asyncio.to_thread(subprocess.check_output, command, env=env)
        rolls = len([each async for each in gm.history() if each.roll])
    assert list(map(int, counts.split())) == [rolls, rolls]


async def test_its_server_serves_this_client_and_these_commands(tmp_path):
    with release_1_0.server(tmp_path / "data") as server:
        async with rollseal.connect(server.gm) as gm:
            rolled = await gm.choose(await gm.roll(POOL, cut=True), rollseal.Reroll(0), cut=True)
            assert rolled.cut.state == "uncut"
            watch = gm.watch(rolled.seq - 1, cut=True)
            assert (await anext(watch)).receipt == rolled.receipt
            await watch.aclose()
            for new in (
                lambda: gm.call({"kind": "formula"}, seats=[gm.seat.id]),
                lambda: gm.close_entry(rolled.seq),
                lambda: gm.rename_table("Renamed"),
                lambda: gm.roll("1d20", answers=rolled.seq),
            ):
                with pytest.raises(rollseal.RollsealError, match="This server's release"):
                    await new()
        for command in (["roll", "2d6", "--cut"], ["replay", "--seq", rolled.seq], ["export"]):
            done = rollseal_command(*command, "--invite", server.gm)
            assert done.returncode == 0, done.stderr
