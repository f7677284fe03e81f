"""What the server keeps of a seat's characters. None of it is signed, or part of the ledger."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct

from rollseal.ledger.records import Visibility
from rollseal.values import Value, line

MAX_CHARACTERS = 200
MAX_SORTS_OF_POINT = 20
MAX_CHARACTER_BYTES = 200_000
"""Of all of one seat's characters together, as JSON."""

Typed = Mapping[str, str]
"""What a form's fields hold, by each one's full name."""
Title = Annotated[str, line(200, shortest=1)]
Amount = Annotated[int, Meta(ge=-1_000_000, le=1_000_000)]


class Shortcut(Value, frozen=True):
    """A named skill, or a favourite roll: what one press puts into a form."""

    kind: Title
    typed: Typed
    visibility: Visibility = "public"


class Points(Struct, frozen=True):
    """How a character stands with one sort of point, such as Wyrd."""

    left: int
    """What can be spent now."""
    held: int
    """What blind rolls may have spent in secret. It is not in `left`."""
    unspent: int | None
    """How much of that would come back if they were revealed. Only a GM is told."""


class Character(Struct, frozen=True):
    """Of another seat's, a GM is told only the names and the points."""

    name: str
    """Empty for the seat itself."""
    points: Mapping[str, Points]
    numbers: Mapping[str, Typed]
    """By kind, those of its usual check. The latest kind comes last."""
    skills: Mapping[str, Shortcut]
    favourites: Mapping[str, Shortcut]
    former_names: tuple[str, ...]
    """A roll under one of these is this character's, unless another has since been so named."""
