"""No ticket outlives the run that issued it, and no ticket is refused without a trace."""

import asyncio
import shutil

import pytest

import rollseal
from tests.support.forge import payload
from tests.support.processes import ServerProcess


async def events(wire):
    return [event for each in await wire.ledger() if (event := payload(each).get("event"))]


async def test_a_whole_folder_that_is_put_back_revives_no_ticket(served, dial, tmp_path):
    served.stop()
    shutil.copytree(served.data, tmp_path / "copy")
    gm = await dial(served.start().gm)
    disclosed = [(await gm.roll())["record"]["proofs"][0]["ticket"] for _ in range(10)]
    served.stop()
    shutil.rmtree(served.data)
    shutil.copytree(tmp_path / "copy", served.data)
    gm = await dial(served.start().gm)
    refusals = [await gm.roll(ticket=ticket) for ticket in disclosed]
    assert {(each["code"], each["seq"]) for each in refusals} == {("bad_ticket", 2)}
    assert await events(gm) == ["seat-created", "restarted"]
    assert rollseal.audit(await gm.ledger(), served.key).ok


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
@pytest.mark.slow
async def test_two_copies_that_are_served_at_once_share_no_ticket(
    database, tmp_path, request, dial
):
    is_shared = database.startswith("postgres")
    with ServerProcess(tmp_path / "one", *["--database", database] * is_shared) as one:
        gm = await dial(one.gm)
        shutil.copytree(one.data, tmp_path / "two")
        # The copy says that a node was alive a moment ago.
        copy = (
            ["--database", request.getfixturevalue("postgres").copy(database)] if is_shared else []
        )
        with ServerProcess(tmp_path / "two", *copy) as two:
            twin = await dial(two.gm)
            for here, there in [(gm, twin), (twin, gm)]:
                disclosed = (await here.roll())["record"]["proofs"][0]["ticket"]
                assert (await there.roll(ticket=disclosed))["code"] == "bad_ticket"


@pytest.mark.slow
async def test_a_cluster_keeps_its_tickets_until_its_last_node_is_gone(postgres, tmp_path, dial):
    options = tmp_path, "--database", postgres.new_database()
    with ServerProcess(*options) as one:
        first, second = (await dial(one.gm)).tickets[:2]
        with ServerProcess(*options) as two:
            assert (await (await dial(two.gm)).roll(ticket=first))["type"] == "rolled"
        one.kill()
        assert (await (await dial(one.start().gm)).roll(ticket=second))["code"] == "bad_ticket"


async def test_a_declared_ticket_is_void_too_and_each_run_gives_one_notice(served, dial):
    for run in (1, 2):
        gm = await dial(served.gm)
        _, roll = await gm.declared(cut=False)
        served.kill()
        later = await dial(served.start().gm)
        assert (await events(later)).count("restarted") == run - 1, "A restart alone needs none."
        refusals = [await later.ask("roll", **roll), await later.roll(**await gm.stake())]
        assert {(each["code"], each["seq"]) for each in refusals} == {("bad_ticket", 2 * run + 1)}


async def test_a_made_up_ticket_leaves_no_notice_at_a_table_that_saw_no_restart(gm):
    assert "seq" not in await gm.roll(ticket=f"{'0' * 32}.{'0' * 64}")
    assert await events(gm) == ["seat-created"]


async def test_a_roll_that_a_restart_voided_is_told_of_and_not_made_again(served):
    async with rollseal.connect(served.gm) as gm:
        served.kill()  # The client sends its roll before it can hear of this.
        rolling = asyncio.create_task(gm.roll("1d20", cut=False))
        await asyncio.to_thread(served.start)
        with pytest.raises(rollseal.RefusedError, match="not in the ledger") as raised:
            await rolling
        assert (raised.value.code, raised.value.seq) == ("bad_ticket", 2)
        assert (await gm.roll("1d20")).seq == 3


async def test_rolls_that_wait_their_turn_take_their_tickets_after_the_outage(served):
    async with rollseal.connect(served.gm) as gm:
        served.kill()
        rolling = asyncio.gather(
            *(gm.roll("1d20", cut=True) for _ in range(3)), return_exceptions=True
        )
        await asyncio.to_thread(served.start)
        assert [type(each) for each in await rolling] == [
            rollseal.RefusedError,
            *[rollseal.Rolled] * 2,
        ]
