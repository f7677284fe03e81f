"""Roll dice through the evaluator in every possible way. This suits only a few of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, product

from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.arithmetic import Void
from rollseal.formulas.evaluator import Evaluator
from rollseal.formulas.term_odds.sized import NEGLIGIBLE_TERM
from rollseal.probability.distributions import Budget, Distribution, Total

_Run = tuple[tuple[int, ...], int, int]
"""Some faces, which come up in so many ways out of so many."""


def enumerate_rolls(
    budget: Budget, node: tree.Node, terms: Sequence[tree.DiceTerm]
) -> tuple[Distribution, int]:
    """A node's distribution, and the most dice that it draws.

    Ever longer runs of faces are tried, until all are done or the rest are negligible.
    """
    modifiers = [each for term in terms for each in term.modifiers]
    rerolls_and_explosions = [each for each in modifiers if isinstance(each, m.RerollOrExplode)]
    is_endless = any(each.repeats and each.cap is None for each in rerolls_and_explosions)
    # Only a cap on rerolls picks among dice by their place.
    in_order = any(each.replaces and each.cap is not None for each in rerolls_and_explosions)
    work = len(getattr(node, "text", "")) + 70 * len(terms)
    ways: dict[int, Counter[Total]] = defaultdict(Counter)
    runs: list[_Run] = [((), 1, 1)]
    longest = 0
    while runs:
        if is_endless and sum(cases / out_of for _, cases, out_of in runs) < NEGLIGIBLE_TERM:
            break
        unfinished = []
        for faces, cases, out_of in runs:
            budget.spend(work + 6 * len(faces) * (1 + len(modifiers)))
            longest = max(longest, len(faces))
            try:
                ways[out_of][Evaluator(_ScriptedDice(faces)).total(node)] += cases
            except Void:
                ways[out_of][None] += cases
            except _OutOfFacesError as lack:
                number, sides = lack.args
                unfinished += [
                    (faces + more, cases * orders, out_of * sides**number)
                    for more, orders in _throws(budget, number, sides, in_order)
                ]
        runs = unfinished
    return budget.mix(
        ((1, Distribution(each, out_of)) for out_of, each in ways.items()), 1
    ), longest


def _throws(
    budget: Budget, number: int, sides: int, in_order: bool
) -> Iterator[tuple[tuple[int, ...], int]]:
    """Each way that some dice can fall, with how many orders of them it stands for."""
    faces = range(1, sides + 1)
    if in_order or number == 1:
        budget.spend(min(sides**number, 10**9) * 10)
        yield from ((throw, 1) for throw in product(faces, repeat=number))
        return
    budget.spend(min(math.comb(sides + number - 1, number), 10**9) * (40 + number))
    for throw in combinations_with_replacement(faces, number):
        repeats = math.prod(map(math.factorial, Counter(throw).values()))
        yield throw, math.factorial(number) // repeats


class _OutOfFacesError(Exception):
    """More dice were drawn than a run has. Its arguments are their number and their sides."""


class _ScriptedDice:
    """Dice that show given faces, until those run out."""

    def __init__(self, faces: tuple[int, ...]) -> None:
        self._faces = faces
        self.drawn: list[tuple[int, int]] = []

    def draw_many(self, number: int, sides: int) -> list[int]:
        faces = list(self._faces[len(self.drawn) :][:number])
        if len(faces) < number:
            raise _OutOfFacesError(number, sides)
        self.drawn += [(sides, face) for face in faces]
        return faces
