"""The grammar of the modifiers that follow dice and pools in Foundry's dialect."""

import re
from collections.abc import Callable

from rollseal.formulas import modifiers as m
from rollseal.formulas.dialects.scanner import Scanner, token
from rollseal.formulas.modifiers import Test
from rollseal.formulas.refusals import FormulaFault, require_few_modifiers, whole_number
from rollseal.formulas.tree import Style, faces_of

# "xodd" is x and then odd.
_NAMES = r"min|max|ms|even|odd|rr|[rx]o(?!dd)|k[hl]?|d[hlf]|c[sf]|sf|r"
_NAME = token(rf"{_NAMES}|[xd!]")
# After a space, "x 10" would more likely mean times ten, and "d8" another die.
_SPACED_NAME = token(rf"(?:{_NAMES})(?![a-z])")
_CALL = token(r"c([01])(?![0-9])")
_COMPARISON = token(r"[<>]=?|[=≤≥]")
_NUMBER, _MINUS, _OVER = token(r"(?=[0-9(])"), token("-"), token(r">=?|[=≥]")


class ModifierReader:
    """Reads the modifiers of dice of one `style`, or with None, those of a pool."""

    # Roll20's "!!", "!p" and "!>5", and Avrae's "ra6", are left unread, so that they are refused.
    start = token(r"(?!ra[0-9])[a-z]|!(?![!p]|[<>](?!=))")

    def __init__(
        self, scanner: Scanner, constant: Callable[[], float], style: Style | None
    ) -> None:
        self._scanner, self._constant, self._style = scanner, constant, style
        self._name, self._at = "", 0
        self._failed: Test | None = None
        """The dice that the latest counting modifier takes for failures."""
        self.modifiers: list[m.TermModifier] = []
        self.spelt: list[str] = []

    def read(self) -> None:
        scanner = self._scanner
        while scanner.peek(self.start):
            after, self._at = scanner.at, scanner.ahead
            modifier: m.TermModifier
            if self._style == "c" and (call := scanner.take(_CALL)):
                modifier = self._count(Test("=", int(call[1])))
            elif name := scanner.take(_NAME, touching=True) or scanner.take(_SPACED_NAME):
                modifier = self._modifier(name[0].lower())
                if self._style is None:
                    _require_for_pool(modifier, name)
            else:
                break
            self.modifiers.append(modifier)
            self.spelt.append(scanner.since(after))
            require_few_modifiers(self._at, len(self.modifiers))

    def _modifier(self, name: str) -> m.TermModifier:
        self._name = name
        if name in ("even", "odd"):
            return self._count(Test(name, None))
        if name in ("min", "max"):
            return m.Clamp(name == "min", self._whole(self._signed()))
        if name == "ms":
            self._skip_margin_sign()
            return m.Margin(self._whole(self._signed()))
        if name == "cs":
            return self._count(self._test(self._number()) or Test("=", None))
        if name == "cf":
            test = self._test(self._number()) or self._default_test()
            return self._count(test, of_failures=True)
        if name == "df":
            test = self._test(self._number()) or self._default_test(self._failed)
            return m.Deduct(test, "minus one")
        if name == "sf":
            test = self._test(self._number()) or self._default_test()
            return m.Deduct(test, "minus its face")
        return self._keep_or_drop() if name[0] in "kd" else self._reroll_or_explode()

    def _count(self, test: Test, *, of_failures: bool = False) -> m.Count:
        self._failed = test if of_failures else test.opposite()
        return m.Count(test)

    def _keep_or_drop(self) -> m.KeepOrDrop:
        number = self._number()
        if number is None and self._scanner.peek(_COMPARISON):
            raise self._scanner.expected("how many dice, as in kh3")
        return self._keep_or_drop_so_many(1 if number is None else self._whole(number, least=0))

    def _keep_or_drop_so_many(self, number: int) -> m.KeepOrDrop:
        keeps, highest = self._name[0] == "k", self._name in ("k", "kh", "dh")
        return m.KeepOrDrop(keeps, highest, number, never_drops_all=True)

    def _reroll_or_explode(self) -> m.RerollOrExplode:
        number, cap = self._number(), None
        if number is not None and self._scanner.peek(_COMPARISON):
            cap, number = self._whole(number, least=0), None
        replaces = self._name[0] == "r"
        test = self._test(number) or (self._default_test() if replaces else Test("=", None))
        repeats = self._name in ("rr", "x", "!")
        return m.RerollOrExplode(self._at, test, replaces, repeats, cap)

    def _test(self, number: float | None) -> Test | None:
        if number is None and (sign := self._scanner.take(_COMPARISON)):
            return Test({"≤": "<=", "≥": ">="}.get(sign[0], sign[0]), self._signed())
        return None if number is None else Test("=", number)

    def _default_test(self, failures: Test | None = None) -> Test:
        """What a modifier with no number picks: `failures`, or else the lowest face."""
        return failures or Test("=", faces_of(self._style or "", 1).start)

    def _skip_margin_sign(self) -> None:
        """`ms>12` means the same as `ms12`."""
        self._scanner.take(_OVER)

    def _number(self) -> float | None:
        return self._constant() if self._scanner.take(_NUMBER, touching=True) else None

    def _signed(self) -> float:
        sign = -1 if self._scanner.take(_MINUS) else 1
        if not self._scanner.peek(_NUMBER):
            raise self._scanner.expected(f'a number for "{self._name}"')
        return sign * self._constant()

    def _whole(self, number: float, least: int | None = None) -> int:
        return whole_number(self._at, self._name, number, least)


def _require_for_pool(modifier: m.TermModifier, name: re.Match[str]) -> None:
    if not name[0].lower().startswith(("k", "d", "c")) or isinstance(modifier, m.Deduct):
        reason = f'a pool takes keep, drop, cs and cf, but not "{name[0]}".'
        raise FormulaFault(name.start(), reason)
    if isinstance(modifier, m.Count) and not modifier.test.targets:
        raise FormulaFault(name.start(), "a pool has no top face, so cs needs a target: cs>=4.")
