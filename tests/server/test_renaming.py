"""A table's name can change. Its id, its ledger and its seats stay."""

import asyncio

import pytest

import rollseal
from rollseal import Table
from tests.support.processes import ServerProcess


async def test_who_may_rename_which_table(host, gm, ana):
    own, other = gm.welcome["table"]["id"], await host.ask("create_table", name="Other")
    refused = [
        await ana.ask("rename_table", name="Mine"),
        await gm.ask("rename_table", name="Mine", table=other["table"]["id"]),
        await gm.ask("rename_table", name=" \u200b"),
        await host.ask("rename_table", name="Which"),
        await host.ask("rename_table", name="Gone", table="nowhere"),
        await host.ask("watch_table"),
    ]
    codes = ["forbidden", "forbidden", "bad_request", "bad_request", "not_found", "forbidden"]
    assert [each["code"] for each in refused] == codes
    await gm.ask("rename_table", name="Friday")
    await host.ask("rename_table", name="Saturday", table=other["table"]["id"])
    friday, saturday = (await host.ask("tables"))["tables"]
    assert (friday["id"], friday["name"], saturday["name"]) == (own, "Friday", "Saturday")


async def test_only_those_who_ask_are_told_and_the_ledger_is_as_it_was(gm, ana, seat):
    ben, before = await seat("Ben"), await gm.ledger()
    await ben.ask("watch", after=len(before))
    await gm.ask("rename_table", name="Friday")
    await ana.ask("watch_table")
    assert (await ana.reply(None))["table"]["name"] == "Friday"
    await gm.ask("rename_table", name="Saturday")
    assert (await ana.reply(None))["table"]["name"] == "Saturday"
    assert await ben.ledger() == before
    assert not any("renamed" in frame for frame in ben.frames)


async def test_a_connection_from_before_the_new_name_can_do_all_that_it_could(gm, ana):
    await ana.offer()
    await gm.ask("rename_table", name="Friday")
    resent = {"name": "Ben", "role": "player", "token_hash": "ab" * 32}
    replies = [
        await gm.ask("create_seat", **resent),
        await gm.ask("create_seat", **resent),
        await gm.ask("invite", seat=ana.id),
        await gm.ask("call", seats=[ana.id], check={"kind": "formula"}),
        (await asyncio.gather(gm.declared(cut=ana.id), ana.cut()))[0][0],
        await gm.ask("report", seq=1),
    ]
    types = ["seat", "seat", "seat", "entry", "declared", "report"]
    assert ([each["type"] for each in replies], replies[-1]["table"]) == (types, "Friday")


async def test_the_sdk_follows_the_name(gm_invite):
    async with rollseal.connect(gm_invite) as gm:
        async with rollseal.connect((await gm.create_seat("Ana")).invite) as ana:
            renamed = await gm.rename_table("Friday")
            assert gm.table == renamed == Table(ana.table.id, "Friday")
            while ana.table != renamed:
                await asyncio.sleep(0.01)
        with pytest.raises(rollseal.InputError, match="name is"):
            await gm.rename_table("")


async def test_another_node_tells_its_seats(tmp_path, postgres, dial):
    options = tmp_path, "--database", postgres.new_database()
    with ServerProcess(*options) as here, ServerProcess(*options) as there:
        far = await dial(f"{there.url}#{here.gm.partition('#')[2]}")
        await far.ask("watch_table")
        await (await dial(here.gm)).ask("rename_table", name="Friday")
        assert (await far.reply(None))["table"]["name"] == "Friday"


def test_the_commands_tell_namesakes_apart(served, run):
    assert '"Table 1"' in run("table", "rename", "The", "Marches", "--invite", served.gm).out
    host = "--invite", served.host
    twin = run("table", "create", "The Marches", "--json", *host).json()["table"]["id"]
    assert twin in run("table", "list", *host).out
    assert twin in run("table", "rename", "X", "--table", "the marches", *host, status=2).err
    assert twin in run("table", "rename", "The Marches", "--table", twin[:6], *host).out
    with rollseal.connect_blocking(served.gm) as table:
        assert table.rename_table(twin) == table.table
    renamed = run("table", "rename", "Sunday", "--table", twin, "--json", *host).json()
    unset = dict.fromkeys(("systems", "dialect", "expires"))
    assert renamed == {"table": {"id": twin, "name": "Sunday", **unset}}
