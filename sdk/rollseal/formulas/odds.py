"""The exact odds of a formula, built up from those of its terms."""

import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

from msgspec.structs import replace

from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.arithmetic import FUNCTIONS, Void, calculate, size
from rollseal.formulas.limits import MAX_DICE
from rollseal.formulas.results import Result, pool_results, sum_active
from rollseal.formulas.term_odds import term_odds
from rollseal.formulas.term_odds.enumerated import enumerate_rolls
from rollseal.formulas.term_odds.kept_or_capped import (
    Scenarios,
    can_total,
    scenarios_of,
    total_of_scenarios,
)
from rollseal.formulas.term_odds.sized import SizedTerm
from rollseal.formulas.tree import Node
from rollseal.probability.chances import MAX_LEFT_OUT, Odds
from rollseal.probability.distributions import Budget, Distribution, Total, too_complex


def formula_odds(root: Node) -> Odds:
    """The odds of a formula's tree. Raises `TooComplexError` if they can't be exact."""
    walk = _OddsWalk()
    odds = walk.budget.odds(walk.distribution(root))
    if odds.cut >= MAX_LEFT_OUT:
        raise too_complex("depend on explosions that go on too long")
    return odds


def _or_void(function: Callable[..., float], *arguments: object) -> Total:
    try:
        return function(*arguments)
    except Void:
        return None


def _without_bonus(modifier: m.TermModifier, bonus: float) -> m.TermModifier:
    """A modifier that does to a face what `modifier` does to that face plus `bonus`."""
    if not isinstance(modifier, m.Count | m.Deduct):
        return modifier
    tests = modifier.test.tests if isinstance(modifier.test, m.AnyOf) else (modifier.test,)
    lowered = [m.Test(test.sign, (test.target or 0) - bonus) for test in tests]
    return replace(modifier, test=m.any_of(lowered))


