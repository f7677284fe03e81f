"""Ask a game system what a roll is worth. Each answer is None where the system can't give one."""

from collections.abc import Callable
from typing import Any

from rollseal.display.breakdowns import FollowUp
from rollseal.engine.faults import contained
from rollseal.engine.kinds import VoidOutcome
from rollseal.engine.rolls import Roll, system_of
from rollseal.engine.system import AnySystem
from rollseal.inputs.validation import validate


def score_of(roll: Roll) -> int | float | None:
    score: int | float | None = _ask(
        roll, lambda system: system.score(roll.check, roll.outcome), int | float | None
    )
    return score


def spent_on(roll: Roll) -> dict[str, int] | None:
    spent: dict[str, int] | None = _ask(
        roll, lambda system: system.spent(roll.check, roll.outcome), dict[str, int]
    )
    return spent


def follow_ups_of(roll: Roll) -> tuple[FollowUp, ...] | None:
    if isinstance(roll.outcome, VoidOutcome):
        return ()
    earned: tuple[FollowUp, ...] | None = _ask(
        roll,
        lambda system: tuple(system.follow_ups(roll.check, roll.outcome)),
        tuple[FollowUp, ...],
    )
    return earned


def _ask(roll: Roll, question: Callable[[AnySystem], object], shape: Any) -> Any:
    if isinstance(roll.outcome, VoidOutcome) or (system := system_of(roll)) is None:
        return None
    if not system._is_third_party:
        return question(system)
    return contained(
        system._kind,
        "say what a roll is worth",
        lambda: validate(question(system), shape, "its answer"),
        lambda: None,
    )
