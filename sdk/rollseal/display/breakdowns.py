"""A roll's dice, laid out for display. Derived from the roll on demand, and never signed."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Struct

from rollseal.values import legible
from rollseal.wording.text import compact, decimal, listing, printable

Mark = Literal["dropped", "rerolled", "exploded", "counted", "critical", "fumble", "matched"]
Tone = Literal["good", "mixed", "bad", "neutral"]


class Band(Struct, frozen=True):
    """One of the results that a game names, such as a weak hit. Its tone is for the roller."""

    name: Annotated[str, legible(40)]
    tone: Tone


class Die(Struct, frozen=True):
    """One die, such as a `d6`, `dF` or `dc`; or, with an empty `name`, one member of a pool."""

    name: str
    face: int | float
    value: int | float
    """What it adds to its term while `kept`."""
    kept: bool = True
    marks: tuple[Mark, ...] = ()
    replaced: tuple[int, ...] = ()
    """If it was rerolled in its place, the faces that it showed before."""
    text: Annotated[str, legible(12)] | None = None
    """What its face shows in place of the number, such as "A♠"."""

    def __str__(self) -> str:
        adjusted = self.kept and self.value not in (self.face, 0) and "counted" not in self.marks
        notes = [*self.marks, f"as {decimal(self.value)}"] if adjusted else self.marks
        if not (self.kept or notes):
            notes = ["not kept"]
        if self.replaced:
            notes = [f"rerolled from {listing(self.replaced)}", *notes]
        face = self.text or decimal(self.face)
        return f"{face} ({', '.join(notes)})" if notes else face


class Term(Struct, frozen=True):
    """Dice that were rolled together, or a labelled part of a formula."""

    text: str
    label: str
    dice: tuple[Die, ...]
    total: int | float | None
    """None if the dice are not added up, or the roll went void before they were."""

    def __str__(self) -> str:
        label = f" [{compact(self.label)}]" if self.label else ""
        dice = f": {', '.join(map(str, self.dice))}" if self.dice else ""
        total = "" if self.total is None else f" = {decimal(self.total)}"
        return printable(f"{compact(self.text)}{label}{dice}{total}")


class FollowUp(Struct, frozen=True):
    """A roll that an outcome has earned, such as damage after a hit."""

    caption: str
    check: Mapping[str, Any]
    """A `kind`, and those of its fields that the outcome settles."""


class Breakdown(Struct, frozen=True):
    """All that an interface needs to show a roll without knowing its rules."""

    summary: str
    terms: tuple[Term, ...]
    choices: tuple[str, ...]
    """A caption for each of the outcome's `choices`, in order; none if its rules are absent."""
    total: int | float | None = None
    """The number to show large."""
    score: int | float | None = None
    """What ranks rolls of one kind against each other. Higher is better."""
    spent: tuple[tuple[str, int], ...] = ()
    """The points that the whole roll has cost so far, each with its name."""
    follow_ups: tuple[FollowUp, ...] = ()
    left: tuple[tuple[str, int], ...] = ()
    """What the open choices can still use, such as rerolls, each with its name."""
    band: Band | None = None

    def __str__(self) -> str:
        spent = [printable(f"{points} {name} spent") for name, points in self.spent]
        left = [printable(f"{name} left: {number}") for name, number in self.left]
        lines = [*map(str, self.terms), *self._band_line(), *spent, *left]
        return "\n".join([self.summary, *(f"  {line}" for line in lines)])

    def _band_line(self) -> list[str]:
        """The band, unless the summary or a term's label already names it."""
        if self.band is None:
            return []
        name = self.band.name.replace("-", " ")
        said = "\n".join([self.summary, *(term.label for term in self.terms)]).replace("-", " ")
        if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", said, re.IGNORECASE):
            return []
        return [printable(f"Result: {self.band.name}")]
