"""Tables that strangers start: their limits, and their expiry."""

import asyncio
from datetime import UTC, datetime, timedelta
from ipaddress import ip_network

import pytest

from rollseal import InputError
from rollseal_server.ledger import upkeep
from rollseal_server.settings import Settings
from rollseal_server.sockets import strangers
from rollseal_server.sockets.networks import network_of
from rollseal_server.stores import queries
from tests.support.strangers import both_stores, new_token, refusal, serving, stranger, two_nodes


async def start(server, forwarded=None):
    token, token_hash = new_token()
    fields = {"name": "Friday", "token_hash": token_hash}
    return await stranger(server, "start_table", forwarded=forwarded, **fields) | {"token": token}


def in_days(days):
    return str(datetime.now(UTC).date() + timedelta(days))


async def test_it_is_off_by_default(server, key):
    about = await stranger(server, "about")
    assert (about["key"], about["community"]) == (key, None)
    assert refusal(await start(server)) == ("forbidden", "no_community")


@both_stores
async def test_a_stranger_starts_a_table_and_is_its_gm(tmp_path, database, dial):
    async with serving(tmp_path, database, community=True, run_by="The Tuesday Club") as server:
        assert (await stranger(server, "about"))["community"] == {
            "run_by": "The Tuesday Club",
            "tables_per_address": 5,
            "table_limit": 50,
            "expire_after": None,
        }
        token, token_hash = new_token()
        started, resent = [
            await stranger(server, "start_table", name="Friday", token_hash=token_hash)
            for _ in range(2)
        ]
        gm = await dial(server.invite(token))
        assert (gm.welcome["role"], gm.welcome["table"], resent) == (
            "gm",
            started["table"],
            started,
        )
        assert started["table"]["expires"] is None
        rolled = await gm.roll()
        host = await dial(server.invite(server.node.host_token))
        friday, _ = (await host.ask("tables"))["tables"]
        assert friday["size"] == sum(map(len, await gm.ledger()))
        assert friday["last_used"] == rolled["record"]["time"]


@both_stores
async def test_limits_outlast_a_deletion_and_a_restart(tmp_path, database, dial):
    limits = {"tables_per_address": 1, "tables_per_day": 3, "max_tables": 2}
    settings = {"community": True, "trust_proxy": "127.0.0.1", **limits}
    async with serving(tmp_path, database, **settings) as server:
        made = [await start(server, address) for address in ("2001:db8:0:1::1", "192.0.2.1")]
        assert refusal(await start(server, "2001:db8:0:2::2")) == ("over_limit", "address")
        assert refusal(await start(server, "192.0.2.2")) == ("over_limit", "tables")
        for each in made:
            await (await dial(server.invite(each["token"]))).ask("delete_table")
    async with serving(tmp_path, database, **settings) as server:
        assert refusal(await start(server, "192.0.2.1")) == ("over_limit", "address")
        assert (await start(server, "192.0.2.2"))["type"] == "started"
        assert refusal(await start(server, "192.0.2.3")) == ("over_limit", "day")
        age = "UPDATE quota_uses SET ends_at = ends_at - 86400"
        await server.node.store.write(lambda store: store.execute(age))
        assert (await start(server, "192.0.2.1"))["type"] == "started"


async def test_nodes_share_the_limits_and_trust_no_proxy_unasked(tmp_path, postgres):
    async with two_nodes(tmp_path, postgres.new_database(), community=True) as nodes:
        replies = await asyncio.gather(*(start(nodes[n % 2], f"192.0.2.{n}") for n in range(16)))
    assert sorted(each.get("reason", "") for each in replies) == [""] * 5 + ["address"] * 11


async def test_a_flood_is_refused_with_no_commit_and_spares_other_addresses(tmp_path, monkeypatch):
    monkeypatch.setattr(strangers, "REQUESTS_PER_SECOND", 0.5)
    settings = {"community": True, "trust_proxy": "127.0.0.1", "tables_per_address": 1}
    async with serving(tmp_path, **settings) as server:
        await start(server, "192.0.2.1")

        def commits():
            return server.node.metrics.registry.get_sample_value("rollseal_commit_seconds_count")

        before, reader = commits(), await server.node.store.read(lambda store: store)
        replies = await asyncio.gather(*(start(server, "192.0.2.1") for _ in range(30)))
        assert {each["code"] for each in replies} == {"over_limit", "rate_limited"}
        assert (commits(), await server.node.store.read(lambda store: store)) == (before, reader)
        assert (await start(server, "192.0.2.2"))["type"] == "started"


