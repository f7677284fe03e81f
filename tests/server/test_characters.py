"""Characters that a seat keeps on the server, and their points."""

import asyncio
import secrets

import pytest

import rollseal
from rollseal import InputError, Points, RefusedError, Shortcut
from rollseal.ledger.encodings import digest
from rollseal.protocol.characters import MAX_CHARACTERS
from rollseal_server.server import running
from rollseal_server.settings import Settings
from rollseal_server.stores.backups import back_up, migrate
from tests.support.strangers import both_stores, refusal, serving, two_nodes

POOL = {"kind": "victory-pool", "characteristic": 5, "skill": 5, "difficulty": 20}
TOO_FEW = "bad_check", "points"
MELEE = Shortcut("victory-pool", {"characteristic": "6", "skill": "7"})


async def save(wire, name="Alia", **changes):
    return await wire.ask("save_character", name=name, **changes)


async def wyrd(wire, **whose):
    [character] = (await wire.ask("characters", **whose))["characters"]
    return character["points"]["Wyrd"]


async def open_twenty(wire, **about):
    """A roll that can explode, and that choice. Five dice show a 20 nearly one time in four."""
    for _ in range(200):
        record = (await wire.roll(POOL | {"wyrd": 1}, **about))["record"]
        if choices := record["roll"]["outcome"]["choices"]:
            return {"parent": record["seq"], "choice": choices[0]}
    raise AssertionError("No 20 came.")


async def pushed(wire, test):
    while not test(push := await wire.reply(None)):
        pass
    return push


@both_stores
async def test_what_is_left_is_the_last_number_set_less_what_was_spent_since(gm, ana):
    paid = POOL | {"wyrd": 2, "extra_dice": 2}
    await ana.roll(paid, actor="Alia")
    await save(ana, points={"Wyrd": 5})
    await ana.roll(paid, actor="Alia")
    await ana.roll(paid, actor=" ALIA", visibility="gm")
    await ana.roll(paid, actor="Ben")
    await gm.roll(paid, actor="Alia")
    assert await wyrd(ana) == {"left": 1, "held": 0, "unspent": None}
    refused = await ana.roll(paid, actor="alia")
    assert (*refusal(refused), refused["message"]) == (*TOO_FEW, "Alia has only 1 Wyrd left.")

    await save(gm, seat=ana.id, points={"Wyrd": 4})
    await ana.roll(paid, actor="Alia")
    assert (await wyrd(gm, seat=ana.id))["left"] == 2
    await save(ana, points={"Wyrd": None})
    assert (await ana.roll(POOL | {"wyrd": 20}, actor="Alia"))["type"] == "rolled"


async def test_three_blind_rolls_with_two_extra_dice_from_five_wyrd(ana):
    await save(ana, points={"Wyrd": 5})
    check = POOL | {"wyrd": 2, "extra_dice": 2, "auto": True}
    replies = [await ana.roll(check, actor="Alia", visibility="blind") for _ in range(3)]
    assert [each["type"] for each in replies] == ["rolled", "rolled", "error"]
    assert await wyrd(ana) == {"left": 1, "held": 0, "unspent": None}


async def test_a_player_learns_nothing_of_a_blind_rolls_explosions(gm, ana):
    check, seen = POOL | {"wyrd": 13, "extra_dice": 10, "auto": True}, {}
    while len(seen) < 2:
        version = (await save(ana, points={"Wyrd": 15}))["version"]
        seq = (await ana.roll(check, actor="Alia", visibility="blind"))["record"]["seq"]
        told = await ana.ask("characters")
        refused = await ana.roll(POOL | {"wyrd": 3, "auto": True}, actor="Alia")
        unspent = (await wyrd(gm, seat=ana.id))["unspent"]
        seen[unspent == 3] = told["characters"], told["version"] - version, refused["message"]
        assert await wyrd(ana) == {"left": 2, "held": 3, "unspent": None}
        for _ in range(2):
            [[_, spent]] = (await gm.ask("reveal", seq=seq))["detail"]["spent"]
        assert await wyrd(ana) == {"left": 15 - spent, "held": 0, "unspent": None}
        assert unspent == 13 - spent
    assert seen[True] == seen[False]


