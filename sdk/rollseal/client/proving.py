"""Make a proof: pick the entries that a reader with no server will need, and no more."""

from collections.abc import Iterable, Iterator

from rollseal.client import reading
from rollseal.client.link import Link
from rollseal.errors import RefusedError
from rollseal.ledger.cuts import NEARBY
from rollseal.ledger.fold import Ledger
from rollseal.ledger.proofs import MAX_PROOF, Contents, write_proof
from rollseal.ledger.receipts import Examined, examine
from rollseal.ledger.records import (
    ClosedRecord,
    RollRecord,
    SealedRecord,
    stake_of,
    stakes_of,
)
from rollseal.ledger.signatures import without_opening

MOST_BETWEEN = 300
"""How many entries a proof may hold only to show what did not happen in them."""


async def proof(link: Link, seq: int, opened: bool) -> str:
    def as_shown(receipt: str) -> Examined:
        # Picking by what a seal hides would show which sealed entries are one roll.
        return examine(receipt if opened else without_opening(receipt), link.key)

    if (held := await reading.entry_at(link, seq)) is None:
        raise RefusedError(f"The ledger has no entry {seq}.", code="not_found", field="seq")
    ledger, entry = link.ledger, as_shown(held.receipt)
    story = await reading.story(link, entry.readable())
    needed, between = {seq}, set[int]()
    steps: list[int] = []
    if first := entry.step():
        latest = _latest_step(first, map(as_shown, story.values())) or entry
        roll = latest.step() or first
        told = [entry, latest]
        for each in told:
            await reading.cut_of(link, each, reading.LOOK_BACK_IN_A_DISPUTE)
        steps = _steps_of(roll, ledger)
        needed |= set(_named_by(roll, ledger))
        await reading.receipts_at(link, needed)  # Now the fold knows whether it answers a call.
        needed |= set(_reveals_and_closes(roll, ledger))
        needed |= await reading.seatings_of(link, _seats_in(roll, ledger))
        between = _as_many_as_fit(_runs_between(roll, told, max(needed), ledger), needed)
    elif isinstance(entry.stored, ClosedRecord):
        needed.add(entry.stored.of)
    elif closed := ledger.calls.close_of(seq):
        needed.add(closed.seq)

    secret = {each for each in steps if opened and not ledger.revealed_by(each)}
    found = await reading.receipts_at(link, needed | between)
    receipts = {
        seq: each if seq in secret else without_opening(each) for seq, each in found.items()
    }
    if sum(map(len, receipts.values())) > MAX_PROOF // 2:
        receipts = {seq: each for seq, each in receipts.items() if seq in needed}
    return write_proof(Contents(seq, list(receipts.values())))


def _latest_step(step: RollRecord | SealedRecord, story: Iterable[Examined]) -> Examined | None:
    """The entry that shows most of a roll. A step that can be read names those before it."""
    ticket = stake_of(step).ticket
    return max(
        (each for each in story if each.shown and ticket in (p.ticket for p in each.shown.proofs)),
        key=lambda each: each.shown.seq if each.shown else 0,
        default=None,
    )


def _steps_of(roll: RollRecord | SealedRecord, ledger: Ledger) -> list[int]:
    return [seq for each in stakes_of(roll) if (seq := ledger.stakes.spent_by(each.ticket))]


def _named_by(roll: RollRecord | SealedRecord, ledger: Ledger) -> Iterator[int]:
    """A roll's steps, their declarations, and what it answers."""
    yield from _steps_of(roll, ledger)
    for stake in stakes_of(roll):
        if declared := ledger.stakes.declaration_of(stake.ticket):
            yield from filter(None, (declared.seq, declared.answers))


def _reveals_and_closes(roll: RollRecord | SealedRecord, ledger: Ledger) -> Iterator[int]:
    """The reveals of a roll's steps, and the closes of those and of its call."""
    steps = _steps_of(roll, ledger)
    yield from filter(None, map(ledger.revealed_by, steps))
    calls = filter(ledger.calls.call_at, _named_by(roll, ledger))
    yield from (closed.seq for seq in (*steps, *calls) if (closed := ledger.calls.close_of(seq)))


def _seats_in(roll: RollRecord | SealedRecord, ledger: Ledger) -> list[str]:
    declarations = (ledger.stakes.declaration_of(each.ticket) for each in stakes_of(roll))
    return [roll.seat.id, *(each.cutter.seat.id for each in declarations if each and each.cutter)]


def _runs_between(
    roll: RollRecord | SealedRecord, told: list[Examined], last: int, ledger: Ledger
) -> Iterator[range]:
    """The runs of entries in which a verdict rests on what is absent, the weightiest first."""
    stakes, tickets = ledger.stakes, [each.ticket for each in stakes_of(roll)]
    if any(cut and (cut.asked or cut.unrolled) for cut in map(ledger.cut_of, told)):
        for ticket in tickets:
            if (declared := stakes.declaration_of(ticket)) and (step := stakes.spent_by(ticket)):
                yield range(declared.seq, step)
        for ticket, previous in zip(tickets, [None, *tickets], strict=False):
            if step := stakes.spent_by(ticket):
                yield range(max(stakes.lead_up(roll.seat.id, ticket, previous).after, 1), step)
    if isinstance(roll, RollRecord) and roll.roll.outcome.choices:
        yield range(roll.seq, ledger.calls.links_of(roll).closed_by or 0)
    steps = _steps_of(roll, ledger)
    if any(map(ledger.revealed_by, steps)):
        start, end = max(steps[0] - NEARBY, 1), min(steps[-1] + NEARBY, ledger.head.seq)
        yield range(start, end + 1)
        yield range(end, last)  # Any of them could have been revealed there.


def _as_many_as_fit(runs: Iterable[range], needed: set[int]) -> set[int]:
    """The entries of the runs that fit in a proof. A part of a run would prove little."""
    between: set[int] = set()
    for run in runs:
        could_fit = len(run) <= MOST_BETWEEN + len(needed)
        if could_fit and len(more := between.union(run) - needed) <= MOST_BETWEEN:
            between = more
    return between
