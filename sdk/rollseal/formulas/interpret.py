"""What a formula means, and what its author may have meant instead."""

from collections.abc import Iterator
from itertools import chain, islice

from rollseal.display.interpretations import FormulaWarning, Interpretation
from rollseal.formulas.dialects import Dialect
from rollseal.formulas.dialects.names import Data
from rollseal.formulas.hints import try_parse
from rollseal.formulas.meaning import meaning
from rollseal.formulas.source import parse, template_of
from rollseal.formulas.template import Template
from rollseal.formulas.warnings import TextWarning, find_warnings
from rollseal.wording.text import printable, quoted

_MOST_WARNINGS = 5
_LONGEST_REWRITE = 200
"""Each rewrite is parsed before it is offered, and this keeps that cheap."""


def interpretation(formula: str, data: Data, dialect: Dialect) -> Interpretation:
    parsed, template = parse(formula, data, dialect), template_of(formula, data, dialect)
    text = template.text if template else formula

    def rewrite(warning: TextWarning) -> str | None:
        if warning.new is None:
            return None
        new = text[: warning.start] + warning.new + text[warning.end :]
        if max(len(formula), len(new)) > _LONGEST_REWRITE or not try_parse(new, dialect):
            return None
        return template.replaced(warning.start, warning.end, warning.new) if template else new

    found = chain(find_warnings(text, parsed, dialect), _defaults(template, data))
    warnings = [
        FormulaWarning(printable(warning.message), rewrite(warning))
        for warning in islice(found, _MOST_WARNINGS)
    ]
    return Interpretation(meaning(parsed), tuple(dict.fromkeys(warnings)))


def _defaults(template: Template | None, data: Data) -> Iterator[TextWarning]:
    """A warning for each of Roll20's queries that takes its default, often a mere placeholder."""
    if template is None:
        return
    for name, value in template.values.items():
        prompt = name[2:].partition("|")[0].rstrip("}")
        if name.startswith("?") and prompt not in data:
            yield TextWarning(
                f"The query {quoted(prompt, 40)} takes its default, {quoted(value, 40)}."
            )
