"""Rolling on this machine: the functions that programs call, and what they accept."""

from collections.abc import Callable, Mapping
from typing import Any, cast, overload

import msgspec

from rollseal.dice.seeds import fresh_seed
from rollseal.dice.stream import Dice
from rollseal.display.breakdowns import Breakdown
from rollseal.display.interpretations import Interpretation
from rollseal.engine.checks import admit, latest_system, read_check, require_allowed
from rollseal.engine.display import lay_out
from rollseal.engine.forms import respelt
from rollseal.engine.kinds import (
    AnyCheck,
    BaseCheck,
    BaseChoice,
    Fields,
    OutcomeT,
    PolicyAnswer,
    Step,
)
from rollseal.engine.manifest import manifest_of
from rollseal.engine.play import advance, open_choice, start
from rollseal.engine.registry import revisions
from rollseal.engine.replay import confirm_faces, confirm_rules
from rollseal.engine.rolls import Roll, system_of
from rollseal.engine.system import AnySystem
from rollseal.errors import CheckError, ChoiceError, InputError
from rollseal.formulas.caches import cached_by_text
from rollseal.formulas.dialects import FOUNDRY
from rollseal.formulas.source import parse, template_of
from rollseal.formulas.totals import plain_total
from rollseal.formulas.tree import PlainSum
from rollseal.inputs.validation import decode, read_hex, show, validate
from rollseal.probability.chances import Contest, Odds
from rollseal.systems.dialects import CHECKS
from rollseal.systems.formula import Formula, FormulaOutcome, FormulaSystem, FoundrySystem
from rollseal.values import DialectName
from rollseal.wording.text import listing


@overload
def roll(
    check: str,
    *,
    data: Mapping[str, Any] | None = None,
    dialect: DialectName | None = None,
    seed: bytes | str | None = None,
) -> Roll[FormulaOutcome]: ...
@overload
def roll(check: BaseCheck[OutcomeT], *, seed: bytes | str | None = None) -> Roll[OutcomeT]: ...
@overload
def roll(check: Mapping[str, Any], *, seed: bytes | str | None = None) -> Roll: ...
def roll(
    check: AnyCheck,
    *,
    data: Mapping[str, Any] | None = None,
    dialect: DialectName | None = None,
    seed: bytes | str | None = None,
) -> Roll:
    """Roll a check on this machine, from `seed` or a fresh one.

    A formula's text is read in `dialect`, by default Foundry's, and `data` fills its names.
    Such a roll replays, but proves nothing: whoever made it could have picked the seed.
    """
    has_defaults = data is None and dialect is None
    if type(check) is str and has_defaults and (plain_sum := _plain_sum_in(check)):
        return _roll_plain_sum(check, plain_sum, _as_seed(seed))
    system, valid = admitted(check, data, dialect)
    return start(system, valid, _as_seed(seed))


def choose(
    roll: Roll[OutcomeT], choice: BaseChoice | Mapping[str, Any], *, seed: bytes | str | None = None
) -> Roll[OutcomeT]:
    """Continue a roll with one of `roll.outcome.choices`."""
    valid = open_choice(_as_roll(roll), choice_fields(choice))
    return cast("Roll[OutcomeT]", advance(roll, valid, _as_seed(seed)))


def replay(roll: Roll[OutcomeT]) -> Roll[OutcomeT]:
    """Make a roll again from its seeds. Raise `VerificationError` if it comes out otherwise."""
    valid: Roll[OutcomeT] = validate(_as_roll(roll), Roll, "roll")
    confirm_faces(valid)
    confirm_rules(valid)
    return valid


def odds(
    check: BaseCheck[OutcomeT] | str | Mapping[str, Any],
    *,
    of: str | None = None,
    choose: Callable[[OutcomeT], PolicyAnswer] | None = None,
    follow_up: Mapping[str, Any] | None = None,
    data: Mapping[str, Any] | None = None,
    dialect: DialectName | None = None,
) -> Odds:
    """Work out a check's exact odds, or raise `TooComplexError`. Nothing is ever estimated.

    They are of the total, or `of` a field of the outcome. `choose` is given each outcome that has
    choices open, and gives one, its type, or None to let it stand. With `follow_up`, they are of
    the roll that the check earns, with these fields filled in; a roll that earns none counts as 0.
    """
    from rollseal.engine.odds import follow_up_odds, odds_by  # Rolling never needs it.

    system, valid = admitted(check, data, dialect)
    if not (choose is None or callable(choose)):
        raise InputError("choose must be a function, which takes an outcome and gives a choice.")
    if follow_up is None:
        return odds_by(system, valid, of, choose)
    return follow_up_odds(system, valid, validate(follow_up, Fields, "follow_up"), of, choose)


def contest(a: AnyCheck, b: AnyCheck) -> Contest:
    """Work out the exact chances that `a` scores more than `b`, the same, or less."""
    from rollseal.engine.odds import contest_between

    return contest_between(admitted(a), admitted(b))


