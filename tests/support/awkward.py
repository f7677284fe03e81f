"""Game systems that do what they shouldn't, or that nobody thought of. Importing registers them."""

import itertools
import sys
from typing import Annotated, Literal

from rollseal import Accept, CheckError, Term
from rollseal.systems import (
    BaseCheck,
    BaseChoice,
    BaseOutcome,
    Group,
    Modifiers,
    System,
    about,
    register,
)

PLAYING = ("raises", "exits", "huge-die", "endless", "wrong-class", "nan", "bloated", "big-number")
SHOWING = ("describe", "terms", "caption", "huge-terms")


class Reroll(BaseChoice, frozen=True, tag="reroll"):
    colour: Literal["red", "blue"]


class Edge(Group, frozen=True):
    size: Annotated[int, about(low=0, high=3)]
    sharp: bool = False


class AwkwardOutcome(BaseOutcome, frozen=True, tag="test.awkward"):
    total: int | float
    note: str = ""
    choices: tuple[Reroll | Accept, ...] = (Reroll("red"), Accept())


class Awkward(BaseCheck[AwkwardOutcome], frozen=True, tag="test.awkward"):
    """Has [/brackets] and <b>markup</b> in its help."""

    fault: Literal[*PLAYING, *SHOWING, "validate", "advance", "odds", "restless"] | None = None
    label: str = ""
    constructor: Annotated[int, about(low=-5, high=5)] = 0
    help: bool = True
    sizes: tuple[Literal[4, 6, 8], ...] = (6,)
    edge: Edge | None = None
    modifiers: Modifiers = ()


_calls = itertools.count()


@register
class AwkwardSystem(System[Awkward, AwkwardOutcome]):
    def validate(self, check):
        assert check.fault != "validate"

    def start(self, check, dice):
        face = dice.draw(6)
        match check.fault:
            case "raises":
                raise CheckError(f"I don't like a {face}.")
            case "exits":
                sys.exit(1)
            case "huge-die":
                dice.draw(2**32 + 1)
            case "endless":
                while True:
                    dice.draw(6)
            case "wrong-class":
                return {"total": face}
            case "nan":
                return AwkwardOutcome(float("nan"))
            case "bloated":
                return AwkwardOutcome(face, "x" * 300_000)
            case "big-number":
                return AwkwardOutcome(2**60)
            case "restless":
                return AwkwardOutcome(next(_calls))
        return AwkwardOutcome(face, check.fault or "")

    def advance(self, check, outcome, choice, dice):
        return AwkwardOutcome(dice.draw(6) // (check.fault != "advance"), choice.colour, ())

    def describe(self, check, outcome):
        return None if check.fault == "describe" else super().describe(check, outcome)

    def caption(self, outcome, choice):
        return object() if outcome.note == "caption" else super().caption(outcome, choice)

    def terms(self, check, outcome, steps):
        if check.fault == "huge-terms":
            return [Term("x" * 2_000_000, "", (), 0)]
        return [1 / 0] if check.fault == "terms" else super().terms(check, outcome, steps)

    def odds(self, check):
        print("Noise on standard output.")
        return {}[check.fault] if check.fault == "odds" else super().odds(check)


class RevisedOutcome(BaseOutcome, frozen=True, tag="test.revised"):
    total: int
    choices: tuple[Accept, ...] = ()


class Revised(BaseCheck[RevisedOutcome], frozen=True, tag="test.revised"):
    bonus: Annotated[int, about(low=0, high=9)] = 0


@register
class ForgetsTheBonus(System[Revised, RevisedOutcome]):
    def start(self, check, dice):
        return RevisedOutcome(dice.draw(1))


@register
class AddsTheBonus(ForgetsTheBonus):
    rev = 2

    def start(self, check, dice):
        return RevisedOutcome(dice.draw(1) + check.bonus)
