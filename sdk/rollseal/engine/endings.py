"""Every way in which a roll can end, with its exact chance. All odds are read off these.

Each step is taken by the system's `shortcut` if it has one, and otherwise on every run of faces. A
shortcut's outcomes are only right in some of their fields, so whoever reads them gets a mask. If
one of the other fields is touched, the work starts again with real faces.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from time import thread_time
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar

import msgspec
from msgspec.structs import replace

from rollseal.engine.checks import not_offered
from rollseal.engine.enumeration import every_outcome
from rollseal.engine.faults import cause_of
from rollseal.engine.kinds import Accept, BaseCheck, BaseChoice, BaseOutcome
from rollseal.engine.limits import MAX_STEPS
from rollseal.engine.system import AnySystem
from rollseal.errors import InputError, TooComplexError
from rollseal.probability.chances import MAX_LEFT_OUT, add_up, tally
from rollseal.probability.distributions import too_complex
from rollseal.wording.text import listing, printable

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

Policy = Callable[[Any], BaseChoice | Mapping[str, Any] | None]
"""Takes an outcome that has choices open, and gives one of them, or None to let it stand."""

_CERTAIN = Fraction(1)


class Deadline:
    """The processor time that one question may take, however many checks it involves.

    Work can't be counted here, as it is for a formula: rules and policies are anyone's code.
    """

    def __init__(self, seconds: float = 1.4) -> None:
        self._end = thread_time() + seconds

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
    chances: Mapping[K, Fraction]
    void: Fraction
    cut: Fraction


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
        outcome_type, ignored = system._outcome_type, set(system.shortcut_ignores(check))
        right = {*outcome_type.__struct_fields__, "kind", "__class__"} - ignored
        # An outcome's own methods and properties might read any field.
        self._ignored = frozenset(dir(outcome_type)) - right if ignored else frozenset()

    def endings(self, read: Callable[[Any], K], move: Move = FIRST) -> Endings[K]:
        """The chance of each thing that `read` makes of a last outcome, from `move` on."""
        needs_faces = False
        try:
            for steps_in_full in (0, 1):
                try:
                    return self.walk(read, move, steps_in_full)
                except _FacesNeeded:
                    needs_faces = True
            return self.walk(read, move, MAX_STEPS)
        except TooComplexError:
            if not needs_faces:
                raise
        fields = listing(self._system.shortcut_ignores(self._check), "or")
        raise too_complex(f"would take too long, as reading {fields} means trying every face")

    def walk(self, read: Callable[[Any], K], move: Move, steps_in_full: int) -> Endings[K]:
        """Take no shortcut for so many steps. Outcomes that are equal go on as one."""
        ended: list[tuple[K, Fraction]] = []
        void: list[Fraction] = []
        moves = [(move, _CERTAIN)]
        for step in range(1, MAX_STEPS + 1):
            following: dict[bytes, tuple[Move, list[Fraction]]] = {}
            for outcome, is_stand_in, chance in self._outcomes(moves, step > steps_in_full):
                if outcome is None:
                    void.append(chance)
                    continue
                if outcome.choices:
                    may_choose = self._policy and step < MAX_STEPS
                    if may_choose and (choice := self._ask(self._choose, outcome, is_stand_in)):
                        onward = Move(outcome, choice, is_stand_in)
                        key = msgspec.json.encode(onward)
                        following.setdefault(key, (onward, []))[1].append(chance)
                        continue
                    outcome = replace(outcome, choices=())
                ended.append((self._ask(read, outcome, is_stand_in), chance))
            if not (moves := [(each, add_up(chances)) for each, chances in following.values()]):
                break
        return _endings(tally(ended), add_up(void))

    def _outcomes(
        self, moves: Iterable[tuple[Move, Fraction]], may_shortcut: bool
    ) -> Iterator[tuple[BaseOutcome | None, bool, Fraction]]:
        """Each that the moves lead to, whether it is a stand-in, and its chance."""
        for move, reached in moves:
            self._deadline.require_time_left()
            quick = None
            if may_shortcut and self._system._has_shortcut:
                quick = self._system.shortcut(self._check, move.outcome, move.choice)
            is_stand_in = move.is_stand_in or quick is not None
            for outcome, chance in self._in_full(move) if quick is None else quick:
                self._deadline.require_time_left()
                if chance:
                    yield outcome, is_stand_in, chance if reached is _CERTAIN else reached * chance

    def _in_full(self, move: Move) -> Iterator[tuple[BaseOutcome | None, Fraction]]:
        system, check, (outcome, choice, _) = self._system, self._check, move
        if choice is None:
            return every_outcome(lambda dice: system.start(check, dice))
        return every_outcome(lambda dice: system.advance(check, outcome, choice, dice))

    def _ask(self, question: Callable[[Any], T], outcome: BaseOutcome, is_stand_in: bool) -> T:
        if not (is_stand_in and self._ignored):
            return question(outcome)
        try:
            return question(_Mask(outcome, self._ignored))
        except Exception:
            pass  # Either it is at fault, and raises again, or it has no use for a mask.
        question(outcome)
        raise _FacesNeeded

    def _choose(self, outcome: BaseOutcome) -> BaseChoice | None:
        assert self._policy
        try:
            given = self._policy(outcome)
        except Exception as error:
            raise InputError(f"choose failed: {cause_of(error)}") from error
        if given is None:
            return None
        for choice in outcome.choices:
            if given == (msgspec.to_builtins(choice) if isinstance(given, Mapping) else choice):
                return None if isinstance(choice, Accept) else choice
        offered = listing([*map(repr, outcome.choices), "None"], "or")
        raise not_offered(printable(f"choose gave {given!r:.200}, but must give {offered}."))


def _endings(chances: Mapping[K, Fraction], void: Fraction) -> Endings[K]:
    cut = 1 - add_up([*chances.values(), void])
    if cut < 0:
        raise ValueError(f"its shortcut's chances add up to {1 - cut}, and not to 1")
    if cut >= MAX_LEFT_OUT:
        raise too_complex("would leave out too much of the chance")
    return Endings(chances, void, cut)
