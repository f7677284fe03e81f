"""How many tables and seats strangers may have. The counts are stored, so all nodes share them."""

import time
from typing import NamedTuple

from rollseal.errors import RefusedError
from rollseal_server.stores.queries import Queries

HOUR, DAY = 3600, 86400


class Quota(NamedTuple):
    name: str
    seconds: int
    """How long each use counts for."""

    def is_used_up(self, limit: int, store: Queries, address: str | None = None) -> bool:
        """Whether one address, or all together, reached the limit. A limit of 0 is none."""
        return 0 < limit <= store.quota_used(self.name, address)

    def use(self, address: str, store: Queries) -> None:
        store.insert("quota_uses", [(self.name, address, int(time.time()) + self.seconds)])


NEW_TABLES = Quota("tables", DAY)
JOINS = Quota("joins", HOUR)


def over_limit(reason: str, message: str) -> RefusedError:
    return RefusedError(message, code="over_limit", reason=reason)
