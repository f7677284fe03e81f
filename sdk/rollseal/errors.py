"""Everything that Rollseal raises."""

from msgspec import Struct


class Reading(Struct, frozen=True):
    """One thing that a refused text may mean, spelt so that it can mean nothing else."""

    formula: str
    dialect: str
    meaning: str
    """The formula, said back in words."""


class RollsealError(Exception):
    """The root of all errors. Its words may change in any release, but its facts stay.

    The message is for the programmer. `plain` says the same for a player, with no paths or JSON.

    `code` is the sort of error. Where they are known, `reason` tells the causes of one code apart,
    `field` is the path of the value at fault, `column` counts from 1 to a fault in a formula, and
    `seq` is the entry that the error is about. `readings` are what a refused formula may mean, and
    `suggestion` is a free name in place of one that is taken.
    """

    code: str = "error"

    def __init__(
        self,
        message: str,
        *,
        code: str | None = None,
        plain: str | None = None,
        reason: str | None = None,
        field: str | None = None,
        column: int | None = None,
        seq: int | None = None,
        readings: tuple[Reading, ...] = (),
        suggestion: str | None = None,
    ) -> None:
        super().__init__(message)
        self.readings, self.suggestion = readings, suggestion
        self.code, self.plain = code or self.code, plain or message
        self.reason, self.field, self.column, self.seq = reason, field, column, seq


class InputError(RollsealError):
    """A value was refused before anything was rolled or recorded."""

    code = "bad_request"


class CheckError(InputError):
    """The rules refuse a check."""

    code = "bad_check"


class ChoiceError(InputError):
    """A choice is not among those that the outcome offers."""

    code = "bad_choice"


class TooComplexError(RollsealError):
    """The exact odds of a check would take too long to work out."""

    code = "too_complex"


class VerificationError(RollsealError):
    """A roll, receipt or ledger does not hold. `code` names the first fault.

    `seq` is the entry that it is in, and `step` the roll's step, from 1, where those are known.
    """

    receipts: tuple[str, ...] = ()
    """For a `fork` that a cutter finds, the signed receipts that prove it."""

    def __init__(
        self,
        message: str,
        *,
        code: str | None = None,
        reason: str | None = None,
        seq: int | None = None,
        step: int | None = None,
    ) -> None:
        super().__init__(message, code=code, reason=reason, seq=seq)
        self.step = step


class RefusedError(RollsealError):
    """The server refused a request, or is not the server that the invite names."""


class UnavailableError(RollsealError):
    """No answer could be had. A request that was under way may or may not have been recorded."""

    code = "unavailable"
    pending: str | None = None
    """If a roll was under way, what `Client.resume` needs to finish it, as one word of text."""
