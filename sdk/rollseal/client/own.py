"""A player's own secret, by which each of their devices knows what the others rolled and cut."""

import secrets
from collections.abc import Mapping

from msgspec import Struct

from rollseal.ledger.declarations import Intent, signed_intent
from rollseal.ledger.encodings import mac
from rollseal.ledger.fold import Ledger
from rollseal.ledger.receipts import Examined
from rollseal.ledger.records import RollRecord, SealedRecord, Visibility, stakes_of
from rollseal.ledger.tickets import HALF, has_two_halves
from rollseal.ledger.verdicts import Mine
from rollseal.values import Hex32

_SALT, _TAG = 16, 8
"""How many digits of a half are its salt, and how many each of its two tags has."""
_HEAD = 8
"""How many digits of a salt name the ledger's head. The rest are random."""


def salt_at(head: int) -> str:
    """A half's salt: the number of the ledger's latest entry, and then random digits.

    The number tells where to seek the original of a copied roll. The random digits keep a ticket
    that is issued twice from repeating its dice.
    """
    return f"{min(head, 16**_HEAD - 1):0{_HEAD}x}{secrets.token_hex((_SALT - _HEAD) // 2)}"


class Own(Struct, frozen=True):
    """A player's secret, from which their halves of nonces and their cuts are derived."""

    secret: Hex32
    since: int
    """The ledger's latest entry when the secret was made."""

    def half(self, ticket: str, visibility: Visibility, intent: Intent | None, salt: str) -> str:
        first = self._mac(f"half:{ticket}:{salt}:{visibility}".encode())
        second = self._mac(f"terms:{ticket}:{salt}:".encode() + (intent.text() if intent else b""))
        return salt + first[:_TAG] + second[:_TAG]

    def cut(self, declaration_hash: str) -> str:
        return self._mac(f"cut:{declaration_hash}".encode())[:HALF]

    def made(self, ticket: str, nonce: str, visibility: Visibility, intent: Intent | None) -> bool:
        """Whether a nonce starts with a half of this secret's. With no intent, by its first tag."""
        known = HALF if intent else _SALT + _TAG
        half = self.half(ticket, visibility, intent, nonce[:_SALT])
        return (len(nonce) == HALF or has_two_halves(nonce)) and nonce[:known] == half[:known]

    def head_named_by(self, record: RollRecord | SealedRecord) -> int | None:
        """The head that the half of a roll's latest step names, if it is this secret's."""
        stake = stakes_of(record)[-1]
        is_own = self.made(stake.ticket, stake.nonce, record.visibility, None)
        return int(stake.nonce[:_HEAD], 16) if is_own else None

    def _mac(self, message: bytes) -> str:
        return mac(bytes.fromhex(self.secret), message).hex()

    def __repr__(self) -> str:
        return f"Own(secret hidden, since={self.since})"


def mine_of(
    own: Own, unanswered: Mapping[str, str], seat_id: str, found: Examined, ledger: Ledger
) -> Mine | None:
    record = found.shown or found.stored
    if not isinstance(record, RollRecord | SealedRecord):
        return None
    stakes = stakes_of(record)
    rolled = record.seat.id == seat_id and all(
        made_step(own, unanswered, found, step, ledger) for step in range(len(stakes))
    )

    def was_cut(ticket: str, nonce: str) -> bool:
        declared = ledger.stakes.declaration_of(ticket)
        if not (declared and declared.cutter and declared.cutter.seat.id == seat_id):
            return False
        declaration_hash = ledger.hash_of(declared.seq)
        return declaration_hash is not None and nonce[HALF:] == own.cut(declaration_hash)

    steps = enumerate(stakes, 1)
    return Mine(rolled, tuple(step for step, each in steps if was_cut(each.ticket, each.nonce)))


def made_step(
    own: Own, unanswered: Mapping[str, str], found: Examined, step: int, ledger: Ledger
) -> bool:
    """Whether a step of a roll, from 0, is the player's.

    A host could keep their half, change the cut after it, and withhold the receipt. So a ticket
    that is `unanswered` must be spent with the very nonce that was sent.
    """
    record = found.shown or found.stored
    assert isinstance(record, RollRecord | SealedRecord)
    stake = stakes_of(record)[step]
    if unanswered.get(stake.ticket, stake.nonce) != stake.nonce:
        return False
    return own.made(stake.ticket, stake.nonce, record.visibility, _intent_of(found, step, ledger))


def _intent_of(found: Examined, step: int, ledger: Ledger) -> Intent | None:
    """A step's intent. None under a seal, or for a middle step whose parent has not been seen."""
    if (record := found.shown) is None:
        return None
    parent = None
    if step == len(record.proofs) - 1:
        parent = record.parent
    elif step and not (parent := ledger.stakes.spent_by(record.proofs[step - 1].ticket)):
        return None
    return signed_intent(record, found.payload, step, parent)
