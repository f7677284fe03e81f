import decimal
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rollseal
from rollseal import Formula
from tests.support.scripted import play
from tests.support.strategies import formulas, seeds

ZEROS = "0" * 64
"""Its d6 show 6, 1, 6, 2, 1, 5, 5, 3."""

PLAIN_AND_NEARLY = """+2d6 +d20 +0d4 -3 +7 +0.5 -1d4 +1dF *2 +(-1)d4 +4d6kh3 +3d4kl +3d4dh +2d4dl2
+2d4kh0 +2d4kh3 +5d2x +3d3x3 +3d3x=2 +3d2xo +3d2x1=2 +3d2rr2""".split()


@pytest.mark.parametrize(
    ("formula", "faces", "total"),
    [
        ("5 - -2 + +1", [], 8),
        ("2 + 3 * 4 % 5", [], 4),
        ("-7 % 3", [], -1),
        ("round(-2.5) + round(0.49999999999999994)", [], -2),
        ("trunc(-1.5) + sign(-9) + clamp(9, 1, 4)", [], 2),
        ("0.1 + 0.2", [], 0.30000000000000004),
        ("0d0", [], 0),
        ("(-2)d6", [3, 4], -7),
        ("2.9d6.9", [3, 6], 9),
        ("2d6dl2", [3, 4], 7),
        ("2d6kh0", [3, 4], 0),
        ("2d6ro<3", [2, 3, 1], 4),
        ("2d6!>=5", [5, 1, 2], 8),
        ("2d6xodd", [6, 1, 3], 2),
        ("1d20cs>=(10 - 2)", [8], 1),
        ("2dFcs=-1", [1, 2], 1),
        ("1dFx", [3, 1], 0),
        ("2d6min4cs>=(4)", [1, 4], 1),
        ("2d6cs>=5r1", [1, 5, 6], 2),
        ("3d6ms10kh", [2, 6, 3], -4),
        ("{1d6/2, 1}kh", [3], 1.5),
        ("1d1x2=1", [1, 1, 1], 3),
        ("1+" * 499 + "1", [], 500),
        ("(" * 32 + "1" + ")" * 32, [], 1),
        ("2d6kh({1, 5}kl + 0d6 * abs(-2[x]))", [3, 4], 4),
    ],
)
def test_totals(formula, faces, total):
    assert repr(play(formula, *faces).total) == repr(total)


@pytest.mark.parametrize(
    "pasted",
    [
        "/r 4d6kh3cs>=2*2-1",
        "/ROLL4D6KH3CS>=2*2-1",
        "\ufeff4d6kh3cs≥2\u00a0×\u20092 − 1\r\n",
        "4d6 kh3 cs >= 2 *\n4 ÷ 2 – 1",
    ],
)
def test_formulas_as_people_paste_them(pasted):
    assert play(pasted, 6, 1, 6, 2).total == 5


