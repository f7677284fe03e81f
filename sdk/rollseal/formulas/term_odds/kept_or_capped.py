"""The odds of dice that are capped, or sorted to keep some.

A scenario is so many of each of a few dice, which are independent. A term that explodes has one for
each number of matches: that many dice which match, and others which don't.
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import dropwhile
from typing import NamedTuple

from rollseal.formulas import modifiers as m
from rollseal.formulas.results import Result
from rollseal.formulas.term_odds.independent import OneDie, as_it_joins, never_ends, new_die, split
from rollseal.formulas.term_odds.sized import NEGLIGIBLE_TERM, SizedTerm, apply
from rollseal.probability.distributions import Budget, Distribution

Scenario = list[tuple[Distribution, int]]
Scenarios = list[tuple[Fraction, Scenario]]
"""Every scenario of a term, each with its chance."""

_Modifiers = Sequence[m.TermModifier]


def scenarios_of(budget: Budget, term: SizedTerm) -> tuple[Scenarios, _Modifiers]:
    """A term's scenarios after as many modifiers as those can express, and the other modifiers."""
    settling: list[m.TermModifier] = []
    rest = list(term.modifiers)
    while rest and _leaves_one_die(budget, term, rest[0]):
        settling.append(rest.pop(0))
    first = OneDie(budget, term.with_only(settling)).distribution()
    # Dice that come after a count are counted too, so it may as well come after them.
    later = list(dropwhile(lambda each: isinstance(each, m.Count), rest))
    match later:
        case [m.RerollOrExplode(ranks=None) as each, *after] if not never_ends(budget, term, each):
            counts = rest[: -len(later)]
            return _after_reroll_or_explosion(budget, term, first, each), counts + after
    return [(Fraction(1), [(first, term.count)])], rest


def can_total(modifiers: _Modifiers) -> bool:
    """Whether sorting a scenario's dice is enough to tell which of them count."""
    is_filtered = False
    for modifier in modifiers:
        if isinstance(modifier, m.KeepOrDrop):
            if is_filtered:
                return False
        elif isinstance(modifier, m.RerollOrExplode) or m.compares_dice(modifier):
            return False
        elif isinstance(modifier, m.Filter):
            is_filtered = True
    return True


def total_of_scenarios(
    budget: Budget, scenarios: Scenarios, modifiers: _Modifiers, top: int
) -> Distribution:
    """The distribution of the total, once modifiers that `can_total` have been applied."""

    @cache
    def value(face: float) -> int:
        die = Result(face, face)
        for modifier in modifiers:
            apply(die, modifier, top)
        return int(die.value) if die.active else 0

    def total(scenario: Scenario) -> Distribution:
        size = sum(number for _, number in scenario)
        if len(kept := _positions(modifiers, size)) == size:
            sums = (budget.repeat(die.map(value), number) for die, number in scenario)
            return reduce(budget.combine, sums, Distribution.uniform([0]))
        budget.spend(5_000)
        return budget.keep(scenario, kept, value)

    return budget.mix_by_chance([(chance, total(scenario)) for chance, scenario in scenarios])


def _leaves_one_die(budget: Budget, term: SizedTerm, modifier: m.TermModifier) -> bool:
    """Whether a modifier only changes the face that each die ends on, whatever the others show."""
    if not isinstance(modifier, m.RerollOrExplode):
        return isinstance(modifier, m.ClampFace)
    if modifier.cap is not None or modifier.ranks or never_ends(budget, term, modifier):
        return False
    return modifier.replaces or modifier.joins == "compounding"


def _positions(modifiers: _Modifiers, size: int) -> range:
    """Which of `size` sorted dice are kept."""
    kept = range(size)
    for modifier in modifiers:
        if isinstance(modifier, m.KeepOrDrop):
            number, highest = modifier.discards(len(kept))
            kept = kept[: len(kept) - number] if highest else kept[number:]
    return kept


class _Tally(NamedTuple):
    """How many of a term's first dice have matched, and have not; and the same for the new ones."""

    first_hits: int = 0
    first_misses: int = 0
    new_hits: int = 0
    new_misses: int = 0

    def with_one_more(self, field: int) -> "_Tally":
        counts = list(self)
        counts[field] += 1
        return _Tally(*counts)


_FIRST, _NEW = (0, 1), (2, 3)
"""The fields of a `_Tally` that count the first dice, and the new ones."""


def _after_reroll_or_explosion(
    budget: Budget, term: SizedTerm, first: Distribution, modifier: m.RerollOrExplode
) -> Scenarios:
    """The scenarios after a reroll or an explosion, which is followed down the dice one by one."""
    count, new = term.count, new_die(budget, term, modifier)
    first_shares, new_shares = split(first, modifier, term.top), split(new, modifier, term.top)
    chances = [chance for chance, _ in (*first_shares, *new_shares)]
    dice = [die for _, die in first_shares] + [as_it_joins(die, modifier) for _, die in new_shares]
    # Telling the new dice from the first multiplies the scenarios, so it is done only if need be.
    are_alike = first_shares == new_shares and modifier.joins == "plainly"
    scenarios: Scenarios = []
    tallies, seen = {_Tally(): Fraction(1)}, 0
    while tallies and (modifier.cap is not None or sum(tallies.values()) >= NEGLIGIBLE_TERM):
        budget.spend(len(tallies) * (150 + seen))
        following: dict[_Tally, Fraction] = defaultdict(Fraction)
        for tally, chance in tallies.items():
            hits = tally.first_hits + tally.new_hits
            to_test = count + hits if modifier.repeats else count
            if hits == modifier.cap or seen == to_test:
                unseen = [(first, max(count - seen, 0)), (new, count + hits - max(seen, count))]
                tested = list(zip(dice, tally, strict=True))
                misses = tested[1::2]
                scenario = (misses if modifier.replaces else tested) + unseen
                scenarios.append((chance, [(die, number) for die, number in scenario if number]))
                continue
            for field in _FIRST if seen < count or are_alike else _NEW:
                if chances[field]:
                    following[tally.with_one_more(field)] += chance * chances[field]
        tallies, seen = following, seen + 1
    return scenarios
