"""How a ticket, its secret and a nonce make a seed that nobody chose."""

from hashlib import sha256
from typing import Annotated

from rollseal.ledger.encodings import mac
from rollseal.values import matching

Ticket = Annotated[
    str, matching(r"[0-9a-f]{32}\.[0-9a-f]{64}", "a ticket exactly as the server gave it")
]
Nonce = Annotated[str, matching("[0-9a-f]{32,64}", "32 to 64 random lower-case hex digits")]
Half = Annotated[str, matching("[0-9a-f]{32}", "32 random lower-case hex digits")]
"""Half of a cut roll's nonce. A client's id has the same form."""
HALF = 32


def has_two_halves(nonce: str) -> bool:
    """Whether a nonce is long enough to have been cut."""
    return len(nonce) == 2 * HALF


def commit(secret: bytes) -> str:
    return sha256(secret).hexdigest()


def commitment(ticket: str) -> str:
    return ticket.partition(".")[2]


def derive_seed(secret: bytes, nonce: str) -> bytes:
    return mac(secret, nonce.encode())
