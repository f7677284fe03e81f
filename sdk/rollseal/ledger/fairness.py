"""Are these dice cursed? Tests of the faces that a ledger shows, by die and by seat."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from rollseal.ledger.cuts import STATES, CutState
from rollseal.ledger.records import Seat

FALSE_ALARM_RATE = 0.01
"""How often a ledger of fair dice has anything at all flagged."""

MIN_PER_FACE = 10
"""Twice the textbook five, because the test is read far out in its tail."""
MIN_PER_SEAT = 30

_Counts = Counter[tuple[int, int]]
"""By sides and face."""


class DieFairness(Struct, frozen=True, kw_only=True):
    sides: int
    dice: int
    faces: Mapping[int, int]
    """How often each face came up. Faces that never did are left out."""
    p_value: float | None
    """From Pearson's chi-square test; None if there are too few dice to tell."""
    suspicious: bool


class SeatLuck(Struct, frozen=True, kw_only=True):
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
    dice: tuple[DieFairness, ...]
    seats: tuple[SeatLuck, ...]
    threshold: float
    """The p-value below which a line is suspicious: 1%, shared among all the tests made."""
    by_cut: tuple[SeatLuck, ...] = ()
    """For each seat whose rolls are not all in one state, such as cut, each state apart."""


class Tally:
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
        lucks: list[tuple[Seat, CutState | None, int, float, float | None]] = []
        for seat, states in by_seat.items():
            lucks.append((seat, None, *_luck(sum(states.values(), Counter()))))
            if len(states) > 1:
                lucks += [(seat, each, *_luck(states[each])) for each in STATES if each in states]
        dice = [
            (sides, faces, _evenness(sides, faces)) for sides, faces in sorted(by_sides.items())
        ]
        tests = sum(each[-1] is not None for each in (*dice, *lucks))
        threshold = FALSE_ALARM_RATE / max(tests, 1)
        seats = [
            SeatLuck(
                seat=seat,
                dice=number,
                luck=luck,
                p_value=p,
                suspicious=p is not None and p < threshold,
                state=state,
            )
            for seat, state, number, luck, p in lucks
        ]
        return Fairness(
            dice=tuple(
                DieFairness(
                    sides=sides,
                    dice=faces.total(),
                    faces=dict(sorted(faces.items())),
                    p_value=p,
                    suspicious=p is not None and p < threshold,
                )
                for sides, faces, p in dice
            ),
            seats=tuple(each for each in seats if not each.state),
            threshold=threshold,
            by_cut=tuple(each for each in seats if each.state),
        )


def _evenness(sides: int, faces: Counter[int]) -> float | None:
    number = faces.total()
    if number < MIN_PER_FACE * sides:
        return None
    statistic = (sides * sum(times**2 for times in faces.values()) - number**2) / number
    return chi_square_tail(statistic, sides - 1)


def _luck(counts: Mapping[tuple[int, int], int]) -> tuple[int, float, float | None]:
    """The number of dice, how lucky they were, and the p-value of that luck.

    Each die is scaled by its own spread, so that a d100 weighs no more than a d6.
    """
    number = sum(counts.values())
    excess = sum(
        times * (face - (sides + 1) / 2) / math.sqrt((sides**2 - 1) / 12)
        for (sides, face), times in counts.items()
    )
    luck = excess / math.sqrt(number)
    return number, luck, math.erfc(abs(luck) / math.sqrt(2)) if number >= MIN_PER_SEAT else None


def chi_square_tail(statistic: float, freedom: int) -> float:
    """The chance of a chi-square this large. For whole degrees of freedom it is a finite sum."""
    if (half := statistic / 2) <= 0:
        return 1.0
    odd = freedom % 2
    powers = (index + odd / 2 for index in range(freedom // 2))
    terms = (math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(math.fsum(terms) + odd * math.erfc(math.sqrt(half)), 1.0)
