"""Avrae's dialect beside d20, the library that Avrae rolls with, on the very same faces.

Where Rollseal asks what was meant, its literal reading is compared with d20's roll of the text.
"""

import os
import random
from collections import Counter

import d20
import pytest

import rollseal
from rollseal.formulas.limits import MAX_DICE
from tests.sdk.formulas import grammars
from tests.sdk.formulas.rolling import literally
from tests.support import vectors

FORMULAS = int(os.environ.get("FORMULAS", "1000"))
ENDLESS = 200
"""d20 is slow to get to 2,000 dice, so a roll that never ends is stopped here."""
ADVANTAGES = {"": d20.AdvType.NONE, " adv": d20.AdvType.ADV, " dis": d20.AdvType.DIS}
COMMENTS = ["", "", "", " to hit", " keep it down", " *sneaky*", " # Attack", " = 4", " d6", "Zap"]


class Faces:
    """Stands in for d20's `random`. When the given dice run out, it notes that and rolls on."""

    def __init__(self, dice, rng):
        self.left, self.ran_out, self._rng = list(reversed(dice)), False, rng

    def randrange(self, *bounds):
        faces = range(*bounds)
        if not self.left:
            self.ran_out = True
            return self._rng.choice(faces)
        sides, face = self.left.pop()
        assert sides == len(faces)
        return faces[face - 1]


def by_d20(text, advantage, faces, monkeypatch, most=MAX_DICE):
    """The total and the comment, or None where d20 raises."""
    monkeypatch.setattr(d20.expression, "random", faces)
    roller = d20.Roller(d20.RollContext(most))
    try:
        result = roller.roll(text, allow_comments=True, advantage=advantage)
        return result.total, (result.comment or "").strip()
    except d20.RollError:
        return None


def compare(text, word, comment, rng, monkeypatch):
    whole = text + word + (f" {comment}" if word else comment)
    try:
        roll = literally(whole, "avrae", seed=rng.randbytes(32))
    except rollseal.CheckError as refusal:
        if "at most 10 modifiers" in str(refusal):
            return "over a limit"
        faces = Faces([], rng)
        assert by_d20(text + comment, ADVANTAGES[word], faces, monkeypatch, ENDLESS) is None, whole
        return "refused"
    faces = Faces(roll.steps[0].dice, rng)
    most = ENDLESS if roll.outcome.void == "too_many_dice" else MAX_DICE
    theirs = by_d20(text + comment, ADVANTAGES[word], faces, monkeypatch, most)
    if roll.outcome.void:
        assert theirs is None, whole
        return "void"
    assert theirs, whole
    assert (roll.outcome.total, faces.left, faces.ran_out) == (theirs[0], [], False), whole
    if roll.check.formula != whole:
        return "alike, once asked"
    assert str(roll).endswith(f"“{theirs[1]}”" if theirs[1] else "dialect"), whole
    return "alike"


def test_formulas_from_its_grammar_come_to_the_same(monkeypatch):
    rng, verdicts = random.Random(17), Counter()
    for _ in range(FORMULAS):
        word = rng.choice(["", "", "", " adv", " dis"])
        text = rng.choice(["", "1d20+", "(d20ro1, 3)kh1 - "] if word else [""])
        text += grammars.avrae(rng, depth=rng.randrange(3))
        verdicts[compare(text, word, rng.choice(COMMENTS), rng, monkeypatch)] += 1
    print(dict(verdicts))
    assert verdicts["alike"] > FORMULAS * 0.2
    assert verdicts["alike"] + verdicts["alike, once asked"] > FORMULAS * 0.6
    assert verdicts["refused"] > 0 < verdicts["void"]


@pytest.mark.parametrize(
    "text",
    """(4d6)kh3 (4d6[fire])kh3 (+4d6)kh3 (--4d6)k7 ((4d6kh3))kl1 (4d6,)kh3 ((1,2,3))kh1 (1d6+2)k5
    (((1,2,3,4)p1)ph1)kh1 6/(((1,2,3)p1)p2-1)
    ()k1 3d2ph1pl1 4d3kh1kl1 4d6mi3rr<3 4d6ma4e4 3d6eh1 3d6el2e6 2d6rah1 4d6rol2 -7//2 -7%3
    7.5%-2 1/3*3 -1d6/4 1<2<2 2d%kh1 1d6e7 0d0 0d1e1""".split(),
)
def test_its_corners_come_to_the_same(text, monkeypatch):
    rng = random.Random(text)
    assert all(compare(text, "", "", rng, monkeypatch).startswith("alike") for _ in range(30))


@pytest.mark.parametrize("case", vectors("formulas")["avrae"], ids=lambda case: case["formula"])
def test_known_answers_from_d20_1_1_2(case):
    roll = literally(case["formula"], "avrae", seed=case["seed"])
    assert [list(map(list, roll.steps[0].dice)), roll.outcome.total] == [
        case["dice"],
        case["total"],
    ]
