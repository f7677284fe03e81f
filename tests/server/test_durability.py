import asyncio
import os
import random
import resource

import pytest

import rollseal
from rollseal_server.stores.queries import StoreError
from tests.support.crowd import crowding
from tests.support.processes import health

KILLS = int(os.environ.get("KILLS", "3"))
POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 25}


@pytest.mark.timeout(60 + 20 * KILLS)
@pytest.mark.slow
async def test_nothing_is_lost_or_doubled_when_the_server_is_killed_under_load(served):
    chance = random.Random(1)
    async with crowding(*[served.gm] * 8) as crowd:
        for _ in range(KILLS):
            await crowd.progress(chance.randrange(10, 80))
            served.kill()
            await asyncio.to_thread(served.start)
    await crowd.check(served.gm)


async def test_a_resent_request_gets_the_same_receipt_after_a_restart(served, dial):
    gm = await dial(served.gm)
    stake = await gm.stake()
    first = await gm.roll(**stake)
    served.kill()
    gm = await dial(served.start().gm)
    assert (await gm.roll(**stake))["receipt"] == first["receipt"]
    assert (await gm.roll())["record"]["seq"] == 3


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
@pytest.mark.parametrize("takes_effect", [False, True])
@pytest.mark.slow
async def test_a_fault_at_each_store_operation(server, gm, ana, key, monkeypatch, takes_effect):
    queries = await server.node.store.read(type)
    execute, countdown = queries.execute, [-1]

    def faulty(self, *arguments):
        countdown[0] -= (is_writing := self is server.node.store._writer._queries)
        if countdown[0] != 0 or not is_writing:
            return execute(self, *arguments)
        if takes_effect:
            execute(self, *arguments)
        raise StoreError("secret detail")

    # Or a heartbeat could take the fault that was meant for a request.
    server.node._chores["presence"].cancel()
    await server.node.writer.probe()
    monkeypatch.setattr(queries, "execute", faulty)
    await ana.ask("watch", after=2)

    async def at_each_statement(kind, fields):
        """Fail the first statement, then the second, and so on, resending each time."""
        replies = []
        for statement in range(1, 99):
            request = await fields(statement)
            countdown[0] = statement
            reply = await gm.ask(kind, **request)
            countdown[0] = -1
            if reply["type"] != "error":
                assert statement > 5
                return [*replies, reply]
            assert (reply["code"], "secret" in reply["message"]) == ("unavailable", False)
            replies.append(await gm.ask(kind, **request))
        raise AssertionError("The request never got through.")

    async def roll(_):
        return {"check": POOL, "visibility": "gm", **await gm.stake()}

    async def choose(_):
        parent = (await gm.roll(POOL))["record"]["seq"]
        return {"parent": parent, "choice": {"type": "reroll", "die": 0}, **await gm.stake()}

    async def reveal(_):
        return {"seq": (await gm.roll(visibility="blind"))["record"]["seq"]}

    async def create_seat(number):
        return {"name": f"P{number}", "role": "player", "token_hash": f"{number:064}"}

    rolls, choices, reveals, seats = [
        await at_each_statement(each.__name__, each) for each in (roll, choose, reveal, create_seat)
    ]
    ledger = await gm.ledger()
    assert len(ledger) == 2 + len(rolls) + 2 * len(choices) + 2 * len(reveals) + len(seats)
    assert {each["receipt"] for each in rolls + choices + reveals} <= set(ledger)
    assert rollseal.audit(ledger, key).ok
    assert [(await ana.reply(None))["receipt"] for _ in ledger[2:]] == (await ana.ledger())[2:]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
async def test_a_full_disk_is_unavailable_until_there_is_room(served, dial):
    def allow(size):
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    gm = await dial(served.gm)
    stake, before = await gm.stake(), await gm.roll()
    allow(2000)
    for _ in range(2):
        assert (await gm.roll(**stake))["code"] == "unavailable"
    assert health(served) == 503
    allow(resource.RLIM_INFINITY)
    assert health(served) == 200
    after = await gm.roll(**stake)
    assert (await gm.ledger())[1:] == [before["receipt"], after["receipt"]]
    assert (served.log.count("Can't record rolls"), served.log.count("Recording rolls again")) == (
        1,
        1,
    )
