"""What any reader works out from part of a ledger is the audit's answer, or admits that it's not.

The readers are the server's reports and both clients, with all their windows shrunk.
"""

import os
import random
import re
import shutil
from types import SimpleNamespace

import msgspec
import pytest
from msgspec.structs import replace

import rollseal
from rollseal import Cut, who_could_steer
from rollseal.client import reading
from rollseal.ledger.fold import Ledger
from rollseal.ledger.receipts import examine
from rollseal.ledger.standings import standings_of
from rollseal_server.http import WEB
from tests.support.games import RandomGame

WINDOWS = {"REMEMBERED": 12, "LOOK_BACK": 6, "LOOK_BACK_IN_A_DISPUTE": 10, "STRIDE": 3}


@pytest.fixture(scope="module")
def small_client(tmp_path_factory):
    """The address of a copy of the JavaScript client."""
    folder, shrunk = shutil.copytree(WEB / "client", tmp_path_factory.mktemp("js") / "client"), []
    for path in folder.glob("*.mjs"):
        constant = re.compile(rf"const ({'|'.join(WINDOWS)}) = [\d_]+;")
        shrunk += constant.findall(text := path.read_text("utf-8"))
        smaller = constant.sub(lambda found: f"const {found[1]} = {WINDOWS[found[1]]};", text)
        path.write_text(smaller, "utf-8")
    assert sorted(shrunk) == sorted(WINDOWS)
    return folder.as_uri()


@pytest.fixture
async def game(seed, gm, ana, seat, key, monkeypatch):
    """A played game, with what the whole ledger shows to Ana."""
    played = RandomGame(chance := random.Random(seed), [gm, ana, await seat("Ben")], monkeypatch)
    await played.play(90)
    receipts, whole, cuts, entries = await ana.ledger(), Ledger(), {}, {}
    assert rollseal.audit(receipts, key).ok
    for seq, receipt in enumerate(receipts, 1):
        entries[seq] = entry = examine(receipt, bytes.fromhex(key))
        whole.add(entry, entry.place)
        cuts[seq] = whole.cut_of(entry)
    # Only what is still sealed can change later.
    cuts |= {seq: whole.cut_of(entries[seq]) for seq, cut in cuts.items() if cut and cut.revealed}
    assert {"cut", "uncut"} < {cut.state for cut in cuts.values() if cut and not cut.partial}
    monkeypatch.setattr("rollseal.client.link.REMEMBERED", WINDOWS["REMEMBERED"])
    monkeypatch.setattr(reading, "LOOK_BACK", WINDOWS["LOOK_BACK"])
    monkeypatch.setattr(reading, "_STRIDE", WINDOWS["STRIDE"])
    calls = chance.sample(played.calls, len(played.calls))
    return SimpleNamespace(
        chance=chance,
        receipts=receipts,
        entries=entries,
        whole=whole,
        cuts=cuts,
        standings={seq: ranks(standings_of(entries[seq].record, whole)) for seq in calls},
        starts=chance.sample(range(len(receipts)), 3),
        jumble=[chance.randrange(len(receipts)) + run for _ in range(20) for run in range(6)],
    )


def ranks(standings):
    answers = [[each.record.seq, each.rank] for each in standings.answers]
    stopped = [each.seq for each in standings.stopped]
    return [answers, [each.id for each in standings.waiting], stopped, standings.closed_by]


def assert_true_or_modest(found, cuts):
    for seq, cut in found:
        if cut and cut.sealed_nearby is None:
            cut = replace(cut, sealed_nearby=cuts[seq].sealed_nearby)
        if cut and cut.partial:
            assert cut.sealed_nearby == cuts[seq].sealed_nearby, seq
            assert cut.unrolled <= cuts[seq].unrolled, seq
            assert (cut.state, cuts[seq].state) in [(cut.state,) * 2, ("uncut", "lapsed")], seq
        elif cut:
            assert cut == cuts[seq], seq
    assert {cut.partial for _, cut in found if cut} == {True, False}


