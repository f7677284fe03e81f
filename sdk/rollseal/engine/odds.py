"""The questions that odds answer, for any kind. Each is one reading of a roll's endings."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import accumulate
from operator import attrgetter
from typing import Any

import msgspec
from msgspec.structs import replace

from rollseal.display.breakdowns import FollowUp
from rollseal.engine.checks import admit, latest_system, read_check
from rollseal.engine.endings import FIRST, Deadline, Move, Play, Policy
from rollseal.engine.faults import FAULTS, contained, log_failure
from rollseal.engine.forms import respelt
from rollseal.engine.kinds import Accept, BaseCheck, BaseChoice, Fields, VoidOutcome
from rollseal.engine.manifest import manifest_of
from rollseal.engine.partial import disagreement, in_words
from rollseal.engine.rolls import Roll, system_of
from rollseal.engine.system import AnySystem, System
from rollseal.errors import CheckError, InputError, RollsealError, TooComplexError
from rollseal.inputs.validation import show
from rollseal.probability.chances import MAX_LEFT_OUT, Contest, Odds, add_up, are_numbers, tally
from rollseal.probability.distributions import MAX_TOTALS, too_complex
from rollseal.wording.text import listing

_TO_BEGIN_A_CHECK = 0.5
"""The seconds that must be left, since a formula's arithmetic can't be stopped part way."""

_NO_TOTAL = object()
"""Unlike a field's None, this is no value to give the chance of."""


def odds_by(
    system: AnySystem,
    check: BaseCheck,
    of: str | None = None,
    policy: Policy | None = None,
    deadline: Deadline | None = None,
) -> Odds:
    """The odds of a check's total, or of one field of its outcome."""
    deadline = deadline or Deadline()
    deadline.require_time_left(_TO_BEGIN_A_CHECK)
    has_field = "total" in system._outcome_type.__struct_fields__
    if of == "total" and not (has_field and _overrides(system, "total")):
        of = None
    with _blaming(system):
        if of is None and policy is None and _overrides(system, "odds"):
            if not isinstance(odds := system.odds(check), Odds):
                raise TypeError(f"it gave a {type(odds).__name__} for Odds")
            return replace(odds, bands=_in_order(system, odds.bands))
        if of is None:
            return total_odds(system, check, policy, deadline)
        odds = _read_off(system, check, _field(system, of), policy, deadline)
        return _bounded(replace(odds, of=of))


def total_odds(
    system: AnySystem,
    check: BaseCheck,
    policy: Policy | None = None,
    deadline: Deadline | None = None,
    move: Move = FIRST,
) -> Odds:
    """The odds of the total, from the rules. Raises whatever the system does."""
    return _bounded(_read_off(system, check, _or_nothing(system.total), policy, deadline, move))


def follow_up_odds(
    system: AnySystem, check: BaseCheck, given: Fields, of: str | None, policy: Policy | None
) -> Odds:
    """The odds of the roll that a check earns, with the fields `given`. A miss counts as 0."""
    if not _overrides(system, "follow_ups"):
        raise InputError(f"follow_up was given, but {system._kind} has no follow-ups.")
    if "kind" in given:
        latest_system(given)

    def offers(outcome: Any) -> bytes:
        return msgspec.json.encode(list(system.follow_ups(check, outcome)))

    deadline = Deadline()
    with _blaming(system):
        first = _read_off(system, check, offers, policy, deadline)
        earned = {
            each: msgspec.json.decode(each, type=list[FollowUp]) for each in sorted(first.totals)
        }
    totals, void, cut = [], first.void, first.cut
    for each, follow_ups in earned.items():
        reached = first.totals[each]
        if (taken := _taken(follow_ups, given)) is None:
            totals.append((0, reached))
            continue
        then = odds_by(admit(taken), taken, of, None, deadline)
        totals += [(total, reached * chance) for total, chance in then.totals.items()]
        void, cut = void + reached * then.void, cut + reached * then.cut
    name = f"follow-up's {of or 'total'}"
    return _bounded(replace(first, totals=_sorted(tally(totals)), void=void, cut=cut, of=name))


def contest_between(
    ours: tuple[AnySystem, BaseCheck], theirs: tuple[AnySystem, BaseCheck]
) -> Contest:
    deadline = Deadline()
    a, b = _scores(*ours, deadline), _scores(*theirs, deadline)
    our_ways, their_ways = a.weights(), b.weights()
    rivals = sorted(their_ways)
    below = [0, *accumulate(their_ways[score] for score in rivals)]
    wins = sum(ways * below[bisect_left(rivals, score)] for score, ways in our_ways.items())
    ties = sum(ways * their_ways.get(score, 0) for score, ways in our_ways.items())
    pairs = sum(our_ways.values()) * below[-1]
    scored = add_up(a.totals.values()) * add_up(b.totals.values())
    win, tie = (scored * Fraction(ways, pairs or 1) for ways in (wins, ties))
    cut = 1 - (1 - a.cut) * (1 - b.cut)
    return Contest(win=win, tie=tie, lose=scored - win - tie, void=1 - scored - cut, cut=cut)


def choice_odds(roll: Roll) -> list[Odds | None]:
    """The odds after each open choice, if no other follows it. None where they can't be had."""
    system, deadline = system_of(roll), Deadline()

    def after(choice: BaseChoice) -> Odds | None:
        if system and not isinstance(choice, Accept):
            with suppress(RollsealError), _blaming(system):
                move = Move(roll.outcome, choice)
                return total_odds(system, roll.check, lambda _: None, deadline, move)
        return None

    return [after(choice) for choice in roll.outcome.choices]


