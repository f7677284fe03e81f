"""What a declaration binds its roller to."""

import json
from typing import Any

import msgspec
import rfc8785
from msgspec import Raw, Struct

from rollseal.errors import VerificationError
from rollseal.inputs.validation import decoder
from rollseal.ledger.encodings import digest, mac
from rollseal.ledger.records import DeclaredRecord, RollRecord, SealedRecord
from rollseal.ledger.tickets import HALF, has_two_halves


class Intent(Struct, frozen=True):
    """What a roller declares: all that decides what one step's dice will mean."""

    actor: str
    check: Any
    choice: Any
    label: str
    parent: int | None
    rev: int

    def digest(self, secret: bytes) -> str:
        """The digest that a declaration holds.

        It is keyed with the ticket's secret, so that a secret roll is bound, but not shown.
        """
        return mac(secret, b"declared:" + self.text()).hex()

    def text(self) -> bytes:
        # Every number is a double to RFC 8785, and the library refuses 2^53 as an integer.
        return rfc8785.dumps(json.loads(msgspec.json.encode(self), parse_int=float))


class _Step(Struct):
    choice: Raw


class _Roll(Struct):
    check: Raw
    steps: list[_Step]


class _Written(Struct):
    roll: _Roll


def signed_intent(record: RollRecord, payload: bytes, step: int, parent: int | None) -> Intent:
    """A step's intent, read from the signed JSON, so that a reader needs no rules for it."""
    roll = decoder(_Written).decode(payload).roll
    choice = roll.steps[step].choice
    return Intent(record.actor, roll.check, choice, record.label, parent, record.roll.rev)


def require_as_declared(
    declared: DeclaredRecord, record: RollRecord | SealedRecord, nonce: str
) -> None:
    """Raise if a roll differs from its declaration in anything that shows under a seal."""
    if record.seat != declared.seat:
        raise broken(declared, "is by another seat")
    if record.visibility != declared.visibility:
        raise broken(declared, "is shown to other people")
    if digest(nonce[:HALF]) != declared.pledge:
        raise broken(declared, "has another half of its nonce")
    if len(nonce) != HALF and not (declared.cutter and has_two_halves(nonce)):
        raise broken(declared, "has more in its nonce")


def broken(declared: DeclaredRecord, how: str) -> VerificationError:
    message = f"The roll {how} than entry {declared.seq} declared."
    return VerificationError(message, code="bad_declaration")
