"""Foundry VTT's dialect, which is Rollseal's own.

comment  = ["#" text]
labelled = term ["[" label "]"]
term     = pool {modifier} | [amount] "d" sides {modifier} | amount "D" | amount
sides    = number | "(" sum ")" | "%" | "F" | "c"
pool     = "{" sum {"," sum} "}"
"""

from typing import ClassVar

from msgspec.structs import replace

from rollseal.formulas import modifiers as m
from rollseal.formulas import nodes, refusals, tree
from rollseal.formulas.dialects import grammar as g
from rollseal.formulas.dialects.foundry_modifiers import ModifierReader
from rollseal.formulas.dialects.scanner import token
from rollseal.formulas.refusals import FormulaFault
from rollseal.formulas.tree import Node, Style

_SIDES: dict[str, tuple[float, Style]] = {"%": (100.0, ""), "f": (3.0, "F"), "c": (2.0, "c")}

_END = token(r"#(.*)|\Z")
_LABEL, _BRACKET = token(r"\[([^\[\]]*)\]"), token(r"\[")
_NAMED_SIDES = token(r"[%fc]")
_OPERAND, _LETTER = token(r"[0-9(]"), token(r"[a-z!]")


class Foundry(g.Grammar):
    command = token(r"/r(oll)?")
    die = token(r"d(?![a-z])|d(?=[fc](?![ai]))")
    functions = ("floor", "ceil", "round", "trunc", "abs", "sign", "min", "max", "clamp")
    modifier_reader: ClassVar[type[ModifierReader]] = ModifierReader

    def __init__(self, written: str, text: str | None = None) -> None:
        super().__init__(written, text)
        self._omitted_sides: list[int] = []

    def formula(self) -> tree.Parsed:
        return replace(super().formula(), omitted_sides=tuple(self._omitted_sides))

    def _comment(self) -> str:
        if not (end := self.take(_END)):
            raise self.expected("an operator (+ - * / %) or the end")
        return self.written[end.start() + 1 :]

    def _labelled(self) -> Node:
        start = self.ahead
        node = self._term()
        if not self.peek(_BRACKET):
            return node
        text = self.since(start)
        if not (label := self.take(_LABEL)):
            raise FormulaFault(self.ahead, 'this label needs a closing "]", and no "[" inside.')
        return nodes.labelled(text, node, self.written[label.start(1) : label.end(1)].strip())

    def _term(self) -> Node:
        start = self.ahead
        if opened := self.take(g.OPEN_POOL):
            members = self._list(opened, g.CLOSE_POOL, '"," or "}"')
            modifiers, spelt = self._modifiers(None)
            pool = nodes.pool(start, self.since(start), members, modifiers)
            self._record_spelling(start, spelt, pool)
            return pool
        amount = tree.Number(1.0) if self.peek(self.die) else self._amount()
        if not (die := self.take(self.die)):
            return amount
        sides, style = self._sides(may_be_omitted=die[0] == "D" and die.start() > start)
        modifiers, spelt = self._modifiers(style)
        term = nodes.dice_term(start, self.since(start), amount, sides, style, modifiers)
        for modifier, faces in g.rerolls_and_explosions_of(term):
            refusals.require_an_end(modifier, faces)
            refusals.require_an_explosion(modifier, faces)
        self._record_spelling(start, spelt, term)
        return term

    def _sides(self, *, may_be_omitted: bool) -> tuple[Node, Style]:
        """A die's sides. Traveller writes 2D for 2d6, so they may be omitted after a capital."""
        if named := self.take(_NAMED_SIDES, touching=True):
            sides, style = _SIDES[named[0].lower()]
            return tree.Number(sides), style
        if self.peek(_OPERAND):
            return self._amount(), ""
        if may_be_omitted:
            self._omitted_sides.append(self.at)
            return tree.Number(6.0), ""
        raise self.expected("the number of sides, as in d6, d(2*3), d%, dF or dc")

    def _modifiers(self, style: Style | None) -> tuple[tuple[m.TermModifier, ...], list[str]]:
        """The modifiers of dice of one `style`, or with None, of a pool; and how each is spelt."""
        if not self.peek(_LETTER):
            return (), []
        reader = self.modifier_reader(self, self._constant, style)
        reader.read()
        return tuple(reader.modifiers), reader.spelt
