"""Are these dice cursed? Tests of the faces that a ledger shows, by die and by seat."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from rollseal.ledger.cuts import STATES, CutState
from rollseal.ledger.records import Seat

FALSE_ALARM_RATE = 0.01
"""How often a ledger of fair dice has anything at all flagged."""

MIN_PER_FACE = 10
"""The fewest rolls a face to test: twice the textbook five, as the test is read in its far tail."""
MIN_PER_SEAT = 30

_Counts = Counter[tuple[int, int]]
"""How often each face came up, by its die's sides and the face."""


class DieFairness(Struct, frozen=True, kw_only=True):
    """Whether the dice of one size came up evenly."""

    sides: int
    dice: int
    faces: Mapping[int, int]
    """How often each face came up. Faces that never did are left out."""
    p_value: float | None
    """The p-value of Pearson's chi-square test; None if there are too few dice to tell."""
    suspicious: bool


class SeatLuck(Struct, frozen=True, kw_only=True):
    """Whether one seat's dice came up unusually high or low."""

    seat: Seat
    dice: int
    luck: float
    """How far the seat's faces lie above expectation, in standard deviations."""
    p_value: float | None
    """The two-sided p-value of that luck. None if there are too few dice to tell."""
    suspicious: bool
    state: CutState | None = None
    """Unless it is None, these are only the dice of the seat's rolls that are in this state."""


class Fairness(Struct, frozen=True, kw_only=True):
    """All the tests of a ledger's dice."""

    dice: tuple[DieFairness, ...]
    seats: tuple[SeatLuck, ...]
    threshold: float
    """The p-value below which a line is suspicious: 1%, shared among all the tests made."""
    by_cut: tuple[SeatLuck, ...] = ()
    """For each seat whose rolls are not all in one state, such as cut, each state apart."""


_Line = TypeVar("_Line", DieFairness, SeatLuck)


class Tally:
    """Counts the faces that each seat has rolled, and then tests them."""

    def __init__(self) -> None:
        self._faces: dict[tuple[Seat, CutState], _Counts] = defaultdict(Counter)

    def add(self, seat: Seat, dice: Iterable[tuple[int, int]], state: CutState = "uncut") -> None:
        counts = self._faces[seat, state]
        for die in dice:
            counts[die] += 1

    def fairness(self) -> Fairness:
        by_sides: dict[int, Counter[int]] = defaultdict(Counter)
        by_seat: dict[Seat, dict[CutState, _Counts]] = defaultdict(dict)
        for (seat, state), counts in self._faces.items():
            # A d1 says nothing about luck.
            if telling := Counter({die: times for die, times in counts.items() if die[0] > 1}):
                by_seat[seat][state] = telling
            for (sides, face), times in telling.items():
                by_sides[sides][face] += times
        dice = [_evenness(sides, faces) for sides, faces in sorted(by_sides.items())]
        seats, by_cut = [], []
        for seat, states in by_seat.items():
            seats.append(_luck(seat, None, sum(states.values(), Counter())))
            if len(states) > 1:
                by_cut += [_luck(seat, each, states[each]) for each in STATES if each in states]

        lines: list[DieFairness | SeatLuck] = [*dice, *seats, *by_cut]
        threshold = FALSE_ALARM_RATE / max(sum(each.p_value is not None for each in lines), 1)
        return Fairness(
            dice=_judged(dice, threshold),
            seats=_judged(seats, threshold),
            threshold=threshold,
            by_cut=_judged(by_cut, threshold),
        )


def _judged(lines: list[_Line], threshold: float) -> tuple[_Line, ...]:
    return tuple(
        replace(each, suspicious=each.p_value is not None and each.p_value < threshold)
        for each in lines
    )


def _evenness(sides: int, faces: Counter[int]) -> DieFairness:
    number, in_order = faces.total(), dict(sorted(faces.items()))
    statistic = (sides * sum(times**2 for times in faces.values()) - number**2) / number
    p = chi_square_tail(statistic, sides - 1) if number >= MIN_PER_FACE * sides else None
    return DieFairness(sides=sides, dice=number, faces=in_order, p_value=p, suspicious=False)


def _luck(seat: Seat, state: CutState | None, counts: _Counts) -> SeatLuck:
    """How lucky some dice were. Each is scaled by its spread, so a d100 weighs as much as a d6."""
    number = sum(counts.values())
    excess = sum(
        times * (face - (sides + 1) / 2) / math.sqrt((sides**2 - 1) / 12)
        for (sides, face), times in counts.items()
    )
    luck = excess / math.sqrt(number)
    p = math.erfc(abs(luck) / math.sqrt(2)) if number >= MIN_PER_SEAT else None
    return SeatLuck(seat=seat, dice=number, luck=luck, p_value=p, suspicious=False, state=state)


def chi_square_tail(statistic: float, freedom: int) -> float:
    """The chance of a chi-square this large. For whole degrees of freedom it is a finite sum."""
    if (half := statistic / 2) <= 0:
        return 1.0
    odd = freedom % 2
    powers = (index + odd / 2 for index in range(freedom // 2))
    terms = (math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(math.fsum(terms) + odd * math.erfc(math.sqrt(half)), 1.0)
