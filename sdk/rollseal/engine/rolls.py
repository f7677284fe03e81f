"""A roll, and how one that is read from JSON comes by its game system's types."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, Generic

import msgspec
from msgspec.structs import force_setattr

from rollseal.engine.faults import FAULTS, contained
from rollseal.engine.kinds import (
    Accept,
    BaseCheck,
    BaseChoice,
    Fields,
    OutcomeT_co,
    Step,
    VoidOutcome,
)
from rollseal.engine.registry import system_for
from rollseal.engine.system import AnySystem
from rollseal.values import Integer, Value
from rollseal.wording.text import listing, printable


class Bare(dict[str, Any]):
    """A check or an outcome that no installed system can read, as it was recorded."""

    @property
    def kind(self) -> str:
        return str(self["kind"])

    @property
    def choices(self) -> Sequence[Fields]:
        return tuple(self["choices"])


class Roll(Value, Generic[OutcomeT_co], frozen=True):
    """A check played out. `str(roll)` is a sentence for people."""

    rev: Integer
    if TYPE_CHECKING:
        check: BaseCheck
        steps: tuple[Step, ...]
        outcome: OutcomeT_co
    else:  # Which types these have is only known once the kind has been read.
        check: Fields
        steps: tuple[Step, ...]
        outcome: Fields

    def __post_init__(self) -> None:
        if type(self.check) is dict:  # type: ignore[comparison-overlap]
            _take_types(self)

    def __str__(self) -> str:
        kind, system = self.check.kind, system_of(self)
        if isinstance(self.outcome, VoidOutcome):
            return printable(f"{kind} is void: its game system failed. {bare_dice(self)}")
        if system is None:
            return printable(f"{kind}, whose rules are not installed here. {bare_dice(self)}")
        return contained(
            kind,
            "describe a roll",
            lambda: printable(system.describe(self.check, self.outcome)[:10_000]),
            lambda: f"{kind}. {bare_dice(self)}",
        )

    def __repr__(self) -> str:
        return f"<Roll: {self!s:.200}>"

    def _repr_html_(self) -> str:
        from rollseal.engine.display import as_html  # It needs this module.

        return as_html(self)


def system_of(roll: Roll) -> AnySystem | None:
    """The rules that a roll was played by, if they are installed and can read it."""
    return None if isinstance(roll.check, Bare) else system_for(roll.check.kind, roll.rev)


def choice_type(system: AnySystem, tag: object) -> type[BaseChoice] | None:
    return Accept if tag == "accept" else system._choice_types.get(str(tag))


def is_accepted(roll: Roll) -> bool:
    """Whether the latest step only lets the roll stand, and so draws no dice."""
    choice: object = roll.steps[-1].choice
    return isinstance(choice, Accept) or (choice == {"type": "accept"} and not roll.steps[-1].dice)


def bare_dice(roll: Roll) -> str:
    dice = [die for step in roll.steps for die in step.dice]
    return f"The dice were {dice_in_words(dice)}." if dice else "No dice were drawn."


def dice_in_words(dice: Sequence[tuple[int, int]]) -> str:
    runs = groupby(dice, key=lambda die: die[0])
    return "; then ".join(f"{listing(face for _, face in run)} on d{sides}" for sides, run in runs)


def _take_types(roll: Any) -> None:
    _require_envelope(roll.check, roll.outcome, roll.steps)
    system = system_for(roll.check["kind"], roll.rev)
    try:
        typed = system and _typed(system, roll)
    except FAULTS:  # It has a field or a value that this system doesn't know.
        typed = None
    check, steps, outcome = typed or (Bare(roll.check), roll.steps, Bare(roll.outcome))
    force_setattr(roll, "check", check)
    force_setattr(roll, "steps", steps)
    force_setattr(roll, "outcome", outcome)


def _typed(system: AnySystem, roll: Any) -> tuple[Any, Any, Any]:
    is_void = roll.outcome["kind"] == "void"
    steps = [
        Step(msgspec.convert(choice, choice_type(system, choice["type"])), step.seed, step.dice)
        if (choice := step.choice)
        else step
        for step in roll.steps
    ]
    return (
        msgspec.convert(roll.check, system._check_type),
        tuple(steps),
        msgspec.convert(roll.outcome, VoidOutcome if is_void else system._outcome_type),
    )


def _require_envelope(check: Fields, outcome: Fields, steps: Sequence[Any]) -> None:
    """What every kind has, and a reader without its rules relies on."""
    if not isinstance(kind := check.get("kind"), str):
        raise ValueError("its check has no kind")
    if outcome.get("kind") not in (kind, "void"):
        raise ValueError("its outcome is not of its check's kind")
    require_common_fields(outcome)
    if not all(step.choice is None or _is_choice(step.choice) for step in steps):
        raise ValueError("a step's choice has no type")


def require_common_fields(outcome: Fields) -> None:
    choices = outcome.get("choices")
    if not (isinstance(choices, list) and all(map(_is_choice, choices))):
        raise ValueError("an outcome's choices must be a list of choices")
    if type(outcome.get("total")) not in (int, float, type(None)):
        raise ValueError("an outcome's total must be a number or null")
    if type(outcome.get("success")) not in (bool, type(None)):
        raise ValueError("an outcome's success must be true, false or null")


def _is_choice(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("type"), str)
