from collections import defaultdict
from fractions import Fraction

import pytest

import rollseal
from rollseal import Accept, Explode, Reroll, VictoryPool
from tests.support.scripted import brute_force, by, play, then


def pool(**fields):
    return VictoryPool(**{"characteristic": 5, "skill": 1, "difficulty": 20, **fields})


def test_the_difficulty_ladder():
    names = "very-easy easy average tough challenging formidable heroic nearly-impossible".split()
    assert [6 - play(pool(difficulty=name), 1).margin for name in names] == list(range(10, 50, 5))


@pytest.mark.parametrize(
    ("margins", "earned"),
    [
        ((-9, -1), (0, 0)),
        ((0, 2), (1, 0)),
        ((3, 6), (1, 1)),
        ((7, 9), (2, 2)),
        ((10, 12), (3, 3)),
        ((13, 15), (4, 4)),
        ((16, 18), (5, 5)),
        ((19, 21), (6, 6)),
        ((22, 24), (7, 7)),
    ],
)
def test_the_victory_table(margins, earned):
    for margin in margins:
        table = play(pool(difficulty=25 - margin), 20)
        direct = play(pool(difficulty=25 - margin, scoring="direct"), 20)
        assert (table.victory_points, table.victory_dice) == earned
        assert direct.victory_points == (max(margin, 1) if margin >= 0 else 0)
        assert direct.victory_dice == earned[1]


def test_rerolls_and_explosions():
    check = pool(skill=7, wyrd=3, extra_dice=1)
    outcome = play(check, 20, 3, 4, 5, 6, 7)
    assert outcome.choices == (*map(Reroll, range(6)), Explode(0), Accept())
    outcome = then(check, outcome, Explode(0), 20)
    assert outcome.choices == (*map(Reroll, range(1, 6)), Explode(0), Accept())
    outcome = then(check, then(check, outcome, Reroll(1), 1), Explode(0), 20)
    assert (outcome.dice[:2], outcome.total) == (((20, 20, 20), (1,)), 65)
    assert (outcome.wyrd_spent, outcome.rerolls_left) == (3, 1)
    assert then(check, outcome, Reroll(2), 20).choices == ()


def test_skill_0_never_explodes():
    assert play(pool(skill=0, wyrd=5, extra_dice=1), 20, 20).choices == ()


def test_automatic_play():
    best = play(pool(skill=7, wyrd=2, auto=True), 9, 4, 20, 4, 9, 20, 1, 5, 20)
    assert best.dice == ((9,), (20, 5), (20, 20), (1,), (9,))
    summed = play(pool(skill=9, combine="sum", auto=True), 11, 10, 12, 13, 14, 11)
    assert (summed.total, summed.rerolls_left, summed.choices) == (66, 3, ())


def test_the_figures_behind_the_ruling_on_totals():
    heroics = {"skill": 5, "difficulty": "nearly-impossible"}
    assert round(float(rollseal.odds(pool(**heroics, combine="sum")).success), 2) == 0.84
    assert round(float(rollseal.odds(pool(**heroics, wyrd=1)).success), 3) == 0.011
    assert round(float(rollseal.odds(pool(**heroics, wyrd=2)).success), 3) == 0.012


@pytest.mark.parametrize("combine", ["highest", "sum"])
@pytest.mark.parametrize(("skill", "wyrd", "extra"), [(0, 3, 1), (1, 3, 0), (2, 2, 0), (1, 3, 1)])
def test_odds_equal_brute_force(combine, skill, wyrd, extra):
    check = pool(skill=skill, wyrd=wyrd, extra_dice=extra, combine=combine, auto=True)
    odds, (chances, _) = rollseal.odds(check), brute_force(check)
    assert odds.totals == by("total", chances)
    assert odds.victory_points == by("victory_points", chances)
    assert odds.success == by("success", chances)[True]


@pytest.mark.parametrize("combine", ["highest", "sum"])
def test_odds_with_rerolls_equal_brute_force(monkeypatch, combine):
    # Rerolls start at the sixth level, where there are too many hands to play them all.
    monkeypatch.setattr("rollseal.systems.victory_pool.MAX_SKILL_DICE", 2)
    check = pool(skill=3, wyrd=1, combine=combine, auto=True)
    assert rollseal.odds(check).totals == by("total", brute_force(check)[0])
    monkeypatch.setattr("rollseal.systems.victory_pool.MAX_SKILL_DICE", 3)
    assert rollseal.odds(pool(skill=6, combine=combine)).totals == _by_hands(3, 3, combine)


def _by_hands(dice, rerolls, combine):
    """A literal reading of the automatic rerolls, with equal hands merged to keep it small."""
    hands = {(): Fraction(1)}
    for turn in range(dice + rerolls):
        following = defaultdict(Fraction)
        for hand, chance in hands.items():
            if turn >= dice and hand[0] >= (11 if combine == "sum" else 20):
                following[hand] += chance
                continue
            for face in range(1, 21):
                following[tuple(sorted((*hand[turn >= dice :], face)))] += chance / 20
        hands = following
    totals = defaultdict(Fraction)
    for hand, chance in hands.items():
        totals[5 + (sum if combine == "sum" else max)(hand)] += chance
    return totals


@pytest.mark.parametrize("combine", ["highest", "sum"])
@pytest.mark.parametrize("extra", [0, 10])
def test_the_largest_checks_have_odds(combine, extra):
    odds = rollseal.odds(pool(skill=20, wyrd=20, extra_dice=extra, combine=combine))
    assert sum(odds.totals.values()) == 1


def test_skill_0_is_worse_than_skill_1_only_once_there_is_wyrd():
    def chance(skill, wyrd):
        check = rollseal.VictoryPool(characteristic=5, skill=skill, difficulty=26, wyrd=wyrd)
        return rollseal.odds(check)

    assert chance(0, 0) == chance(1, 0)
    assert chance(0, 1).success == 0 < chance(1, 1).success
