"""A proof: the receipts that bear on one entry, as a text that can be checked with no server.

Its first line says which entry to tell of. All else that isn't a receipt is for people, and is
never read.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rollseal.errors import InputError, VerificationError
from rollseal.inputs.pasting import ESCAPE, ESCAPED, RECEIPT_START, tidy, unwrap
from rollseal.inputs.validation import read_hex, show
from rollseal.ledger.excerpts import Excerpt
from rollseal.ledger.fates import Fate, fate_of
from rollseal.ledger.receipts import Examined, examine
from rollseal.wording.phrases import PHRASES

_VERSION = 1
MAX_PROOF = 2_000_000
"""How many characters a proof may have as it is made."""
MAX_PASTED = 2 * MAX_PROOF
"""How many it may have as it is read, with whatever mail has added."""

_BEGIN, _END = "[start of receipts]", "[end of receipts]"
# These are matched once all spaces and line breaks are gone, so that any wrapping does no harm.
_TITLE = re.compile(r"Rollsealproof,version([0-9]{1,9})(?:,ofentry([0-9]{1,16})\.)?")
_BEFORE_A_HEADER = re.compile(rf"(?={RECEIPT_START}[\w-]{{82}}\.)", re.ASCII)


class Contents(NamedTuple):
    """What a proof holds, none of it verified."""

    seq: int
    receipts: Sequence[str]


def verify_proof(proof: str, key: str | bytes) -> Fate:
    """Check a proof against the server's public key, and say what it shows of its entry.

    A lone receipt does too, and shows less. Raises `VerificationError`. The key must come from
    somewhere you trust, such as your own invite.
    """
    trusted = read_hex(key, "key")
    if not isinstance(proof, str):
        raise InputError(f"proof is {show(proof)}, but must be text.")
    entry, excerpt = examine_pasted(proof, trusted)
    if entry.unsupported:
        raise entry.unsupported
    return fate_of(entry, excerpt)


def write_proof(contents: Contents) -> str:
    is_opened = any("~" in each for each in contents.receipts)
    lines = [
        f"Rollseal proof, version {_VERSION}, of entry {contents.seq}.",
        PHRASES["proof.about"],
        PHRASES["proof.opened" if is_opened else "proof.unopened"],
        "",
        *(_BEGIN, *contents.receipts, _END),
    ]
    if len(text := "\n".join(lines) + "\n") > MAX_PROOF:
        message = PHRASES["proof.too_long"].format(seq=contents.seq)
        raise InputError(message, reason="too_long", seq=contents.seq)
    return text


def read_proof(pasted: str) -> Contents | None:
    """The proof in some text, such as an e-mail. None if there is no sign of one."""
    text = tidy(pasted[:MAX_PASTED])
    titles, (_, begins, rest) = _TITLE.findall(text), text.partition(tidy(_BEGIN))
    if not (titles or begins):
        return None
    if len(pasted) > MAX_PASTED:
        raise _malformed(f"it is longer than the limit of {MAX_PASTED:,} characters")
    if len(set(titles)) > 1 or tidy(_BEGIN) in rest:
        raise _malformed("it holds more than one. Give one at a time")
    if titles and int(titles[0][0]) != _VERSION:
        message = PHRASES["proof.newer"].format(version=int(titles[0][0]))
        raise VerificationError(message, code="unsupported")
    body, ends, _ = rest.partition(tidy(_END))
    if ESCAPE.search(body):
        raise _malformed(ESCAPED, "changed")
    if not (titles and titles[0][1] and ends):
        raise _malformed("its start or its end was cut off. Send the whole file", "cut_short")
    return Contents(int(titles[0][1]), [each for each in _BEFORE_A_HEADER.split(body) if each])


def examine_pasted(pasted: str, key: bytes) -> tuple[Examined, Excerpt]:
    """Verify a proof or a receipt. Gives its entry, and those that came with it."""
    if (contents := read_proof(pasted)) is None:
        return examine(unwrap(pasted), key), Excerpt("receipt")
    entries, excerpt = [examine(each, key) for each in contents.receipts], Excerpt("proof")
    for entry in sorted(entries, key=lambda each: each.place.seq if each.place else 0):
        excerpt.add(entry)
    if contents.seq not in excerpt.entries:
        raise _malformed(f"it lacks the receipt of entry {contents.seq}", "cut_short")
    return excerpt.entries[contents.seq], excerpt


def _malformed(why: str, reason: str | None = None) -> VerificationError:
    return VerificationError(f"This is not a proof: {why}.", code="malformed", reason=reason)
