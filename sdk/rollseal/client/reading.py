"""Read a ledger's past: all of it from some point, or what has become of one entry."""

from collections.abc import AsyncIterator, Container, Iterable, Sequence
from contextlib import suppress
from itertools import groupby

from msgspec.structs import replace

from rollseal.client.entries import Entry
from rollseal.client.link import Link, require_reach, withheld
from rollseal.errors import UnavailableError, VerificationError
from rollseal.ledger import fates
from rollseal.ledger.cuts import NEARBY, Cut
from rollseal.ledger.excerpts import Excerpt
from rollseal.ledger.fates import Fate
from rollseal.ledger.fold import Ledger
from rollseal.ledger.proofs import examine_pasted
from rollseal.ledger.receipts import Examined, examine
from rollseal.ledger.records import (
    ClosedRecord,
    NoticeRecord,
    Record,
    RevealRecord,
    RollRecord,
    SealedRecord,
    Seat,
    stakes_of,
)
from rollseal.ledger.signatures import entry_hash
from rollseal.protocol.replies import HistoryReply, SeatsReply, StoryReply
from rollseal.protocol.requests import (
    MAX_HISTORY,
    EntriesRequest,
    HistoryRequest,
    SeatsRequest,
    StoryRequest,
)
from rollseal.wording.phrases import PHRASES

LOOK_BACK = 1000
"""How many entries before a roll are read, unasked, to tell whether it was cut."""
LOOK_BACK_IN_A_DISPUTE = 9000
"""How many are read to settle a dispute, which is fewer than a link remembers."""
_STRIDE = 50


async def history(link: Link, after: int, limit: int = MAX_HISTORY) -> AsyncIterator[Entry]:
    """Yield the verified entries after a number, fetching `limit` at a time."""
    end = None
    while end is None or after < end:
        page = await _page(link, HistoryRequest(next(link.ids), after, limit))
        end = page.head.seq if end is None else end
        if after < end and not page.receipts:
            raise withheld(after + 1)
        for receipt in page.receipts:
            after += 1
            yield link.witness(receipt, due=after)


async def fold_of(link: Link, seqs: Iterable[int]) -> Ledger:
    """A new fold of just these entries, verified, however far apart they are."""
    ledger, wanted = Ledger(), sorted(set(seqs))
    while wanted:
        page = await _page(link, EntriesRequest(next(link.ids), tuple(wanted[:MAX_HISTORY])))
        if not page.receipts:
            raise withheld(wanted[0])
        for seq, receipt in zip(wanted, page.receipts, strict=False):
            link.witness(receipt, due=seq, also=ledger)
        del wanted[: len(page.receipts)]
    return ledger


async def _page(link: Link, request: HistoryRequest | EntriesRequest) -> HistoryReply:
    """Fetch some receipts, and hold the head that comes with them to the ledger so far."""
    seen = link.ledger.head
    page = await link.request(request, HistoryReply)
    require_reach(page.head, seen)
    link.ledger.agree(page.head)
    return page


async def seating_of(link: Link, seat_id: str, latest: int) -> int:
    """The notice that made a seat, if the server rightly names one up to `latest`; or else 1."""
    for seq in await seatings_of(link, [seat_id]):
        match await entry_at(link, seq):
            case Entry(record=NoticeRecord(event="seat-created", subject=Seat(id=made))):
                return seq if made == seat_id and seq <= latest else 1
    return 1


async def between(link: Link, after: int, before: int) -> list[Entry]:
    entries: list[Entry] = []
    if after + 1 < before:
        async for entry in history(link, after, min(before - after - 1, MAX_HISTORY)):
            entries.append(entry)
            if entry.seq + 1 == before:
                break
    return entries


async def require_original(link: Link, record: Record | None) -> None:
    """Raise if a step of the player's own is a copy of an earlier one.

    The original came after the head that its half names, and the fold refuses a ticket's second
    spending once it has had both.
    """
    roll = record.revealed if isinstance(record, RevealRecord) else record
    own, seat = link.memory.own, link.memory.stored.seat
    if not (own and isinstance(roll, RollRecord | SealedRecord) and roll.seat.id == seat):
        return
    if (head := own.head_named_by(roll)) is not None and head < roll.seq:
        await _read_unseen(link, roll.seq, roll.seq)
        await _read_unseen(link, head + 1, min(roll.seq, head + LOOK_BACK_IN_A_DISPUTE))


async def with_whole_cut(link: Link, entry: Entry) -> Entry:
    """Read back for a roll whose cut is not known in full.

    A watch may begin after a declaration, or after one that was left unrolled.
    """
    if _may_lack_its_cut(entry):
        with suppress(UnavailableError):
            cut = await cut_of(link, examine(entry.receipt, link.key), LOOK_BACK)
            return replace(entry, cut=cut, mine=link.witness(entry.receipt).mine)
    return entry


def _may_lack_its_cut(entry: Entry) -> bool:
    """Whether it is a revealed roll, or one that may have been cut, not yet known in full."""
    if isinstance(entry.record or entry.unchecked, RevealRecord):
        return entry.cut is None or entry.cut.partial or entry.cut.sealed_nearby is None
    is_roll = isinstance(entry.record or entry.unchecked, RollRecord | SealedRecord)
    return is_roll and (entry.cut is None or (entry.cut.partial and entry.cut.asked))


