"""Spend a ticket on a roll or a choice, and see that the receipt is for that very request."""

import secrets
from contextlib import nullcontext, suppress

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from rollseal.client import reading
from rollseal.client.entries import Rolled
from rollseal.client.link import Link, Receipted
from rollseal.client.own import salt_at
from rollseal.engine.checks import read_check
from rollseal.engine.play import ends_with
from rollseal.errors import (
    InputError,
    RefusedError,
    RollsealError,
    UnavailableError,
    VerificationError,
)
from rollseal.inputs.pasting import tidy
from rollseal.inputs.validation import DECODE_ERRORS, decoder
from rollseal.ledger.declarations import Intent
from rollseal.ledger.encodings import digest, from_base64, to_base64
from rollseal.ledger.fold import steps_digest
from rollseal.ledger.receipts import examine
from rollseal.ledger.records import (
    VOIDING,
    ClosedRecord,
    DeclaredRecord,
    NoticeRecord,
    Record,
    RollRecord,
    SealedRecord,
    Visibility,
    stake_of,
)
from rollseal.ledger.tickets import Half
from rollseal.protocol.requests import ChooseRequest, DeclareRequest, RollRequest
from rollseal.wording.phrases import PHRASES


class Pending(Struct):
    """All of a roll that is under way. It is only ever sent again, and never made anew."""

    request: RollRequest | ChooseRequest
    """The request to send. Its ticket and nonce are empty until it is first sent. The nonce is the
    random half that this client picked, followed by the cutter's once there is one."""
    visibility: Visibility
    cut: bool | str
    """The cut still to be declared. Once the nonce may have been sent, it is False."""
    before: str | None = None
    """For a choice on a roll that this seat can see, a digest of all that it must repeat."""
    declared: int | None = None
    """The number of its declaration, once there is one."""
    answers: int | None = None
    since: int = 0
    """The latest entry when its ticket came. Only a later notice can have voided that."""

    def __str__(self) -> str:
        return to_base64(msgspec.json.encode(self))

    @classmethod
    def parse(cls, text: str) -> "Pending":
        try:
            pending: Pending = decoder(cls).decode(from_base64(tidy(str(text))))
        except DECODE_ERRORS:
            message = "That is not the whole of what an unfinished roll gave to resume it with."
            raise InputError(message) from None
        return pending


class _Declared(Struct):
    receipt: str
    cut: Half | None


async def finish(link: Link, pending: Pending, intent: Intent | None = None) -> Rolled:
    """Take a roll through its remaining stages. A nonce not yet made is bound to `intent`."""
    needs_declaration = bool(pending.cut or pending.answers)
    must_declare = needs_declaration and not pending.declared
    try:
        async with link.declaring if must_declare else nullcontext():
            if not pending.request.ticket:
                await _take_ticket(link, pending, intent)
            if must_declare:
                await _declare(link, pending)
            pending.cut = False
            return await _spend(link, pending)
    except UnavailableError as error:
        error.pending = str(pending) if pending.request.ticket else None
        raise
    except RefusedError as refusal:
        if refusal.code == "bad_ticket":
            raise await _why_void(link, pending, refusal.seq) from None
        is_late = refusal.code in ("already_answered", "already_continued")
        if is_late and (closed := await _closed_since_declared(link, pending)):
            message = PHRASES["closed"].format(seq=closed)
            raise RefusedError(message, code=refusal.code, reason="stopped", seq=closed) from None
        raise


def require_match(**matches: bool) -> None:
    for name, holds in matches.items():
        if not holds:
            raise _swapped(name)


async def _take_ticket(link: Link, pending: Pending, intent: Intent | None) -> None:
    """Give a request its ticket and then its nonce, so that the server is bound first."""
    ticket = await link.ticket()
    own, salt = link.memory.own, salt_at(link.ledger.head.seq)
    half = own.half(ticket, pending.visibility, intent, salt) if own else secrets.token_hex(16)
    pending.request = replace(pending.request, ticket=ticket, nonce=half)
    pending.since = link.tickets_since


