"""Game systems at a table: installed, faulty, revised, and uninstalled again."""

import json
import subprocess
import sys

import pytest

import rollseal
from tests.support.forge import payload
from tests.support.plugins import YEAR_ZERO, install_awkward
from tests.support.processes import ServerProcess, environment, rollseal_command

AWKWARD = {"kind": "test.awkward"}
SCRIPT = """
import sys, rollseal
with rollseal.connect_blocking(sys.argv[1]) as table:
    rolled = table.roll({"kind": "example.year-zero", "base": 3, "skill": 2, "gear": 1})
    pushed = table.choose(rolled, rolled.outcome.choices[0])
    assert pushed.outcome.pushed and rollseal.verify(pushed.receipt, table.key) == pushed.record
"""


@pytest.fixture
def with_awkward(tmp_path):
    return install_awkward(tmp_path / "site")


@pytest.fixture
def awkward_server(tmp_path, with_awkward):
    with ServerProcess(tmp_path / "data", env=with_awkward) as server:
        yield server


@pytest.mark.slow
async def test_the_example_plays_and_its_ledger_outlives_it(tmp_path, with_example, dial):
    export = tmp_path / "ledger.txt"
    with ServerProcess(tmp_path / "data", env=with_example) as server:
        at_table = ["--invite", server.gm]
        script = [sys.executable, "-c", SCRIPT, server.gm]
        subprocess.run(script, env=environment(**with_example), check=True)
        flags = "roll example.year-zero --base 3 --skill 2 --gear 1".split()
        assert "1. Push the roll" in rollseal_command(*flags, *at_table, env=with_example).stdout
        assert (
            "after a push" in rollseal_command("choose", 4, 1, *at_table, env=with_example).stdout
        )
        told = rollseal_command("replay", "--seq", 5, *at_table, env=with_example).stdout
        assert 'the roller chose "Push the roll"' in told
        assert "How likely was that? A total of" in told
        waiting = (await (await dial(server.gm)).roll(YEAR_ZERO))["record"]["seq"]

    with ServerProcess(tmp_path / "data", port=server.port):
        gm = await dial(server.gm)
        await gm.ask("watch", after=1)
        entry = await gm.reply(None)
        faces = [face for _, face in payload(entry["receipt"])["roll"]["steps"][0]["dice"]]
        assert [die["face"] for die in entry["detail"]["terms"][0]["dice"]] == faces
        assert entry["record"] == payload(entry["receipt"])
        assert "not installed" in (await gm.choose(waiting, {"type": "accept"}))["message"]
        assert "installed here" in (await gm.choose(waiting, {"type": "push"}))["message"]
        assert "install that system" in rollseal_command("choose", waiting, *at_table).stderr
        assert entry["detail"]["choices"] == []
        assert (await gm.roll(YEAR_ZERO))["code"] == "bad_check"
        async with rollseal.connect(server.gm) as table:
            seen = await anext(table.history(1))
        assert (seen.record, seen.unchecked.roll.check) == (None, YEAR_ZERO)
        assert f"The dice were {faces[0]}, {faces[1]}," in str(seen)
        verdict = rollseal_command("verify", seen.receipt, *at_table)
        assert (verdict.returncode, str(seen) in verdict.stdout) == (1, True)
        assert "The dice hold" in verdict.stdout
        assert f"d6:{faces[0]}" in rollseal_command("export", "--csv", *at_table).stdout
        rollseal_command("export", "-o", export, *at_table)
    audit = rollseal_command("audit", export, *at_table)
    assert (audit.returncode, "5 rolls of example.year-zero hold" in audit.stdout) == (0, True)
    again = rollseal_command("audit", export, "--json", *at_table, env=with_example)
    assert json.loads(again.stdout)["unchecked"] == 0


async def test_a_faulty_system_harms_only_its_own_rolls(awkward_server, awkward, dial):
    gm, watcher = await dial(awkward_server.gm), await dial(awkward_server.gm)
    await watcher.ask("watch", after=1)
    for fault in (*awkward.PLAYING, *awkward.SHOWING):
        stake = await gm.stake()
        rolled = await gm.roll(AWKWARD | {"fault": fault}, **stake)
        assert (rolled["record"]["roll"]["outcome"]["kind"] == "void") == (fault in awkward.PLAYING)
        assert rolled["detail"]["terms"][0]["dice"]
        assert (await watcher.reply(None))["receipt"] == rolled["receipt"]
        assert (await gm.roll(ticket=stake["ticket"]))["code"] == "ticket_spent"
    assert (await gm.roll(AWKWARD | {"fault": "validate"}))["code"] == "bad_check"
    assert (await gm.ask("odds", check=AWKWARD | {"fault": "odds"}))["code"] == "bad_check"
    assert (await gm.ask("odds", check=AWKWARD))["mean"] == 3.5

    parent = (await gm.roll(AWKWARD | {"fault": "advance"}))["record"]["seq"]
    child = await gm.choose(parent, {"type": "reroll", "colour": "red"})
    assert child["record"]["roll"]["outcome"]["void"] == "system_failed"
    assert rollseal.audit(await gm.ledger(), awkward_server.key).ok
    assert "Traceback" not in awkward_server.log


def test_fields_whose_names_the_command_has_taken(awkward_server, with_awkward):
    flags = "--label Ours --check-label Theirs --no-check-help --sizes 4,8 --edge 2 --sharp --json"
    command = ["roll", "test.awkward", *flags.split(), "--invite", awkward_server.gm]
    record = json.loads(rollseal_command(*command, env=with_awkward).stdout)["record"]
    fields = {"label": "Theirs", "help": False, "sizes": [4, 8], "edge": {"size": 2, "sharp": True}}
    assert (record["label"], record["roll"]["check"]) == ("Ours", AWKWARD | fields)
    assert "[/brackets]" in rollseal_command(*command[:2], "--help", env=with_awkward).stdout
    schema = rollseal_command("systems", "--schema", "test.awkward", env=with_awkward).stdout
    assert "edge" in json.loads(schema)["$defs"]["Awkward"]["properties"]


async def test_a_new_roll_has_the_latest_revision_or_is_refused(awkward_server, awkward, dial):
    gm, check = await dial(awkward_server.gm), {"kind": "test.revised", "bonus": 5}
    for named in ({}, {"rev": 2}):
        roll = (await gm.roll(check, **named))["record"]["roll"]
        assert (roll["rev"], roll["outcome"]["total"]) == (2, 6)
    for rev in (1, 3):
        refusal = await gm.roll(check, rev=rev)
        assert (refusal["code"], refusal["field"]) == ("bad_check", "rev")
    async with rollseal.connect(awkward_server.gm) as table:
        assert [(await table.roll(awkward.Revised(bonus))).roll.rev for bonus in (0, 5)] == [2, 2]
