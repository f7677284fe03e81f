"""The exact odds of one dice term whose count and sides are known.

There are three ways, and the first that fits is taken. Where dice never affect each other, one
die's distribution is added to itself (`independent`). Where they are capped, or sorted to keep
some, the term is split by how many dice it ends up with (`kept_or_capped`). Anything else is rolled
in every possible way (`enumerated`).
"""

from msgspec.structs import replace

from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.term_odds.enumerated import enumerate_rolls
from rollseal.formulas.term_odds.independent import OneDie, never_ends
from rollseal.formulas.term_odds.kept_or_capped import can_total, scenarios_of, total_of_scenarios
from rollseal.formulas.term_odds.sized import SizedTerm
from rollseal.probability.distributions import Budget, Distribution
from rollseal.values import MAX_INTEGER


def term_odds(
    budget: Budget, node: tree.DiceTerm, count: int, sides: int
) -> tuple[Distribution, int]:
    """A term's distribution, and the most dice that it draws, short of negligible runs of luck."""
    term = SizedTerm(node, count, sides)
    if count:
        budget.spend(sides * 20 * (1 + len(node.modifiers)))
        first = node.modifiers[0] if node.modifiers else None
        if isinstance(first, m.RerollOrExplode) and never_ends(budget, term, first):
            return Distribution.uniform([None]), 0
    distribution = _without_enumerating(budget, term) if count else None
    if distribution is None:
        return enumerate_rolls(budget, replace(node, size=(count, sides)), [node])
    margin = sum(each.target for each in node.modifiers if isinstance(each, m.Margin))
    less_margin = distribution.map(
        lambda t: float(t - margin) if abs(t - margin) <= MAX_INTEGER else None
    )
    return less_margin, term.most_dice()


def _without_enumerating(budget: Budget, term: SizedTerm) -> Distribution | None:
    """The term's distribution before any margin, or None if it must be enumerated."""
    if any(never_ends(budget, term, each) for each in term.rerolls_and_explosions):
        return None
    is_capped = any(each.cap is not None for each in term.rerolls_and_explosions)
    if not is_capped and not any(map(m.compares_dice, term.modifiers)):
        return budget.repeat(OneDie(budget, term).distribution(), term.count)
    scenarios, left_to_do = scenarios_of(budget, term)
    if not can_total(left_to_do):
        return None
    return total_of_scenarios(budget, scenarios, left_to_do, term.top)
