"""The situational modifiers that game systems share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta

from rollseal.engine.manifest import about
from rollseal.text import sentence_case, set_apart
from rollseal.values import Label, Value

Amount = Annotated[int, Meta(ge=-20, le=20)]

NamedModifier = Literal[
    "natural",
    "easy",
    "piece-of-cake",
    "childs-play",
    "effortless",
    "hard",
    "demanding",
    "tough",
    "severe",
    "herculean",
]
_NAMED: dict[NamedModifier, int] = {
    "natural": 2,
    "easy": 4,
    "piece-of-cake": 6,
    "childs-play": 8,
    "effortless": 10,
    "hard": -2,
    "demanding": -4,
    "tough": -6,
    "severe": -8,
    "herculean": -10,
}
_EXAMPLES: dict[NamedModifier, str] = {
    "natural": "familiar ground",
    "easy": "good tools, and no hurry",
    "piece-of-cake": "a target that stands still",
    "childs-play": "step-by-step instructions",
    "effortless": "done daily for years",
    "hard": "poor light",
    "demanding": "makeshift tools",
    "tough": "from a galloping mount",
    "severe": "in a howling storm",
    "herculean": "blind and bound",
}


class Modifier(Value, frozen=True):
    """A modifier with the reason for it."""

    value: Amount
    label: Label


_LIST = Meta(max_length=20, description="A bonus or penalty for the situation.")
_SPELLINGS = {"piece-of-cake": "piece of cake", "childs-play": "child's play"}
_CAPTIONS = {
    name: f"{sentence_case(_SPELLINGS.get(name, name))} {value:+}".replace("-", "−")
    for name, value in _NAMED.items()
}
if TYPE_CHECKING:  # Callers may give a list; validation turns it into a tuple.
    Modifiers = Sequence[int | Modifier]
    VictoryModifiers = Sequence[int | Modifier | NamedModifier]
else:
    Modifiers = Annotated[tuple[Amount | Modifier, ...], _LIST]
    VictoryModifiers = Annotated[
        tuple[Amount | Modifier | NamedModifier, ...],
        _LIST,
        about(named=_CAPTIONS, examples=_EXAMPLES),
    ]


def add_modifiers(modifiers: Sequence[int | Modifier | NamedModifier]) -> int:
    return sum(map(_amount, modifiers))


def _amount(modifier: int | Modifier | NamedModifier) -> int:
    if isinstance(modifier, Modifier):
        return modifier.value
    return _NAMED[modifier] if isinstance(modifier, str) else modifier


def written(modifiers: Sequence[int | Modifier | NamedModifier]) -> list[str]:
    """Each modifier in words, such as "smoke -1"."""
    reasons = (
        set_apart(each.label)
        if isinstance(each, Modifier)
        else each
        if isinstance(each, str)
        else "modifier"
        for each in modifiers
    )
    return [f"{reason} {_amount(each):+}" for reason, each in zip(reasons, modifiers, strict=True)]