async def cut_of(link: Link, found: Examined, reach: int) -> Cut | None:
    """Read back from a roll, by up to `reach` entries, for what bears on its cut."""
    seq, ledger = link.fold(found), link.ledger
    before = found.shown.seq + 1 if found.shown else seq
    floor = max(before - reach, 1)
    while before > floor and not ledger.has_read_back(found):
        while before > floor and ledger.stakes.has_seen(before - 1):
            before -= 1
        start = before
        while start > max(before - _STRIDE, floor) and not ledger.stakes.has_seen(start - 1):
            start -= 1
        await between(link, start - 1, before)
        before = start
    if found.shown and isinstance(found.stored, RevealRecord):
        await _read_around(link, found.shown, reach)
    link.fold(found)  # Now that what it names has been seen.
    return ledger.cut_of(found)


async def _read_around(link: Link, roll: RollRecord, reach: int) -> None:
    """Read the rolls near a revealed one and, if any is sealed, all that might have revealed it."""
    ledger = link.ledger
    for proof in roll.proofs:
        if step := ledger.stakes.spent_by(proof.ticket):
            await _read_unseen(link, max(step - NEARBY, 1), step + NEARBY)
    through = 0
    while through < ledger.head.seq <= roll.seq + reach and ledger.sealed_near(roll) is None:
        first = ledger.stakes.spent_by(roll.proofs[0].ticket) or roll.seq
        await _read_unseen(link, max(first, roll.seq - reach), through := ledger.head.seq)


async def _read_unseen(link: Link, first: int, last: int) -> None:
    seqs = range(first, min(last, link.ledger.head.seq) + 1)
    for is_seen, run in groupby(seqs, link.ledger.stakes.has_seen):
        if not is_seen:
            unseen = list(run)
            await between(link, unseen[0] - 1, unseen[-1] + 1)


async def entry_at(link: Link, seq: int) -> Entry | None:
    return await anext(history(link, seq - 1, 1), None)


async def receipts_at(link: Link, seqs: Iterable[int]) -> dict[int, str]:
    """The verified receipts of these entries, in order, as far as the ledger has them."""
    receipts = {}
    for _, run in groupby(enumerate(sorted(set(seqs))), lambda pair: pair[1] - pair[0]):
        wanted = [seq for _, seq in run]
        for entry in await between(link, wanted[0] - 1, wanted[-1] + 1):
            receipts[entry.seq] = entry.receipt
    return receipts


async def story(link: Link, record: Record) -> dict[int, str]:
    """Receipts among which are all that bear on an entry, if the server is to be believed."""
    seq = record.of if isinstance(record, RevealRecord) else record.seq
    reply = await link.request(StoryRequest(next(link.ids), seq), StoryReply)
    # A close is held only to a call that was seen, so the server may not leave that out.
    closed = [record.of] if isinstance(record, ClosedRecord) else []
    return await receipts_at(link, [record.seq, *closed, *reply.seqs])


async def seatings_of(link: Link, seat_ids: Container[str]) -> set[int]:
    """The notices that the server says made these seats."""
    reply = await link.request(SeatsRequest(next(link.ids)), SeatsReply)
    return {each.seq for each in reply.seats if each.id in seat_ids and each.seq}


async def fate_of(link: Link, pasted: str) -> Fate:
    """The fate of a receipt's entry, or of a proof's. The ledger must hold all that is given."""
    entry, proof = examine_pasted(pasted, link.key)
    given = list(proof.entries.values()) or [entry]
    record, ledger, excerpt = entry.readable(), link.ledger, Excerpt("seat", link.ledger)
    await _require_held(link, given)

    def add(receipts: dict[int, str]) -> None:
        for receipt in receipts.values():
            excerpt.add(examine(receipt, link.key))

    add(await story(link, record))
    for each in given:  # They may have openings that this seat's own copies lack.
        excerpt.add(each)
    telling = excerpt.entries.get(ledger.revealed_by(record.seq) or record.seq, entry)
    if roll := telling.step():
        await require_original(link, roll)
        await cut_of(link, telling, LOOK_BACK_IN_A_DISPUTE)
        declared = ledger.stakes.declaration_of(stakes_of(roll)[0].ticket)
        answered = [declared.answers] if declared and declared.answers else []
        add(await receipts_at(link, [*answered, *await seatings_of(link, [roll.seat.id])]))
    for _, each in sorted(excerpt.entries.items()):  # Now that what they name has been seen.
        excerpt.add(each)
    table = link.table.name if link.table else None
    return fates.fate_of(entry, excerpt, table=table, mine_of=link.mine_of)


async def _require_held(link: Link, given: Sequence[Examined]) -> None:
    places = [each.place for each in given if each.place]
    for place in places:
        link.ledger.require_place(place, None)
    held = await receipts_at(link, (each.seq for each in places))
    for entry, place in zip(given, places, strict=True):
        if place.seq not in held or entry_hash(held[place.seq]) != entry.hash:
            code = "fork" if place.seq in held else "missing"
            raise VerificationError(PHRASES["missing"], code=code, seq=place.seq)
