"""Call for a roll, close a call or a roll, and read how a call stands."""

import secrets
from collections.abc import Iterable
from typing import Any

from rollseal.client import reading
from rollseal.client.entries import Entry
from rollseal.client.link import Link, Receipted
from rollseal.client.rolls import is_own, require_match
from rollseal.client.tail import Tail
from rollseal.engine.checks import latest_system
from rollseal.engine.forms import respelt
from rollseal.engine.kinds import AnyCheck, Fields
from rollseal.engine.manifest import manifest_of
from rollseal.errors import CheckError, InputError
from rollseal.inputs.validation import validate
from rollseal.ledger.calls import bad_call
from rollseal.ledger.records import CallRecord, ClosedRecord, target_digest
from rollseal.ledger.standings import Standings, standings_of
from rollseal.protocol import Called, CallRequest, CallsReply, CallsRequest, CloseRequest
from rollseal.protocol.parts import OpenCall
from rollseal.values import Integer, Label


async def call(
    link: Link, check: AnyCheck, seats: Iterable[str], label: str, target: int | None, hidden: bool
) -> Entry:
    given: Any = {"kind": "formula", "formula": check} if isinstance(check, str) else check
    fields = validate(given, Fields, "check", CheckError)
    is_list = isinstance(seats, Iterable) and not isinstance(seats, str)
    request = CallRequest(
        next(link.ids),
        seats=validate(list(seats) if is_list else seats, Called, "seats"),
        check=respelt(manifest_of(latest_system(fields)), fields),
        label=validate(label, Label, "label"),
        target=validate(target, Integer | None, "target"),
        hidden=validate(hidden, bool, "hidden"),
        nonce=secrets.token_hex(16),
    )
    entry = link.witness((await link.request(request, Receipted)).receipt)
    record = entry.record
    require_match(call=isinstance(record, CallRecord))
    assert isinstance(record, CallRecord)
    require_match(
        seat=is_own(link, record),
        seats={seat.id for seat in record.seats} == set(request.seats),
        check=record.check == request.check,
        label=record.label == label,
        target=(record.target, bool(record.digest)) == (None if hidden else target, hidden),
    )
    if hidden:
        require_match(target=await _hidden_target(link, record) in (target, None))
    return entry


async def close(link: Link, seq: int) -> Entry:
    entry = link.witness((await link.request(CloseRequest(next(link.ids), seq), Receipted)).receipt)
    require_match(close=isinstance(entry.record, ClosedRecord) and entry.record.of == seq)
    return entry


async def open_calls(link: Link) -> tuple[OpenCall, ...]:
    return (await link.request(CallsRequest(next(link.ids)), CallsReply)).calls


async def standings(link: Link, tail: Tail, seq: int) -> Standings:
    entry = await reading.entry_at(link, seq)
    if not (entry and isinstance(record := entry.record, CallRecord)):
        raise InputError(f"seq is {seq}, which is not a call.")
    # Asked first, so that a close in between is among the entries that are read.
    target = await _hidden_target(link, record)
    return standings_of(record, await tail.since(seq), target)


async def _hidden_target(link: Link, record: CallRecord) -> int | None:
    """The hidden target of an open call, if this seat is a GM's, held to the call's digest."""
    if not record.digest or link.welcome.role != "gm":
        return None
    told = next((each for each in await open_calls(link) if each.seq == record.seq), None)
    if told and target_digest(told.target, told.salt) != record.digest:
        raise bad_call(f"The server tells of another target than entry {record.seq} hid.")
    return told.target if told else None
