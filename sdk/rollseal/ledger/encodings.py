"""How bytes and hashes are written in a ledger."""

import hmac
from base64 import urlsafe_b64decode, urlsafe_b64encode
from hashlib import sha256


def to_base64(data: bytes) -> str:
    return urlsafe_b64encode(data).rstrip(b"=").decode()


def from_base64(text: str) -> bytes:
    """Decode unpadded base64url.

    It skips characters that are not base64, so hold a stranger's text to the alphabet first.
    """
    return urlsafe_b64decode(text + "==")


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def mac(secret: bytes, message: bytes) -> bytes:
    # `hmac.digest` gives up the GIL, and on a busy server winning it back costs more than this.
    return hmac.new(secret, message, sha256).digest()
