"""Who makes a request, what they may ask, and how their work gets into a commit."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

from rollseal.errors import RefusedError
from rollseal.ledger.records import HOST, Seat
from rollseal_server.ledger.batches import Batch
from rollseal_server.sockets.node import Node
from rollseal_server.sockets.pacing import BURST_IN_COMMIT, Pace
from rollseal_server.stores.queries import Seated

T = TypeVar("T")


class Caller(NamedTuple):
    """Who said hello. The host has no seat, and no token in the store."""

    seated: Seated | None
    token_hash: str | None
    pace: Pace

    @property
    def name(self) -> Seat:
        return self.seated.seat if self.seated else HOST

    def seat(self) -> Seated:
        if self.seated is None:
            raise forbidden("a seat at a table, and the host has none. Use a seat's invite")
        return self.seated

    def gm(self) -> Seated:
        if (seated := self.seat()).role != "gm":
            raise forbidden("a GM, and this seat is a player")
        return seated

    def host(self) -> None:
        if self.seated:
            raise forbidden("the host's link, and this is a seat's invite")


async def write(
    node: Node,
    caller: Caller,
    table: str | None,
    work: Callable[[Batch], T],
    ticket: str | None = None,
) -> T:
    """Run a caller's work in a commit, and charge them for it.

    Every table shares a commit, so a caller who runs into debt is put off to later ones.
    """

    def if_paid_up(batch: Batch) -> tuple[T] | None:
        return None if caller.pace.is_in_debt(BURST_IN_COMMIT) else (caller.pace.run(work, batch),)

    submit = partial(node.writer.submit, table=table, token_hash=caller.token_hash, ticket=ticket)
    if done := await submit(if_paid_up):
        return done[0]
    async with caller.pace.turn():
        return await submit(lambda batch: caller.pace.run(work, batch))


def forbidden(needed: str) -> RefusedError:
    return RefusedError(f"This request needs {needed}.", code="forbidden", reason="role")
