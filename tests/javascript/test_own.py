"""A player's own secret, in both clients, against a GM who hosts."""

import asyncio
import json
import secrets
import shutil
import signal
import subprocess
from contextlib import aclosing
from itertools import count
from pathlib import Path

import pytest
from msgspec.structs import replace

import rollseal
from rollseal.client.link import Link
from rollseal.client.own import Own, salt_at
from rollseal.ledger.declarations import Intent
from rollseal.ledger.records import Head
from rollseal.protocol import replies
from rollseal.protocol.invites import Invite
from rollseal_server.ledger import batches, rolls
from rollseal_server.ledger.views import opened
from rollseal_server.server import running
from rollseal_server.settings import Settings
from rollseal_server.stores.queries import Queries
from tests.sdk.client.test_cheating_host import Host
from tests.support.devices import JavaScriptDevice, PythonDevice
from tests.support.forge import payload, sha
from tests.support.ledgers import pad
from tests.support.processes import COMMAND, environment, free_port, rollseal_command

TESTS = Path(__file__).parents[1]
VECTORS = json.loads((TESTS / "vectors/own.json").read_text("utf-8"))
POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 7, "difficulty": "tough"}
PLANTED = f"&own={'ab' * 32}&since=1"


@pytest.fixture(params=["python", "javascript"])
def language(request):
    return request.param


@pytest.fixture
async def devices(js, tmp_path):
    """Makes a device of a language, with a storage of its own unless it is told otherwise."""
    made, numbers = [], count()

    def make(language, *, stores=True, beside=None):
        storage = tmp_path / f"device {next(numbers)}" if stores else None
        fresh = PythonDevice(storage) if language == "python" else JavaScriptDevice(js, storage)
        made.append(beside.tab() if beside else fresh)
        return made[-1]

    yield make
    for each in made:
        await each.leave()


@pytest.fixture
def device(devices, language):
    return lambda **options: devices(language, **options)


@pytest.fixture
async def table(gm_invite):
    async with rollseal.connect(gm_invite) as client:
        yield client


@pytest.fixture
async def cheat(server, gm_invite, monkeypatch):
    async with aclosing(Link(Invite.parse(gm_invite), 20)) as link:
        await link.open()
        yield Host(server, link, monkeypatch)


@pytest.fixture
def restartable(tmp_path):
    settings = Settings(data=tmp_path / "restarted", port=free_port(), rate_limit=0)

    def start():
        return running(settings)

    start.back_up = lambda: shutil.copytree(settings.data, tmp_path / "copy")
    start.put_back = lambda: (
        shutil.rmtree(settings.data),
        shutil.copytree(tmp_path / "copy", settings.data),
    )
    return start


def gm_of(server):
    return rollseal.connect(server.invite(server.node.first_token))


def seq_of(reply):
    return reply["record"]["seq"]


async def cut_with_a_copy(gm, copy):
    """The GM rolls, and cuts with a copy of the player's invite."""
    await copy.offer()
    (_, roll), _ = await asyncio.gather(gm.declared(), copy.cut())
    await copy.socket.close()
    return seq_of(await gm.ask("roll", **roll))


def record_otherwise(monkeypatch, change):
    honest = rolls.spend

    def spend(who, request, admitted, batch):
        return honest(who, changed := change(request), rolls.admit_roll(changed), batch)

    monkeypatch.setattr(rolls, "spend", spend)
    monkeypatch.setattr(rolls, "require_own", lambda *_: None)


async def enter_again(server, monkeypatch, seat, seq):
    who = await server.node.store.read(lambda store: store.seat(seat))

    def copy(batch):
        original = opened(batch.find(who.table.id, "seq", seq))
        return batch.append(replace(original, **batch.stamp(who.table.id, who.seat))).row.seq

    monkeypatch.setattr(batches, "ticket_id", lambda _: secrets.token_bytes(16))
    return await server.node.writer.submit(copy, who.table.id)


