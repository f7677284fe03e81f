"""The rules that the dialects share. Each method is one rule, and a dialect fills in the rest.

formula = [command] sum comment
sum     = product {("+" | "-") product}
product = signed {("*" | "/" | "%") signed}
signed  = {"+" | "-"} labelled
amount  = number | "(" sum ")" | function "(" sum {"," sum} ")"
"""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import ClassVar

from rollseal.formulas import modifiers as m
from rollseal.formulas import nodes, refusals, tree
from rollseal.formulas.arithmetic import FUNCTIONS
from rollseal.formulas.dialects.scanner import AS_TYPED, Scanner, token
from rollseal.formulas.limits import MAX_DEPTH
from rollseal.formulas.plain_sums import as_plain_sum
from rollseal.formulas.refusals import FormulaFault
from rollseal.formulas.tree import Node, faces_of
from rollseal.values import MAX_INTEGER
from rollseal.wording.text import count, listing

ADD, _MULTIPLY = token(r"[-+]"), token(r"[*/%]")
OPEN, CLOSE, _COMMA = token(r"\("), token(r"\)"), token(",")
OPEN_POOL, CLOSE_POOL = token(r"\{"), token(r"\}")
_NUMBER, _WORD = token(r"[0-9]+(\.[0-9]+)?|\.[0-9]+"), token(r"[a-z_][\w.]*")
A_TERM = 'a number, dice such as 2d6, or "("'

LIKE_A_FORMULA = token(
    r"^[-+*/%!<>=^.0-9]|^[(\[][^)\]]*$|^(k[hl]?|[dp][hl]|adv|dis|advantage|disadvantage)(?!\S)"
    r"|^(k[hl]?|[dp][hl]?|r[roa]?|c[sf]|m[iat]|min|max|[efxt])\s*[<>=]*[0-9]"
    r"|(?<![a-z])d[0-9]|[-+*/]\s*[0-9]"
)
"""Finds a sign that a comment, which nothing sets apart, was meant to count."""

# Were a line's indent to take in later lines, the search would scan them again from each one.
_MORE_FORMULA = token(r"\n[^\S\n]*([-+*/%−–×÷]|[0-9]*d[0-9])")
_END = token(r"#|\Z")


class Grammar(Scanner):
    """A recursive-descent parser of one text. `formula` reads it, or raises `FormulaFault`."""

    command: ClassVar[re.Pattern[str]]
    """What may come first, as it was typed into a chat."""
    functions: ClassVar[tuple[str, ...]] = ()

    def __init__(self, written: str, text: str | None = None) -> None:
        super().__init__(written, written.translate(AS_TYPED) if text is None else text)
        self._depth = 0
        self._terms: list[tree.Spelling] = []

    def formula(self) -> tree.Parsed:
        self.take(self.command)
        start = self.ahead
        root = self._root()
        text, end = " ".join(self.since(start).split()), self.ahead
        comment = self._comment()
        if more := _MORE_FORMULA.search(self.written, end):
            mark = '"#"' if self.text[end] == "#" else "comment"
            reason = (
                f"this looks like more of the formula, but follows a {mark}. Put the {mark} last."
            )
            raise FormulaFault(more.start(1), reason)
        dice = (each.node for each in self._terms if isinstance(each.node, tree.DiceTerm))
        refusals.require_few_dice(start, dice)
        plain_sum = as_plain_sum(root)
        return tree.Parsed(
            root, text, self.text, comment.strip(), end, tuple(self._terms), plain_sum
        )

    # What a dialect must say.

    def _labelled(self) -> Node:
        raise NotImplementedError

    def _comment(self) -> str:
        """What is left of the text, if that may be a comment."""
        raise NotImplementedError

    # What it may say otherwise.

    def _root(self) -> Node:
        return self._expression()

    def _expression(self) -> Node:
        return self._operations(ADD, self._product)

    def _product(self) -> Node:
        return self._operations(_MULTIPLY, self._signed)

    def _signed(self) -> Node:
        negative = False
        while sign := self.take(ADD):
            if sign[0] == "-":
                negative = not negative
        return nodes.negation(self._labelled()) if negative else self._labelled()

    def _amount(self) -> Node:
        if number := self.take(_NUMBER):
            return self._number(number)
        if opened := self.take(OPEN):
            return self._list(opened, CLOSE, 'an operator or ")"', comma=None)[0]
        if word := self.take(_WORD):
            return self._call(word)
        raise self.expected(A_TERM)

    # What rules are made of.

    def _operations(self, operators: re.Pattern[str], operand: Callable[[], Node]) -> Node:
        first, rest = operand(), []
        while found := self.take(operators):
            rest.append(tree.Operation(found.start(), found.lastgroup or found[0], operand()))
        return nodes.operations(first, tuple(rest)) if rest else first

    def _number(self, digits: re.Match[str]) -> tree.Number:
        if len(digits[0]) > 15 and Decimal(digits[0]) > MAX_INTEGER:
            raise FormulaFault(digits.start(), f"a number may be at most {MAX_INTEGER}.")
        return tree.Number(float(digits[0]))

    def _call(self, word: re.Match[str]) -> Node:
        name, called, known = word[0].lower(), self.take(OPEN), self.functions
        if name not in known:
            self.move_to(word.start())
            raise self.expected(f"a function ({listing(known, 'or')})" if called else A_TERM)
        if not called:
            raise self.expected(f'"(" after {name}')
        arguments = self._list(called, CLOSE, 'an operator, "," or ")"')
        if (wanted := FUNCTIONS[name][1]) and len(arguments) != wanted:
            reason = f"{name} takes {count(wanted, 'argument')}, but has {len(arguments)}."
            raise FormulaFault(word.start(), reason)
        return nodes.call(word.start(), name, arguments)

    def _list(
        self,
        opened: re.Match[str],
        close: re.Pattern[str],
        wanted: str,
        comma: re.Pattern[str] | None = _COMMA,
    ) -> tuple[Node, ...]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise FormulaFault(opened.start(), f"brackets may be at most {MAX_DEPTH} levels deep.")
        items = [self._expression()]
        while comma and self.take(comma):
            items.append(self._expression())
        if not self.take(close):
            if self.peek(_END):
                raise FormulaFault(opened.start(), f'this "{opened[0]}" is never closed.')
            raise self.expected(wanted)
        self._depth -= 1
        return tuple(items)

    def _constant(self) -> float:
        """A modifier's number."""
        start, amount = self.ahead, self._amount()
        if amount.value is None:
            raise FormulaFault(start, "a modifier's number can't depend on dice.")
        return amount.value

    def _record_spelling(self, start: int, spelt: Sequence[str], node: Node) -> None:
        """Remember how the term that has just been read, and each of its modifiers, was spelt."""
        head = self.written[start : self.at - sum(map(len, spelt))]
        self._terms.append(tree.Spelling(start, head, tuple(spelt), node))


def rerolls_and_explosions_of(term: tree.DiceTerm) -> list[tuple[m.RerollOrExplode, range]]:
    """A term's rerolls and explosions, each with the faces that it meets, if those are known."""
    if not term.modifiers or term.sides.value is None:
        return []
    faces = faces_of(term.style, math.floor(term.sides.value))
    return [(each, faces) for each in term.modifiers if isinstance(each, m.RerollOrExplode)]
