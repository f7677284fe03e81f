"""What the dice of a victory-pool come to, worked out exactly.

`highest` and `summed` are for automatic play. Rerolling the lowest of `size` dice again and again
leaves the best `size - 1` of all the dice but the last, and that last one. Both start from there,
which spares them walking every pool.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations
from math import comb

from rollseal.probability.distributions import Budget, Distribution, Total


def before_explosions(
    size: int, *, is_sum: bool
) -> Iterator[tuple[tuple[tuple[int, ...], ...], Fraction]]:
    """A pool for each placing of the 20s and each worth of the other dice, with its chance.

    The first of the others holds all their worth, and ends in a 0 so as never to pass for a 20.
    """
    for others in range(size, -1, -1):
        worths: dict[Total, int] = {0: 19**others}  # Beside a 20, none of them is the best die.
        if is_sum:
            worths = dict(Budget().repeat(Distribution.uniform(range(1, 20)), others).ways)
        elif others == size:
            worths = {best: best**size - (best - 1) ** size for best in range(1, 20)}
        for places in combinations(range(size), others):
            for worth, ways in worths.items():
                pool: list[tuple[int, ...]] = [
                    (0,) if at in places else (20,) for at in range(size)
                ]
                if places:
                    pool[places[0]] = (int(worth or 0), 0)
                yield tuple(pool), Fraction(ways, 20**size)


def highest(size: int, rerolls: int, wyrd: int) -> Distribution:
    """The best die's sum. Only the 20s matter, unless there are none."""
    draws = size + rerolls
    twenties = [comb(draws, number) * 19 ** (draws - number) for number in range(draws + 1)]
    pools = [*twenties[:size], sum(twenties[size:])]
    ways: dict[Total, int] = {}
    below = 0
    for total in range(1, 20 * (wyrd + 1) + 1):
        at_most = min(total, 19) ** draws * 20**wyrd
        if total >= 20:
            staying = _staying_within(total, size, wyrd)
            at_most += sum(pools[number] * staying[number] for number in range(1, size + 1))
        ways[total], below = at_most - below, at_most
    return Distribution(ways, 20 ** (draws + wyrd))


def _staying_within(total: int, size: int, wyrd: int) -> list[int]:
    """For each number of 20s: how many runs of `wyrd` further faces leave no die above `total`."""
    # A die that takes n explosions shows n 20s, and then one of so many lower faces.
    endings = [min(total - 20 * length, 19) for length in range(1, total // 20 + 1)]
    by_wyrd = [20**left for left in range(wyrd + 1)]
    staying = [by_wyrd[wyrd]]
    for _ in range(size):
        by_wyrd = [
            (1 if 20 * (left + 1) <= total else 0)  # Nothing but 20s until the Wyrd runs out.
            + sum(faces * by_wyrd[left - used] for used, faces in enumerate(endings[:left], 1))
            for left in range(wyrd + 1)
        ]
        staying.append(by_wyrd[wyrd])
    return staying


def summed(size: int, rerolls: int, wyrd: int) -> Distribution:
    """The sum of all dice. Faces of 11 or more stand; each lower one may be rerolled."""
    budget = Budget()
    low, middling = Distribution.uniform(range(1, 11)), Distribution.uniform(range(11, 20))
    ordinary = Distribution.uniform(range(1, 20))

    @cache
    def explosions(twenties: int, left: int) -> Distribution:
        if not twenties or not left:
            return Distribution.uniform([0])
        ends = budget.combine(ordinary, explosions(twenties - 1, left - 1))
        goes_on = explosions(twenties, left - 1).map(lambda total: total + 20)
        return budget.mix([(19, ends), (1, goes_on)], 20)

    @cache
    def high(number: int, twenties: int = 0) -> Distribution:
        """The sum of `number` dice that stand, and of `twenties` more that are known to be 20."""
        if not number:
            return explosions(twenties, wyrd).map(lambda total: total + 20 * twenties)
        lesser = budget.combine(middling, high(number - 1, twenties))
        return budget.mix([(9, lesser), (1, high(number - 1, twenties + 1))], 10)

    draws = size + rerolls - 1
    parts = [(sum(comb(draws, standing) for standing in range(size, draws + 1)), high(size))]
    for standing in range(size):
        lows = draws - standing
        best_lows = budget.keep([(low, lows)], range(lows - (size - 1 - standing), lows))
        with_last = [(1, budget.combine(low, high(standing))), (1, high(standing + 1))]
        parts.append((comb(draws, standing), budget.combine(best_lows, budget.mix(with_last, 2))))
    return budget.mix(parts, 2**draws)
