"""The server's one secret, and what is derived from it: signatures, tickets and passwords."""

import hmac
import os
import secrets
from pathlib import Path

import msgspec
from filelock import FileLock
from nacl.bindings import crypto_sign, crypto_sign_seed_keypair

from rollseal.errors import InputError
from rollseal.ledger.encodings import to_base64
from rollseal.ledger.records import Record
from rollseal.ledger.signatures import thumbprint
from rollseal.ledger.tickets import commit


class Keys:
    """The keys and tokens that are derived from the server's secret."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self._ticket_keys: dict[str, TicketKey] = {}
        self.public, self._private = crypto_sign_seed_keypair(self._derive("signing"))
        self._header = to_base64(
            msgspec.json.encode({"alg": "EdDSA", "kid": thumbprint(self.public)})
        )
        self.host_token = to_base64(self._derive("host")[:24])

    def gm_token(self, salt: str) -> str:
        return to_base64(self._derive(f"first gm {salt}")[:24])

    def join_tag(self, table: str, salt: str) -> str:
        return self._derive(f"join {table} {salt}").hex()[:32]

    def pseudonym(self, address: str) -> str:
        """What the store keeps in place of a stranger's address."""
        return self._derive(f"address {address}").hex()[:32]

    def sign(self, record: Record) -> str:
        signed = f"{self._header}.{to_base64(msgspec.json.encode(record))}"
        return f"{signed}.{to_base64(crypto_sign(signed.encode(), self._private)[:64])}"

    def ticket_key(self, epoch: str) -> "TicketKey":
        if epoch not in self._ticket_keys:
            self._ticket_keys[epoch] = TicketKey(epoch, self._derive(f"tickets {epoch}"))
        return self._ticket_keys[epoch]

    def _derive(self, purpose: str) -> bytes:
        return hmac.digest(self._secret, f"rollseal {purpose}".encode(), "sha256")


class TicketKey:
    """Makes tickets that need no storage: a ticket's id is enough to find its secret again."""

    def __init__(self, epoch: str, key: bytes) -> None:
        self.epoch = epoch
        self._keyed = hmac.new(key, digestmod="sha256")
        self._ids: list[str] = []

    def issue(self, table: str, seat: str) -> str:
        self._ids = self._ids or _ticket_ids()
        ticket_id = self._ids.pop()
        return f"{ticket_id}.{commit(self._secret(table, seat, ticket_id))}"

    def redeem(self, table: str, seat: str, ticket: str) -> bytes | None:
        """The secret of a ticket, if it was issued to this seat."""
        ticket_id, _, commitment = ticket.partition(".")
        secret = self._secret(table, seat, ticket_id)
        return secret if hmac.compare_digest(commit(secret), commitment) else None

    def _secret(self, table: str, seat: str, ticket_id: str) -> bytes:
        mac = self._keyed.copy()
        mac.update(f"{table}/{seat}/{ticket_id}".encode())
        return mac.digest()


def _ticket_ids() -> list[str]:
    """A run of ids that share their first three random bytes.

    An id only has to be unique. Tickets that are issued together are spent together, and this way
    a commit writes one page of the store's index of them, and not one for each roll.
    """
    shared = secrets.token_hex(3)
    return [shared + own for own in secrets.token_bytes(13 * 256).hex(" ", 13).split()]


def read_secret(path: Path) -> bytes:
    try:
        secret = bytes.fromhex(path.read_text("utf-8-sig"))
    except ValueError:
        secret = b""
    if len(secret) != 32:
        raise InputError(f"The secret in {path} is damaged. Put it back from a backup.")
    return secret


def create_secret(path: Path, secret: bytes | None = None) -> None:
    """Write a secret unless there is one. Nodes that start together agree on a single one."""
    with FileLock(path.with_suffix(".lock")):
        if path.exists():
            return
        draft = path.with_suffix(".new")
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            file.write(f"{(secret or secrets.token_bytes(32)).hex()}\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
