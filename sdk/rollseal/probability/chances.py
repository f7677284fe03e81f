"""Exact probabilities, as callers see them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import accumulate
from typing import Any, TypeVar

from msgspec import Struct

from rollseal.errors import InputError
from rollseal.wording.text import percent

K = TypeVar("K")

MAX_LEFT_OUT = Fraction(1, 10**12)
"""Odds are refused if they would leave out this much of the chance."""


class Odds(Struct, frozen=True, kw_only=True):
    """The exact chances of a check. `totals`, `void` and `cut` add up to 1.

    `mean`, `stdev`, `quantile` and `weights` are of the rolls that have a total.
    """

    totals: Mapping[Any, Fraction]
    """The chance of each total, or of each value of the field `of`. Numbers go from low to high."""
    void: Fraction = Fraction(0)
    """The chance that a formula or a game system fails on its dice."""
    cut: Fraction = Fraction(0)
    """The chance left out where endless explosions were cut short. Always below 1e-12."""
    success: Fraction | None = None
    """The chance of a success, for a game system that has those."""
    bands: Mapping[str, Fraction] = {}
    """The chance of each result that a game system names, in the order of its `bands`."""
    charts: Mapping[str, Mapping[int, Fraction]] = {}
    """The chance of each value of the fields that a game system lists as `charted`, by name."""
    of: str = "total"
    """What `totals` are the chances of."""

    @property
    def victory_points(self) -> Mapping[int, Fraction]:
        """Short for that one of the `charts`, and empty if there is none."""
        return self.charts.get("victory_points", {})

    @property
    def mean(self) -> Fraction | None:
        """The average total; None if every roll is void, or the totals are not numbers."""
        return self._moment(1)

    @property
    def stdev(self) -> float | None:
        """The spread of the totals, as their standard deviation; None where `mean` is."""
        mean, of_squares = self._moment(1), self._moment(2)
        return None if mean is None or of_squares is None else math.sqrt(of_squares - mean**2)

    def at_least(self, total: float) -> Fraction:
        return add_up(self.totals[each] for each in self._numbers() if each >= total)

    def at_most(self, total: float) -> Fraction:
        return add_up(self.totals[each] for each in self._numbers() if each <= total)

    def quantile(self, share: float | Fraction) -> int | float | None:
        """The lowest total that this share of rolls stay at or under: 0.5 gives the median."""
        if not 0 <= share <= 1:
            raise InputError(f"share is {share}, but must be from 0 to 1.")
        totals, weights = self._numbers(), self.weights()
        # By way of its text, since the double 0.1 is a little more than a tenth.
        enough = Fraction(str(share)) * sum(weights.values())
        so_far = zip(totals, accumulate(weights[total] for total in totals), strict=True)
        return next((total for total, weight in so_far if weight >= enough), None)

    def floats(self) -> dict[Any, float]:
        """`totals` with each chance as a float, as pandas and matplotlib take them."""
        return {total: float(chance) for total, chance in self.totals.items()}

    def weights(self) -> dict[Any, int]:
        """`totals` as the smallest whole numbers in proportion, as `icepool.Die` takes them."""
        numerators, _ = _over_one_denominator(self.totals.values())
        divisor = math.gcd(*numerators) or 1
        return dict(zip(self.totals, (each // divisor for each in numerators), strict=True))

    def __repr__(self) -> str:
        from rollseal.probability.tables import summary  # Only notebooks and prompts need it.

        return f"<Odds of {summary(self)}>"

    def _repr_html_(self) -> str:
        from rollseal.probability.tables import as_html

        return as_html(self)

    def _numbers(self) -> list[int | float]:
        if not are_numbers(self.totals):
            raise InputError(f"The values of {self.of} are not all numbers. Look in totals.")
        return sorted(self.totals)

    def _moment(self, power: int) -> Fraction | None:
        if not (self.totals and are_numbers(self.totals)):
            return None
        weights, _ = _over_one_denominator(self.totals.values())
        exact = (total if isinstance(total, int) else Fraction(total) for total in self.totals)
        weighted = (total**power * weight for total, weight in zip(exact, weights, strict=True))
        return Fraction(sum(weighted), sum(weights))


class Contest(Struct, frozen=True, kw_only=True):
    """How one check fares against another, by their scores. The five chances add up to 1."""

    win: Fraction
    tie: Fraction
    lose: Fraction
    void: Fraction
    """The chance that either roll is void, or has no score."""
    cut: Fraction
    """The chance left out where endless explosions were cut short."""

    def __repr__(self) -> str:
        chances = {"win": self.win, "tie": self.tie, "lose": self.lose}
        if self.void:
            chances["void"] = self.void
        return f"<Contest: {', '.join(f'{name} {percent(p)}' for name, p in chances.items())}>"


def are_numbers(values: Iterable[object]) -> bool:
    return all(isinstance(value, int | float) for value in values)


def add_up(chances: Iterable[Fraction]) -> Fraction:
    """Like `sum`, but reduces the fraction once, not at every step."""
    parts = list(chances)
    if len(parts) == 1:
        return parts[0]
    numerators, denominator = _over_one_denominator(parts)
    return Fraction(sum(numerators), denominator)


def tally(chances: Iterable[tuple[K, Fraction]]) -> dict[K, Fraction]:
    """Add up the chances that share a key, leaving out what can't happen."""
    groups: dict[K, list[Fraction]] = defaultdict(list)
    for key, chance in chances:
        if chance:
            groups[key].append(chance)
    return {key: add_up(group) for key, group in groups.items()}


def _over_one_denominator(chances: Iterable[Fraction]) -> tuple[list[int], int]:
    ratios = [chance.as_integer_ratio() for chance in chances]
    common = math.lcm(*{denominator for _, denominator in ratios})
    return [numerator * (common // denominator) for numerator, denominator in ratios], common
