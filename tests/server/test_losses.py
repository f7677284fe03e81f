"""A ledger that loses entries, or is damaged, must never revive the tickets that they spent."""

import asyncio
import shutil
import sqlite3
from contextlib import closing

import pytest

import rollseal
from tests.support.forge import payload
from tests.support.processes import ServerProcess, health, rollseal_command


async def ten_rolls(gm):
    stakes = [await gm.stake() for _ in range(10)]
    for stake in stakes:
        await gm.roll(**stake)
    return stakes


async def assert_restored(server, dial, spent):
    gm = await dial(server.gm)
    assert (await gm.roll(ticket=spent["ticket"]))["code"] == "bad_ticket"
    events = [payload(each).get("event") for each in await gm.ledger()]
    assert (events[-1], events.count("restored")) == ("restored", 1)
    assert (await gm.roll())["type"] == "rolled"
    assert rollseal.audit(await gm.ledger(), server.key).ok


def flip_a_bit(log):
    data = bytearray(log.read_bytes())
    data[len(data) * 3 // 4] ^= 1
    log.write_bytes(data)


@pytest.mark.parametrize("harm", [flip_a_bit, lambda log: log.unlink()], ids=["flipped", "deleted"])
@pytest.mark.slow
async def test_a_damaged_log_counts_as_a_restore_once(served, dial, harm):
    served.stop()
    stakes = await ten_rolls(await dial(served.start().gm))
    served.kill()
    harm(served.data / "ledger.sqlite-wal")
    await assert_restored(served.start(), dial, stakes[-1])
    served.kill()
    assert served.start().log.count("has lost entries") == 1


async def test_an_older_copy_of_the_ledger_counts_as_a_restore(served, dial, tmp_path):
    served.stop()
    shutil.copy(ledger := served.data / "ledger.sqlite", tmp_path / "older")
    stakes = await ten_rolls(await dial(served.start().gm))
    served.stop()
    shutil.copy(tmp_path / "older", ledger)
    await assert_restored(served.start(), dial, stakes[0])


async def test_an_ordinary_crash_loses_nothing_and_leaves_no_notice(served, dial):
    await ten_rolls(await dial(served.gm))
    served.kill()
    assert (await (await dial(served.start().gm)).roll())["record"]["seq"] == 12
    assert served.log == ""


@pytest.mark.parametrize("saved_by", ["backup", "a copy of the stopped server's folder"])
@pytest.mark.slow
async def test_saved_files_can_be_copied_over_a_crashed_server(served, dial, tmp_path, saved_by):
    await ten_rolls(await dial(served.gm))
    if saved_by == "backup":
        assert rollseal_command("backup", tmp_path / "saved", "--data", served.data).returncode == 0
    else:
        served.stop()
        shutil.copytree(served.data, tmp_path / "saved")
        served.start()
    gm = await dial(served.gm)
    saved = await gm.ledger()
    await ten_rolls(gm)
    served.kill()
    shutil.copytree(tmp_path / "saved", served.data, dirs_exist_ok=True)
    ledger = await (await dial(served.start().gm)).ledger()
    assert ledger[:11] == saved
    assert [payload(each)["event"] for each in ledger[11:]] == ["restored"] * (saved_by == "backup")
    assert (served.data / "ledger.sqlite-wal.set-aside").stat().st_size > 0
    served.stop()
    with closing(sqlite3.connect(served.data / "ledger.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.slow
async def test_a_reader_during_the_start_costs_no_commit_at_the_next_crash(served, dial):
    served.stop()
    with closing(sqlite3.connect(served.data / "ledger.sqlite", isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM entries").fetchall()
        await ten_rolls(await dial(served.start().gm))
        served.kill()
        crashed = shutil.copytree(served.data, served.data.with_name("crashed"))
    served.data = crashed
    assert len(await (await dial(served.start().gm)).ledger()) == 11


@pytest.mark.parametrize("witness", ["the writer", "the writer, restarted", "a watcher's node"])
@pytest.mark.slow
async def test_a_failover_that_loses_commits_counts_as_a_restore(postgres, tmp_path, dial, witness):
    url = postgres.new_database()
    with ServerProcess(tmp_path / "one", "--database", url) as one:
        shutil.copytree(one.data, tmp_path / "two", ignore=shutil.ignore_patterns("acknowledged"))
        with ServerProcess(tmp_path / "two", "--database", url) as two:
            replica = postgres.copy(url)
            if witness == "a watcher's node":
                await (watcher := await dial(two.gm)).ask("watch", after=10)
            stakes = await ten_rolls(await dial(one.gm))
            if witness == "a watcher's node":
                await watcher.reply(None)
            if witness != "the writer":
                one.kill()
            postgres.promote(replica, url)
            survivor = two if witness == "a watcher's node" else one
            if witness == "the writer, restarted":
                one.start()
            async with asyncio.timeout(20):
                while "has lost entries" not in survivor.log:
                    await asyncio.sleep(0.05)
            await assert_restored(survivor, dial, stakes[-1])


async def test_a_corrupt_page_is_logged_and_fails_the_health_check(served, dial):
    await ten_rolls(await dial(served.gm))
    served.stop()
    with closing(sqlite3.connect(ledger := served.data / "ledger.sqlite")) as database:
        [(page,)] = database.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'one_child'")
    with ledger.open("rb+") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 64)
    served.start()
    async with asyncio.timeout(20):
        while health(served) == 200:
            await asyncio.sleep(0.05)
    assert (health(served), served.log.count("The ledger is damaged")) == (503, 1)


@pytest.mark.parametrize("loss", ["emptied", "deleted", "emptied, in a folder of release 1.0"])
@pytest.mark.slow
def test_an_empty_ledger_beside_a_secret_is_no_new_server(served, loss):
    served.stop()
    (ledger := served.data / "ledger.sqlite").unlink()
    if loss != "deleted":
        ledger.touch()
    if "1.0" in loss:
        (served.data / "acknowledged").unlink()
    refused = rollseal_command("serve", "--data", served.data, "--port", 0)
    assert (refused.returncode, "The ledger is empty" in refused.stderr) == (2, True)
    key = served.key
    assert served.start("--restored").key == key
