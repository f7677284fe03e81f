"""Rerolls and explosions: the modifiers that draw more dice."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable

from rollseal.formulas.arithmetic import Void
from rollseal.formulas.modifiers import Ranks, RerollOrExplode
from rollseal.formulas.results import Result, picked

Draw = Callable[[], Result]


def reroll_or_explode(
    results: list[Result], modifier: RerollOrExplode, draw: Draw, top: int
) -> None:
    """Mark the dice that `modifier` picks, and append those that they bring."""
    if modifier.ranks:
        _by_rank(results, modifier, modifier.ranks, draw, top)
        return
    before = len(results)
    _by_face(results, modifier, draw, top)
    if modifier.joins == "compounding":
        _compound(results, before)
    elif modifier.joins == "penetrating":
        for result in results[before:]:
            if result.active:
                result.face = result.value = result.face - 1


def _by_face(results: list[Result], modifier: RerollOrExplode, draw: Draw, top: int) -> None:
    """Reroll or explode each die whose face matches, in order, up to the cap."""
    matches, left = modifier.test.matcher(top), modifier.cap
    # Looping over the list itself also visits the dice that the loop appends.
    for result in results if modifier.repeats else results.copy():
        if left == 0:
            break
        if result.active and matches(result.face):
            _mark(result, modifier)
            fresh = [draw()]
            for reroll in modifier.rerolls:
                _by_face(fresh, reroll, draw, top)
            results += fresh
            if left is not None:
                left -= 1


def _compound(results: list[Result], before: int) -> None:
    """Fold each new die into the one that brought it. They were brought in the same order."""
    exploded = [result for result in results if "exploded" in result.marks]
    brought = [result for result in results[before:] if result.active]
    for parent, child in reversed(list(zip(exploded, brought, strict=True))):
        parent.face = parent.value = parent.face + child.face
    results[before:] = [result for result in results[before:] if not result.active]


def _by_rank(
    results: list[Result], modifier: RerollOrExplode, ranks: Ranks, draw: Draw, top: int
) -> None:
    """Reroll or explode the highest or lowest dice, and any whose face matches.

    That goes in rounds, since a die's rank is only known once the others have landed.
    """
    due = sorted(picked(results, modifier.test, ranks, top))[: modifier.cap]
    if due and modifier.replaces and modifier.repeats:
        raise Void("too_many_dice")  # Some die is always the highest, and some the lowest.
    matches = modifier.test.matcher(top)
    faces = sorted([each.face for each in results if each.active]) if modifier.repeats else []
    while due:
        before = len(results)
        for index in due:
            _mark(results[index], modifier)
            results.append(draw())
        if not modifier.repeats:
            return
        # More dice can only push a die out of its rank, so a round looks at its new ones alone.
        added = []
        for index, result in enumerate(results[before:], before):
            earlier = bisect_right(faces, result.face) - bisect_left(faces, result.face)
            added.append((index, result.face, earlier))
            insort(faces, result.face)
        due = [
            index
            for index, face, earlier in added
            if bisect_left(faces, face) + earlier < ranks.lowest
            or len(faces) - bisect_right(faces, face) + earlier < ranks.highest
            or matches(face)
        ]


def _mark(result: Result, modifier: RerollOrExplode) -> None:
    result.active = not modifier.replaces
    result.marks += ("rerolled" if modifier.replaces else "exploded",)
