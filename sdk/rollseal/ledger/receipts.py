"""Verify one receipt: a signed record and, after a "~", a sealed record's opening.

The faults are looked for in this order, and the first is reported:

1. malformed        2. wrong_key   3. bad_signature   4. unsupported (the record)   5. bad_opening
6. bad_commitment   7. bad_seed    8. bad_dice        9. bad_parent
10. bad_outcome, or unsupported (the rules)

Only the last needs a game's rules.
"""

import re
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from rollseal.engine.replay import confirm_faces, confirm_rules
from rollseal.engine.rolls import system_of
from rollseal.errors import VerificationError
from rollseal.inputs.pasting import unwrap
from rollseal.inputs.plain_json import require_plain
from rollseal.inputs.validation import DECODE_ERRORS, decoder, read_hex
from rollseal.ledger.encodings import digest, from_base64
from rollseal.ledger.records import (
    CallRecord,
    Place,
    Record,
    RevealRecord,
    RollRecord,
    SealedRecord,
    roll_shown,
    seal,
)
from rollseal.ledger.signatures import Jws, read_signed
from rollseal.ledger.tickets import commit, commitment, derive_seed
from rollseal.wording.text import printable

_BASE64 = re.compile(r"[\w-]*", re.ASCII)


class Examined(Struct, gc=False):
    """A receipt in which no fault was found, read as far as this release can."""

    hash: str
    place: Place | None = None
    stored: Record | None = None
    """The record as the ledger holds it, so still sealed."""
    record: Record | None = None
    """The record, opened if the receipt has its opening."""
    shown: RollRecord | None = None
    """The roll that it makes or reveals, whose dice hold."""
    payload: bytes = b""
    """That roll's record, as it was written."""
    unsupported: VerificationError | None = None
    """Why something went unchecked: the record, or where there is one, only the rules."""

    def readable(self) -> Record:
        """The record, whether or not its rules were replayed."""
        if self.record is None:
            assert self.unsupported
            raise self.unsupported
        return self.record

    def step(self) -> RollRecord | SealedRecord | None:
        """The step of a roll that it makes or reveals, sealed if it can't be read."""
        return self.shown or (self.stored if isinstance(self.stored, SealedRecord) else None)


def verify(receipt: str, key: str | bytes) -> Record:
    """Check a receipt against the server's public key, from its signature to its outcome.

    Returns the record, opened if the receipt carries its opening. Raises `VerificationError`.
    The key must come from somewhere you trust, such as your own invite.
    """
    trusted = read_hex(key, "key")
    examined = examine(unwrap(receipt), trusted)
    if examined.unsupported:
        raise examined.unsupported
    return examined.readable()


def examine(receipt: str, key: bytes) -> Examined:
    """Verify a receipt as far as this release can, and raise its first fault.

    A record or rules that are unsupported are no fault: the result says so instead.
    """
    return examine_signed(read_signed(receipt, key), alone=True)  # 1 to 3


def examine_signed(jws: Jws, *, alone: bool) -> Examined:
    """Make the checks from 4 on, for a receipt whose signature holds.

    Unless the receipt is `alone`, what a ledger shows better is left to the ledger.
    """
    found = Examined(jws.hash)
    try:
        found.stored = stored = _read_record(jws)  # 4
        found.place = Place(stored.table, stored.seq, stored.prev)
        found.record, found.shown = _open(stored, jws.opening)  # 5
        if shown := found.shown:
            opening = stored.opening if isinstance(stored, RevealRecord) else jws.opening
            found.payload = from_base64(opening) if opening else jws.payload
            if alone and isinstance(stored, RevealRecord):
                _require_of_its_entry(stored, shown)
            _require_commitments(shown)  # 6
            if alone:
                _require_fresh_tickets(shown)
            _require_seeds(shown)  # 7
            _require_play(shown)
    except VerificationError as fault:
        found.place = found.place or _place_of(jws)
        fault.seq = found.place.seq if found.place else None
        if fault.code != "unsupported":
            raise
        found.unsupported = fault.with_traceback(None)
    return found


def _read_record(jws: Jws) -> Record:
    if len(jws.header) > 2:
        raise _unsupported("its header has more than alg and kid")
    return _read(jws.payload)


