"""One suite for both databases."""

import asyncio
import threading
from contextlib import closing

import pytest
from msgspec.structs import astuple, replace

import rollseal
from rollseal_server.stores import store_at
from rollseal_server.stores.queries import Queries, Row, StoreError

pytestmark = pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)


def row(seq, **fields):
    return replace(Row("t", seq, "s", f"h.p{seq}.s", "public", None, None, None, None), **fields)


def insert(queries, *rows):
    queries.insert("entries", list(map(astuple, rows)))


@pytest.fixture
async def store(database):
    async with store_at(database) as opened:
        await opened.write(lambda queries: queries.add_table("t", "Tísch 💀", None))
        await opened.write(lambda queries: queries.add_table("u", "Empty", None))
        yield opened


async def add(store, *rows):
    await store.write(lambda queries: insert(queries, *rows))


async def test_entries_come_back_as_they_went_in(store):
    rows = [
        row(1, ticket_id=b"\0\xff", opening="o", visibility="gm"),
        row(2, parent=1),
        row(3, reveals=1),
    ]
    await add(store, *rows, *map(row, range(4, 600)))
    assert await store.read(lambda q: q.entries("t", 0, 3)) == rows
    assert await store.read(lambda q: q.entries("t", 598, 9)) == [row(599)]
    assert await store.read(lambda q: list(q.spent([b"\0\xff", b"other"]))) == rows[:1]
    found = await store.read(lambda q: [q.find("t", by, 1) for by in ("seq", "parent", "reveals")])
    assert found == rows
    assert {
        t: head.seq for t, head in (await store.read(lambda q: q.heads(["t", "u"]))).items()
    } == {"t": 599}


@pytest.mark.parametrize("clash", [{"seq": 1}, {"ticket_id": b"t"}, {"parent": 7}, {"reveals": 7}])
async def test_the_store_itself_refuses_a_second_use_and_keeps_none_of_the_batch(store, clash):
    await add(store, first := row(1, ticket_id=b"t", parent=7, reveals=7))

    def work(queries):
        insert(queries, row(2))
        insert(queries, replace(row(3), **clash))

    with pytest.raises(StoreError):
        await store.write(work)
    await add(store, row(2))
    assert await store.read(lambda q: q.entries("t", 0, 9)) == [first, row(2)]


async def test_a_slow_commit_holds_up_neither_the_loop_nor_a_read(store):
    begun, finish = threading.Event(), threading.Event()
    writing = asyncio.create_task(
        store.write(lambda q: (insert(q, row(1)), begun.set(), finish.wait(20)))
    )
    await asyncio.to_thread(begun.wait)
    assert await store.read(lambda q: q.entries("t", 0, 9)) == []
    finish.set()
    assert (await writing)[-1] is True


async def test_seats_and_tokens(store):
    def seat(queries):
        queries.insert("seats", [("s2", "t", 1, "Zoë", "gm"), ("s1", "t", 2, "Ana", "player")])
        queries.insert("tokens", [("a", "s1"), ("b", "s1"), ("c", "s2")])
        return queries.void_tokens("s1")

    assert sorted(await store.write(seat)) == ["a", "b"]
    assert [(s.name, s.revoked) for s in await store.read(lambda q: q.seats("t"))] == [
        ("Zoë", False),
        ("Ana", True),
    ]
    assert (await store.read(lambda q: q.holder("c"))).table.name == "Tísch 💀"
    assert await store.read(lambda q: (q.holder("a"), q.unknown_tokens(["a", "c"]))) == (
        None,
        {"a"},
    )
    assert [table.id for table in await store.read(lambda q: q.tables(after="u"))] == ["t"]


async def test_commits_are_durable(store, database):
    setting, durable = (
        ("SHOW synchronous_commit", "on") if "postgres" in database else ("PRAGMA synchronous", 2)
    )
    assert await store.write(lambda q: q.execute(setting)) == [(durable,)]


async def test_a_newer_schema_is_refused_and_left_alone(database):
    async with store_at(database) as store:
        await store.write(lambda q: q.set_meta("schema", "99"))
    with pytest.raises(rollseal.InputError, match=r"newer Rollseal \(schema 99"):
        await store_at(database).__aenter__()
    with closing(store_at(database).connect(writing=False)) as queries:
        assert Queries.meta(queries) == {"schema": "99"}


async def test_the_loop_is_given_the_result_while_it_is_being_committed(store):
    told = threading.Event()

    def then(result):
        assert told.wait(10)

    def meanwhile(result):
        seen.append((result, threading.current_thread()))
        told.set()

    seen = []
    await store.write(lambda queries: "the result", then, meanwhile)
    assert seen == [("the result", threading.current_thread())]
