"""Year Zero: roll a pool of d6 in three colours. Each 6 is a success, and you may push once."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb
from typing import Annotated

from rollseal import Accept, Die, Step, Term
from rollseal.systems import BaseCheck, BaseChoice, BaseOutcome, Dice, System, about, register

Faces = tuple[int, ...]


class Push(BaseChoice, frozen=True, tag="push"):
    """Roll again each die that is not a success or a bane."""


class YearZeroOutcome(BaseOutcome, frozen=True, tag="example.year-zero"):
    base: Faces
    skill: Faces
    gear: Faces
    total: int
    success: bool
    pushed: bool
    choices: tuple[Push | Accept, ...] = ()


class YearZero(BaseCheck[YearZeroOutcome], frozen=True, tag="example.year-zero"):
    """A pool of d6 in which each 6 is a success."""

    base: Annotated[int, about("Base", "The attribute's dice.", low=1, high=10, initial=3)]
    skill: Annotated[int, about("Skill", "The skill's dice.", low=0, high=10)] = 0
    gear: Annotated[int, about("Gear", "The equipment's dice.", low=0, high=10)] = 0


def outcome_of(base: Faces, skill: Faces, gear: Faces, *, pushed: bool) -> YearZeroOutcome:
    sixes = (base + skill + gear).count(6)
    choices = () if pushed else (Push(), Accept())
    return YearZeroOutcome(base, skill, gear, sixes, sixes > 0, pushed, choices)


@cache
def hits(dice: int, each: Fraction) -> list[tuple[int, Fraction]]:
    """The chance of each number of hits on so many dice."""
    return [(n, comb(dice, n) * each**n * (1 - each) ** (dice - n)) for n in range(dice + 1)]


@register
class YearZeroSystem(System[YearZero, YearZeroOutcome]):
    title = "Year Zero"

    def start(self, check: YearZero, dice: Dice) -> YearZeroOutcome:
        pools = (tuple(dice.draw_many(size, 6)) for size in (check.base, check.skill, check.gear))
        return outcome_of(*pools, pushed=False)

    def advance(
        self, check: YearZero, outcome: YearZeroOutcome, choice: BaseChoice, dice: Dice
    ) -> YearZeroOutcome:
        def again(faces: Faces, staying: Faces) -> Faces:
            return tuple(face if face in staying else dice.draw(6) for face in faces)

        # A 1 is a bane, and stays, on every die but a skill die.
        base = again(outcome.base, (1, 6))
        skill = again(outcome.skill, (6,))
        gear = again(outcome.gear, (1, 6))
        return outcome_of(base, skill, gear, pushed=True)

    def spent(self, check: YearZero, outcome: YearZeroOutcome) -> Mapping[str, int]:
        banes = {"Attribute": outcome.base.count(1), "Gear": outcome.gear.count(1)}
        return banes if outcome.pushed else {}

    def describe(self, check: YearZero, outcome: YearZeroOutcome) -> str:
        result = {0: "A failure", 1: "1 success"}.get(outcome.total, f"{outcome.total} successes")
        return f"{result}, after a push." if outcome.pushed else f"{result}."

    def caption(self, outcome: YearZeroOutcome, choice: BaseChoice) -> str:
        return "Push the roll"

    def terms(
        self, check: YearZero, outcome: YearZeroOutcome, steps: Sequence[Step]
    ) -> Sequence[Term]:
        def die(face: int) -> Die:
            return Die("d6", face, 1, marks=("counted",)) if face == 6 else Die("d6", face, 0)

        pools = {"base": outcome.base, "skill": outcome.skill, "gear": outcome.gear}
        return [
            Term(f"{len(faces)}d6", name, tuple(map(die, faces)), faces.count(6))
            for name, faces in pools.items()
            if faces
        ]

    def shortcut_ignores(self, check: YearZero) -> Sequence[str]:
        return "base", "skill", "gear"

    def shortcut(
        self, check: YearZero, outcome: YearZeroOutcome | None, choice: BaseChoice | None
    ) -> Iterator[tuple[YearZeroOutcome, Fraction]]:
        """Only two things matter: the sixes, and how many dice a push would roll again."""
        if outcome:
            banes = (outcome.base + outcome.gear).count(1)
            free = check.base + check.skill + check.gear - outcome.total - banes
            for more, chance in hits(free, Fraction(1, 6)):
                yield outcome_of((6,) * (outcome.total + more), (), (), pushed=True), chance
            return
        for banes, of_banes in hits(check.base + check.gear, Fraction(1, 6)):
            rest = hits(check.base + check.gear - banes, Fraction(1, 5))
            for (sixes, p), (more, q) in product(rest, hits(check.skill, Fraction(1, 6))):
                faces = (1,) * banes + (6,) * (sixes + more)
                yield outcome_of(faces, (), (), pushed=False), of_banes * p * q
