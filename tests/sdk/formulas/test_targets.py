"""A total against a target keeps its total, and gains a success and a margin."""

import json
from fractions import Fraction

import pytest

import rollseal
from tests.sdk.formulas.rolling import ZEROS
from tests.support.scripted import brute_force, by, play


@pytest.mark.parametrize(
    ("formula", "faces", "total", "success", "margin"),
    [
        ("2d6+1 >= 8", [3, 4], 8, True, 0),
        ("2d6+1 > 8", [3, 4], 8, False, 0),
        ("2d6>=8", [1, 2], 3, False, -5),
        ("2D+2 ≥ 8 # Pilot", [6, 6], 14, True, 6),
        ("3d6 <= 12", [1, 2, 3], 6, True, 6),
        ("d100 < 45 Spot Hidden", [60], 60, False, -15),
        ("2d20kh >= 15", [3, 17], 17, True, 2),
        ("1d6/4 ≤ 2 - 1", [6], 1.5, False, -0.5),
        ("5d10cs>=8 >= 2", [8, 9, 10, 1, 1], 3, True, 1),
    ],
)
def test_the_outcome(formula, faces, total, success, margin):
    outcome = play(formula, *faces)
    assert (outcome.total, outcome.success, outcome.margin) == (total, success, margin)


@pytest.mark.parametrize(
    ("formula", "chance"),
    [
        ("2d6>=8", Fraction(5, 12)),
        ("2d6+1 > 8", Fraction(5, 12)),
        ("3d6 <= 10", Fraction(1, 2)),
        ("1d20 < 1", 0),
        ("6/(1d4-1) >= 3", Fraction(1, 2)),
    ],
)
def test_the_odds_of_success_are_those_of_rolling(formula, chance):
    assert rollseal.odds(formula).success == chance
    assert by("success", brute_force(formula)[0]).get(True, 0) == chance


def test_the_odds_of_the_total_are_unchanged():
    assert rollseal.odds("2d6+1 >= 8").totals == rollseal.odds("2d6+1").totals


def test_it_is_told_signed_and_replayed():
    roll = rollseal.roll("2d6 + @dm >= @target", data={"dm": -1, "target": 8}, seed=ZEROS)
    assert str(roll) == "2d6 + -1 = 6, needing 8 or more: a failure by 2"
    signed = json.loads(rollseal.to_json(roll))
    assert rollseal.replay(rollseal.from_json(json.dumps(signed))) == roll
    signed["outcome"]["success"] = True
    with pytest.raises(rollseal.VerificationError):
        rollseal.replay(rollseal.from_json(json.dumps(signed)))


@pytest.mark.parametrize("formula", ["2d6", "1/(1d6-6) >= 1"])
def test_a_roll_without_a_target_or_a_total_has_no_success(formula):
    outcome = json.loads(rollseal.to_json(rollseal.roll(formula, seed=ZEROS)))["outcome"]
    assert set(outcome) == {"kind", "total", "void", "choices"}


def test_a_target_is_a_constant():
    with pytest.raises(rollseal.CheckError, match="Subtract them instead"):
        rollseal.roll("2d6 >= 1d12")
