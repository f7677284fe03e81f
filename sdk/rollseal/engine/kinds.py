"""The values that a game system's own are built on: checks, outcomes, choices and steps."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, TypeVar

from msgspec import Meta

from rollseal.values import Hex32, Integer, Value

Fields = Annotated[dict[str, Any], Meta(description="Its fields depend on the game system.")]
"""A check, an outcome or a choice in its JSON form."""


class BaseChoice(Value, frozen=True, tag_field="type"):
    """Something that a player may do with an outcome."""


class Accept(BaseChoice, frozen=True, tag="accept"):
    """Let the outcome stand, and close the roll."""


class _OfKind(Value, frozen=True, tag_field="kind"):
    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class BaseOutcome(_OfKind, frozen=True):
    """What a roll came to, in numbers and codes. Sentences are made from it, and never signed."""

    if TYPE_CHECKING:  # Each outcome declares it, with its own types and in its own place.

        @property
        def choices(self) -> tuple[BaseChoice, ...]: ...


class VoidOutcome(BaseOutcome, frozen=True, kw_only=True, tag="void"):
    """Stands in for the outcome of a roll on which its game system failed."""

    void: Literal["system_failed"]
    choices: tuple[Accept, ...]


if TYPE_CHECKING:  # A default lets callers write a bare `Roll`; `typing` has it only from 3.13.
    import typing_extensions

    OutcomeT_co = typing_extensions.TypeVar(
        "OutcomeT_co", bound=BaseOutcome, covariant=True, default=BaseOutcome
    )
else:
    OutcomeT_co = TypeVar("OutcomeT_co", bound=BaseOutcome, covariant=True)

OutcomeT = TypeVar("OutcomeT", bound=BaseOutcome)


class BaseCheck(_OfKind, Generic[OutcomeT_co], frozen=True, omit_defaults=True):
    """What is to be rolled. Its type parameter tells a type checker which outcome comes back."""


class Group(Value, frozen=True, omit_defaults=True):
    """Fields of a check that belong together, such as a skill's level and what it must reach."""


AnyCheck = BaseCheck | str | Mapping[str, Any]
"""A check, a formula's text, or a check's JSON form."""

if TYPE_CHECKING:
    _Choice = BaseChoice
else:
    _Choice = Fields


class Step(Value, frozen=True):
    """One seed and the `(sides, face)` drawn from it. Every step but the first has a choice."""

    choice: _Choice | None
    seed: Hex32
    dice: tuple[tuple[Integer, Integer], ...]


def is_third_party(kind: str) -> bool:
    return "." in kind


PolicyAnswer = (
    BaseChoice | Mapping[str, Any] | type[BaseChoice] | tuple[type[BaseChoice], ...] | None
)
"""What a policy gives: a choice, the types that it wants with the best first, or None for none."""
