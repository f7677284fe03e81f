"""Whether a roll was cut: whether another seat supplied half of its nonce, once it was declared."""

from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct

from rollseal.engine.rolls import is_accepted
from rollseal.ledger.records import RollRecord, SealedRecord, Seat, stakes_of
from rollseal.ledger.tickets import has_two_halves
from rollseal.wording.phrases import PHRASES
from rollseal.wording.text import listing, set_apart

CutState = Literal["cut", "overtaken", "lapsed", "uncut"]
STATES: tuple[CutState, ...] = get_args(CutState)
"""Every state, from the one that proves most to the one that proves least."""
_NOT_CUT = ("lapsed", "uncut")


class Cut(Struct, frozen=True):
    """What a ledger shows of how a roll's nonces were made. `str(cut)` is a mark for a card."""

    state: CutState
    """That of its weakest step. It is `lapsed` if the cutter was not heard from, and `overtaken`
    if the roller declared or rolled something else between the declaration and the roll."""
    cutters: tuple[Seat, ...] = ()
    """The seats that were asked to cut, in the steps that are in this state."""
    asked: bool = False
    """Whether the roller asked for a cut."""
    unrolled: int = 0
    """How many declarations the seat had left unrolled just before."""
    partial: bool = False
    """Whether some entries that could bear on it were not read. `unrolled` is then the least that
    it can be, and a roll that is `uncut` may have been asked for, or have lapsed."""

    def __str__(self) -> str:
        mark = _phrase("mark", self)
        if self.unrolled:
            return PHRASES["mark.unrolled"].format(mark=mark, number=self._how_many_unrolled())
        return PHRASES["mark.partial"].format(mark=mark) if self.partial and self.asked else mark

    def _how_many_unrolled(self) -> str:
        return f"{'at least ' if self.partial else ''}{self.unrolled}"


def weakest(steps: Sequence[Cut | None]) -> Cut | None:
    """A whole roll's cut, from those of its steps. None is a step that can't be told."""
    cuts = [each for each in steps if each]
    state = STATES[max((STATES.index(each.state) for each in cuts), default=0)]
    unrolled = sum(each.unrolled for each in cuts)
    if not steps or None in steps:
        return Cut("uncut", unrolled=unrolled, partial=True) if state in _NOT_CUT else None
    alike = [each for each in cuts if each.state == state]
    return Cut(
        state,
        tuple(dict.fromkeys(cutter for each in alike for cutter in each.cutters)),
        all(each.asked for each in alike),
        unrolled,
        any(each.partial for each in cuts),
    )


def cut_by_itself(record: RollRecord | SealedRecord) -> Cut | None:
    """The cut that one receipt proves: `uncut` if a nonce is too short, and otherwise None."""
    return None if all(map(has_two_halves, _nonces(record))) else Cut("uncut", partial=True)


def who_could_steer(record: RollRecord | SealedRecord, cut: Cut | None) -> str:
    name, cut = set_apart(record.seat.name), cut or cut_by_itself(record)
    told = [_phrase("steer", cut, roller=name) if cut else PHRASES["steer.unknown"]]
    if cut is None or cut.state in _NOT_CUT:
        told.append(PHRASES["steer.together"].format(roller=name))
    if cut and cut.unrolled:
        rolls = f"{cut._how_many_unrolled()} {'roll' if cut.unrolled == 1 else 'rolls'}"
        told.append(PHRASES["steer.unrolled"].format(roller=name, rolls=rolls))
    elif cut and cut.partial and cut.asked:
        told.append(PHRASES["steer.partial"].format(roller=name))
    if isinstance(record, SealedRecord):
        told.append(PHRASES["steer.sealed"])
    elif cut and cut.state != "cut" and len(_nonces(record)) > 1:
        told.append(PHRASES["steer.weakest"])
    return " ".join(told)


def _nonces(record: RollRecord | SealedRecord) -> list[str]:
    """The nonce of each step that shows, except an `accept`."""
    nonces = [each.nonce for each in stakes_of(record)]
    return nonces[:-1] if isinstance(record, RollRecord) and is_accepted(record.roll) else nonces


def _phrase(sort: str, cut: Cut, **names: str) -> str:
    case = "alone" if cut.state == "uncut" and cut.asked else cut.state
    cutters = listing(set_apart(each.name) for each in cut.cutters) if cut.cutters else ""
    return PHRASES[f"{sort}.{case}"].format(cutters=cutters, **names)
