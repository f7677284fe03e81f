"""Read a whole export, to tell of one of its entries or of its calls."""

from collections.abc import Iterable

from rollseal.errors import VerificationError
from rollseal.ledger.auditor import audit_lines
from rollseal.ledger.excerpts import Excerpt
from rollseal.ledger.receipts import Examined
from rollseal.ledger.records import CallRecord, NoticeRecord, RevealRecord
from rollseal.ledger.signatures import Jws


def read_export(
    lines: Iterable[str | Jws], key: bytes, *, seq: int | None, holding: Iterable[str] = ()
) -> Excerpt:
    """Audit an export in one pass, and raise its first fault.

    So that a long one fits in memory, the excerpt keeps only entry `seq`, calls, and the entries
    that tell of others.
    """
    excerpt = Excerpt("export")

    def keep(number: int, entry: Examined) -> None:
        is_later_step = entry.shown is not None and entry.shown.parent is not None
        is_telling = isinstance(entry.stored, CallRecord | NoticeRecord | RevealRecord)
        if number == seq or is_later_step or is_telling:
            excerpt.entries[number] = entry

    report = audit_lines(lines, key, holding, ledger=excerpt.ledger, on_entry=keep)
    # What this release can't read is no fault. The fold tells nothing that rests on it.
    if report.code not in (None, "unsupported"):
        message = f"The ledger doesn't pass its audit. {report.message}"
        raise VerificationError(message, code=report.code, seq=report.seq)
    return excerpt
