"""Rolls, choices and reveals, each as work for one of the ledger's transactions.

Every refusal here comes before a die is drawn. One that came after would be a free look.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rollseal.engine import play
from rollseal.engine.checks import admit, read_check, require_not_secret, require_some_choice
from rollseal.engine.kinds import BaseCheck
from rollseal.engine.rolls import Roll
from rollseal.engine.system import AnySystem
from rollseal.errors import CheckError, RefusedError
from rollseal.ledger.declarations import Intent
from rollseal.ledger.encodings import digest
from rollseal.ledger.records import (
    CallRecord,
    DeclaredRecord,
    Proof,
    RevealRecord,
    RollRecord,
    Visibility,
    read_opening,
)
from rollseal.ledger.tickets import HALF, derive_seed
from rollseal.protocol.requests import ChooseRequest, RollRequest
from rollseal_server.ledger import answers, points
from rollseal_server.ledger.batches import Batch, StoredEntry, ticket_id
from rollseal_server.ledger.epochs import account_for_void_tickets
from rollseal_server.ledger.views import may_open, opened
from rollseal_server.stores.queries import Declaration, Row, Seated, Turn

StepRequest = RollRequest | ChooseRequest


class Admitted(NamedTuple):
    """A roll's check, validated before the transaction so that no other table waits for that."""

    check: BaseCheck
    system: AnySystem | CheckError
    """The check's rules, or its refusal. That is held back, since a resent request gets its first
    answer whatever it now says."""


def admit_roll(request: StepRequest) -> Admitted | None:
    if isinstance(request, ChooseRequest):
        require_some_choice(request.choice)
        return None
    check = read_check(request.check)
    try:
        system = admit(check)
        if request.visibility == "public":
            require_not_secret(system, check)
    except CheckError as refusal:
        return Admitted(check, refusal)
    if request.rev not in (None, system.rev):
        message = (
            f"rev is {request.rev}, but this server plays {check.kind} by revision {system.rev}. "
            "Upgrade whichever of the two has the older rules."
        )
        plain = "This app and the server have different rules. Reload it, or tell the host."
        return Admitted(check, CheckError(message, plain=plain, reason="invalid", field="rev"))
    return Admitted(check, system)


class Plan(NamedTuple):
    """A roll or a choice that nothing is left to refuse."""

    intent: Intent
    visibility: Visibility
    secret: bytes
    play: Callable[[bytes], Roll]
    """Makes the roll from its seed."""
    parent: RollRecord | None = None


def plan(who: Seated, request: StepRequest, admitted: Admitted | None, batch: Batch) -> Plan:
    secret = batch.ticket_key.redeem(who.table.id, who.seat.id, request.ticket)
    if secret is None:
        raise not_issued(request.ticket, account_for_void_tickets(who.table.id, batch))
    if ticket_id(request.ticket) not in batch.declared:  # Or a full table could veto a cut roll.
        batch.require_room(who.table.id)
    if isinstance(request, RollRequest):
        assert admitted
        check, system = admitted
        if isinstance(system, CheckError):
            raise system
        points.require_for_roll(who, request, system, check, batch)
        intent = Intent(request.actor, check, None, request.label, None, system.rev)
        return Plan(intent, request.visibility, secret, partial(play.start, system, check))
    parent = _latest_step(who, "parent", request.parent, batch)
    answers.require_choices_open(parent, batch)
    roll, choice = parent.roll, play.open_choice(parent.roll, request.choice)
    points.require_for_choice(parent, choice, batch)
    intent = Intent(parent.actor, roll.check, choice, parent.label, parent.seq, roll.rev)
    advance = partial(play.advance, roll, choice)
    return Plan(intent, parent.visibility, secret, advance, parent)


def turn_for(who: Seated, seq: int, intent: Intent, batch: Batch) -> Turn:
    """The turn that a roll would take by answering a call, or by following up a roll."""
    if isinstance(call := opened(row_at(who, "answers", seq, batch)), CallRecord):
        return answers.turn_at_call(who, call, intent, batch)
    return answers.turn_at_follow_up(_latest_step(who, "answers", seq, batch), intent, batch)


def spend(
    who: Seated, request: StepRequest, admitted: Admitted | None, batch: Batch
) -> StoredEntry:
    """Spend a ticket on a roll or a choice. If it is spent, this gives the entry that spent it."""
    if earlier := batch.spent.get(spends := ticket_id(request.ticket)):
        return earlier
    planned = plan(who, request, admitted, batch)
    turn = None
    if declaration := batch.declared.get(spends):
        _require_as_declared(declaration, planned, request.nonce, batch)
        if declaration.answers:  # Another roll, or a close, may have come since it was declared.
            turn = turn_for(who, declaration.answers, planned.intent, batch)
    parent, proof = planned.parent, Proof(request.ticket, request.nonce, planned.secret.hex())
    record = RollRecord(
        **batch.stamp(who.table.id, who.seat),
        visibility=planned.visibility,
        label=planned.intent.label,
        actor=planned.intent.actor,
        parent=planned.intent.parent,
        roll=planned.play(derive_seed(planned.secret, request.nonce)),
        proofs=(*(parent.proofs if parent else ()), proof),
    )
    entry = batch.append(record)
    points.charge(who, record, parent.roll if parent else None, batch)
    if turn:
        batch.queries.take_turn(turn, entry.row.seq)
    return entry


