"""Avrae's and Roll20's dialects, rule by rule. `test_against_d20` has the bulk of Avrae's."""

import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rollseal
from rollseal.local import admitted
from tests.sdk.formulas import grammars
from tests.support.scripted import play
from tests.support.strategies import seeds

ZEROS = "0" * 64
"""Its d6 show 6, 1, 6, 2, 1, 5, 5, 3."""


def total(dialect, formula, *faces, data=None):
    return play(admitted(formula, data, dialect)[1], *faces).total


@pytest.mark.parametrize(
    ("formula", "faces", "expected"),
    [
        ("1d20cs>19+7", [19], 26),
        ("/gmroll 1d20cs20cf<2+7[MOD]+0[QUERY] Long sword", [1], 8),
        ("/r 1d20+5 \\ +5 for 2d6", [3], 8),
        ("[[1d20+5 &{tracker}]]", [3], 8),
        ("[Fire] 2d6 [hot][very] + d8", [1, 2, 3], 6),
        ("3d6>3", [3, 2, 6], 2),
        ("3d6 < 3", [3, 2, 6], 2),
        ("3d6>3f1", [3, 1, 1], -1),
        ("2d6>1f1", [1, 4], 1),
        ("2d6!", [6, 2, 6, 3], 17),
        ("2d6!>5", [5, 2, 3], 10),
        ("2d6!5!6", [5, 6, 1, 2], 14),
        ("2d6!!k1", [6, 6, 6, 5, 1], 13),
        ("2d6!!>6>8", [6, 5, 2], 1),
        ("1d6!p", [6, 6, 1], 11),
        ("2d6!pkl1", [6, 3, 3], 2),
        ("3d6k2!", [6, 1, 2, 5], 11),
        ("1d6r<2", [2, 1, 3], 3),
        ("1d6r", [1, 1, 3], 3),
        ("1d8r1r3", [3, 1, 3, 2], 2),
        ("1d6ro<2", [2, 1], 1),
        ("1d6ro2r1", [1, 2, 1, 2], 2),
        ("1d6!r1", [6, 1, 6, 1, 2], 14),
        ("1dFr", [1, 3], 1),
        ("2d6d(2)", [3, 4], 0),
        ("5d6dl1dh1", [1, 2, 3, 4, 6], 9),
        ("3d6sd", [1, 2, 3], 6),
        ("5d6mt", [2, 2, 2, 5, 5], 2),
        ("6d6mt3>4", [2, 2, 2, 5, 5, 5], 1),
        ("2d6m", [2, 2], 4),
        ("{2d6+1d8}k2", [1, 5, 3], 8),
        ("{2d6+1d8-1}k1", [1, 5, 3], 4),
        ("{2d6,1d8}k1", [1, 5, 3], 6),
        ("{3d20+5}>21f<10", [16, 20, 5], 1),
        ("{2d20kh1+[[1d4]]}>15", [13, 14, 1], 1),
        ("{(2d6[a]+1)+1}>5", [3, 2], 1),
        ("{2d6!}>4", [6, 3, 4], 2),
        ("{[[2d6]]}>7", [3, 4], 1),
        ("{2d6,1d8}>7f<3", [3, 4, 3], 0),
        ("[[1d4]]d[[2*3]]kh[[1]]", [2, 3, 5], 5),
        ("(3/2)d6", [1, 2], 3),
        ("(1.4)d6", [1], 1),
        ("2**3**2 - -2**2", [], 516),
        ("8**(1/3) + 0**0", [], 3),
        ("-7%3 + round(4.5) + 7/2", [], 7.5),
        ("{1d6, 0d0+3}kh1", [2], 3),
    ],
)
def test_roll20(formula, faces, expected):
    assert total("roll20", formula, *faces) == expected


@pytest.mark.parametrize(
    ("formula", "faces", "expected"),
    [
        ("!r 1d20+5 adv to hit", [3, 9], 14),
        ("dis 1d20+5", [3, 9], 8),
        ("2d6 # adv", [3, 4], 7),
        ("4D6KH3 − 1 — Strength", [1, 2, 3, 4], 8),
        ("1d20 @everyone", [4], 4),
        ("d%mi0", [1], 0),
    ],
)
def test_avrae_as_people_paste_it(formula, faces, expected):
    assert total("avrae", formula, *faces) == expected


