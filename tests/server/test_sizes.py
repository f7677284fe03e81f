"""What a seat stores counts against its allowance, and a table has a limit."""

import pytest

from rollseal_server.server import running
from rollseal_server.settings import Settings

PADDED = {"kind": "formula", "formula": "1d6", "data": {f"unused{n}": "1" * 60 for n in range(100)}}


@pytest.mark.parametrize("rate_limit", [2])
async def test_a_request_counts_once_for_each_2_kib_that_it_stores(gm, ana):
    padded = [(await ana.roll(PADDED)).get("code") for _ in range(8)]
    assert (padded[0], padded[-1]) == (None, "rate_limited")
    assert {(await gm.roll())["type"] for _ in range(16)} == {"rolled"}


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
async def test_a_full_table_takes_no_new_roll_and_loses_nothing(database, tmp_path, dial):
    settings = Settings(data=tmp_path, port=0, database=database, rate_limit=0, table_limit=1)
    async with running(settings) as server:
        gm = await dial(server.invite(server.node.first_token))
        host = await dial(server.invite(server.node.host_token))
        secret = await gm.roll(visibility="gm", **(stake := await gm.stake()))
        _, declared = await gm.declared(cut=False)
        replies = [await gm.roll(PADDED) for _ in range(110)]
        sizes = list(map(len, await gm.ledger()))
        assert sum(sizes[:-1]) <= 1_000_001
        assert sum(sizes) >= 1_000_000
        assert (replies[-1]["code"], "1 MB" in replies[-1]["message"]) == ("table_full", True)

        seat = gm.welcome["seat"]["id"]
        refused = [
            (await gm.declared())[0],
            await gm.ask("call", seats=[seat], check={"kind": "formula"}),
            await gm.ask("create_seat", name="Ana", role="player"),
            await gm.ask("invite", seat=seat),
        ]
        assert {each["code"] for each in refused} == {"table_full"}
        assert (await gm.roll(**stake))["receipt"] == secret["receipt"]
        assert (await gm.ask("roll", **declared))["type"] == "rolled"
        assert (await gm.ask("reveal", seq=2))["type"] == "entry"
        assert (await host.ask("invite", seat=seat))["type"] == "seat"
        other = await dial(server.invite((await host.ask("create_table", name="New"))["token"]))
        assert (await other.roll())["type"] == "rolled"
