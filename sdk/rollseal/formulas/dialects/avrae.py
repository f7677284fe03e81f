"""Avrae's dialect: the grammar of its d20 library, with comments, `adv` and `dis`.

expression = sum {("==" | "!=" | "<" | "<=" | ">" | ">=") sum}
product    = signed {("*" | "/" | "//" | "%") signed}
labelled   = (dice | set | number) {"[" label "]"}
dice       = [count] "d" (sides | "%") {operator selector}
set        = "(" [expression {"," expression} [","]] ")" {("k" | "p") selector}
selector   = ["h" | "l" | "<" | ">"] whole number
"""

import re
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from rollseal.formulas import modifiers as m
from rollseal.formulas import nodes, refusals, tree
from rollseal.formulas.dialects import grammar as g
from rollseal.formulas.dialects.scanner import AS_TYPED, token
from rollseal.formulas.refusals import FormulaFault
from rollseal.formulas.results import Result, modify_pool, pool_results
from rollseal.formulas.tree import Node

_ADVANTAGE = token(r"(?<!\S)(adv|dis)(?!\S)")
_SIGN_OF_ARITHMETIC = token(r"[−–—×÷](?=\s*([0-9(.]|d[0-9%]))")
_COMPARE = token(r"[=!<>]=|[<>]")
# A star that no term follows opens a comment in Markdown.
_MULTIPLY = token(r"//|/|(?P<mod>%)|\*(?![*a-ce-z])")
_DICE, _DIGITS = token(r"([0-9]+)?(?:(?-i:d)|d(?=[0-9%]))"), token(r"[0-9]+")
_NUMBER, _PERCENT = token(r"[0-9]+\.?[0-9]*|\.[0-9]+"), token("%")
_LABEL = token(r"\[([^\]\n]*)\]")
_MEMBER_COMMA, _CLOSE = token(r",(?!\s*\))"), token(r"(,\s*)?\)")
_SELECTOR = token(r"([hl<>]?)(?=[0-9])")
_STRAY, _FRACTION = token(r"[,)]"), token(r"\.|(?<!/)/(?!/)")
_ONE = tree.Number(1.0)


def _operator(names: str) -> re.Pattern[str]:
    """A pattern for some operators. In capitals, one needs a selector, or it is a comment."""
    return token(rf"(?-i:{names})|(?:{names})(?=[hl<>]?[0-9])")


_SET_OPERATOR, _DICE_OPERATOR = _operator("k|p"), _operator("k|p|rr|ro|ra|e|mi|ma")


class _Operation(NamedTuple):
    at: int
    name: str
    selector: str
    number: int
    spelt: str