async def test_a_salt_starts_with_the_head(js):
    heads, starts = zip(*((each["head"], each["starts"]) for each in VECTORS["salts"]), strict=True)
    script = 'return heads.map((await import("./client/own.mjs")).saltAt);'
    for salts in (map(salt_at, heads), await js(script, heads=heads)):
        assert [(each[:8], len(each)) for each in salts] == [(each, 16) for each in starts]


async def test_the_known_answers(js):
    own = Own(VECTORS["own"], 0)
    for each in VECTORS["halves"]:
        intent = Intent(**json.loads(each["terms"]))
        assert own.half(each["ticket"], each["visibility"], intent, each["r"]) == each["half"]
    assert all(own.cut(each["hash"]) == each["cut"] for each in VECTORS["cuts"])
    made = await js(
        """const { cutFor, halfOf } = await import("./client/own.mjs");
        const { intentOf } = await import("./client/declarations.mjs");
        const halves = known.halves.map(({ ticket, visibility, terms, r }) => {
          const { actor, label, check, rev, choice, parent } = JSON.parse(terms);
          const intent = intentOf({ actor, label, roll: { check, rev } }, choice, parent);
          return halfOf({ secret: known.own }, { ticket, visibility, intent }, r);
        });
        return [halves, known.cuts.map(({ hash }) => cutFor({ secret: known.own }, hash))];""",
        known=VECTORS,
    )
    assert made == [
        [each[name] for each in VECTORS[of]] for of, name in [("halves", "half"), ("cuts", "cut")]
    ]


async def test_three_devices_raise_no_alarm_over_restarts(devices, restartable, tmp_path):
    phone, laptop = devices("javascript"), devices("python")

    async def command(*words):
        env = {"XDG_STATE_HOME": str(tmp_path / "state"), "ROLLSEAL_INVITE": phone.link}
        done = await asyncio.to_thread(rollseal_command, *words, "--json", env=env)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    for visit in range(2):
        async with restartable() as server, gm_of(server) as gm:
            if not visit:
                invite = (await gm.create_seat("Ana")).invite
            await phone.sit(invite)
            await laptop.sit(invite if visit else phone.link)
            made = [(await command("roll", "2d6", "--label", "Núñez 🎲"))["record"]["seq"]]
            for one, other in [(phone, laptop), (laptop, phone)]:
                cut = (await one.cuts_for(gm)).seq
                await one.sit(invite)
                assert await other.mine(cut) == [False, [1]]
                for visibility in ("public", "gm"):
                    rolled = await one.roll(POOL, visibility=visibility, actor="Erian", cut=True)
                    rolled = await one.choose(await other.choose(rolled, 0), 0)
                    made.append(rolled["seq"])
                made.append((await one.roll("1d20 + 0.5", visibility="blind"))["seq"])
                made.append((await gm.reveal(made[-1])).seq)
            for each in (phone, laptop):
                assert (await each.found(), await each.earlier()) == ({}, None)
                assert [await each.mine(seq) for seq in made] == [[True, []]] * len(made)
    async with restartable():
        assert (await command("seat", "link"))["link"] == phone.link == laptop.link
        for each in (phone, laptop):  # They were left connected.
            await each.roll()
            assert await each.found() == {}
        program = PythonDevice(tmp_path / "state/rollseal/cuts")
        assert await (await program.sit(invite)).found() == {}
        await program.leave()


async def test_every_forgery_is_listed_until_it_is_dismissed(device, gm, ana, key):
    player = await device().sit(ana.invite)
    copied = payload((await player.roll())["receipt"])["proofs"][0]["nonce"]
    await player.leave()
    forged = [seq_of(await ana.roll(nonce=copied)), seq_of(await ana.roll(visibility="gm"))]
    forged.append(await cut_with_a_copy(gm, ana))
    for _ in range(2):
        [alarm] = await (await player.sit(ana.invite)).alarms()
        assert (alarm["code"], alarm["seqs"]) == ("not_yours", forged)
    proof = [rollseal.verify(each, key) for each in alarm["receipts"]]
    assert [type(each).__name__[:4] for each in proof] == ["Roll", "Seal", "Decl", "Roll"]
    await player.dismiss()
    await gm.ask("reveal", seq=forged[1])
    assert await (await player.sit(ana.invite)).found() == {}
    other = await device().sit(player.link)
    assert await other.found() == {"not_yours": forged}


