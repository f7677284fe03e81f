"""A dice term with its count and sides fixed, and the facts that follow from them."""

import math
from collections.abc import Iterable

from msgspec.structs import replace

from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.results import Result, apply_filter, revalue
from rollseal.probability.distributions import MAX_TOTALS, too_complex

_NEGLIGIBLE_CHAIN = 1e-15
"""The chance at which one die's chain of explosions is followed no further."""
NEGLIGIBLE_TERM = 1e-13
"""The chance at which a term's explosions, taken together, are followed no further."""


class SizedTerm:
    def __init__(self, node: tree.DiceTerm, count: int, sides: int) -> None:
        if sides > MAX_TOTALS and count:
            raise too_complex(f"involve a die of more than {MAX_TOTALS:,} sides")
        self._node, self.count, self.modifiers = node, count, node.modifiers
        self.faces = tree.faces_of(node.style, sides)
        self.top = m.top_of(self.faces)
        self.rerolls_and_explosions = [
            each for each in node.modifiers if isinstance(each, m.RerollOrExplode)
        ]

    def with_only(self, modifiers: Iterable[m.TermModifier]) -> "SizedTerm":
        node = replace(self._node, modifiers=tuple(modifiers))
        return SizedTerm(node, self.count, len(self.faces))

    def most_dice(self) -> int:
        """Bound the dice that the term draws, short of negligible runs of luck."""
        caps = sum(each.cap or 0 for each in self.rerolls_and_explosions)
        uncapped = [each for each in self.rerolls_and_explosions if each.cap is None]
        return (self.count + caps) * self._most_dice_each(uncapped)

    def _most_dice_each(self, uncapped: list[m.RerollOrExplode]) -> int:
        """Bound the dice that one die leads to, itself included."""
        hits = [set(filter(modifier.test.matcher(self.top), self.faces)) for modifier in uncapped]
        sides = len(self.faces)
        bound = math.prod(
            1 + (longest_run(len(faces) / sides) if modifier.repeats else 1)
            for modifier, faces in zip(uncapped, hits, strict=True)
        )
        # Unless a die that explodes can match again, each brings one at most: it is all one chain.
        branches = any(isinstance(each, m.ClampFace) for each in self.modifiers) or any(
            not modifier.replaces and hits[index] & later
            for index, modifier in enumerate(uncapped)
            for later in hits[index + 1 :]
        )
        if not branches and (matching := len(set().union(*hits))) < sides:
            return min(bound, 1 + longest_run(matching / sides))
        return bound


def longest_run(chance: float) -> int:
    """How many matches in a row have a negligible chance, if one has this."""
    return math.ceil(math.log(_NEGLIGIBLE_CHAIN, chance)) if chance else 0


def apply(die: Result, modifier: m.TermModifier, top: int) -> None:
    """Do to one die what a modifier does, if that needs no other dice."""
    if isinstance(modifier, m.Filter):
        apply_filter([die], modifier, top)
    elif isinstance(modifier, m.ValueModifier):
        revalue([die], modifier, top)
