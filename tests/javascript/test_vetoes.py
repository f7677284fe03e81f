"""Both clients tell a restart, which leaves a notice, from a host who throws a roll away."""

import pytest

import rollseal
from tests.javascript.relay import SocketRelay

ROLL_TWICE = """const gm = await connect(invite), codes = [];
  for (const _ of "12") codes.push(await gm.roll("1d6").then(() => null, ({ code }) => code));
  return codes;"""


@pytest.fixture(params=["Python", "JavaScript"])
def roll_twice(request, js):
    async def in_python(invite):
        codes = []
        async with rollseal.connect(invite) as gm:
            for _ in range(2):
                with pytest.raises(rollseal.RollsealError) as raised:
                    await gm.roll("1d6")
                codes.append(raised.value.code)
        return codes

    return in_python if request.param == "Python" else lambda invite: js(ROLL_TWICE, invite=invite)


def with_a_void_ticket(message):
    return message | {"ticket": f"{'0' * 32}.{'0' * 64}"} if message["type"] == "roll" else message


@pytest.mark.parametrize("named", [None, 1, 99])
async def test_a_refusal_that_names_no_such_notice_is_a_veto(relay, roll_twice, named):
    relay.request = with_a_void_ticket
    relay.reply = lambda message: message | {"seq": named} if "code" in message else message
    assert await roll_twice(relay.invite) == ["vetoed", "vetoed"]


async def test_one_notice_excuses_only_the_tickets_from_before_it(served, roll_twice):
    served.kill()
    async with SocketRelay.before(served.start().gm) as relay:
        relay.request = with_a_void_ticket
        assert await roll_twice(relay.invite) == ["bad_ticket", "vetoed"]
        assert await roll_twice(relay.invite) == ["vetoed", "vetoed"]