async def test_a_cut_that_was_declared_before_the_player_left_is_still_judged(device, gm, ana):
    player = await device().sit(ana.invite)
    await ana.offer()
    (_, roll), _ = await asyncio.gather(gm.declared(), ana.cut())
    await gm.roll()
    assert await player.found() == {}
    seq = seq_of(await gm.ask("roll", **roll))
    assert await (await player.sit(ana.invite)).found() == {"not_yours": [seq]}


async def test_a_server_that_misplaces_a_seat_hides_nothing(device, gm, ana, monkeypatch):
    forged = seq_of(await ana.roll())
    await gm.roll()
    other, honest = await gm.ask("create_seat", name="Bo", role="player"), Queries.seats

    def seats(store, table):
        listed = honest(store, table)
        assert listed[-1].id == other["seat"]["id"]
        return [replace(each, seq=listed[-1].seq) for each in listed]

    monkeypatch.setattr(Queries, "seats", seats)
    assert await (await device().sit(ana.invite)).earlier() == [forged]


async def test_a_new_invite_launders_nothing(device, server, gm, ana):
    await pad(server, gm.welcome["seat"]["id"], 210)
    forged = [seq_of(await ana.roll()), await cut_with_a_copy(gm, ana)]
    invite = server.invite((await gm.ask("invite", seat=ana.id))["token"])
    player = await device().sit(invite)
    assert (await (await player.sit(invite)).earlier(), await player.found()) == (forged, {})
    await player.dismiss()
    link = player.link
    assert await (await player.sit(ana.invite)).earlier() is None
    assert Invite.parse(player.link).own == Invite.parse(link).own
    assert await (await device().sit(link)).earlier() is None


async def test_a_trial_never_cuts(device, table, ana):
    trial = await device().sit(ana.invite + PLANTED, own=False)
    await trial.watch()
    await trial.saw((await trial.roll())["seq"])
    rolled = await table.roll("1d20")
    assert (rolled.cut.asked, rolled.cut.state) == (True, "uncut")
    assert (trial.link, (await trial.saw(rolled.seq))["mine"]) == (None, None)
    assert await trial.is_new(ana.invite + PLANTED)


async def test_a_planted_secret_is_declined_and_replaces_none(device, ana):
    player, planted = device(), ana.invite + PLANTED
    assert [await player.is_new(each) for each in (planted, ana.invite)] == [True, False]
    link = (await player.sit(planted, own="device")).link
    assert (await player.sit(planted)).link == link != planted
    assert [await player.is_new(each) for each in (planted, link)] == [True, False]
    forged = await (await device().sit(planted)).roll()
    assert await player.found() == {"not_yours": [forged["seq"]]}


async def test_a_device_with_its_own_secret_can_be_given_my_link(device, ana):
    phone, laptop = await device().sit(ana.invite), await device().sit(ana.invite)
    assert (await laptop.sit(phone.link, own="link")).link == phone.link
    await (await laptop.sit(ana.invite)).roll()
    assert await phone.found() == {}


async def test_a_since_from_the_future_hides_nothing(device, ana):
    player = await device().sit(ana.invite + PLANTED + "000")
    forged = seq_of(await ana.roll())
    assert await player.found() == {"not_yours": [forged]}


@pytest.mark.parametrize("who", ["a GM", "a program with no storage", "a player"])
async def test_another_program_in_the_seat_is_an_alarm_only_to_a_player(
    device, gm, gm_invite, ana, who
):
    invite, other = (gm_invite, gm) if who == "a GM" else (ana.invite, ana)
    sitter = await device(stores=who != "a program with no storage").sit(invite)
    await sitter.watch()
    seen = await sitter.saw(seq_of(await other.roll()))
    assert seen["testimony"] == ["elsewhere", who == "a player"]
    assert bool(await sitter.found()) == (who == "a player")


