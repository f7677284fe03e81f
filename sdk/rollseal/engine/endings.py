"""Every way in which a roll can end, with its exact chance. All odds are read off these.

Each step is taken by the system's `shortcut` if it has one, and otherwise on every run of faces. A
shortcut's outcomes are only right in some of their fields, so whoever reads them gets a mask. If
one of the other fields is touched, the work starts again with real faces.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import cycle, islice
from math import lcm
from time import thread_time
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar

import msgspec
from msgspec.structs import replace

from rollseal.engine.checks import not_offered
from rollseal.engine.enumeration import every_outcome
from rollseal.engine.faults import FAULTS, cause_of
from rollseal.engine.kinds import Accept, BaseCheck, BaseChoice, BaseOutcome, PolicyAnswer
from rollseal.engine.limits import MAX_STEPS
from rollseal.engine.system import AnySystem
from rollseal.errors import InputError, TooComplexError
from rollseal.probability.chances import MAX_LEFT_OUT
from rollseal.probability.distributions import too_complex
from rollseal.wording.text import listing, printable

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

Policy = Callable[[Any], PolicyAnswer]

_SECOND_ASKINGS = 16
"""How many questions a policy is asked again, to see that it goes by the outcome alone."""


class Deadline:
    """The processor time that one question may take, however many checks it involves.

    Work can't be counted here, as it is for a formula: rules and policies are anyone's code.
    """

    def __init__(self) -> None:
        self._end = thread_time() + 1.4

    def require_time_left(self, seconds: float = 0) -> None:
        if thread_time() + seconds > self._end:
            raise too_complex("would take too long to work out exactly")


class Move(NamedTuple):
    """A step to take: a choice on an outcome, or with neither, the first."""

    outcome: BaseOutcome | None = None
    choice: BaseChoice | None = None
    is_stand_in: bool = False
    """Whether the outcome stems from a shortcut."""


FIRST = Move()


class Endings(NamedTuple, Generic[K]):
    """How many of `out_of` equally likely cases end in each way. The rest were cut short."""

    ways: Mapping[K, int]
    void: int
    out_of: int

    @property
    def cut(self) -> Fraction:
        return Fraction(self.out_of - self.void - sum(self.ways.values()), self.out_of)


_Reached = tuple[BaseOutcome | None, bool]
"""An outcome, or None for a void roll, and whether it is a stand-in."""

_Share = tuple[T, int, int]
"""Something that happens in so many ways, out of so many. Fractions would be slow to add up."""

_VOID = object()


class _FacesNeeded(BaseException):
    """A stand-in was asked what only a real outcome knows. A policy can't catch this by chance."""


class _Mask:
    """A stand-in outcome, which shows only the fields that it has right."""

    __slots__ = ("_ignored", "_outcome")

    def __init__(self, outcome: BaseOutcome, ignored: frozenset[str]) -> None:
        self._outcome, self._ignored = outcome, ignored

    def __getattribute__(self, name: str) -> Any:
        if name in _own(self, "_ignored"):
            raise _FacesNeeded
        return getattr(_own(self, "_outcome"), name)

    def _as_a_whole(self, *_: object) -> NoReturn:
        raise _FacesNeeded

    __eq__ = __hash__ = __repr__ = _as_a_whole


_own = object.__getattribute__


