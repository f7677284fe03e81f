"""Calls and closes, each as work for one of the ledger's transactions."""

import secrets
import time
from typing import Any

from msgspec.structs import astuple

from rollseal.errors import InputError
from rollseal.ledger.records import CallRecord, ClosedRecord, RollRecord, target_digest
from rollseal.protocol.requests import MAX_CHARACTERS_CALLED, CallRequest
from rollseal.wording.text import name_key
from rollseal_server.ledger.answers import closable
from rollseal_server.ledger.batches import Batch, StoredEntry
from rollseal_server.ledger.rolls import row_at, wrong_type
from rollseal_server.ledger.tables import seat_at
from rollseal_server.ledger.views import opened
from rollseal_server.stores.queries import Call, Declaration, Seated

_ABANDONED_SECONDS = 10
"""A client sends its roll at once, so a close doesn't wait for a declaration that is older."""
_DECLARATIONS_READ = 200


def call(who: Seated, request: CallRequest, batch: Batch) -> StoredEntry:
    """Write a call. A request that is resent with its nonce gets the entry that it made."""
    table = who.table.id
    if request.nonce and (earlier := batch.queries.call(table, "nonce", request.nonce)):
        return StoredEntry(row_at(who, "seq", earlier.seq, batch))
    if request.hidden and request.target is None:
        raise InputError("There is no target to hide.", reason="missing", field="target")
    _require_characters(request)
    batch.require_room(table)
    seats = tuple(seat_at(table, each, batch) for each in dict.fromkeys(request.seats))
    target, salt = (request.target, secrets.token_hex(16)) if request.hidden else (None, None)
    stamp: dict[str, Any] = {**batch.stamp(table, who.seat), "v": 2 if request.characters else 1}
    record = CallRecord(
        **stamp,
        label=request.label,
        seats=seats,
        check=request.check,
        target=None if request.hidden else request.target,
        digest=target_digest(target, salt),
        characters=request.characters,
    )
    batch.queries.insert("calls", [astuple(Call(table, record.seq, request.nonce, target, salt))])
    return batch.append(record)


def _require_characters(request: CallRequest) -> None:
    def refusal(message: str) -> InputError:
        return InputError(message, reason="invalid", field="characters")

    if sum(map(len, request.characters.values())) > MAX_CHARACTERS_CALLED:
        raise refusal(f"A call can name at most {MAX_CHARACTERS_CALLED} characters.")
    for seat, names in request.characters.items():
        if seat not in request.seats or not names:
            raise refusal(
                "characters must give one or more names, and only to seats that are called."
            )
        if len(set(map(name_key, names))) < len(names):
            raise refusal("One character is named twice.")


def close(who: Seated, seq: int, batch: Batch, *, patient: bool) -> StoredEntry | None:
    """Close a call or a roll. If `patient`, give None rather than stop a roll on its way."""
    table = who.table.id
    if not isinstance(opened(row_at(who, "seq", seq, batch)), CallRecord | RollRecord):
        raise wrong_type("seq", seq, "a call or a roll")
    if earlier := batch.queries.closed_by(table, [seq]):
        return StoredEntry(row_at(who, "seq", earlier, batch))
    if patient and any(_would_stop(who, seq, each, batch) for each in _under_way(table, batch)):
        return None
    kept = batch.queries.call(table, "seq", seq)
    target, salt = (kept.target, kept.salt) if kept else (None, None)
    record = ClosedRecord(**batch.stamp(table, who.seat), of=seq, target=target, salt=salt)
    batch.queries.insert("closes", [(table, seq, record.seq)])
    return batch.append(record)


def _under_way(table: str, batch: Batch) -> list[Declaration]:
    lately = time.time() - _ABANDONED_SECONDS
    recent = {
        each.ticket_id: each
        for each in batch.queries.latest_declarations(table, _DECLARATIONS_READ)
        if each.decided_at is None or each.decided_at > lately
    }
    spent = {row.ticket_id for row in batch.queries.spent(recent)}
    return [each for ticket, each in recent.items() if ticket not in spent]


def _would_stop(who: Seated, seq: int, declaration: Declaration, batch: Batch) -> bool:
    if declaration.parent is None:
        return declaration.answers == seq
    parent = opened(row_at(who, "parent", declaration.parent, batch))
    return isinstance(parent, RollRecord) and seq in closable(parent, batch)
