import asyncio
import inspect
import logging

import pytest

import rollseal
from rollseal import Reroll, VictoryPool
from rollseal.client.client import About
from rollseal.protocol.invites import Invite
from tests.support.processes import free_port

POOL = VictoryPool(characteristic=6, skill=9, difficulty=25)
KEY = "ab" * 32


async def test_rolling_choosing_and_reading_back(gm_invite, caplog):
    caplog.set_level(logging.DEBUG)
    async with rollseal.connect(gm_invite) as table:
        first = await table.roll(POOL, label="Shoot", actor="Erian")
        second = await table.choose(first, Reroll(0))
        third = await table.choose(f"```\n{second.receipt}\n```", {"type": "accept"})
        assert (third.record.parent, third.record.label, third.outcome.choices) == (3, "Shoot", ())
        assert str(first).startswith("GM as Erian rolled (Shoot): Total ")
        assert [entry.roll async for entry in table.history(1)] == [
            first.roll,
            second.roll,
            third.roll,
        ]
        assert (await table.roll("@a.b", data={"a": {"b": 4}})).outcome.total == 4
        with pytest.raises(rollseal.RefusedError) as raised:
            await table.choose(first, Reroll(1))
        assert raised.value.code == "already_continued"
    assert Invite.parse(gm_invite).token not in caplog.text


async def test_many_rolls_at_once_outrun_the_first_tickets(gm_invite):
    async with rollseal.connect(gm_invite) as table:
        rolls = await asyncio.gather(*(table.roll("1d6", label=str(n)) for n in range(150)))
    assert [each.record.label for each in rolls] == [str(n) for n in range(150)]
    assert sorted(each.seq for each in rolls) == list(range(2, 152))


@pytest.mark.parametrize("rate_limit", [5])
async def test_a_rate_limit_only_slows_the_client(server, gm_invite):
    sample, seqs = server.node.metrics.registry.get_sample_value, []
    async with rollseal.connect(gm_invite) as table:
        while not sample("rollseal_refusals_total", {"code": "rate_limited"}):
            seqs.append((await table.roll("1d6")).seq)
    assert seqs == list(range(2, len(seqs) + 2))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"label": "x" * 201}, "label is"),
        ({"actor": "a\tb"}, "actor is"),
        ({"visibility": "self"}, '"gm"'),
    ],
)
async def test_bad_input_records_nothing(gm_invite, arguments, words):
    async with rollseal.connect(gm_invite) as table:
        with pytest.raises(rollseal.InputError, match=words):
            await table.roll("1d6", **arguments)
        assert (await table.roll("1d6")).seq == 2


async def test_running_a_table(server, monkeypatch):
    monkeypatch.setattr("rollseal.protocol.replies.MAX_TABLES_LISTED", 1)
    monkeypatch.setattr("rollseal_server.sockets.seat_requests.MAX_TABLES_LISTED", 1)
    async with rollseal.connect(server.invite(server.node.host_token)) as host:
        created, first_gm = await host.create_table("Ashes")
        assert [table.name for table in await host.tables()] == ["Ashes", "Table 1"]
        with pytest.raises(rollseal.RefusedError, match="seat's invite"):
            await host.roll("1d6")
        replacement = await host.invite(first_gm.seat.id)
    async with rollseal.connect(replacement.invite) as gm:
        ana = await gm.create_seat("Ana")
        assert (gm.table, ana.invite in repr(ana)) == (created, False)
        async with rollseal.connect(ana.invite) as player:
            entries = player.watch()
            blind = await player.roll("1d20", visibility="blind")
            with pytest.raises(rollseal.RefusedError, match="blind"):
                _ = blind.outcome
            revealed = await gm.reveal(blind.seq)
            assert [(await anext(entries)).roll for _ in range(2)] == [None, revealed.roll]
            await gm.revoke_seat(ana.seat.id)
            assert (await anext(entries)).record.event == "seat-revoked"
            for refused in (anext(entries), player.roll("1d6")):
                with pytest.raises(rollseal.RefusedError, match="revoked"):
                    await refused
        assert [(seat.name, seat.revoked) for seat in await gm.seats()] == [
            ("GM", False),
            ("Ana", True),
        ]


async def test_a_roll_and_a_watch_outlive_a_restart(served):
    async with rollseal.connect(served.gm) as table:
        entries = table.watch(0)
        before = await table.roll("1d6")
        seen = [await anext(entries), await anext(entries)]
        served.kill()
        await asyncio.sleep(0.1)  # For the client to hear of it, or it would send its old ticket.
        during = asyncio.create_task(table.roll("1d8"))
        await asyncio.to_thread(served.start)
        seen.append(await anext(entries))
        assert [entry.receipt for entry in seen[1:]] == [before.receipt, (await during).receipt]


