"""victory-effect: damage against armour in Fading Suns, for both Victory systems."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import comb
from typing import Annotated

from rollseal.dice.stream import Dice
from rollseal.display.breakdowns import Die, Term
from rollseal.engine.kinds import Accept, BaseCheck, BaseChoice, BaseOutcome, Step
from rollseal.engine.manifest import about
from rollseal.engine.registry import register
from rollseal.engine.system import System
from rollseal.values import Integer
from rollseal.wording.text import count

_HIGHEST_THAT_COUNTS = 4
_MAX_VICTORY_DICE = 400
"""More than either Victory system can earn."""


class VictoryEffectOutcome(BaseOutcome, frozen=True, kw_only=True, tag="victory-effect"):
    wounds: Integer
    armour_points: Integer
    total: Integer
    choices: tuple[Accept, ...]


class VictoryEffect(
    BaseCheck[VictoryEffectOutcome], frozen=True, kw_only=True, tag="victory-effect"
):
    """Fading Suns damage: d6 that count on 1 to 4, less what the armour stops."""

    weapon: Annotated[int, about(help="The weapon's damage dice.", low=0, high=30, initial=5)]
    victory_dice: Annotated[
        int,
        about(
            help="Those that the attack earned.", low=0, high=_MAX_VICTORY_DICE, belongs_to="roll"
        ),
    ] = 0
    armour: Annotated[
        int, about(help="The dice of the target's armour.", low=0, high=30, belongs_to="roll")
    ] = 0


def _points(faces: Sequence[int]) -> int:
    return sum(face <= _HIGHEST_THAT_COUNTS for face in faces)


def _outcome(wounds: int, stopped: int) -> VictoryEffectOutcome:
    return VictoryEffectOutcome(
        wounds=wounds, armour_points=stopped, total=max(wounds - stopped, 0), choices=()
    )


def _ways(dice: int) -> list[tuple[int, int]]:
    """Each number of points on so many dice, with how many runs of faces give it."""
    hits, misses = _HIGHEST_THAT_COUNTS, 6 - _HIGHEST_THAT_COUNTS
    return [(n, comb(dice, n) * hits**n * misses ** (dice - n)) for n in range(dice + 1)]


def _die(face: int) -> Die:
    return Die("d6", face, 1, marks=("counted",)) if _points([face]) else Die("d6", face, 0)


@register
class VictoryEffectSystem(System[VictoryEffect, VictoryEffectOutcome]):
    def start(self, check: VictoryEffect, dice: Dice) -> VictoryEffectOutcome:
        wounds = _points(dice.draw_many(check.weapon + check.victory_dice, 6))
        return _outcome(wounds, _points(dice.draw_many(check.armour, 6)))

    def describe(self, check: VictoryEffect, outcome: VictoryEffectOutcome) -> str:
        if not check.armour:
            return f"{outcome.total} damage, with no armour."
        armour = count(outcome.armour_points, "armour point")
        return f"{outcome.total} damage: {count(outcome.wounds, 'wound')} against {armour}."

    def terms(
        self, check: VictoryEffect, outcome: VictoryEffectOutcome, steps: Sequence[Step]
    ) -> list[Term]:
        drawn = (face for _, face in steps[0].dice)
        sizes = {"weapon": check.weapon, "victory dice": check.victory_dice, "armour": check.armour}
        pools = {name: [next(drawn) for _ in range(size)] for name, size in sizes.items() if size}
        return [
            Term(f"{len(faces)}d6", name, tuple(map(_die, faces)), _points(faces))
            for name, faces in pools.items()
        ]

    def explain(
        self, check: VictoryEffect, outcome: VictoryEffectOutcome, steps: Sequence[Step]
    ) -> list[str]:
        return [
            "Each die that shows 1 to 4 counts, and each point of armour stops one wound.",
            *super().explain(check, outcome, steps),
        ]

    def shortcut(
        self, check: VictoryEffect, outcome: VictoryEffectOutcome | None, choice: BaseChoice | None
    ) -> Iterator[tuple[VictoryEffectOutcome, Fraction]]:
        attack = check.weapon + check.victory_dice
        runs = 6 ** (attack + check.armour)
        for (wounds, ways), (stopped, more) in product(_ways(attack), _ways(check.armour)):
            yield _outcome(wounds, stopped), Fraction(ways * more, runs)
