"""Whether a roll may answer a call or follow up a roll, and whether a roll's choices have ended."""

from rollseal.engine.partial import disagreement
from rollseal.engine.scoring import follow_ups_of
from rollseal.errors import CheckError, RefusedError
from rollseal.inputs.validation import Fault
from rollseal.ledger.declarations import Intent
from rollseal.ledger.records import CallRecord, RollRecord, characters_held_to, is_called
from rollseal.wording.text import listing, set_apart
from rollseal_server.ledger.batches import Batch, ticket_id
from rollseal_server.stores.queries import Seated, Turn


def turn_at_call(who: Seated, call: CallRecord, intent: Intent, batch: Batch) -> Turn:
    if not is_called(call, who.seat):
        message = "This call is not for you."
        raise RefusedError(message, code="forbidden", reason="not_called", field="answers")
    if closed := batch.queries.closed_by(call.table, [call.seq]):
        raise too_late("already_answered", "answers", "closed", "this call was closed", closed)
    if (names := characters_held_to(call, who.seat)) and intent.actor not in names:
        message = f"This call is for {listing(map(set_apart, names))}. Say which character rolls."
        raise RefusedError(message, code="forbidden", reason="not_called", field="actor")
    is_by_character = who.role == "gm" or bool(names)
    turn = Turn(call.table, call.seq, who.seat.id, intent.actor if is_by_character else "")
    if earlier := batch.queries.taken_in(turn):
        whose = "this character has" if is_by_character else "you have"
        cause = f"{whose} already answered this call"
        raise too_late("already_answered", "answers", "answered", cause, earlier)
    if fault := disagreement(call.check, intent.check):
        raise _differs(fault, call.seq, "called for")
    return turn


def turn_at_follow_up(source: RollRecord, intent: Intent, batch: Batch) -> Turn:
    """The turn that following up a roll would take, or a refusal.

    `source` is the latest step of a roll that the seat may follow up.
    """
    if earlier := batch.queries.taken_in(turn := _follow_up_of(source)):
        cause = "this roll was already followed up"
        raise too_late("already_answered", "answers", "followed_up", cause, earlier)
    if not (earned := follow_ups_of(source.roll)):
        raise CheckError("This roll earned no follow-up.", reason="no_follow_up", field="answers")
    faults = [fault for each in earned if (fault := disagreement(each.check, intent.check))]
    if len(faults) == len(earned):
        raise _differs(faults[0], source.seq, "earned")
    return turn


def require_choices_open(step: RollRecord, batch: Batch) -> None:
    if taken := batch.queries.taken_in(_follow_up_of(step)):
        cause = "this roll's choices ended when it was followed up"
        raise too_late("already_continued", "parent", "followed_up", cause, taken)
    if closed := batch.queries.closed_by(step.table, closable(step, batch)):
        raise too_late("already_continued", "parent", "closed", "this roll was closed", closed)


def too_late(code: str, field: str, reason: str, cause: str, seq: int) -> RefusedError:
    """The refusal of a request that entry `seq` came before."""
    message = f"Too late: {cause}, in #{seq}."
    return RefusedError(message, code=code, reason=reason, field=field, seq=seq)


def closable(step: RollRecord, batch: Batch) -> list[int]:
    """The entries whose close ends a roll's choices: its steps, and any call that it answers."""
    queries, tickets = batch.queries, [ticket_id(proof.ticket) for proof in step.proofs]
    earlier = (row.seq for row in queries.spent(tickets[:-1]))
    return [*queries.call_answered(tickets[0]), *earlier, step.seq]


def _differs(fault: Fault, seq: int, verb: str) -> CheckError:
    return CheckError(
        f"{fault}, as entry {seq} {verb}.",
        plain=f"This is not the roll that #{seq} {verb}.",
        reason="differs",
        field=fault.path,
        seq=seq,
    )


def _follow_up_of(source: RollRecord) -> Turn:
    return Turn(source.table, source.seq, source.seat.id, "")