def test_roll20_takes_attributes_and_queries_from_data_or_their_defaults():
    formula = "1d20 + @{selected|str}[@{x}] + ?{Bonus|0} + ?{Cover|None,0|Half,-2} + ?{Luck}"
    data = {"selected|str": 3, "Cover": "Half", "Luck": "[[1d4]]"}
    assert total("roll20", formula, 10, 4, data=data) == 15
    assert total("roll20", formula, 10, 4, data=data | {"Bonus": 100, "Cover": -5}) == 112


@pytest.mark.parametrize(
    ("dialect", "formula", "column", "words"),
    [
        ("roll20", "1d20 + @{strength_mod}", 8, "no value for @{strength_mod}"),
        ("roll20", "1d20 + ?{Bonus}", 8, "no value for ?{Bonus}"),
        ("roll20", "1d20 + ?{Cover|None,0|Half,-2}", 8, "one of None or Half"),
        ("roll20", "1d20 + ?{Bonus|@{pb}}", 8, "@{pb} is inside another name"),
        ("roll20", "1d20 - ?{Bonus|} + 1", 8, "is blank"),
        ("roll20", "1d20 + ?{Bonus|2 \\} + 1", 8, "would hide what follows"),
        ("roll20", "%{Bob|attack}", 1, "no value for %{Bob|attack}"),
        ("roll20", "1d20 #bless", 6, "#bless is a macro"),
        ("roll20", "1t[loot]", 2, "t[loot] is a rollable table"),
        ("roll20", "&{template:default} [[1d6]]", 1, "roll template"),
        ("roll20", "[[1d20]] for [[1d6]]", 14, "second roll"),
        ("roll20", "I hit for [[2d6]]", 1, "a whole message"),
        ("roll20", "1d20 to hit +5", 6, "more of the formula"),
        ("roll20", "4d6 kh3", 5, "Write 4d6kh3"),
        ("roll20", "2d6+5 d8", 7, "more of the formula"),
        ("roll20", "2d6x10", 4, "expected an operator"),
        ("roll20", "3d6f1", 4, "say what succeeds"),
        ("roll20", "3d6!!5!6", 7, "only one of these"),
        ("roll20", "1d6r<3r>4", 7, "never end"),
        ("roll20", "(-1)d6", 1, "can't be negative"),
        ("roll20", "{1d20+1d4+5}>15", 1, "put it in [[ ]]"),
        ("roll20", "{2d6*2}k1", 1, "put it in [[ ]]"),
        ("roll20", "{2d6,1}!", 8, "a group takes"),
        ("roll20", "(-8)**0.5", 5, "no fractional power"),
        ("roll20", "9**99", 2, "2^53"),
        ("roll20", "1" + "**1" * 11, 32, "at most 10 powers"),
        ("roll20", "[[" * 33 + "1" + "]]" * 33, 65, "32 levels"),
        ("roll20", "1d6" + "r1" * 11, 24, "at most 10 modifiers"),
        ("avrae", "2d20kh+5", 5, "Write 2d20kh1+5"),
        ("avrae", "1d20 * STR", 8, "the number that STR stands for"),
        ("avrae", "4d6mi<2", 4, "only a number"),
        ("avrae", "4d6rrl1", 4, "never end"),
        ("avrae", "1d1e1", 4, "never end"),
        ("avrae", "1000d6", 1, "at most 999"),
        ("avrae", "1d6 / (((1,2,3)p1)p2)p3", 5, "divides by zero"),
        ("avrae", "1d6 // 0", 5, "divides by zero"),
        ("avrae", "(1d6" + "mi1" * 10 + ")p1", 1, "at most 10 modifiers"),
        ("avrae", "1d20 to hit\n+5", 13, "more of the formula"),
    ],
)
def test_a_refusal_names_its_cause(dialect, formula, column, words):
    with pytest.raises(rollseal.CheckError) as raised:
        rollseal.roll(formula, dialect=dialect)
    assert (raised.value.column, words in str(raised.value)) == (column, True), raised.value


