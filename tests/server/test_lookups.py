"""Looking up one entry, which needs no seat, and tells a stranger nothing."""

import asyncio
import json
from contextlib import closing
from http.client import HTTPConnection

import pytest

import rollseal
from tests.support.forge import payload, sha
from tests.support.processes import rollseal_command

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 25}
REROLL = {"type": "reroll", "die": 0}


def path_of(reply):
    record = payload(receipt := reply["receipt"].partition("~")[0])
    return f"{record['table']}/{record['seq']}/{sha(receipt)[:32]}"


@pytest.fixture
def get(server):
    def fetch(path):
        with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
            connection.request("GET", f"/entries/{path}")
            response = connection.getresponse()
            headers = [each for each in response.getheaders() if each[0] != "Date"]
            return response.status, headers, response.read()

    return lambda path: asyncio.to_thread(fetch, path)


@pytest.fixture
def look_up(get):
    async def found(reply):
        report = json.loads((await get(path_of(reply)))[2])
        report["seqs"] = [payload(each["receipt"])["seq"] for each in report["story"]]
        report["said"] = {each["name"]: " ".join(each["lines"]) for each in report["sections"]}
        return report

    return found


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
async def test_it_tells_the_rest_of_the_story_and_no_more(gm, ana, look_up):
    await ana.offer()
    await asyncio.gather(ana.cut(), gm.declared())  # 3, left unrolled
    _, (_, request) = await asyncio.gather(ana.cut(), gm.declared(POOL))
    await ana.roll()
    first = await gm.ask("roll", **request)
    await gm.roll()
    await gm.choose(6, REROLL)
    report = await look_up(first)
    assert (report["table"], report["seqs"], report["replaced_by"]) == ("Table 1", [4, 8], 8)
    assert (report["text"], report["detail"], report["nearby"]) == (
        first["text"],
        first["detail"],
        [],
    )
    assert report["said"]["steering"].startswith("Cut by Ana. Only Ana's device can confirm it")
    assert "declared 1 roll without rolling" in report["said"]["steering"]
    assert "chance" in report["said"]["odds"]
    nearby = (await ana.ask("report", seq=6))["nearby"]
    assert [payload(each["receipt"])["seq"] for each in nearby] == [7, 8]


async def cut_roll(roller, cutter, check="1d20", **fields):
    _, (_, request) = await asyncio.gather(cutter.cut(), roller.declared(check, **fields))
    return await roller.ask("choose" if "parent" in fields else "roll", **request)


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
async def test_a_throwaway_secret_roll_hides_no_dropped_one(gm, ana, look_up):
    await ana.offer()
    await asyncio.gather(ana.cut(), gm.declared())
    await gm.roll(visibility="gm")
    await cut_roll(gm, ana, visibility="gm")
    real, later = await cut_roll(gm, ana), await cut_roll(gm, ana)
    assert "declared 1 roll without rolling" in (await look_up(real))["said"]["steering"]
    assert "without rolling" not in (await look_up(later))["said"]["steering"]
    async with rollseal.connect(ana.invite) as table:
        entry = await anext(table.watch(real["record"]["seq"] - 1))
    assert "Cut by Ana, after 1 unrolled" in rollseal.to_markdown(entry)


@pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)
async def test_the_best_of_five_secret_rolls_is_not_clean(gm, gm_invite, ana, look_up, run):
    async def replayed(invite, seq):
        told = await asyncio.to_thread(run, "replay", "--seq", seq, "--invite", invite)
        return " ".join(told.out.split())

    await ana.offer()
    five = [await cut_roll(gm, ana, visibility="gm") for _ in range(5)]
    best, *rest = (five[index]["record"]["seq"] for index in (2, 0, 1, 3, 4))
    reveal = await gm.ask("reveal", seq=best)
    for report in (await look_up(five[2]), await look_up(reveal)):
        assert "4 are still sealed. This may be the best of them." in report["said"]["steering"]
        assert set(report["seqs"]) <= {best - 1, best, reveal["record"]["seq"]}
    for invite in (ana.invite, gm_invite):
        assert "4 are still sealed" in await replayed(invite, best)
    async with rollseal.connect(ana.invite) as table:
        entry = await anext(table.watch(reveal["record"]["seq"] - 1))
    assert "Cut by Ana, among 4 still sealed" in rollseal.to_markdown(entry)
    for seq in rest:
        await gm.ask("reveal", seq=seq)
    for told in ((await look_up(reveal))["said"]["steering"], await replayed(ana.invite, best)):
        assert "none of GM's other rolls from around then is still sealed" in told


