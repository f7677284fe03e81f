"""Values that a roller might give a formula's names, to tell whether any would make it parse."""

import re
import sys

from rollseal.errors import CheckError
from rollseal.formulas.dialects import Dialect
from rollseal.formulas.dialects.names import Data
from rollseal.formulas.source import names, parse, require_one_meaning

_LIKELY: tuple[int | str, ...] = (10, 1, "(1)", "1d6", "+1", "+", "", "kh", ">1", "d6")
"""A name may stand for a number, dice, a signed bonus, an operator, a modifier or nothing."""
_MOST_READ = 5000
"""In characters, over all tries beyond those of the name that is nearest the fault."""


def with_stand_ins(formula: str, data: Data, dialect: Dialect) -> Data:
    """`data`, and for each other name the value with which the formula is read furthest."""
    unset = [found for found in names(formula, dialect) if found[1] not in data]
    values = {**{found[1]: _LIKELY[0] for found in unset}, **data}
    tries = len(_LIKELY) + _MOST_READ // (len(formula) + 50)
    reach = _reach(formula, values, dialect)
    for found in sorted(unset, key=lambda each: abs(each.start() - reach)):
        options = re.split("[|,]", found[0][2:-1])[1:] if found[0][0] == "?" else []
        for value in (*_LIKELY[1:], *options):
            if reach == sys.maxsize or (tries := tries - 1) < 0:
                return values
            if (further := _reach(formula, values | {found[1]: value}, dialect)) > reach:
                values[found[1]], reach = value, further
    return values


def _reach(formula: str, data: Data, dialect: Dialect) -> int:
    """The column of the first fault, or a greater number than any if there is none."""
    try:
        parse(formula, data, dialect)
        require_one_meaning(formula, data, dialect)
    except CheckError as refusal:
        return refusal.column or 0
    return sys.maxsize
