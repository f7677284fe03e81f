"""The JavaScript client and the server, with one of them from release 1.0."""

import pytest

import rollseal
from tests.support import release_1_0

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]

EVENING = """
  const gm = await connect(invite);
  const check = { kind: "victory-pool", characteristic: 5, skill: 9, difficulty: 20 };
  const rolled = await gm.roll(check, { visibility: "gm", cut: true });
  const chosen = await gm.choose(rolled, rolled.roll.outcome.choices[0], { cut: true });
  await gm.reveal(chosen.seq);
  const last = await gm.roll("1d20 + 5");
  const states = [];
  for await (const { seq, record, receipt } of gm.watch({ after: 0 })) {
    if (record?.type === "roll") states.push((await gm.verify(receipt)).state);
    if (seq === last.seq) break;
  }
  const refusal = gm.call && (await faultOf(() => gm.call("1d6", { seats: [gm.seat.id] })));
  gm.close();
  return { states, refusal };
"""


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    with release_1_0.server(tmp_path_factory.mktemp("old") / "data") as server:
        yield server


async def test_its_client_works_at_a_table_that_declares_and_calls(old, table, visit):
    async with rollseal.connect(table.invite) as gm:
        call = await gm.call({"kind": "formula"}, seats=[gm.seat.id])
        await gm.roll("1d20", answers=call.seq, cut=True)
        await gm.close_entry(call.seq)
    old_js = await visit.script(old.url, bypass_csp=True)
    told = await old_js(EVENING, invite=table.invite)
    assert told == {"states": ["valid"] * 4, "refusal": None}


async def test_its_server_serves_this_client_without_what_is_new(old, site, visit):
    js = await visit.script(site.url, bypass_csp=True)
    told = await js(EVENING, invite=old.gm)
    assert told["states"] == ["valid"] * 3
    assert "This server's release" in told["refusal"]