class _OddsWalk:
    """Works out the distribution of each node, within one budget and one roll's limit on dice."""

    def __init__(self) -> None:
        self.budget = Budget()
        self._most_dice = 0

    def distribution(self, node: Node) -> Distribution:
        match node:
            case tree.Number():
                return Distribution.uniform([node.value])
            case tree.Labelled():
                return self.distribution(node.operand)
            case tree.Negation():
                return self.distribution(node.operand).map(lambda total: -total)
            case tree.Operations():
                distribution = self.distribution(node.first)
                for operation in node.rest:
                    distribution = self._operate(
                        operation.operator, distribution, self.distribution(operation.operand)
                    )
                return distribution
            case tree.Call():
                function, arity = FUNCTIONS[node.name]
                parts = [self.distribution(argument) for argument in node.arguments]
                if arity is None:
                    return reduce(lambda a, b: self.budget.combine(a, b, function), parts)
                return self._every_case(parts, lambda totals: float(function(*totals)))
            case tree.Pool():
                return self._pool(node)
            case tree.PoolOfDice():
                return self._pool_of_dice(node)
            case tree.DiceTerm():
                return self._dice(node)

    def _operate(self, sign: str, left: Distribution, right: Distribution) -> Distribution:
        if sign in ("+", "-") and left.whole_range() and right.whole_range():
            return self.budget.combine(left, right.map(operator.neg) if sign == "-" else right)
        if sign == "**":
            self.budget.spend(len(left.ways) * len(right.ways) * 1_000)
        return self.budget.combine(left, right, partial(_or_void, calculate, sign))

    def _pool(self, node: tree.Pool) -> Distribution:
        parts, modifiers = [self.distribution(member) for member in node.members], node.modifiers

        def total(members: list[float]) -> float:
            return sum_active(pool_results(members, modifiers))

        if not any(map(m.compares_dice, modifiers)):
            self.budget.spend(sum(len(part.ways) for part in parts) * 25)
            worths = [part.map(lambda member: total([member])) for part in parts]
            added = reduce(self.budget.combine, worths, Distribution.uniform([0.0]))
            return added.map(lambda each: _or_void(sum_active, [Result(each, each)]))
        is_small = math.prod(len(part.ways) for part in parts) < 2_000
        if is_small or not (can_total(modifiers) and all(part.whole_range() for part in parts)):
            return self._every_case(parts, total)
        scenario = [(part, 1) for part in parts]
        return total_of_scenarios(self.budget, [(Fraction(1), scenario)], modifiers, top=0)

    def _pool_of_dice(self, node: tree.PoolOfDice) -> Distribution:
        bonus, has_several_terms = self.distribution(node.bonus), len(node.terms) > 1
        own_modifiers = [each for term in node.terms for each in term.modifiers]
        are_counted = any(isinstance(each, m.Count | m.Sets) for each in own_modifiers)
        compares_terms = has_several_terms and any(map(m.compares_dice, node.modifiers))
        if bonus.whole_range() and not (are_counted or compares_terms):
            # No die is compared with another term's, so each term can take the modifiers itself.
            parts = []
            for each, cases in bonus.ways.items():
                more = tuple(_without_bonus(modifier, each or 0) for modifier in node.modifiers)
                terms = (replace(term, modifiers=term.modifiers + more) for term in node.terms)
                parts.append((cases, reduce(self.budget.combine, map(self._dice, terms))))
            return self.budget.mix(parts, bonus.out_of)
        if has_several_terms and (distribution := self._mixed_dice(node)):
            return distribution
        distribution, most = enumerate_rolls(self.budget, node, node.terms)
        self._count_dice(most)
        return distribution

    def _mixed_dice(self, node: tree.PoolOfDice) -> Distribution | None:
        """The distribution of a pool of unlike dice, or None if it must be enumerated."""
        scenarios: Scenarios = [(Fraction(1), [])]
        for each in node.terms:
            if each.count.value is None or each.sides.value is None:
                return None
            term = SizedTerm(each, *size(each.count.value, each.sides.value))
            if term.count:
                own, left_to_do = scenarios_of(self.budget, term)
                if left_to_do:
                    return None
                self.budget.spend(len(scenarios) * len(own) * 1_000)
                scenarios = [(a * b, ours + theirs) for a, ours in scenarios for b, theirs in own]
                self._count_dice(term.most_dice())
        return total_of_scenarios(self.budget, scenarios, node.modifiers, top=0)

    def _count_dice(self, dice: int) -> None:
        # Terms are independent only as long as they can't use up the roll's dice between them.
        self._most_dice += dice
        if self._most_dice > MAX_DICE:
            raise too_complex(f"depend on the limit of {MAX_DICE:,} dice a roll")

    def _every_case(
        self, parts: list[Distribution], function: Callable[[list[float]], float]
    ) -> Distribution:
        self.budget.spend(min(math.prod(len(part.ways) for part in parts), 10**9) * 25 * len(parts))
        ways: dict[Total, int] = defaultdict(int)
        for case in itertools.product(*(part.ways.items() for part in parts)):
            totals = [total for total, _ in case if total is not None]
            total = _or_void(function, totals) if len(totals) == len(case) else None
            ways[total] += math.prod(cases for _, cases in case)
        return Distribution(ways, math.prod(part.out_of for part in parts))

    def _dice(self, node: tree.DiceTerm) -> Distribution:
        counts, sides = self.distribution(node.count), self.distribution(node.sides)
        self.budget.spend(len(counts.ways) * len(sides.ways) * 200)
        parts, most = [], 0
        for (count, a), (faces, b) in itertools.product(counts.ways.items(), sides.ways.items()):
            distribution, dice = self._sized(node, count, faces)
            parts.append((a * b, distribution))
            most = max(most, dice)
        self._count_dice(most)
        return self.budget.mix(parts, counts.out_of * sides.out_of)

    def _sized(self, node: tree.DiceTerm, count: Total, sides: Total) -> tuple[Distribution, int]:
        """A term's distribution for one count and sides, and the most dice that it draws."""
        void = Distribution.uniform([None]), 0
        if count is None or sides is None:
            return void
        try:
            number, faces = size(count, sides)
        except Void:
            return void
        distribution, most_dice = term_odds(self.budget, node, abs(number), faces)
        return distribution.map(lambda total: -total) if number < 0 else distribution, most_dice
