"""Free a receipt or an invite from the spaces, fences and words around it. Nothing is mended."""

import json
import math
import re
from base64 import urlsafe_b64decode

from rollseal.errors import InputError, VerificationError
from rollseal.inputs.validation import DECODE_ERRORS, show

MAX_RECEIPT = 256 * 1024
RECEIPT = re.compile(r"([\w-]+)\.([\w-]+)\.([\w-]*)(?:~([\w-]*))?", re.ASCII)
RECEIPT_START = "eyJhbGci"
"""`{"alg"`, in base64."""
ESCAPE = re.compile(r"\\[_~.&#-]|&amp;")
"""What chat programs and mail write for a character that means something to them."""
ESCAPED = (
    "a chat or mail program has put backslashes or &amp; in it. "
    "Copy it from where it was made, and send it in a code block"
)

_FENCE = re.compile(r"(?:```|~~~)+(?:[A-Za-z0-9]{1,12}(?=\s))?")
_SPACE = re.compile(r"[\s>\u00ad\u200b-\u200d\u2060\ufeff]")
_QUOTES = "\"'`“”‘’«»<().,"
_START = re.compile(" *".join(RECEIPT_START))
_WRAPPED = re.compile(
    r"([\w -]+\.[\w -]+\.(?: *[\w-]){86})(?![\w-])(?: *~([\w -]*))?|([\w .~-]+)", re.ASCII
)
"""A receipt with spaces in it, which ends with its signature's fixed length; or a part of one."""


def tidy(pasted: str) -> str:
    """The text without its code fence, quotes, line breaks and closing full stop."""
    return _spaced(pasted).replace(" ", "").strip(_QUOTES)


def unwrap(pasted: str) -> str:
    """The one receipt in some text, such as a message, a link or JSON; or else all of the text."""
    if not isinstance(pasted, str):
        raise InputError(f"receipt is {show(pasted)}, but must be text.")
    if len(pasted) > MAX_RECEIPT:
        raise malformed(f"it is longer than the limit of {MAX_RECEIPT:,} characters")
    if RECEIPT.fullmatch(pasted):
        return pasted
    words = _spaced(pasted).replace("%7E", "~")  # As a link may spell it.
    text = tidy(words)
    if not ((start := _START.search(words)) and (found := _WRAPPED.match(words, start.start()))):
        return text
    signed, opening, part = found.groups()
    receipt = tidy(signed or part)
    if opening is not None:
        receipt += f"~{_opening_alone(tidy(opening))}"
    rest = text.partition(receipt)[2].replace(receipt, "")
    return text if RECEIPT_START in rest or re.match(r"\\[_~.-]", rest) else receipt


def malformed(why: str, reason: str | None = None) -> VerificationError:
    return VerificationError(f"This is not a receipt: {why}.", code="malformed", reason=reason)


def _opening_alone(text: str) -> str:
    """An opening without any words that were run on to it. It ends where its JSON does."""
    data = urlsafe_b64decode(text + "A" * (-len(text) % 4)).decode("latin-1")
    try:
        value, size = json.JSONDecoder().raw_decode(data)
    except DECODE_ERRORS:
        return text
    return text[: math.ceil(size * 4 / 3)] if isinstance(value, dict) else text


def _spaced(pasted: str) -> str:
    return _SPACE.sub(" ", _FENCE.sub(" ", pasted))
