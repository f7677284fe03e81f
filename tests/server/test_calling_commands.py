"""`rollseal call`, `answer`, `calls` and `close`, as a GM and a player would type them."""

import asyncio
import shlex

import pytest

import rollseal
from tests.support.processes import ServerProcess
from tests.support.wire import Wire


@pytest.fixture
def seats(served, run):
    def typing(invite):
        return lambda line, **options: run(*shlex.split(line), "--invite", invite, **options)

    gm = typing(served.gm)
    return gm, typing(gm("seat create Ana --json").json()["invite"])


def test_a_fight(seats, run, served):
    gm, ana = seats
    terms = "victory-pool --difficulty 1 --modifier -1"
    called = gm(f"call {terms} --label Duel --target 5 --hidden --seat ana --seat GM")
    assert "#3 GM called on Ana and GM (Duel): victory-pool with difficulty 1" in called.out
    assert "check.skill is missing" in ana("answer 3 --characteristic 6", status=2).err
    mine = "answer 3 --characteristic 6 --skill 9"
    assert "but must be 1" in ana(f"{mine} --difficulty 2", status=3).err
    attack = ana(f"{mine} --modifier 2 --wyrd 2 --extra-dice 2 --actor Erian").out
    assert "Rerolls left: 4" in attack
    assert "Damage: rollseal answer 5" in attack
    assert ("Still to roll: GM." in (shown := ana("calls").out), "reached" in shown) == (
        True,
        False,
    )
    assert "The hidden target is 5." in gm("calls 3").out
    assert "reached" in gm("close 3").out
    assert "entry 6 closed it" in ana("choose 5", status=2).err
    assert "It was closed in #6." in ana("replay --seq 5").out
    assert ana("calls").out == "No call is open.\n"

    [standings] = ana("calls 3 --json").json()
    hit = standings["answers"][0]["record"]["roll"]
    damage = ana("answer 5 --weapon 4 --armour 3 --json").json()["record"]
    assert (hit["check"]["modifiers"], damage["label"], damage["actor"]) == (
        [-1, 2],
        "Damage",
        "Erian",
    )
    assert damage["roll"]["check"]["victory_dice"] == hit["outcome"]["victory_dice"]
    audit = run("audit", "-", "--key", served.key, stdin=gm("export").out).out
    assert ["Ana", "Erian", "2", "Wyrd"] in map(str.split, audit.splitlines())

    gm("call '1d20 + @dex'")
    assert ana("answer 9 --data dex=100 --json").json()["record"]["roll"]["outcome"]["total"] > 100
    for line, said in {
        "call 1d20 --seat Bo": '--seat is "Bo", but must be the name or id of just one of: "GM" (',
        "call 1d20 --hidden": "needs a --target",
        "call victory-pool --luck 1": "No such option",
        "call --skill 1 victory-pool": "before --skill",
        "answer 1": "not a call",
    }.items():
        assert said in gm(line, status=2).err


def test_a_follow_up_is_taken_from_the_latest_step(seats):
    _, ana = seats
    ana("roll victory-pool --characteristic 6 --skill 9 --difficulty 1")
    ana("choose 3 1")
    assert "Its latest step is entry 4." in ana("answer 3 --weapon 4", status=2).err
    assert ana("answer 4 --weapon 4 --json").json()["record"]["label"] == "Damage"


def test_a_players_blind_roll_has_its_choices_played_or_warns(seats, served):
    gm, ana = seats
    pool = "roll victory-pool --characteristic 6 --skill 9 --difficulty 20 --visibility blind"
    assert "made for you" in ana(pool).err
    assert "nobody can make" in ana("roll traveller-pool --visibility blind").err
    assert gm(f"{pool} --no-cut").err == ""
    with rollseal.connect_blocking(served.gm) as table:
        hers, _, his = (entry.roll for entry in table.history(2))
    assert (hers.check.auto, hers.outcome.choices, his.check.auto) == (True, (), False)


def test_a_player_is_called_for_two_characters(seats):
    gm, ana = seats
    called = gm("call 1d6 --character ana=Alia --character Ana=Bran")
    assert "on Ana (as Alia and Bran)" in called.out
    assert "This call is for Alia and Bran" in ana("answer 3", status=3).err
    assert ana("answer 3 --actor alia --json").json()["record"]["actor"] == "Alia"
    assert "Still to roll: Bran (Ana)." in gm("calls").out
    ana("answer 3 --actor Bran")
    assert "Still to roll" not in gm("calls").out
    assert "must be SEAT=NAME" in gm("call 1d6 --character Alia", status=2).err


def test_a_call_is_in_the_tables_usual_dialect(seats):
    gm, _ = seats
    gm("table configure --dialect roll20")
    kinds = [
        gm(f"call {words} --json").json()["record"]["check"]["kind"]
        for words in ("5d6!!", "4d6kh3", "4d6kh3 --dialect foundry")
    ]
    assert kinds == ["roll20", "roll20", "formula"]


def test_a_failure_is_not_said_to_have_reached_the_target(seats):
    gm, ana = seats
    gm("call victory-pool --difficulty 200 --target 2")
    ana("answer 3 --characteristic 5 --skill 1")
    shown = gm("calls").out
    assert ("failed" in shown, "reached" in shown) == (True, False)


def test_a_blind_hit_leads_to_damage_that_stays_secret(seats):
    gm, ana = seats
    hit = "victory-pool --characteristic 6 --skill 1 --difficulty 1"
    ana(f"roll {hit} --visibility blind --actor Alia")
    ana("answer 3 --weapon 4", status=2)
    damage = gm("answer 3 --weapon 4 --no-cut --json").json()["record"]
    assert (damage["label"], damage["actor"], damage["visibility"]) == ("Damage", "Alia", "gm")


def test_a_gm_closes_a_roll_whose_system_is_gone(tmp_path, with_example, run):
    async def roll(invite):
        wire = await Wire.open(invite)
        await wire.roll({"kind": "example.year-zero", "base": 3})
        await wire.socket.close()

    with ServerProcess(tmp_path / "data", env=with_example) as server:
        asyncio.run(roll(server.gm))
    with ServerProcess(tmp_path / "data", port=server.port):
        assert "GM closed #2." in run("close", 2, "--invite", server.gm).out