def _open(stored: Record, opening: str | None) -> tuple[Record, RollRecord | None]:
    if opening is not None:
        if not isinstance(stored, SealedRecord) or digest(opening) != stored.digest:
            raise _not_the_opening(opening)
        if seal(opened := _read_opening(opening), opening) != stored:
            raise _bad_opening("tells of another roll than the sealed record does")
        return opened, opened
    if isinstance(stored, RevealRecord):
        return stored, _read_opening(stored.opening)
    return stored, roll_shown(stored)


def _not_the_opening(opening: str) -> VerificationError:
    """The error for an opening that doesn't match its seal.

    No signature covers such an opening, so this is never the server's fault.
    """
    try:
        decoder(Any).decode(from_base64(opening))
    except DECODE_ERRORS:
        return _bad_opening("was cut short, or lost some characters. Copy it again", "cut_short")
    return _bad_opening("is not the one that was sealed: it was changed after signing", "changed")


def _require_of_its_entry(reveal: RevealRecord, shown: RollRecord) -> None:
    if (shown.table, shown.seq) != (reveal.table, reveal.of) or shown.visibility == "public":
        raise _bad_opening(f"is not of entry {reveal.of}, which this claims to reveal")


def _require_commitments(record: RollRecord) -> None:
    steps, proofs = record.roll.steps, record.proofs
    if len(proofs) != len(steps):
        message = f"The roll has {len(steps)} steps, but the server gave {len(proofs)} proofs."
        raise VerificationError(message, code="bad_commitment")
    for number, proof in enumerate(proofs, 1):
        if commit(bytes.fromhex(proof.secret)) != commitment(proof.ticket):
            message = f"In step {number}, the server's secret is not the one its ticket promised."
            raise VerificationError(message, code="bad_commitment", step=number)


def _require_fresh_tickets(record: RollRecord) -> None:
    if len({proof.secret for proof in record.proofs}) < len(record.proofs):
        message = "Two steps spend the same ticket, so the later one could be foreseen."
        raise VerificationError(message, code="bad_commitment")


def _require_seeds(record: RollRecord) -> None:
    for number, (step, proof) in enumerate(zip(record.roll.steps, record.proofs, strict=True), 1):
        if derive_seed(bytes.fromhex(proof.secret), proof.nonce).hex() != step.seed:
            message = f"In step {number}, the seed doesn't come from the secret and the nonce."
            raise VerificationError(message, code="bad_seed", step=number)


def _require_play(record: RollRecord) -> None:
    try:
        _require_parent(record)  # 9
        confirm_rules(record.roll)  # 10
    except VerificationError:
        # The rules draw the faces too, so these need a look of their own only to come first.
        confirm_faces(record.roll)  # 8
        raise


def _require_parent(record: RollRecord) -> None:
    is_first = len(record.roll.steps) == 1
    if (
        not record.roll.steps
        or is_first != (record.parent is None)
        or (record.parent or 0) >= record.seq
    ):
        message = "The roll's steps don't fit the earlier entry that it names, or fails to name."
        raise VerificationError(message, code="bad_parent")


def _read_opening(opening: str) -> RollRecord:
    if not _BASE64.fullmatch(opening) or len(opening) % 4 == 1:
        raise _bad_opening("holds no record")
    try:
        record = _read(data := from_base64(opening))
    except VerificationError:
        try:
            decoder(Any).decode(data)
            require_plain(data)
        except DECODE_ERRORS:
            raise _bad_opening("holds no record") from None
        raise
    if not isinstance(record, RollRecord):
        raise _unsupported("its opening is not a roll")
    return record


def _read(data: bytes) -> Record:
    try:
        record: Record = decoder(Record).decode(data)
        # What a server writes comes back byte for byte, and is plain if its types are known.
        is_bare = isinstance(record, RollRecord) and not system_of(record.roll)
        if is_bare or isinstance(record, CallRecord) or msgspec.json.encode(record) != data:
            require_plain(data)
    except DECODE_ERRORS as error:
        raise _unsupported(printable(str(error)[:200])) from None
    return record


def _place_of(jws: Jws) -> Place | None:
    with suppress(*DECODE_ERRORS):
        place: Place = decoder(Place).decode(jws.payload)
        require_plain(jws.payload)
        return place
    return None


def _bad_opening(why: str, reason: str | None = None) -> VerificationError:
    message = f"The opening of the sealed roll {why}."
    return VerificationError(message, code="bad_opening", reason=reason)


def _unsupported(reason: str) -> VerificationError:
    return VerificationError(
        f"The signature is good, but this release of Rollseal can't read the record ({reason}). "
        "Nothing in it is proved. A newer release may be able to check it.",
        code="unsupported",
    )
