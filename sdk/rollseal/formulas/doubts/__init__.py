"""A signed roll can't be taken back, so a text that may not mean what it says is refused.

`in_dice` and `in_text` find the doubts about a text that parses, and `near_misses` mends one that
doesn't. `readings` turns either into formulas that each have only one meaning. None of this is part
of the signed rules: it keeps new rolls from being made, and never judges a stored one.
"""

from rollseal.display.interpretations import FormulaWarning, Interpretation
from rollseal.errors import CheckError
from rollseal.formulas.dialects import DIALECTS, Dialect
from rollseal.formulas.dialects.names import Data
from rollseal.formulas.doubts.in_text import doubts_about
from rollseal.formulas.doubts.near_misses import advice
from rollseal.formulas.doubts.parts import FormulaText
from rollseal.formulas.doubts.readings import Readings
from rollseal.formulas.meaning import meaning
from rollseal.formulas.refusals import FormulaFault, refusal
from rollseal.formulas.template import Template
from rollseal.formulas.tree import Parsed


def require_no_doubt(
    formula: str, template: Template | None, parsed: Parsed, data: Data, dialect: Dialect
) -> None:
    text = FormulaText(template.text if template else formula, parsed, template, dialect)
    if doubts := doubts_about(text):
        readings = Readings(formula, template, data, dialect).of_doubts(doubts)
        at = template.origin(doubts[0].at)[0] if template else doubts[0].at
        words, own = doubts[0].message, dialect.name
        raise refusal(formula, at, words, reason="ambiguous", readings=readings, dialect=own)


def refusal_of_fault(
    formula: str, template: Template | None, data: Data, dialect: Dialect, fault: FormulaFault
) -> CheckError:
    at, where = template.origin(fault.at) if template else (fault.at, "")
    if dialect not in DIALECTS:  # An earlier revision only replays, so nobody is there to advise.
        return refusal(formula, at, f"{where}{fault}")
    readings = Readings(formula, template, data, dialect).of_fault(fault)
    more = "" if readings else advice(template.text if template else formula, fault.at, dialect)
    return refusal(formula, at, f"{where}{fault} {more}", readings=readings, dialect=dialect.name)


def interpretation(
    formula: str, template: Template | None, parsed: Parsed, data: Data, dialect: Dialect
) -> Interpretation:
    try:
        require_no_doubt(formula, template, parsed, data, dialect)
    except CheckError as refused:
        own = [each.formula for each in refused.readings[:-1] if each.dialect == dialect.name]
        warning = FormulaWarning(refused.plain, next(iter(own), None))
        return Interpretation(meaning(parsed), (warning,), refused.readings)
    return Interpretation(meaning(parsed), ())
