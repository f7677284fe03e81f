"""Calls, closes and follow-ups in the JavaScript client."""

import pytest

import rollseal
from tests.browser.visits import changing

pytestmark = pytest.mark.asyncio(loop_scope="session")

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 1}


async def test_a_contest_with_a_hidden_target_and_damage(site, table, js):
    found = await js(
        """const [gm, ana] = [await connect(invite), await connect(hers)];
        const seats = [ana.seat.id, gm.seat.id], terms = { kind: pool.kind, difficulty: 1 };
        const { seq } = await gm.call(terms, { seats, label: "Duel", target: 7, hidden: true });
        const stands = async (client) => {
          const { target, closedBy, waiting, answers } = await client.standings(seq);
          const ranks = answers.map(({ record, rank, reached }) => [record.seq, rank, reached]);
          return [target, closedBy, waiting.map(({ name }) => name), ranks];
        };
        const found = { open: await ana.openCalls(), empty: await stands(ana) };
        const best = { ...pool, modifiers: [20] };
        await gm.roll(best, { actor: "Baron", visibility: "gm", answers: seq });
        const first = await ana.roll(pool, { answers: seq });
        const mine = await ana.choose(first, first.roll.outcome.choices[0]);
        found.twice = await faultOf(() => ana.roll(pool, { answers: seq }));
        [found.hers, found.his] = [await stands(ana), await stands(gm)];
        await gm.closeEntry(seq);
        await gm.reveal(5);
        found.closed = await stands(ana);
        await ana.roll({ ...mine.detail.follow_ups[0].check, weapon: 5 }, { answers: mine.seq });
        found.links = ana.linksOf(mine.record);
        [gm, ana].forEach((each) => each.close());
        return found;""",
        invite=table.invite,
        hers=await table.seat("Ana"),
        pool=POOL,
    )
    assert found.pop("twice").startswith("already_answered")
    assert found == {
        "open": [3],
        "empty": [None, None, ["Ana", "GM"], []],
        "hers": [None, None, [], [[8, 1, None], [5, None, None]]],
        "his": [7, None, [], [[5, 1, True], [8, 2, True]]],
        "closed": [7, 9, [], [[5, 1, True], [8, 2, True]]],
        "links": {"answers": 3, "closedBy": 9, "followedBy": 12},
    }
    assert rollseal.audit(await table.gm.ledger(), site.key).ok


async def test_a_gm_is_not_told_another_target(table, relay):
    relay.reply = changing("calls", calls=[{"seq": 2, "target": 8, "salt": "5a" * 16}])
    fault = await relay.js(
        """const gm = await connect(invite);
        return faultOf(() => gm.call("1d20", { seats: [gm.seat.id], target: 7, hidden: true }));""",
        invite=table.invite,
    )
    assert fault.startswith("bad_call")


@pytest.mark.slow
async def test_a_roll_that_a_close_stopped_is_told_and_shown(table, js):
    fault, stopped = await js(
        """const gm = await connect(invite);
        const { seq } = await gm.call("1d20", { seats: [gm.seat.id] });
        let kept;
        const onPending = (pending) => {
          if ((kept = pending).declared) throw new Error("Lost.");
        };
        await gm.roll("1d20", { answers: seq, onPending }).catch(() => {});
        await gm.closeEntry(seq);
        const found = [await faultOf(() => gm.resume(kept)), (await gm.standings(seq)).stopped];
        gm.close();
        return found;""",
        invite=table.invite,
    )
    assert "Entry 4 closed it after your roll was sent" in fault
    assert [each["seq"] for each in stopped] == [3]
