"""The JavaScript client reads the ledger once for all of a table's calls."""

import pytest

import rollseal

CALLS = 24
ASKING = {
    "at once": "found.push(...(await Promise.all(seqs.map((seq) => gm.standings(seq)))));",
    "oldest first": "for (const seq of seqs) found.push(await gm.standings(seq));",
    "newest first": "for (const seq of seqs.reverse()) found.unshift(await gm.standings(seq));",
}


@pytest.mark.parametrize(("order", "times"), [*zip(ASKING, [1, 1, 3], strict=True)])
async def test_many_open_calls(gm, gm_invite, js, relay, order, times):
    async with rollseal.connect(gm_invite) as table:
        terms = {"seats": [table.seat.id], "hidden": True}
        seqs = [(await table.call("1d1", target=n, **terms)).seq for n in range(CALLS)]
        answer = await table.roll("1d1", answers=seqs[0])
    fetched = []
    relay.reply = lambda message: fetched.extend(message.get("receipts", ())) or message
    found = await js(
        f"""const gm = (globalThis.gm = await connect(invite)), found = [];
        {ASKING[order]}
        return found.map(({{ target, answers }}) => [target, answers.length]);""",
        invite=relay.invite,
        seqs=seqs,
    )
    assert found == [[n, n == 0] for n in range(CALLS)]
    assert len(fetched) <= times * answer.seq
    assert len(relay.sent("calls")) == 1
    assert order != "at once" or len(relay.sent("history")) == 1

    await gm.ask("close", seq=seqs[1])
    fetched.clear()
    closed = await js("return (await gm.standings(seq)).closedBy;", seq=seqs[1])
    assert (closed, len(fetched)) == (answer.seq + 1, 1)


async def test_what_is_no_call_spoils_no_later_reading(gm_invite, js):
    faults, answers = await js(
        """const [gm, other] = [await connect(invite), await connect(invite)], faults = [];
        for (const seq of [99, 0, "2", 1]) faults.push(await faultOf(() => gm.standings(seq)));
        const { seq } = await other.call("1d6", { seats: [gm.seat.id] });
        await other.roll("1d6", { answers: seq });
        const { answers } = await gm.standings(seq);
        [gm, other].forEach((each) => each.close());
        return [faults, answers.length];""",
        invite=gm_invite,
    )
    assert [each.endswith("which is not a call.") for each in faults] == [True] * 4
    assert answers == 1