async def test_one_address_cannot_take_every_place_in_the_queue(tmp_path):
    async with serving(tmp_path, community=True, trust_proxy="127.0.0.1") as server:
        async with server.node.strangers._pace.turn():  # As while one request is slow.
            flood = [start(server, "192.0.2.1") for _ in range(strangers.MAX_AT_ONCE + 1)]
            flood = list(map(asyncio.create_task, flood))
            await asyncio.wait(flood, return_when=asyncio.FIRST_COMPLETED)
            assert (await stranger(server, "about", forwarded="192.0.2.2"))["type"] == "about"
        await asyncio.gather(*flood)


@both_stores
async def test_the_tables_of_one_address_have_one_share_of_the_core(tmp_path, database, dial):
    async with serving(tmp_path, database, community=True, trust_proxy="127.0.0.1") as server:
        paces = []
        for address in ("192.0.2.1", "192.0.2.1", "192.0.2.2"):
            started = await start(server, address)
            await dial(server.invite(started["token"]))
            [gm] = server.node.rooms.members(started["table"]["id"])
            paces.append(gm.pace)
        paces[0].charge(3600)
        in_debt = [each.is_in_debt() for each in (*paces, server.node.host_pace)]
        assert in_debt == [True, True, False, False]


@pytest.mark.parametrize(
    ("peer", "forwarded", "network"),
    [
        ("192.0.2.1", ["198.51.100.1"], "192.0.2.1"),
        ("10.0.0.1", ["203.0.113.9, 198.51.100.1"], "198.51.100.1"),
        ("10.0.0.1", ["203.0.113.9, 198.51.100.1", "10.0.0.2"], "198.51.100.1"),
        ("::ffff:10.0.0.1", ["198.51.100.1:443"], "198.51.100.1"),
        ("10.0.0.1", ["[2001:db8:0:1ff::1]:443"], "2001:db8:0:100::/56"),
        ("10.0.0.1", ["203.0.113.9, unknown"], "10.0.0.1"),
        ("10.0.0.1", [], "10.0.0.1"),
        ("fe80::1%eth0", [], "fe80::/56"),
    ],
)
def test_whose_address_counts(peer, forwarded, network):
    assert network_of(peer, forwarded, [ip_network("10.0.0.0/8")]) == network


def test_settings(tmp_path):
    given = {}, {"community": True}, {"community": True, "table_limit": 0}
    assert [Settings(data=tmp_path, **each).table_megabytes for each in given] == [1000, 50, 0]
    assert not Settings(data=tmp_path, community=True).may_let_in_home_network
    with pytest.raises(InputError, match="must be the proxy's IP address"):
        Settings(data=tmp_path, trust_proxy="caddy")
    with pytest.raises(InputError, match="--run-by"):
        Settings(data=tmp_path, run_by="a\nb")


@both_stores
async def test_only_strangers_unused_tables_expire(tmp_path, database, dial, monkeypatch):
    def skip_to(day, first=queries.today()):  # noqa: B008
        for module in ("stores.queries.tables", "sockets.rooms"):
            monkeypatch.setattr(f"rollseal_server.{module}.today", lambda: first + day)

    async def names_left():
        await upkeep.tidy(server.node.store, server.node.writer)
        return [table.name for table in await server.node.store.read(lambda q: q.tables())]

    async with serving(tmp_path, database, community=True) as server:
        token = (await start(server))["token"]
    skip_to(100)
    async with serving(tmp_path, database, community=True, expire_after=30) as server:
        assert (await start(server))["table"]["expires"] == in_days(130)
        gm = await dial(server.invite(token))
        assert gm.welcome["table"]["expires"] == in_days(130)
        await gm.ask("watch_table")
        skip_to(130)
        assert await names_left() == ["Friday", "Friday", "Table 1"]
        await gm.roll()
        assert (await gm.reply(None))["table"]["expires"] == in_days(160)
        skip_to(131)
        assert await names_left() == ["Friday", "Table 1"]
    skip_to(500)
    async with serving(tmp_path, database) as server:
        assert await names_left() == ["Friday", "Table 1"]
        assert (await dial(server.invite(token))).welcome["table"]["expires"] is None
