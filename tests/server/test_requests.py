import asyncio
import json
import signal

import pytest
from websockets.exceptions import ConnectionClosed

import rollseal
from tests.support.forge import payload, sha

STAKE = {"ticket": f"{'0' * 32}.{'0' * 64}", "nonce": "0" * 32}
ROLL = {"type": "roll", "id": 7, "check": {"kind": "formula", "formula": "1"}, **STAKE}


@pytest.mark.parametrize(
    ("frame", "request_id", "code", "words"),
    [
        ("", None, "bad_request", "JSON"),
        ("[" * 5000, None, "bad_request", "JSON"),
        ('{"id":1,"type":"roll","check":' + "[" * 5000, None, "bad_request", "JSON"),
        ('{"id":1,"type":"verify","receipt":"\\ud800"}', 1, "bad_request", "JSON"),
        (b"{}", None, "bad_request", "binary"),
        ([], None, "bad_request", "must be an object"),
        ({"id": "a"}, "a", "bad_request", "type is missing"),
        ({"id": 1, "type": "dance"}, 1, "bad_request", '"create_seat"'),
        ({"type": "tables"}, None, "bad_request", "id is missing"),
        ({"id": 2**53 + 1, "type": "tables"}, None, "bad_request", "id is 9007199254740993"),
        ({"id": True, "type": "tables"}, None, "bad_request", "id is true"),
        (
            {"id": 1, "type": "tickets", "count": 257},
            1,
            "bad_request",
            "count is 257, but must be a whole number from 1 to 256",
        ),
        (
            {"id": 1, "type": "history", "after": 0, "check": 1},
            1,
            "bad_request",
            "check is not a field",
        ),
        (
            {"id": 1, "type": "hello", "protocol": 1, "token": "x"},
            1,
            "bad_request",
            "first request",
        ),
        (ROLL | {"nonce": "0" * 32 + "\n"}, 7, "bad_request", "32 to 64"),
        (ROLL | {"label": "x" * 100_000}, 7, "bad_request", "100,000 characters"),
        (ROLL | {"actor": "\0"}, 7, "bad_request", "control characters"),
        (ROLL | {"ticket": "x"}, 7, "bad_ticket", 'ticket is "x"'),
        (
            ROLL
            | {"check": {"kind": "traveller-pool", "skill": {"level": 1, "required": 1, "x": 1}}},
            7,
            "bad_check",
            "check.skill.x",
        ),
        (
            {"id": 1, "type": "choose", "parent": 1, "choice": {"type": "reroll"}, **STAKE},
            1,
            "bad_choice",
            "choice.die is missing",
        ),
    ],
    ids=range(20),
)
async def test_a_bad_request_is_explained_and_the_connection_stays(
    gm, frame, request_id, code, words
):
    await gm.socket.send(frame if isinstance(frame, str | bytes) else json.dumps(frame))
    error = json.loads(await gm.socket.recv())
    assert (error["code"], words in error["message"]) == (code, True), error
    assert error["id"] == request_id
    assert len(error["message"]) < 600
    assert (await gm.roll())["record"]["seq"] == 2


@pytest.mark.parametrize(
    ("kind", "fields", "code"),
    [
        ("hello", {"protocol": 1, "token": "wrong"}, "unauthorized"),
        ("hello", {"protocol": 2, "token": "wrong"}, "bad_request"),
        ("tickets", {"count": 1}, "unauthorized"),
    ],
)
async def test_a_failed_hello_closes_the_connection(gm_invite, dial, kind, fields, code):
    stranger = await dial(gm_invite, hello=False)
    assert (await stranger.ask(kind, **fields))["code"] == code
    await asyncio.wait_for(stranger.socket.wait_closed(), 5)


