"""The game systems that a table offers, and its usual dialect."""

import asyncio

import pytest

import rollseal
from rollseal import Table
from tests.support.plugins import CARDS, IRON, install_themed
from tests.support.processes import ServerProcess, rollseal_command

SETTINGS = {"systems": ["victory-pool", "formula"], "dialect": "roll20"}
each_database = pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)


def settings_of(reply):
    return {name: reply["table"][name] for name in SETTINGS}


async def test_who_may_set_what(host, gm, ana):
    other = (await host.ask("create_table", name="Other"))["table"]["id"]
    refused = [
        await ana.ask("configure_table", systems=["chess"]),
        await gm.ask("configure_table", table=other, **SETTINGS),
        await host.ask("configure_table", table="nowhere", **SETTINGS),
        await host.ask("configure_table", **SETTINGS),
        await gm.ask("configure_table", systems=[]),
        await gm.ask("configure_table", systems="formula"),
        await gm.ask("configure_table", systems=["formula", "chess"], dialect="avrae"),
        await gm.ask("configure_table", dialect="klingon"),
    ]
    assert [each["code"] for each in refused[:3]] == ["forbidden", "forbidden", "not_found"]
    fields = ["table", "systems", "systems", "systems[1]", "dialect"]
    assert [(each["code"], each["field"]) for each in refused[3:]] == [
        ("bad_request", field) for field in fields
    ]
    assert settings_of(await host.ask("configure_table", table=other, **SETTINGS)) == SETTINGS
    assert settings_of(await gm.ask("configure_table")) == {"systems": None, "dialect": None}


@each_database
async def test_a_setting_stays_until_it_is_set_or_cleared(gm, host, gm_invite, dial):
    await gm.ask("configure_table", systems=["victory-pool", "avrae", "formula", "victory-pool"])
    await gm.ask("configure_table", dialect="roll20")
    renamed = await gm.ask("rename_table", name="Friday")
    assert settings_of(renamed) == SETTINGS
    assert (await dial(gm_invite)).welcome["table"] == renamed["table"]
    [listed] = (await host.ask("tables"))["tables"]
    assert listed.items() > renamed["table"].items()
    cleared = await gm.ask("configure_table", systems=None)
    assert cleared["table"] == renamed["table"] | {"systems": None}


async def test_it_is_not_in_the_ledger_and_refuses_no_roll(gm, ana):
    before = await gm.ledger()
    await gm.ask("configure_table", systems=["victory-pool"], dialect="avrae")
    assert await gm.ledger() == before
    assert (await ana.roll())["type"] == "rolled"


async def test_the_sdk_follows_the_settings(gm_invite):
    async with rollseal.connect(gm_invite) as gm:
        async with rollseal.connect((await gm.create_seat("Ana")).invite) as ana:
            table = await gm.configure_table(**SETTINGS)
            assert (
                gm.table
                == table
                == Table(ana.table.id, "Table 1", ("victory-pool", "formula"), "roll20")
            )
            while ana.table != table:
                await asyncio.sleep(0.01)
        assert await gm.configure_table(systems=None, dialect=None) == Table(table.id, table.name)
        with pytest.raises(rollseal.InputError, match="systems is a list of 0, but must be a list"):
            await gm.configure_table(systems=[])


async def test_another_node_tells_its_seats(tmp_path, postgres, dial):
    options = tmp_path, "--database", postgres.new_database()
    with ServerProcess(*options) as here, ServerProcess(*options) as there:
        far = await dial(f"{there.url}#{here.gm.partition('#')[2]}")
        await far.ask("watch_table")
        await (await dial(here.gm)).ask("configure_table", **SETTINGS)
        assert settings_of(await far.reply(None)) == SETTINGS


async def test_a_backup_and_a_migration_carry_them(tmp_path, postgres, dial):
    live, copy, url = tmp_path / "live", tmp_path / "copy", postgres.new_database()
    with ServerProcess(live) as server:
        await (await dial(server.gm)).ask("configure_table", **SETTINGS)
    assert rollseal_command("backup", copy, "--data", live).returncode == 0
    assert rollseal_command("migrate", "--data", copy, "--database", url).returncode == 0
    with ServerProcess(copy, "--database", url) as server:
        assert settings_of((await dial(server.gm)).welcome) == SETTINGS


async def test_a_plug_in_is_offered_with_its_looks_and_may_be_uninstalled(tmp_path, dial):
    with ServerProcess(tmp_path / "data", env=install_themed(tmp_path / "site")) as server:
        gm = await dial(server.gm)
        await gm.ask("configure_table", systems=["test.iron"])
        [bands] = [each["bands"] for each in gm.welcome["systems"] if each["kind"] == "test.iron"]
        assert (await gm.roll(check=IRON))["detail"]["band"] in bands
        odds = await gm.ask("odds", check=IRON)
        assert [name for name, _ in odds["bands"]] == ["miss", "weak hit", "strong hit"]
        [hand] = (await gm.roll(check=CARDS))["detail"]["terms"]
        assert [die["text"][-1] in "♣♦♥♠" for die in hand["dice"]] == [True, True]
    with ServerProcess(tmp_path / "data") as server:
        gm = await dial(server.gm)
        assert (await gm.ask("configure_table", dialect="avrae"))["table"]["systems"] == [
            "test.iron"
        ]


def test_the_command_sets_them_and_roll_reads_the_usual_dialect(served, run):
    gm = "--invite", served.gm

    def kind_rolled(*words):
        return run("roll", *words, "--json", *gm).json()["record"]["roll"]["check"]["kind"]

    flags = "--system", "Victory-Pool", "--system", "formula", "--dialect", "roll20"
    assert settings_of(run("table", "configure", *flags, "--json", *gm).json()) == SETTINGS
    assert "offers victory-pool and formula" in run("table", "configure", *gm).out
    assert kind_rolled("2d6") == "roll20"
    assert kind_rolled("2d6", "--dialect", "foundry") == "formula"
    assert kind_rolled('{"kind": "formula", "formula": "2d6"}') == "formula"
    assert '"chess"' in run("table", "configure", "--system", "chess", *gm, status=3).err
    assert "another" in run("table", "configure", "--system", "all", *flags, *gm, status=2).err
    cleared = run("table", "configure", "--system", "all", "--dialect", "none", *gm).out
    assert "every game system.\nIt has no usual dialect." in cleared
    assert kind_rolled("2d6") == "formula"
