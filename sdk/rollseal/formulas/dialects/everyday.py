"""What today's revisions add to each tool's own grammar: spellings from books, chats and keyboards.

Stored rolls are replayed by the grammars that these extend, so nothing here can change them.
"""

import re
from typing import ClassVar

from msgspec.structs import replace

from rollseal.formulas import modifiers as m
from rollseal.formulas import nodes, tree
from rollseal.formulas.dialects.avrae import Avrae
from rollseal.formulas.dialects.foundry import Foundry
from rollseal.formulas.dialects.foundry_modifiers import ModifierReader
from rollseal.formulas.dialects.grammar import Grammar
from rollseal.formulas.dialects.roll20 import Roll20
from rollseal.formulas.dialects.scanner import token
from rollseal.formulas.refusals import FormulaFault
from rollseal.formulas.tree import Node

FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN_CHARACTERS = FULL_WIDTH | str.maketrans("\u2010\u2011\u2012\u2015\ufe63\u30fc", "------")

_RESPELLINGS = [
    # German, Polish, Swedish and Russian dice. Anywhere but at a term's start, k is a keep.
    (
        token(
            r"((?:^\s*+(?:[/!](?:gm?)?r(?:oll)?)?|[-+*/(,{\[])\s*+[0-9]*+)"
            r"[wkt\u0434\u0414\u043a\u041a](?=[0-9%])"
        ),
        r"\1d",
    ),
    (token(r"(?<=df)ate\b"), "   "),
    (token(r"(?<=df)udge\b"), "    "),
    (token(r"(?<=[0-9])((?-i:D))x(?=\s*[0-9])"), r"\1*"),
    (token(r"(d[0-9]++\s*+)-(\s*+)([lh])(?![a-z])"), r"\1\2d\3"),
]
"""Other spellings, and their plain forms. Each keeps its length, so columns still match."""

_SLASHES = token(r"//(?!\s*([-+0-9(.{]|d[0-9%]))")
_DIGIT_DICE = token(r"d\s*(666?)\Z")
_PLACES = (("hundreds", 100.0), ("tens", 10.0), ("units", 1.0))
_TARGET = token(r"[<>]=?|[≤≥]")
_WORDS = re.compile(r"(?<=\s)([^\W\d_]|\([^\W\d_][^()]*+\)|[\U0001f300-\U0001faff]).*", re.DOTALL)
_ROLLED_MARGIN = r"ms(>=?|[=≥])?(?=\([^()]*d[0-9])"
_SPACE = token(r"\s")


class _Everyday(Grammar):
    slashes: ClassVar[str]
    """What stands for the // before a comment."""

    def __init__(self, written: str) -> None:
        super().__init__(written)
        text = self.text.translate(_PLAIN_CHARACTERS)
        for pattern, plain in (*_RESPELLINGS, (_SLASHES, self.slashes)):
            text = pattern.sub(plain, text)
        self.text = text

    def _number(self, digits: re.Match[str]) -> tree.Number:
        is_percentile = digits[0] == "00" and self.text[: digits.start()].endswith(("d", "D"))
        return tree.Number(100.0) if is_percentile else super()._number(digits)

    def _with_a_die_for_each_digit(self, start: int, term: Node) -> Node:
        """What d66 and d666 stand for. Any other term that has just been read stays as it is."""
        is_fresh = self._terms and self._terms[-1].at == start
        if not (is_fresh and isinstance(term, tree.DiceTerm) and term.count.value):
            return term
        if not (found := _DIGIT_DICE.search(self.text, start, self.at)) or term.modifiers:
            return term
        text = f"{term.count.value:g}d6"
        dice = nodes.dice_term(start, text, term.count, tree.Number(6.0), "", ())
        places = _PLACES[-len(found[1]) :]
        self._terms += [replace(self._terms.pop(), node=dice)] * len(places)
        *first, last = (nodes.labelled(text, dice, name) for name, _ in places)
        scaled = [
            nodes.operations(each, (tree.Operation(start, "*", tree.Number(worth)),))
            for each, (_, worth) in zip(first, places, strict=False)
        ]
        added = tuple(tree.Operation(start, "+", each) for each in (*scaled[1:], last))
        return nodes.operations(scaled[0], added)


class _EverydayModifiers(ModifierReader):
    start = token(rf"(?!{_ROLLED_MARGIN})(?:{ModifierReader.start.pattern})")

    def _keep_or_drop(self) -> m.KeepOrDrop:
        """In "2d20kh >= 15", the comparison is the whole roll's target."""
        scanner = self._scanner
        if _SPACE.match(scanner.text, scanner.at) and scanner.peek(_TARGET):
            return self._keep_or_drop_so_many(1)
        return super()._keep_or_drop()


class EverydayFoundry(_Everyday, Foundry):
    """formula = [command] sum [("<" | "<=" | ">" | ">=") sum] (["#" text] | words)"""

    slashes = " #"
    modifier_reader = _EverydayModifiers
    # In "+ 3 DC 15", no coins are tossed.
    die = token(r"d(?![a-z])|d(?=f(?![ai]))|(?<!\s)d(?=c(?![ai]))|(?<![0-9)]\s)d(?=c(?![ai]))")
    _rolled_margin = token(_ROLLED_MARGIN)
    _target: tree.Target | None = None
    _text_before_target = ""

    def formula(self) -> tree.Parsed:
        parsed = super().formula()
        if self._target:
            return replace(parsed, text=self._text_before_target, target=self._target)
        return parsed

    def _root(self) -> Node:
        start, total = self.ahead, super()._root()
        text = " ".join(self.since(start).split())
        if sign := self.take(_TARGET):
            at, number = self.ahead, self._expression().value
            if number is None:
                raise FormulaFault(at, "a target can't depend on dice. Subtract them instead.")
            test = m.Test({"≤": "<=", "≥": ">="}.get(sign[0], sign[0]), number)
            self._target, self._text_before_target = tree.Target(sign.start(), test), text
        return total

    def _comment(self) -> str:
        if words := self.take(_WORDS):
            return self.written[words.start() :]
        return super()._comment()

    def _term(self) -> Node:
        start, term = self.ahead, super()._term()
        if isinstance(term, tree.DiceTerm) and (margin := self.take(self._rolled_margin)):
            return nodes.operations(term, (tree.Operation(margin.start(), "-", self._amount()),))
        return self._with_a_die_for_each_digit(start, term)


class EverydayAvrae(_Everyday, Avrae):
    slashes = "# "


class EverydayRoll20(_Everyday, Roll20):
    slashes = r" \\"

    def _term(self) -> Node:
        return self._with_a_die_for_each_digit(self.ahead, super()._term())
