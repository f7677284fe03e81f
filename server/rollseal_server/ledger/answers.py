"""Whether a roll may answer a call or follow up a roll, and whether a roll's choices have ended."""

from rollseal.engine.partial import disagreement
from rollseal.engine.scoring import follow_ups_of
from rollseal.errors import CheckError, RefusedError
from rollseal.ledger.declarations import Terms
from rollseal.ledger.records import CallRecord, RollRecord
from rollseal_server.ledger.batches import Batch, ticket_id
from rollseal_server.stores.queries import Seated, Turn


def turn_at_call(who: Seated, call: CallRecord, terms: Terms, batch: Batch) -> Turn:
    about = f"Entry {call.seq} is a call"
    if who.seat not in call.seats:
        raise RefusedError(f"{about} that is not for this seat.", code="forbidden")
    if closed := batch.queries.closed_by(call.table, [call.seq]):
        raise RefusedError(f"{about} that entry {closed} has closed.", code="already_answered")
    turn = Turn(call.table, call.seq, who.seat.id, terms.actor if who.role == "gm" else "")
    if earlier := batch.queries.taken_in(turn):
        whose = "this character" if who.role == "gm" else "this seat"
        message = f"{about} that {whose} has already answered, in entry {earlier}."
        raise RefusedError(message, code="already_answered")
    if fault := disagreement(call.check, terms.check):
        raise CheckError(f"{fault}, as entry {call.seq} called for.")
    return turn


def turn_at_follow_up(source: RollRecord, terms: Terms, batch: Batch) -> Turn:
    """`source` is the latest step of a roll that the seat made, and may see."""
    about = f"Entry {source.seq} is a roll"
    if earlier := batch.queries.taken_in(turn := _follow_up_of(source)):
        message = f"{about} that entry {earlier} has already followed up."
        raise RefusedError(message, code="already_answered")
    if not (earned := follow_ups_of(source.roll)):
        raise CheckError(f"{about} that earned no follow-up.")
    if all(faults := [disagreement(each.check, terms.check) for each in earned]):
        raise CheckError(f"{faults[0]}, as entry {source.seq} earned.")
    return turn


def require_choices_open(step: RollRecord, batch: Batch) -> None:
    if taken := batch.queries.taken_in(_follow_up_of(step)):
        ending = f"entry {taken} took its follow-up"
    elif closed := batch.queries.closed_by(step.table, closable(step, batch)):
        ending = f"entry {closed} closed it"
    else:
        return
    message = f"parent is {step.seq}, whose choices ended when {ending}."
    raise RefusedError(message, code="already_continued")


def closable(step: RollRecord, batch: Batch) -> list[int]:
    """The entries whose close ends a roll's choices: its steps, and any call that it answers."""
    queries, tickets = batch.queries, [ticket_id(proof.ticket) for proof in step.proofs]
    answered = (each.answers for each in queries.declarations(tickets[:1]) if each.answers)
    calls = [seq for seq in answered if queries.call(step.table, "seq", seq)]
    return [*calls, *(row.seq for row in queries.spent(tickets[:-1])), step.seq]


def _follow_up_of(source: RollRecord) -> Turn:
    return Turn(source.table, source.seq, source.seat.id, "")
