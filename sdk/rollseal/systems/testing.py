"""For a game system's own tests. At a table, Rollseal hides a system's faults; this shows them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from hashlib import sha256
from itertools import count

import msgspec
from msgspec.structs import asdict

from rollseal.dice.stream import Dice
from rollseal.display.breakdowns import Breakdown
from rollseal.engine import play
from rollseal.engine.checks import admit, read_check
from rollseal.engine.display import breakdown_by
from rollseal.engine.endings import FIRST, Deadline, Play
from rollseal.engine.faults import FAULTS, cause_of
from rollseal.engine.kinds import Accept, BaseCheck, BaseChoice, BaseOutcome, Fields
from rollseal.engine.limits import MAX_DICE, MAX_STEPS
from rollseal.engine.manifest import manifest_of
from rollseal.engine.partial import require_partial
from rollseal.engine.rolls import Roll
from rollseal.engine.system import AnySystem, bands_by_name
from rollseal.errors import CheckError, TooComplexError
from rollseal.inputs.validation import decoder, validate
from rollseal.probability.chances import add_up

__all__ = ["assert_sound"]

_TWO_WAYS = "it plays one seed in two ways. Take all chance from `dice`, and keep no state"


def assert_sound(*checks: BaseCheck, rolls: int = 100) -> None:
    """Raise `AssertionError` unless these checks play as a table needs them to.

    Each is rolled so many times, making choices as they come, and a tenth as often with each of
    its fields at each of its extremes. Every roll must come out the same twice, survive JSON, stay
    within the limits, and be fit to show. The seeds are fixed, so a failure repeats.
    """
    assert checks, "assert_sound needs at least one check to try."
    for given in checks:
        with _trying(given, "as it was given"):
            check = read_check(validate(given, Fields, "check"))
            system = admit(check)
            bands_by_name(system.bands)
        _try_check(system, check, rolls)
        with _trying(check, "in its shortcut"), suppress(TooComplexError, CheckError):
            _try_shortcut(system, check)
        for extreme in _extremes(system, check):
            with suppress(CheckError):
                _try_check(admit(valid := read_check(extreme)), valid, rolls // 10 + 1)


def _extremes(system: AnySystem, check: BaseCheck) -> Iterator[Fields]:
    """The check with one field at a time at each end of its range, or at each named value."""
    for field in manifest_of(system).fields:
        values: list[object] = [*(field.range or ()), *(each.value for each in field.named)]
        if field.type == "switch":
            values += [True, False]
        for value in values:
            fields: Fields = validate(check, Fields, "check")
            holder = fields.get(field.path[0]) if field.group else fields
            if holder is not None:
                holder[field.path[-1]] = [value] if field.type in ("list", "modifiers") else value
                yield fields


def _try_check(system: AnySystem, check: BaseCheck, rolls: int) -> None:
    seeds = (sha256(b"%d" % number).digest() for number in count())
    odds = None
    with _trying(check, "in its odds"), suppress(TooComplexError, CheckError):
        odds = system.odds(check)
        whole = add_up([*odds.totals.values(), odds.void, odds.cut])
        assert whole == 1 or not odds.totals, f"the chances add up to {whole}, and not to 1"
        strays = set(odds.bands) - set(system._own_bands or odds.bands)
        assert not strays, f"they have bands that it doesn't list: {sorted(strays)}"
    for _ in range(rolls):
        seed = next(seeds)
        with _trying(check, f"from the seed {seed.hex()}"):
            outcome = _played(system, check, None, None, seed)
            roll = play.start(system, check, seed)
            while True:
                assert roll.outcome == outcome, _TWO_WAYS
                _try_reading(system, roll)
                if odds:
                    assert isinstance(system.likelihood(odds, outcome), str)
                if not (choices := roll.outcome.choices):
                    break
                seed = next(seeds)
                choice = choices[seed[-1] % len(choices)]
                before, roll = roll, play.advance(roll, choice, seed)
                if isinstance(choice, Accept) or len(roll.steps) == MAX_STEPS:
                    break
                outcome = _played(system, check, before, choice, seed)


def _try_shortcut(system: AnySystem, check: BaseCheck) -> None:
    """Hold it to the rules, with no choice and then with every one made, if the dice are few."""
    if not system._has_shortcut or system._dialect_name:
        return
    ignored = system.shortcut_ignores(check)
    names = [name for name in system._outcome_type.__struct_fields__ if name not in ignored]

    def read(outcome: BaseOutcome) -> bytes:
        return msgspec.json.encode([getattr(outcome, name) for name in names])

    deadline = Deadline()
    for policy in (None, lambda _: tuple(system._choice_types.values())):
        played = Play(system, check, deadline, policy)
        quick, in_full = (played.walk(read, FIRST, steps) for steps in (0, MAX_STEPS))
        for each in {*quick.ways, *in_full.ways}:
            ours, right = (Fraction(of.ways.get(each, 0), of.out_of) for of in (quick, in_full))
            values = dict(zip(names, msgspec.json.decode(each), strict=True))
            message = f"it gives {values} a chance of {ours}, but the rules give it {right}"
            assert abs(ours - right) <= quick.cut + in_full.cut, message


def _played(
    system: AnySystem, check: BaseCheck, roll: Roll | None, choice: BaseChoice | None, seed: bytes
) -> BaseOutcome:
    """The outcome of one step, with no engine in between to catch what it raises."""
    if roll and choice:
        outcome = system.advance(check, roll.outcome, choice, Dice(seed, play.dice_left(roll)))
    else:
        outcome = system.start(check, Dice(seed, MAX_DICE))
    read = play.recordable(system, outcome)
    for name, value in asdict(outcome).items():
        assert getattr(read, name) == value, f"its outcome's {name} changes in JSON. Use tuples"
    assert read.choices[-1:] in ((), (Accept(),)), "the last of its choices must be Accept()"
    return read


def _try_reading(system: AnySystem, roll: Roll) -> None:
    line = system.describe(roll.check, roll.outcome)
    assert isinstance(line, str), "describe must give text"
    assert decoder(Roll).decode(msgspec.json.encode(roll)) == roll, "it doesn't survive JSON"
    breakdown = validate(breakdown_by(system, roll), Breakdown, "breakdown")
    assert all(
        isinstance(each, str) for each in system.explain(roll.check, roll.outcome, roll.steps)
    )
    for follow_up in breakdown.follow_ups:
        try:
            require_partial(dict(follow_up.check))
        except CheckError as refusal:
            raise AssertionError(f"its follow-up can't be rolled: {refusal}") from refusal


@contextmanager
def _trying(check: BaseCheck, when: str) -> Iterator[None]:
    try:
        yield
    except FAULTS as error:
        raise AssertionError(f"{check!r} fails {when}. {cause_of(error)}") from error
