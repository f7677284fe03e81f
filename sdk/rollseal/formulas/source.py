"""From a formula as written to its tree: fill in names, parse, and point at any fault."""

import re
from functools import lru_cache

from rollseal.errors import CheckError
from rollseal.formulas.dialects import FOUNDRY, Dialect
from rollseal.formulas.dialects.names import Data, Names
from rollseal.formulas.refusals import FormulaFault, require_short
from rollseal.formulas.template import Template
from rollseal.formulas.tree import Parsed
from rollseal.wording.text import printable, sentence_case


def names(formula: str, dialect: Dialect = FOUNDRY) -> list[re.Match[str]]:
    """One use of each name, in the order in which they first appear. Group 1 is its key."""
    return dialect.names.uses(formula) if dialect.names else []


def parse(formula: str, data: Data, dialect: Dialect) -> Parsed:
    """A formula's tree, with its names filled in from `data`. Raises `CheckError`."""
    template = template_of(formula, data, dialect)
    text = template.text if template else formula
    try:
        parsed = _parse(text, dialect)
        if template and parsed.omitted_sides:
            template.require_sides(parsed.omitted_sides)
    except FormulaFault as fault:
        from rollseal.formulas.hints import hint  # Its patterns are slow to compile.

        at, where = template.origin(fault.at) if template else (fault.at, "")
        raise _refusal(formula, at, f"{where}{fault} {hint(text, fault, dialect)}") from None
    return parsed


def template_of(formula: str, data: Data, dialect: Dialect) -> Template | None:
    """The formula with its names filled in, or None if it can have none."""
    if not (dialect.names and dialect.names.marker in formula):
        return None
    try:
        return _template(formula, tuple(data.items()), dialect.names)
    except FormulaFault as fault:
        raise _refusal(formula, fault.at, str(fault)) from None


@lru_cache(maxsize=64)
def _template(
    formula: str, data: tuple[tuple[str, int | float | str], ...], names: Names
) -> Template:
    return Template(formula, dict(data), names)


@lru_cache(maxsize=1024)
def _parse(text: str, dialect: Dialect) -> Parsed:
    require_short(len(text))
    return dialect.parser(text).formula()


def _refusal(formula: str, at: int, reason: str) -> CheckError:
    start = max(at - 40, 0)
    excerpt = printable(formula[start : at + 30])
    pointer = " " * (at - start) + "^"
    reason = printable(reason.strip())
    return CheckError(
        f"formula, column {at + 1}: {reason}\n  {excerpt}\n  {pointer}",
        plain=sentence_case(reason),
        reason="invalid",
        field="check.formula",
        column=at + 1,
    )
