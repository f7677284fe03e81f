"""What a group means in Roll20. With commas its modifiers see totals, and without, each die."""

from collections.abc import Iterator

from rollseal.formulas import modifiers as m
from rollseal.formulas import nodes, tree
from rollseal.formulas.refusals import FormulaFault, require_few_modifiers
from rollseal.formulas.tree import Node

_Addend = tuple[bool, Node]
"""Whether it is subtracted, and what."""


def group(
    at: int, text: str, members: tuple[Node, ...], modifiers: tuple[m.TermModifier, ...]
) -> Node:
    if len(members) > 1 or not modifiers or not _has_loose_dice(members[0]):
        return nodes.pool(at, text, members, modifiers)
    terms, others = [], []
    for subtracted, node in _addends(members[0], subtracted=False):
        if isinstance(node, tree.DiceTerm) and not subtracted:
            require_few_modifiers(at, len(node.modifiers) + len(modifiers))
            terms.append(node)
        elif _has_loose_dice(node):
            reason = (
                "a group without commas acts on each die, so its dice can only be added up. "
                "To act on the total, put it in [[ ]]."
            )
            raise FormulaFault(at, reason)
        else:
            others.append(tree.Operation(at, "-" if subtracted else "+", node))
    zero = tree.Number(0.0)
    if not others:
        return tree.PoolOfDice(text, tuple(terms), zero, modifiers)
    if not any(isinstance(each, m.Count) for each in modifiers):
        return nodes.operations(tree.PoolOfDice(text, tuple(terms), zero, modifiers), tuple(others))
    if len(terms) > 1:
        reason = (
            "a group without commas adds its bonus to each die, so it can have only one dice term. "
            "To compare the total, put it in [[ ]]."
        )
        raise FormulaFault(at, reason)
    return tree.PoolOfDice(text, tuple(terms), nodes.operations(zero, tuple(others)), modifiers)


def _addends(node: Node, *, subtracted: bool) -> Iterator[_Addend]:
    match node:
        case tree.Operations(first, rest) if rest[0].operator in ("+", "-"):
            yield from _addends(first, subtracted=subtracted)
            for each in rest:
                is_subtracted = not subtracted if each.operator == "-" else subtracted
                yield from _addends(each.operand, subtracted=is_subtracted)
        case tree.Labelled(operand=operand) if _has_loose_dice(node):
            yield from _addends(operand, subtracted=subtracted)
        case _:
            yield subtracted, node


def _has_loose_dice(node: Node) -> bool:
    """Whether it has dice that no inline roll or inner group has made a number of."""
    if node.value is not None:
        return False
    match node:
        case tree.DiceTerm():
            return True
        case tree.Operations(first, rest):
            return _has_loose_dice(first) or any(_has_loose_dice(each.operand) for each in rest)
        case tree.Call(arguments=arguments):
            return any(map(_has_loose_dice, arguments))
        case tree.Negation(operand) | tree.Labelled(operand=operand, is_inline=False):
            return _has_loose_dice(operand)
    return False