def interpret(
    formula: str | Formula | Mapping[str, Any],
    *,
    data: Mapping[str, Any] | None = None,
    dialect: DialectName | None = None,
) -> Interpretation:
    """Say a formula back in words, and what else it may mean if that keeps it from being rolled."""
    return interpretation_of(_as_check(formula, data, dialect))


def breakdown(roll: Roll) -> Breakdown:
    """Lay out a roll's dice: which were kept, dropped, rerolled, exploded or counted."""
    return lay_out(_as_roll(roll))


def to_json(roll: Roll) -> str:
    """Write a roll in the form that records hold it."""
    return msgspec.json.encode(_as_roll(roll)).decode()


def from_json(data: str | bytes) -> Roll:
    """Read what `to_json` wrote. This checks its shape only; `replay` checks its dice."""
    if not isinstance(data, str | bytes):
        raise InputError(f"data is {show(data)}, but must be JSON text.")
    roll: Roll = decode(data, Roll, "roll")
    if not roll.steps:
        raise InputError("roll must have at least one step.")
    if system_of(roll) is None:
        _require_readable(roll)
    return roll


def admitted(
    check: AnyCheck, data: Mapping[str, Any] | None = None, dialect: str | None = None
) -> tuple[AnySystem, BaseCheck]:
    """Validate what a Python caller gave as if it had come over the wire, and find its rules."""
    if isinstance(check, str) and data is None:
        of_dialect = _check_type_for(dialect)
        return _rules_for_text(check, of_dialect), of_dialect(check)
    valid = _as_check(check, data, dialect)
    return admit(valid), valid


def _as_check(check: AnyCheck, data: Mapping[str, Any] | None, dialect: str | None) -> BaseCheck:
    if isinstance(check, str):
        return _as_check(_check_type_for(dialect)(check, {} if data is None else data), None, None)
    if dialect is not None:
        raise InputError("dialect goes with a formula's text. A check's kind is its dialect.")
    if data is not None:
        raise InputError("data goes with a formula's text. For a Formula, set its data field.")
    if isinstance(check, BaseCheck) and (known := revisions(check.kind)):
        check = known[0]._normalise(check)
    fields = validate(check, Any, "check", CheckError)
    if isinstance(fields, dict):
        fields = respelt(manifest_of(latest_system(fields)), fields)
    return read_check(fields)


def interpretation_of(check: BaseCheck) -> Interpretation:
    from rollseal.formulas.doubts import interpretation  # Everyday rolls never need it.

    system = revisions(check.kind)[0]
    if not (isinstance(system, FormulaSystem) and isinstance(check, Formula)):
        raise CheckError(f"check.kind is {show(check.kind)}, but only a formula is interpreted.")
    require_allowed(system, check)
    formula, data, dialect = check.formula, check.data, system._dialect
    template, parsed = template_of(formula, data, dialect), parse(formula, data, dialect)
    return interpretation(formula, template, parsed, data, dialect)


def choice_fields(choice: BaseChoice | Mapping[str, Any]) -> Fields:
    fields: Fields = validate(choice, Fields, "choice", ChoiceError)
    return fields


@cached_by_text(most=1024)
def _rules_for_text(formula: str, of_dialect: type[Formula]) -> AnySystem:
    return admitted(of_dialect(formula))[0]


@cached_by_text(most=1024)
def _plain_sum_in(formula: str) -> PlainSum | None:
    """What a text adds up, if it is an everyday formula. Raises `CheckError` if it is refused."""
    admitted(formula)
    parsed = parse(formula, {}, FOUNDRY)
    return None if parsed.target else parsed.plain_sum


def _roll_plain_sum(formula: str, plain_sum: PlainSum, seed: bytes) -> Roll[FormulaOutcome]:
    """What `start` would give. A plain sum can't fail, so it needs none of the engine's guards."""
    dice = Dice(seed)
    outcome = FormulaOutcome(total=plain_total(plain_sum, dice), void=None, choices=())
    step = Step(None, seed.hex(), tuple(dice.drawn))
    return Roll(FoundrySystem.rev, Formula(formula), (step,), outcome)


def _check_type_for(dialect: object) -> type[Formula]:
    if dialect is None:
        return Formula
    if isinstance(dialect, str) and (found := CHECKS.get(dialect.lower())):
        return found
    raise InputError(f"dialect is {show(dialect)}, but must be {listing(map(show, CHECKS), 'or')}.")


def _require_readable(roll: Roll) -> None:
    """A roll of a revision that is not installed is left for `replay` to call unsupported."""
    system = latest_system(dict(cast("Fields", roll.check)))
    validate(roll.check, system._check_type, "roll.check")
    validate(roll.outcome, system._outcome_type, "roll.outcome")


def _as_roll(roll: Roll[OutcomeT]) -> Roll[OutcomeT]:
    if not isinstance(roll, Roll):
        raise InputError(f"roll is a {type(roll).__name__}, but must be a Roll.")
    return roll


def _as_seed(seed: bytes | str | None) -> bytes:
    return fresh_seed() if seed is None else read_hex(seed, "seed")
