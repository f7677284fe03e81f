"""A text with two readings is refused with both, and one that doesn't parse with its near misses.

Each reading is judged by its mean. Those of what was meant are model-labelled.
"""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rollseal
from rollseal.dice.stream import Dice
from tests.sdk.formulas import grammars
from tests.sdk.formulas.rolling import ZEROS, stored
from tests.support import ROOT
from tests.support.strategies import formulas


def refusal(text, dialect="foundry", data=None):
    with pytest.raises(rollseal.CheckError) as raised:
        rollseal.roll(text, dialect=dialect, data=data)
    return raised.value


def means(readings):
    odds = (rollseal.odds(each.formula, dialect=each.dialect) for each in readings)
    return pytest.approx([float(each.mean) for each in odds], abs=1e-3)


def in_dialects(**cases):
    return [(dialect, *case) for dialect, rows in cases.items() for case in rows.items()]


AMBIGUOUS = in_dialects(
    foundry={
        "d616": [10.5, 308.5],
        "d88": [49.5, 44.5],
        "+d20": [13.825, 10.5],
        "/r -d20 + 3": [10.175, -7.5],
        "2 d20": [12.5, 21],
        "3k2": [15.305, 4.5],
        "3d6x5": [52.5, 12.6],
        "1d10x10 # gold": [55, 6.111],
        "1d4+1 x3": [10.5, 5.5, 3.5],
        "1d6 x 100 gp": [350, 3.5],
        "1d20cs>19+5": [15.5, 5.05],
        "/r 1d20cs>18 + 7 + 2": [19.5, 9.1],
        "1d20cs20": [10.5, 0.05],
        "1d100cs>95 + 20": [70.5, 20.05],
        "2d6ro<2": [8.333, 7.833],
        "1d20ro<1 + 15": [25.975, 25.5],
        "5d10cs>10": [0.5, 0],
        "2d6 r2": [8.333, 7.5],
        "1d12r1r2": [7.333, 7.5, 7.365],
        "{4d6}kh3": [12.245, 14],
        "{4d6+3d8}k4": [20.889, 27.5],
        "10d10df1cs>=4": [6, 7],
        "6d10cs>=6cf1": [2.4, 0.6],
        "2d6evenodd": [1],
        "6d10!k3": [26.542, 23.302],
        "4d6r!=3": [13.667, 18.933],
        "1d10!10!-1": [5.790],
        "1d6d8": [8, 3.5],
        "2d6cs>=8": [7, 0],
        "5d10>7": [1.5, 2, 27.5],
        "12d6>=5": [4, 42],
        "2d20[kh]": [13.825, 21],
        "1d10 [+]": [7.15, 3.85, 5.5],
        "d20 + 5 with advantage": [18.825, 15.5],
        "d20+5 dis": [12.175, 15.5],
        "4d6 drop lowest": [12.245, 14],
        "3d6 exploding": [12.6, 10.5],
        "1d8 slashing + 2d6 fire": [11.5, 4.5],
        "1d6 d8": [8, 3.5],
        "4d6 d1": [12.245, 14],
        "6d10 t7": [2.4, 33],
        "5d10 t8 f1": [1, 27.5],
        "6d6 ie6": [25.2, 21],
        "2d6 e6": [8.167, 7],
        "6#4d6d1": [12.245, 6],
        "5d6#4": [17.5],
    },
    avrae={
        "d66": [38.5, 33.5],
        "1d%": [50.5, 45],
        "4d6k3": [12.245, 2],
        "4d6p1": [12.245, 13.333],
        "4d6 kh3": [12.245, 14],
        "2 d6": [7, 5.5, 2],
        "2d6x10": [70, 7],
        "2d6!": [8.4, 7],
        "1d6e7": [3.5],
        "5 + 1d20 adv": [18.825, 15.5],
        "1d20 to hit +5": [15.5, 10.5],
    },
    roll20={"2d6>=8": [7, 0], "{2d6+1}>8": [0.583, 0], "2d6d2": [8.5, 0]},
)
NEAR_MISSES = in_dialects(
    foundry={
        "2d20hk + 5": [18.825],
        "2d2O": [21],
        "2dd6": [7],
        "1d6x10": [35],
        "3d10t8": [0.9],
        "5d6=6": [0.833],
        "1d20=20": [0.05],
        "4d6[x]kh3": [12.245],
        "attack 1d20+7": [17.5],
        "Roll 1d20+5 for initiative": [15.5],
        "1d20+4: Stealth": [14.5],
        "2d6 ! fire": [7],
        "`1d20+5`": [15.5],
        "3d6!!": [12.6],
        "{3d20+5}>21f<10": [0],
        "[[d20+4]]": [14.5],
        "!r 1d20+5 adv": [18.825],
        "2d6zz": [],
        "double 2d6": [],
        "gmroll 2d6": [],
    },
    avrae={"2d20kh+5": [18.825], "4dF+1": [1]},
    roll20={"4d6 kh3": [12.245], "3d6x5": [52.5, 12.6]},
)


@pytest.mark.parametrize(("dialect", "text", "expected"), AMBIGUOUS)
def test_the_likely_readings_come_first_and_the_literal_one_last(dialect, text, expected):
    refused = refusal(text, dialect)
    assert (refused.reason, means(refused.readings)) == ("ambiguous", expected), refused


