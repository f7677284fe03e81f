"""What a release stored or offered must keep working. The folders beside this file never change.

Each holds a data folder with a throwaway secret, the same ledger as a PostgreSQL dump, its export
and its invites' tokens. The latest also has an exchange with its server, and its public names.
"""

import json
import shutil
import signal
import sys
from pathlib import Path
from typing import get_args

import psycopg
import pytest

import rollseal
from rollseal.engine.checks import admit
from rollseal.engine.kinds import is_third_party
from rollseal.engine.registry import installed
from rollseal.ledger.records import Event
from rollseal_server.server import running
from rollseal_server.settings import Settings
from rollseal_server.stores.queries import Queries
from tests.released.surface import surface
from tests.support.processes import ServerProcess

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/export.txt"))
LATEST = RELEASES[-1]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
each_database = pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)

# The breaks that CHANGELOG.md lists.
GONE = {"revision"}
NEW_EVENTS = {"restarted"}
NEW_DEFAULTS = {
    f"python {method} takes cut by name = False"
    for method in ("Client.roll", "Client.choose", "BlockingClient.choose")
}
NO_LONGER_NEEDED = {
    "rollseal calls needs (--invite)",
    "rollseal odds victory-effect needs (--weapon)",  # `--vary` can stand in for these.
    "rollseal odds victory-goal needs (--characteristic, --skill)",
    "rollseal odds victory-pool needs (--characteristic, --skill, --difficulty)",
    "python Odds takes victory_points by name = <factory>",  # It takes `charts`.
}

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

# Random, or made from the clock, or worded for people.
UNREPEATABLE = {"time", "prev", "hash", "digest", "opening", "token", "tickets", "id", "receipt"}
UNREPEATABLE |= {"ticket", "text", "message", "summary", "meaning", "rev"}


def read(release, name):
    return (release / name).read_text("utf-8").splitlines()


def assert_covers(now, then, where):
    """A reply may have gained fields and kinds, but must have lost and changed nothing."""
    assert type(now) is type(then), where
    if isinstance(then, dict):
        for name, value in then.items():
            if name in ("kinds", "features"):
                assert set(value) - GONE <= set(now[name])
            elif name == "systems":
                manifests = {each["kind"]: each for each in now[name]}
                for each in value:
                    assert_covers(manifests[each["kind"]], each, f"{where}.{each['kind']}")
            elif name in UNREPEATABLE or (name == "choices" and where.endswith("detail")):
                assert type(now[name]) is type(value), f"{where}.{name}"
            else:
                assert_covers(now[name], value, f"{where}.{name}")
    elif isinstance(then, list):
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_covers(*pair, f"{where}[{index}]")
    else:
        assert now == then, where


@each_release
def test_its_receipts_verify(release):
    [key], export = read(release, "key.txt"), read(release, "export.txt")
    report = rollseal.audit(export, key)
    assert (report.ok, report.entries, report.unchecked) == (True, len(export), 0)
    records = [rollseal.verify(receipt, key) for receipt in export]
    records += [rollseal.verify(receipt.partition("~")[0], key) for receipt in export]
    assert all(map(str, records))
    if release == LATEST:
        tags = {each.__struct_config__.tag for each in get_args(rollseal.Record)}
        assert {each.__struct_config__.tag for each in records} == tags
        events = {each.event for each in records if hasattr(each, "event")}
        assert events == set(get_args(Event)) - NEW_EVENTS
        built_in = {kind for kind in installed() if not is_third_party(kind)}
        assert {each.roll.check.kind for each in records if hasattr(each, "roll")} == built_in


def settings_on(release, database, tmp_path):
    """For a copy of what it stored."""
    data = shutil.copytree(release / "data", tmp_path / "data")
    if not database.startswith("postgres"):
        return Settings(data=data, port=0)
    with psycopg.connect(database) as connection:
        connection.execute((release / "postgres.sql").read_text("utf-8"))
    return Settings(data=data, port=0, database=database)


async def assert_opens_whole(release, settings, dial):
    tokens, export = json.loads((release / "tokens.json").read_bytes()), read(release, "export.txt")
    async with running(settings) as server:
        key = server.node.keys.public.hex()
        assert [key] == read(release, "key.txt")
        seats = {role: await dial(server.invite(token)) for role, token in tokens.items()}
        assert [each.welcome["role"] for each in seats.values()] == list(tokens)
        gm, player = seats["gm"], seats["player"]
        assert await gm.ledger() == export
        sizes = await server.node.store.read(lambda store: store.sizes([gm.welcome["table"]["id"]]))
        assert list(sizes.values()) == [len("".join(export).replace("~", ""))]

        records = [rollseal.verify(receipt, key) for receipt in export]
        rolls = [each for each in records if isinstance(each, rollseal.RollRecord)]
        waiting = [each for each in rolls if each.roll.outcome.choices][-1]
        choice = json.loads(rollseal.to_json(waiting.roll))["outcome"]["choices"][0]
        assert (await player.choose(waiting.seq, choice))["record"]["parent"] == waiting.seq
        secret = [each for each in rolls if each.visibility != "public"][-1]
        assert (await gm.ask("reveal", seq=secret.seq))["record"]["of"] == secret.seq
        assert rollseal.audit(await gm.ledger(), key, holding=export).ok


@each_release
@each_database
async def test_its_data_opens_whole(release, database, tmp_path, dial):
    await assert_opens_whole(release, settings_on(release, database, tmp_path), dial)


@each_release
@each_database
@pytest.mark.slow
async def test_its_data_opens_whole_after_kills_in_the_migration(release, database, tmp_path, dial):
    settings = settings_on(release, database, tmp_path)
    for statement in ("ALTER TABLE tables ADD COLUMN epoch", "COMMIT"):
        command = [sys.executable, "-c", KILLED_BEFORE, statement]
        doomed = ServerProcess(settings.data, "--database", settings.database_url, command=command)
        with pytest.raises(AssertionError, match="did not start"):
            doomed.start()
        assert doomed.process.wait() == -signal.SIGKILL
        doomed.__exit__()
    await assert_opens_whole(release, settings, dial)


@each_database
async def test_the_latest_exchange_goes_the_same_way(database, tmp_path, dial, monkeypatch):
    def admit_as_then(check):
        return admit(check, 2 if check == rollseal.Formula("2D") else 1)

    # Its requests have the tickets and the revisions of the run that recorded them.
    monkeypatch.setattr("rollseal_server.ledger.rolls.admit", admit_as_then)
    monkeypatch.setattr("rollseal_server.sockets.node.void_tickets", Queries.epoch)
    async with running(settings_on(LATEST, database, tmp_path)) as server:
        wires = {}
        for number, line in enumerate(map(json.loads, read(LATEST, "exchange.jsonl")), 1):
            if line.get("request", {}).get("type") in GONE:
                continue
            if line["on"] not in wires:
                wires[line["on"]] = await dial(server.invite("unused"), hello=False)
            if "request" in line:
                await wires[line["on"]].socket.send(json.dumps(line["request"]))
            if "reply" in line:
                reply = await wires[line["on"]].reply(line["reply"].get("id"))
                assert_covers(reply, line["reply"], f"line {number}")
        assert rollseal.audit(await wires["gm"].ledger(), server.node.keys.public).ok


def test_the_latest_public_names_are_all_still_there():
    lost = set(read(LATEST, "surface.txt")) - surface()
    assert sorted(lost - NEW_DEFAULTS - NO_LONGER_NEEDED) == []
