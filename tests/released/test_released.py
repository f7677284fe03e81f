"""What a release stored or offered must keep working. The folders beside this file never change.

Each holds a data folder with a throwaway secret, the same ledger as a PostgreSQL dump, its export
and its invites' tokens. The latest also has an exchange with its server, and its public names.

From 2.0 on, there is a backup, a proof, a saved copy, and the commands' `state` folder. `kept.json`
has the links that people held, and what the server then said of all that isn't in the ledger.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import psycopg
import pytest
from msgspec import to_builtins

import rollseal
from rollseal.engine.kinds import is_third_party
from rollseal.engine.registry import installed
from rollseal.ledger.records import Event
from rollseal_server.server import running
from rollseal_server.settings import Settings
from rollseal_server.stores.queries import Queries
from rollseal_server.stores.schema import MIGRATIONS
from tests.released.surface import surface
from tests.support import ROOT
from tests.support.processes import rollseal_command


def releases_with(name):
    return sorted(path.parent for path in Path(__file__).parent.glob(f"*/{name}"))


def each_with(name):
    return pytest.mark.parametrize("release", releases_with(name), ids=lambda path: path.name)


LATEST = releases_with("export.txt")[-1]
each_release = each_with("export.txt")
each_database = pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)

# Random, or made from the clock, or worded for people.
UNREPEATABLE = {"time", "prev", "hash", "digest", "opening", "token", "tickets", "id", "receipt"}
UNREPEATABLE |= {"ticket", "text", "message", "summary", "meaning", "rev"}


def read(release, name):
    return (release / name).read_text("utf-8").splitlines()


def kept_by(release, server=None):
    """Its links lead to `server`."""
    text = (release / "kept.json").read_text("utf-8")
    return json.loads(text.replace(json.loads(text)["url"], server.url) if server else text)


def invite_of(release, role, server):
    return server.invite(json.loads((release / "tokens.json").read_bytes())[role])


def assert_covers(now, then, where):
    """A reply may have gained fields and kinds, but must have lost and changed nothing."""
    assert type(now) is type(then), where
    if isinstance(then, dict):
        for name, value in then.items():
            if name in ("kinds", "features"):
                assert set(value) <= set(now[name])
            elif name == "systems" and then.get("type") == "welcome":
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
        assert events == set(get_args(Event))
        built_in = {kind for kind in installed() if not is_third_party(kind)}
        rolls = [each.roll for each in records if hasattr(each, "roll")]
        assert {each.check.kind for each in rolls} == built_in
        assert {each.v for each in records} == {1, 2}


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
        size = len("".join(export).replace("~", ""))
        if release in releases_with("kept.json"):  # Characters count too.
            size = kept_by(release)["size"]
        assert list(sizes.values()) == [size]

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
async def test_its_data_opens_whole_after_a_kill_at_each_statement_of_the_migration(
    release, database, tmp_path, dial
):
    settings = settings_on(release, database, tmp_path)
    serve = "serve", "--port", "0", "--data", settings.data, "--database", settings.database_url
    command = [sys.executable, "-m", "tests.released.kills", *serve]
    killed_at = subprocess.check_output(command, cwd=ROOT, text=True, timeout=300)
    [version] = re.findall(r"VALUES \('schema', '(\d+)'\)", "".join(read(release, "postgres.sql")))
    for migration in MIGRATIONS[int(version) :]:
        assert all(each.partition("{")[0].strip() in killed_at for each in migration.split(";"))
    await assert_opens_whole(release, settings, dial)


@each_with("kept.json")
@each_database
async def test_what_it_kept_outside_the_ledger_is_whole(release, database, tmp_path, monkeypatch):
    monkeypatch.setattr("rollseal_server.ledger.newcomers._WAIT_SECONDS", 10**9)
    async with (
        running(settings_on(release, database, tmp_path)) as server,
        rollseal.connect(invite_of(release, "gm", server)) as gm,
        rollseal.connect(invite_of(release, "player", server)) as player,
    ):
        kept = kept_by(release, server)
        now = {
            "table": gm.table,
            "join_link": (await gm.join_link()).link,
            "characters": await player.characters(),
            "characters_for_gm": await gm.characters(player.seat.id),
        }
        for name, value in now.items():
            assert_covers(json.loads(json.dumps(to_builtins(value))), kept[name], name)
        julia, *_ = await player.save_character("Julia", removed=False)
        assert julia.points["Wyrd"].left == 2

        assert await gm.open_calls() == (kept["open_call"],)
        with pytest.raises(rollseal.RollsealError, match="already"):
            await player.roll("1d20", answers=kept["open_call"], actor="Alia")
        await player.roll("1d20", answers=kept["open_call"], actor="Érian")

        [newcomer] = await gm.newcomers()
        await gm.admit(newcomer.id)
        [token] = (release / "state").rglob("join-*")
        invites = kept["invites"] | {"waiting": server.invite(token.read_text("ascii"))}
        for how, name in {"joined": "Ben", "waiting": "Cleo", "started": "GM"}.items():
            async with rollseal.connect(invites[how]) as seat:
                assert seat.seat.name == name
        for how in ("revoked", "deleted"):
            with pytest.raises(rollseal.RollsealError, match=how):
                async with rollseal.connect(invites[how]):
                    pass


@each_with("state")
@pytest.mark.parametrize("device", ["the commands' memory", "My link"])
async def test_a_players_secret_still_tells_their_rolls_and_cuts_from_a_thiefs(
    release, device, tmp_path
):
    async with running(settings_on(release, "sqlite", tmp_path)) as server:
        kept, storage = kept_by(release, server), tmp_path / "cuts"
        invite = kept["my_link"]
        if device != "My link":
            shutil.copytree(release / "state/cuts", storage)
            invite = invite_of(release, "player", server)
        async with rollseal.connect(invite, storage=storage) as player:
            await player.catch_up()
            assert player.my_link == kept["my_link"]
            alarms = [(each.code, *each.seqs) for each in player.alarms]
            assert alarms == [("not_yours", kept["stolen"])]


@each_with("backup")
async def test_its_backup_is_restored_whole(release, tmp_path, dial):
    settings = Settings(data=shutil.copytree(release / "backup", tmp_path / "data"), port=0)
    async with running(settings) as server:
        *ledger, notice = await (await dial(invite_of(release, "gm", server))).ledger()
        assert ledger == read(release, "export.txt")
        assert rollseal.verify(notice, *read(release, "key.txt")).event == "restored"


@each_with("proof.txt")
@pytest.mark.slow
def test_the_commands_read_its_proof_and_its_saved_copy(release):
    def verdict(*arguments):
        done = rollseal_command(*arguments, "--json", "--key", *read(release, "key.txt"))
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    proof, copy, export = (release / name for name in ("proof.txt", "copy.html", "export.txt"))
    assert verdict("audit", copy, "--holding", proof)["entries"] == len(read(release, "export.txt"))
    assert verdict("audit", export, "--holding", copy)["ok"]
    for source in ([proof], ["--seq", kept_by(release)["proved"], "--ledger", copy]):
        assert verdict("replay", *source)["cut"]["state"] == "cut"


@each_database
async def test_the_latest_exchange_goes_the_same_way(database, tmp_path, dial, monkeypatch):
    # Its requests have the tickets of the run that recorded them.
    monkeypatch.setattr("rollseal_server.sockets.node.void_tickets", Queries.epoch)
    async with running(settings_on(LATEST, database, tmp_path)) as server:
        wires = {}
        for number, line in enumerate(map(json.loads, read(LATEST, "exchange.jsonl")), 1):
            if line["on"] not in wires:
                wires[line["on"]] = await dial(server.invite("unused"), hello=False)
            if "request" in line:
                await wires[line["on"]].socket.send(json.dumps(line["request"]))
            if "reply" in line:
                reply = await wires[line["on"]].reply(line["reply"].get("id"))
                assert_covers(reply, line["reply"], f"line {number}")
        assert rollseal.audit(await wires["gm"].ledger(), server.node.keys.public).ok


def test_the_latest_public_names_are_all_still_there():
    assert sorted(set(read(LATEST, "surface.txt")) - surface()) == []
