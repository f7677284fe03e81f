"""Exact probabilities, as callers see them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TypeVar

from msgspec import Struct

K = TypeVar("K")

MAX_LEFT_OUT = Fraction(1, 10**12)
"""Odds are refused if they would leave out this much of the chance."""


class Odds(Struct, frozen=True, kw_only=True):
    """The exact chances of a check. `totals`, `void` and `cut` add up to 1."""

    totals: Mapping[int | float, Fraction]
    """The chance of each total, from the lowest up."""
    void: Fraction = Fraction(0)
    """The chance that a formula or a game system fails on its dice."""
    cut: Fraction = Fraction(0)
    """The chance left out where endless explosions were cut short. Always below 1e-12."""
    success: Fraction | None = None
    """The chance of a success, for a game system that has those."""
    bands: Mapping[str, Fraction] = {}
    """The chance of each result that a game system names, in the order of its `bands`."""
    victory_points: Mapping[int, Fraction] = {}

    @property
    def mean(self) -> Fraction | None:
        """The average total of the rolls that have one; None if every roll is void."""
        if not self.totals:
            return None
        weighted = (Fraction(total) * chance for total, chance in self.totals.items())
        return add_up(weighted) / add_up(self.totals.values())

    def at_least(self, total: float) -> Fraction:
        return add_up(chance for each, chance in self.totals.items() if each >= total)


def add_up(chances: Iterable[Fraction]) -> Fraction:
    """Like `sum`, but reduces the fraction once, not at every step."""
    parts = list(chances)
    common = math.lcm(*{part.denominator for part in parts})
    return Fraction(sum(part.numerator * (common // part.denominator) for part in parts), common)


def tally(chances: Iterable[tuple[K, Fraction]]) -> Mapping[K, Fraction]:
    """Add up the chances that share a key, leaving out what can't happen."""
    groups: dict[K, list[Fraction]] = defaultdict(list)
    for key, chance in chances:
        if chance:
            groups[key].append(chance)
    return {key: add_up(group) for key, group in groups.items()}
