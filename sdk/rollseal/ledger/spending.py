"""Add up the points, such as Wyrd, that each character's rolls have cost."""

from collections import Counter

from msgspec import Struct

from rollseal.engine.scoring import spent_on
from rollseal.ledger.records import RollRecord, Seat
from rollseal.wording.text import name_key


class Spent(Struct, frozen=True):
    """What one character has spent of one sort of point, in the rolls that could be read."""

    seat: Seat
    actor: str
    name: str
    points: int


_Points = dict[tuple[Seat, str, str], int]
"""By seat, character and sort of point."""


class Spending:
    def __init__(self) -> None:
        self._rolls: dict[str, tuple[int, _Points]] = {}
        """By a roll's first secret, its latest step that could be read, and the cost so far."""
        self._totals: Counter[tuple[Seat, str, str]] = Counter()
        self._spellings: dict[tuple[Seat, str], str] = {}
        """How each character's name was first spelt."""

    def add(self, record: RollRecord) -> None:
        """Count a step's cost in place of its earlier steps'.

        A step tells the cost of the whole roll, and secret ones are revealed in any order.
        """
        cost = spent_on(record.roll)
        if cost is None or not (cost or record.parent):  # A choice may give everything back.
            return
        latest, counted = self._rolls.get(first := record.proofs[0].secret, (0, {}))
        if latest < record.seq:
            actor = self._spellings.setdefault((record.seat, name_key(record.actor)), record.actor)
            points = {(record.seat, actor, name): each for name, each in cost.items()}
            self._totals.subtract(counted)
            self._totals.update(points)
            self._rolls[first] = record.seq, points

    def reset_totals(self) -> None:
        """Start the totals from zero, so that they are only what later steps add to each cost."""
        self._totals.clear()

    def totals(self) -> tuple[Spent, ...]:
        return tuple(Spent(*who, points) for who, points in self._totals.items() if points)
