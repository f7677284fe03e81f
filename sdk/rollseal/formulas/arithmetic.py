"""Operators and functions. They work in IEEE doubles, so JavaScript agrees."""

import math
import operator
from collections.abc import Callable
from decimal import Context
from typing import Literal

from rollseal.formulas.limits import MAX_COUNT, MAX_SIDES
from rollseal.values import MAX_INTEGER

VoidCode = Literal["division_by_zero", "too_many_dice", "bad_dice", "overflow", "bad_power"]

_LARGEST = float(MAX_INTEGER)


class Void(Exception):  # noqa: N818 - an outcome, not an error.
    """The formula failed on the dice that it drew."""

    def __init__(self, code: VoidCode) -> None:
        self.code: VoidCode = code


def _power(base: float, exponent: float) -> float:
    # Not `math.pow`, whose last digit depends on the platform.
    if not exponent:
        return 1.0
    if not base and exponent < 0:
        raise Void("division_by_zero")
    if base < 0 and exponent % 1:
        raise Void("bad_power")
    context = Context(25, "ROUND_HALF_EVEN", Emin=-999, Emax=999, clamp=0, traps=[])
    return float(context.power(*map(context.create_decimal_from_float, (base, exponent))))


def _compared(comparison: Callable[[float, float], bool]) -> Callable[[float, float], float]:
    return lambda left, right: float(comparison(left, right))


_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
    "//": operator.floordiv,
    "mod": operator.mod,
    "**": _power,
    "==": _compared(operator.eq),
    "!=": _compared(operator.ne),
    "<": _compared(operator.lt),
    "<=": _compared(operator.le),
    ">": _compared(operator.gt),
    ">=": _compared(operator.ge),
}
"""`%` has the sign of its left side, and `mod` that of its right."""

DIVISIONS = frozenset({"/", "%", "//", "mod"})


def _round(number: float) -> float:
    # Halves go up, as in JavaScript. Adding 0.5 first would itself round.
    whole = math.floor(number)
    return whole + 1 if number - whole >= 0.5 else whole


def _sign(number: float) -> float:
    return math.copysign(1, number) if number else 0


def _how_many(number: float) -> float:
    """A count or a number of sides as Roll20 takes it: rounded to the nearest."""
    if (whole := _round(number)) < 0:
        raise Void("bad_dice")
    return whole


FUNCTIONS: dict[str, tuple[Callable[..., float], int | None]] = {
    "floor": (math.floor, 1),
    "ceil": (math.ceil, 1),
    "round": (_round, 1),
    "trunc": (math.trunc, 1),
    "abs": (abs, 1),
    "sign": (_sign, 1),
    "min": (lambda *numbers: min(numbers), None),
    "max": (lambda *numbers: max(numbers), None),
    "clamp": (lambda number, low, high: min(max(number, low), high), 3),
    "how many": (_how_many, 1),
}
"""Each function, with how many arguments it takes (None for one or more). Dialects have some."""


def calculate(sign: str, left: float, right: float) -> float:
    """The result of one operator. Raises `Void` if there is none, or it is too large."""
    if not right and sign in DIVISIONS:
        raise Void("division_by_zero")
    if abs(result := _OPERATORS[sign](left, right)) > _LARGEST:
        raise Void("overflow")
    return result


def size(count: float, sides: float) -> tuple[int, int]:
    """The count (which may be negative) and the sides of a dice term, as whole numbers."""
    count, sides = math.floor(count), math.floor(sides)
    if abs(count) > MAX_COUNT:
        raise Void("too_many_dice")
    fewest_sides = 1 if count else 0
    if not fewest_sides <= sides <= MAX_SIDES:
        raise Void("bad_dice")
    return count, sides
