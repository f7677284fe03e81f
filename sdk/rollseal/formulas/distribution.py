"""The exact odds of a formula, built up from those of its terms."""

import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

from msgspec.structs import replace

from rollseal.chances import MAX_CUT, Odds
from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.arithmetic import FUNCTIONS, Void, calculate, size
from rollseal.formulas.limits import MAX_DICE
from rollseal.formulas.results import Result, add_up, pool_results
from rollseal.formulas.term_odds import term_odds
from rollseal.formulas.term_odds.enumerated import enumerate_rolls
from rollseal.formulas.term_odds.hands import Hands, can_total, hands_of, total_of_hands
from rollseal.formulas.term_odds.sized import SizedTerm
from rollseal.formulas.tree import Node
from rollseal.spreads import Budget, Spread, Total, too_complex


def formula_odds(root: Node) -> Odds:
    walk = _Walk()
    odds = walk.budget.odds(walk.spread(root))
    if odds.cut >= MAX_CUT:
        raise too_complex("depend on explosions that go on too long")
    return odds


def _or_void(function: Callable[..., float], *arguments: object) -> Total:
    try:
        return function(*arguments)
    except Void:
        return None


def _lowered(modifier: m.TermModifier, bonus: float) -> m.TermModifier:
    """What does to a face as `modifier` does to the face plus `bonus`."""
    if not isinstance(modifier, m.Count | m.Deduct):
        return modifier
    tests = modifier.test.tests if isinstance(modifier.test, m.AnyOf) else (modifier.test,)
    lowered = [m.Test(test.sign, (test.target or 0) - bonus) for test in tests]
    return replace(modifier, test=m.any_of(lowered))


class _Walk:
    def __init__(self) -> None:
        self.budget = Budget()
        self._most_dice = 0

    def spread(self, node: Node) -> Spread:
        match node:
            case tree.Number():
                return Spread.evenly([node.value])
            case tree.Labelled():
                return self.spread(node.operand)
            case tree.Negation():
                return self.spread(node.operand).map(lambda total: -total)
            case tree.Operations():
                spread = self.spread(node.first)
                for operation in node.rest:
                    spread = self._operate(
                        operation.operator, spread, self.spread(operation.operand)
                    )
                return spread
            case tree.Call():
                function, arity = FUNCTIONS[node.name]
                parts = [self.spread(argument) for argument in node.arguments]
                if arity is None:
                    return reduce(lambda a, b: self.budget.combine(a, b, function), parts)
                return self._every_case(parts, lambda totals: float(function(*totals)))
            case tree.Pool():
                return self._pool(node)
            case tree.Heap():
                return self._heap(node)
            case tree.DiceTerm():
                return self._dice(node)

    def _operate(self, sign: str, left: Spread, right: Spread) -> Spread:
        if sign in ("+", "-") and left.whole_range() and right.whole_range():
            return self.budget.combine(left, right.map(operator.neg) if sign == "-" else right)
        if sign == "**":
            self.budget.spend(len(left.ways) * len(right.ways) * 1_000)
        return self.budget.combine(left, right, partial(_or_void, calculate, sign))

    def _pool(self, node: tree.Pool) -> Spread:
        parts, modifiers = [self.spread(member) for member in node.members], node.modifiers

        def total(members: list[float]) -> float:
            return add_up(pool_results(members, modifiers))

        if not any(map(m.sorts, modifiers)):
            self.budget.spend(sum(len(part.ways) for part in parts) * 25)
            worths = [part.map(lambda member: total([member])) for part in parts]
            added = reduce(self.budget.combine, worths, Spread.evenly([0.0]))
            return added.map(lambda each: _or_void(add_up, [Result(each, each)]))
        is_small = math.prod(len(part.ways) for part in parts) < 2_000
        if is_small or not (can_total(modifiers) and all(part.whole_range() for part in parts)):
            return self._every_case(parts, total)
        hand = [(part, 1) for part in parts]
        return total_of_hands(self.budget, [(Fraction(1), hand)], modifiers, top=0)

    def _heap(self, node: tree.Heap) -> Spread:
        [_, *others], bonus = node.terms, self.spread(node.bonus)
        have_faces = not any(
            isinstance(e, m.Count | m.Sets) for t in node.terms for e in t.modifiers
        )
        if (
            have_faces
            and bonus.whole_range()
            and not (others and any(map(m.sorts, node.modifiers)))
        ):
            # No die is compared with another term's, so each term can take the modifiers itself.
            parts = []
            for each, cases in bonus.ways.items():
                more = tuple(_lowered(modifier, each or 0) for modifier in node.modifiers)
                terms = (replace(term, modifiers=term.modifiers + more) for term in node.terms)
                parts.append((cases, reduce(self.budget.combine, map(self._dice, terms))))
            return self.budget.mix(parts, bonus.out_of)
        if others and (spread := self._mixed_dice(node)):
            return spread
        spread, most = enumerate_rolls(self.budget, node, node.terms)
        self._allow(most)
        return spread

    def _mixed_dice(self, node: tree.Heap) -> Spread | None:
        hands: Hands = [(Fraction(1), [])]
        for each in node.terms:
            if each.count.value is None or each.sides.value is None:
                return None
            term = SizedTerm(each, *size(each.count.value, each.sides.value))
            if term.count:
                own, left_to_do = hands_of(self.budget, term)
                if left_to_do:
                    return None
                self.budget.spend(len(hands) * len(own) * 1_000)
                hands = [(a * b, ours + theirs) for a, ours in hands for b, theirs in own]
                self._allow(term.most_dice())
        return total_of_hands(self.budget, hands, node.modifiers, top=0)

    def _allow(self, dice: int) -> None:
        # Terms are independent only as long as they can't use up the roll's dice between them.
        self._most_dice += dice
        if self._most_dice > MAX_DICE:
            raise too_complex(f"depend on the limit of {MAX_DICE:,} dice a roll")

    def _every_case(self, parts: list[Spread], function: Callable[[list[float]], float]) -> Spread:
        self.budget.spend(min(math.prod(len(part.ways) for part in parts), 10**9) * 25 * len(parts))
        ways: dict[Total, int] = defaultdict(int)
        for case in itertools.product(*(part.ways.items() for part in parts)):
            totals = [total for total, _ in case if total is not None]
            total = _or_void(function, totals) if len(totals) == len(case) else None
            ways[total] += math.prod(cases for _, cases in case)
        return Spread(ways, math.prod(part.out_of for part in parts))

    def _dice(self, node: tree.DiceTerm) -> Spread:
        counts, sides = self.spread(node.count), self.spread(node.sides)
        self.budget.spend(len(counts.ways) * len(sides.ways) * 200)
        parts, most = [], 0
        for (count, a), (faces, b) in itertools.product(counts.ways.items(), sides.ways.items()):
            spread, dice = self._sized(node, count, faces)
            parts.append((a * b, spread))
            most = max(most, dice)
        self._allow(most)
        return self.budget.mix(parts, counts.out_of * sides.out_of)

    def _sized(self, node: tree.DiceTerm, count: Total, sides: Total) -> tuple[Spread, int]:
        void = Spread.evenly([None]), 0
        if count is None or sides is None:
            return void
        try:
            number, faces = size(count, sides)
        except Void:
            return void
        spread, most_dice = term_odds(self.budget, node, abs(number), faces)
        return spread.map(lambda total: -total) if number < 0 else spread, most_dice
