"""How revision 1 of Foundry's dialect differs from revision 2. It replays stored rolls."""

from rollseal.formulas.dialects.foundry import Foundry
from rollseal.formulas.dialects.foundry_modifiers import ModifierReader
from rollseal.formulas.modifiers import Test
from rollseal.formulas.tree import Node, Style

_PLAIN_SIGNS = str.maketrans("−–×÷", "--*/")
"""The signs that revision 1 took for operators. An em dash is not among them."""


class _ModifierReader1(ModifierReader):
    def _default_test(self, failures: Test | None = None) -> Test:
        """Pick the 1s, even where those are a die's top face."""
        return Test("=", 1)

    def _skip_margin_sign(self) -> None:
        """Skip nothing, so `ms>12` is refused."""


class Foundry1(Foundry):
    modifier_reader = _ModifierReader1

    def __init__(self, written: str) -> None:
        super().__init__(written, written.translate(_PLAIN_SIGNS))

    def _sides(self, *, may_be_omitted: bool) -> tuple[Node, Style]:
        """Read a die's sides, which are never omitted, so `2D` is refused."""
        return super()._sides(may_be_omitted=False)
