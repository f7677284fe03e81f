"""What a formula is said to mean."""

import random
from contextlib import suppress

import pytest

import rollseal
from tests.sdk.formulas.grammars import SMALL_TERMS


@pytest.mark.parametrize(
    ("dialect", "formula", "meaning"),
    [
        ("foundry", "1d20+5", "One 20-sided die plus 5."),
        ("foundry", "4d6kh3 + 2", "Four 6-sided dice, keeping the highest three; then plus 2."),
        ("foundry", "(1d8+4)*2", "(one 8-sided die plus 4) times 2."),
        ("foundry", "3 # Hit", "No dice: 3. The comment is “Hit”."),
        ("foundry", "2d6r<2", "Two 6-sided dice, rerolling each that shows under 2 once."),
        ("roll20", "2d6ro<2", "Two 6-sided dice, rerolling each that shows 2 or less once."),
        ("foundry", "1d20cs>19", "One 20-sided die, counting 1 for each that shows over 19."),
        ("roll20", "1d20cs>19", "One 20-sided die, marking 19 or more as a critical."),
        ("avrae", "4d6k3", "Four 6-sided dice, keeping only each that shows 3."),
        ("avrae", "1d20 dis", "Two 20-sided dice, keeping the lowest."),
        ("avrae", "1d6/2", "(one 6-sided die divided by 2), with any fraction dropped."),
        ("avrae", "1d20 >= 15", "1 if one 20-sided die is at least 15, or else 0."),
    ],
)
def test_the_meaning(dialect, formula, meaning):
    assert rollseal.interpret(formula, dialect=dialect).meaning == meaning


def test_a_doubt_is_described_with_the_readings_that_its_refusal_has():
    said = rollseal.interpret("3d6x5")
    with pytest.raises(rollseal.CheckError) as raised:
        rollseal.roll("3d6x5")
    assert said.readings == raised.value.readings
    assert said.meaning == said.readings[-1].meaning
    assert [(each.message, each.rewrite) for each in said.warnings] == [
        (raised.value.plain, "3d6 * 5")
    ]


def test_what_rolls_has_no_warning_and_no_readings():
    said = rollseal.interpret("3d6x(5)")
    assert (said.warnings, said.readings) == ((), ())


def test_only_a_formula_is_interpreted():
    with pytest.raises(rollseal.CheckError, match="only a formula"):
        rollseal.interpret(rollseal.External("1d6"))


@pytest.mark.parametrize("dialect", SMALL_TERMS)
def test_terms_that_roll_otherwise_are_said_otherwise(dialect):
    rng, seen = random.Random(0), {}
    for _ in range(1500):
        with suppress(rollseal.CheckError):
            formula = SMALL_TERMS[dialect](rng)
            said = rollseal.interpret(formula, dialect=dialect).meaning
            rolls = (
                rollseal.roll(formula, dialect=dialect, seed=bytes([n]) * 32) for n in range(3)
            )
            outcomes = [roll.outcome for roll in rolls]
            assert seen.setdefault(said, outcomes) == outcomes, formula
    assert len(seen) > 700