async def test_a_ticket_that_is_issued_twice_gives_other_dice(device, ana, monkeypatch):
    sent = []
    record_otherwise(monkeypatch, lambda request: sent.append(request) or request)
    [ticket] = (await ana.ask("tickets", count=1))["tickets"]
    monkeypatch.setattr("rollseal_server.keys.TicketKey.issue", lambda *_: ticket)
    player = await device().sit(ana.invite)
    await player.roll()
    assert await (await player.sit(ana.invite)).abandon() == "wrong_request"
    assert sent[0].ticket == sent[1].ticket
    assert sent[0].nonce != sent[1].nonce


@pytest.mark.parametrize("how", [{}, {"cut": True}, {"visibility": "blind"}], ids=str)
async def test_an_old_roll_that_is_entered_again_is_a_fault(
    device, server, gm, ana, monkeypatch, how
):
    player = await device().sit(ana.invite)
    await pad(server, gm.welcome["seat"]["id"], 5)  # The roller's head is then stale.
    original = (await player.roll(**how))["seq"]
    await pad(server, gm.welcome["seat"]["id"], 60)
    assert await player.found() == {}
    await player.leave()
    copy = await enter_again(server, monkeypatch, ana.id, original)
    for reading in ("catch up", "watch", "history"):
        await player.sit(ana.invite)
        faults = [await player.fault_of(reading, copy) for _ in range(2)]
        assert faults == ["reused_ticket"] * 2


async def test_a_stale_head_costs_only_the_entries_since(device, server, gm, ana, relay):
    player = await device().sit(ana.invite.replace(server.url, Invite.parse(relay.invite).url))
    bot = await device().sit(player.link)
    stale = (await bot.roll())["seq"]
    await pad(server, gm.welcome["seat"]["id"], 20)
    await player.found()
    await bot.roll()
    await bot.roll()
    await player.sit(player.link)
    relay.reset()
    assert await player.found() == {}
    assert [each["after"] for each in relay.sent("history")] == [stale + 19, stale]
    await player.leave()
    await bot.leave()


async def test_a_wholly_random_salt_is_still_theirs(device, ana):
    player, stake = await device().sit(ana.invite), await ana.stake()
    half = Own(Invite.parse(player.link).own, 0).half(stake["ticket"], "blind", None, "f" * 16)
    seq = seq_of(await ana.roll(ticket=stake["ticket"], nonce=half, visibility="blind"))
    assert (await player.found(), await player.mine(seq)) == ({}, [True, []])


async def test_a_head_from_the_future_is_caught_by_the_receipt(device, ana, monkeypatch):
    honest = replies.WelcomeReply

    def welcome(*values, **named):
        return replace(honest(*values, **named), head=Head(50, "0" * 64))

    monkeypatch.setattr(replies, "WelcomeReply", welcome)
    assert await (await device().sit(ana.invite)).abandon() == "wrong_request"


SWAPS = {
    "check": lambda request: replace(request, check=request.check | {"formula": "1d20 - 10"}),
    "label": lambda request: replace(request, label="Jump off the cliff"),
    "visibility": lambda request: replace(request, visibility="blind"),
    "longer nonce": lambda request: replace(request, nonce=request.nonce + "0"),
    "made-up cut": lambda request: replace(request, nonce=request.nonce + "0" * 32),
}


@pytest.mark.parametrize("swap", SWAPS)
async def test_a_half_that_is_recorded_otherwise_is_not_theirs(device, ana, monkeypatch, swap):
    player = await device().sit(ana.invite)
    record_otherwise(monkeypatch, SWAPS[swap])
    assert await player.abandon() == "wrong_request"
    # A half is made before its cut, so only the device that sent it knows what followed.
    judge = await (player if swap == "made-up cut" else device()).sit(player.link)
    assert (await judge.found(), await judge.mine(3)) == ({"not_yours": [3]}, [False, []])


