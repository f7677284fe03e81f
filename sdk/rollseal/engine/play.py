"""Play a check out, step by step. Once there is a seed, a refusal would be a free look."""

import msgspec
from msgspec.structs import replace

from rollseal.dice.stream import Dice
from rollseal.engine.checks import not_offered
from rollseal.engine.faults import FAULTS, log_failure
from rollseal.engine.kinds import (
    Accept,
    BaseCheck,
    BaseChoice,
    BaseOutcome,
    Fields,
    Step,
    VoidOutcome,
)
from rollseal.engine.limits import MAX_CHOICE_BYTES, MAX_DICE, MAX_OUTCOME_BYTES, MAX_STEPS
from rollseal.engine.rolls import Roll, choice_type, require_common_fields, system_of
from rollseal.engine.system import AnySystem
from rollseal.errors import ChoiceError
from rollseal.inputs.plain_json import require_plain
from rollseal.inputs.validation import convert, decoder
from rollseal.wording.text import listing, printable


def start(system: AnySystem, check: BaseCheck, seed: bytes) -> Roll:
    """Play a check's first step. If the system fails, the roll is void."""
    dice = Dice(seed, MAX_DICE)
    try:
        outcome = system.start(check, dice)
        if system._is_third_party:
            outcome = recordable(system, outcome)
    except FAULTS as error:
        outcome = _void(system, error)
    return Roll(system.rev, check, (Step(None, seed.hex(), tuple(dice.drawn)),), outcome)


def advance(roll: Roll, choice: BaseChoice, seed: bytes) -> Roll:
    """Play a choice that `open_choice` has passed."""
    dice, outcome = Dice(seed, dice_left(roll)), roll.outcome
    if not isinstance(choice, Accept):
        system = _rules_for_choosing(roll)
        try:
            outcome = recordable(system, system.advance(roll.check, outcome, choice, dice))
        except FAULTS as error:
            outcome = _void(system, error)
    steps = (*roll.steps, Step(choice, seed.hex(), tuple(dice.drawn)))
    if isinstance(choice, Accept) or len(steps) == MAX_STEPS:
        outcome = replace(outcome, choices=())
    return Roll(roll.rev, roll.check, steps, outcome)


def open_choice(roll: Roll, fields: Fields) -> BaseChoice:
    """The choice that some JSON stands for, which the roll must offer."""
    known = choice_type(_rules_for_choosing(roll), fields.get("type"))
    choice: BaseChoice | None = convert(fields, known, "choice", ChoiceError) if known else None
    if choice is None or choice not in roll.outcome.choices:
        offered = [_json(each) for each in roll.outcome.choices]
        allowed = f"must be {listing(offered, 'or')}" if offered else "this roll has none open"
        raise not_offered(f"choice is {_json(fields)}, but {allowed}.")
    return choice


def ends_with(roll: Roll, fields: Fields) -> bool:
    """Whether a roll's latest step made the choice that some JSON stands for."""
    made = roll.steps[-1].choice
    try:
        return made is not None and made == msgspec.convert(fields, type(made))
    except msgspec.ValidationError:
        return False


def dice_left(roll: Roll) -> int:
    return MAX_DICE - sum(len(step.dice) for step in roll.steps)


def recordable(system: AnySystem, outcome: object) -> BaseOutcome:
    """An outcome as it will be read back from a record. Raises if it can't be recorded."""
    expected: type[BaseOutcome] = system._outcome_type
    if not isinstance(outcome, expected):
        raise TypeError(f"it gave a {type(outcome).__name__} for a {expected.__name__}")
    if len(data := msgspec.json.encode(outcome)) > MAX_OUTCOME_BYTES:
        raise ValueError(f"its outcome is over {MAX_OUTCOME_BYTES:,} bytes as JSON")
    require_plain(data)
    require_common_fields(fields := decoder(Fields).decode(data))
    read = msgspec.convert(fields, expected)
    if msgspec.json.encode(read) != data:
        raise ValueError("its outcome is not the same after going through JSON")
    if any(len(msgspec.json.encode(each)) > MAX_CHOICE_BYTES for each in read.choices):
        raise ValueError(f"one of its choices is over {MAX_CHOICE_BYTES} bytes as JSON")
    return read


def _void(system: AnySystem, error: BaseException) -> VoidOutcome:
    log_failure(system._kind, "play a roll, which is void", error)
    return VoidOutcome(void="system_failed", choices=())


def _rules_for_choosing(roll: Roll) -> AnySystem:
    if system := system_of(roll):
        return system
    kind = printable(roll.check.kind[:64])
    raise ChoiceError(f"No choice can be played: revision {roll.rev} of {kind} is not installed.")


def _json(choice: object) -> str:
    return printable(msgspec.json.encode(choice).decode()[:MAX_CHOICE_BYTES])
