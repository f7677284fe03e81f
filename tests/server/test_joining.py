"""The join link, and the newcomers who ask by it."""

import asyncio

import pytest

import rollseal
from rollseal_server.ledger import newcomers, upkeep
from rollseal_server.stores import backups
from rollseal_server.stores.schema import RELATIONS
from tests.support.forge import payload
from tests.support.strangers import both_stores, new_token, refusal, serving, stranger, two_nodes


class Newcomer:
    def __init__(self, server, code, name, token_hash=None):
        self.server, (self.token, own_hash) = server, new_token()
        self.request = {"code": code, "name": name, "token_hash": token_hash or own_hash}

    async def ask(self, server=None):
        return await stranger(server or self.server, "join", **self.request)


@pytest.fixture
async def newcomer(server, gm):
    code = (await gm.ask("join_link"))["code"]
    return lambda name, token_hash=None: Newcomer(server, code, name, token_hash)


async def waiting(gm):
    return (await gm.ask("newcomers"))["newcomers"]


@both_stores
async def test_a_gm_hears_of_a_newcomer_and_lets_them_in(server, gm, key, dial, newcomer):
    await gm.ask("watch_newcomers")
    assert (await gm.reply(None))["newcomers"] == []
    cleo = newcomer("Cleo")
    preview = await stranger(server, "preview_join", code=cleo.request["code"])
    assert (preview["table"], preview["mode"], preview["key"]) == ("Table 1", "ask", key)
    asked = await cleo.ask()
    assert (asked["state"], await cleo.ask()) == ("waiting", asked)
    assert (await dial(server.invite(cleo.token))).welcome["code"] == "unauthorized"
    [listed] = (await gm.reply(None))["newcomers"]
    assert (listed["name"], listed["digits"]) == ("Cleo", cleo.request["token_hash"][:4])
    assert listed["expires"] == asked["expires"]

    admitted, resent = [await gm.ask("admit", newcomer=listed["id"]) for _ in range(2)]
    assert (admitted["seat"], admitted["token"]) == (resent["seat"], None)
    assert (await gm.reply(None))["newcomers"] == []
    assert refusal(await gm.ask("turn_away", newcomer=listed["id"])) == ("not_found", None)
    await gm.ask("join_link", replace=True)
    assert (await cleo.ask())["state"] == "admitted"
    assert (await dial(server.invite(cleo.token))).welcome["role"] == "player"
    _, notice = map(payload, ledger := await gm.ledger())
    assert (notice["event"], notice["seat"]["name"]) == ("seat-created", "GM")
    assert rollseal.audit(ledger, key).ok


@both_stores
async def test_of_two_cleos_one_is_seated_and_the_other_offered_a_name(gm, newcomer):
    cleo, twin = newcomer("Cleo", "a" * 64), newcomer("CLEO", "b" * 64)
    copycat, ben = newcomer("cleo", "aaaa" + "c" * 60), newcomer("Ben")
    states = [(await each.ask()).get("state") for each in (cleo, twin, copycat, ben)]
    assert states == ["waiting", "waiting", None, "waiting"]
    first, _, last = await waiting(gm)
    await gm.ask("admit", newcomer=first["id"])
    assert (await gm.ask("turn_away", newcomer=last["id"]))["type"] == "ok"
    assert await waiting(gm) == []
    assert (await twin.ask())["suggestion"] == "CLEO 2"
    assert refusal(await ben.ask()) == ("forbidden", "turned_away")
    assert refusal(await gm.ask("admit", newcomer=last["id"])) == ("not_found", None)


@pytest.mark.parametrize(
    ("name", "reason", "suggestion"),
    [
        ("ana", "taken", "ana 3"),
        ("\u0410na", "taken", "\u0410na 3"),
        ("Host", "reserved", "Host 2"),
        ("x" * 100, "taken", "x" * 95 + " 2"),
        (" ", "missing", None),
    ],
)
async def test_a_name_is_refused_at_once(gm, newcomer, name, reason, suggestion):
    for taken in ("Ana", "Ana 2", "x" * 100):
        await gm.ask("create_seat", name=taken, role="player")
    refused = await newcomer(name).ask()
    assert (refused["reason"], refused.get("suggestion")) == (reason, suggestion)
    assert await waiting(gm) == []
    assert not suggestion or (await newcomer(suggestion).ask())["state"] == "waiting"


@both_stores
async def test_a_new_request_withdraws_the_one_that_it_replaces(gm, newcomer):
    typo, ben, mended = newcomer("Cloe"), newcomer("Ben"), newcomer("Cleo")
    await typo.ask()
    await ben.ask()
    withdrawn, _ = await waiting(gm)
    mended.request["replaces"] = typo.request["token_hash"]
    await mended.ask()
    assert [each["name"] for each in await waiting(gm)] == ["Ben", "Cleo"]
    assert refusal(await gm.ask("admit", newcomer=withdrawn["id"])) == ("not_found", None)


async def test_a_link_stays_the_same_until_it_is_replaced(server, gm, newcomer):
    early, late = newcomer("Early"), newcomer("Late")
    code = early.request["code"]
    await early.ask()
    assert (await gm.ask("join_link", mode="off"))["code"] is None
    assert refusal(await late.ask()) == ("forbidden", "off")
    assert refusal(await stranger(server, "preview_join", code=code)) == ("forbidden", "off")
    assert (await early.ask())["state"] == "waiting"
    assert (await gm.ask("join_link", mode="ask"))["code"] == code

    dump = await server.node.store.read(
        lambda store: [store.execute(f"SELECT * FROM {each}") for each in (*RELATIONS, "meta")]
    )
    assert code[-32:] not in repr(dump)
    assert "127.0.0.1'" not in repr(dump)

    assert (await gm.ask("join_link", replace=True))["code"] != code
    assert (refusal(await early.ask()), await waiting(gm)) == (("unauthorized", "unknown"), [])