async def test_a_check_that_was_swapped_under_a_seal_shows_when_revealed(
    device, gm, ana, monkeypatch
):
    player = await device().sit(ana.invite)
    record_otherwise(monkeypatch, SWAPS["check"])
    blind = await player.roll(visibility="blind")
    assert (blind["mine"], await player.found()) == ([True, []], {})
    reveal = seq_of(await gm.ask("reveal", seq=blind["seq"]))
    assert await player.found() == {"not_yours": [reveal]}


@pytest.mark.parametrize("trick", ["false_lapse", "forged_cut"])
@pytest.mark.parametrize("is_away", [False, True])
async def test_a_cut_is_held_to_what_was_sent(device, table, ana, cheat, trick, is_away):
    player = await device().sit(ana.invite)
    await player.cuts_for(table)
    nonce = await cheat.declare(lambda _: None if trick == "false_lapse" else "0" * 32)
    await player.saw(cheat.declared.record.seq)
    if is_away:
        await player.leave()
    seq = await cheat.roll(nonce)
    if not is_away:
        assert (await player.saw(seq))["testimony"] == [trick, True]
    assert await (await player.sit(ana.invite)).found() == {trick: [seq]}


@pytest.mark.parametrize(("rolls_since", "code"), [(0, "missing"), (5, "fork")])
async def test_a_rewrite_while_away_stops_cuts_until_dismissed(
    device, restartable, rolls_since, code
):
    async with restartable() as server, gm_of(server) as gm:
        invite = (await gm.create_seat("Ana")).invite
        player = await device().sit(invite)
        await player.leave()
    restartable.back_up()
    async with restartable():
        await player.sit(invite)
        lost = [await player.roll() for _ in range(3)][-1]
        assert await player.found() == {}
        await player.leave()
    restartable.put_back()
    async with restartable() as server, gm_of(server) as gm, rollseal.connect(invite) as forger:
        forged = [(await forger.roll("1")).seq for _ in range(rolls_since)]
        for _ in range(2):
            assert await (await player.sit(invite)).why_not_cutting() == code
        fork, *others = await player.alarms()
        assert (fork["seqs"], fork["receipts"][0]) == ([lost["seq"]], lost["receipt"])
        assert [seq for each in others for seq in each["seqs"]] == forged
        await player.dismiss()
        await player.cuts_for(gm)
        assert await player.found() == {}
        await player.leave()


async def test_rival_declarations_to_two_tabs_are_a_fork(device, restartable, tmp_path, dial):
    async with restartable() as server, gm_of(server) as gm:
        invite = (await gm.create_seat("Ana")).invite
    restartable.back_up()
    async with (
        restartable() as server,
        running(Settings(data=tmp_path / "copy", port=0)) as rival,
    ):
        first = await device().sit(invite)
        second = await device(beside=first).sit(invite.replace(server.url, rival.url))
        gms = [await dial(each.invite(each.node.first_token)) for each in (server, rival)]
        for tab, each in [(first, server), (second, rival)]:
            await tab.watch()
            while not any(each.node.presence.here(gm.table.id).values()):
                await asyncio.sleep(0.01)
        shown = [(await each.declared())[0] for each in gms]
        assert [bool(each["cut"]) for each in shown] == [True, False]
        await second.leave()
        [fork] = await (await first.sit(invite)).alarms()
        assert fork["code"] == "fork"
        assert {each["receipt"] for each in shown} <= set(fork["receipts"])
        await first.leave()


async def test_a_device_reads_only_what_is_new(device, server, table, ana, relay):
    invite = ana.invite.replace(server.url, Invite.parse(relay.invite).url)
    player = await device().sit(invite)
    await player.cuts_for(table)
    await pad(server, table.seat.id, 450)
    await player.found()
    head = (await table.roll("1d20", cut=False)).seq - 1
    await player.sit(invite)
    relay.reset()
    assert await player.found() == {}
    assert [each["after"] for each in relay.sent("history")] == [head - 1]
    await player.leave()


