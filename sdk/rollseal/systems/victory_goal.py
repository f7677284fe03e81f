"""victory-goal: the Victory Point system of Fading Suns, second edition."""

from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from rollseal.dice.stream import Dice
from rollseal.display.breakdowns import Band, Die, FollowUp, Term
from rollseal.engine.kinds import Accept, BaseCheck, BaseOutcome, Step
from rollseal.engine.manifest import about
from rollseal.engine.registry import register
from rollseal.engine.system import System
from rollseal.probability.chances import Odds
from rollseal.systems.modifiers import modifiers_in_words, sum_modifiers
from rollseal.systems.victory import VictoryModifiers, damage, winnings_in_words, with_values
from rollseal.values import Integer
from rollseal.wording.text import count, listing, percent

Accomplishment = Literal[
    "barely-satisfactory",
    "mediocre",
    "pretty-good",
    "good-job",
    "excellent",
    "brilliant",
    "virtuoso",
]
_CHART: tuple[Accomplishment, ...] = get_args(Accomplishment)
"""One row for every three successes."""


class VictoryGoalOutcome(BaseOutcome, frozen=True, kw_only=True, tag="victory-goal"):
    goal: Integer
    face: Integer
    success: bool
    critical: bool
    fumble: bool
    successes: Integer
    victory_points: Integer
    victory_dice: Integer
    accomplishment: Accomplishment | None
    choices: tuple[Accept, ...]


class VictoryGoal(BaseCheck[VictoryGoalOutcome], frozen=True, kw_only=True, tag="victory-goal"):
    """Fading Suns original: one d20, as high as possible without passing the goal."""

    characteristic: Annotated[int, about(help="Added to the goal.", low=0, high=20, initial=5)]
    skill: Annotated[int, about(help="Added to the goal.", low=0, high=20, initial=5)]
    modifiers: VictoryModifiers = ()


def _goal(check: VictoryGoal) -> int:
    return check.characteristic + check.skill + sum_modifiers(with_values(check.modifiers))


def _high_goal_bonus(goal: int) -> int:
    """The points and dice that a goal over 20 adds to a success."""
    return max((goal - 18) // 3, 0)


def _outcome(goal: int, face: int) -> VictoryGoalOutcome:
    success = face == 1 or face <= min(goal, 18)
    critical = face == min(goal, 18)
    row = face // 3
    multiplier = 2 if critical else 1
    return VictoryGoalOutcome(
        goal=goal,
        face=face,
        success=success,
        critical=critical,
        fumble=face == 20,
        successes=face if success else 0,
        victory_points=(max(row, 1) + _high_goal_bonus(goal)) * multiplier if success else 0,
        victory_dice=(row + _high_goal_bonus(goal)) * multiplier if success else 0,
        accomplishment=_CHART[row] if success else None,
        choices=(),
    )


def _band(outcome: VictoryGoalOutcome) -> str:
    return outcome.accomplishment or ("fumble" if outcome.fumble else "failure")


@register
class VictoryGoalSystem(System[VictoryGoal, VictoryGoalOutcome]):
    bands = (*(Band(row, "good") for row in _CHART), Band("failure", "bad"), Band("fumble", "bad"))
    charted = ("victory_points",)

    def start(self, check: VictoryGoal, dice: Dice) -> VictoryGoalOutcome:
        return _outcome(_goal(check), dice.draw(20))

    def total(self, outcome: VictoryGoalOutcome) -> int:
        return outcome.face

    def band(self, check: VictoryGoal, outcome: VictoryGoalOutcome) -> str:
        return _band(outcome)

    def score(self, check: VictoryGoal, outcome: VictoryGoalOutcome) -> int:
        return outcome.victory_points

    def follow_ups(self, check: VictoryGoal, outcome: VictoryGoalOutcome) -> list[FollowUp]:
        return [damage(outcome.victory_dice)] if outcome.success else []

    def describe(self, check: VictoryGoal, outcome: VictoryGoalOutcome) -> str:
        contest = f"Rolled {outcome.face} against a goal of {outcome.goal}"
        if outcome.accomplishment is None:
            return f"{contest}: {'a fumble' if outcome.fumble else 'a failure'}."
        return (
            f"{contest}: {'a critical success' if outcome.critical else 'a success'} "
            f"({outcome.accomplishment.replace('-', ' ')}), "
            f"worth {winnings_in_words(outcome.victory_points, outcome.victory_dice)}."
        )

    def terms(
        self, check: VictoryGoal, outcome: VictoryGoalOutcome, steps: Sequence[Step]
    ) -> tuple[Term, ...]:
        return (Term("1d20", "", (Die("d20", outcome.face, outcome.face),), outcome.face),)

    def explain(
        self, check: VictoryGoal, outcome: VictoryGoalOutcome, steps: Sequence[Step]
    ) -> list[str]:
        parts = [f"characteristic {check.characteristic}", f"skill {check.skill}"]
        parts += modifiers_in_words(with_values(check.modifiers))
        lines = [
            f"The goal is {outcome.goal}, from {listing(parts)}.",
            "A face at or under the goal succeeds, but 1 always does, and 19 and 20 never do.",
        ]
        if outcome.success and _high_goal_bonus(outcome.goal):
            lines.append(
                f"A goal this high adds {_high_goal_bonus(outcome.goal)} to the points and dice."
            )
        if outcome.critical:
            lines.append(
                "The best face that succeeds is a critical, and doubles the points and dice."
            )
        return lines

    def likelihood(self, odds: Odds, outcome: VictoryGoalOutcome) -> str:
        if not outcome.success:
            band = _band(outcome)
            chances = percent(odds.bands[band]), percent(odds.success or 0)
            return f"A {band} has a chance of {chances[0]}, and a success {chances[1]}."
        earned = outcome.victory_points
        chance = Odds(totals=odds.charts["victory_points"]).at_least(earned)
        return f"{count(earned, 'victory point')} or more has a chance of {percent(chance)}."