@both_stores
async def test_an_open_link_seats_in_its_openers_name_until_that_is_revoked(
    gm, key, seat, newcomer
):
    early, late, opener = newcomer("Early"), newcomer("Late"), await seat("Second", "gm")
    await early.ask()
    await opener.ask("join_link", mode="open")
    assert [(await each.ask())["state"] for each in (late, early, late)] == ["admitted"] * 3
    assert [payload(each)["seat"]["name"] for each in (await gm.ledger())[2:]] == ["Second"] * 2
    await gm.ask("revoke_seat", seat=(await gm.ask("seats"))["seats"][2]["id"])
    assert refusal(await late.ask()) == ("unauthorized", "revoked")
    await gm.ask("revoke_seat", seat=opener.id)
    assert (await newcomer("Last").ask())["state"] == "waiting"
    assert [each["name"] for each in await waiting(gm)] == ["Last"]
    assert rollseal.audit(await gm.ledger(), key).ok


@both_stores
async def test_requests_are_capped_and_expire(server, gm, newcomer, monkeypatch):
    monkeypatch.setattr(newcomers, "MAX_WAITING", 2)
    ana, ben, cleo = map(newcomer, ("Ana", "Ben", "Cleo"))
    await ana.ask(), await ben.ask()
    assert refusal(await cleo.ask()) == ("over_limit", "waiting")
    old, _ = await waiting(gm)
    age = "UPDATE newcomers SET asked_at = asked_at - 14 * 86400"
    await server.node.store.write(lambda store: store.execute(age))
    assert await waiting(gm) == []
    assert (await gm.ask("admit", newcomer=old["id"]))["code"] == "not_found"
    assert (await ana.ask())["state"] == "waiting"
    await upkeep.tidy(server.node.store, server.node.writer)
    kept = await server.node.store.read(lambda store: store.execute("SELECT name FROM newcomers"))
    assert kept == [("Ana",)]


@both_stores
async def test_one_address_gets_only_so_many_seats(gm, newcomer):
    await gm.ask("join_link", mode="open")
    replies = await asyncio.gather(*(newcomer(f"P{n}").ask() for n in range(33)))
    assert [refusal(each) for each in replies if "code" in each] == [("over_limit", "address")] * 3
    assert len((await gm.ask("seats"))["seats"]) == 31


async def test_only_a_tables_own_gms_see_and_answer(server, gm, ana, host, dial, newcomer):
    await (cleo := newcomer("Cleo")).ask()
    named = {"newcomer": (await waiting(gm))[0]["id"]}
    other = await dial(server.invite((await host.ask("create_table", name="Other"))["token"]))
    for kind in ("join_link", "newcomers", "watch_newcomers", "admit", "turn_away"):
        fields = named if kind in ("admit", "turn_away") else {}
        assert {(await each.ask(kind, **fields))["code"] for each in (ana, host)} == {"forbidden"}
        assert not fields or (await other.ask(kind, **fields))["code"] == "not_found"
    assert "only for the first request" in (await ana.ask("join", **cleo.request))["message"]
    # A GM must admit the name that they were shown, and a link is good at only one table.
    assert (await newcomer("Ben", cleo.request["token_hash"]).ask())["field"] == "token_hash"
    for code in (other.welcome["table"]["id"] + cleo.request["code"][-32:], "é", "é" * 48):
        assert refusal(await Newcomer(server, code, "Ben").ask()) == ("unauthorized", "unknown")


async def test_asking_at_one_node_and_admitting_at_another(tmp_path, postgres, dial):
    async with two_nodes(tmp_path, postgres.new_database()) as (here, there):
        gm = await dial(here.invite(here.node.first_token))
        await gm.ask("watch_newcomers")
        await gm.reply(None)
        cleo = Newcomer(there, (await gm.ask("join_link"))["code"], "Cleo")
        assert {each["state"] for each in await asyncio.gather(cleo.ask(), cleo.ask(here))} == {
            "waiting"
        }
        await Newcomer(there, cleo.request["code"], "Ben").ask()
        while len(listed := (await gm.reply(None))["newcomers"]) < 2:
            pass
        await gm.ask("admit", newcomer=listed[0]["id"])
        assert (await cleo.ask())["state"] == "admitted"


async def test_a_backup_and_a_migration_carry_it_all(tmp_path, postgres, dial):
    async with serving(tmp_path / "live") as server:
        gm = await dial(server.invite(server.node.first_token))
        code = (await gm.ask("join_link", replace=True))["code"]
        await Newcomer(server, code, "Cleo").ask()
        before = await waiting(gm)
        sql = "SELECT name FROM sqlite_master WHERE type = 'table'"
        relations = {name for (name,) in await server.node.store.read(lambda q: q.execute(sql))}
        assert relations - set(RELATIONS) == {"meta", "nodes", "presence"}
        backups.back_up(server.node.settings, tmp_path / "copy")
    await backups.migrate(tmp_path / "copy", database := postgres.new_database())
    async with serving(tmp_path / "copy", database) as server:
        gm = await dial(server.invite(server.node.first_token))
        assert ((await gm.ask("join_link"))["code"], await waiting(gm)) == (code, before)