async def test_a_gm_asks_for_cuts_once_there_is_a_player(device, gm_invite, seat):
    gm = await device().sit(gm_invite)
    await seat("Other GM", "gm")
    assert not (await gm.roll())["cut"]["asked"]
    player = await device().sit((await seat("Ana")).invite)
    assert not (await player.roll())["cut"]["asked"]
    assert not (await gm.roll(cut=False))["cut"]["asked"]
    first = await gm.roll(POOL)
    second = await gm.choose(first, 0)
    accept = len(payload(second["receipt"])["roll"]["outcome"]["choices"]) - 1
    accepted = await gm.choose(second, accept)
    assert (second["seq"] - first["seq"], accepted["seq"] - second["seq"]) == (2, 1)
    assert accepted["cut"]["asked"]


async def test_what_release_1_1_stored_keeps_its_protection(device, language, gm, ana, key):
    await ana.offer()
    (declared, roll), _ = await asyncio.gather(gm.declared(), ana.cut())
    honest = seq_of(await gm.ask("roll", **roll))
    stake = await ana.stake()
    await ana.roll(**stake)
    (later, roll), _ = await asyncio.gather(gm.declared(), ana.cut("ee" * 16))
    cuts = {
        seq_of(each): {"receipt": each["receipt"], "ticket": each["record"]["ticket"]}
        | {"value": "cd" * 16, "reply": "ok"}
        for each in (declared, later)
    }
    player = device()
    if language == "python":
        player.storage.mkdir()
        saved = json.dumps({"seat": ana.id, "cuts": cuts, "checked": seq_of(declared)})
        (player.storage / f"{sha(key + ana.id)[:32]}.json").write_text(saved)
    else:
        saved = {f"cut {seq}": cut | {"seq": seq} for seq, cut in cuts.items()}
        saved |= {f"made {sha(stake['ticket'] + stake['nonce'])[:32]}": {"seq": honest + 1}}
        saved |= {"since": 2, "checked": seq_of(declared)}
        items = {f"rollseal {key[:16]} {ana.id} {k}": json.dumps(v) for k, v in saved.items()}
        await player.run("Object.assign(storage, items);", items=items)
    await player.sit(ana.invite)
    assert (await player.found(), await player.earlier()) == ({}, None)
    swapped = seq_of(await gm.ask("roll", **roll))
    assert await (await player.sit(ana.invite)).found() == {"forged_cut": [swapped]}


async def test_the_storage_that_release_1_1_left_raises_no_alarm(devices, tmp_path):
    saved = TESTS / "released/1.1/browsers"
    items = json.loads((saved / "foundry.json").read_bytes())["localStorage"]["ana0000000000002"]
    [token] = [value for name, value in items.items() if ":ana0000000000002:" in name]
    data, player = shutil.copytree(saved / "data", tmp_path / "old"), devices("javascript")
    await player.run("Object.assign(storage, items);", items=items)
    async with running(Settings(data=data, port=0)) as server:
        for _ in range(2):
            await (await player.sit(server.invite(token))).roll()
            assert (await player.found(), await player.earlier()) == ({}, None)
        await player.leave()
    names = await player.run("return Object.keys(storage).map((key) => key.split(' ')[3]);")
    assert sorted(filter(None, names)) == ["head", "own"]


async def test_the_watch_command_sounds_an_alarm_until_it_is_dismissed(ana):
    def watch(*options):
        command = [*COMMAND, "watch", "--after", "0", "--invite", ana.invite, *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, text=True, env=environment(), **pipes) as watcher:
            watcher.stdout.readline()
            watcher.send_signal(signal.SIGINT)
            return watcher.communicate()[1]

    await ana.roll()
    assert "If it wasn't, tell the table. (#3)" in await asyncio.to_thread(watch)
    forged = [(await ana.roll())["receipt"] for _ in range(2)]
    for _ in range(2):
        told = await asyncio.to_thread(watch)
        assert told.startswith("ALARM: These weren't made with your link.")
        assert all(each in told for each in ("(#4, #5)", *forged))
    assert await asyncio.to_thread(watch, "--dismiss") == "Watching. Press Ctrl-C to stop.\n"