def declared_in(declaration: Declaration, batch: Batch) -> StoredEntry:
    row = batch.find(declaration.table, "seq", declaration.seq)
    assert row
    return StoredEntry(row, opened(row))


def _require_as_declared(declaration: Declaration, planned: Plan, nonce: str, batch: Batch) -> None:
    declared = declared_in(declaration, batch).record
    assert isinstance(declared, DeclaredRecord)
    intended = planned.intent.digest(planned.secret)
    if (planned.visibility, intended) != (declared.visibility, declared.digest):
        fault = "another roll"
    elif declaration.decided_at is None:
        fault = "a cut, which is not decided yet"
    elif (digest(nonce[:HALF]), nonce[HALF:]) != (declared.pledge, declaration.cut or ""):
        fault = "another nonce: your pledged half, followed by the cut if there was one"
    else:
        return
    message = f"Entry {declared.seq} declared this ticket for {fault}."
    raise RefusedError(message, code="bad_declaration", seq=declared.seq)


def reveal(who: Seated, seq: int, batch: Batch) -> StoredEntry:
    """Publish every step of a secret roll, since any one alone could pass for the whole."""
    row = row_at(who, "seq", seq, batch)
    if row.opening is None:
        message = f"Entry {seq} is public, and only a sealed roll can be revealed."
        raise RefusedError(message, code="bad_request", reason="wrong_type", field="seq")
    while row.parent:
        row = row_at(who, "parent", row.parent, batch)
    reveals: dict[int, StoredEntry] = {}
    step: Row | None = row
    while step:
        reveals[step.seq] = _reveal_step(who, step, batch)
        step = batch.find(who.table.id, "parent", step.seq)
    return reveals[seq]


def _reveal_step(who: Seated, step: Row, batch: Batch) -> StoredEntry:
    if earlier := batch.find(step.table, "reveals", step.seq):
        return StoredEntry(earlier)
    assert step.opening
    if step.visibility == "blind":
        points.settle(read_opening(step.opening), batch)
    stamp = batch.stamp(step.table, who.seat)
    return batch.append(RevealRecord(**stamp, of=step.seq, opening=step.opening))


def require_own(who: Seated, request: StepRequest, entry: StoredEntry) -> None:
    """Refuse a request for a spent ticket, unless it is the one that spent it, sent again."""
    entry.record = record = entry.record or opened(entry.row)
    assert isinstance(record, RollRecord)
    # Tickets and nonces are public once spent, so knowing them shows nothing.
    if record.seat != who.seat or record.proofs[-1].ticket != request.ticket:
        raise not_issued(request.ticket)
    if record.proofs[-1].nonce != request.nonce:
        raise RefusedError(
            f"ticket {request.ticket[:8]}… was spent on entry {record.seq}, with another nonce. "
            "A new roll needs a new ticket.",
            code="ticket_spent",
            field="ticket",
            seq=record.seq,
        )


def _latest_step(who: Seated, field: str, seq: int, batch: Batch) -> RollRecord:
    row = row_at(who, field, seq, batch)
    record = opened(row)
    if not isinstance(record, RollRecord):
        wanted = "a roll" if field == "parent" else "a call or a roll"
        raise wrong_type(field, seq, wanted)
    # These come before any word about choices or follow-ups, which would give a secret roll away.
    is_for_gms = field == "answers" and row.visibility == "blind" and who.role == "gm"
    if row.seat != who.seat.id and not is_for_gms:
        message = "That roll is another seat's."
        raise RefusedError(message, code="forbidden", reason="not_own", field=field)
    if row.opening and not may_open(who, row):
        message = "That roll is blind, so only a GM can see it."
        raise RefusedError(message, code="forbidden", reason="blind", field=field)
    if child := batch.find(who.table.id, "parent", seq):
        cause = "this roll was already continued"
        raise answers.too_late("already_continued", field, "continued", cause, child.seq)
    return record


def row_at(who: Seated, field: str, seq: int, batch: Batch) -> Row:
    if row := batch.find(who.table.id, "seq", seq):
        return row
    last = batch.stamp(who.table.id, who.seat)["seq"] - 1
    message = f"There is no entry {seq}: the ledger ends at entry {last}."
    raise RefusedError(message, code="not_found", field=field)


def wrong_type(field: str, seq: int, wanted: str) -> RefusedError:
    message = f"Entry {seq} is not {wanted}."
    return RefusedError(message, code="not_found", reason="wrong_type", field=field)


def not_issued(ticket: str, notice: int | None = None) -> RefusedError:
    voided = f", or is from before the restart or restore that entry {notice} tells of"
    return RefusedError(
        f"ticket {ticket[:8]}… was not issued to this seat{voided if notice else ''}. "
        "It must come from this connection's welcome, tickets or rolled messages.",
        code="bad_ticket",
        field="ticket",
        seq=notice,
    )