@pytest.mark.parametrize(
    ("dialect", "formula", "code"),
    [
        ("avrae", "1 // (1d6-6)", "division_by_zero"),
        ("avrae", "2d6kh1rrl1", "too_many_dice"),
        ("roll20", "(1d6-7)d6", "bad_dice"),
        ("roll20", "(1d6-7)**0.5", "bad_power"),
        ("roll20", "(1d6-6)**-1", "division_by_zero"),
        ("roll20", "1d6r<5!!", "too_many_dice"),
    ],
)
def test_a_fault_that_depends_on_the_dice_makes_a_void_roll(dialect, formula, code):
    roll = rollseal.replay(rollseal.roll(formula, dialect=dialect, seed=ZEROS))
    assert (roll.outcome.kind, roll.outcome.total, roll.outcome.void) == (dialect, None, code)
    assert " is void: " in str(rollseal.breakdown(roll))


@pytest.mark.parametrize(
    ("dialect", "formula", "lines"),
    [
        ("avrae", "2d6mi3 [fire]", ["2d6mi3 [fire]: 6, 1 (as 3) = 9"]),
        ("avrae", "(2d6)ph1", ["(2d6)ph1: 6 (dropped), 1 = 1"]),
        ("roll20", "2d6cs>5cf1", ["2d6cs>5cf1: 6 (critical), 1 (fumble) = 7"]),
        ("roll20", "4d6s", ["4d6s: 1, 2, 6, 6 = 15"]),
        ("roll20", "3d6m", ["3d6m: 6 (matched), 1, 6 (matched) = 13"]),
        ("roll20", "2d6!!", ["2d6!!: 14 (exploded), 1 = 15"]),
        ("roll20", "{2d6+1}>7", ["2d6: 6, 1 = 7", "{2d6+1}>7: 7 (counted), 2 = 1"]),
        ("roll20", "[[1d6-4]]d6", ["1d6: 6 = 6", "1d6-4 = 2", "[[1d6-4]]d6: 1, 6 = 7"]),
    ],
)
def test_the_breakdown(dialect, formula, lines):
    roll = rollseal.roll(formula, dialect=dialect, seed=ZEROS)
    assert list(map(str, rollseal.breakdown(roll).terms)) == lines


def test_a_roll_says_which_dialect_it_is_in():
    roll = rollseal.roll("4d6k>5 Luck", dialect="Avrae", seed=ZEROS)
    assert str(roll) == "4d6k>5 = 12, in Avrae's dialect, with the comment “Luck”"
    assert rollseal.roll({"kind": "avrae", "formula": "4d6k>5 Luck"}, seed=ZEROS) == roll


@pytest.mark.parametrize(
    ("check", "dialect", "words"),
    [
        ("1d6", "maiden", 'must be "foundry", "avrae" or "roll20"'),
        ("1d6", [], "dialect is"),
        (rollseal.Formula("1d6"), "avrae", "goes with a formula's text"),
    ],
)
def test_a_dialect_that_does_not_fit_is_refused(check, dialect, words):
    with pytest.raises(rollseal.InputError, match=words):
        rollseal.roll(check, dialect=dialect)


@pytest.mark.parametrize(
    ("dialect", "formula", "mean"),
    [
        ("roll20", "5d6!!", 5 * 4.2),
        ("roll20", "5d6!p", 5 * 4),
        ("roll20", "10d6r1!", 10 * 4 / 0.8),
        ("roll20", "{30d20+5}>21", 30 / 4),
        ("roll20", "{4d6+3d8}k4", 20.8888),
        ("avrae", "10d6k1mi0", 10 / 6),
        ("avrae", "5d20ph1pl1", 31.5),
    ],
)
def test_large_formulas_have_odds(dialect, formula, mean):
    assert float(rollseal.odds(formula, dialect=dialect).mean) == pytest.approx(mean, abs=1e-3)


@settings(max_examples=400)
@given(
    st.sampled_from(["avrae", "roll20"]),
    st.text("0126d%Fkhlprocsefmt!<>=+-*/(){},[]?|@\\. ", max_size=16)
    | st.integers().map(lambda seed: grammars.roll20_term(random.Random(seed)))
    | st.integers().map(lambda seed: grammars.avrae(random.Random(seed), depth=1)),
    seeds,
)
def test_any_text_gives_a_roll_that_replays_or_a_check_error(dialect, text, seed):
    roll = None
    with suppress(rollseal.CheckError):
        roll = rollseal.roll(text, dialect=dialect, seed=seed)
    if roll:
        assert roll.outcome.kind == dialect
        assert rollseal.replay(rollseal.from_json(rollseal.to_json(roll))) == roll
        assert rollseal.breakdown(roll).total == roll.outcome.total