def likelihood(roll: Roll) -> str:
    """How likely a roll was, or nothing if its kind can't say."""
    if isinstance(roll.outcome, VoidOutcome) or (system := system_of(roll)) is None:
        return ""
    try:
        odds = odds_by(system, roll.check)
    except TooComplexError:
        return "These odds are too complex to work out exactly."
    except CheckError:
        return ""
    return contained(
        system._kind, "word its odds", lambda: str(system.likelihood(odds, roll.outcome)), str
    )


def _read_off(
    system: AnySystem,
    check: BaseCheck,
    value_of: Callable[[Any], Hashable],
    policy: Policy | None,
    deadline: Deadline | None,
    move: Move = FIRST,
) -> Odds:
    """Odds whose totals are what `value_of` makes of each last outcome."""
    played = check if policy else system._unattended(check)
    has_bands, charted = bool(system._own_bands), tuple(system.charted)

    def read(outcome: Any) -> tuple[Any, ...]:
        band = system._band_of(check, outcome) if has_bands else None
        charts = [getattr(outcome, name) for name in charted]
        return value_of(outcome), getattr(outcome, "success", None), band and band.name, *charts

    endings = Play(system, played, deadline or Deadline(), policy).endings(read, move)

    def column(index: int, without: object) -> dict[Any, Fraction]:
        sums: dict[Any, int] = defaultdict(int)
        for row, ways in endings.ways.items():
            sums[row[index]] += ways
        return {key: Fraction(n, endings.out_of) for key, n in sums.items() if key is not without}

    verdicts = column(1, None)
    return Odds(
        totals=_sorted(column(0, _NO_TOTAL)),
        void=Fraction(endings.void, endings.out_of),
        cut=endings.cut,
        success=verdicts.get(True, Fraction(0)) if verdicts else None,
        bands=_in_order(system, column(2, None)),
        charts={name: _sorted(column(index, None)) for index, name in enumerate(charted, 3)},
    )


def _scores(system: AnySystem, check: BaseCheck, deadline: Deadline) -> Odds:
    if not _overrides(system, "score"):
        return odds_by(system, check, deadline=deadline)
    with _blaming(system):
        score = _or_nothing(lambda outcome: system.score(check, outcome))
        return _read_off(system, check, score, None, deadline)


def _or_nothing(number_of: Callable[[Any], float | None]) -> Callable[[Any], Hashable]:
    return lambda outcome: _NO_TOTAL if (number := number_of(outcome)) is None else number


def _field(system: AnySystem, name: str) -> Callable[[Any], Hashable]:
    fields = [each for each in system._outcome_type.__struct_fields__ if each != "choices"]
    if name not in fields:
        allowed = f"must be {listing(map(show, fields), 'or')}" if fields else "there is no field"
        raise InputError(f"of is {show(name)}, but for {system._kind} it {allowed}.")
    value_of = attrgetter(name)
    return lambda outcome: _hashable(value_of(outcome))


def _hashable(value: Any) -> Hashable:
    """A mapping counts as its pairs."""
    if isinstance(value, dict):
        value = sorted(value.items())
    return tuple(map(_hashable, value)) if type(value) in (list, tuple) else value


def _taken(offered: list[FollowUp], given: Fields) -> BaseCheck | None:
    """The whole check that the fields `given` make of one of the follow-ups."""
    of_kind = [each.check for each in offered if given.get("kind") in (None, each.check["kind"])]
    checks, refusals = [], []
    for settled in of_kind:
        try:
            checks.append(_completed(settled, given))
        except CheckError as refusal:
            refusals.append(refusal)
    if len(checks) > 1:
        options = listing(map(in_words, of_kind), "or")
        raise InputError(f"follow_up must have a field that tells which is taken: {options}.")
    if refusals and not checks:
        message = str(refusals[0]).replace("check.", "follow_up.", 1)
        raise CheckError(message, reason=refusals[0].reason, field="follow_up")
    return checks[0] if checks else None


def _completed(settled: Mapping[str, Any], given: Fields) -> BaseCheck:
    fields = _merged(settled, given)
    check = read_check(respelt(manifest_of(latest_system(fields)), fields))
    if fault := disagreement(settled, check):
        raise CheckError(f"{str(fault.refusal(CheckError))[:-1]}, as the roll has settled it.")
    return check


def _merged(settled: Any, given: Any) -> Any:
    if isinstance(settled, Mapping) and isinstance(given, Mapping):
        return {**settled, **{name: _merged(settled.get(name), v) for name, v in given.items()}}
    return given


def _sorted(chances: dict[Any, Fraction]) -> dict[Any, Fraction]:
    """Numbers go from low to high, and other values in the order in which they came up."""
    return {key: chances[key] for key in sorted(chances)} if are_numbers(chances) else chances


def _in_order(system: AnySystem, bands: Mapping[str, Fraction]) -> dict[str, Fraction]:
    return {**{name: bands[name] for name in system._own_bands if name in bands}, **bands}


def _bounded(odds: Odds) -> Odds:
    if len(odds.totals) > MAX_TOTALS:
        raise too_complex(f"have more than {MAX_TOTALS:,} different totals")
    if odds.cut >= MAX_LEFT_OUT:
        raise too_complex("would leave out too much of the chance")
    return odds


def _overrides(system: AnySystem, method: str) -> bool:
    return getattr(type(system), method) is not getattr(System, method)


@contextmanager
def _blaming(system: AnySystem) -> Iterator[None]:
    """Turn a system's failure into a refusal."""
    try:
        yield
    except RollsealError:
        raise
    except FAULTS as error:
        log_failure(system._kind, "work out odds", error)
        message = f"The game system {system._kind} failed to work out these odds."
        raise CheckError(message) from error
