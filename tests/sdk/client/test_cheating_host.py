"""A GM who hosts: they know every secret, and run a server that does whatever they like."""

import asyncio
import os
import random
import shutil
from collections import Counter
from contextlib import aclosing
from itertools import count

import pytest
from msgspec.structs import replace

import rollseal
from rollseal.client.link import Link
from rollseal.dice.stream import Dice
from rollseal.errors import RefusedError
from rollseal.ledger.fairness import Tally
from rollseal.protocol.invites import Invite
from rollseal.protocol.replies import DeclaredReply, RolledReply
from rollseal.protocol.requests import DeclareRequest, RollRequest
from rollseal_server.ledger import declarations, rolls
from tests.support.cutters import Cutter, cutting
from tests.support.forge import seed_from, sha

D20 = {"kind": "formula", "formula": "1d20"}
CHEATS = int(os.environ.get("CHEATS", "640"))


class Host:
    """Each trick makes one roll, or none, and returns the number of its last entry."""

    def __init__(self, server, link, monkeypatch):
        self._server, self._link = server, link
        self._on_cut = self._on_cutter = lambda given: given
        honest_cutter = declarations._cutter

        def cut(who, seq, value, batch):
            kept = self._on_cut(value)
            declaration = batch.queries.declaration(who.table.id, seq)
            declarations._decide(declaration, None if kept == "too_late" else kept, batch)
            if kept == "too_late":
                raise RefusedError("Too late.", code="too_late")

        monkeypatch.setattr(declarations, "cut", cut)
        monkeypatch.setattr(declarations, "_cutter", lambda *a: self._on_cutter(honest_cutter(*a)))
        monkeypatch.setattr(declarations, "PASSED_OVER_SECONDS", -1)
        monkeypatch.setattr(rolls, "_require_as_declared", lambda *_: None)

    def face(self, nonce):
        return Dice(seed_from(self._secret, nonce)).draw(20)

    def grind(self, start=""):
        return next(half for n in count() if self.face(start + (half := f"{n:032x}")) == 20)

    async def declare(self, on_cut=lambda value: value, on_cutter=lambda cutter: cutter):
        welcome, self.ticket = self._link.welcome, await self._link.ticket()
        key = self._server.node.writer.ticket_key
        self._secret = key.redeem(welcome.table.id, welcome.seat.id, self.ticket)
        self.half = self.grind()  # It gives a 20, if only the cut can be left out.
        self._on_cut, self._on_cutter = on_cut, on_cutter
        request = DeclareRequest(next(self._link.ids), self.ticket, sha(self.half), True, D20)
        self.declared = await self._link.request(request, DeclaredReply)
        return self.half + (self.declared.cut or "")

    async def roll(self, nonce, check=D20):
        request = RollRequest(next(self._link.ids), check, self.ticket, nonce)
        return (await self._link.request(request, RolledReply)).record.seq

    async def ground_half(self):
        return await self.roll(await self.declare())

    async def invented_cut(self):
        return await self.roll(await self.declare(lambda _: self.grind(self.half)))

    async def false_lapse(self):
        return await self.roll(await self.declare(lambda _: None))

    async def false_lateness(self):
        return await self.roll(await self.declare(lambda _: "too_late"))

    async def unrolled(self):
        await self.declare()
        return await self.ground_half()

    async def overtaken(self):
        first = await self.declare(), self.ticket
        await self.declare()
        self.ticket = first[1]
        return await self.roll(first[0])

    async def another_half(self):
        return await self.roll("0" * 32 + (await self.declare())[32:])

    async def changed_check(self):
        return await self.roll(await self.declare(), D20 | {"formula": "1d20+10"})


@pytest.fixture
async def scene(request, server, gm_invite, monkeypatch):
    async with (
        rollseal.connect(gm_invite) as gm,
        aclosing(Link(Invite.parse(gm_invite), 20)) as link,
    ):
        await link.open()
        async with cutting((await gm.create_seat("Ana")).invite, roller=gm) as ana:
            yield Host(server, link, monkeypatch), ana, gm


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr("secrets.token_bytes", random.Random(13).randbytes)


SHOWN = {
    "ground_half": ("Cut by Ana", "my_cut"),
    "invented_cut": ("Cut by Ana", "forged_cut"),
    "false_lapse": ("Not cut", "false_lapse"),
    "false_lateness": ("Not cut", "late_cut"),
    "unrolled": ("Cut by Ana, after 1 unrolled", "my_cut"),
    "overtaken": ("Cut by Ana, out of turn, after 1 unrolled", "my_cut"),
}


@pytest.mark.parametrize("trick", SHOWN)
async def test_a_trick_is_harmless_or_shown_to_the_cutter(scene, trick):
    host, ana, _ = scene
    seen = await ana.saw(await getattr(host, trick)())
    assert (str(seen.cut), seen.testimony.code) == SHOWN[trick]
    assert seen.testimony.is_alarm == (trick in ("invented_cut", "false_lapse"))