@pytest.mark.parametrize(
    ("formula", "column", "words"),
    [
        ("1d6!>5", 4, "x>=5"),
        ("1d6!p", 4, "Write 1d6!p (dialect roll20)"),
        ("4d6e6", 4, "Write 4d6x=6"),
        ("4d6mi2", 4, "Write 4d6min2"),
        ("4d6pl1", 4, "Write 4d6dl1"),
        ("4d6ra6", 4, "x1=6"),
        ("4d6k>3", 5, "how many dice"),
        ("1d10 x 10", 6, "* 10"),
        ("1d6 d8", 5, "+ d8"),
        ("1d8 radiant + 2", 5, "[radiant]"),
        ("(2d8)10", 6, '"*" missing'),
        ("1d4 + min(str.mod, 0)", 11, "@str.mod"),
        ("sqrt(4)", 1, "floor"),
        ("clamp(1, 2)", 1, "3 arguments"),
        ("1d6[fire", 4, 'closing "]"'),
        ("[[1d6]]", 1, "(dialect roll20)"),
        ("1d", 3, "sides"),
        ("1d0", 1, "1 to 1,000,000 sides"),
        ("1d1000001", 1, "1 to 1,000,000 sides"),
        ("(500*2)d6", 1, "at most 999"),
        ("999d6+999d6+3d6", 1, "at most 2,000"),
        ("1d6/(2-2)", 4, "divides by zero"),
        ("1d6 % 0d6", 5, "divides by zero"),
        ("(1d4)d1x", 8, "never end"),
        ("1d6x3.5", 4, "can explode"),
        ("9007199254740993", 1, "at most"),
        ("1d6 + 99999999*99999999*9", 15, "2^53"),
        ("{9007199254740992, 9007199254740992}", 1, "2^53"),
        ("1 + 0d6ms9007199254740992ms2", 5, "2^53"),
        ("1d6 / -{2, 3}cs>3[x]", 5, "divides by zero"),
        ("{1d6, 1d8}x", 11, "a pool takes"),
        ("{1d6, 1d8}cs", 11, "needs a target"),
        ("1d6cs>(1d4)", 7, "can't depend on dice"),
        ("4d6kh(1.5)", 4, "whole number"),
        ("(" * 33 + "1" + ")" * 33, 33, "32 levels"),
        ("1d6" + "cs" * 11, 24, "at most 10 modifiers"),
        ("1d20 adv", 6, "2d20kh"),
        ("1d6[fire]kh", 10, "Write 1d6kh[fire]"),
        ("1d20 # attack\r\n+5", 16, "more of the formula"),
        ("٣d6", 1, "expected a number"),
    ],
)
def test_a_refusal_points_at_its_column(formula, column, words):
    with pytest.raises(rollseal.CheckError) as raised:
        rollseal.roll(formula)
    assert raised.value.column == column
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("formula", "code"),
    [
        ("1/(1d6-6)", "division_by_zero"),
        ("1%(1d6-6)", "division_by_zero"),
        ("(1d6*200)d6", "too_many_dice"),
        ("1d1000000x>1", "too_many_dice"),
        ("1d(1d6-5)rr", "too_many_dice"),
        ("1d(1d6-6)", "bad_dice"),
        ("1d6*9007199254740992", "overflow"),
    ],
)
def test_a_fault_that_depends_on_the_dice_makes_a_void_roll(formula, code):
    roll = rollseal.replay(rollseal.roll(formula, seed=ZEROS))
    assert (roll.outcome.total, roll.outcome.void) == (None, code)
    assert 1 <= len(roll.steps[0].dice) <= 2000
    assert " is void: " in str(rollseal.breakdown(roll))


def test_data_is_filled_in_once_as_text_but_not_in_labels():
    data = {
        "str": {"mod": -1, "other": object()},
        "dice": "2d6",
        "a.b": {"c-d": 1e-7},
        "unused": [],
    }
    roll = rollseal.roll("@dice[@x] + @str.mod + 0*@a.b.c-d # @y", data=data, seed=ZEROS)
    assert roll.check.data == {"dice": "2d6", "str.mod": -1, "a.b.c-d": 1e-7}
    assert str(roll) == "2d6[@x] + -1 + 0*0.0000001 = 6, with the comment “@y”"
    assert play(Formula("1d6@none + @a", {"none": "", "a": "2[#] # Bless\nagain"}), 1).total == 3
    assert play(Formula("2d6kh@n", {"n": 1}), 2, 5).total == 5


@pytest.mark.parametrize(
    ("formula", "has_dice"),
    [("d6", True), ("1 + {abs(-@a)}", True), ("0d6", False), ("{1, 2}kh + 3[d6] # Hit", False)],
)
def test_a_roll_without_dice_says_so(formula, has_dice):
    told = str(rollseal.roll(formula, data={"a": "1d4"}))
    assert told.startswith("No dice: ") is not has_dice


def test_the_callers_decimal_context_changes_no_total():
    with decimal.localcontext(prec=2):
        assert rollseal.roll("@a + @b", data={"a": 12345, "b": 0.125}).outcome.total == 12345.125


