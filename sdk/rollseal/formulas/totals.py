"""Roll a parsed formula for its total, and lay out its dice. A plain sum needs no evaluator."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from rollseal.dice.stream import Dice
from rollseal.display.breakdowns import Die, Term
from rollseal.formulas.arithmetic import Void, calculate
from rollseal.formulas.evaluator import Evaluator, TermResult
from rollseal.formulas.tree import Parsed, PlainSum, Target
from rollseal.values import int_if_whole

_Drawn = tuple[int, int]


def total_of(parsed: Parsed, dice: Dice) -> int | float:
    """Roll a formula for its total. Raises `Void` if it fails on its dice."""
    if parsed.plain_sum:
        return plain_total(parsed.plain_sum, dice)
    return int_if_whole(Evaluator(dice).total(parsed.root))


def against(target: Target, total: float) -> tuple[bool, int | float]:
    """Whether a total meets a target, and its margin, which is better the higher it is."""
    test, [number] = target.test, target.test.targets
    better, worse = (total, number) if ">" in test.sign else (number, total)
    return test.matcher(top=0)(total), int_if_whole(calculate("-", better, worse))


def plain_total(plain_sum: PlainSum, dice: Dice) -> int:
    total = plain_sum.constant
    for term in plain_sum.terms:
        faces = dice.draw_many(term.count, term.sides)
        if term.kept:
            faces.sort()
            faces = faces[term.kept]
        total += sum(faces)
        while term.explodes and term.sides in faces:
            faces = dice.draw_many(faces.count(term.sides), term.sides)
            total += sum(faces)
    return total


def terms_of(parsed: Parsed, seed: str, drawn: Sequence[_Drawn]) -> tuple[Term, ...]:
    """The terms of a roll's breakdown, from its seed and the dice that it lists."""
    if parsed.plain_sum and parsed.plain_sum.is_bare:
        return _bare_terms(parsed.plain_sum, drawn)
    terms: list[TermResult] = []
    with suppress(Void):
        Evaluator(Dice(bytes.fromhex(seed)), terms).total(parsed.root)
    return tuple(map(_shown, terms))


def _bare_terms(plain_sum: PlainSum, drawn: Sequence[_Drawn]) -> tuple[Term, ...]:
    """The terms of a sum without modifiers, which need only the dice that the roll lists."""
    terms, start = [], 0
    for term in plain_sum.terms:
        own = drawn[start : start + term.count]
        total = sum([face for _, face in own])
        terms.append(Term(term.text, "", tuple(map(_bare_die, own)), total))
        start += term.count
    return tuple(terms)


@lru_cache(maxsize=1024)
def _bare_die(drawn: _Drawn) -> Die:
    sides, face = drawn
    return Die(f"d{sides}", face, face)


def _shown(term: TermResult) -> Term:
    dice = [
        Die(term.die, d.face if d.rolled is None else d.rolled, d.value, d.active, d.marks)
        for d in term.results
    ]
    total = None if term.total is None else int_if_whole(term.total)
    return Term(term.text, term.label, tuple(dice), total)