async def test_who_may_do_what(gm, ana, host):
    requests = {
        "roll": {"check": ROLL["check"], **STAKE},
        "tickets": {"count": 1},
        "watch": {"after": 99},
        "history": {"after": 0},
        "verify": {"receipt": ""},
        "odds": {"check": ROLL["check"]},
        "reveal": {"seq": 1},
        "create_seat": {"name": "Ana", "role": "gm"},
        "invite": {"seat": "nobody"},
        "revoke_seat": {"seat": "nobody"},
        "create_table": {"name": "New"},
        "tables": {},
    }

    async def forbidden(wire):
        return {
            k for k, v in requests.items() if (await wire.ask(k, **v)).get("code") == "forbidden"
        }

    for_host, for_gm = (
        {"create_table", "tables"},
        {"reveal", "create_seat", "invite", "revoke_seat"},
    )
    assert await forbidden(gm) == for_host
    assert await forbidden(ana) == for_host | for_gm
    assert await forbidden(host) == set(requests) - for_host - {"invite", "revoke_seat"}


async def test_tables_are_strangers_to_each_other(server, gm, ana, host, dial):
    created = await host.ask("create_table", name="Other")
    other = await dial(server.invite(created["token"]))
    assert (await other.ask("invite", seat=ana.id))["code"] == "not_found"
    assert (await other.ask("revoke_seat", seat=ana.id))["code"] == "not_found"
    assert (await other.ask("seats", table=gm.welcome["table"]["id"]))["code"] == "forbidden"
    assert (await other.roll(**await gm.stake()))["code"] == "bad_ticket"
    assert len(await other.ledger()) == 1
    listed = await host.ask("seats", table=created["table"]["id"])
    assert listed["seats"] == [
        created["seat"] | {"role": "gm", "revoked": False, "connected": True, "seq": 1}
    ]
    assert (await host.ask("seats"))["code"] == "bad_request"
    assert (await host.ask("seats", table="nowhere"))["code"] == "not_found"


@pytest.mark.parametrize("name", ["Ana", "ANA ", "A\u200bna", "host", " ", ""])
async def test_seat_names_are_unique_as_people_read_them(gm, ana, name):
    assert (await gm.ask("create_seat", name=name, role="player"))["code"] == "bad_request"


async def test_a_client_can_make_its_own_token_and_resend_the_request(server, gm, dial):
    fields = {"name": "Ben'); --", "role": "player", "token_hash": sha("mine")}
    first, again = await gm.ask("create_seat", **fields), await gm.ask("create_seat", **fields)
    assert (first["token"], first["seat"]) == (None, again["seat"])
    assert (await dial(server.invite("mine"))).welcome["seat"]["name"] == "Ben'); --"
    stolen = await gm.ask("invite", seat=gm.welcome["seat"]["id"], token_hash=sha("mine"))
    assert (stolen["code"], len(await gm.ledger())) == ("bad_request", 2)


async def test_revoking_closes_connections_and_a_new_invite_restores_the_seat(
    server, gm, ana, host, dial
):
    spare = await dial(server.invite((await gm.ask("invite", seat=ana.id))["token"]))
    assert (await gm.ask("revoke_seat", seat=ana.id))["type"] == "ok"
    for wire in (ana, spare):
        await asyncio.wait_for(wire.socket.wait_closed(), 5)
    assert (await dial(ana.invite)).welcome["code"] == "unauthorized"
    back = await dial(server.invite((await host.ask("invite", seat=ana.id))["token"]))
    notices = [payload(each) for each in await back.ledger()][1:]
    assert [(each["event"], each["seat"]["name"], each["subject"]["name"]) for each in notices] == [
        ("seat-created", "GM", "Ana"),
        ("seat-invited", "GM", "Ana"),
        ("seat-revoked", "GM", "Ana"),
        ("seat-invited", "Host", "Ana"),
    ]


async def test_no_roll_follows_the_notice_that_revokes_its_seat(gm):
    stakes = [await gm.stake() for _ in range(3)]
    revocation = await gm.send("revoke_seat", seat=gm.welcome["seat"]["id"])
    replies = [await gm.reply(revocation["id"])]
    with pytest.raises(ConnectionClosed):  # noqa: PT012
        for stake in stakes:
            replies.append(await gm.roll(**stake))
    assert {each.get("code", "ok") for each in replies} <= {"ok", "unauthorized"}
    assert replies[0]["type"] == "ok"
    assert "rolled" not in [each["type"] for each in replies]


