"""Faults that show without rolling. The parser refuses these, so they cost no ticket."""

import math
from collections.abc import Iterable

from rollseal.errors import CheckError, Reading
from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.limits import MAX_COUNT, MAX_DICE, MAX_LENGTH, MAX_MODIFIERS, MAX_SIDES
from rollseal.wording.text import listing, printable, sentence_case


class FormulaFault(Exception):  # noqa: N818 - never leaves the package, unlike the errors.
    """Something is wrong at index `at` of the text being parsed."""

    def __init__(self, at: int, reason: str) -> None:
        super().__init__(reason)
        self.at = at


class UnexpectedText(FormulaFault):
    """Text for which the dialect has no rule, though another dialect may."""


def refusal(
    formula: str,
    at: int,
    words: str,
    *,
    reason: str = "invalid",
    readings: tuple[Reading, ...] = (),
    dialect: str = "",
) -> CheckError:
    """The error that points at index `at` of a formula as it was written."""
    start = max(at - 40, 0)
    excerpt, pointer = printable(formula[start : at + 30]), " " * (at - start) + "^"
    words = printable(words.strip())
    return CheckError(
        f"formula, column {at + 1}: {words}{_offer(readings, dialect)}\n  {excerpt}\n  {pointer}",
        plain=sentence_case(words),
        reason=reason,
        field="check.formula",
        column=at + 1,
        readings=readings,
    )


def _offer(readings: tuple[Reading, ...], dialect: str) -> str:
    formulas = [
        printable(each.formula) + ("" if each.dialect == dialect else f" (dialect {each.dialect})")
        for each in readings
        if len(each.formula) <= 120
    ]
    return f" Write {listing(formulas, 'or')}." if formulas else ""


def require_short(length: int) -> None:
    if length > MAX_LENGTH:
        raise CheckError(
            f"The formula is {length:,} characters long with its data filled in, "
            f"but the limit is {MAX_LENGTH:,}.",
            reason="too_long",
            field="check.formula",
        )


def require_few_modifiers(at: int, modifiers: int) -> None:
    if modifiers > MAX_MODIFIERS:
        raise FormulaFault(at, f"a term may have at most {MAX_MODIFIERS} modifiers.")


def whole_number(at: int, name: str, number: float, least: int | None = None) -> int:
    if number % 1 or (least is not None and number < least):
        wanted = "a whole number" if least is None else f"a whole number, {least} or more"
        raise FormulaFault(at, f'"{name}" needs {wanted}, but has {number:g}.')
    return int(number)


def require_size(at: int, count: float | None, sides: float | None) -> None:
    """Refuse a count or sides beyond the limits. None stands for one that depends on dice."""
    if count is not None and abs(math.floor(count)) > MAX_COUNT:
        reason = f"a term may have at most {MAX_COUNT} dice, but this has {abs(count):,.0f}."
        raise FormulaFault(at, reason)
    fewest = 0 if count is not None and math.floor(count) == 0 else 1
    if sides is not None and not fewest <= math.floor(sides) <= MAX_SIDES:
        reason = f"a die has 1 to {MAX_SIDES:,} sides, but this has {math.floor(sides):,}."
        raise FormulaFault(at, reason)


def require_few_dice(at: int, terms: Iterable[tree.DiceTerm]) -> None:
    fewest = sum(abs(math.floor(term.count.value or 0)) for term in terms)
    if fewest > MAX_DICE:
        reason = f"a roll may have at most {MAX_DICE:,} dice, but this has {fewest:,}."
        raise FormulaFault(at, reason)


def require_an_end(modifier: m.RerollOrExplode, faces: range) -> None:
    """Refuse a reroll or an explosion that every face would repeat."""
    if modifier.repeats and modifier.cap is None and m.matches_all(modifier.test, faces):
        verb = "reroll" if modifier.replaces else "explode"
        raise FormulaFault(modifier.at, f"every face would {verb}, so the roll would never end.")


def require_an_explosion(modifier: m.RerollOrExplode, faces: range) -> None:
    """Refuse an explosion that no face can set off."""
    if not modifier.replaces and not m.matches_any(modifier.test, faces):
        reason = f"no face from {faces.start} to {m.top_of(faces)} can explode on this."
        raise FormulaFault(modifier.at, reason)
