"""Roll20's dialect, as its Dice Reference describes it.

comment  = ["\\"] text
labelled = {"[" label "]"} term {"[" label "]"} ["**" signed]
term     = group {modifier} | [amount] "d" sides {modifier} | amount
amount   = number | "(" sum ")" | "[[" sum "]]" | function "(" sum ")"
sides    = number | "(" sum ")" | "[[" sum "]]" | "%" | "F"
group    = "{" sum {"," sum} "}"
"""

from rollseal.formulas import modifiers as m
from rollseal.formulas import nodes, refusals, tree
from rollseal.formulas.dialects import grammar as g
from rollseal.formulas.dialects.roll20_groups import group
from rollseal.formulas.dialects.roll20_modifiers import ModifierReader
from rollseal.formulas.dialects.scanner import token
from rollseal.formulas.refusals import FormulaFault
from rollseal.formulas.tree import Node, Style

_MAX_POWERS = 10
"""The most powers in a formula. Each is worked out in decimal, which is slow."""

_SIDES: dict[str, tuple[float, Style]] = {"%": (100.0, ""), "f": (3.0, "F")}

_LABEL = token(r"\[([^\[\]]*)\]")
_OPEN_INLINE, _CLOSE_INLINE = token(r"\[\["), token(r"\]\]")
_DIE, _NAMED_SIDES = token(r"d(?![a-eg-z])"), token(r"[%f]")
_OPERAND, _POWER = token(r"[0-9(]|\[\["), token(r"\*\*")
_MODIFIER = token(r"[a-z!<>=≤≥]")
_OPTION = token(r"&\{(tracker(:[-+])?|noerror)\}")
_SET_APART, _NO_PROSE = token(r"\\|#(?!\S)|\Z"), token(r"[,()\[\]{}]")
_ELSEWHERE = token(
    r"(?P<name>[@%?]\{[^{}|]{0,60})|(?P<macro>#[\w-]{1,60})|(?P<template>&\{template:)"
    r"|(?P<table>t\[[^\]]{0,60}\])"
)
_REASONS = {
    "name": '{}}} is inside another name, or lacks its "}}". Write its number in its place.',
    "macro": "{} is a macro, which only Roll20 has. Write its formula in its place.",
    "template": "a roll template is a whole message, where only one formula can go.",
    "table": "{} is a rollable table, which only Roll20 has.",
}


class Roll20(g.Grammar):
    command = token(r"/(gmroll|gr|roll|r)(?![a-ce-z])")
    functions = ("floor", "ceil", "round", "abs")

    def __init__(self, written: str) -> None:
        super().__init__(written)
        self._powers = 0

    def expected(self, wanted: str) -> FormulaFault:
        if found := self.peek(_ELSEWHERE):
            return FormulaFault(self.ahead, _REASONS[str(found.lastgroup)].format(found[0]))
        return super().expected(wanted)

    def _comment(self) -> str:
        start, rest = self.ahead, self.text[self.ahead :]
        if "[[" in rest:
            reason = "this is a second roll, or lacks an operator before it. Make one at a time."
            raise FormulaFault(start + rest.index("[["), reason)
        if mark := self.take(_SET_APART):
            return self.written[mark.end() :]
        is_apart = self.at < start or self.text[start - 1] == "]"
        if not is_apart or self.peek(_ELSEWHERE) or self.peek(_NO_PROSE):
            raise self.expected("an operator (+ - * / % **) or the end")
        if g.LIKE_A_FORMULA.search(rest):
            reason = 'this looks like more of the formula. If it is a comment, put "\\" before it.'
            raise FormulaFault(start, reason)
        return self.written[start:]

    def _expression(self) -> Node:
        node = super()._expression()
        while self.take(_OPTION):  # These say where Roll20 shows the total.
            pass
        return node

    def _labelled(self) -> Node:
        labels, start = self._labels(), self.ahead
        node = self._term()
        text = self.since(start)
        if labels := labels + self._labels():
            node = nodes.labelled(text, node, ", ".join(labels))
        if not (power := self.take(_POWER)):
            return node
        self._powers += 1
        if self._powers > _MAX_POWERS:
            raise FormulaFault(power.start(), f"a formula may have at most {_MAX_POWERS} powers.")
        return nodes.operations(node, (tree.Operation(power.start(), "**", self._signed()),))

    def _labels(self) -> list[str]:
        labels = []
        while label := self.take(_LABEL):
            labels.append(self.written[label.start(1) : label.end(1)].strip())
        return labels

    def _term(self) -> Node:
        start = self.ahead
        if opened := self.take(g.OPEN_POOL):
            members = self._list(opened, g.CLOSE_POOL, '"," or "}"')
            middle, (modifiers, _) = self.at, self._modifiers(None)
            grouped = group(start, self.since(start), members, modifiers)
            self._record_spelling(start, [self.since(middle)], grouped)
            return grouped
        amount = tree.Number(1.0) if self.peek(_DIE) else self._amount()
        # In "2d6 + 5 d8", a sign is more likely to be missing than five d8 to be meant.
        if not self.take(_DIE, touching=self.since(start)[-1:].isdigit()):
            return amount
        sides, style = self._sides()
        middle, (modifiers, cosmetics) = self.at, self._modifiers(style)
        count, sides = _how_many(start, amount), _how_many(start, sides)
        term = nodes.dice_term(start, self.since(start), count, sides, style, modifiers, cosmetics)
        if count.value != 0:
            for modifier, faces in g.rerolls_and_explosions_of(term):
                refusals.require_an_end(modifier, faces)
        self._record_spelling(start, [self.since(middle)], term)
        return term

    def _sides(self) -> tuple[Node, Style]:
        if named := self.take(_NAMED_SIDES, touching=True):
            sides, style = _SIDES[named[0].lower()]
            return tree.Number(sides), style
        if not self.peek(_OPERAND):
            raise self.expected("the number of sides, as in d6, d(2*3) or dF")
        return self._amount(), ""

    def _modifiers(
        self, style: Style | None
    ) -> tuple[tuple[m.TermModifier, ...], tuple[m.Cosmetic, ...]]:
        if not self.peek(_MODIFIER):
            return (), ()
        return ModifierReader(self, self._constant, style).read()

    def _amount(self) -> Node:
        if not (opened := self.take(_OPEN_INLINE)):
            return super()._amount()
        [node] = self._list(opened, _CLOSE_INLINE, 'an operator or "]]"', comma=None)
        if isinstance(node, tree.Number):
            return node
        text = self.written[opened.end() : self.at - 2].strip()
        return tree.Labelled(text, node, "", node.value, is_inline=True)


def _how_many(at: int, amount: Node) -> Node:
    """A count or a number of sides, which Roll20 rounds to the nearest."""
    if isinstance(amount, tree.Number) and amount.value >= 0 and amount.value.is_integer():
        return amount
    return nodes.call(at, "how many", (amount,))
