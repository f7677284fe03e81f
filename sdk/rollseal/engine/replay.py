"""Play a recorded roll again, to see that it holds."""

from collections.abc import Iterator

import msgspec

from rollseal.dice.stream import MAX_SIDES, Dice
from rollseal.engine.checks import require_allowed
from rollseal.engine.kinds import is_third_party
from rollseal.engine.play import advance, open_choice, start
from rollseal.engine.registry import revisions, system_for
from rollseal.engine.rolls import Roll, system_of
from rollseal.engine.system import AnySystem
from rollseal.errors import CheckError, ChoiceError, VerificationError
from rollseal.wording.text import printable

_Drawn = tuple[tuple[int, int], ...]


def confirm_faces(roll: Roll) -> None:
    """Raise unless each seed gives its step's faces, which can be known without the rules."""
    if not roll.steps:
        raise VerificationError("The roll has no steps, so no dice were drawn.", code="bad_dice")
    for number, step in enumerate(roll.steps, 1):
        dice = Dice(bytes.fromhex(step.seed))
        for sides, _ in step.dice:
            if not 1 <= sides <= MAX_SIDES:
                message = f"Step {number} lists a die of {sides} sides, which can't be drawn."
                raise VerificationError(message, code="bad_dice", step=number)
            dice.draw(sides)
        _require_same_dice(number, step.dice, tuple(dice.drawn))


def confirm_rules(roll: Roll) -> None:
    """Raise unless the rules call for just these dice, and make this outcome of them."""
    try:
        for number, (step, stage) in enumerate(zip(roll.steps, stages(roll), strict=True), 1):
            _require_same_dice(number, step.dice, stage.steps[-1].dice)
    except ChoiceError as error:
        message = f"The rules did not allow one of the steps: {error}"
        raise VerificationError(message, code="bad_outcome") from None
    if stage != roll:
        message = f"The outcome is not what the rules make of these dice, which is: {stage}"
        if is_third_party(roll.check.kind):
            message = f"If the plug-in here is not the server's version, suspect that. {message}"
        raise VerificationError(message, code="bad_outcome")


def stages(roll: Roll) -> Iterator[Roll]:
    """The roll as it stood after each of its steps, made afresh from the seeds."""
    first, *later = roll.steps
    yield (stage := start(_rules(roll), roll.check, bytes.fromhex(first.seed)))
    for step in later:
        if step.choice is None:
            raise ChoiceError("a step after the first has no choice.")
        choice = open_choice(stage, msgspec.to_builtins(step.choice))
        yield (stage := advance(stage, choice, bytes.fromhex(step.seed)))


def _rules(roll: Roll) -> AnySystem:
    """The system that replays a roll. Raises `unsupported`, with why, if there is none."""
    kind = printable(roll.check.kind[:64])
    if system := system_of(roll):
        try:
            require_allowed(system, roll.check)
        except CheckError as refusal:
            reason = f"{kind} as it is installed here refuses the check ({refusal})"
        else:
            return system
    elif system_for(roll.check.kind, roll.rev):
        reason = f"the roll has a field or a value that {kind} as it is installed here doesn't know"
    elif revisions(roll.check.kind):
        reason = f"revision {roll.rev} of {kind} is not installed here"
    else:
        reason = f"the game system {kind} is not installed here"
    raise VerificationError(
        f"The dice hold, but the rules were not replayed: {reason}. "
        "So which dice they call for, and the outcome, are unchecked.",
        code="unsupported",
    )


def _require_same_dice(number: int, listed: _Drawn, true: _Drawn) -> None:
    if listed != true:
        message = (
            f"Step {number} lists the dice {_faces(listed)}, but its seed gives {_faces(true)}."
        )
        raise VerificationError(message, code="bad_dice", step=number)


def _faces(dice: _Drawn) -> str:
    shown = ", ".join(f"{face} (d{sides})" for sides, face in dice[:30])
    return f"[{shown}{', …' if dice[30:] else ''}]"