class Play:
    """A check, as it is played by one policy."""

    def __init__(
        self, system: AnySystem, check: BaseCheck, deadline: Deadline, policy: Policy | None = None
    ) -> None:
        self._system, self._check, self._deadline, self._policy = system, check, deadline, policy
        self._types = system._choice_types.values()
        self._type_names = [each.__name__ for each in self._types]
        outcome_type, ignored = system._outcome_type, set(system.shortcut_ignores(check))
        right = {*outcome_type.__struct_fields__, "kind", "__class__"} - ignored
        # An outcome's own methods and properties might read any field.
        self._ignored = frozenset(dir(outcome_type)) - right if ignored else frozenset()

    def endings(self, read: Callable[[Any], K], move: Move = FIRST) -> Endings[K]:
        """The ways to each thing that `read` makes of a last outcome, from `move` on."""
        try:
            return self.walk(read, move, 0)
        except _FacesNeeded as need:
            fault = need.__cause__
        with suppress(TooComplexError):
            with suppress(_FacesNeeded):
                return self.walk(read, move, 1)
            return self.walk(read, move, MAX_STEPS)
        raise fault or self._too_many_faces()

    def walk(self, read: Callable[[Any], K], move: Move, steps_in_full: int) -> Endings[K]:
        """Take no shortcut for so many steps."""
        ended: list[_Share[Any]] = []
        answered: list[tuple[_Reached, BaseChoice | None]] = []
        moves = [(move, 1, 1)]
        for step in range(1, MAX_STEPS + 1):
            reached, moves = self._step(moves, may_shortcut=step > steps_in_full), []
            for each, ways, out_of in self._merged(reached) if self._policy else reached:
                outcome, is_stand_in = each
                if outcome and outcome.choices:
                    if self._policy and step < MAX_STEPS:
                        answered.append((each, choice := self._choose(outcome, is_stand_in)))
                        if choice:
                            moves.append((Move(outcome, choice, is_stand_in), ways, out_of))
                            continue
                    outcome = replace(outcome, choices=())
                ending = _VOID if outcome is None else self._ask(read, outcome, is_stand_in)
                ended.append((ending, ways, out_of))
            if not moves:
                break
        self._require_same_answers(answered)
        sums, out_of = _added_up(ended)
        return _whole(Endings(sums, sums.pop(_VOID, 0), out_of))

    def _step(
        self, moves: Iterable[_Share[Move]], *, may_shortcut: bool
    ) -> Iterator[_Share[_Reached]]:
        for move, ways, out_of in moves:
            quick = None
            if may_shortcut and self._system._has_shortcut:
                quick = self._system.shortcut(self._check, move.outcome, move.choice)
            is_stand_in = move.is_stand_in or quick is not None
            for outcome, chance in self._in_full(move) if quick is None else quick:
                self._deadline.require_time_left()
                share, whole = chance.as_integer_ratio()
                if share:
                    yield (outcome, is_stand_in), ways * share, out_of * whole

    def _merged(self, reached: Iterable[_Share[_Reached]]) -> Iterator[_Share[_Reached]]:
        """Outcomes that are equal go on as one. They go by their JSON, as some have no hash."""
        distinct: dict[bytes, _Reached] = {}
        shares = []
        for each, ways, out_of in reached:
            distinct.setdefault(key := msgspec.json.encode(each), each)
            shares.append((key, ways, out_of))
        sums, out_of = _added_up(shares)
        for key, each in distinct.items():
            self._deadline.require_time_left()
            yield each, sums[key], out_of

    def _in_full(self, move: Move) -> Iterable[tuple[BaseOutcome | None, Fraction]]:
        system, check, (outcome, choice, _) = self._system, self._check, move
        if choice is None:
            return every_outcome(system._kind, lambda dice: system.start(check, dice))
        return every_outcome(
            system._kind, lambda dice: system.advance(check, outcome, choice, dice)
        )

    def _ask(self, question: Callable[[Any], T], outcome: BaseOutcome, is_stand_in: bool) -> T:
        if not (is_stand_in and self._ignored):
            return question(outcome)
        try:
            return question(_Mask(outcome, self._ignored))
        except Exception:
            pass  # It is at fault, or has no use for a mask. Real faces will tell which.
        try:
            question(outcome)
        except Exception as fault:
            raise _FacesNeeded from fault
        raise _FacesNeeded from None

    def _choose(self, outcome: BaseOutcome, is_stand_in: bool) -> BaseChoice | None:
        """The choice that the policy makes, or None if it lets the outcome stand."""
        answer = self._ask(self._answer, outcome, is_stand_in)
        if answer is None or isinstance(answer, Accept):
            return None
        wanted = answer if isinstance(answer, tuple) else (answer,)
        if isinstance(answer, BaseChoice | Mapping):
            if is_stand_in and "choices" in self._ignored:
                raise _FacesNeeded
            choice = _among(outcome.choices, answer)
        elif all(each in (Accept, *self._types) for each in wanted):
            of_each = ([c for c in outcome.choices if type(c) is each] for each in wanted)
            if not (choices := next(filter(None, of_each), None)):
                return None
            choice = self._system._best(outcome, choices)
        else:
            raise _not_given(answer, ["one of outcome.choices", *self._type_names])
        return None if isinstance(choice, Accept) else choice

    def _answer(self, outcome: BaseOutcome) -> PolicyAnswer:
        assert self._policy
        try:
            return self._policy(outcome)
        except FAULTS as error:
            raise InputError(f"choose failed: {cause_of(error)}") from error

    def _require_same_answers(self, answered: list[tuple[_Reached, BaseChoice | None]]) -> None:
        for (outcome, is_stand_in), choice in islice(cycle(answered), _SECOND_ASKINGS):
            if outcome and self._choose(outcome, is_stand_in) != choice:
                raise InputError(
                    "choose gave two different answers for one outcome. It must go by the "
                    "outcome's fields alone, with no count of its own and no random numbers."
                )

    def _too_many_faces(self) -> TooComplexError:
        fields = listing(self._system.shortcut_ignores(self._check), "or")
        advice = "Try fewer dice, or other fields."
        if self._policy and "choices" in self._ignored:
            types = listing(self._type_names, "or")
            advice = f"Go by other fields, and have choose give only the type of choice: {types}."
        return TooComplexError(
            "The odds of this check would take too long, "
            f"as going by {fields} means trying every face. {advice}"
        )


def _among(choices: Sequence[BaseChoice], answer: object) -> BaseChoice:
    for choice in choices:
        if answer == (msgspec.to_builtins(choice) if isinstance(answer, Mapping) else choice):
            return choice
    raise _not_given(answer, map(repr, choices))


def _not_given(answer: object, allowed: Iterable[str]) -> Exception:
    options = listing([*allowed, "None"], "or")
    return not_offered(printable(f"choose gave {answer!r:.200}, but must give {options}."))


def _added_up(shares: Sequence[_Share[K]]) -> tuple[dict[K, int], int]:
    """The ways to each key, and what they are all out of."""
    common = lcm(*{out_of for _, _, out_of in shares})
    sums: dict[K, int] = defaultdict(int)
    for key, ways, out_of in shares:
        sums[key] += ways * (common // out_of)
    return sums, common


def _whole(endings: Endings[K]) -> Endings[K]:
    """The endings, if they account for all of the chance, or for all that matters."""
    if (cut := endings.cut) < 0:
        raise ValueError(f"its shortcut's chances add up to {1 - cut}, and not to 1")
    if cut >= MAX_LEFT_OUT:
        raise too_complex("would leave out too much of the chance")
    return endings
