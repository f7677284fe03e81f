"""Roll a formula's tree."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from msgspec import Struct

from rollseal.formulas import modifiers as m
from rollseal.formulas import tree
from rollseal.formulas.arithmetic import FUNCTIONS, Void, calculate, size
from rollseal.formulas.limits import MAX_DICE
from rollseal.formulas.rerolls_and_explosions import reroll_or_explode
from rollseal.formulas.results import (
    Result,
    apply_cosmetics,
    apply_filter,
    count_sets,
    drop,
    keep_or_drop,
    mark_counted,
    pool_results,
    revalue,
    sum_active,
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
    """Rolls the nodes of a tree. Given a list as `terms`, it notes there what became of each."""

    __slots__ = ("_dice", "_terms")

    def __init__(self, dice: _Dice, terms: list[TermResult] | None = None) -> None:
        self._dice, self._terms = dice, terms

    def total(self, node: Node) -> float:
        """Roll a node. Raises `Void` if it fails on its dice."""
        # A table, since `match` would double the time of a roll.
        if type(node) is Number:
            return node.value
        return _METHODS[type(node)](self, node)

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

    def _pool_of_dice(self, node: tree.PoolOfDice) -> float:
        dice = [die for term in node.terms for die in self._roll_term(term).results if die.active]
        bonus = self.total(node.bonus)
        return self._pooled(node, [die.value + bonus for die in dice], [[die] for die in dice])

    def _pooled(
        self, node: tree.Pool | tree.PoolOfDice, totals: list[float], dice: list[list[Result]]
    ) -> float:
        """A pool's total. For each member, `dice` has those to show as dropped if it is."""
        term = TermResult(node.text, "", pool_results(totals, node.modifiers))
        if self._terms is not None:
            self._terms.append(term)
            for member, own in zip(term.results, dice, strict=True):
                if not member.active:
                    drop(own)
        term.total = sum_active(term.results)
        return term.total

    def _dice_term(self, node: tree.DiceTerm) -> float:
        if node.modifiers or self._terms is not None:
            return self._roll_term(node).total or 0.0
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

    def _roll_term(self, node: tree.DiceTerm) -> TermResult:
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
            if isinstance(modifier, m.KeepOrDrop):
                keep_or_drop(results, modifier)
            elif isinstance(modifier, m.RerollOrExplode):
                before = len(results)
                reroll_or_explode(results, modifier, partial(self._one_more, sides, style), top)
                if counting:
                    self._revalue(results[before:], counting, top)
            elif isinstance(modifier, m.Margin):
                margin += modifier.target
            elif isinstance(modifier, m.Filter):
                apply_filter(results, modifier, top)
            elif isinstance(modifier, m.Sets):
                count_sets(results, modifier, top)
            else:
                self._revalue(results, modifier, top)
                if isinstance(modifier, m.Count):
                    counting = modifier
        total = sum_active(results, margin)
        term.total = -total if count < 0 else total
        if node.cosmetics and self._terms is not None:
            apply_cosmetics(results, node.cosmetics, top)
        return term

    def _revalue(self, results: list[Result], modifier: m.ValueModifier, top: int) -> None:
        revalue(results, modifier, top)
        if self._terms is not None and not isinstance(modifier, m.Clamp):
            mark_counted(results, modifier, top)


_METHODS: dict[type[Node], Callable[[Evaluator, Any], float]] = {
    tree.Operations: Evaluator._operations,
    tree.Negation: Evaluator._negation,
    tree.Call: Evaluator._call,
    tree.Labelled: Evaluator._labelled,
    tree.Pool: Evaluator._pool,
    tree.PoolOfDice: Evaluator._pool_of_dice,
    tree.DiceTerm: Evaluator._dice_term,
}
