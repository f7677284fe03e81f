"""What the fold of a ledger remembers."""

from collections import OrderedDict
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")

REMEMBERED = 10_000
"""How many entries a client keeps the facts of, so that it can run for months."""


class Facts(dict[K, V], Generic[K, V]):
    """Facts of one sort. With a `limit`, the one that was stated longest ago is forgotten."""

    def __init__(self, limit: int | None) -> None:
        self._limit = limit
        self._order: OrderedDict[K, None] = OrderedDict()
        self.has_forgotten = False

    def agree(self, subject: K, fact: V) -> bool:
        """Note a fact. False if another is known of its subject, which then stays."""
        if self._limit:
            self._order[subject] = None
            self._order.move_to_end(subject)
            if len(self._order) > self._limit:
                del self[self._order.popitem(last=False)[0]]
                self.has_forgotten = True
        return self.setdefault(subject, fact) == fact
