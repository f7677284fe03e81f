"""What a client has found wrong, kept until its user dismisses it."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from rollseal.wording.phrases import PHRASES

AlarmCode = Literal["fork", "forged_cut", "false_lapse", "not_yours", "earlier"]
ALARMING: tuple[AlarmCode, ...] = ("fork", "forged_cut", "false_lapse", "not_yours")
"""The codes that raise an alarm, the gravest first. `earlier` is only a list to look over."""


class Finding(Struct, frozen=True):
    """One entry of an alarm."""

    code: AlarmCode
    seq: int
    receipts: tuple[str, ...]


class Alarm(Struct, frozen=True):
    """Every entry with one sort of fault. `str(alarm)` tells the user what to do."""

    code: AlarmCode
    seqs: tuple[int, ...]
    receipts: tuple[str, ...]
    """The proof, to show to the table. It opens no seal."""

    def __str__(self) -> str:
        return PHRASES[f"alarm.{self.code}"]


def alarm_of(code: AlarmCode, findings: Iterable[Finding]) -> Alarm | None:
    alike = sorted((each for each in findings if each.code == code), key=lambda each: each.seq)
    seqs = dict.fromkeys(each.seq for each in alike)
    receipts = dict.fromkeys(receipt for each in alike for receipt in each.receipts)
    return Alarm(code, tuple(seqs), tuple(receipts)) if alike else None
