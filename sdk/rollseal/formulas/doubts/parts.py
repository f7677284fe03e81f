"""A doubt, the edits that would settle it, and the text that it is found in."""

import math
from typing import NamedTuple

from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.dialects import AVRAE, Dialect
from rollseal.formulas.dialects.scanner import token
from rollseal.formulas.template import Template

_LAST_NUMBER = token(r"(?<![0-9.])[0-9.]++(?=[^0-9.]*+\Z)")
_BRACKETED = token(r"\(([0-9.]+)\)")


class Edit(NamedTuple):
    """`new` replaces a span of the filled-in text, which may then be in another `dialect`."""

    start: int
    end: int
    new: str
    dialect: Dialect | None = None


class Doubt(NamedTuple):
    """Why the text at index `at` may not mean what it says, and the edits that would settle it."""

    at: int
    message: str
    literal: Edit
    """Spells out what the text would roll as it stands."""
    likely: tuple[Edit, ...] = ()


class FormulaText:
    """A formula that parses. `plain` is what was `written`, with each sign in its plain form."""

    def __init__(
        self, written: str, parsed: tree.Parsed, template: Template | None, dialect: Dialect
    ) -> None:
        self.written, self.plain, self.parsed = written, parsed.plain, parsed
        self.dialect, self._template = dialect, template

    def is_from_data(self, at: int) -> bool:
        return self._template is not None and at in self._template.from_data


class TermText:
    """Some dice or a pool, as they were spelt: a `head` such as 4d6, and a `tail` of modifiers."""

    def __init__(self, spelling: tree.Spelling, text: FormulaText) -> None:
        self.text, self.node = text, spelling.node
        self.modifiers: tuple[m.TermModifier, ...] = getattr(self.node, "modifiers", ())
        self.start, self.middle = spelling.at, spelling.at + len(spelling.head)
        self.head = text.plain[self.start : self.middle]
        self.spelt: list[str] = []
        self.end = self.middle
        for each in spelling.modifiers:
            self.spelt.append(text.plain[self.end : self.end + len(each)])
            self.end += len(each)
        self.tail = text.plain[self.middle : self.end]

    def with_tail(self, tail: str, dialect: Dialect | None = None) -> Edit:
        return Edit(self.middle, self.end, tail, dialect)

    def with_modifier(self, index: int, spelt: str) -> Edit:
        return self.with_tail("".join([*self.spelt[:index], spelt, *self.spelt[index + 1 :]]))

    def replaced(self, new: str, dialect: Dialect | None = None) -> Edit:
        return Edit(self.start, self.end, new, dialect)

    def doubt(self, message: str, *likely: Edit) -> Doubt:
        return Doubt(self.middle if self.tail else self.start, message, self._literal(), likely)

    def is_literal(self) -> bool:
        """Whether its author has said, in the way of `_literal`, that it means what it says."""
        if self.text.dialect is AVRAE:
            return "mi0" in self.tail
        found = _BRACKETED.search(self.tail)
        return bool(found and not self.text.is_from_data(self.middle + found.start(1)))

    def _literal(self) -> Edit:
        """A modifier's number in brackets. Avrae has none, but "at least 0" changes no die."""
        if self.text.dialect is AVRAE:
            return self.with_tail(f"{self.tail}mi0")
        if _LAST_NUMBER.search(self.tail):
            return self.with_tail(_LAST_NUMBER.sub(r"(\g<0>)", self.tail))
        if self.tail.lower().endswith(("even", "odd")):  # These take no number.
            return self.with_tail(f"{self.tail}ms(0)")
        return self.with_tail(f"{self.tail}({self._unwritten_number():g})")

    def _unwritten_number(self) -> float:
        return 1


class DiceText(TermText):
    """A term of dice whose sides need no rolling. A count that does is taken for several."""

    def __init__(self, spelling: tree.Spelling, text: FormulaText, node: tree.DiceTerm) -> None:
        super().__init__(spelling, text)
        self.count = 2 if node.count.value is None else abs(math.floor(node.count.value))
        self.sides = math.floor(node.sides.value or 0)
        self.faces = tree.faces_of(node.style, self.sides)
        self.top = m.top_of(self.faces)

    def keeps_one(self) -> bool:
        keeps = (each for each in self.modifiers if isinstance(each, m.KeepOrDrop))
        return self.count == 1 or any(each.keeps and each.number == 1 for each in keeps)

    def _unwritten_number(self) -> float:
        match self.modifiers[-1]:
            case m.RerollOrExplode(test=test) | m.Count(test) | m.Deduct(test):
                return next(iter(test.targets), self.top)
        return 1