async def test_odds(gm):
    odds = await gm.ask("odds", check={"kind": "victory-goal", "characteristic": 5, "skill": 4})
    assert (odds["success"], odds["totals"][0], odds["mean"]) == (0.45, [1, 0.05], 10.5)
    for formula, code in {"999d1000": "too_complex", "1d": "bad_check"}.items():
        assert (await gm.ask("odds", check={"kind": "formula", "formula": formula}))["code"] == code
    assert (await gm.ask("odds", check={"kind": "external", "formula": "1"}))["code"] == "bad_check"


async def test_the_odds_of_choices(gm):
    rolls = (rollseal.roll(rollseal.TravellerPool(), seed=f"{n:064}") for n in range(99))
    roll = json.loads(rollseal.to_json(next(each for each in rolls if each.outcome.choices)))
    retrying = {"success": 26 / 36, "mean": 7}
    assert (await gm.ask("choice_odds", roll=roll))["choices"] == [retrying, None]
    for faulty in ({}, {**roll, "steps": []}, {**roll, "outcome": {**roll["outcome"], "total": 9}}):
        assert (await gm.ask("choice_odds", roll=faulty))["code"] == "bad_request"


async def test_the_odds_of_choices_hold_up_no_form(server, ana):
    roll = json.loads(rollseal.to_json(rollseal.roll("1d6")))
    await ana.ask("choice_odds", roll=roll)
    server.node.choice_odds._worker.send_signal(signal.SIGSTOP)
    stuck = await ana.send("choice_odds", roll=roll)
    assert (await ana.ask("odds", check={"kind": "formula", "formula": "1d6"}))["mean"] == 3.5
    assert (await ana.reply(stuck["id"]))["code"] == "too_complex"


async def test_odds_that_never_come_hold_up_no_roll_and_are_refused(server, gm, ana):
    check = {"kind": "formula", "formula": "1d6"}
    await ana.ask("odds", check=check)
    server.node.odds._worker.send_signal(signal.SIGSTOP)
    stuck = asyncio.create_task(ana.ask("odds", check=check))
    assert (await gm.roll())["type"] == "rolled"
    assert not stuck.done()
    assert (await stuck)["code"] == "too_complex"
    assert (await ana.ask("odds", check=check))["mean"] == float(rollseal.odds("1d6").mean)


@pytest.mark.parametrize("unseen", ["\ufe0f", "\u034f", "\u3164", "\u200b", "\u2800", "\U000e0041"])
async def test_names_that_differ_by_an_invisible_character_are_the_same(gm, seat, unseen):
    await seat("Ana Lee")
    for name in (
        f"Ana Lee{unseen}",
        f"A{unseen}na Lee",
        f"Ana{unseen}Lee",
        f"Host{unseen}",
        unseen,
    ):
        assert (await gm.ask("create_seat", name=name, role="player"))["code"] == "bad_request"


async def test_a_resent_invite_does_not_revive_a_revoked_token(server, gm, ana, dial):
    given = {"token_hash": sha("token")}
    await gm.ask("invite", seat=ana.id, **given)
    await gm.ask("revoke_seat", seat=ana.id)
    assert "revoked" in (await gm.ask("invite", seat=ana.id, **given))["message"]
    assert "revoked" in (await gm.ask("create_seat", name="Bo", role="gm", **given))["message"]
    assert (await dial(server.invite("token"))).welcome["code"] == "unauthorized"


async def test_a_huge_check_is_refused_by_its_size_before_it_is_read(gm):
    data = {f"k{number}": None for number in range(15_000)}
    refusal = await gm.roll({"kind": "formula", "formula": "1", "data": data})
    assert "but the limit is 8,192" in refusal["message"]
