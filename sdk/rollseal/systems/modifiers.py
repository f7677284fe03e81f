"""Bonuses and penalties for the situation, which any game system's check may take."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from rollseal.values import Label, Value
from rollseal.wording.text import set_apart

Amount = Annotated[int, Meta(ge=-20, le=20)]


class Modifier(Value, frozen=True):
    """A modifier with the reason for it."""

    value: Amount
    label: Label


AS_A_FIELD = Meta(max_length=20, description="A bonus or penalty for the situation.")

if TYPE_CHECKING:  # Callers may give a list; validation turns it into a tuple.
    Modifiers = Sequence[int | Modifier]
else:
    Modifiers = Annotated[tuple[Amount | Modifier, ...], AS_A_FIELD]


def sum_modifiers(modifiers: Modifiers) -> int:
    return sum(each.value if isinstance(each, Modifier) else each for each in modifiers)


def modifiers_in_words(modifiers: Modifiers) -> list[str]:
    """Each modifier in words, such as "smoke -1"."""
    return [
        f"{set_apart(each.label)} {each.value:+}"
        if isinstance(each, Modifier)
        else f"modifier {each:+}"
        for each in modifiers
    ]