async def test_a_reveal_gives_nothing_back_after_the_number_is_set_anew(gm, ana):
    await save(ana, points={"Wyrd": 5})
    rolled = await ana.roll(POOL | {"wyrd": 5}, actor="Alia", visibility="blind")
    await save(gm, seat=ana.id, points={"Wyrd": 5})
    await gm.ask("reveal", seq=rolled["record"]["seq"])
    assert (await wyrd(ana))["left"] == 5


@both_stores
async def test_two_open_twenties_with_one_wyrd_do_not_both_explode(ana, dial):
    await save(ana, points={"Wyrd": 1})
    steps = [await open_twenty(ana, actor=name) for name in ("Alia", "alia")]
    await save(ana, rename="Alya")
    devices = [ana, await dial(ana.invite)]
    declared = [
        await each.declared(cut=False, **step) for each, step in zip(devices, steps, strict=True)
    ]
    replies = await asyncio.gather(
        *(
            each.ask("choose", **request)
            for each, (_, request) in zip(devices, declared, strict=True)
        )
    )
    [refused] = [each for each in replies if each["type"] == "error"]
    assert (*refusal(refused), refused["message"]) == (
        "bad_choice",
        "points",
        "Alya has no Wyrd left.",
    )
    assert (await wyrd(ana))["left"] == 0
    parent = steps[replies.index(refused)]["parent"]
    assert (await ana.choose(parent, {"type": "accept"}))["type"] == "rolled"


async def test_a_limit_above_what_is_left_is_refused_only_if_nothing_could_stop_its_spending(ana):
    await save(ana, points={"Wyrd": 0})
    assert refusal(await ana.choose(**await open_twenty(ana, actor="Alia")))[1] == "points"
    check = POOL | {"wyrd": 1}
    assert refusal(await ana.roll(check | {"auto": True}, actor="Alia")) == TOO_FEW
    assert refusal(await ana.roll(check, actor="Alia", visibility="blind")) == TOO_FEW


async def test_a_roll_stays_its_characters_through_renames_and_a_namesake(ana):
    async def left():
        kept = (await ana.ask("characters"))["characters"]
        return {each["name"]: each["points"]["Wyrd"]["left"] for each in kept}

    await save(ana, points={"Wyrd": 5})
    step, paid = await open_twenty(ana, actor="Alia"), POOL | {"wyrd": 2, "extra_dice": 2}
    await save(ana, rename="Alya")
    await save(ana, "Alya", rename="Ally")
    await ana.roll(paid, actor="Alia")
    assert await left() == {"Ally": 3}
    await save(ana, points={"Wyrd": 9})
    await ana.choose(**step)
    await ana.roll(paid, actor="Alia")
    assert await left() == {"Ally": 2, "Alia": 7}


async def test_a_seat_that_keeps_no_character_spends_what_it_says(ana):
    for step in [await open_twenty(ana, actor="Alia") for _ in range(2)]:
        assert (await ana.choose(**step))["type"] == "rolled"


async def test_a_resent_roll_is_charged_once_and_a_resent_number_set_once(ana):
    setting = {"points": {"Wyrd": 2}, "nonce": secrets.token_hex(16)}
    await save(ana, **setting)
    request = {"check": POOL | {"wyrd": 2, "extra_dice": 2}, "actor": "Alia", **await ana.stake()}
    first, again = [await ana.ask("roll", **request) for _ in range(2)]
    await save(ana, **setting)
    assert (again["receipt"], (await wyrd(ana))["left"]) == (first["receipt"], 0)


async def test_an_older_count_yields_to_a_newer(ana):
    for _ in range(5):
        await ana.roll()
    for left, as_of, kept in ((3, 4, 3), (9, 3, 3), (7, 5, 7)):
        await save(ana, points={"Wyrd": left}, as_of=as_of)
        assert (await wyrd(ana))["left"] == kept


