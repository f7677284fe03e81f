"""What a ledger's entries say together: its chain, tickets, cuts, seals, seats, steps and calls.

Entries may be added in any order, and again once they are opened. Each states facts about itself
and about the entries that it refers to. Whichever comes second must agree with the first. A roll
is held to its declarations when its cut is asked for, so that is never told unchecked.
"""

from hashlib import sha256

import msgspec
from msgspec.structs import replace

from rollseal.engine.rolls import is_accepted
from rollseal.errors import VerificationError
from rollseal.ledger.calls import Calls
from rollseal.ledger.cuts import Cut, weakest
from rollseal.ledger.declarations import broken, require_as_declared, signed_intent
from rollseal.ledger.facts import REMEMBERED, Facts
from rollseal.ledger.receipts import Examined
from rollseal.ledger.records import (
    GENESIS,
    Head,
    Place,
    Proof,
    Record,
    RevealRecord,
    RollRecord,
    SealedRecord,
    Seat,
    seal,
    stake_of,
    stakes_of,
)
from rollseal.ledger.seats import Seats
from rollseal.ledger.stakes import LeadUp, Stakes
from rollseal.wording.text import printable


class Ledger:
    """The fold: it takes verified entries, and raises when one contradicts another."""

    def __init__(self, limit: int | None = None, stakes: Stakes | None = None) -> None:
        # With a `limit`, it keeps the facts of only so many entries.
        self.table: str | None = None
        self.head = Head(0, GENESIS)
        """The latest entry that anything has named."""
        self._unbroken = 0
        """The entry up to which all have been added, in order."""
        self._seats: Seats | None = Seats()
        self._hashes: Facts[int, str] = Facts(REMEMBERED)
        self.stakes = stakes or Stakes(limit)
        self._seals: Facts[int, bytes | None] = Facts(limit)
        self._visible_digests: Facts[int, bytes | None] = Facts(limit)
        """For an entry that might be continued, a digest of what shows of it under a seal."""
        self._steps_digests: Facts[int, bytes | None] = Facts(limit)
        """For an open secret roll, or any with a choice, a digest of what its next step repeats."""
        self._next_steps: Facts[int, int] = Facts(limit)
        self._reveals: Facts[int, int] = Facts(limit)
        self.calls = Calls(limit, self.stakes, self._next_steps, self._is_player)

    def replaced_by(self, seq: int) -> int | None:
        """The latest step of a roll, if that is known and is not this one."""
        latest = None
        while later := self._next_steps.get(latest or seq):
            latest = later
        return latest

    def hash_of(self, seq: int) -> str | None:
        return self._hashes.get(seq)

    def revealed_by(self, seq: int) -> int | None:
        return self._reveals.get(seq)

    def cut_of(self, entry: Examined) -> Cut | None:
        """The cut of a whole roll. None if it is no roll, or too little has been seen to tell."""
        cuts = self.cuts_by_step(entry)
        cut = cuts[0] if len(cuts) == 1 else weakest(cuts)
        if cut and entry.shown and isinstance(entry.stored, RevealRecord):
            return replace(cut, revealed=True, sealed_nearby=self.sealed_near(entry.shown))
        return cut

    def sealed_near(self, record: RollRecord) -> int | None:
        """How many of its seat's other rolls near any of its steps are still sealed, at `head`."""
        steps = [seq for proof in record.proofs if (seq := self.stakes.spent_by(proof.ticket))]
        if len(steps) < len(record.proofs):
            return None
        return self.stakes.sealed_near(record.seat.id, steps, self._reveals, self.head.seq)

    def has_read_back(self, entry: Examined) -> bool:
        """Whether a roll's cut is known, with all that its seat did just before each step."""
        record = entry.shown or entry.stored
        if not isinstance(record, RollRecord | SealedRecord):
            return True
        lead_ups = (self._lead_up(record, step) for step in range(len(stakes_of(record))))
        return all(each.is_whole for each in lead_ups) and self.cut_of(entry) is not None

    def cuts_by_step(self, entry: Examined) -> list[Cut | None]:
        """The cut of each step but `accept`, or under a seal, of the one step that shows."""
        record = entry.shown or entry.stored
        if isinstance(record, SealedRecord):
            if declared := self.stakes.declaration_of(record.ticket):
                require_as_declared(declared, record, record.nonce)
            return [self.stakes.cut_of(record.seat.id, record.ticket, record.nonce, None)]
        if not isinstance(record, RollRecord):
            return []
        cuts = [
            self._cut_of_step(record, entry.payload, step) for step in range(len(record.proofs))
        ]
        if is_accepted(record.roll):
            del cuts[-1]
            if cuts and (last := cuts[-1]):
                # A choice may have been declared, and then dropped in favour of accepting.
                lead_up = self._lead_up(record, len(cuts))
                unrolled = last.unrolled + lead_up.unrolled
                partial = last.partial or not lead_up.is_whole
                cuts[-1] = replace(last, unrolled=unrolled, partial=partial)
        return cuts

    def _cut_of_step(self, record: RollRecord, payload: bytes, step: int) -> Cut | None:
        proof = record.proofs[step]
        if declared := self.stakes.declaration_of(proof.ticket):
            require_as_declared(declared, record, proof.nonce)
            parent = self.stakes.spent_by(record.proofs[step - 1].ticket) if step else None
            if step == len(record.proofs) - 1:
                parent = record.parent
            elif step and parent is None:
                return None
            intent = signed_intent(record, payload, step, parent)
            if intent.digest(bytes.fromhex(proof.secret)) != declared.digest:
                raise broken(declared, "has another check, choice, label or character")
        return self.stakes.cut_of(
            record.seat.id, proof.ticket, proof.nonce, _previous(record, step)
        )

    def _lead_up(self, record: RollRecord | SealedRecord, step: int) -> LeadUp:
        ticket = stakes_of(record)[step].ticket
        return self.stakes.lead_up(record.seat.id, ticket, _previous(record, step))

    def _is_player(self, seat: Seat) -> bool:
        return self._seats is not None and self._seats.role_of(seat) == "player"

    def agree(self, head: Head) -> None:
        contradicts = head.seq == self.head.seq and head != self.head
        if contradicts or not self._hashes.agree(head.seq, head.hash):
            raise VerificationError(
                f"The server has shown two different entries numbered {head.seq}. Its ledger was "
                "rewritten, or restored from an older backup. Keep your receipts.",
                code="fork",
                seq=head.seq,
            )
        if head.seq > self.head.seq:
            self.head = head

    def require_place(self, place: Place, due: int | None) -> None:
        self.table = self.table or place.table
        if place.table != self.table:
            message = f"It is from another table ({printable(place.table[:40])})."
            raise VerificationError(message, code="wrong_table", seq=place.seq)
        if due not in (None, place.seq):
            message = (
                f"Entry {place.seq} stands for entry {due}: one was removed, moved or repeated."
            )
            raise VerificationError(message, code="gap", seq=due)

    def add(self, entry: Examined, place: Place) -> None:
        self.agree(Head(place.seq - 1, place.prev))
        self.agree(Head(place.seq, entry.hash))
        try:
            if place.seq == self._unbroken + 1:
                self._extend(entry.stored, place)
            if entry.stored:
                self._add_stored(entry.stored, entry.shown)
            if entry.shown:
                self._add_roll(entry.shown)
            if entry.stored:
                self.calls.add(entry.stored, entry.shown)
        except VerificationError as fault:
            fault.seq = place.seq
            raise

    def _extend(self, stored: Record | None, place: Place) -> None:
        """Add the next entry of an unbroken run to the roster of seats.

        A seat's absence from the roster proves something only if no notice has been missed.
        """
        if stored is None and place.type == "notice":
            self._seats = None
        if stored and self._seats:
            self._seats.add(stored)
        self._unbroken = place.seq

    def _add_stored(self, stored: Record, shown: RollRecord | None) -> None:
        self.stakes.add(stored)
        sealed = visible = None
        if isinstance(stored, SealedRecord):
            sealed, visible = _digest(stored), _visible_digest(stored, stored)
        elif isinstance(stored, RollRecord):
            visible = (
                _visible_digest(stored, stake_of(stored)) if stored.roll.outcome.choices else None
            )
        if not self._seals.agree(stored.seq, sealed):
            raise _bad_reveal(stored.seq)
        if not self._visible_digests.agree(stored.seq, visible):
            raise _not_the_parent(stored.seq)
        if isinstance(stored, RevealRecord) and shown:
            self._add_reveal(stored, shown)

    def _add_reveal(self, reveal: RevealRecord, shown: RollRecord) -> None:
        sealed = seal(shown, reveal.opening)
        if not (sealed and shown.seq == reveal.of < reveal.seq):
            raise _bad_reveal(reveal.of)
        if not self._seals.agree(reveal.of, _digest(sealed)):
            raise _bad_reveal(reveal.of)
        if not self._reveals.agree(reveal.of, reveal.seq):
            raise VerificationError(
                f"It reveals entry {reveal.of} a second time.", code="bad_reveal"
            )

    def _add_roll(self, record: RollRecord) -> None:
        steps = len(record.proofs)
        if steps > 1 and record.visibility == "blind" and self._is_player(record.seat):
            message = "A player continued a blind roll, which they should not have seen."
            raise VerificationError(message, code="bad_parent", step=steps)
        if record.roll.outcome.choices or record.visibility != "public":
            repeated = steps_digest(record, steps) if record.roll.outcome.choices else None
            if not self._steps_digests.agree(record.seq, repeated):
                raise _not_the_parent(record.seq)
        later, made = record.seq, record.parent
        for step in range(steps - 1, 0, -1):
            proof = record.proofs[step - 1]
            if later != record.seq:
                made = self.stakes.spent_by(proof.ticket)
            if made is None and not self.stakes.has_seen_all_before(record.seq):
                return
            if made is None or made >= later:
                message = f"Step {step} of its roll was made by no earlier entry."
                raise VerificationError(message, code="bad_parent", step=step)
            self._add_step(record, step, made, later)
            later = made

    def _add_step(self, record: RollRecord, step: int, made: int, later: int) -> None:
        """Note that entry `later` continued entry `made`, and hold that step of the roll to it."""
        if not self._next_steps.agree(made, later):
            message = f"Entry {made} was continued twice: someone chose a second time."
            raise VerificationError(message, code="bad_parent", step=step)
        looks_same = self._visible_digests.agree(
            made, _visible_digest(record, record.proofs[step - 1])
        )
        if not (looks_same and self._steps_digests.agree(made, steps_digest(record, step))):
            raise _not_the_parent(made)


def _previous(record: RollRecord | SealedRecord, step: int) -> str | None:
    """The ticket of the step before."""
    return stakes_of(record)[step - 1].ticket if step else None


def _visible_digest(record: RollRecord | SealedRecord, proof: Proof | SealedRecord) -> bytes:
    return _digest(record.seat, record.visibility, proof.ticket, proof.nonce)


def steps_digest(record: RollRecord, steps: int) -> bytes:
    roll = record.roll
    about = (record.label, record.actor, roll.rev, roll.check)
    return _digest(about, roll.steps[:steps], record.proofs[:steps])


def _digest(*values: object) -> bytes:
    return sha256(msgspec.json.encode(values, order="sorted")).digest()


def _bad_reveal(seq: int) -> VerificationError:
    message = f"What was revealed is not a roll that stood sealed in entry {seq}."
    return VerificationError(message, code="bad_reveal")


def _not_the_parent(seq: int) -> VerificationError:
    message = f"Entry {seq} is not the step that a later entry says that it was."
    return VerificationError(message, code="bad_parent")
