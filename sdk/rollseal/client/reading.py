"""Read a ledger's past: all of it from some point, or one roll's story."""

from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing, suppress

from msgspec.structs import replace

from rollseal.client.entries import Entry
from rollseal.client.link import Link, require_reach, withheld
from rollseal.errors import UnavailableError, VerificationError
from rollseal.ledger.cuts import Cut
from rollseal.ledger.receipts import examine
from rollseal.ledger.records import RollRecord, SealedRecord
from rollseal.ledger.signatures import entry_hash
from rollseal.ledger.stakes import LOOK_BACK
from rollseal.phrases import PHRASES
from rollseal.protocol import MAX_HISTORY, HistoryReply, HistoryRequest, StoryReply, StoryRequest

_STRIDE = 50


async def history(
    link: Link, after: int, limit: int = MAX_HISTORY, expecting: Mapping[int, str] | None = None
) -> AsyncIterator[Entry]:
    """`limit` is how many are fetched at a time. `expecting` has receipts that were kept."""
    end = None
    while end is None or after < end:
        seen = link.ledger.head
        page = await link.request(HistoryRequest(next(link.ids), after, limit), HistoryReply)
        require_reach(page.head, seen)
        link.ledger.agree(page.head)
        end = page.head.seq if end is None else end
        if after < end and not page.receipts:
            raise withheld(after + 1)
        for receipt in page.receipts:
            after += 1
            if expecting and (kept := expecting.get(after)):
                examine(receipt, link.key)
                if entry_hash(receipt) != entry_hash(kept):
                    raise fork(after, kept, receipt)
            yield link.witness(receipt, due=after)


def fork(seq: int, *receipts: str) -> VerificationError:
    code = "fork" if receipts[1:] else "missing"
    fault = VerificationError(PHRASES["fork"].format(seq=seq), code=code, seq=seq)
    fault.receipts = receipts
    return fault


async def fold_from(link: Link, seq: int) -> None:
    """See that the link's ledger has had every entry from this one on, in order."""
    read = link.tail or range(seq, seq)
    if seq < read.start:
        # An answer counts only if its declaration came first, so going back means reading all
        # again. Going twice as far keeps that rare.
        start = max(min(seq, read.start - len(read)), 1)
        read = range(start, start)
    async for entry in history(link, read.stop - 1):
        read = range(read.start, entry.seq + 1)
    link.tail = read


async def between(link: Link, after: int, before: int) -> list[Entry]:
    entries: list[Entry] = []
    if after + 1 < before:
        async for entry in history(link, after, min(before - after - 1, MAX_HISTORY)):
            entries.append(entry)
            if entry.seq + 1 == before:
                break
    return entries


async def with_whole_cuts(link: Link, entries: AsyncGenerator[Entry, None]) -> AsyncIterator[Entry]:
    """A watch may begin after a declaration, or after one that was left unrolled."""
    async with aclosing(entries):
        async for entry in entries:
            if not _has_whole_cut(link, entry):
                with suppress(UnavailableError):
                    entry = replace(entry, cut=await cut_of(link, entry.receipt))
            yield entry


def _has_whole_cut(link: Link, entry: Entry) -> bool:
    if not isinstance(record := entry.record or entry.unchecked, RollRecord | SealedRecord):
        return True
    if entry.cut is None:
        return False
    return not entry.cut.asked or link.ledger.stakes.has_seen_last_roll(record.seat.id, entry.seq)


async def cut_of(link: Link, receipt: str) -> Cut | None:
    """Read back from a roll to the one that its seat made before, which is all that bears on it."""
    link.fold(found := examine(receipt, link.key))
    record = found.shown or found.stored
    if not isinstance(record, RollRecord | SealedRecord):
        return None
    first = record.proofs[0] if isinstance(record, RollRecord) else record
    before = record.seq
    while before > max(record.seq - LOOK_BACK, 1):
        page = await between(link, after := max(before - _STRIDE - 1, 0), before)
        before = after + 1
        began = link.ledger.stakes.spent_by(first.ticket) or 0
        has_earlier = any(
            each.seq < began and each.record.seat == record.seat
            for each in page
            if isinstance(each.record, RollRecord | SealedRecord)
        )
        if has_earlier and link.ledger.cut_of(found):
            break
    return link.ledger.cut_of(found)


async def entry_at(link: Link, seq: int) -> Entry | None:
    return await anext(history(link, seq - 1, 1), None)


async def story(link: Link, seq: int) -> AsyncIterator[Entry]:
    """Entries among which are all that bear on this one, if the server is to be believed.

    Each is verified, and the link's ledger then knows how they hang together.
    """
    if "story" not in link.welcome.features:
        async for entry in history(link, seq - 1):
            yield entry
        return
    reply = await link.request(StoryRequest(next(link.ids), seq), StoryReply)
    for each in reply.seqs:
        if found := await entry_at(link, each):
            yield found
