"""Roll a formula's tree."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from msgspec import Struct

from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.again import roll_again
from rollseal.formulas.arithmetic import FUNCTIONS, Void, calculate, size
from rollseal.formulas.limits import MAX_DICE
from rollseal.formulas.results import (
    Result,
    add_up,
    count_sets,
    dress,
    drop,
    mark_counted,
    pool_results,
    revalue,
    select,
    sift,
)
from rollseal.formulas.tree import Node, Number, faces_of


class _Dice(Protocol):
    drawn: list[tuple[int, int]]

    def draw_many(self, number: int, sides: int) -> list[int]: ...


class TermResult(Struct):
    """What became of one term, kept for the breakdown."""

    text: str
    die: str
    results: list[Result]
    total: float | None = None
    label: str = ""


class Evaluator:
    """Given a list as `terms`, it also notes there what became of each term."""

    __slots__ = ("_dice", "_terms")

    def __init__(self, dice: _Dice, terms: list[TermResult] | None = None) -> None:
        self._dice, self._terms = dice, terms

    def total(self, node: Node) -> float:
        # Every roll comes through here, and `match` would double its time.
        return node.value if type(node) is Number else _RULES[type(node)](self, node)

    def _operations(self, node: tree.Operations) -> float:
        total = self.total(node.first)
        for operation in node.rest:
            total = calculate(operation.operator, total, self.total(operation.operand))
        return total

    def _negation(self, node: tree.Negation) -> float:
        return -self.total(node.operand)

    def _call(self, node: tree.Call) -> float:
        return float(FUNCTIONS[node.name][0](*map(self.total, node.arguments)))

    def _labelled(self, node: tree.Labelled) -> float:
        total = self.total(node.operand)
        if (terms := self._terms) is not None:
            if not terms or terms[-1].text != node.text or terms[-1].label:
                terms.append(TermResult(node.text, "", [], total))
            terms[-1].label = node.label
        return total

    def _pool(self, node: tree.Pool) -> float:
        totals, dice = [], []
        for member in node.members:
            start = len(self._terms or ())
            totals.append(self.total(member))
            dice.append([die for term in (self._terms or ())[start:] for die in term.results])
        return self._pooled(node, totals, dice)

    def _heap(self, node: tree.Heap) -> float:
        dice = [die for term in node.terms for die in self._throw(term).results if die.active]
        bonus = self.total(node.bonus)
        return self._pooled(node, [die.value + bonus for die in dice], [[die] for die in dice])

    def _pooled(
        self, node: tree.Pool | tree.Heap, totals: list[float], dice: list[list[Result]]
    ) -> float:
        """For each member, `dice` has those that are shown as dropped if it is."""
        term = TermResult(node.text, "", pool_results(totals, node.modifiers))
        if self._terms is not None:
            self._terms.append(term)
            for member, own in zip(term.results, dice, strict=True):
                drop(() if member.active else own)
        term.total = add_up(term.results)
        return term.total

    def _dice_term(self, node: tree.DiceTerm) -> float:
        if node.modifiers or self._terms is not None:
            return self._throw(node).total or 0.0
        count, sides = node.size or self._computed_size(node)
        total = sum(self._draw(abs(count), sides, node.style), 0.0)
        return -total if count < 0 else total

    def _computed_size(self, node: tree.DiceTerm) -> tuple[int, int]:
        # Foundry's order: the sides are rolled before the count.
        sides = self.total(node.sides)
        return size(self.total(node.count), sides)

    def _draw(self, number: int, sides: int, style: tree.Style) -> list[int]:
        if len(self._dice.drawn) + number > MAX_DICE:
            raise Void("too_many_dice")
        faces = self._dice.draw_many(number, sides)
        if style:
            shown = faces_of(style, sides)
            return [shown[face - 1] for face in faces]
        return faces

    def _one_more(self, sides: int, style: tree.Style) -> Result:
        [face] = self._draw(1, sides, style)
        return Result(face, face)

    def _throw(self, node: tree.DiceTerm) -> TermResult:
        """Draw a term's dice, apply its modifiers in order, and add up what is still active."""
        count, sides = node.size or self._computed_size(node)
        style, faces = node.style, self._draw(abs(count), sides, node.style)
        results = list(map(Result, faces, faces))
        term = TermResult(node.text, f"d{style or sides}", results)
        if self._terms is not None:
            self._terms.append(term)
        top = m.top_of(faces_of(style, sides)) if style else sides
        counting, margin = None, 0
        for modifier in node.modifiers:
            if isinstance(modifier, m.Select):
                select(results, modifier)
            elif isinstance(modifier, m.Again):
                before = len(results)
                roll_again(results, modifier, partial(self._one_more, sides, style), top)
                if counting:
                    self._revalue(results[before:], counting, top)
            elif isinstance(modifier, m.Margin):
                margin += modifier.target
            elif isinstance(modifier, m.Sift):
                sift(results, modifier, top)
            elif isinstance(modifier, m.Sets):
                count_sets(results, modifier, top)
            else:
                self._revalue(results, modifier, top)
                counting = modifier if isinstance(modifier, m.Count) else counting
        term.total = add_up(results, margin) * (-1 if count < 0 else 1)
        if node.looks and self._terms is not None:
            dress(results, node.looks, top)
        return term

    def _revalue(self, results: list[Result], modifier: m.Revaluing, top: int) -> None:
        revalue(results, modifier, top)
        if self._terms is not None and not isinstance(modifier, m.Clamp):
            mark_counted(results, modifier, top)


_RULES: dict[type[Node], Callable[[Evaluator, Any], float]] = {
    tree.Operations: Evaluator._operations,
    tree.Negation: Evaluator._negation,
    tree.Call: Evaluator._call,
    tree.Labelled: Evaluator._labelled,
    tree.Pool: Evaluator._pool,
    tree.Heap: Evaluator._heap,
    tree.DiceTerm: Evaluator._dice_term,
}
