"""What needs no world of its own, of enrolment and of explaining a failed connection."""

import pytest

import rollseal
from rollseal.ledger.encodings import digest
from rollseal.protocol.invites import Invite
from tests.foundry.world import ANA, BEN, GM

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_players_are_enrolled_with_no_secret_passing_through_foundry(world):
    await world.ana.roll("1d20")
    await world.ben.run("await api.roll('1d20')")
    stored = "return localStorage[Object.keys(localStorage).find((k) => k.includes(game.user.id))]"
    tokens = [await each.run(stored) for each in (world.gm, world.ana, world.ben)]
    assert tokens[0] == Invite.parse(world.invite).token
    through_foundry = "".join(world.traffic)
    assert all(digest(token) in through_foundry for token in tokens[1:])
    assert [token for token in tokens if token in through_foundry] == []

    async with rollseal.connect(world.invite) as table:
        seats = {seat.id: (seat.name, seat.role) for seat in await table.seats()}
    assert {user: seats[seat] for user, seat in world.settings["rollseal.seats"].items()} == {
        GM: ("GM", "gm"),
        ANA: ("Ana", "player"),
        BEN: ("Ben <i>B</i>", "player"),
    }


async def test_the_advice_on_a_failed_connection_fits_the_page(world):
    told = await world.ana.run(
        """const { connectionAdvice } = await import("/modules/rollseal/foundry/core/trouble.mjs");
        const { RollsealError } = await import("/modules/rollseal/client/rollseal.mjs");
        const error = new RollsealError("unavailable", "");
        return given.map(([page, url]) => connectionAdvice(error, url, new URL(page)));""",
        [
            ["https://vtt.example/", "http://dice.example/"],
            ["https://vtt.example/", "https://dice.example/"],
            ["http://vtt.example/", "http://dice.example/"],
            ["http://localhost/", "http://dice.example/"],
        ],
    )
    advice = "This page is on https", "asking for permission", "over plain http"
    found = [[saying for saying in advice if saying in each] for each in told]
    assert found == [*([saying] for saying in advice), []]
