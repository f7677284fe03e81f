"""The part of the fold that follows calls and follow-ups: what answered them, and what closed them.

Each entry is held to the earlier ones that have been seen, whenever it is added.
"""

import math
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping

from msgspec import Struct

from rollseal.display.breakdowns import FollowUp
from rollseal.engine.partial import disagreement
from rollseal.engine.scoring import follow_ups_of
from rollseal.errors import VerificationError
from rollseal.ledger.facts import Facts
from rollseal.ledger.records import (
    CallRecord,
    ClosedRecord,
    DeclaredRecord,
    Record,
    RollRecord,
    SealedRecord,
    Seat,
    Visibility,
    characters_held_to,
    is_called,
    stake_of,
    target_digest,
)
from rollseal.ledger.stakes import Stakes


class _Rolled(Struct, frozen=True, gc=False):
    """A roll, as far as calls and follow-ups need it."""

    seat: str
    visibility: Visibility
    is_sealed: bool
    follow_ups: tuple[FollowUp, ...] | None = None
    """What it earned. None while a seal, or the lack of its rules, hides that."""


class Answers(Struct):
    """All that answers one call, or follows up one roll."""

    declared: dict[str, DeclaredRecord] = {}
    """Each seat's latest declaration."""
    rolls: dict[int, RollRecord | SealedRecord] = {}
    """By the entry that began each, its latest step that could be read."""
    turns: dict[tuple[str, str], int] = {}
    """The entry in which a seat, or one of its characters, had its turn."""


class Links(Struct, frozen=True):
    """The entry that a roll answers, and those that have ended its choices."""

    answers: int | None
    closed_by: int | None
    followed_by: int | None


