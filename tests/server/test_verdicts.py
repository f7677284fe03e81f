"""What a player who distrusts the host is told: all that is proved, and no more."""

import asyncio
import shlex
from contextlib import suppress

import pytest

import rollseal
from rollseal import Reroll, UnavailableError, VerificationError, VictoryPool
from rollseal.client import rolls
from rollseal_server.ledger import calls
from rollseal_server.ledger.rolls import _reveal_step, row_at
from tests.support import cutters

POOL = VictoryPool(characteristic=6, skill=9, difficulty=1)
POOL_FLAGS = "victory-pool --characteristic 6 --skill 9 --difficulty 1"


@pytest.fixture
async def gm(gm_invite):
    async with rollseal.connect(gm_invite) as client:
        yield client


@pytest.fixture
async def ana_invite(gm):
    return (await gm.create_seat("Ana")).invite


@pytest.fixture
def typing(run):
    """A command runs on a thread, since the server is on this event loop."""
    return lambda invite, line, **options: asyncio.to_thread(
        run, *shlex.split(line), "--invite", invite, **options
    )


@pytest.fixture
async def cutting(gm, ana_invite):
    async def watch():
        async for _ in ana.watch(cut=True):
            pass

    async with rollseal.connect(ana_invite) as ana:
        watching = asyncio.create_task(watch())
        async with asyncio.timeout(30):
            while (await gm.roll("0", cut=True)).cut.state != "cut":
                await asyncio.sleep(0.05)
        yield
        watching.cancel()
        with suppress(asyncio.CancelledError):
            await watching


@pytest.mark.usefixtures("cutting")
async def test_a_revealed_roll_is_as_weak_as_its_first_step(gm, gm_invite, ana_invite, typing):
    steered = await gm.roll(POOL, visibility="gm", cut=False)
    last = await gm.choose(steered, Reroll(0), cut=True)
    sealed = last.receipt.partition("~")[0]
    assert "an earlier step" in (await typing(ana_invite, f"replay {sealed}")).out
    assert (await typing(gm_invite, f"replay {sealed} --json")).json()["cut"]["state"] == "uncut"
    await gm.reveal(last.seq)
    told = (await typing(ana_invite, f"replay --seq {last.seq}")).out
    assert "At least one of its steps was not cut." in told
    assert "goes by its weakest step" in told
    assert f"The roll itself is entry {last.seq}" in told


async def test_only_its_cutter_is_told_that_a_roll_is_proved(gm, ana_invite):
    def words(fate):
        return rollseal.who_could_steer(fate.record, fate.cut, mine=fate.mine, role=fate.role)

    ben_invite = (await gm.create_seat("Ben")).invite
    async with cutters.cutting(ana_invite, roller=gm) as ana, rollseal.connect(ben_invite) as ben:
        entry = await ana.saw(rolled := await gm.roll("1d20", cut=True))
        fates = [await each.fate_of(rolled.receipt) for each in (ana.table, gm, ben)]
    assert rollseal.may_be_green(entry.record, entry.cut, entry.mine)
    assert [rollseal.may_be_green(f.record, f.cut, f.mine) for f in fates] == [True, False, False]
    assert [words(fate).partition(".")[0] for fate in fates] == [
        "You cut this roll, so neither GM nor the host could have chosen its dice",
        "You rolled this, and the host could not have chosen its dice",
        "Cut by Ana",
    ]


async def test_a_step_that_offers_a_choice_is_not_taken_for_the_end(gm, ana_invite, typing):
    assert (
        "later choice" in (await typing(ana_invite, f"verify {(await gm.roll(POOL)).receipt}")).out
    )
    final = (await gm.roll("1d6")).receipt
    assert "later choice" not in (await typing(ana_invite, f"verify {final}")).out


async def test_the_next_commands_keep_a_roll_cut_and_secret(gm_invite, typing):
    told = (await typing(gm_invite, f"roll {POOL_FLAGS} --cut --visibility gm")).out
    assert "rollseal choose 3 --cut --invite" in told
    assert "rollseal answer 3 --visibility gm --cut --invite" in told
    await typing(gm_invite, "roll 1d6")
    assert "Entry 4 has no choices open." in (await typing(gm_invite, "choose 4")).out


