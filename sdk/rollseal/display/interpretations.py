"""What Rollseal makes of a formula, for its author to check before rolling."""

from msgspec import Struct

from rollseal.errors import Reading


class FormulaWarning(Struct, frozen=True):
    """Why a formula that parses is not rolled: it may not mean what its author thinks."""

    message: str
    rewrite: str | None
    """The whole formula, in the same dialect, as it was more likely meant."""


class Interpretation(Struct, frozen=True):
    """What a formula means, and why it would be refused, if it would be."""

    meaning: str
    """The formula as it stands, said back in words."""
    warnings: tuple[FormulaWarning, ...]
    readings: tuple[Reading, ...] = ()
    """If there is a warning, what may be rolled in its place."""
