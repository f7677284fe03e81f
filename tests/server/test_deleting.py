"""Deleting a table."""

import asyncio
from functools import partial

import pytest

import rollseal
from rollseal.ledger.signatures import tag_of
from rollseal_server.cli.fetching import fetch
from rollseal_server.ledger import tables, upkeep
from rollseal_server.stores.schema import RELATIONS
from tests.support.strangers import both_stores, new_token, refusal, serving, stranger, two_nodes

DELETED = "unauthorized", "deleted"


async def relations_naming(server, table):
    def read(store):
        rows = {each: store.execute(f"SELECT * FROM {each}") for each in (*RELATIONS, "meta")}
        return {relation for relation, found in rows.items() if table in repr(found)}

    return await server.node.store.read(read)


async def why_closed(wire):
    await asyncio.wait_for(wire.socket.wait_closed(), 20)
    return wire.socket.close_reason


@both_stores
async def test_all_of_it_goes_and_everyone_is_told(server, gm, ana, host, dial, monkeypatch):
    monkeypatch.setattr("rollseal_server.stores.queries.tables._ERASED_AT_ONCE", 2)
    table, code = gm.welcome["table"]["id"], (await gm.ask("join_link"))["code"]
    other = await dial(server.invite((await host.ask("create_table", name="Other"))["token"]))
    check = {"kind": "formula", "formula": "1d20"}
    call = (await gm.ask("call", seats=[ana.id], check=check))["record"]["seq"]
    rolled = await ana.ask("roll", **(await ana.declared(cut=False, answers=call))[1])
    await gm.ask("close", seq=call)
    await ana.ask("save_character", name="Alia")
    await stranger(server, "join", code=code, name="Cleo", token_hash=new_token()[1])
    assert len(await relations_naming(server, table)) == 10

    assert (await ana.ask("delete_table"))["code"] == "forbidden"
    assert (await other.ask("delete_table", table=table))["code"] == "forbidden"
    assert (await gm.ask("delete_table"))["type"] == "ok"
    assert await relations_naming(server, table) == {"deleted_tables"}
    assert {await why_closed(each) for each in (gm, ana)} == {"This table was deleted."}
    assert refusal((await dial(ana.invite)).welcome) == DELETED
    assert refusal(await stranger(server, "preview_join", code=code)) == DELETED
    assert refusal(await host.ask("delete_table", table=table)) == ("not_found", "deleted")
    assert refusal(await host.ask("delete_table", table="none")) == ("not_found", None)
    path = f"entries/{table}/{rolled['record']['seq']}/{tag_of(rolled['receipt'])}"
    gone = await asyncio.to_thread(fetch, server.url + path)
    assert (gone.status, b"has been deleted" in gone.body) == (410, True)
    assert ((await other.roll())["type"], len(await other.ledger())) == ("rolled", 2)


@both_stores
async def test_what_is_kept_does_not_grow_with_the_invites(server, gm, ana, monkeypatch):
    monkeypatch.setattr("rollseal_server.stores.queries.tables._DELETED_TOKENS_KEPT", 2)
    for request in ("invite", "revoke_seat", "invite", "invite", "invite"):
        assert "code" not in await gm.ask(request, seat=ana.id)
    await gm.ask("delete_table")

    def count(store):
        relations = ("tokens", "revoked_tokens", "deleted_tokens")
        return [len(store.execute(f"SELECT * FROM {each}")) for each in relations]

    assert await server.node.store.read(count) == [0, 0, 2]


@both_stores
async def test_requests_in_the_same_commit_leave_nothing_behind(server, gm, ana, host):
    table = gm.welcome["table"]["id"]
    replies = await asyncio.gather(
        *(ana.roll(), gm.ask("delete_table"), host.ask("rename_table", name="Late", table=table))
    )
    assert {each.get("reason", "deleted") for each in replies} == {"deleted"}
    assert await relations_naming(server, table) == {"deleted_tables"}


@both_stores
@pytest.mark.parametrize("has_other", [False, True])
async def test_the_first_table_stays_deleted(tmp_path, database, dial, has_other):
    async with serving(tmp_path, database) as server:
        token, host = server.node.first_token, await dial(server.invite(server.node.host_token))
        if has_other:
            await host.ask("create_table", name="Other")
        await (await dial(server.invite(token))).ask("delete_table")
        assert refusal((await dial(server.invite(token))).welcome) == DELETED
    async with serving(tmp_path, database) as server:
        node = server.node
        assert (node.first_token, node.is_new, node.was_behind) == (None, False, False)
        assert refusal((await dial(server.invite(token))).welcome) == DELETED
        assert len(await node.store.read(lambda store: store.tables())) == has_other


async def test_a_ledger_that_a_crash_left_is_erased_from_the_file(tmp_path, dial):
    async with serving(tmp_path) as server:
        gm = await dial(server.invite(server.node.first_token))
        receipt, table = (await gm.roll())["receipt"], gm.welcome["table"]["id"]
        await server.node.writer.submit(partial(tables.delete, table), table)
    assert receipt[-80:].encode() in (tmp_path / "ledger.sqlite").read_bytes()
    async with serving(tmp_path) as server:
        await upkeep.tidy(server.node.store, server.node.writer)
    assert receipt[-80:].encode() not in (tmp_path / "ledger.sqlite").read_bytes()


async def test_seats_on_another_node_are_told(tmp_path, postgres, dial):
    async with two_nodes(tmp_path, postgres.new_database()) as (here, there):
        invite = there.invite(there.node.first_token)
        bare, host = await dial(invite), await dial(here.invite(here.node.host_token))
        async with rollseal.connect(invite) as table:
            await table.roll("1d6")
            await anext(entries := table.watch(1))
            await host.ask("delete_table", table=table.table.id)
            for waiting in (anext(entries), table.roll("1d6")):
                with pytest.raises(rollseal.RefusedError, match="has been deleted"):
                    await waiting
        assert await why_closed(bare) == "This table was deleted."
        epoch = there.node.writer.ticket_key.epoch
        await there.node.writer.probe(table.table.id)
        assert there.node.writer.ticket_key.epoch == epoch  # It was not taken for a loss.
