"""Who could have chosen a roll, as one viewer may be told.

A cut proves something only to the one who made it. To anyone else it is the server's word, and the
cutter may be a seat that the GM made up.
"""

from collections.abc import Iterator

from msgspec import Struct

from rollseal.ledger.cuts import (
    NOT_CUT,
    Cut,
    cut_by_itself,
    cutters_of,
    how_many_unrolled,
    nonces_of,
)
from rollseal.ledger.records import RollRecord, SealedRecord, SeatRole
from rollseal.wording.phrases import PHRASES
from rollseal.wording.text import listing, set_apart


class Mine(Struct, frozen=True):
    """What of a roll was made with this player's own secret, on any of their devices."""

    rolled: bool
    """Whether every step that can be read was. Under a seal, that doesn't cover what was rolled."""
    cut_steps: tuple[int, ...]
    """The steps, from 1, that were cut with it. The one step that shows under a seal is 1."""


def may_be_green(record: RollRecord | SealedRecord, cut: Cut | None, mine: Mine | None) -> bool:
    """Whether a roll is public, and its viewer's own cuts prove all of it, with no doubt left."""
    is_clean = cut is not None and cut.state == "cut" and not (cut.unrolled or cut.partial)
    return is_clean and record.visibility == "public" and _has_cut_it_all(record, mine)


def who_could_steer(
    record: RollRecord | SealedRecord,
    cut: Cut | None = None,
    *,
    mine: Mine | None = None,
    role: SeatRole | None = None,
) -> str:
    """Say who could have chosen a roll: the plain answer, then any doubts, then what words mean.

    `mine` is the viewer's part in it, and `role` is the roller's. Without `cut`, this goes by the
    record alone.
    """
    cut = cut or cut_by_itself(record)
    steps = mine.cut_steps if mine else ()
    blanks = {
        "roller": set_apart(record.seat.name),
        "it": PHRASES["steer.step" if nonces_of(record)[1:] else "steer.it"],
        "steps": f"{'steps' if steps[1:] else 'step'} {listing(steps)}" if steps else "",
    }
    if cut:
        blanks |= {
            "cutters": cutters_of(cut),
            "unrolled": f"{how_many_unrolled(cut)} {'roll' if cut.unrolled == 1 else 'rolls'}",
            "sealed": f"{cut.sealed_nearby} {'is' if cut.sealed_nearby == 1 else 'are'}",
        }
    told = [*_answer(record, cut, mine, role), *_doubts(record, cut, mine), "terms"]
    return " ".join(PHRASES[f"steer.{name}"].format_map(blanks) for name in told)


def _answer(
    record: RollRecord | SealedRecord, cut: Cut | None, mine: Mine | None, role: SeatRole | None
) -> Iterator[str]:
    state, has_cut_it_all = cut.state if cut else "unknown", _has_cut_it_all(record, mine)
    if has_cut_it_all and state == "cut":
        yield "you_cut"
        return
    if mine and mine.rolled:
        yield "you_rolled"
    elif role == "player":
        yield "player"
    elif role is None:
        yield "anyone"
    elif state != "cut":
        yield "gm"
    if mine and mine.cut_steps:
        yield "you_cut_it" if has_cut_it_all else "you_cut_steps"
    if state in ("cut", "overtaken"):
        if not has_cut_it_all:
            yield "cut" if cut and len(cut.cutters) == 1 else "cut_by_several"
    else:
        yield "alone" if cut and state == "uncut" and cut.asked else state


def _doubts(record: RollRecord | SealedRecord, cut: Cut | None, mine: Mine | None) -> Iterator[str]:
    if cut and cut.state in NOT_CUT and len(nonces_of(record)) > 1:
        yield "weakest"
    if cut and cut.state == "overtaken":
        yield "overtaken"
    if cut and cut.unrolled:
        yield "unrolled"
    elif cut and cut.partial and cut.asked:
        yield "partial"
    if isinstance(record, SealedRecord):
        yield "sealed_mine" if mine and mine.rolled else "sealed"
    elif cut and cut.revealed:
        nearby = cut.sealed_nearby
        yield "among_unknown" if nearby is None else "among_sealed" if nearby else "among_none"
    elif record.visibility != "public":
        yield "secret"


def _has_cut_it_all(record: RollRecord | SealedRecord, mine: Mine | None) -> bool:
    steps = range(1, len(nonces_of(record)) + 1)
    return mine is not None and all(step in mine.cut_steps for step in steps)
