"""Distributions of totals, and exact arithmetic on them, with a bound on its cost."""

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction

from msgspec import Struct

from rollseal.errors import TooComplexError
from rollseal.probability.chances import Odds, tally
from rollseal.values import int_if_whole

Total = float | None
"""A roll's total, or None if it is void."""

MAX_TOTALS = 10_000
"""The most totals that odds may have, which keeps them well inside one frame of the protocol."""

_MAX_WORK = 8_000_000
"""About a second's work, counted in multiplications of small integers or their like."""

_SMALL = 10**12


class Distribution(Struct, frozen=True):
    """How many of `out_of` equally likely cases give each total.

    The cases fall short of `out_of` where endless explosions were left out.
    """

    ways: Mapping[Total, int]
    out_of: int

    @classmethod
    def uniform(cls, totals: Sequence[Total]) -> "Distribution":
        return cls(dict.fromkeys(totals, 1), len(totals))

    def map(self, function: Callable[[float], Total]) -> "Distribution":
        ways: dict[Total, int] = defaultdict(int)
        for total, cases in self.ways.items():
            ways[None if total is None else function(total)] += cases
        return Distribution(ways, self.out_of)

    def where(self, test: Callable[[float], bool]) -> "tuple[Fraction, Distribution]":
        """The chance that a total passes a test, and the distribution of those that do."""
        ways = {t: cases for t, cases in self.ways.items() if t is not None and test(t)}
        passing = sum(ways.values())
        divisor = math.gcd(*ways.values()) or 1
        reduced: dict[Total, int] = {total: cases // divisor for total, cases in ways.items()}
        return Fraction(passing, self.out_of), Distribution(reduced, passing // divisor)

    def whole_range(self) -> range | None:
        """From the lowest total to the highest, if all are whole and far from overflowing."""
        totals = [t for t in self.ways if t is not None and t % 1 == 0 and abs(t) < _SMALL]
        if not totals or len(totals) < len(self.ways):
            return None
        return range(int(min(totals)), int(max(totals)) + 1)

    def odds(self) -> Odds:
        totals = sorted((total, cases) for total, cases in self.ways.items() if total is not None)
        return Odds(
            totals=tally((int_if_whole(t), Fraction(cases, self.out_of)) for t, cases in totals),
            void=Fraction(self.ways.get(None, 0), self.out_of),
            cut=1 - Fraction(sum(self.ways.values()), self.out_of),
        )


class Budget:
    """Does the costly operations on distributions, and refuses one that would take too long.

    It counts work and not time, so a check is answered or refused alike on every machine.
    """

    def __init__(self) -> None:
        self._left: float = _MAX_WORK

    def spend(self, work: float) -> None:
        self._left -= work
        if self._left < 0:
            raise too_complex("would take too long to work out exactly")

    def combine(
        self,
        left: Distribution,
        right: Distribution,
        operation: Callable[[float, float], Total] = operator.add,
    ) -> Distribution:
        """The distribution of `operation` on two independent totals."""
        bits = left.out_of.bit_length() * right.out_of.bit_length()
        each = (1.2 if operation is operator.add else 5) + bits / 60_000
        work = len(left.ways) * len(right.ways) * each + 30
        is_large_sum = operation is operator.add and work > 2_000
        if is_large_sum and (quick := self._add_by_multiplying(left, right, work)):
            return self._bounded(quick)
        self.spend(work)
        ways: dict[Total, int] = defaultdict(int)
        for a, cases in left.ways.items():
            for b, more in right.ways.items():
                ways[None if a is None or b is None else operation(a, b)] += cases * more
        return self._bounded(Distribution(ways, left.out_of * right.out_of))

    def _add_by_multiplying(
        self, left: Distribution, right: Distribution, otherwise: float
    ) -> Distribution | None:
        """Add by one long multiplication, if that is less work than `otherwise`.

        This is Kronecker substitution: each side is written as a number with a wide digit for each
        total, and the digits of their product are the ways to each sum.
        """
        ours, theirs, out_of = left.whole_range(), right.whole_range(), left.out_of * right.out_of
        if not (ours and theirs):
            return None
        width = out_of.bit_length() // 8 + 1
        shorter, longer = sorted(len(each) * width for each in (ours, theirs))
        work = longer * shorter**0.585 / 60 + (len(ours) + len(theirs)) * 10
        if work > otherwise:
            return None
        self.spend(work)
        sums = range(ours[0] + theirs[0], ours[-1] + theirs[-1] + 1)
        product = _packed(left, ours, width) * _packed(right, theirs, width)
        data = product.to_bytes(len(sums) * width, "little")
        digits = (
            int.from_bytes(data[at : at + width], "little") for at in range(0, len(data), width)
        )
        return Distribution(
            {t: cases for t, cases in zip(sums, digits, strict=True) if cases}, out_of
        )

    def repeat(self, distribution: Distribution, times: int) -> Distribution:
        """The distribution of the sum of `times` independent totals."""
        if times <= 1:
            return distribution if times else Distribution.uniform([0])
        half = self.repeat(distribution, times // 2)
        doubled = self.combine(half, half)
        return _trimmed(self.combine(doubled, distribution) if times % 2 else doubled)

    def mix(self, parts: Iterable[tuple[int, Distribution]], out_of: int) -> Distribution:
        """The mixture of some distributions, each of which applies in so many of `out_of` cases."""
        weighted = [(share, part) for share, part in parts if share]
        common = math.lcm(*{part.out_of for _, part in weighted})
        size = sum(len(part.ways) + 3 for _, part in weighted)
        self.spend(size * (2 + common.bit_length() / 100))
        ways: dict[Total, int] = defaultdict(int)
        for share, part in weighted:
            scale = share * (common // part.out_of)
            for total, cases in part.ways.items():
                ways[total] += cases * scale
        return self._bounded(Distribution(ways, common * out_of))

    def mix_by_chance(self, parts: Sequence[tuple[Fraction, Distribution]]) -> Distribution:
        """The mixture of some distributions, each of which applies with its own chance."""
        out_of = math.lcm(*(chance.denominator for chance, _ in parts))
        return self.mix(((int(chance * out_of), part) for chance, part in parts), out_of)

    def keep(
        self,
        dice: Iterable[tuple[Distribution, int]],
        kept: range,
        value: Callable[[int], int] = int,
    ) -> Distribution:
        """Roll so many of each die, sort the faces, and add the values of those at `kept`."""
        import icepool  # Slow to import, and rolling never needs it.

        pool: Counter[icepool.Die] = Counter()
        out_of = 1
        for die, number in dice:
            if number:
                pool[icepool.Die({int(face or 0): n for face, n in die.ways.items()})] += number
                out_of *= die.out_of**number
        shown = {face for die in pool for face in die}
        size, faces = pool.total(), len(shown)
        if not kept:
            return Distribution.uniform([0])
        if len(pool) == len(kept) == 1 and kept[0] in (0, size - 1):
            self.spend(faces * (50 + size**2 / 50))
            (die,) = pool
            best = die.lowest(size) if kept[0] == 0 else die.highest(size)
            return Distribution(dict(best.items()), out_of).map(lambda face: value(int(face)))
        # icepool works inwards from the nearer end, and recurses once for each face.
        depth = min(kept.stop, size - kept.start)
        work = size * faces * (faces * (depth**2 / 3 + 3) + size * (1 + depth / 8)) * len(pool)
        # Where unlike dice share a face, it tries every way to deal that face among them.
        deals = max(math.prod(n + 1 for die, n in pool.items() if face in die) for face in shown)
        work *= max(deals / (size + 1) / len(pool), 1) ** 1.6
        self.spend(work if faces <= 200 else math.inf)
        total = icepool.Pool(pool)[kept.start : kept.stop].sum(value)
        return Distribution(dict(total.items()), out_of)

    def odds(self, distribution: Distribution) -> Odds:
        self._bounded(distribution)
        # Reducing each fraction costs the square of its length.
        self.spend(len(distribution.ways) * (100 + distribution.out_of.bit_length() ** 2 / 4_000))
        return distribution.odds()

    def _bounded(self, distribution: Distribution) -> Distribution:
        if len(distribution.ways) > MAX_TOTALS:
            raise too_complex(f"have more than {MAX_TOTALS:,} different totals")
        return distribution


def too_complex(reason: str) -> TooComplexError:
    return TooComplexError(f"The odds of this check {reason}. Try fewer dice or fewer sides.")


def _packed(distribution: Distribution, totals: range, width: int) -> int:
    digits = (distribution.ways.get(total, 0).to_bytes(width, "little") for total in totals)
    return int.from_bytes(b"".join(digits), "little")


def _trimmed(distribution: Distribution) -> Distribution:
    """Without its highest totals, up to a chance of 1e-16 in all, if it already leaves some out."""
    if sum(distribution.ways.values()) == distribution.out_of:
        return distribution
    ways, spare = dict(distribution.ways), distribution.out_of // 10**16
    for total in sorted((each for each in ways if each is not None), reverse=True):
        spare -= ways[total]
        if spare < 0:
            break
        del ways[total]
    return Distribution(ways, distribution.out_of)