async def test_a_players_lucky_roll_is_no_accusation(ana, look_up):
    told = (await look_up(await ana.roll()))["said"]["steering"]
    assert told.startswith("Ana could not have chosen or faked this without the host's help.")


async def test_any_mismatch_is_the_same_404(gm, get):
    rolled = await gm.roll()
    table, seq, tag = path_of(rolled).split("/")
    entry_hash = payload((await gm.roll())["receipt"])["prev"]
    paths = [f"{table}/{seq}/{each}" for each in (entry_hash[:32], tag[:-1], tag.upper(), "")]
    paths += [f"{table}/{each}/{tag}" for each in (1, 3, 99, 0, -2, "9" * 30)]
    paths += [f"{each}/{seq}/{tag}" for each in ("0" * 16, "%00", "'")]
    answers = [await get(path) for path in paths]
    assert (answers[0][0], answers) == (404, [answers[0]] * len(paths))


async def test_it_follows_no_link_that_a_seal_hides(gm, ana, look_up):
    first = await ana.roll(POOL, visibility="gm", label="Hush")
    alone = await look_up(first)
    await ana.choose(3, REROLL)
    assert await look_up(first) == alone
    assert ("Hush" in json.dumps(alone), "~" in alone["receipt"], alone["seqs"]) == (
        False,
        False,
        [],
    )
    await gm.ask("reveal", seq=3)
    assert (await look_up(first))["replaced_by"] == 4

    revealed_first = await ana.roll(POOL, visibility="gm")
    reveal = await gm.ask("reveal", seq=7)
    second = await ana.choose(7, REROLL)
    for entry in (revealed_first, reveal):
        report = await look_up(entry)
        assert (9 in report["seqs"], report["replaced_by"]) == (False, None)
        assert "Only a GM can see" in report["said"]["standing"]
    assert (await look_up(second))["seqs"] == []


async def test_a_seats_report_shows_only_what_that_seat_may_see(gm, ana):
    await gm.roll(visibility="gm", label="Hush")
    await gm.roll()
    for seq in (3, 4):
        told = [json.dumps(await wire.ask("report", seq=seq)) for wire in (gm, ana)]
        assert ["Hush" in each or "~" in each for each in told] == [True, False]
    assert (await ana.ask("report", seq=9))["code"] == "not_found"


async def test_a_flood_is_turned_away_and_tables_go_on(gm, get, monkeypatch):
    monkeypatch.setattr("rollseal_server.sockets.reporting.MAX_VISITORS", 2)
    monkeypatch.setattr("rollseal_server.sockets.reporting._MISS_SECONDS", 1)
    flood = [asyncio.create_task(get(f"t/1/{'0' * 32}")) for _ in range(4)]
    assert (await next(asyncio.as_completed(flood)))[0] == 429
    assert (await gm.roll())["type"] == "rolled"
    assert sorted(each[0] for each in await asyncio.gather(*flood)) == [404, 404, 429, 429]


async def test_the_commands_take_a_short_link(server, gm, gm_invite, key):
    link = f"<http://example.org/verify#entry={path_of(await gm.roll())}>"

    async def verify(*words):
        done = await asyncio.to_thread(rollseal_command, "verify", *words)
        return done.stdout + done.stderr

    assert "GENUINE" in await verify(link, "--invite", gm_invite)
    assert "Add your --invite" in await verify(link, "--key", key)
    assert "cut short" in await verify(link[:-10], "--invite", gm_invite)
    assert "not for an entry" in await verify(link.replace("/2/", "/1/"), "--invite", gm_invite)


async def test_a_result_that_was_accepted_is_not_called_replaced(gm, look_up):
    rolled = await gm.roll(POOL)
    await gm.choose(2, {"type": "accept"})
    report = await look_up(rolled)
    assert (report["replaced_by"], "so it stands" in report["said"]["standing"]) == (None, True)


@pytest.mark.parametrize("visibility", ["gm", "public"])
async def test_a_receipt_that_was_cut_short_blames_nobody(gm, key, run, visibility):
    receipt = (await gm.roll("200d6", visibility=visibility))["receipt"]
    for length in range(2000, 2004):
        told = run("verify", receipt[:length], "--key", key, status=1).out
        assert told.startswith("PART OF THIS IS MISSING")


async def test_a_short_link_of_another_table_is_not_called_false(run, gm_invite):
    link = f"https://dice.example/verify#entry=0123456789abcdef/7/{'0' * 32}"
    told = await asyncio.to_thread(run, "verify", link, "--invite", gm_invite, status=2)
    assert "Open it there" in told.err
