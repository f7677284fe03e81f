"""`rollseal call`, `answer`, `calls` and `close`, as a GM and a player would type them."""

import shlex

import pytest

import rollseal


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
        "call 1d20 --seat Bo": "--seat is Bo, but must be GM or Ana",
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
