"""Read the receipts in a file: an export, a saved copy, a proof, or any that a player kept."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path

from rollseal import InputError
from rollseal.inputs.pasting import MAX_RECEIPT, RECEIPT_START
from rollseal.ledger.excerpts import Excerpt
from rollseal.ledger.exports import read_export
from rollseal.ledger.signatures import Jws
from rollseal_server.cli.inputs import names_file, open_text
from rollseal_server.cli.output import progress_bar
from rollseal_server.cli.workers import signed_ahead

COPY_BEGIN, COPY_END = '<script type="text/plain" id="receipts">', "</script>"
"""The lines between which a saved copy has its receipts."""

_NOT_BLANK = re.compile(r"[^\s>]")
"""A blank line may have been quoted in an e-mail."""
_HTML = re.compile(r"\s*<(!|(html|head|body|meta|title|script)\b)", re.IGNORECASE)
_ENDING = re.compile(r"[^.]*\.[^.]*\.(?:[>\s]*+[\w-]){86}(?![\w-]|[>\s]*~).*", re.ASCII)
"""Up to the end of the line on which a signature ends, unless an opening follows."""


@contextmanager
def ledger_in(name: str, key: bytes) -> Iterator[Iterator[str | Jws]]:
    """The lines of an export or a saved copy, for an audit, with its progress shown."""
    size = None if name == "-" else Path(name).stat().st_size
    with open_text(name) as file, progress_bar() as progress:
        advance = partial(progress.advance, progress.add_task("Auditing", total=size))
        with closing(signed_ahead(_counted(receipts_in(file.lines), advance), key)) as signed:
            yield signed


def excerpt_of(path: Path, key: bytes, *, seq: int | None, holding: Iterable[str] = ()) -> Excerpt:
    with ledger_in(str(path.absolute()), key) as lines:
        excerpt = read_export(lines, key, seq=seq, holding=holding)
    if seq and seq not in excerpt.entries:
        raise InputError(
            f"There is no entry {seq}: {path} ends at entry {excerpt.ledger.head.seq}."
        )
    return excerpt


def kept_in(argument: str) -> Iterator[str]:
    """The receipts that one `--holding` stands for."""
    if names_file(argument):
        with open_text(argument) as file:
            receipts = filter(_is_more_than_words, receipts_in(file.lines))
            if (first := next(receipts, None)) is None:
                raise InputError(f"--holding is {argument}, which has no receipts in it.")
            yield first
            yield from receipts
    elif RECEIPT_START in argument and "\n" in argument.strip():
        yield from filter(_is_more_than_words, rejoined(argument.splitlines(keepends=True)))
    elif "#entry=" in argument:
        raise InputError("A short link holds no receipt, so --holding needs the receipt itself.")
    else:
        yield argument


def receipts_in(text: Iterable[str]) -> Iterator[str]:
    """One receipt at a time, among whatever else is not blank."""
    rest = filter(_NOT_BLANK.search, text)
    first = list(islice(rest, 1))
    lines = chain(first, rest)
    yield from rejoined(_in_a_copy(lines) if first and _HTML.match(first[0]) else lines)


def _in_a_copy(lines: Iterator[str]) -> Iterator[str]:
    """Nothing else in a saved copy is read: whoever made it could put any key or claim there."""
    if COPY_BEGIN not in map(str.strip, lines):
        raise InputError("This is a web page, but no saved copy of a table: it has no receipts.")
    for line in lines:
        if line.strip() == COPY_END:
            return
        yield line
    raise InputError("This saved copy was cut short. Copy the whole file again.")


def rejoined(text: Iterable[str]) -> Iterator[str]:
    """One receipt at a time, even where an e-mail or a chat has wrapped them over lines."""
    block: list[str] = []
    room = 0
    for line in text:
        if line.startswith(("seq,time,", "seq;time;")):
            raise InputError("This is a spreadsheet. An audit needs an export made without --csv.")
        starts = RECEIPT_START in line
        if starts or room < 0 or " " in line.strip("> \t\r\n"):
            yield from _parted(block)
            block, room = [], MAX_RECEIPT if starts else 0
        block.append(line)
        room -= len(line)
    yield from _parted(block)


def _parted(block: list[str]) -> list[str]:
    """Lines that might all be one receipt, as that receipt and any that come after its end."""
    if len(block) < 2:
        return block
    text = "".join(block)
    if ending := _ENDING.match(text, text.index(RECEIPT_START)):
        return [text[: ending.end()], *text[ending.end() :].splitlines()]
    return [text]


def _is_more_than_words(text: str) -> bool:
    """Words around a receipt are passed over, but one that has lost its start must not be."""
    runs = re.findall(r"[\w-]{40,}", text, re.ASCII)
    return RECEIPT_START in text or any(run not in (run.lower(), run.upper()) for run in runs)


def _counted(text: Iterable[str], advance: Callable[[int], None]) -> Iterator[str]:
    unreported = 0
    for number, line in enumerate(text):
        unreported += len(line)
        if not number % 256:
            advance(unreported)
            unreported = 0
        yield line