class Calls:
    """The part of a fold that holds answers, follow-ups and closes to the rules."""

    def __init__(
        self,
        limit: int | None,
        stakes: Stakes,
        next_steps: Mapping[int, int],
        is_player: Callable[[Seat], bool],
    ) -> None:
        """`is_player` is false of a seat whose role has not been seen."""
        self._stakes, self._next_steps, self._is_player = stakes, next_steps, is_player
        self._entries: Facts[int, CallRecord | _Rolled | None] = Facts(limit)
        self._closes: Facts[int, ClosedRecord] = Facts(limit)
        self._answers: Facts[int, Answers] = Facts(limit)
        self._limit = limit
        self._unread: dict[tuple[str, Visibility], list[int]] = defaultdict(list)
        """In order, the sealed entries of each seat and visibility that have not been opened."""

    def call_at(self, seq: int) -> CallRecord | None:
        return entry if isinstance(entry := self._entries.get(seq), CallRecord) else None

    def close_of(self, seq: int) -> ClosedRecord | None:
        return self._closes.get(seq)

    def answers_to(self, seq: int) -> Answers:
        return self._answers.get(seq) or Answers()

    def links_of(self, step: RollRecord) -> Links:
        closes = filter(None, map(self.close_of, [*self._closable(step), step.seq]))
        return Links(
            answers=self._answered_by(step),
            closed_by=min((each.seq for each in closes), default=None),
            followed_by=min(self.answers_to(step.seq).rolls, default=None),
        )

    def may_go_on_unseen(self, step: RollRecord) -> bool:
        """Whether a later step of a secret roll could be among the entries that can't be read."""
        if step.visibility == "public" or not step.roll.outcome.choices:
            return False
        links, unread = self.links_of(step), self._unread[step.seat.id, step.visibility]
        end = min(links.closed_by or math.inf, links.followed_by or math.inf)
        return bisect_right(unread, step.seq) < bisect_left(unread, end)

    def add(self, stored: Record, shown: RollRecord | None) -> None:
        if isinstance(stored, RollRecord | SealedRecord):
            if not shown:
                self._add_sealed(stored)
            declared = self._stakes.declaration_of(stake_of(stored).ticket)
            if declared and declared.answers:
                self._add_answer(declared.answers, stored)
        else:
            self._entries.agree(stored.seq, stored if isinstance(stored, CallRecord) else None)
        if isinstance(stored, CallRecord) and stored.digest and stored.target is not None:
            raise bad_call("It has both an open target and a hidden one.")
        # A reader who goes back through the ledger meets a close before its call.
        if closed := stored if isinstance(stored, ClosedRecord) else self.close_of(stored.seq):
            self._add_close(closed)
        if isinstance(stored, DeclaredRecord) and stored.answers:
            self._add_declaration(stored.answers, stored)
        if shown:
            self._add_roll(shown)

    def _add_sealed(self, record: RollRecord | SealedRecord) -> None:
        sealed = _Rolled(sys.intern(record.seat.id), record.visibility, is_sealed=True)
        unread = self._unread[record.seat.id, record.visibility]
        at = bisect_left(unread, record.seq)
        if self._entries.agree(record.seq, sealed) and record.seq not in unread[at : at + 1]:
            unread.insert(at, record.seq)
            if self._limit:
                del unread[: -self._limit]

    def _add_close(self, closed: ClosedRecord) -> None:
        subject = self._subject(closed.of, closed, "closes")
        if not self._closes.agree(closed.of, closed):
            raise bad_call(f"It closes entry {closed.of} a second time.")
        if isinstance(subject, CallRecord) and subject.digest:
            is_same = target_digest(closed.target, closed.salt) == subject.digest
        else:
            open_target = subject.target if isinstance(subject, CallRecord) else None
            is_same = closed.salt is None and closed.target in (None, open_target)
        if subject and not is_same:
            raise bad_call(f"Its target is not the one that entry {closed.of} set.")

    def _add_declaration(self, of: int, declared: DeclaredRecord) -> None:
        self._require_invited(of, declared)
        latest = self._answers_at(of).declared
        if latest.get(declared.seat.id, declared).seq <= declared.seq:
            latest[declared.seat.id] = declared

    def _add_answer(self, of: int, record: RollRecord | SealedRecord) -> None:
        """Note that a roll answers entry `of`, with the checks that can be made under a seal."""
        self._require_invited(of, record)
        if later := self._next_steps.get(of):
            raise bad_call(f"It follows up entry {of}, which entry {later} replaced.")
        subject, rolls = self._entries.get(of), self._answers_at(of).rolls
        others = (each for first, each in rolls.items() if first != record.seq)
        if isinstance(subject, _Rolled) and (other := next(others, None)):
            raise bad_call(f"Entries {other.seq} and {record.seq} both answer entry {of}.")
        if isinstance(subject, CallRecord) and (names := characters_held_to(subject, record.seat)):
            if sum(each.seat == record.seat for each in others) >= len(names):
                raise bad_call(f"It answers entry {of} for more characters than that called on.")
        elif isinstance(subject, CallRecord) and self._is_player(record.seat):
            self._take_turn(of, record, "")
        rolls.setdefault(record.seq, record)

    def _add_roll(self, record: RollRecord) -> None:
        seat, earned = sys.intern(record.seat.id), follow_ups_of(record.roll)
        rolled = _Rolled(seat, record.visibility, is_sealed=False, follow_ups=earned)
        if not self._entries.agree(record.seq, rolled):
            self._entries[record.seq] = rolled  # It was sealed until now.
        if unread := self._unread.get((seat, record.visibility)):
            del unread[bisect_left(unread, record.seq) : bisect_right(unread, record.seq)]
        if record.seq in self._answers:
            for follow_up in self._answers[record.seq].rolls.values():
                self._require_agreement(record.seq, follow_up)
        if record.parent:
            self._require_choices_open(record)
        of, first = self._answered_by(record), self._stakes.spent_by(record.proofs[0].ticket)
        if of and first:
            self._require_agreement(of, record)
            self._take_turn(of, record, record.actor, first)
            rolls = self._answers_at(of).rolls
            if rolls.get(first, record).seq <= record.seq:
                rolls[first] = record

    def _require_choices_open(self, record: RollRecord) -> None:
        for proof in record.proofs[1:]:
            if (declared := self._stakes.declaration_of(proof.ticket)) and declared.answers:
                raise bad_call(f"Entry {declared.seq} declared an answer, but a choice followed.")
        for seq in self._earlier_steps(record):
            if self.answers_to(seq).rolls:
                raise bad_call(f"It continues entry {seq}, whose follow-up was taken.")
        for seq in self._closable(record):
            self._require_not_closed(seq, record)

    def _require_invited(self, of: int, record: Record) -> None:
        subject = self._subject(of, record, "answers")
        if isinstance(subject, CallRecord):
            if not is_called(subject, record.seat):
                raise bad_call(f"It answers entry {of}, which didn't call on that seat.")
            self._require_not_closed(of, record)
        elif subject and subject.visibility == "blind":
            if self._is_player(record.seat):
                raise bad_call(f"It follows up entry {of}, a blind roll that a player can't see.")
        elif subject and subject.seat != record.seat.id:
            raise bad_call(f"It follows up entry {of}, which is another seat's roll.")

    def _require_not_closed(self, of: int, record: Record) -> None:
        if (closed := self._closes.get(of)) and closed.seq < record.seq:
            raise bad_call(f"Its roll goes on after entry {closed.seq} closed entry {of}.")

    def _require_agreement(self, of: int, record: RollRecord | SealedRecord) -> None:
        if isinstance(record, SealedRecord):
            return
        subject, check = self._entries.get(of), record.roll.check
        if isinstance(subject, CallRecord):
            if fault := disagreement(subject.check, check):
                raise bad_call(f"Its roll is not what entry {of} called for: {fault}.")
            if (names := characters_held_to(subject, record.seat)) and record.actor not in names:
                raise bad_call(f"Its character is not one that entry {of} called on.")
        elif subject and subject.follow_ups is not None:
            agreed = (each for each in subject.follow_ups if not disagreement(each.check, check))
            if not any(agreed):
                raise bad_call(f"Entry {record.seq} is no follow-up that entry {of} earned.")

    def _take_turn(
        self, of: int, record: RollRecord | SealedRecord, actor: str, first: int | None = None
    ) -> None:
        seq = first or record.seq
        if (taken := self._answers_at(of).turns.setdefault((record.seat.id, actor), seq)) != seq:
            raise bad_call(f"Entries {taken} and {seq} both answer entry {of}.")

    def _subject(self, of: int, record: Record, verb: str) -> CallRecord | _Rolled | None:
        """The call or roll that a record refers to. None if that entry has not been seen."""
        if of >= record.seq or (of in self._entries and self._entries[of] is None):
            raise bad_call(f"It {verb} entry {of}, which is no earlier call or roll.")
        return self._entries.get(of)

    def _answered_by(self, record: RollRecord) -> int | None:
        declared = self._stakes.declaration_of(record.proofs[0].ticket)
        return declared.answers if declared else None

    def _earlier_steps(self, record: RollRecord) -> list[int]:
        steps = [self._stakes.spent_by(proof.ticket) for proof in record.proofs[:-2]]
        return [seq for seq in (*steps, record.parent) if seq]

    def _closable(self, record: RollRecord) -> list[int]:
        """The earlier entries whose close ends a roll's choices."""
        subject = self._entries.get(self._answered_by(record) or 0)
        calls = [subject.seq] if isinstance(subject, CallRecord) else []
        return calls + self._earlier_steps(record)

    def _answers_at(self, seq: int) -> Answers:
        if seq not in self._answers:
            self._answers.agree(seq, Answers())
        return self._answers[seq]


def bad_call(message: str) -> VerificationError:
    return VerificationError(message, code="bad_call")
