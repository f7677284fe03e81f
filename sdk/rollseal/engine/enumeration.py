"""Exact odds for rules that bring none: play them on every possible run of faces."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from rollseal.dice.stream import Dice
from rollseal.engine.kinds import OutcomeT
from rollseal.engine.limits import MAX_DICE
from rollseal.probability.chances import MAX_LEFT_OUT, Odds, add_up, tally
from rollseal.probability.distributions import MAX_TOTALS, too_complex

MAX_RUNS = 50_000
"""The most runs that are tried. Six d6 fit, and take about half a second."""

_NEGLIGIBLE = 10**18
"""A run is given up once it is only one in so many, since explosions need never end."""


class Result(NamedTuple):
    """What odds count of an outcome."""

    total: int | float | None
    success: bool | None
    band: str | None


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


def enumerated_odds(play: Callable[[Dice], OutcomeT], read: Callable[[OutcomeT], Result]) -> Odds:
    """The odds of what `play` returns. Raises `TooComplexError` if there are too many runs."""
    dice, left_out, void = _EveryRun(), Fraction(0), Fraction(0)
    runs: Counter[tuple[Result, int]] = Counter()
    for _ in range(MAX_RUNS):
        try:
            outcome = play(dice)
        except _GivenUp:
            left_out += Fraction(1, dice.out_of)
        except Exception:
            void += Fraction(1, dice.out_of)
        else:  # A fault in reading an outcome doesn't make its roll void.
            runs[read(outcome), dice.out_of] += 1
        if left_out >= MAX_LEFT_OUT:
            break
        if not dice.next_run():
            return _odds(runs, void, left_out)
    raise too_complex("would take too long to work out exactly")


def _odds(runs: Counter[tuple[Result, int]], void: Fraction, left_out: Fraction) -> Odds:
    chances = [(result, Fraction(times, out_of)) for (result, out_of), times in runs.items()]
    totals = tally(sorted((each.total, p) for each, p in chances if each.total is not None))
    if len(totals) > MAX_TOTALS:
        raise too_complex(f"have more than {MAX_TOTALS:,} different totals")
    judged = any(each.success is not None for each, _ in chances)
    success = add_up(p for each, p in chances if each.success) if judged else None
    bands = tally((each.band, p) for each, p in chances if each.band is not None)
    return Odds(totals=totals, void=void, cut=left_out, success=success, bands=bands)
