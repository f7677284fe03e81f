"""Joining, starting and deleting tables with the Python client."""

import asyncio

import pytest

import rollseal
from tests.support.strangers import serving


async def test_from_a_community_server_to_a_players_roll(tmp_path):
    async with serving(tmp_path, community=True) as server:
        table, made = await rollseal.start_table(server.url.rstrip("/"), "Friday")
        async with rollseal.connect(made.invite) as gm:
            link, lists, told = (await gm.join_link()).link, gm.watch_newcomers(), []
            assert (gm.table, await anext(lists)) == (table, ())
            joining = asyncio.create_task(rollseal.join(link, "Cleo", on_waiting=told.append))
            [cleo] = await anext(lists)
            seat, joined = await gm.admit(cleo.id), await joining
            assert [(each.state, each.digits) for each in told] == [("waiting", cleo.digits)]
            async with rollseal.connect(joined.invite) as player:
                assert (await player.roll("1d20")).record.seat == seat
            assert "token" not in repr(joined)
            await gm.delete_table()
            await gm.delete_table()


async def test_a_request_is_kept_until_it_is_refused(gm_invite, tmp_path):
    storage = tmp_path / "kept"
    async with rollseal.connect(gm_invite) as gm:
        link = (await gm.join_link()).link
        first, again = [await rollseal.join(link, "Cleo", storage=storage) for _ in range(2)]
        assert (first, first.state) == (again, "waiting")
        [cleo] = await gm.newcomers()
        await gm.turn_away(cleo.id)
        for name, facts in (("Cleo", ("turned_away", None)), ("gm", ("taken", "gm 2"))):
            with pytest.raises(rollseal.RefusedError) as raised:
                await rollseal.join(link, name, storage=storage)
            assert (raised.value.reason, raised.value.suggestion) == facts
        assert not list(storage.iterdir())
        with pytest.raises(rollseal.RefusedError, match="another key than the join link"):
            await rollseal.join(link[:-64] + "0" * 64, "Ben")


async def test_a_bot_gets_a_new_table_once_its_own_is_deleted(server):
    host_link = server.invite(server.node.host_token)
    async with rollseal.connect_tables(host_link, secret="s" * 32) as tables:
        async with tables.at(1) as old:
            await old.roll("1d6")
            await old.delete_table()
            await old.delete_table()  # This one waits until the connection has gone.
        async with tables.at(1) as new:
            assert ((await new.roll("1d6")).seq, new.table == old.table) == (2, False)