async def test_a_cut_by_an_invented_client_is_shown_to_the_seat_that_it_names(scene, monkeypatch):
    host, ana, _ = scene
    monkeypatch.setattr("rollseal_server.sockets.roll_requests.CUT_SECONDS", 0)
    await host.declare(on_cutter=lambda cutter: replace(cutter, client="0" * 32))
    seen = await ana.saw(await host.roll(host.half + host.grind(host.half)))
    assert (seen.roll.outcome.total, seen.testimony.code) == (20, "other_client")


@pytest.mark.parametrize("trick", ["another_half", "changed_check"])
async def test_a_broken_declaration_is_a_fault_to_every_watcher(scene, gm, key, trick):
    host, ana, _ = scene
    with pytest.raises(rollseal.VerificationError) as raised:
        await ana.saw(await getattr(host, trick)())
    assert raised.value.code == rollseal.audit(await gm.ledger(), key).code == "bad_declaration"


async def test_a_roll_in_a_players_name_is_pointed_out(server, gm, ana):
    async with rollseal.connect(ana.invite) as table:
        watcher = Cutter(table)
        own = await table.roll("1d20")
        other = await ana.roll(nonce=own.record.proofs[0].nonce)
        assert (await watcher.saw(own)).testimony is None
        assert (await watcher.saw(other["record"]["seq"])).testimony.code == "elsewhere"
        watcher.watching.cancel()


async def test_a_watch_that_begins_late_still_counts_what_was_unrolled(scene):
    host, _, gm = scene
    seq = await host.unrolled()
    async with rollseal.connect((await gm.create_seat("Ben")).invite) as late:
        await anext(late.watch(seq - 2))  # Its own declaration, and not the one before.
        assert str((await anext(late.watch(seq - 1))).cut) == "Cut by Ana, after 1 unrolled"


def is_fair(entries):
    tally = Tally()
    for each in entries:
        tally.add(each.record.seat, each.roll.steps[-1].dice)
    fairness = tally.fairness()
    assert all(each.p_value is not None for each in (*fairness.dice, *fairness.seats))
    return not any(each.suspicious for each in (*fairness.dice, *fairness.seats))


@pytest.mark.timeout(240)
@pytest.mark.slow
async def test_of_many_rolls_with_every_trick_those_that_show_as_cut_are_fair(scene):
    host, ana, _ = scene
    tricks = random.Random(1).choices(list(SHOWN), [6, 2, 1, 1, 1, 1], k=CHEATS)
    seen = [await ana.saw(await getattr(host, trick)()) for trick in tricks]
    is_cut = [each.cut.state == "cut" and not each.testimony.is_alarm for each in seen]
    assert Counter(is_cut)[True] > CHEATS / 2
    assert is_fair(each for each, cut in zip(seen, is_cut, strict=True) if cut)
    assert not is_fair(each for each, cut in zip(seen, is_cut, strict=True) if not cut)


async def test_a_host_that_throws_bad_results_away_is_counted_and_flagged(scene, gm, key):
    """No protocol can stop that, and it biases the rolls that are left. It can only show."""
    host, _, _ = scene
    thrown_away = 0
    for _ in range(100):
        if host.face(nonce := await host.declare()) > 10:
            await host.roll(nonce)
        else:
            thrown_away += 1
    report = rollseal.audit(await gm.ledger(), key)
    assert (report.cuts[0].unrolled, report.fairness.seats[0].suspicious) == (thrown_away, True)


async def test_two_declarations_for_two_cutters_are_proved_by_two_receipts(served, tmp_path):
    memory = tmp_path / "cuts.json"
    async with rollseal.connect(served.gm) as gm:
        ana, ben = [(await gm.create_seat(name)).invite for name in ("Ana", "Ben")]
    served.stop()
    shutil.copytree(served.data, tmp_path / "before")
    for invite, options in [(ana, {"memory": memory}), (ben, {})]:
        await asyncio.to_thread(served.start)
        async with rollseal.connect(served.gm) as gm, cutting(invite, roller=gm, **options):
            for _ in range(0 if options else 20):
                await gm.roll("1d20")
        served.stop()
        if options:
            shutil.rmtree(served.data)
            shutil.copytree(tmp_path / "before", served.data)
    served.start()
    for _ in range(2):
        async with rollseal.connect(ana) as table:
            with pytest.raises(rollseal.VerificationError, match="stopped cutting") as raised:
                await anext(table.watch(cut=True, memory=memory))
    kept, held = (rollseal.verify(each, served.key) for each in raised.value.receipts)
    assert (raised.value.code, kept.label) == ("fork", "ready?")
    assert (kept.seq == held.seq, kept == held) == (True, False)
