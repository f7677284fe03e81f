"""Whether a roll was cut: whether another seat supplied half of its nonce, once it was declared."""

from collections.abc import Iterable
from typing import Literal, get_args

from msgspec import Struct

from rollseal.engine.rolls import is_accepted
from rollseal.ledger.records import RollRecord, SealedRecord, Seat
from rollseal.ledger.tickets import HALF
from rollseal.phrases import PHRASES
from rollseal.text import count, listing, set_apart

CutState = Literal["cut", "overtaken", "lapsed", "uncut"]
STATES: tuple[CutState, ...] = get_args(CutState)
"""From the one that proves most."""


class Cut(Struct, frozen=True):
    """What a ledger shows of how a roll's nonces were made. `str(cut)` is a mark for a card."""

    state: CutState
    """That of its weakest step. It is `lapsed` if the cutter was not heard from, and `overtaken`
    if the roller declared or rolled something else between the declaration and the roll."""
    cutters: tuple[Seat, ...] = ()
    """Those who were asked, in the steps of that state."""
    asked: bool = False
    """Whether the roller asked for a cut."""
    unrolled: int = 0
    """How many declarations the seat had left unrolled just before."""

    def __str__(self) -> str:
        mark = _phrase("mark", self)
        return (
            PHRASES["mark.unrolled"].format(mark=mark, number=self.unrolled)
            if self.unrolled
            else mark
        )


UNCUT = Cut("uncut")


def weakest(steps: Iterable[Cut]) -> Cut:
    cuts = list(steps)
    state = max((each.state for each in cuts), key=STATES.index)
    alike = [each for each in cuts if each.state == state]
    return Cut(
        state,
        tuple(dict.fromkeys(cutter for each in alike for cutter in each.cutters)),
        all(each.asked for each in alike),
        sum(each.unrolled for each in cuts),
    )


def cut_by_itself(record: RollRecord | SealedRecord) -> Cut | None:
    """All that one receipt shows: that a nonce is too short to have been cut."""
    return None if all(len(nonce) == 2 * HALF for nonce in _nonces(record)) else UNCUT


def who_could_steer(record: RollRecord | SealedRecord, cut: Cut | None) -> str:
    name, cut = set_apart(record.seat.name), cut or cut_by_itself(record)
    told = [_phrase("steer", cut, roller=name) if cut else PHRASES["steer.unknown"]]
    if cut is None or cut.state in ("lapsed", "uncut"):
        told.append(PHRASES["steer.together"].format(roller=name))
    if cut and cut.unrolled:
        rolls = count(cut.unrolled, "roll")
        told.append(PHRASES["steer.unrolled"].format(roller=name, rolls=rolls))
    if isinstance(record, SealedRecord):
        told.append(PHRASES["steer.sealed"])
    elif cut and cut.state != "cut" and len(_nonces(record)) > 1:
        told.append(PHRASES["steer.weakest"])
    return " ".join(told)


def _nonces(record: RollRecord | SealedRecord) -> list[str]:
    """Of each step that shows, but for `accept`."""
    if isinstance(record, SealedRecord):
        return [record.nonce]
    return [each.nonce for each in record.proofs[: len(record.proofs) - is_accepted(record.roll)]]


def _phrase(sort: str, cut: Cut, **names: str) -> str:
    case = "alone" if cut.state == "uncut" and cut.asked else cut.state
    cutters = listing(set_apart(each.name) for each in cut.cutters) if cut.cutters else ""
    return PHRASES[f"{sort}.{case}"].format(cutters=cutters, **names)
