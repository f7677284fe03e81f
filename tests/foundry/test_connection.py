"""Setting up, enrolment, and everything that can come between a browser and the server."""

import asyncio
import re
from contextlib import AsyncExitStack

import pytest
import pytest_asyncio
from playwright.async_api import expect

import rollseal
from rollseal.ledger.encodings import from_base64, to_base64
from rollseal_server.server import running
from rollseal_server.settings import Settings
from tests.foundry.world import ANA, ASSISTANT, BEN, GM, LOSE_REPLIES, OTHER_ANA
from tests.support.browser import LAN_HOST
from tests.support.processes import ServerProcess

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]


class Host:
    """Stops and starts a server, always on one port."""

    def __init__(self):
        self._running, self.port = AsyncExitStack(), 0

    async def start(self, data):
        settings = Settings(data=data, port=self.port)
        self.server = await self._running.enter_async_context(running(settings))
        self.port = self.server.port

    async def stop(self):
        await self._running.aclose()


@pytest_asyncio.fixture(loop_scope="session")
async def host(tmp_path):
    await (started := Host()).start(tmp_path)
    started.invite = started.server.invite(started.server.node.first_token)
    yield started
    await started.stop()


@pytest_asyncio.fixture(loop_scope="session")
async def world(foundry):
    """A world that nobody has joined yet."""
    async with foundry.world() as opened:
        yield opened
        assert not [error for each in opened.browsers for error in each.errors]


async def seats(invite):
    async with rollseal.connect(invite) as table:
        return {seat.id: seat for seat in await table.seats()}


async def ledger_rolls(invite):
    async with rollseal.connect(invite) as table:
        records = [entry.record async for entry in table.history()]
    return [record for record in records if isinstance(record, rollseal.RollRecord)]


async def test_a_user_keeps_one_seat_across_browsers_and_a_namesake_gets_another(world, host):
    gm, ana = await world.seat(host.invite, ANA)
    first = world.settings["rollseal.seats"][ANA]
    await gm.leave()
    ask, laptop, namesake = await asyncio.gather(
        world.next_emitted(ANA), world.join(ANA), world.join(OTHER_ANA)
    )

    # Only a GM's answer counts.
    forged = {"type": "answer", "hash": ask["hash"], "refusal": "No."}
    await ana.run("await game.socket.emit('module.rollseal', given)", forged)

    await gm.load()
    await asyncio.gather(laptop.seated(), namesake.seated())
    await ana.sees(await laptop.roll("1d20"), "verified")
    table, mine = await seats(host.invite), world.settings["rollseal.seats"]
    assert mine[ANA] == first
    assert re.fullmatch(r"ANA \(\w{4}\)", table[mine[OTHER_ANA]].name)


async def test_a_second_gm_is_seated_as_one_and_keeps_that_seat_with_a_borrowed_invite(world, host):
    gm, assistant = await world.seat(host.invite, ASSISTANT)
    old = await assistant.roll("1d20")
    seat = (await seats(host.invite))[world.settings["rollseal.seats"][ASSISTANT]]
    assert seat.role == "gm"
    assert re.fullmatch(r"host \(\w{4}\)", seat.name), "The server keeps the bare name to itself."
    await assistant.say("/rollseal connect")
    await assistant.paste(host.invite)
    await expect(assistant.window).to_have_count(0)
    await assistant.seated()
    new = await assistant.roll("1d20")
    await gm.sees(new, "verified")
    assert (await gm.run("return api.verify(game.messages.get(given))", old))["state"] == "verified"


async def test_a_revoked_seat_is_not_enrolled_again(world, host):
    _, ana = await world.seat(host.invite, ANA)
    seat = world.settings["rollseal.seats"][ANA]
    async with rollseal.connect(host.invite) as table:
        await table.revoke_seat(seat)
    await ana.is_told("Your seat has been revoked")
    await expect(ana.window).to_have_count(0)
    assert (await seats(host.invite))[seat].revoked


async def test_a_deleted_table_is_named_as_the_cause(world, host):
    gm, ana = await world.seat(host.invite, ANA)
    async with rollseal.connect(host.invite) as table:
        await table.delete_table()
    for each in (gm, ana):
        await each.is_told("Rollseal table has been deleted")


async def test_a_wrong_invite_is_told_its_cause_and_saves_nothing(world, host):
    async with rollseal.connect(host.invite) as table:
        players = str((await table.create_seat("Cy")).invite)
    gm = await world.join(GM)
    for pasted, saying in [
        ("not an invite", "doesn't start with an http"),
        (host.invite.partition("&")[0], "has no key"),
        (players, "a player's invite"),
        (host.server.invite(host.server.node.host_token), "the host's link"),
        (host.invite.replace("token=", "token=x"), "unknown or has been revoked"),
        (host.invite[:-64] + "0" * 64, "has another key"),
        (host.invite.replace(str(host.port), str(world.foundry.port)), "Can't reach the server"),
    ]:
        await gm.paste(pasted)
        await expect(gm.window.get_by_role("alert")).to_contain_text(saying)
    assert (world.settings, await gm.run("return localStorage.length")) == ({}, 0)
    message = await gm.roll("1d20")
    await expect(gm.message(message).locator(".rollseal-badge")).to_have_count(0)

    await gm.paste(f" <{host.invite}> ")
    await gm.is_told("only works on this computer")
    await gm.sees(message, "unsigned")


