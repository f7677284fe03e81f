"""Two nodes on one PostgreSQL."""

import asyncio
from contextlib import ExitStack

import pytest

import rollseal
from tests.support.crowd import crowding
from tests.support.cutters import cutting
from tests.support.forge import payload
from tests.support.processes import ServerProcess, rollseal_command


@pytest.fixture
def nodes(tmp_path, postgres):
    """Started at the same moment, on an empty database and with no secret yet."""
    options = "--database", postgres.new_database(), "--rate-limit", 0
    with ExitStack() as stack:
        pair = [ServerProcess(tmp_path, *options).launch() for _ in range(2)]
        for node in pair:
            stack.push(node)
        assert sum("this is a new one" in node.ready().banner for node in pair) == 1
        yield pair


@pytest.mark.slow
async def test_one_chain_through_a_killed_node_and_a_database_crash(nodes, postgres):
    streams = [[], []]

    async def watch(node, stream):
        async with rollseal.connect(node.gm) as table:
            async for entry in table.watch(0):
                stream.append(entry.receipt)

    watchers = list(map(asyncio.create_task, map(watch, nodes, streams)))
    async with crowding(*[node.gm for node in nodes] * 3) as crowd:
        await crowd.progress(60)
        nodes[0].kill()
        await crowd.progress(30)
        await asyncio.to_thread(nodes[0].start)
        await crowd.progress(30)
        await asyncio.to_thread(postgres.crash)
        await asyncio.to_thread(postgres.start)
        await crowd.progress(60)
    ledger = await crowd.check(nodes[1].gm)
    async with asyncio.timeout(30):
        while min(map(len, streams)) < len(ledger):
            await asyncio.sleep(0.02)
    assert streams == [ledger, ledger]
    for watcher in watchers:
        watcher.cancel()


@pytest.mark.slow
async def test_races_reveals_and_revocations_across_nodes(nodes, dial):
    here, there = [await dial(node.gm) for node in nodes]
    for _ in range(20):
        ticket = (await here.stake())["ticket"]
        race = await asyncio.gather(here.roll(ticket=ticket), there.roll(ticket=ticket))
        assert sorted(each.get("code", "") for each in race) == ["", "ticket_spent"]
    seat = await here.ask("create_seat", name="Ana", role="player")
    ana = await dial(f"{nodes[1].url}#token={seat['token']}&key={nodes[1].key}")
    await ana.ask("watch", after=22)
    await here.roll(visibility="blind")
    await here.ask("reveal", seq=23)
    await here.ask("revoke_seat", seat=seat["seat"]["id"])
    assert [(await ana.reply(None))["record"]["type"] for _ in range(3)] == [
        "sealed",
        "reveal",
        "notice",
    ]
    await asyncio.wait_for(ana.socket.wait_closed(), 10)


@pytest.mark.slow
async def test_a_sqlite_ledger_moves_to_postgres_unchanged(served, postgres, dial, tmp_path):
    gm, url = await dial(served.gm), postgres.new_database()
    stake = await gm.stake()
    secret = await gm.roll(visibility="blind", **stake)
    before = await gm.ledger()
    migrate = "migrate", "--data", served.data, "--database", url
    assert "already using" in rollseal_command(*migrate).stderr
    served.kill()
    told = rollseal_command(*migrate).stdout
    assert "Copied 2 entries" in told
    assert f"--data {served.data}" in told.partition(" serve ")[2]
    assert "already holds a ledger" in rollseal_command(*migrate).stderr
    gm = await dial(served.start("--database", url).gm)
    assert await gm.ledger() == before
    assert (await gm.roll(**stake))["receipt"] == secret["receipt"]
    assert (await gm.roll())["record"]["seq"] == 3
    stranger = rollseal_command("serve", "--data", tmp_path / "new", "--port", 0, "--database", url)
    assert (stranger.returncode, "secret is missing" in stranger.stderr) == (2, True)
    served.kill()
    gm = await dial(served.start("--restored").gm)
    assert payload((await gm.ledger())[-1])["event"] == "restored"


async def test_a_roller_and_a_cutter_on_different_nodes(nodes, dial):
    async with rollseal.connect(nodes[0].gm) as gm:
        invite = (await gm.create_seat("Ana")).invite.replace(nodes[0].url, nodes[1].url)

        async def until_ana_is(connected):
            async with asyncio.timeout(20):
                while (await gm.seats())[1].connected != connected:
                    await asyncio.sleep(0.05)

        async with cutting(invite, roller=gm) as ana:
            await until_ana_is(True)
            rolled = [await gm.roll("1d20", cut=True) for _ in range(10)]
            assert {str(each.cut) for each in rolled} == {"Cut by Ana"}
            assert (await ana.saw(rolled[-1])).testimony.code == "my_cut"
        await until_ana_is(False)


@pytest.mark.slow
async def test_each_cut_roll_is_made_once_while_either_node_is_killed(nodes):
    async with rollseal.connect(nodes[0].gm) as gm:
        invite = (await gm.create_seat("Ana")).invite.replace(nodes[0].url, nodes[1].url)
        async with cutting(invite, roller=gm) as ana:
            async with crowding(nodes[0].gm, cut=True) as crowd:
                for node in nodes:
                    await crowd.progress(10)
                    node.kill()
                    await asyncio.to_thread(node.start)
                await crowd.progress(10)
            ledger = await crowd.check(nodes[1].gm)
            await ana.saw(await gm.roll("1d6"))
    assert rollseal.audit(ledger, gm.key).cuts[0].unrolled == 0
    assert not [each for each in ana.entries.values() if each.testimony and each.testimony.is_alarm]


async def test_two_answers_racing_on_two_nodes_have_one_winner(nodes, dial):
    gm = await dial(nodes[0].gm)
    ana = await gm.ask("create_seat", name="Ana", role="player")
    wires = [await dial(f"{node.url}#token={ana['token']}&key={node.key}") for node in nodes]
    for _ in range(5):
        called = await gm.ask("call", seats=[ana["seat"]["id"]], check={"kind": "formula"})
        seq = called["record"]["seq"]
        rolls = [(await wire.declared(answers=seq, cut=False))[1] for wire in wires]
        racing = (wire.ask("roll", **roll) for wire, roll in zip(wires, rolls, strict=True))
        codes = {reply.get("code") for reply in await asyncio.gather(*racing)}
        assert codes == {None, "already_answered"}
    assert rollseal.audit(await gm.ledger(), nodes[0].key).ok
