"""What Rollseal makes of a formula, for its author to check before rolling."""

from msgspec import Struct


class FormulaWarning(Struct, frozen=True):
    """A part of a formula that rolls, but may not mean what its author thinks."""

    message: str
    rewrite: str | None
    """The whole formula, in the same dialect, as it was more likely meant."""


class Interpretation(Struct, frozen=True):
    meaning: str
    """The formula, said back in words."""
    warnings: tuple[FormulaWarning, ...]
