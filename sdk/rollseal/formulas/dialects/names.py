"""How a dialect writes a name that data fills in."""

import re
import sys
from collections.abc import Mapping
from decimal import Decimal
from functools import cached_property

from rollseal.values import int_if_whole
from rollseal.wording.text import listing

Data = Mapping[str, int | float | str]

_LABEL = re.compile(r"\[[^\[\]]*\]")


class Names:
    """Foundry's `@str.mod`. Labels and comments are matched only so as to be passed over."""

    signs = "@"
    """What a name may start with."""
    marker = "@"
    """A character that every name has, so that a text without it needs no search."""
    most = sys.maxsize
    """How many different ones a formula may have."""
    _prose, _name = r"\[[^\]]*\]?|#.*", r"@({key}[A-Za-z0-9_.-]+)"
    """`{key}` opens the group around a name's key, which only some patterns capture."""

    @cached_property
    def keys(self) -> re.Pattern[str]:
        return re.compile(rf"{self._prose}|{self._name.replace('{key}', '')}", re.DOTALL)

    @cached_property
    def pieces(self) -> re.Pattern[str]:
        return re.compile(rf"({self._prose}|{self._name.replace('{key}', '?:')})", re.DOTALL)

    @cached_property
    def operands(self) -> re.Pattern[str]:
        name = self._name.replace("{key}", "?:")
        return re.compile(rf"{self._prose}|[-*/%−–—×÷]\s*(?=({name}))", re.DOTALL)

    def uses(self, formula: str) -> list[re.Match[str]]:
        """One use of each name, in the order of their first. Group 1 is its key in the data."""
        if self.marker not in formula:
            return []
        uses = {found[1]: found for found in self.keys.finditer(formula)}
        return [found for key, found in uses.items() if key]

    def text_for(self, name: str, data: Data) -> str | None:
        return None if (value := data.get(name[1:])) is None else _written(value)

    def advice_on_missing(self, name: str) -> str:
        if "-" in name[:60]:
            return 'To subtract, put a space before the "-".'
        return "Give it one, or write its number in its place."

    def hiding(self, text: str) -> str:
        """What a value has that would hide the text after it, if anything."""
        bare = _LABEL.sub("", text)
        return 'a "#" or an open "["' if "#" in bare or "[" in bare else ""


class SheetNames(Names):
    """Roll20's `@{attribute}`, `%{ability}` and `?{Query|default}`."""

    signs, marker, most = "@%?", "{", 100
    _prose = r"\[\[|\[[^\[\]]*+\]|\\.*"
    _name = r"[@%?]\{({key}(?<=\?\{)[^{}|]++|[^{}]++)(?:\|(?:[^{}]|\{[^{}]*+\})*+)?\}"

    def text_for(self, name: str, data: Data) -> str | None:
        key, *options = name[2:-1].split("|") if name[0] == "?" else [name[2:-1]]
        if (value := data.get(key)) is None:
            return options[0] if len(options) == 1 else None
        text = _written(value)
        return _choices(options).get(text, text) if len(options) > 1 else text

    def advice_on_missing(self, name: str) -> str:
        if name[0] == "?" and len(options := name[2:-1].split("|")[1:]) > 1:
            offered = [label[:30] for label in _choices(options[:10])]
            return (
                f"Give it one of {listing(offered, 'or')}, or write that one's value in its place."
            )
        return "Give it one, or write its number in its place."

    def hiding(self, text: str) -> str:
        bare = _LABEL.sub("", text)
        hides = "\\" in bare or "#" in bare or bare.count("[") != bare.count("]")
        return 'a "\\", a "#" or an open "["' if hides else ""


def _choices(options: list[str]) -> dict[str, str]:
    """A drop-down's values by their labels. Each option is `label,value`, or both in one."""
    parts = (option.partition(",") for option in options)
    return {label.strip(): value if comma else label for label, comma, value in parts}


def _written(value: int | float | str) -> str:
    # A float's own text may have an exponent, which a formula can't.
    return f"{Decimal(repr(int_if_whole(value))):f}" if isinstance(value, float) else str(value)
