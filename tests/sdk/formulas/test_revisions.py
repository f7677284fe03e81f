"""Revision 2 of Foundry's dialect mends a few formulas. Revision 1 still replays stored rolls."""

import json

import pytest
from msgspec.structs import replace

import rollseal
from rollseal.engine.checks import admit
from rollseal.engine.play import start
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
    assert admit(check).rev == 2
    assert [admit(check, rev).start(check, Scripted(*faces)).total for rev in (2, 1)] == [
        now,
        before,
    ]
    signed = rollseal.to_json(start(admit(check, 1), check, bytes(32)))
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
    assert (play(formula, *faces).total, rollseal.roll(formula).rev) == (total, 2)
    with pytest.raises(rollseal.CheckError):
        admit(rollseal.Formula(formula), 1)


@pytest.mark.parametrize(
    "formula",
    ["4d6r", "4d6df", "6d6cs>3df1", "6d6cfdf", "4dFr1", "4dFx", "2D6", "2D 6", "1d6[a—b] # c\n— d"],
)
def test_what_is_unchanged_is_signed_as_revision_2_and_replays_under_either(formula):
    roll = rollseal.roll(formula)
    assert roll.rev == 2
    assert rollseal.replay(replace(roll, rev=1)).outcome == roll.outcome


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
    assert (roll.rev, today.rev) == (1, 2)
