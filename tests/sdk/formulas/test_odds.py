import math
import random
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings

import rollseal
from rollseal.local import admitted
from rollseal.probability.distributions import Budget, Distribution
from tests.sdk.formulas.grammars import SMALL_TERMS
from tests.support.scripted import brute_force, by
from tests.support.strategies import formulas


def assert_equals_brute_force(formula, most_dice, dialect=None):
    """Each chance may be off by that of the runs that were given up, which is returned."""
    _, check = admitted(formula, dialect=dialect)
    odds, (chances, given_up) = rollseal.odds(check), brute_force(check, most_dice=most_dice)
    expected, actual = by("total", chances), {**odds.totals, None: odds.void}
    assert sum(actual.values()) + odds.cut == 1, formula
    assert odds.cut < 1e-12
    for total in {*expected, *actual}:
        assert -odds.cut <= actual.get(total, 0) - expected.get(total, 0) <= given_up, formula
    return given_up


@pytest.mark.parametrize(
    "formula",
    """3d4 2dF 3dcc0 0d6 3d4k2 3d4kl2 3d4d 3d4dh 3d4dl3 3d4kh0 4d3dldh 3d4r 2d4r<3r(4) 3d4r1<3
    2d4xo 2d4xo>2kh 2d3x2=3 2d3rr2=1 3d4min2max3 3d4cs>2 3d4cf 3d4cs>2df 3d4sf<3 3d4even 3d4odd
    3d4ms5
    3d4rkh2cs>2 3d4khr 3d4min3rkh2 3d4kh2sf3 2d4cs>2xo 2d4cs4r 2d4min2xo1 (1d3-2)d4
    (1d2)d(1d4)kh
    1d(1d3-1) 6/(1d4-1) 1d6%1d3-1d2*1d3 round(1d6/4) max(1d4,1d6,3) clamp(1d6,1d2,1d4) -1d4[x]
    {1d4,1d6,2}kh2 {1d4/2,1d3}cs>1 1d3*4503599627370496 (1d2*999-998)d1
    3d4x2=4 3d4x2>=3kh2 3d4cs>2x1=4 3d4r2<3kl2 3d4rr2=1cs>1 3d4rxo4dl 2d4cs>2df 3dFr 2d1x2=1
    {1d4,1d6,1d8,1d12}kh2 {1d6,1d6,1d6,1d10}dlcs>3 {1d4/3,1d3/7,1d2/10} {1/(1d2-1),1d2}
    {1/(1d2-1),1d2}kl ((((1d4)+1)*2)-1d2)""".split(),
)
def test_finite_odds_equal_brute_force(formula):
    assert assert_equals_brute_force(formula, most_dice=2000) == 0
    assert rollseal.odds(formula).cut == 0


@pytest.mark.parametrize(
    "formula",
    """2d4x 2d4rr 1d4rr<3 2d4xkh 2d3xdl 2d4cs>2x 2d4xcs>2 2d4kh1x 1d6x5x6 2d4rrkl 1d4xr
    1d6rxkh""".split(),
)
def test_endless_odds_equal_brute_force(formula):
    assert 0 < assert_equals_brute_force(formula, most_dice=12) < 1e-3


@pytest.mark.parametrize("dialect", SMALL_TERMS)
def test_any_small_term_equals_brute_force(dialect):
    """A term counts only if brute force gets nearly to its end: otherwise little could fail."""
    rng, compared = random.Random(dialect), 0
    for _ in range(120):
        try:
            given_up = assert_equals_brute_force(SMALL_TERMS[dialect](rng), 6, dialect)
        except (rollseal.CheckError, rollseal.TooComplexError):
            continue
        compared += given_up < 0.01
    assert compared >= 70


def test_adding_by_one_multiplication_equals_adding_each_pair():
    rng = random.Random(0)
    for _ in range(20):
        left, right = (
            Distribution(
                {total: rng.getrandbits(90) for total in rng.sample(range(-60, 60), 90)}, 2**97
            )
            for _ in range(2)
        )
        assert Budget()._add_by_multiplying(left, right, 1e9) == Budget().combine(
            left, right, lambda a, b: a + b
        )


@settings(max_examples=60)
@given(formulas)
def test_any_formula_is_answered_or_refused(formula):
    try:
        odds = rollseal.odds(formula)
    except (rollseal.CheckError, rollseal.TooComplexError):
        assume(False)
    assert sum(odds.totals.values()) + odds.void + odds.cut == 1


@pytest.mark.parametrize(
    ("formula", "mean"),
    [
        ("100d6", 350),
        ("20d20kh10", 152.5357),
        ("30d10cs>=8", 9),
        ("10d10x", 550 / 9),
        ("7d10xk3", 24.3102),
        ("40d100", 2020),
        ("20d100 - 20d100", 0),
        ("{" + ", ".join(["4d6kh3"] * 6) + "}", 6 * 15869 / 1296),
    ],
)
def test_large_formulas_are_answered(formula, mean):
    assert float(rollseal.odds(formula).mean) == pytest.approx(mean, abs=1e-4)


def test_a_counted_pool_is_the_sum_of_its_members_chances():
    members = ["6d6", "5d8", "4d10", "3d12"]
    pool = rollseal.odds(f"{{{', '.join(members)}}}cs>15")
    assert pool.mean == sum(rollseal.odds(each).at_least(16) for each in members)


def test_the_best_of_six_scores_is_under_a_total_if_all_six_are():
    one, best = rollseal.odds("4d6kh3"), rollseal.odds(f"{{{', '.join(['4d6kh3'] * 6)}}}kh")
    for total in range(3, 19):
        assert 1 - best.at_least(total) == (1 - one.at_least(total)) ** 6


@pytest.mark.parametrize(("formula", "cap", "hit"), [("6d10x5=10", 5, 0.1), ("6d10x2>=9", 2, 0.2)])
def test_a_capped_explosion_averages_a_die_for_each_that_is_rolled(formula, cap, hit):
    chances = [math.comb(5 + n, n) * hit**n * (1 - hit) ** 6 for n in range(200)]
    added = sum(min(n, cap) * chance for n, chance in enumerate(chances))
    odds = rollseal.odds(formula)
    assert (float(odds.mean), odds.cut) == (pytest.approx(5.5 * (6 + added)), 0)


def test_at_least_and_void():
    assert rollseal.odds("2d6 + @n", data={"n": 1}).at_least(9) == Fraction(15, 36)
    assert rollseal.odds("1d6rr1").totals == dict.fromkeys(range(2, 7), Fraction(1, 5))
    assert rollseal.odds("600d2r3r(3)cs").mean == 300
    hopeless = rollseal.odds("1/(1d1-1)")
    assert (hopeless.void, hopeless.mean) == (1, None)


@pytest.mark.parametrize(
    "formula",
    [
        "999d1000",
        "1d1000000",
        "500d100kh250",
        "4d1000kh2",
        "1d999*1d999",
        "{1d200*1000, 1d200}",
        "999d2r+999d2",
        "1d999rr<999",
    ],
)
def test_what_would_take_too_long_is_refused(formula):
    with pytest.raises(rollseal.TooComplexError):
        rollseal.odds(formula)