async def test_a_hidden_target_is_vouched_for_once_it_is_shown(gm, ana_invite, typing):
    call = await gm.call("1d20", seats=[gm.seat.id], target=12, hidden=True)
    assert str(call) == "GM called on GM: “1d20”. The target is hidden."
    assert "12" not in (await typing(ana_invite, "calls")).out
    closed = await gm.close_entry(call.seq)
    for line in (f"calls {call.seq}", f"replay --seq {closed.seq}", f"replay --seq {call.seq}"):
        told = (await typing(ana_invite, line)).out
        assert "target was 12." in told or "target is 12." in told
        assert "has not moved since" in told


@pytest.mark.usefixtures("cutting")
async def test_a_cut_follow_up_is_said_to_rest_on_its_uncut_roll(gm, gm_invite, ana_invite, typing):
    rolled = await typing(gm_invite, f"roll {POOL_FLAGS}")
    assert "Taking a follow-up ends the roll's choices." in rolled.out
    attack = await gm.roll(POOL)
    damage = (await typing(gm_invite, f"answer {attack.seq} --weapon 3 --cut --json")).json()
    told = (await typing(ana_invite, f"replay {damage['receipt']}")).out
    assert "Cut by Ana. Only Ana's device can confirm it" in told
    assert f"It answers #{attack.seq}. Any numbers from there" in told
    assert "It answers" not in (await typing(ana_invite, f"replay --seq {attack.seq}")).out
    attack = await gm.roll(POOL, visibility="gm")
    await typing(gm_invite, f"answer {attack.seq} --weapon 3 --visibility gm")
    sealed = (await typing(ana_invite, f"replay --seq {attack.seq + 2}")).out
    assert f"It answers #{attack.seq}." in sealed


async def test_a_hidden_target_that_was_moved_is_found(gm, ana_invite, typing, monkeypatch):
    call = await gm.call("1d20", seats=[gm.seat.id], target=12, hidden=True)
    for _ in range(8):
        latest = await gm.roll("1d6")
    honest = calls.ClosedRecord
    monkeypatch.setattr(calls, "ClosedRecord", lambda **fields: honest(**fields | {"target": 19}))
    with pytest.raises(VerificationError):
        await gm.close_entry(call.seq)
    replayed = await typing(ana_invite, f"replay --seq {latest.seq + 1}", status=1)
    assert "DOES NOT HOLD (bad_call)" in replayed.out
    assert "(bad_call)" in (await typing(ana_invite, f"replay --seq {call.seq}", status=1)).out
    monkeypatch.setattr("rollseal.client.link.REMEMBERED", 4)  # The close is 9 entries on.
    assert "not the one" in (await typing(ana_invite, f"calls {call.seq}", status=1)).err


async def test_a_step_that_was_revealed_alone_does_not_pass_for_the_whole(
    gm, ana_invite, typing, monkeypatch
):
    """Ledgers from before reveals took in every step hold such entries."""

    def alone(who, seq, batch):
        return _reveal_step(who, row_at(who, "seq", seq, batch), batch)

    monkeypatch.setattr("rollseal_server.ledger.rolls.reveal", alone)
    first = await gm.roll(POOL, visibility="gm")
    await gm.choose(first, Reroll(0))
    reveal = await gm.reveal(first.seq)
    assert "Only a GM can see" in (await typing(ana_invite, f"replay {reveal.receipt}")).out


async def test_an_audit_says_how_far_kept_receipts_reach(gm, ana_invite, typing):
    first, _ = await gm.roll("1d6", cut=False), await gm.roll("1d6")
    kept, link = first.receipt, gm.short_link(first)
    export = (await typing(ana_invite, "export")).out
    alone = (await typing(ana_invite, "audit -", stdin=export)).out
    assert "could have rewritten" in alone
    held = (await typing(ana_invite, f"audit - --holding {kept}", stdin=export)).out
    assert "nothing up to entry 3 has been changed" in held
    assert "dropped any entries after that" in held
    assert rollseal.audit(export.split()[1:], gm.key, holding=[kept]).kept_through == 0
    refused = await typing(ana_invite, f"audit - --holding '{link}'", stdin=export, status=2)
    assert "A short link holds no receipt" in refused.err


async def test_a_roll_is_resumed_from_a_file_of_all_that_it_printed(
    gm_invite, typing, monkeypatch, tmp_path
):
    async def lost(*_):
        raise UnavailableError("Lost.")

    with monkeypatch.context() as patch:
        patch.setattr(rolls, "_spend", lost)
        printed = (await typing(gm_invite, "roll 1d6", status=3)).err
    (file := tmp_path / "pending.txt").write_text(printed)
    for _ in range(2):
        assert "Recorded as entry 2," in (await typing(gm_invite, f"resume {file}")).out
    assert "not the whole" in (await typing(gm_invite, "resume oops", status=2)).err
