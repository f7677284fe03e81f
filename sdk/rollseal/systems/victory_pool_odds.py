"""What the dice of a victory-pool come to, worked out exactly.

`condensed` is for play by a policy. `highest` and `summed` are for automatic play. Rerolling the
lowest of `size` dice again and again leaves the best `size - 1` of all the dice but the last, and
that last one. Both start from there, which spares them walking every pool.
"""

from collections import Counter
from functools import cache
from math import comb

from rollseal.probability.distributions import Budget, Distribution, Total

Pool = tuple[tuple[int, ...], ...]
"""For each die, its face and then the faces that its explosions added."""


def condensed(pool: Pool, rerolls: int | None, *, is_sum: bool) -> Pool:
    """A pool that stands in for all that have the same total now, and after any further play.

    Dice that can't change again are merged into one, whose last face is 0 so that it offers no
    choice. With `rerolls` None, each die that shows 20 keeps its place. Otherwise the order is
    lost, and it is always the lowest die that is taken to be rerolled.
    """
    live = [faces for faces in pool if faces[-1] == 20]
    sums = [sum(faces) for faces in pool if faces[-1] != 20]
    lowest = sorted(faces for faces in pool if len(faces) == 1 and faces[0] < 20)[: rerolls or 0]
    if is_sum:
        worth = sum(sums) - sum(face for (face,) in lowest)
    else:  # Only the best die counts, and that is not the one to be rerolled.
        worth, lowest = max(sums, default=0), [(1,)] * len(lowest)
        worth = 0 if any(sum(faces) >= worth for faces in live) else worth
    if rerolls is not None:
        return (*lowest, *sorted(live), (worth, 0))
    placed = [faces if faces[-1] == 20 else (0, 0) for faces in pool]
    if sums:
        placed[placed.index((0, 0))] = (worth, 0)
    return tuple(placed)


def first_pools(size: int, rerolls: int | None, *, is_sum: bool) -> Counter[Pool]:
    """How many runs of `size` faces give each condensed pool."""
    budget, pools = Budget(), Counter[Pool]([()])
    for _ in range(size):
        budget.spend(len(pools) * 20 * 50)
        fewer, pools = pools, Counter()
        for pool, ways in fewer.items():
            for face in range(1, 21):
                pools[condensed((*pool, (face,)), rerolls, is_sum=is_sum)] += ways
    return pools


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
