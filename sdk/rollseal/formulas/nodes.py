"""Make each node of the tree with its `value`, or refuse it if it fails whatever the dice.

A node looks at its children's values and no deeper, which keeps parsing linear. Arithmetic on bare
numbers becomes a number. Other constants stay as written, because the breakdown shows them.
"""

import math

from rollseal.formulas import modifiers as m
from rollseal.formulas import refusals, tree
from rollseal.formulas.arithmetic import DIVISIONS, FUNCTIONS, Void, VoidCode, calculate
from rollseal.formulas.refusals import FormulaFault
from rollseal.formulas.results import Result, pool_results, sum_active
from rollseal.formulas.tree import Node, Number, Style

_FAULTS: dict[VoidCode, str] = {
    "division_by_zero": "this divides by zero.",
    "bad_dice": "a number of dice or of sides can't be negative.",
    "overflow": "this is beyond ±2^53, the limit for any value.",
    "bad_power": "a negative number has no fractional power.",
}


def operations(first: Node, rest: tuple[tree.Operation, ...]) -> Node:
    value, bare = first.value, isinstance(first, Number)
    for operation in rest:
        value = _operate(value, operation)
        bare = bare and isinstance(operation.operand, Number)
    return Number(value) if bare and value is not None else tree.Operations(first, rest, value)


def negation(operand: Node) -> Node:
    if isinstance(operand, Number):
        return Number(-operand.value)
    return tree.Negation(operand, None if operand.value is None else -operand.value)


def labelled(text: str, operand: Node, label: str) -> Node:
    return tree.Labelled(text, operand, label, operand.value)


def call(at: int, name: str, arguments: tuple[Node, ...]) -> Node:
    if (values := _values(arguments)) is None:
        return tree.Call(name, arguments, None)
    try:
        value = float(FUNCTIONS[name][0](*values))
    except Void as void:
        raise FormulaFault(at, _FAULTS[void.code]) from None
    if all(isinstance(argument, Number) for argument in arguments):
        return Number(value)
    return tree.Call(name, arguments, value)


def pool(
    at: int, text: str, members: tuple[Node, ...], modifiers: tuple[m.TermModifier, ...]
) -> Node:
    totals = _values(members)
    value = None if totals is None else total(at, pool_results(totals, modifiers))
    return tree.Pool(text, members, modifiers, value)


def dice_term(
    at: int,
    text: str,
    count: Node,
    sides: Node,
    style: Style,
    modifiers: tuple[m.TermModifier, ...],
    cosmetics: tuple[m.Cosmetic, ...] = (),
) -> tree.DiceTerm:
    refusals.require_size(at, count.value, sides.value)
    size = value = None
    if sides.value is not None and count.value is not None and math.floor(count.value) == 0:
        margin = sum(each.target for each in modifiers if isinstance(each, m.Margin))
        value = total(at, [], margin)
    if isinstance(count, Number) and isinstance(sides, Number):
        size = math.floor(count.value), math.floor(sides.value)
    return tree.DiceTerm(text, count, sides, style, modifiers, size, value, cosmetics)


def _operate(left: float | None, operation: tree.Operation) -> float | None:
    right = operation.operand.value
    if right == 0 and operation.operator in DIVISIONS:
        raise FormulaFault(operation.at, _FAULTS["division_by_zero"])
    if left is None or right is None:
        return None
    try:
        return calculate(operation.operator, left, right)
    except Void as void:
        raise FormulaFault(operation.at, _FAULTS[void.code]) from None


def total(at: int, results: list[Result], margin: int = 0) -> float:
    """The total of results that needed no dice, or a refusal at index `at` if it overflows."""
    try:
        return sum_active(results, margin)
    except Void:
        raise FormulaFault(at, _FAULTS["overflow"]) from None


def _values(nodes: tuple[Node, ...]) -> list[float] | None:
    """The value of each node, or None if any of them draws dice."""
    values = [node.value for node in nodes if node.value is not None]
    return values if len(values) == len(nodes) else None
