"""Ask a table what has become of an entry: a later choice may replace it, or a GM reveal it."""

import asyncio
from contextlib import aclosing

import rollseal
from rollseal import BlockingClient, Entry, InputError, Record
from rollseal.client import reading
from rollseal.client.link import Link, withheld
from rollseal.errors import VerificationError
from rollseal.inputs.validation import validate
from rollseal.ledger.records import ClosedRecord, RevealRecord, Seq, roll_shown
from rollseal.ledger.signatures import entry_hash
from rollseal.protocol.invites import Invite
from rollseal.wording.phrases import PHRASES
from rollseal_server.reports.fates import Fate, fate_of


def entry_at(table: BlockingClient, seq: int) -> Entry:
    if entry := next(table.history(validate(seq, Seq, "seq") - 1), None):
        return entry
    raise InputError(f"There is no entry {seq}: the table's ledger doesn't reach that far.")


def consult(invite: str, receipt: str, record: Record) -> Fate:
    """A receipt holds without its server, so one that can't be asked is news, and no failure."""

    async def ask() -> Fate:
        async with aclosing(Link(Invite.parse(invite), 10)) as link:
            await link.open()
            if link.ledger.table == record.table:
                return await _fate(link, receipt, record)
        news = "This invite is not for the receipt's table, so the ledger was not asked."
        return Fate(record, news)

    try:
        return asyncio.run(ask())
    except (rollseal.UnavailableError, rollseal.RefusedError) as error:
        return Fate(record, f"The ledger could not be asked about later choices. {error}")


def require_latest(fate: Fate) -> None:
    if latest := fate.superseded_by:
        seq = fate.record.seq
        raise InputError(f"Entry {seq} was continued. Its latest step is entry {latest}.")


async def _fate(link: Link, receipt: str, record: Record) -> Fate:
    # A close is held only to a call that was seen, so the server may not leave that out.
    if isinstance(record, ClosedRecord) and not await reading.entry_at(link, record.of):
        raise withheld(record.of)
    if (held := await reading.entry_at(link, record.seq)) is None:
        raise VerificationError(PHRASES["missing"], code="missing", seq=record.seq)
    if entry_hash(held.receipt) != entry_hash(receipt):
        raise VerificationError(PHRASES["missing"], code="fork", seq=record.seq)
    given = link.witness(receipt)  # It may have an opening that this seat's own copy lacks.

    seq = record.of if isinstance(record, RevealRecord) else record.seq
    story = {each.seq: each async for each in reading.story(link, seq)}
    story[record.seq] = held if roll_shown(held.record) else given
    fate = fate_of(record, {seq: each.record for seq, each in story.items()}, link.ledger)
    if isinstance(record, ClosedRecord) and record.salt:
        fate = fate._replace(news=f"{fate.news} {PHRASES['unmoved'].format(seq=record.of)}")
    # A sealed copy shows one step, and an opened one or a reveal shows them all.
    cut = await reading.cut_of(link, story[fate.record.seq].receipt, reading.LOOK_BACK_IN_A_DISPUTE)
    return fate.traced(cut, link.ledger, link.table.name if link.table else None)
