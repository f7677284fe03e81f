"""What one die is worth, with the dice that it brings, where no die affects another."""

from collections.abc import Callable
from fractions import Fraction

from rollseal.formulas import modifiers as m
from rollseal.formulas.results import Result
from rollseal.formulas.term_odds.sized import SizedTerm, apply, longest_run
from rollseal.probability.distributions import Budget, Distribution

Share = tuple[Fraction, Distribution]
"""The chance of some of a die's faces, and their distribution."""


def split(faces: Distribution, modifier: m.RerollOrExplode, top: int) -> tuple[Share, Share]:
    """The faces that match, and those that don't."""
    matches = modifier.test.matcher(top)
    return faces.where(matches), faces.where(lambda face: not matches(face))


def new_die(budget: Budget, term: SizedTerm, modifier: m.RerollOrExplode) -> Distribution:
    """The distribution of the face on which a die settles that `modifier` brings."""
    if not modifier.rerolls:
        return Distribution.uniform(term.faces)
    return OneDie(budget, term.with_only(modifier.rerolls)).distribution()


def never_ends(budget: Budget, term: SizedTerm, modifier: m.RerollOrExplode) -> bool:
    """Whether every new die would bring another."""
    if not modifier.repeats or modifier.cap is not None:
        return False
    if any(never_ends(budget, term, reroll) for reroll in modifier.rerolls):
        return True
    _, (chance_of_a_miss, _) = split(new_die(budget, term, modifier), modifier, term.top)
    return not chance_of_a_miss


def as_it_joins(faces: Distribution, modifier: m.RerollOrExplode) -> Distribution:
    """A new die's faces as they count: 1 less, if it penetrates."""
    return faces.map(lambda face: face - 1) if modifier.joins == "penetrating" else faces


class OneDie:
    """Works out what one of a term's dice is worth, with all the dice that it brings."""

    def __init__(self, budget: Budget, term: SizedTerm) -> None:
        self._budget, self._term, self._modifiers = budget, term, term.modifiers
        self._extras: dict[int, Distribution] = {}

    def distribution(self) -> Distribution:
        return self._joining(Distribution.uniform(self._term.faces), 0)

    def _joining(self, faces: Distribution, start: int) -> Distribution:
        """What a die that shows one of `faces` is worth, if it joins at modifier `start`."""
        self._budget.spend(len(faces.ways) * 40 * (1 + len(self._modifiers) - start))
        parts = ((cases, self._worth(face or 0, start)) for face, cases in faces.ways.items())
        return self._budget.mix(parts, faces.out_of)

    def _worth(self, face: float, start: int) -> Distribution:
        """What a die that shows `face` is worth, if it joins at modifier `start`."""
        die, top, extras = Result(face, face), self._term.top, []
        if counts := [each for each in self._modifiers[:start] if isinstance(each, m.Count)]:
            apply(die, counts[-1], top)
        for following, modifier in enumerate(self._modifiers[start:], start + 1):
            if not isinstance(modifier, m.RerollOrExplode):
                apply(die, modifier, top)
            elif die.active and modifier.test.matcher(top)(die.face):
                extra = self._extra(modifier, following)
                if modifier.joins == "compounding":
                    return self._joining(extra.map(lambda more: die.face + more), following)
                extras.append(extra)
                die.active = not modifier.replaces
        worth = Distribution.uniform([die.value if die.active else 0])
        for extra in extras:
            worth = self._budget.combine(worth, extra)
        return worth

    def _extra(self, modifier: m.RerollOrExplode, start: int) -> Distribution:
        """What the dice are worth that one match brings; or if they compound, their faces."""

        def worth(faces: Distribution) -> Distribution:
            if modifier.joins == "compounding":
                return faces
            return self._joining(as_it_joins(faces, modifier), start)

        if start not in self._extras:
            faces = new_die(self._budget, self._term, modifier)
            self._extras[start] = (
                self._chain(modifier, faces, worth) if modifier.repeats else worth(faces)
            )
        return self._extras[start]

    def _chain(
        self,
        modifier: m.RerollOrExplode,
        faces: Distribution,
        worth: Callable[[Distribution], Distribution],
    ) -> Distribution:
        """What a new die is worth, with those that it goes on to bring."""
        (goes_on, hits), (ends, misses) = split(faces, modifier, self._term.top)
        if modifier.replaces or not goes_on:
            return worth(misses)
        last, hit, distribution = worth(misses), worth(hits), Distribution({}, 1)
        for _ in range(longest_run(float(goes_on))):
            distribution = self._budget.mix_by_chance(
                [(ends, last), (goes_on, self._budget.combine(hit, distribution))]
            )
        return distribution
