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
from rollseal.formulas.dialects.scanner import AS_TYPED, token
from rollseal.formulas.refusals import FormulaFault
from rollseal.formulas.tree import Node, Style

_SIDES: dict[str, tuple[float, Style]] = {"%": (100.0, ""), "f": (3.0, "F"), "c": (2.0, "c")}

_END = token(r"#(.*)|\Z")
_LABEL, _BRACKET = token(r"\[([^\[\]]*)\]"), token(r"\[")
_DIE = token(r"d(?![a-z])|d(?=[fc](?![ai]))")
_NAMED_SIDES = token(r"[%fc]")
_OPERAND, _LETTER = token(r"[0-9(]"), token(r"[a-z!]")
_WITHOUT_EM_DASH = {sign: plain for sign, plain in AS_TYPED.items() if sign != ord("—")}


class Foundry(g.Grammar):
    command = token(r"/r(oll)?")
    functions = ("floor", "ceil", "round", "trunc", "abs", "sign", "min", "max", "clamp")
    rev: ClassVar[int] = 2

    def __init__(self, written: str) -> None:
        super().__init__(written, None if self.rev > 1 else written.translate(_WITHOUT_EM_DASH))
        self._gaps: list[int] = []
        self._revised = False

    def formula(self) -> tree.Parsed:
        parsed = super().formula()
        if self._revised or self._gaps or "—" in _LABEL.sub("", parsed.text):
            return replace(parsed, revised=True, gaps=tuple(self._gaps))
        return parsed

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
            self._note(start, spelt, pool)
            return pool
        amount = tree.Number(1.0) if self.peek(_DIE) else self._amount()
        if not (die := self.take(_DIE)):
            return amount
        sides, style = self._sides(is_travellers=die[0] == "D" and die.start() > start)
        modifiers, spelt = self._modifiers(style)
        term = nodes.dice_term(start, self.since(start), amount, sides, style, modifiers)
        for again, faces in g.agains_of(term):
            refusals.require_an_end(again, faces)
            refusals.require_an_explosion(again, faces)
        self._note(start, spelt, term)
        return term

    def _sides(self, *, is_travellers: bool) -> tuple[Node, Style]:
        if named := self.take(_NAMED_SIDES, touching=True):
            sides, style = _SIDES[named[0].lower()]
            return tree.Number(sides), style
        if self.peek(_OPERAND):
            return self._amount(), ""
        if is_travellers and self.rev > 1:
            self._gaps.append(self.at)
            return tree.Number(6.0), ""
        raise self.expected("the number of sides, as in d6, d(2*3), d%, dF or dc")

    def _modifiers(self, style: Style | None) -> tuple[tuple[m.TermModifier, ...], list[str]]:
        """Those of dice of one `style`, or with None, those of a pool; and how each is spelt."""
        if not self.peek(_LETTER):
            return (), []
        reader = ModifierReader(self, self._constant, style, self.rev)
        reader.read()
        self._revised |= reader.revised
        return tuple(reader.modifiers), reader.spelt


class FirstFoundry(Foundry):
    """The dialect as release 1.0 read it."""

    rev = 1
