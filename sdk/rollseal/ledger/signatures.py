"""A receipt as a compact JWS, signed with Ed25519."""

from functools import lru_cache
from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Struct
from nacl.bindings import crypto_sign_open
from nacl.exceptions import BadSignatureError

from rollseal.errors import VerificationError
from rollseal.inputs.pasting import ESCAPE, ESCAPED, RECEIPT, RECEIPT_START, malformed
from rollseal.inputs.plain_json import require_plain
from rollseal.inputs.validation import DECODE_ERRORS, decoder
from rollseal.ledger.encodings import digest, from_base64, to_base64


class Jws(Struct, frozen=True, gc=False):
    """A receipt in its parts."""

    header: dict[str, Any]
    payload: bytes
    hash: str
    signature: str
    opening: str | None


def read_signed(receipt: str, key: bytes) -> Jws:
    jws = _split(receipt)  # 1
    _require_signer(jws, key)  # 2
    _require_signature(jws, _signed_part(receipt).encode(), key)  # 3
    return jws


def _split(receipt: str) -> Jws:
    if not (parts := RECEIPT.fullmatch(receipt)):
        if receipt.count(RECEIPT_START) > 1:
            raise malformed("it holds more than one. Give one at a time, or audit the file")
        if RECEIPT_START in receipt and ESCAPE.search(receipt):
            raise malformed(ESCAPED, "changed")
        if receipt.startswith(RECEIPT_START) and receipt.count(".") < 2:
            raise malformed("it was cut short. Copy the whole of it", "cut_short")
        raise malformed(
            'a receipt starts with "eyJ" and has three parts joined by dots. '
            "Copy the whole of it, and nothing else"
        )
    head, payload, signature, opening = parts.groups()
    header = _read_header(head)
    if len(payload) % 4 == 1 or len(signature) % 4 == 1:  # No base64 text has such a length.
        raise malformed("it was cut short, or lost some characters. Copy it again", "cut_short")
    return Jws(header, from_base64(payload), entry_hash(receipt), signature, opening)


def _require_signer(jws: Jws, key: bytes) -> None:
    if jws.header.get("kid") != thumbprint(key):
        message = "The receipt was not signed with this key. It may come from another server."
        raise VerificationError(message, code="wrong_key")


def _require_signature(jws: Jws, signed: bytes, key: bytes) -> None:
    signature = from_base64(jws.signature)
    is_whole = len(signature) == 64
    # The last character has four bits to spare, and only one of its spellings was signed.
    if is_whole and to_base64(signature) == jws.signature and jws.header.get("alg") == "EdDSA":
        try:
            crypto_sign_open(signature + signed, key)
            return
        except BadSignatureError:
            pass
    if len(signature) < 64:
        cause, reason = "cut short", "cut_short"
    else:
        cause, reason = "changed after signing" if is_whole else "not copied exactly", "changed"
    message = f"The signature doesn't match: the receipt was {cause}."
    raise VerificationError(message, code="bad_signature", reason=reason)


def entry_hash(receipt: str) -> str:
    """The hash that chains an entry to the next.

    It leaves out the signature, since the key's holder can make many for one record.
    """
    return digest(_signed_part(receipt))


def _signed_part(receipt: str) -> str:
    return receipt[: receipt.rindex(".")]


def tag_of(receipt: str) -> str:
    """The tag in a short link, which proves that its maker has seen the receipt.

    The entry's hash would not do, since that is in the next entry's `prev`.
    """
    return digest(without_opening(receipt))[:32]


def without_opening(receipt: str) -> str:
    return receipt.partition("~")[0]


def jwk(key: bytes) -> dict[str, str]:
    return {"crv": "Ed25519", "kty": "OKP", "x": to_base64(key)}


@lru_cache(maxsize=16)
def thumbprint(key: bytes) -> str:
    """The key's id, by RFC 7638."""
    return to_base64(sha256(msgspec.json.encode(jwk(key))).digest())


@lru_cache(maxsize=4)
def _read_header(text: str) -> dict[str, Any]:
    try:
        header: dict[str, Any] = decoder(dict).decode(data := from_base64(text))
        require_plain(data)
    except DECODE_ERRORS:
        raise malformed('its start is damaged or missing. A receipt starts with "eyJ"') from None
    return header