@pytest.mark.parametrize(
    ("formula", "data", "words"),
    [
        (
            "@a + @level-1",
            {"a": 100, "level": 3},
            "column 6: data has no value for @level-1. To sub",
        ),
        ("@a + ) + 1", {"a": 12345}, "column 6: expected"),
        ("1 + @a", {"a": "@b", "b": 1}, 'column 5: with "@b" for @a'),
        ("@a", {"a": True}, 'check.data["a"] is true'),
        ("@a", {"a": float("nan")}, 'check.data["a"]'),
        ("@a", {"a": 2**53 + 1}, 'check.data["a"]'),
        ("@a", {"a": {"b": 1}}, "such as @a.b"),
        ("@a+@a", {"a": "1+" * 300 + "1"}, "1,203 characters"),
        ("1d20 + @a + 3", {"a": "2 # bless"}, "would hide what follows"),
        ("1d20 + @a + 3]", {"a": "2["}, "would hide what follows"),
        ("1d20 - @a + 3", {"a": " "}, "@a is blank"),
        ("@a - @a + @b", {"a": ""}, "column 6: the value of @a is blank"),
        ("@a + @b - @a", {"a": ""}, "column 6: data has no value for @b"),
        ("1" * 10**6, {}, "the limit is 8,192"),
    ],
    ids=range(14),
)
def test_bad_data(formula, data, words):
    with pytest.raises(rollseal.CheckError) as raised:
        rollseal.roll(formula, data=data)
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("formula", "terms"),
    [
        (
            "4d6kh1[fire] + 2[str]",
            ["4d6kh1 [fire]: 6 (dropped), 1 (dropped), 6, 2 (dropped) = 6", "2 [str] = 2"],
        ),
        ("4d6dh", ["4d6dh: 6 (dropped), 1, 6, 2 = 9"]),
        ("2d6rx", ["2d6rx: 6 (exploded), 1 (rerolled), 6 (exploded), 2, 1 = 15"]),
        ("2d6cs>4df", ["2d6cs>4df: 6 (counted), 1 (as -1) = 0"]),
        ("1d6cs>4xo", ["1d6cs>4xo: 6 (counted, exploded), 1 = 1"]),
        ("1d6cs>4xocs>(4)", ["1d6cs>4xocs>(4): 6 (exploded, counted), 1 = 1"]),
        ("2d6min3", ["2d6min3: 6, 1 (as 3) = 9"]),
        ("{1d6,2}kl", ["1d6: 6 (dropped) = 6", "{1d6,2}kl: 6 (dropped), 2 = 2"]),
        ("{1d6,2}kh", ["1d6: 6 = 6", "{1d6,2}kh: 6, 2 (dropped) = 6"]),
    ],
)
def test_the_breakdown(formula, terms):
    assert list(map(str, rollseal.breakdown(rollseal.roll(formula, seed=ZEROS)).terms)) == terms


@given(
    st.lists(st.sampled_from(PLAIN_AND_NEARLY), min_size=1),
    seeds,
)
def test_the_short_cut_for_plain_sums_agrees_with_the_evaluator(terms, seed):
    formula = "1" + "".join(terms)
    quick, labelled = (rollseal.roll(text, seed=seed) for text in (formula, f"({formula})[x]"))
    assert (quick.steps, repr(quick.outcome)) == (labelled.steps, repr(labelled.outcome))
    assert quick == rollseal.roll(Formula(formula), seed=seed)
    assert rollseal.breakdown(quick).terms == rollseal.breakdown(labelled).terms[:-1]


@settings(max_examples=600)
@given(
    formulas | st.text(max_size=30) | st.text("0123d%Fckhlxor!sf<>=+-*/(){},[]#@. ", max_size=20),
    seeds,
)
def test_any_text_gives_a_roll_that_replays_or_a_check_error(text, seed):
    roll = None
    with suppress(rollseal.CheckError):
        roll = rollseal.roll(text, seed=seed)
    if roll:
        assert rollseal.replay(rollseal.from_json(rollseal.to_json(roll))) == roll
        shown = [die for term in rollseal.breakdown(roll).terms for die in term.dice if die.name]
        assert len(shown) == len(roll.steps[0].dice)
