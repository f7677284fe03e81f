"""Find the table or the seat that someone means by a name or an id."""

from collections.abc import Sequence
from typing import TypeVar

from rollseal import InputError, SeatStatus, Table
from rollseal.wording.text import listing

Named = TypeVar("Named", Table, SeatStatus)

_SHORT_ID = 6
"""As much of an id as the table page shows beside a name that two tables share."""


def pick(what: str, wanted: str | None, among: Sequence[Named]) -> Named:
    word = (wanted or "").strip().casefold()
    # An id comes first, or a table that was named after another's id would put it out of reach.
    found = [each for each in among if each.id == word]
    found = found or [each for each in among if each.name.casefold() == word]
    if not found and len(word) >= _SHORT_ID:
        found = [each for each in among if each.id.startswith(word)]
    if len(found) == 1:
        return found[0]
    given = "missing" if wanted is None else f'"{wanted}"'
    options = listing((f'"{each.name}" ({each.id})' for each in (found or among)[:20]), "or")
    raise InputError(f"{what} is {given}, but must be the name or id of just one of: {options}.")