async def _why_void(link: Link, pending: Pending, seq: int | None) -> RollsealError:
    """The error for a ticket that was refused as void: a veto, unless a notice voided it.

    The host has seen the nonce, so only a public notice makes this refusal an honest one.
    """
    entry = await reading.entry_at(link, seq) if seq and seq > pending.since else None
    if not (entry and isinstance(entry.record, NoticeRecord) and entry.record.event in VOIDING):
        return VerificationError(PHRASES["vetoed"], code="vetoed")
    link.tickets_since = max(link.tickets_since, entry.seq)  # One notice excuses no later ticket.
    return RefusedError(PHRASES["voided"].format(seq=seq), code="bad_ticket", seq=seq)


async def _declare(link: Link, pending: Pending) -> None:
    fields = asdict(replace(pending.request, id=next(link.ids)))
    half = fields.pop("nonce")
    request = DeclareRequest(
        **fields, pledge=digest(half), cut=pending.cut, answers=pending.answers
    )
    reply = await link.request(request, _Declared)
    if not isinstance(record := link.witness(reply.receipt).record, DeclaredRecord):
        raise _swapped("kind of record")
    cutter = record.cutter.seat.id if record.cutter else None
    require_match(
        ticket=record.ticket == request.ticket,
        pledge=record.pledge == request.pledge,
        seat=is_own(link, record),
        visibility=record.visibility == pending.visibility,
        call=record.answers == pending.answers,
        cut=record.cut == bool(request.cut) and bool(cutter or not reply.cut),
        cutter=request.cut is True or cutter in (None, request.cut),
    )
    pending.declared = record.seq
    pending.request = replace(pending.request, nonce=half + (reply.cut or ""))


async def _spend(link: Link, pending: Pending) -> Rolled:
    request, visibility = replace(pending.request, id=next(link.ids)), pending.visibility
    link.memory.note_sent(request.ticket, request.nonce)
    reply = await link.request(request, Receipted)
    if reply.ticket:
        link.tickets.append(reply.ticket)
    found = examine(reply.receipt, link.key)
    if found.unsupported:
        raise found.unsupported
    if not isinstance(record := found.record, RollRecord | SealedRecord):
        raise _swapped("kind of record")
    opened = visibility == "gm" or (visibility == "blind" and link.welcome.role == "gm")
    head = link.memory.own.head_named_by(record) if link.memory.own else None
    require_match(
        ticket=stake_of(record).ticket == request.ticket,
        nonce=stake_of(record).nonce == request.nonce,
        seat=is_own(link, record),
        visibility=record.visibility == visibility,
        opening=("~" in reply.receipt) == opened,
        # A host that claimed a later head could hide this entry from the search for an original.
        place=record.seq > (head or 0),
    )
    if isinstance(record, RollRecord):
        _require_asked(pending, record)
    link.fold(found)
    cut = link.ledger.cut_of(found)
    link.memory.note_answered(request.ticket)
    if pending.declared and (cut is None or cut.partial):
        with suppress(UnavailableError):
            cut = await reading.cut_of(link, found, reading.LOOK_BACK)
    return Rolled(record.seq, reply.receipt, record, cut, link.mine_of(found))


async def _closed_since_declared(link: Link, pending: Pending) -> int | None:
    """The close that stopped a declared roll. By then, the host had seen its nonce."""
    if not pending.declared:
        return None
    later = [entry.record async for entry in reading.history(link, pending.declared)]
    if isinstance(pending.request, ChooseRequest):
        if link.ledger.replaced_by(parent := pending.request.parent):
            return None
        if link.ledger.calls.answers_to(parent).rolls:
            return None
    closes = (each for each in later if isinstance(each, ClosedRecord))
    return next((each.seq for each in closes if pending.answers in (None, each.of)), None)


def _require_asked(pending: Pending, record: RollRecord) -> None:
    if isinstance(request := pending.request, RollRequest):
        require_match(
            check=record.roll.check == read_check(request.check),
            revision=record.roll.rev == (request.rev or 1),  # A saved request may leave 1 out.
            label=record.label == request.label,
            actor=record.actor == request.actor,
            parent=record.parent is None,
        )
    else:
        require_match(
            parent=record.parent == request.parent,
            choice=ends_with(record.roll, request.choice),
            history=pending.before in (None, steps_digest(record, len(record.proofs) - 1).hex()),
        )


def is_own(link: Link, record: Record) -> bool:
    seat = link.welcome.seat
    return seat is not None and (record.seat.id, record.seat.name) == (seat.id, seat.name)


def _swapped(what: str) -> VerificationError:
    message = f"The server's receipt is not for the request that was sent: the {what} differs."
    return VerificationError(message, code="wrong_request")