async def test_a_plain_http_table_relies_on_the_server_and_says_so(world, host):
    gm, ana = await world.seat(host.invite, ANA, host=LAN_HOST)
    assert await gm.run("return [isSecureContext, typeof crypto.subtle]") == [False, "undefined"]
    message = await ana.roll("4d6")
    await gm.sees(message, "verified")
    await gm.message(message).locator(".rollseal-badge").click()
    await gm.window.get_by_text("What was signed").click()
    await expect(gm.window).to_contain_text("can't check signatures here, so it asked")

    # This page can't see that the signature no longer holds.
    card = await ana.run("return (await api.roll('1d20')).receipt")
    head, payload, signature = card.split(".")
    forged = to_base64(from_base64(payload).replace(b'"label":""', b'"label":"x"'))
    flags = {"rollseal": {"receipt": f"{head}.{forged}.{signature}"}}
    await gm.sees(await ana.post(None, rolls=[], flags=flags), "differs", "not in this table's")

    await host.stop()
    await ana.is_told('means "this computer" to every browser')


async def test_a_server_with_another_key_is_not_trusted(world, host, tmp_path):
    gm, ana = await world.seat(host.invite, ANA)
    old = await ana.roll("1d20")
    await host.stop()
    await host.start(tmp_path / "afresh")
    await ana.is_told("another key than the one that this world trusts")
    await gm.sees(await ana.roll("1d20"), "unsigned")

    await gm.run("await new (game.settings.menus.get('rollseal.setup').type)().render(true)")
    await gm.paste(host.server.invite(host.server.node.first_token))
    await asyncio.gather(gm.seated(), ana.seated())
    await gm.sees(await ana.roll("1d20"), "verified")
    await gm.sees(old, "differs", "not signed with this key")


async def test_an_outage_gives_unsigned_rolls_or_none_as_the_gm_has_set(world, host, tmp_path):
    gm, ana, ben = await world.seat(host.invite, ANA, BEN)
    signed = await ana.roll("1d20")
    await gm.sees(await ana.roll("1d6" + " + 1" * 300), "unsigned")
    await host.stop()
    await ana.is_told("Meanwhile, your rolls are unsigned")
    await gm.sees(await ana.roll("1d20"), "unsigned")
    await ben.load()
    await ben.sees(signed, "unchecked")

    await gm.run("await game.settings.set('rollseal', 'outage', 'block')")
    await ana.until("game.settings.get('rollseal', 'outage') === 'block'")
    posted = len(world.messages)
    await ana.say("/r 1d20")
    await ana.is_told("allows only signed rolls. Can't reach the server")
    assert len(world.messages) == posted
    await ana.roll("2 + 2")
    for unsigned in ("new SymbolRoll('2ds').evaluate()", "new foundry.dice.terms.Die().roll()"):
        refusal = await ana.run(f"return {unsigned}.then(() => '', (error) => error.message)")
        assert "allows only signed rolls" in refusal

    await host.start(tmp_path)
    await ben.sees(signed, "verified")
    await ana.is_told("Connected. Your rolls are signed.")
    await ben.sees(await ana.roll("1d20"), "verified")
    assert len(await ledger_rolls(host.invite)) == 2


async def test_a_roll_in_flight_during_a_restart_is_made_once(world, tmp_path):
    with ServerProcess(tmp_path / "data") as server:
        world.before_init = LOSE_REPLIES
        gm, ana, ben = await world.seat(server.gm, ANA, BEN)
        for player in (ana, ben):
            await player.run("globalThis.losing = true")
        rolling = asyncio.create_task(ana.roll("10d20"))
        await ben.run(
            "Promise.allSettled(['1d4', '1d6'].map((each) => new Roll(each).toMessage()))"
        )
        await asyncio.gather(ana.until("globalThis.lost"), ben.until("globalThis.lost"))
        await ana.run("globalThis.losing = false")
        server.kill()

        await ben.window.get_by_role("button", name="Give up").click()
        await ben.is_told("Given up")
        await expect(ben.window).to_have_count(0)
        await expect(ana.window).to_contain_text("This roll will be made once")
        assert not world.messages

        await asyncio.to_thread(server.start)
        await gm.sees(await rolling, "verified")
        await expect(ana.window).to_have_count(0)
        assert len(world.messages) == 1
        first, *again = [request | {"id": None} for request in ana.requests("roll")]
        assert again
        assert all(request == first for request in again)
        names = [record.seat.name for record in await ledger_rolls(server.gm)]
        assert names.count("Ana") == 1


@pytest.mark.parametrize(
    "no_hook",
    [
        "delete foundry.dice.terms.DiceTerm.prototype._roll",
        "foundry.dice.terms.Die.prototype._roll = async () => undefined",
    ],
    ids=["gone", "never called"],
)
async def test_without_its_hook_the_gm_is_told_once_and_rolls_go_on(world, host, no_hook):
    world.before_init = no_hook
    gm, ana = await world.seat(host.invite, ANA)
    await gm.run("await game.settings.set('rollseal', 'outage', 'block')")
    for roller in (gm, ana, gm):
        await gm.sees(await roller.roll("1d20"), "unsigned")
    assert not ana.requests("roll")
    for each, times in ((gm, 1), (ana, 0)):
        notices = each.page.locator("#notifications li", has_text="supply the dice")
        await expect(notices).to_have_count(times)
