"""One step of a roll, played on every possible run of faces."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache

from rollseal.dice.stream import Dice
from rollseal.engine.faults import FAULTS, log_failure
from rollseal.engine.kinds import OutcomeT
from rollseal.engine.limits import MAX_DICE
from rollseal.probability.chances import MAX_LEFT_OUT
from rollseal.probability.distributions import too_complex

MAX_RUNS = 50_000
"""The most runs that are tried for one step. Six d6 fit, and take about half a second."""

_NEGLIGIBLE = 10**18
"""A run is given up once it is only one in so many, since explosions need never end."""


class _GivenUp(BaseException):
    """A run is left out. This is no `Exception`, which the rules might catch."""


class _EveryRun(Dice):
    """Dice that count through all their faces like an odometer, one run after another."""

    __slots__ = ("_run", "out_of")

    def __init__(self) -> None:
        super().__init__(b"", MAX_DICE)
        self._run: list[tuple[int, int]] = []
        self.out_of = 1
        """How many equally likely runs the run so far is one of."""

    def _faces(self, number: int, sides: int) -> list[int]:
        if sides**number > MAX_RUNS:
            raise _GivenUp
        faces = []
        for index in range(len(self.drawn), len(self.drawn) + number):
            faces.append(self._run[index][1] if index < len(self._run) else 1)
            self.drawn.append((sides, faces[-1]))
        self.out_of *= sides**number
        if self.out_of > _NEGLIGIBLE:
            raise _GivenUp
        return faces

    def next_run(self) -> bool:
        """Go on to the next run, if there is one."""
        self._run, self.drawn, self.out_of = self.drawn, [], 1
        while self._run:
            sides, face = self._run.pop()
            if face < sides:
                self._run.append((sides, face + 1))
                return True
        return False


def every_outcome(
    kind: str, play: Callable[[Dice], OutcomeT]
) -> Iterator[tuple[OutcomeT | None, Fraction]]:
    """What `play` returns on each run, or None where it fails, with the run's chance.

    Raises `TooComplexError` if there are too many runs.
    """
    dice, left_out = _EveryRun(), Fraction(0)
    for _ in range(MAX_RUNS):
        try:
            outcome = play(dice)
        except _GivenUp:
            left_out += _one_in(dice.out_of)
            if left_out >= MAX_LEFT_OUT:
                break
        except FAULTS as error:
            log_failure(kind, "play some faces, which its odds count as void", error)
            yield None, _one_in(dice.out_of)
        else:
            yield outcome, _one_in(dice.out_of)
        if not dice.next_run():
            return
    raise too_complex("would take too long to work out exactly")


@lru_cache(maxsize=256)
def _one_in(runs: int) -> Fraction:
    return Fraction(1, runs)
