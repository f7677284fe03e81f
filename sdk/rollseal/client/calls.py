"""Call for a roll, close a call or a roll, and read how a call stands."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rollseal.client import reading
from rollseal.client.entries import Entry
from rollseal.client.link import Link, Receipted, withheld
from rollseal.client.rolls import is_own, require_match
from rollseal.engine.checks import latest_system
from rollseal.engine.forms import respelt
from rollseal.engine.kinds import AnyCheck, Fields
from rollseal.engine.manifest import manifest_of
from rollseal.errors import CheckError, InputError
from rollseal.inputs.validation import validate
from rollseal.ledger.calls import bad_call
from rollseal.ledger.records import CallRecord, ClosedRecord, target_digest
from rollseal.ledger.standings import Standings, left_out, standings_of
from rollseal.protocol.parts import OpenCall
from rollseal.protocol.replies import CallsReply, StoryReply
from rollseal.protocol.requests import (
    MAX_CALLS_ASKED,
    AnswersRequest,
    Called,
    CallRequest,
    CallsRequest,
    CloseRequest,
)
from rollseal.values import Integer, Label, Name


async def call(
    link: Link,
    check: AnyCheck,
    seats: Iterable[str],
    label: str,
    target: int | None,
    hidden: bool,
    characters: Mapping[str, Sequence[str]],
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
        characters=validate(characters, dict[str, tuple[Name, ...]], "characters"),
    )
    entry = link.witness((await link.request(request, Receipted)).receipt)
    record = entry.record
    require_match(call=isinstance(record, CallRecord))
    assert isinstance(record, CallRecord)
    require_match(
        seat=is_own(link, record),
        seats={seat.id for seat in record.seats} == set(request.seats),
        characters=record.characters == request.characters,
        check=record.check == request.check,
        label=record.label == label,
        target=(record.target, bool(record.digest)) == (None if hidden else target, hidden),
    )
    if hidden:
        require_match(target=_hidden_target(record, await _told_targets(link)) in (target, None))
    return entry


async def close(link: Link, seq: int) -> Entry:
    entry = link.witness((await link.request(CloseRequest(next(link.ids), seq), Receipted)).receipt)
    require_match(close=isinstance(entry.record, ClosedRecord) and entry.record.of == seq)
    return entry


async def open_calls(link: Link) -> tuple[OpenCall, ...]:
    return (await link.request(CallsRequest(next(link.ids)), CallsReply)).calls


async def standings(link: Link, seqs: Sequence[int]) -> tuple[Standings, ...]:
    # Asked first, so that a close in between is among the entries that are read.
    told, found, is_gm = await _told_targets(link), [], link.welcome.role == "gm"
    for start in range(0, len(seqs), MAX_CALLS_ASKED):
        asked = tuple(seqs[start : start + MAX_CALLS_ASKED])
        head = link.ledger.head.seq
        reply = await link.request(AnswersRequest(next(link.ids), asked), StoryReply)
        ledger = await reading.fold_of(link, reply.seqs)
        for seq in asked:
            if missing := left_out(seq, ledger, link.ledger, head, is_gm=is_gm):
                raise withheld(missing)
            if not (record := ledger.calls.call_at(seq)):
                raise InputError(f"seq is {seq}, which is not a call.")
            found.append(standings_of(record, ledger, _hidden_target(record, told)))
    return tuple(found)


async def _told_targets(link: Link) -> dict[int, OpenCall]:
    is_gm = link.welcome.role == "gm"
    return {each.seq: each for each in await open_calls(link)} if is_gm else {}


def _hidden_target(record: CallRecord, told: Mapping[int, OpenCall]) -> int | None:
    """The hidden target of an open call, if this seat was told it, held to the call's digest."""
    if not (record.digest and (opened := told.get(record.seq))):
        return None
    if target_digest(opened.target, opened.salt) != record.digest:
        raise bad_call(f"The server tells of another target than entry {record.seq} hid.")
    return opened.target
