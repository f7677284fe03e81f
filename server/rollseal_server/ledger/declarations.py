"""Declarations and cuts, each as work for one of the ledger's transactions."""

import time
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from rollseal.errors import InputError, RefusedError
from rollseal.ledger.records import Cutter, DeclaredRecord, Visibility
from rollseal.protocol.requests import ChooseRequest, DeclareRequest, RollRequest
from rollseal_server.ledger import rolls
from rollseal_server.ledger.batches import Batch, StoredEntry, ticket_id
from rollseal_server.ledger.tables import seat_at
from rollseal_server.stores.queries import Declaration, Seated

PASSED_OVER_SECONDS = 60
_TURNS_REMEMBERED = 200


class Declared(NamedTuple):
    entry: StoredEntry
    declaration: Declaration


def step_request_of(request: DeclareRequest) -> rolls.StepRequest:
    """The request that will follow, less its nonce."""
    about = request.label, request.actor, request.visibility, request.rev
    if request.answers and request.check is None:
        message = "answers goes with the fields of a roll, and not with those of a choose."
        raise InputError(message, reason="unknown", field="answers")
    match request.check, request.parent, request.choice:
        case dict(check), None, None:
            return RollRequest(request.id, check, request.ticket, "", *about)
        case None, int(parent), dict(choice) if about == ("", "", "public", None):
            return ChooseRequest(request.id, parent, choice, request.ticket, "")
    raise InputError("A declaration must have the fields of a roll, or else those of a choose.")


def declare(
    who: Seated,
    request: DeclareRequest,
    admitted: rolls.Admitted | None,
    offers: Mapping[str, str],
    batch: Batch,
) -> Declared:
    """Write a declaration and pick its cutter. A resent request gets the entry that it made.

    `offers` has a client for each seat that offers to cut.
    """
    spends = ticket_id(request.ticket)
    if earlier := batch.declared.get(spends):
        return Declared(_resent(who, request, rolls.declared_in(earlier, batch)), earlier)
    if spent := batch.spent.get(spends):
        # No nonce matches, so this refuses.
        rolls.require_own(who, step_request_of(request), spent)
    planned = rolls.plan(who, step_request_of(request), admitted, batch)
    if request.answers:
        rolls.turn_for(who, request.answers, planned.intent, batch)
    cutter = _cutter(who, request, planned.visibility, offers, batch) if request.cut else None
    record = DeclaredRecord(
        **batch.stamp(who.table.id, who.seat),
        visibility=planned.visibility,
        ticket=request.ticket,
        pledge=request.pledge,
        digest=planned.intent.digest(planned.secret),
        cut=bool(request.cut),
        cutter=cutter,
        answers=request.answers,
    )
    seat, decided_at = (cutter.seat.id, None) if cutter else (None, _now())
    declaration = Declaration(
        record.table, record.seq, spends, seat, None, decided_at, request.answers, request.parent
    )
    batch.declare(declaration)
    return Declared(batch.append(record), declaration)


def cut(who: Seated, seq: int, value: str, batch: Batch) -> None:
    declaration = batch.queries.declaration(who.table.id, seq)
    if declaration is None:
        raise rolls.wrong_type("seq", seq, "a declaration")
    if declaration.cutter != who.seat.id:
        raise RefusedError(
            f"Entry {seq} is not for this seat to cut.", code="forbidden", field="seq"
        )
    if _decide(declaration, value, batch).cut != value:
        raise RefusedError(f"Entry {seq} has gone ahead without this cut.", code="too_late")


def stop_waiting(declaration: Declaration, batch: Batch) -> Declaration:
    """Let the cut lapse, unless it has come."""
    return _decide(batch.queries.declaration(declaration.table, declaration.seq), None, batch)


def _decide(declaration: Declaration | None, value: str | None, batch: Batch) -> Declaration:
    if declaration is None:
        raise RefusedError("The declaration was lost in a restore.", code="bad_ticket")
    if declaration.decided_at is None:
        batch.decide(declaration := replace(declaration, cut=value, decided_at=_now()))
    return declaration


def _resent(who: Seated, request: DeclareRequest, entry: StoredEntry) -> StoredEntry:
    record = entry.record
    assert isinstance(record, DeclaredRecord)
    if (record.seat, record.ticket) != (who.seat, request.ticket):
        raise rolls.not_issued(request.ticket)
    if record.pledge != request.pledge:
        raise RefusedError(
            f"ticket {request.ticket[:8]}… was declared in entry {record.seq}, with another "
            "pledge. A new roll needs a new ticket.",
            code="ticket_spent",
            field="ticket",
            seq=record.seq,
        )
    return entry


def _cutter(
    who: Seated,
    request: DeclareRequest,
    visibility: Visibility,
    offers: Mapping[str, str],
    batch: Batch,
) -> Cutter | None:
    if request.cut == who.seat.id:
        raise InputError("A seat can't cut its own roll.", reason="invalid", field="cut")
    # A seat's connections take a moment to close after it is revoked.
    offering = batch.queries.invited(offers) - {who.seat.id}
    others = [seat for seat in offers if seat in offering]
    if isinstance(request.cut, str):
        seat: str | None = request.cut
    else:
        preferred = _earlier_cutter(who, request.parent, visibility, batch)
        seat = _whose_turn(who.table.id, others, preferred, batch)
    if seat is None:
        return None
    named = seat_at(who.table.id, seat, batch)
    return Cutter(named, offers[seat]) if seat in offering else None


def _earlier_cutter(
    who: Seated, parent: int | None, visibility: Visibility, batch: Batch
) -> str | None:
    """The seat that cut a roll's earlier steps, to whom alone a cut of this one would prove it all.

    All of a seat's secret rolls stay with one cutter, or the choice of one would give away which
    sealed entries continue others.
    """
    store, table = batch.queries, who.table.id
    if visibility != "public":
        recently = store.head(table).seq - _TURNS_REMEMBERED
        return store.last_secret_cutter(table, who.seat.id, recently)
    while parent and (step := store.find(table, "seq", parent)):
        for declared in store.declarations([step.ticket_id] if step.ticket_id else []):
            if declared.cut:
                return declared.cutter
        parent = step.parent
    return None


def _whose_turn(table: str, seats: list[str], preferred: str | None, batch: Batch) -> str | None:
    """Of the seats that don't seem to be asleep, `preferred`, or the one asked longest ago."""
    latest = batch.queries.latest_declarations(table, _TURNS_REMEMBERED) if seats else []
    last_asked = {each.cutter: each for each in reversed(latest)}
    awake = (seat for seat in seats if not _is_asleep(seat, last_asked.get(seat), batch))
    turns = {seat: each.seq for seat, each in last_asked.items()}
    return min(awake, key=lambda seat: (seat != preferred, turns.get(seat, 0)), default=None)


def _is_asleep(seat: str, last_asked: Declaration | None, batch: Batch) -> bool:
    """Whether a seat has just let a cut lapse, and made no entry since."""
    if last_asked is None or last_asked.cut:
        return False
    has_just_lapsed = (last_asked.decided_at or 0) > _now() - PASSED_OVER_SECONDS
    return has_just_lapsed and not batch.has_entry_by(last_asked.table, seat, last_asked.seq)


def _now() -> int:
    return int(time.time())
