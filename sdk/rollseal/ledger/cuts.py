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
NOT_CUT: tuple[CutState, ...] = ("lapsed", "uncut")
NEARBY = 50
"""How many entries either side of a revealed roll are searched for others that are still sealed."""


class Cut(Struct, frozen=True):
    """What a ledger shows of how a roll's nonces were made. `str(cut)` is a mark for a card."""

    state: CutState
    """The state of the roll's weakest step. It is `lapsed` if the cutter was not heard from, and
    `overtaken` if the roller declared or rolled something else between declaring and rolling."""
    cutters: tuple[Seat, ...] = ()
    """The seats that were asked to cut, in the steps that are in this state."""
    asked: bool = False
    """Whether the roller asked for a cut."""
    unrolled: int = 0
    """How many declarations the seat had left unrolled since its last public roll."""
    partial: bool = False
    """Whether some entries that could bear on it were not read. `unrolled` is then the least that
    it can be, and a roll that is `uncut` may have been asked for, or have lapsed."""
    revealed: bool = False
    """Whether it was a secret roll, and is told here as a GM revealed it."""
    sealed_nearby: int | None = 0
    """If `revealed`, how many of its seat's other rolls within 50 entries are still sealed. It may
    be the best of them. None if too little was read to tell."""

    @property
    def needs_mark(self) -> bool:
        """Whether even a player's card should show the mark, which otherwise says nothing new."""
        return self.asked or self.unrolled > 0 or self.sealed_nearby != 0

    def __str__(self) -> str:
        is_cut = self.state not in NOT_CUT
        mark = [PHRASES["mark.cut" if is_cut else "mark.uncut"].format(cutters=cutters_of(self))]
        if self.state == "overtaken":
            mark.append(PHRASES["mark.overtaken"])
        if self.unrolled:
            mark.append(PHRASES["mark.unrolled"].format(number=how_many_unrolled(self)))
        if self.sealed_nearby:
            mark.append(PHRASES["mark.sealed"].format(number=self.sealed_nearby))
        if self.sealed_nearby is None or (self.partial and self.asked and not self.unrolled):
            mark.append(PHRASES["mark.partial"])
        return ", ".join(mark)


def weakest(steps: Sequence[Cut | None]) -> Cut | None:
    """A whole roll's cut, from those of its steps. None is a step that can't be told."""
    cuts = [each for each in steps if each]
    state = STATES[max((STATES.index(each.state) for each in cuts), default=0)]
    unrolled = sum(each.unrolled for each in cuts)
    if not steps or None in steps:
        return Cut("uncut", unrolled=unrolled, partial=True) if state in NOT_CUT else None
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
    return None if all(map(has_two_halves, nonces_of(record))) else Cut("uncut", partial=True)


def nonces_of(record: RollRecord | SealedRecord) -> list[str]:
    """The nonce of each step that shows, except an `accept`."""
    nonces = [each.nonce for each in stakes_of(record)]
    return nonces[:-1] if isinstance(record, RollRecord) and is_accepted(record.roll) else nonces


def cutters_of(cut: Cut) -> str:
    return listing(set_apart(each.name) for each in cut.cutters) if cut.cutters else ""


def how_many_unrolled(cut: Cut) -> str:
    return f"{'at least ' if cut.partial else ''}{cut.unrolled}"