class Avrae(g.Grammar):
    command = token(r"[!/]r(oll)?(?![a-ce-z])")

    def __init__(self, written: str) -> None:
        self._advantage = ""
        if word := _ADVANTAGE.search(written):
            self._advantage = word[0].lower()
            written = f"{written[: word.start()]}   {written[word.end() :]}"
        # Any other dash is punctuation, in a comment.
        plain = _SIGN_OF_ARITHMETIC.sub(lambda sign: sign[0].translate(AS_TYPED), written)
        super().__init__(written, plain)
        self._is_leftmost, self._took_advantage = True, False
        self._latest_set: tuple[tuple[Node, ...], list[Result]] = (), []

    def formula(self) -> tree.Parsed:
        parsed = super().formula()
        if self._took_advantage:
            return replace(parsed, text=f"{parsed.text} {self._advantage}")
        return replace(parsed, ignored_word=self._advantage)

    def _comment(self) -> str:
        if self.peek(_STRAY):
            raise self.expected("an operator, a comment or the end")
        return self.written[self.ahead :]

    def _root(self) -> Node:
        start, node = self.ahead, self._expression()
        has_fractions = _FRACTION.search(_LABEL.sub("", self.text[start : self.at]))
        return nodes.call(start, "trunc", (node,)) if has_fractions else node

    def _expression(self) -> Node:
        return self._operations(_COMPARE, super()._expression)

    def _product(self) -> Node:
        return self._operations(_MULTIPLY, self._signed)

    def _signed(self) -> Node:
        has_sign, node = self.peek(g.ADD), super()._signed()
        # Even a plus sign makes one number of a set, as far as (...)k is concerned.
        return nodes.operations(node, ()) if has_sign else node

    def _labelled(self) -> Node:
        start = self.ahead
        node = self._term()
        text, labels = self.since(start), []
        while label := self.take(_LABEL):
            labels.append(self.written[label.start(1) : label.end(1)].strip())
        return nodes.labelled(text, node, ", ".join(labels)) if labels else node

    def _term(self) -> Node:
        if opened := self.take(g.OPEN):
            return self._set(opened)
        is_leftmost, self._is_leftmost = self._is_leftmost, False
        if dice := self.take(_DICE):
            return self._dice(dice, is_leftmost)
        if number := self.take(_NUMBER):
            return self._number(number)
        raise self.expected(g.A_TERM)

    def _dice(self, dice: re.Match[str], is_leftmost: bool) -> Node:
        start, style = dice.start(), self._style()
        count = self._number(digits) if (digits := _DIGITS.match(self.text, start)) else _ONE
        sides = tree.Number(10.0) if style else self._sides()
        after_sides, operations = self.at, self._selections(_DICE_OPERATOR)
        text, modifiers = self.since(start), _modifiers(operations)
        if self._advantage and is_leftmost and (count.value, sides.value) == (1, 20):
            self._took_advantage, highest = True, self._advantage == "adv"
            text = f"2d20k{'h' if highest else 'l'}1{self.since(after_sides)}"
            count, modifiers = tree.Number(2.0), (m.KeepOrDrop(True, highest, 1), *modifiers)
        term = nodes.dice_term(start, text, count, sides, style, modifiers)
        for modifier, faces in g.rerolls_and_explosions_of(term):
            # After another modifier, there may be no dice left that match.
            if count.value and modifier is modifiers[0]:
                _require_an_end(modifier, faces)
        self._record_spelling(start, [each.spelt for each in operations], term)
        return term

    def _style(self) -> tree.Style:
        return "%" if self.take(_PERCENT, touching=True) else ""

    def _sides(self) -> tree.Number:
        if not (digits := self.take(_DIGITS, touching=True)):
            raise self.expected("the number of sides, with no space, as in d6 or d%")
        return self._number(digits)

    def _set(self, opened: re.Match[str]) -> Node:
        start, members = opened.start(), tuple[Node, ...]()
        if self.take(g.CLOSE):
            self._is_leftmost = False
        else:
            members = self._list(opened, _CLOSE, 'an operator, "," or ")"', _MEMBER_COMMA)
        is_set = len(members) != 1 or self.text[start : self.at - 1].rstrip().endswith(",")
        modifiers = _modifiers(self._selections(_SET_OPERATOR))
        if is_set:
            return nodes.pool(start, self.since(start), members, modifiers)
        if modifiers:
            return self._modified(start, self.since(start), members[0], modifiers)
        return members[0]

    def _selections(self, operator: re.Pattern[str]) -> list[_Operation]:
        operations: list[_Operation] = []
        while found := self.take(operator, touching=True):
            at, name = found.start(), found[0].lower()
            selector = self.take(_SELECTOR, touching=True)
            if not (selector and (digits := self.take(_DIGITS, touching=True))):
                example = {"k": "kh1", "p": "pl1"}.get(name, f"{name}2")
                raise FormulaFault(at, f'"{name}" needs a number after it, as in {example}.')
            if selector[1] and name in ("mi", "ma"):
                raise FormulaFault(at, f'"{name}" takes only a number, as in {name}2.')
            number = int(self._number(digits).value)
            operations.append(_Operation(at, name, selector[1].lower(), number, self.since(at)))
            refusals.require_few_modifiers(at, len(operations))
        return operations

    def _modified(
        self, at: int, text: str, inner: Node, modifiers: tuple[m.TermModifier, ...]
    ) -> Node:
        """`inner` with more modifiers, which reach through plain brackets to its dice or set."""
        if isinstance(inner, tree.Labelled):
            operand = self._modified(at, text, inner.operand, modifiers)
            return nodes.labelled(text, operand, inner.label)
        if not isinstance(inner, tree.DiceTerm | tree.Pool):
            return nodes.pool(at, text, (inner,), modifiers)
        refusals.require_few_modifiers(at, len(inner.modifiers) + len(modifiers))
        outer = replace(inner, text=text, modifiers=inner.modifiers + modifiers)
        if isinstance(inner, tree.DiceTerm) or inner.value is None:
            return outer
        # A set of constants is carried from one bracket to the next, and not worked out afresh.
        latest, results = self._latest_set
        if latest is not inner.members:
            results = pool_results([each.value or 0 for each in inner.members], inner.modifiers)
        self._latest_set = inner.members, modify_pool(results, modifiers)
        return replace(outer, value=nodes.total(at, results))


def _modifiers(operations: list[_Operation]) -> tuple[m.TermModifier, ...]:
    """The modifiers for some operations. A run of one operator acts once, on all that it picks."""
    modifiers: list[m.TermModifier] = []
    for name, run in groupby(operations, key=lambda each: each.name):
        if name in ("mi", "ma"):
            modifiers += [m.ClampFace(name == "mi", each.number) for each in run]
        else:
            modifiers.append(_modifier(name, list(run)))
    return tuple(modifiers)


def _modifier(name: str, run: list[_Operation]) -> m.TermModifier:
    first = run[0]
    if name in ("k", "p") and len(run) == 1 and first.selector in ("h", "l"):
        return m.KeepOrDrop(name == "k", first.selector == "h", first.number)
    tests, most = [], {"h": 0, "l": 0}
    for each in run:
        if each.selector in most:
            most[each.selector] = max(most[each.selector], each.number)
        else:
            tests.append(m.Test(each.selector or "=", each.number))
    test = m.any_of(tests)
    ranks = m.Ranks(highest=most["h"], lowest=most["l"]) if any(most.values()) else None
    if name in ("k", "p"):
        return m.Filter(name == "k", test, ranks)
    return m.RerollOrExplode(
        first.at,
        test,
        replaces=name in ("rr", "ro"),
        repeats=name in ("rr", "e"),
        cap=1 if name == "ra" else None,
        ranks=ranks,
    )


def _require_an_end(modifier: m.RerollOrExplode, faces: range) -> None:
    refusals.require_an_end(modifier, faces)
    if modifier.ranks and modifier.replaces and modifier.repeats:
        reason = "some die is always the highest or lowest, so the roll would never end. Use ro."
        raise FormulaFault(modifier.at, reason)
