"""Texts whose meaning is plain roll with no question, however they are spelt."""

# ruff: noqa: RUF001 - the letters that look like others are what is tested.

from fractions import Fraction

import pytest

import rollseal
from tests.support.scripted import play

ALIKE = {
    "2d6+1": """2w6+1 | 2W6+1 | 2k6+1 | 2T6+1 | 2д6+1 | 2К6+1 | ２ｄ６＋１ | /r 2w6+1 | 1+2k6
        | 2d6+1 // claw | 2d6+1 claw | 2d6+1 Sleight of Hand | 2d6+1 vs DC 15 | 2d6+1 DC 15
        | 2d6+1 (Stealth) | 2d6+1 🎲 | 2d6+1 攻撃 | 2d6+1 # 1d4x10 +5 | 2d6 + 1 level 3 spell""",
    "1d20-1": "1d20\u20101 | 1d20\u20111 | 1d20\u20121 | 1d20\u30fc1 | 1d20－1 | 1d20kh1-1",
    "2dFcs=-1": "2dFcs=\u20111 | 2dFcs=\u22121",
    "4d6kh3": "4d6-L | 4d6 - l | 4D6-L | 4w6k3 | ４ｄ６ｋｈ３",
    "4d6kl3": "4d6-H",
    "2d20kh+5": "2d20-L+5",
    "4dF+2": "4dFate+2 | 4dfudge + 2 | 4df+2 Fight",
    "1d100": "d00 | 1D00 | 1k100 | 1w%",
    "3d6*10": "3Dx10 | 3Dx 10",
    "3d12-4d6": "3d12ms>(4d6) | 3d12ms(4d6)",
    "1d6*10+1d6": "d66 | D66 | 1d66 | w66",
    "1d6*100+1d6*10+1d6+1": "d666+1",
    "1d(2*33)": "d(66)",
    "1d20": "1d20 dex save | 1d20 reflex | 1d20 death save | 1d20 con | 1d20 I rolled a d20",
    "5d6": "+5d6 Fire | 5d6 fire damage | 5d6 half on save",
}


@pytest.mark.parametrize(
    ("text", "plain"),
    [(each.strip(), plain) for plain, texts in ALIKE.items() for each in texts.split("|")],
)
def test_a_spelling_has_the_odds_of_its_plain_form(text, plain):
    assert rollseal.odds(text) == rollseal.odds(plain)


@pytest.mark.parametrize("dialect", ["avrae", "roll20"])
@pytest.mark.parametrize(
    ("text", "mean"),
    [("2w6+1", 8), ("1d20＋5", 15.5), ("d00", 50.5), ("1d6+1 // claw", 4.5), ("1d20 Hide", 10.5)],
)
def test_the_other_dialects_take_them_too(dialect, text, mean):
    assert rollseal.odds(text, dialect=dialect).mean == mean


@pytest.mark.parametrize(("divisor", "mean"), [("2", 1.5), ("d1", 3.5), ("(2)", 1.5)])
def test_two_slashes_before_a_term_divide_in_avrae(divisor, mean):
    assert rollseal.odds(f"1d6 //{divisor}", dialect="avrae").mean == mean


def test_two_slashes_before_a_percentile_die_divide_too():
    assert rollseal.odds("100 //d%mi0mi50", dialect="avrae").mean == Fraction(16, 10)


def test_a_d66_is_a_d6_for_each_digit():
    assert play("d66", 3, 5).total == 35
    assert [
        str(term) for term in rollseal.breakdown(rollseal.roll("d66", seed=bytes(32))).terms
    ] == [
        "1d6 [tens]: 6 = 6",
        "1d6 [units]: 1 = 1",
    ]


def test_a_d66_in_roll20_is_too():
    assert rollseal.odds("d66", dialect="roll20") == rollseal.odds("d66")


HARMLESS = {
    "foundry": """1d20+5 d20 +1d4 -1d6 2d20kh 2d20kl+3 4d6kh3 4d6dl 4d6d1 8d6 d% d100 4dF 3d6x 1d6x6
    1d8x8 10d10x10cs>=8 5d10cs>=8df1 6d6cs>3df 2d6r1 2d6r<=2 2d6ro<3 1d100cs<26 1d100cs>25 1d20cs<15
    1d20cs>=15 {1d8x,1d6x}kh {3d6}cs>10 (1)d6kh 1d20x10x20 2d6min3 2D+1 1d6[fire] 1d20+d20 1d20kh1
    {1d8!,1d6!}kh1 d8!+d6! 1d20min10+11 d1000 1d6-1d6 3d6kh2>=8 3d6<=12 6d6cs6""",
    "avrae": "1d20+5 2d20kh1 4d6pl1 2d6ro<3 8d6mi2[fire] 2d6e6 (1d6,1d8)kh1 1d100 1d20>=15",
    "roll20": "1d20cs>19+5 2d6ro<2 {4d6}kh3 5d6!! 6d10>7f1 2d6>1f1 [[1d6]] 4d6d1 8d6sd 1d100<45",
}


@pytest.mark.parametrize(
    ("dialect", "formula"),
    [(dialect, each) for dialect, formulas in HARMLESS.items() for each in formulas.split()]
    + [("avrae", "1d20+5 adv Stealth vs DC 15"), ("roll20", "1d20 + ?{Bonus|0}")],
)
def test_what_is_usual_or_harmless_just_rolls(dialect, formula):
    assert rollseal.roll(formula, dialect=dialect).outcome.total is not None


def test_a_target_from_a_sheet_may_be_out_of_reach():
    assert rollseal.odds("3d6cs>=@target", data={"target": 7}).mean == 0
