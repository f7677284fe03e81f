"""The base of every value, and the constrained types that values share."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

MAX_INTEGER = 2**53
"""The largest integer that JavaScript reads exactly."""


class Value(Struct, frozen=True, forbid_unknown_fields=True):
    """A frozen value that refuses unknown fields, which in signed bytes would go unchecked."""


def matching(pattern: str, meaning: str, *, shortest: int = 0, longest: int | None = None) -> Meta:
    """Constrain a string. `meaning` completes "it must be ..." in error messages."""
    # In Python, `$` alone lets a trailing newline through.
    whole = rf"^{pattern}$(?!\n)"
    sizes: dict[str, Any] = {"min_length": shortest or None, "max_length": longest}
    return Meta(pattern=whole, description=meaning, extra={"meaning": meaning}, **sizes)


def line(longest: int, *, shortest: int = 0) -> Meta:
    """Constrain a string to one line of users' text."""
    size = f"{shortest} to {longest}" if shortest else f"at most {longest}"
    meaning = f"text of {size} characters, with no control characters"
    return matching(r"[^\x00-\x1f\x7f-\x9f]*", meaning, shortest=shortest, longest=longest)


def legible(longest: int) -> Meta:
    """Constrain a game system's word or symbol: not blank, and with no effect on what follows."""
    meaning = f"text of 1 to {longest} printable characters"
    pattern = r"(?=.*\S)[^\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]*"
    return matching(pattern, meaning, longest=longest)


Integer = Annotated[int, Meta(ge=-MAX_INTEGER, le=MAX_INTEGER)]
Hex32 = Annotated[str, matching("[0-9a-f]{64}", "64 lower-case hex digits")]
Label = Annotated[str, line(200)]
Actor = Annotated[str, line(100)]
Name = Annotated[str, line(100, shortest=1)]
DialectName = Literal["foundry", "avrae", "roll20"]


def int_if_whole(number: float) -> int | float:
    """A number as totals are written: 7, and never 7.0."""
    return int(number) if number % 1 == 0 else number