@pytest.mark.parametrize(("dialect", "text", "expected"), NEAR_MISSES)
def test_what_does_not_parse_is_offered_as_what_it_nearly_is(dialect, text, expected):
    refused = refusal(text, dialect)
    assert (refused.reason, means(refused.readings)) == ("invalid", expected), refused


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("3d6!>5", "roll20"),
        ("5d10!<3", "roll20"),
        ("4d6e6", "avrae"),
        ("4d6e>4", "avrae"),
        ("4d6ra6", "avrae"),
        ("4d6mi2+1d8mi2", "avrae"),
        ("4d6ma5", "avrae"),
        ("4d6pl1", "avrae"),
        ("1d20+5 adv", "avrae"),
    ],
)
def test_a_respelling_has_the_odds_of_the_original_in_its_own_dialect(text, source):
    first = refusal(text).readings[0]
    assert first.dialect == "foundry"
    assert rollseal.odds(first.formula) == rollseal.odds(text, dialect=source)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2d6 + STR", "Write the number that STR stands for."),
        ("6 4d6kh3", "give 6#4d6kh3 as a message"),
        ("6x 4d6kh3", "give 6#4d6kh3 as a message"),
        ("1d20+7, 1d8+4", 'put ";" between them'),
        ("1d20 + @{str}", "the dialect of Roll20"),
    ],
)
def test_where_there_is_no_reading_there_may_be_advice(text, words):
    refused = refusal(text)
    assert (refused.readings, words in refused.plain) == ((), True), refused


@pytest.mark.parametrize("text", ["{2d6*2}k(1)", "1d6r<6", "(-1)d6"])
def test_what_a_dialect_reads_and_objects_to_is_not_sent_to_another(text):
    assert rollseal.roll(text)
    assert refusal(text, "roll20").readings == ()


def test_a_reading_keeps_the_names_around_it():
    refused = refusal("@a + @dice + @b", data={"a": 100, "dice": "2+3d6x5", "b": 1})
    assert refused.readings[0].formula == "@a + 2+3d6 * 5 + @b"


def test_no_reading_loses_a_secret_command():
    offered = refusal("/gmroll 6 # 4d6", "roll20").readings
    assert [each.formula for each in offered] == ["/gmroll 6"]


def test_a_d66_whose_sides_come_from_data_may_be_a_flat_die():
    assert means(refusal("1d@sides", data={"sides": 66}).readings) == [38.5, 33.5]


@pytest.mark.parametrize("text", ["3d6x5", "1d20 + 1d20cs>19+5", "2d20hk"])
def test_no_die_is_drawn_for_a_refusal(text, monkeypatch):
    made = []
    monkeypatch.setattr(Dice, "__init__", lambda *arguments: made.append(arguments))
    assert refusal(text).readings
    assert made == []


def drawn_from(dialect, grammar):
    return st.integers().map(lambda seed: (dialect, grammar(random.Random(seed))))


@given(
    formulas.map(lambda text: ("foundry", text))
    | st.one_of(drawn_from(*each) for each in grammars.SMALL_TERMS.items()),
    st.sampled_from(["", "", " adv", " x2", " >= 3", " + d66", " fire + 1", "[+]"]),
)
def test_every_reading_is_accepted_and_means_what_it_says(drawn, ending):
    dialect, text = drawn
    try:
        readings = rollseal.interpret(text + ending, dialect=dialect).readings
    except rollseal.CheckError as refused:
        readings = refused.readings
    for each in readings:
        assert rollseal.roll(each.formula, dialect=each.dialect)
        assert rollseal.interpret(each.formula, dialect=each.dialect).meaning == each.meaning


@pytest.mark.parametrize(("dialect", "grammar"), grammars.SMALL_TERMS.items())
def test_a_doubt_about_modifiers_ends_with_a_reading_that_rolls_as_the_text_stands(
    dialect, grammar
):
    rng, doubts = random.Random(0), 0
    for _ in range(600):
        try:
            said = rollseal.interpret(text := grammar(rng), dialect=dialect)
        except rollseal.CheckError:
            continue
        if said.warnings:
            doubts += 1
            assert said.readings, text
            literal = rollseal.roll(said.readings[-1].formula, dialect=dialect, seed=ZEROS)
            as_it_stands = stored(type(literal.check)(text), literal.rev)
            assert (literal.steps, literal.outcome) == (as_it_stands.steps, as_it_stands.outcome)
    assert doubts > 10


def test_the_table_of_readings_in_the_docs_is_true():
    table = (ROOT / "docs/playing/readings.md").read_text("utf-8").split("\n## ")[2]
    rows = re.findall(r"^\| (\w+) \|[^|]+\| `(.+?)` \|(.+)\|$", table, re.M)
    assert len(rows) == table.count("\n| ") - 1
    for dialect, text, readings in rows:
        offered = [each.formula for each in refusal(text, dialect.lower()).readings]
        assert offered == re.findall("`(.+?)`", readings)


def test_a_reading_is_judged_without_the_blanks_that_end_it():
    with pytest.raises(rollseal.CheckError) as refusal:
        rollseal.roll("d66K1\x1ck\x1c", dialect="avrae")
    assert refusal.value.readings
    for each in refusal.value.readings:
        assert not rollseal.interpret(each.formula, dialect=each.dialect).warnings
