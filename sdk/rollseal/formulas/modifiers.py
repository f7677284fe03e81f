"""What can be done to dice. Each dialect spells some of these, in its own way."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal

from msgspec import Struct

from rollseal.display.breakdowns import Mark

Matcher = Callable[[float], bool]

_MIRRORED: dict[str, Callable[[float, float], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.gt,
    "<=": operator.ge,
    ">": operator.lt,
    ">=": operator.le,
}
"""Each comparison with its target first, for `partial`, which is faster than a lambda."""

_OPPOSITES = {"=": "!=", "<": ">=", "<=": ">", ">": "<=", ">=": "<", "even": "odd", "odd": "even"}


class Test(Struct, frozen=True):
    """Picks out faces. A `target` of None is the die's top face."""

    sign: str
    target: float | None

    @property
    def targets(self) -> list[float]:
        return [] if self.target is None else [self.target]

    def opposite(self) -> "Test":
        return Test(_OPPOSITES[self.sign], self.target)

    def matcher(self, top: int) -> Matcher:
        if self.sign in ("even", "odd"):
            remainder = 1 if self.sign == "odd" else 0
            return lambda face: face % 2 == remainder
        return partial(_MIRRORED[self.sign], top if self.target is None else self.target)


class AnyOf(Struct, frozen=True):
    """Picks out the faces that pass any of some comparisons, which may be none."""

    tests: tuple[Test, ...]

    @property
    def targets(self) -> list[float]:
        return [target for test in self.tests for target in test.targets]

    def matcher(self, top: int) -> Matcher:
        # However many tests there are, a face costs one step.
        below, above, exact = -math.inf, math.inf, set()
        for test in self.tests:
            target = top if test.target is None else test.target
            if "<" in test.sign:
                below = max(below, target)
            if ">" in test.sign:
                above = min(above, target)
            if "=" in test.sign:
                exact.add(target)
        return lambda face: face < below or face > above or face in exact


Condition = Test | AnyOf
EVERY_FACE, NO_FACE = Test(">", -math.inf), AnyOf(())


def any_of(tests: Sequence[Test]) -> Condition:
    return tests[0] if len(tests) == 1 else AnyOf(tuple(tests))


def top_of(faces: range) -> int:
    return faces.stop - faces.step


def matches_all(test: Condition, faces: range) -> bool:
    return all(_verdicts(test, faces))


def matches_any(test: Condition, faces: range) -> bool:
    return any(_verdicts(test, faces))


def _verdicts(test: Condition, faces: range) -> Iterator[bool]:
    """Whether each of a few telling faces matches: the ends, and those around each target."""
    samples = [faces.start, top_of(faces)]
    for target in test.targets:
        index = int(target - faces.start) // faces.step
        samples += faces[max(index - 1, 0) : max(index + 2, 0)]
    return map(test.matcher(top_of(faces)), samples)


class Ranks(Struct, frozen=True):
    """Picks out so many of the highest and of the lowest. Of equal faces, the earliest."""

    highest: int
    lowest: int


class RerollOrExplode(Struct, frozen=True):
    """A reroll, if it `replaces`, or else an explosion: each die that matches brings one more."""

    at: int
    test: Condition
    replaces: bool
    repeats: bool
    cap: int | None = None
    ranks: Ranks | None = None
    """The highest and lowest dice that match too, whatever their faces."""
    joins: Literal["plainly", "compounding", "penetrating"] = "plainly"
    """A compounding die is added to the one that brought it. A penetrating one loses 1."""
    rerolls: "tuple[RerollOrExplode, ...]" = ()
    """The rerolls that each new die goes through before it is tested."""


class KeepOrDrop(Struct, frozen=True):
    """Keep or drop so many of the highest or lowest."""

    keeps: bool
    highest: bool
    number: int
    never_drops_all: bool = False
    """Whether it drops no dice when it is asked to drop them all."""

    def discards(self, size: int) -> tuple[int, bool]:
        """How many of `size` dice go, and whether those are the highest."""
        if self.keeps:
            return max(size - self.number, 0), not self.highest
        if self.never_drops_all and self.number >= size:
            return 0, self.highest
        return min(self.number, size), self.highest


class Filter(Struct, frozen=True):
    """Keep or drop the dice that match a test, or that have certain ranks."""

    keeps: bool
    test: Condition
    ranks: Ranks | None = None


class Count(Struct, frozen=True):
    """A match is worth 1, and any other die 0."""

    test: Condition


class Deduct(Struct, frozen=True):
    """Count each die that matches against the total."""

    test: Condition
    leaves: Literal["minus one", "minus its face", "one less"]
    """What a match is then worth."""


class Clamp(Struct, frozen=True):
    """Raise or lower each die's value to a bound."""

    raises: bool
    bound: int


class ClampFace(Clamp, frozen=True):
    """Raise or lower each die's face as well as its value, so that later modifiers see it."""


class Margin(Struct, frozen=True):
    """Take a number from the term's total."""

    target: int


class Sets(Struct, frozen=True):
    """Count each matching face that at `least` so many dice show. As a cosmetic, mark them."""

    least: int
    test: Condition


class Flag(Struct, frozen=True):
    """Mark the dice that match, as criticals or fumbles."""

    mark: Mark
    test: Condition


class Sort(Struct, frozen=True):
    descending: bool


ValueModifier = Count | Deduct | Clamp
"""A modifier that changes what dice are worth, and neither adds nor drops any."""
TermModifier = RerollOrExplode | KeepOrDrop | Filter | Count | Deduct | Clamp | Margin | Sets
Cosmetic = Flag | Sets | Sort
"""A modifier that changes how dice are shown, and never their total."""


def compares_dice(modifier: TermModifier) -> bool:
    """Whether what it does to one die depends on the faces of the others."""
    if isinstance(modifier, RerollOrExplode | Filter):
        return modifier.ranks is not None
    return isinstance(modifier, KeepOrDrop | Sets)
