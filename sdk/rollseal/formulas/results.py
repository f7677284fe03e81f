"""A term's dice or a pool's members, and the modifiers that work on them without drawing more."""

import operator
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import compress

from msgspec import Struct

from rollseal.display.breakdowns import Mark
from rollseal.formulas import modifiers as m
from rollseal.formulas.arithmetic import calculate
from rollseal.values import int_if_whole


class Result(Struct, gc=False):
    """A die, or a member of a pool, while modifiers work on it."""

    face: float
    """What modifiers compare."""
    value: float
    active: bool = True
    marks: tuple[Mark, ...] = ()
    rolled: float | None = None
    """The face that it had, if a modifier has changed that."""


_FACE = operator.attrgetter("face")


def drop(results: Iterable[Result]) -> None:
    for result in results:
        if result.active:
            result.active = False
            result.marks += ("dropped",)


def keep_or_drop(results: list[Result], modifier: m.KeepOrDrop) -> None:
    active = [result for result in results if result.active]
    number, highest = modifier.discards(len(active))
    # The sort is stable either way round, so the earliest of equal dice goes first.
    active.sort(key=_FACE, reverse=highest)
    drop(active[:number])


def picked(results: list[Result], test: m.Condition, ranks: m.Ranks | None, top: int) -> set[int]:
    """The indexes of the active results that match, or are among the highest or lowest."""
    active = [index for index, result in enumerate(results) if result.active]
    faces = list(map(_FACE, results))
    face_at = faces.__getitem__
    found: set[int] = set()
    if test != m.NO_FACE:
        found.update(compress(active, map(test.matcher(top), map(face_at, active))))
    if ranks and ranks.lowest:
        found.update(sorted(active, key=face_at)[: ranks.lowest])
    if ranks and ranks.highest:
        found.update(sorted(active, key=face_at, reverse=True)[: ranks.highest])
    return found


def apply_filter(results: list[Result], modifier: m.Filter, top: int) -> None:
    found = picked(results, modifier.test, modifier.ranks, top)
    drop(result for index, result in enumerate(results) if (index in found) != modifier.keeps)


def _sets_of(results: list[Result], modifier: m.Sets, top: int) -> list[list[Result]]:
    """The active results that have the same face as enough others, a list for each face."""
    matches, by_face = modifier.test.matcher(top), defaultdict(list)
    for result in results:
        if result.active and matches(result.face):
            by_face[result.face].append(result)
    return [alike for alike in by_face.values() if len(alike) >= modifier.least]


def count_sets(results: list[Result], modifier: m.Sets, top: int) -> None:
    for result in results:
        result.value = 0
    for first, *_ in _sets_of(results, modifier, top):
        first.value = 1
        first.marks += ("counted",)


def revalue(results: list[Result], modifier: m.ValueModifier, top: int) -> None:
    """Apply a modifier that changes what dice are worth, and nothing else."""
    if isinstance(modifier, m.ClampFace):
        raises, bound = modifier.raises, modifier.bound
        for result in results:
            if result.active and (result.face < bound if raises else result.face > bound):
                result.rolled = result.face if result.rolled is None else result.rolled
                result.face = result.value = bound
    elif isinstance(modifier, m.Clamp):
        raises, bound = modifier.raises, modifier.bound
        for result in results:
            if result.active and (result.value < bound if raises else result.value > bound):
                result.value = bound
    elif isinstance(modifier, m.Count):
        matches = modifier.test.matcher(top)
        for result in results:
            if result.active:
                result.value = 1 if matches(result.face) else 0
    else:
        matches, leaves = modifier.test.matcher(top), modifier.leaves
        for result in results:
            if result.active and matches(result.face):
                if leaves == "one less":
                    result.value -= 1
                else:
                    result.value = -1 if leaves == "minus one" else -result.face


def mark_counted(results: list[Result], modifier: m.Count | m.Deduct, top: int) -> None:
    """Show what `revalue` has just done. It is a pass of its own, as only a breakdown needs it."""
    if isinstance(modifier, m.Count):
        for result in results:
            if result.active:
                result.marks = _counted(result.marks) if result.value else _uncounted(result.marks)
    else:
        matches = modifier.test.matcher(top)
        for result in results:
            if result.active and matches(result.face):
                result.marks = _uncounted(result.marks)


def apply_cosmetics(results: list[Result], cosmetics: Iterable[m.Cosmetic], top: int) -> None:
    """Apply what changes only how dice are shown."""
    for cosmetic in cosmetics:
        if isinstance(cosmetic, m.Sort):
            results.sort(key=_FACE, reverse=cosmetic.descending)
        elif isinstance(cosmetic, m.Sets):
            for alike in _sets_of(results, cosmetic, top):
                for result in alike:
                    result.marks += ("matched",)
        else:
            matches = cosmetic.test.matcher(top)
            for result in results:
                if result.active and matches(result.face):
                    result.marks += (cosmetic.mark,)


def sum_active(results: list[Result], margin: int = 0) -> float:
    """The total of the results that are still active, less `margin`."""
    # Not `sum`, whose rounding of floats changed in Python 3.12.
    total = 0.0
    for result in results:
        if result.active:
            total += result.value
    return calculate("-", total, margin)


def pool_results(totals: list[float], modifiers: tuple[m.TermModifier, ...]) -> list[Result]:
    """What becomes of a pool's members, given their totals."""
    return modify_pool([Result(member, member) for member in map(int_if_whole, totals)], modifiers)


def modify_pool(results: list[Result], modifiers: tuple[m.TermModifier, ...]) -> list[Result]:
    """Apply a pool's modifiers to its members, in place, and return those."""
    for modifier in modifiers:
        if isinstance(modifier, m.KeepOrDrop):
            keep_or_drop(results, modifier)
        elif isinstance(modifier, m.Filter):
            apply_filter(results, modifier, top=0)
        elif isinstance(modifier, m.Count | m.Deduct):
            revalue(results, modifier, top=0)
            mark_counted(results, modifier, top=0)
    return results


# A roll may change marks 20,000 times, but ten modifiers can make only a few hundred sets of them.
@cache
def _counted(marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
    return (*_uncounted(marks), "counted")


@cache
def _uncounted(marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
    return tuple(mark for mark in marks if mark != "counted")
