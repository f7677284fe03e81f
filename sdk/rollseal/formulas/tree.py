"""The syntax tree that every dialect is read into."""

from typing import Literal

from msgspec import Struct

from rollseal.formulas.modifiers import Cosmetic, TermModifier, Test

Style = Literal["", "F", "c", "%"]
"""An ordinary die, a Fate die, a coin, or Avrae's die of tens."""

_FACES: dict[Style, range] = {"F": range(-1, 2), "c": range(2), "%": range(0, 100, 10)}


def faces_of(style: Style, sides: int) -> range:
    """What a die shows for each face that can be drawn, from 1 up."""
    return _FACES[style] if style else range(1, sides + 1)


class Number(Struct, frozen=True):
    value: float


class DiceTerm(Struct, frozen=True):
    text: str
    count: "Node"
    sides: "Node"
    style: Style
    modifiers: tuple[TermModifier, ...]
    size: tuple[int, int] | None
    """The count and sides, where both are plain numbers."""
    value: float | None
    cosmetics: tuple[Cosmetic, ...] = ()


class PoolOfDice(Struct, frozen=True):
    """A pool whose members are the kept dice of some terms, each with `bonus` added."""

    text: str
    terms: tuple[DiceTerm, ...]
    bonus: "Node"
    modifiers: tuple[TermModifier, ...]
    value: None = None


class Pool(Struct, frozen=True):
    text: str
    members: tuple["Node", ...]
    modifiers: tuple[TermModifier, ...]
    value: float | None


class Call(Struct, frozen=True):
    name: str
    arguments: tuple["Node", ...]
    value: float | None


class Negation(Struct, frozen=True):
    operand: "Node"
    value: float | None


class Operation(Struct, frozen=True):
    at: int
    operator: str
    operand: "Node"


class Operations(Struct, frozen=True):
    """Operations of one precedence. Flat, so that a long sum is not a deep tree."""

    first: "Node"
    rest: tuple[Operation, ...]
    value: float | None


class Labelled(Struct, frozen=True):
    text: str
    operand: "Node"
    label: str
    value: float | None
    is_inline: bool = False
    """Whether it is an inline roll of Roll20, whose dice are out of a group's reach."""


Node = Number | DiceTerm | PoolOfDice | Pool | Call | Negation | Operations | Labelled
"""Every node has a `value`: its total if it draws no dice, and otherwise None."""


class PlainTerm(Struct, frozen=True):
    text: str
    count: int
    sides: int
    kept: slice | None = None
    """Which of the sorted faces count, if not all."""
    explodes: bool = False


class PlainSum(Struct, frozen=True):
    """An everyday formula, such as 4d6kh3 + 2, in a form that is quick to roll."""

    terms: tuple[PlainTerm, ...]
    constant: int
    is_bare: bool
    """Whether no term has a modifier."""


class Spelling(Struct, frozen=True):
    """How some dice or a pool were spelt, from index `at` of the text."""

    at: int
    head: str
    modifiers: tuple[str, ...]
    node: Node


class Target(Struct, frozen=True):
    """What a formula's total is to meet, from index `at` of the text."""

    at: int
    test: Test


class Parsed(Struct, frozen=True):
    """A formula's tree, with what its doubts and its description need of the text."""

    root: Node
    text: str
    """The formula without its chat command, target or comment."""
    plain: str
    """All that was written, with each sign in its plain form and at the same index."""
    comment: str
    comment_at: int
    spellings: tuple[Spelling, ...]
    plain_sum: PlainSum | None
    target: Target | None = None
    omitted_sides: tuple[int, ...] = ()
    """The indexes in the text at which a die's sides were left out."""
    ignored_word: str = ""
    """A word that asks for something which can't be done here, and so does nothing."""