async def test_one_name_in_the_totals_and_in_a_call(gm, key):
    for name in ("Alia", "alia "):
        await gm.roll(POOL | {"wyrd": 1, "extra_dice": 1}, actor=name)
    told = (await gm.ask("spent", after=0))["spent"]
    assert [(each["actor"], each["points"]) for each in told] == [("Alia", 2)]
    audited = rollseal.audit(await gm.ledger(), key).spent
    assert [(each.actor, each.points) for each in audited] == [("Alia", 2)]

    seats, check = [gm.welcome["seat"]["id"]], {"kind": "formula"}
    call = (await gm.ask("call", seats=seats, check=check))["record"]["seq"]
    await gm.ask("roll", **(await gm.declared(cut=False, answers=call, actor="Alia"))[1])
    again, _ = await gm.declared(cut=False, answers=call, actor="alia")
    assert refusal(again) == ("already_answered", "answered")


async def test_who_sees_and_changes_what(server, gm, ana, seat, host, dial):
    ben = await seat("Ben")
    other = await dial(server.invite((await host.ask("create_table", name="Other"))["token"]))
    await save(ana, points={"Wyrd": 5}, numbers={"victory-pool": {"skill": "7"}})
    await save(ana, "Bran")
    seen = (await gm.ask("characters", seat=ana.id))["characters"]
    assert [(each["name"], each["numbers"]) for each in seen] == [("Bran", {}), ("Alia", {})]
    for wire, code in ((ben, "forbidden"), (host, "forbidden"), (other, "not_found")):
        assert (await wire.ask("characters", seat=ana.id))["code"] == code
        assert (await save(wire, seat=ana.id, points={"Wyrd": 0}))["code"] == code
    assert (await save(gm, seat=ana.id, removed=True))["code"] == "forbidden"
    assert (await save(gm, "Nobody", seat=ana.id, points={"Wyrd": 1}))["code"] == "not_found"


@both_stores
async def test_a_new_seat_succeeds_only_a_vacated_one_and_its_holds_are_settled(
    server, gm, ana, dial
):
    await save(ana, points={"Wyrd": 5}, numbers={"victory-pool": {"skill": "7"}})
    await ana.roll(POOL | {"wyrd": 4}, actor="Alia", visibility="blind")
    [before] = (await ana.ask("characters"))["characters"]
    seq = (await gm.roll(POOL))["record"]["seq"] - 1
    unspent = (await wyrd(gm, seat=ana.id))["unspent"]
    token = secrets.token_urlsafe(24)
    asked = {"name": "Ana II", "role": "player", "token_hash": digest(token), "succeeds": ana.id}
    for succeeds in (ana.id, "0" * 16):
        refused = await gm.ask("create_seat", **asked | {"succeeds": succeeds})
        assert refusal(refused) == ("forbidden", "not_own")

    await gm.ask("revoke_seat", seat=ana.id)
    for _ in range(2):
        await gm.ask("create_seat", **asked)
    successor = await dial(server.invite(token))
    assert (await successor.ask("characters"))["characters"] == [before]
    assert (await gm.ask("characters", seat=ana.id))["characters"] == []
    await gm.ask("reveal", seq=seq)
    assert await wyrd(successor) == {"left": 1 + unspent, "held": 0, "unspent": None}


async def test_changes_reach_the_seats_devices_and_the_gm_and_nobody_else(gm, ana, seat, dial):
    laptop, ben = await dial(ana.invite), await seat("Ben")
    for each in (laptop, gm, ben):
        await each.ask("watch_characters")
        assert (await each.reply(None))["characters"] == []
    await save(ana, points={"Wyrd": 5})
    await ana.roll(POOL | {"wyrd": 2, "extra_dice": 2}, actor="Alia")
    for each in (laptop, gm):
        push = await pushed(each, lambda push: push["version"] == 2)
        assert push["characters"][0]["points"]["Wyrd"]["left"] == 3
    await ben.ask("characters")
    assert "Alia" not in "".join(ben.frames)


