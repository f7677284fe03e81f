"""avrae and roll20: formulas in other tools' dialects. They differ from `formula` in the parser."""

from collections.abc import Mapping

from rollseal.engine.registry import register
from rollseal.formulas.dialects import AVRAE, AVRAE_1, ROLL20, ROLL20_1
from rollseal.systems.formula import Formula, FormulaOutcome, FormulaSystem


class AvraeOutcome(FormulaOutcome, frozen=True, tag="avrae"):
    pass


class AvraeFormula(Formula, frozen=True, tag="avrae"):
    """A dice formula as Avrae reads it, such as 1d20+5 adv, 4d6pl1 or 2d6ro<3."""


@register
class AvraeSystem(FormulaSystem):
    _check_type, _outcome_type = AvraeFormula, AvraeOutcome
    rev, _dialect, _dialect_name = 2, AVRAE, AVRAE.name


@register
class AvraeSystem1(AvraeSystem):
    rev, _dialect = 1, AVRAE_1


class Roll20Outcome(FormulaOutcome, frozen=True, tag="roll20"):
    pass


class Roll20Formula(Formula, frozen=True, tag="roll20"):
    """A dice formula as Roll20 reads it, such as 1d20cs>19+7, 5d6!! or 6d10>7f1."""


@register
class Roll20System(FormulaSystem):
    _check_type, _outcome_type = Roll20Formula, Roll20Outcome
    rev, _dialect, _dialect_name = 2, ROLL20, ROLL20.name


@register
class Roll20System1(Roll20System):
    rev, _dialect = 1, ROLL20_1


CHECKS: Mapping[str, type[Formula]] = {
    "foundry": Formula,
    AVRAE.name: AvraeFormula,
    ROLL20.name: Roll20Formula,
}
"""Each dialect's check, by the dialect's name."""
