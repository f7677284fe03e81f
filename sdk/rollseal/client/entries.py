"""What the client hands back, once it has verified it."""

from typing import Generic, Literal, cast

from msgspec import Struct

from rollseal.engine.kinds import OutcomeT_co
from rollseal.engine.rolls import Roll
from rollseal.errors import RefusedError
from rollseal.ledger.cuts import Cut
from rollseal.ledger.records import Record, RollRecord, SealedRecord, roll_shown
from rollseal.ledger.signatures import tag_of
from rollseal.ledger.verdicts import Mine
from rollseal.wording.phrases import PHRASES

_UNREADABLE = "An entry that only a newer release of Rollseal can check."


TestimonyCode = Literal[
    "my_cut", "forged_cut", "false_lapse", "late_cut", "lost_cut", "other_client", "elsewhere"
]


class Testimony(Struct, frozen=True):
    """What this client alone can know of a roll. `str(testimony)` tells its user what to do."""

    code: TestimonyCode
    seq: int
    is_alarm: bool = False
    """Whether it is among the client's alarms, or was until that was dismissed."""

    def __str__(self) -> str:
        return PHRASES[f"testimony.{self.code}"].format(seq=self.seq)


class Entry(Struct, frozen=True):
    """One entry of a ledger. `str(entry)` is a line for people."""

    seq: int
    receipt: str
    record: Record | None
    """The entry's record. None if it is signed and in its place, but was not checked in full."""
    unchecked: Record | None = None
    """When `record` is None, a roll whose dice hold, but whose rules are not installed."""
    cut: Cut | None = None
    """A roll's cut, unless this client has seen too little of the ledger before it."""
    testimony: Testimony | None = None
    """What this client alone knows of the roll. Only a watch gives it."""
    mine: Mine | None = None
    """What of the roll this player made. None if it is no roll, or the client has no secret."""

    @property
    def roll(self) -> Roll | None:
        """The roll that this entry makes or reveals, if this seat may see it."""
        return shown.roll if (shown := roll_shown(self.record)) else None

    def __str__(self) -> str:
        return str(self.record or self.unchecked or _UNREADABLE)


class Rolled(Struct, Generic[OutcomeT_co], frozen=True):
    """A roll that this seat asked for. `str(rolled)` is a line for people."""

    seq: int
    receipt: str
    record: RollRecord | SealedRecord
    """The roll's record, which is sealed only when a player rolls blind."""
    cut: Cut | None = None
    """Whether it was cut. None only if an earlier step was made too long ago to tell."""
    mine: Mine | None = None

    @property
    def roll(self) -> Roll[OutcomeT_co]:
        if isinstance(self.record, SealedRecord):
            message = "This roll is blind, so only a GM can see it."
            raise RefusedError(message, code="forbidden", reason="blind")
        return cast("Roll[OutcomeT_co]", self.record.roll)

    @property
    def outcome(self) -> OutcomeT_co:
        return self.roll.outcome

    @property
    def reference(self) -> str:
        """A name for `choose` that fits in a button. Unlike `seq`, no other roll can get it."""
        return f"{self.seq}/{tag_of(self.receipt)}"

    def __str__(self) -> str:
        return str(self.record)
