"""How a call stands: its answers, ranked, and who is still to roll."""

from bisect import bisect_right
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from rollseal.engine.scoring import score_of
from rollseal.ledger.fold import Ledger
from rollseal.ledger.records import CallRecord, DeclaredRecord, RollRecord, SealedRecord, Seat


class Answer(Struct, frozen=True):
    """One roll that answers a call. Without a score, it has no rank and no verdict."""

    record: RollRecord | SealedRecord
    """Its latest step that this seat can read."""
    score: int | float | None = None
    rank: int | None = None
    """From 1, among the answers that have a score. Equal scores share a rank."""
    reached: bool | None = None
    """Whether the score is the target or more. None unless this seat knows both."""
    verdict: Literal["reached", "missed", "failed"] | None = None
    """What to tell people. It is "failed" for a score that reaches the target, in a roll that its
    own rules call a failure."""


class Standings(Struct, frozen=True, kw_only=True):
    """A call, as far as one seat may see it."""

    call: CallRecord
    target: int | None
    """The total to reach. Until the call is closed, only GMs know a hidden one."""
    closed_by: int | None
    answers: tuple[Answer, ...]
    """The best first, and those with no score last."""
    waiting: tuple[Seat, ...]
    """The seats that were called, and have an answer still to give."""
    waiting_as: dict[str, tuple[str, ...]] = {}
    """By those seats' ids, the characters that the call names, and no readable answer is for."""
    stopped: tuple[DeclaredRecord, ...]
    """Answers that were declared, and still not rolled at the close."""


def standings_of(call: CallRecord, ledger: Ledger, hidden_target: int | None = None) -> Standings:
    """Rank a call's answers. The ledger must have had all that bears on the call, in order."""
    found, closed = ledger.calls.answers_to(call.seq), ledger.calls.close_of(call.seq)
    target = (closed.target if closed else hidden_target) if call.digest else call.target
    answers = [Answer(each, _score(each, ledger)) for _, each in sorted(found.rolls.items())]
    scores = sorted(each.score for each in answers if each.score is not None)

    def judged(answer: Answer) -> Answer:
        if (score := answer.score) is None:
            return answer
        rank = 1 + len(scores) - bisect_right(scores, score)
        if target is None:
            return replace(answer, rank=rank)
        if score < target:
            return replace(answer, rank=rank, reached=False, verdict="missed")
        verdict: Literal["failed", "reached"] = "failed" if _fails(answer.record) else "reached"
        return replace(answer, rank=rank, reached=True, verdict=verdict)

    due = {seat: _due(call, seat, answers) for seat in call.seats}
    unrolled = (each for each in found.declared.values() if not ledger.stakes.spent_by(each.ticket))
    return Standings(
        call=call,
        target=target,
        closed_by=closed.seq if closed else None,
        answers=tuple(sorted(map(judged, answers), key=lambda each: each.rank or len(answers) + 1)),
        waiting=tuple(seat for seat in call.seats if due[seat] is not None),
        waiting_as={seat.id: names for seat, names in due.items() if names},
        stopped=tuple(unrolled) if closed else (),
    )


def left_out(call: int, excerpt: Ledger, seen: Ledger, head: int, *, is_gm: bool) -> int | None:
    """An entry up to `head` that a reader has seen bear on a call, and that an excerpt ignores.

    The two folds are compared, and not their entries, since an answer also drops out of the ranks
    if it is given without its declaration, or its reveal.
    """
    if not seen.calls.call_at(call):
        return None
    given, closed = excerpt.calls.answers_to(call).rolls, seen.calls.close_of(call)
    missing = [] if excerpt.calls.call_at(call) else [call]
    if closed and not excerpt.calls.close_of(call):
        missing.append(closed.seq)
    for first, step in seen.calls.answers_to(call).rolls.items():
        reveal = seen.revealed_by(step.seq)
        if (shown := given.get(first)) is None:
            missing.append(first)
        elif isinstance(step, RollRecord) and (is_gm or reveal or step.visibility == "public"):
            is_behind = isinstance(shown, SealedRecord) or shown.seq < step.seq
            missing += [reveal or step.seq] if is_behind else []
    return min((seq for seq in missing if seq <= head), default=None)


def _due(call: CallRecord, seat: Seat, answers: list[Answer]) -> tuple[str, ...] | None:
    """The characters that a seat may have yet to answer for. None if it has no answer to give."""
    given = [each.record for each in answers if each.record.seat == seat]
    if not (named := call.characters.get(seat.id)):
        return None if given else ()
    actors = [each.actor for each in given if isinstance(each, RollRecord)]
    names, sealed = tuple(name for name in named if name not in actors), len(given) - len(actors)
    return names if len(names) > sealed else None


def _fails(record: RollRecord | SealedRecord) -> bool:
    return isinstance(record, RollRecord) and getattr(record.roll.outcome, "success", None) is False


def _score(record: RollRecord | SealedRecord, ledger: Ledger) -> int | float | None:
    if isinstance(record, SealedRecord) or ledger.calls.may_go_on_unseen(record):
        return None
    return score_of(record.roll)
