"""New rolls are played by each dialect's latest revision. Earlier ones replay stored rolls."""

import json

import pytest
from msgspec.structs import replace

import rollseal
from rollseal.engine.checks import admit
from rollseal.local import admitted
from tests.sdk.formulas.rolling import ZEROS, stored
from tests.support import vectors
from tests.support.scripted import Scripted, play

MENDED = [
    ("3d6cs>3df", [4, 3, 1], -1, 0),
    ("3d6cf<3df", [1, 2, 6], -2, 0),
    ("2d6evendf", [2, 3], 0, 1),
    ("1dFr", [1, 3], 1, -1),
    ("1dFr", [3, 2], 1, 0),
    ("1dcrr", [1, 2], 1, 0),
    ("2dFcf", [1, 1], 2, 0),
    ("1dFsf", [3], 1, -1),
]


@pytest.mark.parametrize(("formula", "faces", "now", "before"), MENDED)
def test_a_mended_formula_has_its_old_meaning_under_revision_1(formula, faces, now, before):
    check = rollseal.Formula(formula)
    totals = [admit(check, rev).start(check, Scripted(*faces)).total for rev in (3, 2, 1)]
    assert totals == [now, now, before]
    signed = rollseal.to_json(stored(check, 1))
    assert rollseal.replay(rollseal.from_json(signed)).rev == json.loads(signed)["rev"] == 1


def test_foundrys_example_of_deducting_failures_averages_nothing():
    assert rollseal.odds("6d6cs>3df").mean == 0


@pytest.mark.parametrize(
    ("formula", "faces", "total"),
    [
        ("2d6ms>12", [6, 1], -5),
        ("2d6ms>=12", [6, 1], -5),
        ("1d6 — 1", [6], 5),
        ("2D", [6, 1], 7),
        ("3D-3", [6, 1, 2], 6),
        ("1D×10 + 2D[cargo]", [6, 1, 2], 63),
    ],
)
def test_new_spellings_need_revision_2(formula, faces, total):
    assert play(formula, *faces).total == total
    assert (
        stored(rollseal.Formula(formula), 2).outcome == rollseal.roll(formula, seed=ZEROS).outcome
    )
    with pytest.raises(rollseal.CheckError):
        admit(rollseal.Formula(formula), 1)


@pytest.mark.parametrize(
    "formula",
    ["4d6r", "4d6df", "6d6cs>3df1", "6d6cfdf", "4dFr1", "4dFx", "2D6", "2D 6", "1d6[a—b] # c\n— d"],
)
def test_what_is_unchanged_is_signed_as_revision_3_and_replays_under_each(formula):
    roll = rollseal.roll(formula)
    assert roll.rev == 3
    for rev in (1, 2):
        assert rollseal.replay(replace(roll, rev=rev)).outcome == roll.outcome


@pytest.mark.parametrize(
    ("dialect", "rev", "formula", "sides", "total"),
    [
        ("foundry", 2, "d66", [66], 42),
        ("foundry", 2, "1d20cs>18 + 7 + 2", [20], 9),
        ("foundry", 2, "6#4d6d1", [], 6),
        ("foundry", 2, "2d6cs>=8", [6, 6], 0),
        ("foundry", 1, "+d20", [20], 10),
        ("avrae", 1, "2w6+1", [], 2),
        ("avrae", 1, "2d6 kh1", [6, 6], 7),
        ("roll20", 1, "d66", [66], 42),
        ("roll20", 1, "2d6>=8", [6, 6], 0),
    ],
)
def test_what_was_once_rolled_as_it_stood_still_replays_so(dialect, rev, formula, sides, total):
    check = type(admitted("1", None, dialect)[1])(formula)
    roll = rollseal.replay(rollseal.from_json(rollseal.to_json(stored(check, rev))))
    assert ([die[0] for die in roll.steps[0].dice], roll.outcome.total) == (sides, total)
    assert f" = {total}" in str(rollseal.breakdown(roll))


def test_a_doubt_never_keeps_a_stored_roll_from_replaying():
    roll = rollseal.replay(stored(rollseal.Formula("3d6x5"), 3))
    assert str(rollseal.breakdown(roll)).startswith("3d6x5 = 13")


@pytest.mark.parametrize("formula", ["2w6", "4d6-L", "2d6 >= 8", "1d6 claw", "d00", "2d6ms>(1d4)"])
def test_everyday_spellings_need_revision_3(formula):
    with pytest.raises(rollseal.VerificationError):
        rollseal.replay(replace(rollseal.roll(formula), rev=2))


@pytest.mark.parametrize("formula", ["2d", "2d+1", "D", "D+1", "2d6ms<3"])
def test_what_may_be_unfinished_is_still_refused(formula):
    with pytest.raises(rollseal.CheckError):
        rollseal.roll(formula)


@pytest.mark.parametrize("sides", ["", -1, "+2"])
def test_a_name_that_stands_for_sides_must_give_them(sides):
    with pytest.raises(rollseal.CheckError, match="must give the number of sides"):
        rollseal.roll("1D@sides", data={"sides": sides})


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        ("1d6 + 2.14 + 0.1", "8.24"),
        ("1d6/9", "0.6667"),
        ("1d6/600000", "0.00001"),
        ("1d6 - 0.00001", "5.99999"),
        ("0.1 * 3 * 10 + 1d6 / 6", "4"),
    ],
)
def test_a_fraction_is_signed_whole_and_shown_short(formula, shown):
    roll = rollseal.roll(f"({formula})[x]", seed=bytes(32))
    lines = str(rollseal.breakdown(roll)).splitlines()
    assert [lines[0].split(" = ")[1], lines[-1].split(" = ")[1]] == [shown, shown]
    assert roll.outcome.total == eval(formula.replace("1d6", "6"))


@pytest.mark.parametrize("signed", vectors("formulas")["mended_since_revision_1"])
def test_what_release_1_0_made_of_a_mended_formula_still_replays(signed):
    roll = rollseal.replay(rollseal.from_json(json.dumps(signed)))
    today = rollseal.roll(roll.check, seed=roll.steps[0].seed)
    assert (roll.rev, today.rev) == (1, 3)
