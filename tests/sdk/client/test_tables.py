"""What a bot asks of the client: tables from a secret, and choices by number."""

import asyncio
import base64
import hmac

import pytest

import rollseal
from rollseal import ChoiceError, InputError, RefusedError, UnavailableError

SECRET = "s" * 32
POOL = rollseal.VictoryPool(characteristic=6, skill=9, difficulty=25)


@pytest.fixture
def link(server):
    return server.invite(server.node.host_token)


async def table_of(link, community, secret=SECRET, **options):
    async with (
        rollseal.connect_tables(link, secret=secret) as tables,
        tables.at(community, **options) as table,
    ):
        return table.table


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
async def test_processes_that_race_under_different_names_get_one_table(link, host):
    found = await asyncio.gather(*(table_of(link, 7, name=f"Name {n}") for n in range(8)))
    assert len(set(found)) == 1
    assert len((await host.ask("tables"))["tables"]) == 2


async def test_a_table_follows_from_the_secret_and_the_community_alone(server, link, key):
    first = await table_of(link, 7)
    token = base64.urlsafe_b64encode(hmac.digest(b"s" * 32, f"table:{key}:7".encode(), "sha256"))
    async with rollseal.connect(server.invite(token.decode().rstrip("="))) as gm:
        assert gm.table == first
        renamed = await gm.rename_table("Friday")
    assert await table_of(link, "7", name="Ignored") == renamed
    assert first.id not in {(await table_of(link, 8)).id, (await table_of(link, 7, "t" * 32)).id}


async def test_a_connection_in_use_is_not_idle_and_a_closed_one_stays_closed(link):
    async with rollseal.connect_tables(link, secret=SECRET, idle=0) as tables:
        async with tables.at(7) as outer:
            async with tables.at(7) as inner:
                await inner.roll("1d6")
            assert (await outer.roll("1d6")).seq == 3
        async with tables.at(7) as later:
            assert (await later.roll("1d6")).seq == 4
    with pytest.raises(UnavailableError, match="closed"):
        await tables.at(7).__aenter__()


async def test_a_revoked_seat_is_not_made_again(link, host):
    table = await table_of(link, 7)
    await host.ask("revoke_seat", seat=(await host.ask("seats", table=table.id))["seats"][0]["id"])
    with pytest.raises(RefusedError, match=r"No table can be had.*revoked"):
        await table_of(link, 7)


async def test_wrong_arguments(link, gm_invite):
    for arguments, said in [
        ((gm_invite, 7), "only the host"),
        ((link, 7, "hunter2"), "^secret must be random text[^2]*32 characters[^2]*$"),
        ((link, None), "community is null"),
        ((link, ""), "community is"),
    ]:
        with pytest.raises(InputError, match=said):
            await table_of(*arguments)


async def test_choosing_by_numbers(gm_invite):
    async with rollseal.connect(gm_invite) as table:
        rolled = await table.roll(POOL)
        for seq, index, error in [
            (1, 0, InputError),
            (0, 0, InputError),
            (99, 0, RefusedError),
            (rolled.seq, -1, ChoiceError),
            (rolled.seq, True, ChoiceError),
            (rolled.seq, len(rolled.outcome.choices), ChoiceError),
        ]:
            with pytest.raises(error):
                await table.choose(seq, index)
        chosen = await table.choose(rolled.seq, 1)
    assert chosen.roll.steps[-1].choice == rolled.outcome.choices[1]


async def test_a_rush_of_communities_does_not_crowd_the_server(link, monkeypatch):
    monkeypatch.setattr("rollseal_server.sockets.connections.MAX_BEFORE_HELLO", 40)

    async def total_at(community):
        async with tables.at(community) as table:
            return (await table.roll("1d1")).outcome.total

    async with rollseal.connect_tables(link, secret=SECRET) as tables:
        assert await asyncio.gather(*map(total_at, range(80))) == [1] * 80
