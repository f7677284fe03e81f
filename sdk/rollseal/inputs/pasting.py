"""Free a receipt or an invite from what chat programs, mail and terminals wrap around it."""

import json
import math
import re
from base64 import urlsafe_b64decode
from urllib.parse import unquote

from rollseal.errors import InputError, VerificationError
from rollseal.inputs.validation import DECODE_ERRORS, show

MAX_RECEIPT = 256 * 1024
RECEIPT = re.compile(r"([\w-]+)\.([\w-]+)\.([\w-]*)(?:~([\w-]*))?", re.ASCII)
RECEIPT_START = "eyJhbGci"
"""`{"alg"`, in base64."""

_FENCE = re.compile(r"(?:```|~~~)+(?:\w{1,12}(?=\s))?")
_FILLER = re.compile(r"[\s>\u00ad\u200b-\u200d\u2060\ufeff]|\\(?=[_~.&#-])")
_QUOTES = "\"'`“”‘’«»<().,"
_WRAPPED = re.compile(r"([\w -]+\.[\w -]+\.(?: *[\w-]){86})(?![\w-])(?: *~([\w -]*))?", re.ASCII)
"""A receipt with spaces in it. The signature's fixed length tells where other text begins."""
_CARRIED = re.compile(r"""(?:[#&?]receipt=|"receipt":")([\w.~-]+)""", re.ASCII)


def tidy(pasted: str) -> str:
    """The text without its code fence, quotes, line breaks and closing full stop."""
    return _spaced(pasted).replace(" ", "").replace("&amp;", "&").strip(_QUOTES)


def unwrap(pasted: str) -> str:
    """A receipt alone, even if it came among words, in a link or in JSON."""
    if not isinstance(pasted, str):
        raise InputError(f"receipt is {show(pasted)}, but must be text.")
    if len(pasted) > MAX_RECEIPT:
        raise malformed(f"it is longer than the limit of {MAX_RECEIPT:,} characters")
    if RECEIPT.fullmatch(pasted):
        return pasted
    words = _spaced(unquote(pasted))
    text = tidy(words)
    if carried := set(_CARRIED.findall(text)):
        return tidy("".join(carried))
    if text.count(RECEIPT_START) != 1 or RECEIPT_START not in words:
        return text
    if not (found := _WRAPPED.match(words, words.index(RECEIPT_START))):
        return text
    signed, opening = found.groups()
    return tidy(signed) if opening is None else f"{tidy(signed)}~{_opening_alone(tidy(opening))}"


def malformed(why: str, reason: str | None = None) -> VerificationError:
    return VerificationError(f"This is not a receipt: {why}.", code="malformed", reason=reason)


def _opening_alone(text: str) -> str:
    """Words may have been run on to an opening. It is JSON, and ends where that does."""
    whole_groups = text + "A" * (-len(text) % 4)
    try:
        _, size = json.JSONDecoder().raw_decode(urlsafe_b64decode(whole_groups).decode("latin-1"))
    except DECODE_ERRORS:
        return text
    return text[: math.ceil(size * 4 / 3)]


def _spaced(pasted: str) -> str:
    return _FILLER.sub(" ", _FENCE.sub(" ", pasted))
