"""What a release stored or offered must keep working. The folders beside this file never change.

Each holds a data folder with a throwaway secret, the same ledger as a PostgreSQL dump, its export,
an exchange with a server that was started on it, and the release's public names.
"""

import json
import shutil
from pathlib import Path
from typing import get_args

import psycopg
import pytest

import rollseal
from rollseal.engine.kinds import is_third_party
from rollseal.engine.registry import installed
from rollseal.ledger.records import Event
from tests.released.surface import surface
from tests.support.processes import ServerProcess

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/export.txt"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)

# Random, or made from the clock, or worded for people.
UNREPEATABLE = {"time", "prev", "hash", "digest", "opening", "token", "tickets", "id", "receipt"}
UNREPEATABLE |= {"ticket", "text", "message", "summary", "meaning"}


def read(release, name):
    return (release / name).read_text("utf-8").splitlines()


def assert_covers(now, then, where):
    """A reply may have gained fields and kinds, but must have lost and changed nothing."""
    assert type(now) is type(then), where
    if isinstance(then, dict):
        for name, value in then.items():
            if name in ("kinds", "features"):
                assert set(value) <= set(now[name])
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


def test_its_receipts_verify(release):
    [key], export = read(release, "key.txt"), read(release, "export.txt")
    report = rollseal.audit(export, key)
    assert (report.ok, report.entries, report.unchecked) == (True, len(export), 0)
    records = [rollseal.verify(receipt, key) for receipt in export]
    records += [rollseal.verify(receipt.partition("~")[0], key) for receipt in export]
    assert all(map(str, records))
    if release == RELEASES[-1]:
        tags = {each.__struct_config__.tag for each in get_args(rollseal.Record)}
        assert {each.__struct_config__.tag for each in records} == tags
        assert {each.event for each in records if hasattr(each, "event")} == set(get_args(Event))
        built_in = {kind for kind in installed() if not is_third_party(kind)}
        assert {each.roll.check.kind for each in records if hasattr(each, "roll")} == built_in


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
async def test_its_data_is_served_and_its_exchange_goes_the_same_way(
    release, database, tmp_path, dial
):
    data, options = shutil.copytree(release / "data", tmp_path / "data"), []
    if database.startswith("postgres"):
        options = ["--database", database]
        with psycopg.connect(database) as connection:
            connection.execute((release / "postgres.sql").read_text("utf-8"))
    with ServerProcess(data, *options) as server:
        assert [server.key] == read(release, "key.txt")
        wires = {}
        for number, line in enumerate(map(json.loads, read(release, "exchange.jsonl")), 1):
            if line["on"] not in wires:
                wires[line["on"]] = await dial(server.host, hello=False)
            if "request" in line:
                await wires[line["on"]].socket.send(json.dumps(line["request"]))
            if "reply" in line:
                reply = await wires[line["on"]].reply(line["reply"].get("id"))
                assert_covers(reply, line["reply"], f"line {number}")
        ledger, export = await wires["gm"].ledger(), read(release, "export.txt")
    assert ledger[: len(export)] == export
    assert rollseal.audit(ledger, server.key).ok


def test_its_public_names_are_all_still_there(release):
    assert sorted(set(read(release, "surface.txt")) - surface()) == []