async def test_two_devices_overwrite_nothing_of_each_others(ana):
    async with rollseal.connect(ana.invite) as phone, rollseal.connect(ana.invite) as laptop:
        await asyncio.gather(
            phone.save_character("Alia", points={"Wyrd": 8}),
            laptop.save_character("Erian", numbers={"victory-goal": {"skill": "4"}}),
            laptop.save_character("Alia", skills={"Melee": MELEE}),
        )
        found = {each.name: each for each in await phone.characters()}
        assert found["Alia"].points == {"Wyrd": Points(8, 0, None)}
        assert found["Alia"].skills == {"Melee": MELEE}
        assert found["Erian"].numbers == {"victory-goal": {"skill": "4"}}

        with pytest.raises(RefusedError, match="already have a character called Erian"):
            await phone.save_character("Alia", rename="ERIAN")
        with pytest.raises(InputError, match="wyrd"):
            await phone.save_character("Alia", wyrd=3)
        assert [each.name for each in await phone.save_character("alia", removed=True)] == ["Erian"]
        assert (await laptop.save_character("Alia", removed=False))[0] == found["Alia"]
        await phone.save_character("Alia", removed=True)
        assert (await phone.save_character("Alia"))[0].points == {}


async def test_limits_refuse_and_lose_nothing(ana):
    big = {"kind": "formula", "typed": {"formula": "1" * 120_000}}
    await save(ana, favourites={"One": big})
    assert refusal(await save(ana, "Ben", favourites={"Two": big})) == ("over_limit", "characters")
    many = dict.fromkeys(map(str, range(21)), 1)
    assert refusal(await save(ana, points=many)) == ("over_limit", "characters")
    assert [each["name"] for each in (await ana.ask("characters"))["characters"]] == ["Alia"]
    await save(ana, removed=True)
    names = map(str, range(MAX_CHARACTERS + 1))
    sent = [await ana.send("save_character", name=name) for name in names]
    replies = [(await ana.reply(each["id"]))["type"] for each in sent[-1:]]
    assert (replies, len((await ana.ask("characters"))["characters"])) == (
        ["error"],
        MAX_CHARACTERS,
    )


async def test_they_count_toward_a_tables_limit(tmp_path, dial):
    big = {"One": {"kind": "formula", "typed": {"formula": "1" * 190_000}}}
    async with serving(tmp_path, table_limit=1) as server:
        gm, replies = await dial(server.invite(server.node.first_token)), []
        for number in range(7):
            token = (await gm.ask("create_seat", name=f"P{number}", role="player")).get("token")
            wire = await dial(server.invite(token)) if token else gm
            replies.append((await save(wire, favourites=big)).get("code"))
    assert replies == [*[None] * 6, "table_full"]


async def test_they_go_into_a_backup_and_through_migrate(tmp_path, dial, postgres):
    live, copy = tmp_path / "live", tmp_path / "copy"
    async with running(settings := Settings(data=live, port=0)) as server:
        gm = await dial(server.invite(token := server.node.first_token))
        kept = (await save(gm, "Alia 🎲", points={"Wyrd": 5}))["characters"]
        back_up(settings, copy)
    await migrate(live, database := postgres.new_database())
    for moved in (Settings(data=copy, port=0), Settings(data=live, port=0, database=database)):
        async with running(moved) as server:
            gm = await dial(server.invite(token))
            assert (await gm.ask("characters"))["characters"] == kept


async def test_a_change_on_one_node_reaches_a_device_on_another(tmp_path, postgres, dial):
    async with two_nodes(tmp_path, postgres.new_database()) as nodes:
        phone, laptop = [await dial(each.invite(nodes[0].node.first_token)) for each in nodes]
        await laptop.ask("watch_characters")
        await save(phone, points={"Wyrd": 5})
        await phone.roll(POOL | {"wyrd": 5, "extra_dice": 2}, actor="Alia", visibility="blind")
        [alia] = (await pushed(laptop, lambda push: push["version"] == 2))["characters"]
    assert alia["points"]["Wyrd"] == {"left": 3, "held": 0, "unspent": 0}, "a GM sees their roll"
