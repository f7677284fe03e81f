"""How the client sends a check: its dialect, its revision and its spellings."""

from tests.browser.visits import changing
from tests.support.forge import payload


async def test_the_client_takes_a_dialect(gm, gm_invite, js):
    found = await js(
        """const table = await connect(invite), dialect = "avrae";
        await table.roll("1d20 adv", { dialect });
        await table.roll("2D", { dialect: "foundry" });
        return [
          (await table.odds("4d6k3mi0", { dialect })).mean,
          (await table.interpret("4d6k3", { dialect })).readings[0].formula,
          await faultOf(() => table.roll("1d6", { dialect: "maiden" })),
        ];""",
        invite=gm_invite,
    )
    assert found[:2] == [2, "4d6kh3"]
    assert found[2].startswith('bad_request: dialect is "maiden", but this server has only foundry')
    rolls = [payload(receipt)["roll"] for receipt in (await gm.ledger())[1:]]
    signed = [(roll["check"]["kind"], roll["rev"]) for roll in rolls]
    assert signed == [("avrae", 2), ("formula", 3)]


async def test_the_revision_is_settled_before_the_nonce_is_sent(awkward, js, relay):
    rolling = """const table = await connect(invite);
      const entry = await table.roll({ kind: "test.revised", bonus }).catch((error) => error);
      return entry.code ?? [entry.roll.rev, entry.roll.outcome.total];"""
    assert await js(rolling, invite=relay.invite, bonus=0) == [2, 1]
    assert await js(rolling, invite=relay.invite, bonus=5) == [2, 6]
    assert [each.get("rev") for each in relay.sent("roll")] == [2, 2]
    relay.request = changing("roll", rev=1)
    assert await js(rolling, invite=relay.invite, bonus=5) == "bad_check"


async def test_a_check_must_be_recorded_less_its_defaults_and_no_more(js, relay):
    check = {"kind": "traveller-pool", "catastrophe": 3, "characteristic": None, "modifiers": [1]}
    check["skill"] = {"level": None, "required": 1, "penalty": None}
    rolling = "return faultOf(async () => (await connect(invite)).roll(check));"
    assert await js(rolling, invite=relay.invite, check=check) is None
    relay.request = changing("roll", check=check | {"modifiers": []})
    assert "the check differs" in await js(rolling, invite=relay.invite, check=check)


async def test_a_sources_own_spellings(gm_invite, js):
    check = {"kind": "victory-pool", "characteristic": 1, "skill": 1, "difficulty": "Very easy"}
    rolling = "return (await (await connect(invite)).roll(check)).roll.check.difficulty;"
    assert await js(rolling, invite=gm_invite, check=check) == "very-easy"