async def test_closing_ends_a_watch(gm_invite):
    async with rollseal.connect(gm_invite) as table:
        entries = table.watch(0)
        await anext(entries)
        waiting = asyncio.ensure_future(anext(entries, "ended"))
        await asyncio.sleep(0)
    assert await waiting == "ended"
    with pytest.raises(rollseal.UnavailableError, match="closed"):
        await table.roll("1d6")


def test_the_blocking_client(served, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    with rollseal.connect_blocking(served.gm) as table:
        entries = table.watch()
        rolled = table.choose(table.roll(POOL, visibility="gm"), Reroll(0))
        assert [next(entries).seq, next(entries).receipt] == [2, rolled.receipt]
        assert table.reveal(rolled.seq).roll == rolled.roll
        assert [entry.seq for entry in table.history()] == [1, 2, 3, 4, 5]
    with pytest.raises(rollseal.UnavailableError, match="closed"):
        table.roll("1d6")


def test_the_blocking_client_has_all_that_the_other_has(served):
    def parameters(method):
        listed = inspect.signature(method).parameters.values()
        return {each.name: (each.kind, each.default, at) for at, each in enumerate(listed)}

    def members(client):
        found = {name: getattr(client, name) for name in dir(client) if not name.startswith("_")}
        return {name: parameters(each) if callable(each) else each for name, each in found.items()}

    with rollseal.connect_blocking(served.gm) as table:
        blocking, wanted = members(table), members(table._client)
    # Its options are a TypedDict there.
    assert {*blocking.pop("roll"), *About.__annotations__} == {*wanted.pop("roll"), "about"}
    assert blocking == wanted


def test_the_blocking_client_manages_tables_and_seats(served):
    with rollseal.connect_blocking(served.host) as host:
        made, first = host.create_table("Second")
        assert made.id in [each.id for each in host.tables()]
        with rollseal.connect_blocking(first.invite) as table:
            ana = table.create_seat("Ana", "gm").seat
            assert table.invite(ana.id).role == "gm"
            table.revoke_seat(ana.id)
        assert [each.name for each in host.seats(made.id) if each.revoked] == ["Ana"]


def test_a_ledger_is_exported_and_asked_what_became_of_a_roll(served):
    with rollseal.connect_blocking(served.gm) as table:
        first = table.roll(POOL, visibility="gm")
        second = table.choose(first, Reroll(0))
        assert list(table.export(opened=True))[1:] == [first.receipt, second.receipt]
        assert list(table.export())[2] == second.receipt.partition("~")[0]
        assert len(list(table.spreadsheet())) == 1 + table.head.seq == 4
        assert table.fate_of(f"Look: {first.receipt}").superseded_by == second.seq
        assert table.fate_of(second).superseded is False
        with pytest.raises(rollseal.InputError, match="entry is 2"):
            table.fate_of(2)
    with rollseal.connect_blocking(served.host) as host:
        elsewhere = host.create_table("Second")[1].invite
    refused = pytest.raises(rollseal.VerificationError, match="another table")
    with rollseal.connect_blocking(elsewhere) as table, refused:
        table.fate_of(first)


@pytest.mark.parametrize("timeout", ["30", 0, -1.5])
async def test_a_timeout_must_be_a_length_of_time(gm_invite, timeout):
    with pytest.raises(rollseal.InputError, match="timeout is"):
        await rollseal.connect(gm_invite, timeout=timeout).__aenter__()


def test_a_server_that_is_not_there_is_reported_at_once():
    invite = f"http://127.0.0.1:{free_port()}/#token=hush&key={KEY}"
    with pytest.raises(rollseal.UnavailableError, match="Can't reach") as raised:
        rollseal.connect_blocking(invite, timeout=None).__enter__()
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize(
    "pasted",
    [
        f"https://dice.example/a/#token=t%2Bk&key={KEY}",
        f' "HTTPS://dice.example/a#key={KEY.upper()}&token=t%2Bk"\r\n',
        f"<https://dice.example/a/#token=t%2Bk&key={KEY[:9]}\n{KEY[9:]}>.",
    ],
)
def test_invites_as_people_paste_them(pasted):
    invite = Invite.parse(pasted)
    assert (invite.socket_url, invite.token, invite.key) == ("wss://dice.example/a/ws", "t+k", KEY)
    assert Invite.parse(str(invite)) == invite


@pytest.mark.parametrize(
    ("pasted", "words"),
    [
        ("host:8765/#token=hush", "http or https"),
        ("http://host:99999/#token=hush", "http or https"),
        ("http://host/#token=hush", "no key.*double quotes"),
        ("http://host/#token=hush&key=abc", "64 hex digits"),
    ],
)
def test_a_bad_invite_is_explained_and_not_repeated(pasted, words):
    with pytest.raises(rollseal.InputError, match=words) as raised:
        Invite.parse(pasted)
    assert "hush" not in str(raised.value)