async def test_a_player_who_only_rolls_by_command_is_alarmed_too(ana):
    def roll():
        return asyncio.to_thread(rollseal_command, "roll", "1d20", "--invite", ana.invite)

    assert (await roll()).stderr == ""
    forged, rolled = seq_of(await ana.roll()), await roll()
    assert (rolled.returncode, rolled.stderr[:6]) == (0, "ALARM:")
    assert f"(#{forged})" in rolled.stderr


async def test_the_commands_tell_a_cutter_that_the_cut_is_theirs(table, ana):
    def replay(seq):
        return asyncio.to_thread(rollseal_command, "replay", "--seq", seq, "--invite", ana.invite)

    player = PythonDevice(Path(environment()["XDG_STATE_HOME"]) / "rollseal/cuts")
    cut = await (await player.sit(ana.invite)).cuts_for(table)
    await player.leave()
    assert "You cut this roll" in (await replay(cut.seq)).stdout


async def test_the_commands_replace_their_secret_only_when_told_to(ana):
    def command(*words):
        return asyncio.to_thread(
            rollseal_command, *words, "--json", "--invite", ana.invite + PLANTED
        )

    first = await asyncio.to_thread(rollseal_command, "seat", "link", "--invite", ana.invite)
    kept = await command("seat", "link")
    assert json.loads(kept.stdout)["link"] in first.stdout
    assert "keeps it" in kept.stderr
    replaced = await command("seat", "link", "--replace")
    assert json.loads(replaced.stdout)["link"] == ana.invite + PLANTED


async def test_the_secret_stays_out_of_frames_invites_and_errors(js, relay, gm_invite):
    secret = "ab" * 32
    async with rollseal.connect(relay.invite + PLANTED) as gm:
        rolled = await gm.roll("1d20")
        told = [(await gm.create_seat("Ana")).invite, gm.short_link(rolled)]
        told += [repr(Invite.parse(gm.my_link)), repr(gm._link.memory.stored)]
    told += await js(
        """const gm = await connect(link);
        return [(await gm.createSeat("Ben")).invite, gm.shortLink(await gm.roll("1d20"))];""",
        link=relay.invite + PLANTED,
    )
    for ending in (PLANTED[:-1], PLANTED[:-9], PLANTED[1:], f"{PLANTED}x", "&own=&since=1"):
        with pytest.raises(rollseal.InputError) as raised:
            Invite.parse(gm_invite + ending)
        fault = await js("return faultOf(() => parseInvite(link));", link=gm_invite + ending)
        assert fault.startswith("bad_request")
        told += [str(raised.value), fault]
    assert relay.requests
    assert secret[:20] not in json.dumps([told, relay.requests])


async def test_a_full_storage_loses_no_alarm(devices, ana):
    player = await devices("javascript").sit(ana.invite)
    await player.found()
    forged = seq_of(await ana.roll())
    events = await player.run(
        """Object.defineProperty(storage, "setItem", { configurable: true, value(key, value) {
          if (key.includes(" alarm ")) throw new Error("Full");
          this[key] = value;
        } });
        const events = [];
        table.addEventListener("alarms", () => events.push(table.alarms.length));
        await table.catchUp();
        table.close();
        delete storage.setItem;
        return events;"""
    )
    assert events == [1]
    assert await (await player.sit(ana.invite)).found() == {"not_yours": [forged]}


async def test_a_watch_that_is_aborted_while_it_reads_back_just_ends(js, relay, gm_invite):
    relay.request = lambda sent: None if sent["type"] == "history" else sent
    watched = await js(
        """const [slow, other] = [await connect(invite), await connect(invite)];
        await other.roll("1");
        const { seq } = await slow.roll("1");
        const again = await connect(relayed + slow.myLink.slice(slow.myLink.indexOf("&own=")));
        const options = { after: seq - 1, catchUp: false, signal: AbortSignal.timeout(300) };
        return (await again.watch(options).next()).done;""",
        invite=gm_invite,
        relayed=relay.invite,
    )
    assert watched is True
