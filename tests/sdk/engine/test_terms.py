"""Which terms of a call are refused because nobody could answer them."""

import pytest

from rollseal import CheckError
from rollseal.engine.partial import require_partial


def formula(text, kind="formula"):
    return {"kind": kind, "formula": text}


@pytest.mark.parametrize(
    ("terms", "field"),
    [
        ({"kind": "victory-pool", "wyrd": 0, "extra_dice": 2}, "check.extra_dice"),
        (
            {"kind": "traveller-pool", "characteristic": {"required": 7, "advantage": 5}},
            "check.characteristic.advantage",
        ),
    ],
)
def test_fields_that_contradict_each_other(terms, field):
    with pytest.raises(CheckError) as refused:
        require_partial(terms)
    assert refused.value.field == field
    assert refused.value.plain.startswith("Nobody could answer this call.")


@pytest.mark.parametrize(
    "terms",
    [
        formula("1d20 + @dex +"),
        formula("(1d20 + @dex"),
        formula("1d20 +* 2 + @dex"),
        formula("1d20 + @a + @b + @c )"),
        formula("1d20 + @{dex} +", "roll20"),
        formula("1d20 + ?{Bonus|0} * ", "roll20"),
        formula("1d20 + @dex", "avrae"),
    ],
    ids=lambda terms: terms["formula"],
)
def test_a_formula_that_no_values_would_mend(terms):
    with pytest.raises(CheckError, match="column"):
        require_partial(terms)


@pytest.mark.parametrize(
    "terms",
    [
        {"kind": "victory-pool", "extra_dice": 10},
        {"kind": "victory-pool", "wyrd": 0},
        {"kind": "traveller-pool", "skill": {"advantage": 0}},
        {"kind": "traveller-pool", "skill": {"required": 33}, "characteristic": None},
        {"kind": "traveller-pool", "modifiers": [20, 20]},
        {"kind": "formula"},
        {"kind": "external"},
        formula("1d20 + @dex"),
        formula("(@dice)d@sides"),
        formula("@weapon @bonus + @str @sign 2"),
        formula("2d20@edge + 1"),
        formula("1d6 + @a") | {"data": {"a": 2}},
        formula("?{Roll|Normal,1d20|Advantage,2d20kh1} + @{dex}", "roll20"),
        formula("1d20 ?{Sign|more,+|less,-} 2", "roll20"),
        formula(" + ".join(f"@n{each}" for each in range(150)) + " @bonus"),
    ],
    ids=lambda terms: str(terms)[:70],
)
def test_terms_that_some_answer_meets(terms):
    assert require_partial(terms) is None
