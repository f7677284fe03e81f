"""From a formula as written to its tree: fill in names, parse, and point at any fault."""

import re

from rollseal.formulas.caches import cached_by_text
from rollseal.formulas.dialects import FOUNDRY, Dialect
from rollseal.formulas.dialects.names import Data, Names
from rollseal.formulas.refusals import FormulaFault, refusal, require_short
from rollseal.formulas.template import Template
from rollseal.formulas.tree import Parsed

_TERM = r"(?:[0-9]*+d(?:[468]|1[02]|20|100)(?:k[hl][0-9]*+)?|[0-9]++)"
_BEYOND_DOUBT = re.compile(rf"{_TERM}(?: *+[-+] *+{_TERM})*")
"""Everyday sums of the usual dice, which need no search."""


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
        from rollseal.formulas.doubts import refusal_of_fault  # Its patterns are slow to compile.

        raise refusal_of_fault(formula, template, data, dialect, fault) from None
    return parsed


def require_one_meaning(formula: str, data: Data, dialect: Dialect) -> None:
    """Refuse a formula that parses, if it may have been meant otherwise."""
    template = template_of(formula, data, dialect)
    if not _BEYOND_DOUBT.fullmatch(template.text if template else formula):
        from rollseal.formulas.doubts import require_no_doubt

        require_no_doubt(formula, template, parse(formula, data, dialect), data, dialect)


def template_of(formula: str, data: Data, dialect: Dialect) -> Template | None:
    """The formula with its names filled in, or None if it can have none."""
    if not (dialect.names and dialect.names.marker in formula):
        return None
    try:
        return _template(formula, tuple(data.items()), dialect.names)
    except FormulaFault as fault:
        raise refusal(formula, fault.at, str(fault)) from None


@cached_by_text(most=64)
def _template(
    formula: str, data: tuple[tuple[str, int | float | str], ...], names: Names
) -> Template:
    return Template(formula, dict(data), names)


@cached_by_text(most=1024)
def _parse(text: str, dialect: Dialect) -> Parsed:
    require_short(len(text))
    return dialect.parser(text).formula()