async def check_the_servers_reports(game, ana):
    for seq, entry in game.entries.items():
        if shown := entry.shown:
            sections = (await ana.ask("report", seq=seq))["sections"]
            [told] = [each["lines"] for each in sections if each["name"] == "steering"]
            cut = game.cuts[game.whole.revealed_by(seq) or seq]
            role = "gm" if shown.seat.name == "GM" else "player"
            assert told == [who_could_steer(shown, cut, role=role)], seq


async def check_disputes(game, invite, js):
    """With their full reach, both clients can always tell of a revealed roll."""
    reveals = {seq: cut for seq, cut in game.cuts.items() if cut and cut.revealed}
    for seq, cut in reveals.items():
        async with rollseal.connect(invite) as table:
            found = await reading.cut_of(table._link, game.entries[seq], 9000)
        assert found.sealed_nearby == cut.sealed_nearby, seq
    counts = await js(
        """const counts = [];
        for (const receipt of receipts) {
          const table = clients[clients.push(await rollseal.connect(invite)) - 1];
          counts.push((await table.cutOf(receipt)).sealedNearby);
        }
        return counts;""",
        invite=invite,
        receipts=[game.receipts[seq - 1] for seq in reveals],
    )
    assert counts == [cut.sealed_nearby for cut in reveals.values()]


async def check_python(game, invite):
    found, last = [], len(game.receipts)
    for start in game.starts:
        async with rollseal.connect(invite) as table:
            async for entry in table.watch(start):
                found.append((entry.seq, entry.cut))
                if entry.seq == last:
                    break
            found += [(each.seq, each.cut) async for each in table.history(start)]
    async with rollseal.connect(invite) as table:
        for seq in (each % last + 1 for each in game.jumble):
            reach = game.chance.choice([0, 4, 20])
            found.append((seq, await reading.cut_of(table._link, game.entries[seq], reach)))
        assert {seq: ranks(await table.standings(seq)) for seq in game.standings} == game.standings
    assert_true_or_modest(found, game.cuts)


async def check_javascript(game, invite, js, client):
    found, standings = await js(
        """const small = await import(`${client}/rollseal.mjs`), found = [], standings = [];
        const open = async () => clients[clients.push(await small.connect(invite)) - 1];
        for (const after of starts) {
          const table = await open();
          for await (const { seq, cut } of table.watch({ after })) {
            found.push([seq, cut]);
            if (seq === receipts.length) break;
          }
          for await (const { seq, cut } of table.history({ after })) found.push([seq, cut]);
        }
        const table = await open();
        for (const index of jumble.map((each) => each % receipts.length)) {
          found.push([index + 1, await table.cutOf(receipts[index])]);
        }
        for (const seq of calls) {
          const { answers, waiting, stopped, closedBy } = await table.standings(seq);
          const ranks = answers.map(({ record, rank }) => [record.seq, rank]);
          const ids = waiting.map(({ id }) => id);
          standings.push([ranks, ids, stopped.map(({ seq }) => seq), closedBy]);
        }
        const spelt = ({ sealedNearby, ...cut }) => ({ ...cut, sealed_nearby: sealedNearby });
        return [found.map(([seq, cut]) => [seq, cut && spelt(cut)]), standings];""",
        client=client,
        invite=invite,
        starts=game.starts,
        receipts=game.receipts,
        jumble=game.jumble,
        calls=list(game.standings),
    )
    assert standings == list(game.standings.values())
    assert_true_or_modest(msgspec.convert(found, list[tuple[int, Cut | None]]), game.cuts)


@pytest.mark.parametrize("seed", range(int(os.environ.get("GAMES", "4"))))
@pytest.mark.slow
async def test_every_reader_agrees_with_the_audit_or_cannot_tell(
    game, ana, js, small_client, monkeypatch
):
    await check_the_servers_reports(game, ana)
    await check_python(game, ana.invite)
    await check_javascript(game, ana.invite, js, small_client)
    monkeypatch.setattr("rollseal.client.link.REMEMBERED", 1000)
    await check_disputes(game, ana.invite, js)
