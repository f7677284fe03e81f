"""The grammar of Roll20's modifiers. They act in a fixed order, however they are written."""

from collections import defaultdict
from collections.abc import Callable
from typing import Literal

from rollseal.formulas import modifiers as m
from rollseal.formulas.dialects.scanner import Scanner, token
from rollseal.formulas.modifiers import Test
from rollseal.formulas.refusals import FormulaFault, require_few_modifiers, whole_number
from rollseal.formulas.tree import Style

_NAME = token(r"!!|!p|!|ro|r|c[sf]|[kd][hl]?|s[ad]?|mt?|f")
_COMPARISON = token(r"[<>]=?|[=≤≥]")
_NUMBER, _MINUS = token(r"(?=[0-9(]|\[\[)"), token("-")

_SIGNS = {"<": "<=", ">": ">=", "≤": "<=", "≥": ">="}
_JOINS: dict[str, Literal["plainly", "compounding", "penetrating"]] = {
    "!": "plainly",
    "!!": "compounding",
    "!p": "penetrating",
}
_SUCCESS = ""
"""The name of the modifier that is a comparison alone."""


class ModifierReader:
    """Reads the modifiers of dice of one `style`, or with None, those of a group."""

    def __init__(
        self, scanner: Scanner, constant: Callable[[], float], style: Style | None
    ) -> None:
        self._scanner, self._constant, self._style = scanner, constant, style
        self._places: dict[str, int] = {}
        self._tests: dict[str, list[Test]] = defaultdict(list)
        """A modifier that is written twice acts once, on what either would pick."""
        self._keeps_and_drops: list[m.KeepOrDrop] = []
        self._sets: dict[str, m.Sets] = {}
        self._sort: list[m.Sort] = []

    def read(self) -> tuple[tuple[m.TermModifier, ...], tuple[m.Cosmetic, ...]]:
        scanner, modifiers = self._scanner, 0
        while found := scanner.take(_NAME, touching=True) or scanner.peek(_COMPARISON):
            name = found[0].lower() if found.re is _NAME else _SUCCESS
            modifiers += 1
            require_few_modifiers(found.start(), modifiers)
            self._places[name] = found.start()
            self._modifier(found.start(), name)
        return (
            *self._rerolls_and_explosions(),
            *self._keeps_and_drops,
            *self._counts(),
        ), self._cosmetics()

    def _modifier(self, at: int, name: str) -> None:
        if name.startswith(("k", "d")):
            number = self._whole(at, name, least=0, default=1)
            self._keeps_and_drops.append(
                m.KeepOrDrop(name[0] == "k", name in ("k", "kh", "dh"), number)
            )
        elif self._style is None and name not in (_SUCCESS, "f"):
            reason = f'a group takes keep, drop, successes and failures, but not "{name}".'
            raise FormulaFault(at, reason)
        elif name in ("m", "mt"):
            least = self._whole(at, name, least=1, default=2)
            self._sets[name] = m.Sets(least, self._test() or m.EVERY_FACE)
        elif name.startswith("s"):
            self._sort = [m.Sort(descending=name == "sd")]
        elif test := self._test() or self._default_test(name):
            self._tests[name].append(test)
        else:
            raise self._scanner.expected("which dice fail, as in f1 or f<2")

    def _rerolls_and_explosions(self) -> list[m.RerollOrExplode]:
        until, once = self._reroll("r"), self._reroll("ro")
        # A die that is rerolled once may land on a face that is rerolled always.
        rerolls = until + once + until if once else until
        match [name for name in self._places if name in _JOINS]:
            case []:
                return [*rerolls]
            case [name]:
                at, test = self._places[name], m.any_of(self._tests[name])
                explosion = m.RerollOrExplode(
                    at, test, replaces=False, repeats=True, joins=_JOINS[name], rerolls=rerolls
                )
                return [*rerolls, explosion]
            case names:
                reason = "dice may explode, compound or penetrate, but only one of these."
                raise FormulaFault(self._places[names[1]], reason)

    def _reroll(self, name: str) -> tuple[m.RerollOrExplode, ...]:
        if name not in self._places:
            return ()
        test = m.any_of(self._tests[name])
        return (m.RerollOrExplode(self._places[name], test, replaces=True, repeats=name == "r"),)

    def _counts(self) -> list[m.TermModifier]:
        places, tests = self._places, self._tests
        if _SUCCESS not in places:
            if "f" in places:
                reason = "failures are taken from successes, so say what succeeds, as in >5f1."
                raise FormulaFault(places["f"], reason)
            return [self._sets["mt"]] if "mt" in places else []
        if "mt" in places:
            raise FormulaFault(places["mt"], "a term may count matches or successes, not both.")
        failures = [m.Deduct(m.any_of(tests["f"]), "one less")] if "f" in places else []
        return [m.Count(m.any_of(tests[_SUCCESS])), *failures]

    def _cosmetics(self) -> tuple[m.Cosmetic, ...]:
        cosmetics: list[m.Cosmetic] = [*self._sets.values(), *self._sort]
        if "cs" in self._places:
            cosmetics.append(m.Flag("critical", m.any_of(self._tests["cs"])))
        if "cf" in self._places:
            cosmetics.append(m.Flag("fumble", m.any_of(self._tests["cf"])))
        return tuple(cosmetics)

    def _default_test(self, name: str) -> Test | None:
        """What a modifier with no number picks, or None if it needs one."""
        if name in ("r", "ro", "cf"):
            return Test("=", -1 if self._style == "F" else 1)
        return None if name == "f" else Test("=", None)

    def _test(self) -> Test | None:
        scanner = self._scanner
        if scanner.take(_NUMBER, touching=True):
            return Test("=", self._constant())
        if not (comparison := scanner.take(_COMPARISON)):
            return None
        sign = -1 if scanner.take(_MINUS) else 1
        if not scanner.peek(_NUMBER):
            raise scanner.expected("a number to compare with")
        return Test(_SIGNS.get(comparison[0], comparison[0]), sign * self._constant())

    def _whole(self, at: int, name: str, *, least: int, default: int) -> int:
        if not self._scanner.take(_NUMBER, touching=True):
            return default
        return whole_number(at, name, self._constant(), least)
