"""Recognise the commonest formulas, such as 4d6kh3 + 1d4 - 1, for which there is a short cut."""

from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.tree import Node, PlainSum, PlainTerm

_SMALL = 10**9
"""The limit on a constant. No formula has room for enough of them to overflow."""

_FEW_DICE = 100
"""The most dice in a sum with modifiers. No seed makes so few explode past the limit on dice."""


def as_plain_sum(root: Node) -> PlainSum | None:
    """The tree as a plain sum, or None if it needs the evaluator."""
    parts = [("+", root)]
    if isinstance(root, tree.Operations):
        parts = [("+", root.first), *((each.operator, each.operand) for each in root.rest)]
    terms, constant, is_bare = [], 0, True
    for operator, part in parts:
        match operator, part:
            case "+" | "-", tree.Number(value) if value % 1 == 0 and abs(value) < _SMALL:
                constant += int(value if operator == "+" else -value)
            case "+", tree.DiceTerm() as node if term := _as_plain_term(node):
                terms.append(term)
                if node.modifiers or node.cosmetics:
                    is_bare = False
            case _:
                return None
    if not is_bare and sum(term.count for term in terms) > _FEW_DICE:
        return None
    return PlainSum(tuple(terms), constant, is_bare)


def _as_plain_term(node: tree.DiceTerm) -> PlainTerm | None:
    if node.style or not node.size or node.size[0] < 0:
        return None
    count, sides = node.size
    match node.modifiers:
        case ():
            return PlainTerm(node.text, count, sides)
        case (m.KeepOrDrop() as keep,):
            number, highest = keep.discards(count)
            kept = slice(count - number) if highest else slice(number, None)
            return PlainTerm(node.text, count, sides, kept)
        case (m.RerollOrExplode() as modifier,) if sides > 1 and _explodes_on_top_face(
            modifier, sides
        ):
            return PlainTerm(node.text, count, sides, explodes=True)
    return None


def _explodes_on_top_face(modifier: m.RerollOrExplode, sides: int) -> bool:
    plain = m.RerollOrExplode(modifier.at, modifier.test, replaces=False, repeats=True)
    return modifier == plain and modifier.test in (m.Test("=", None), m.Test("=", sides))
