"""Add up the points, such as Wyrd, that each character's rolls have cost."""

from collections import Counter

from msgspec import Struct

from rollseal.engine.scoring import spent_on
from rollseal.ledger.records import RollRecord, Seat


class Spent(Struct, frozen=True):
    """What one character has spent of one sort of point, in the rolls that could be read."""

    seat: Seat
    actor: str
    name: str
    points: int


class Spending:
    def __init__(self) -> None:
        self._rolls: dict[str, tuple[int, list[Spent]]] = {}
        """By a roll's first secret, its latest step that could be read, and the cost so far."""

    def add(self, record: RollRecord) -> None:
        """A step tells the cost of the whole roll, and secret ones are revealed in any order."""
        cost = spent_on(record.roll)
        if cost is not None and (cost or record.parent):  # A choice may give everything back.
            first = record.proofs[0].secret
            if first not in self._rolls or self._rolls[first][0] < record.seq:
                spent = [Spent(record.seat, record.actor, *each) for each in cost.items()]
                self._rolls[first] = record.seq, spent

    def totals(self) -> tuple[Spent, ...]:
        totals: Counter[tuple[Seat, str, str]] = Counter()
        for _, spent in self._rolls.values():
            totals.update({(each.seat, each.actor, each.name): each.points for each in spent})
        return tuple(Spent(*who, points) for who, points in totals.items() if points)
