"""Read what people hand in: a file, standard input, or text that they pasted."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, cast

import webencodings

from rollseal.errors import InputError
from rollseal.inputs.pasting import MAX_RECEIPT
from rollseal.ledger.proofs import MAX_PASTED


class TextFile(NamedTuple):
    lines: Iterator[str]
    encoding: str


@contextmanager
def open_text(name: str, errors: str = "strict") -> Iterator[TextFile]:
    """Open a text file, or with "-", standard input. PowerShell's `>` writes UTF-16."""
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        try:
            blocks = iter(partial(cast("io.BufferedReader", file).read1, 64 * 1024), b"")
            pieces, encoding = webencodings.iter_decode(blocks, "utf-8", errors)
            yield TextFile(chain.from_iterable(_lines(pieces)), encoding.name)
        except UnicodeDecodeError:
            raise InputError(
                f"{'The input' if name == '-' else name} is not UTF-8 or UTF-16 text. "
                "Save it again as UTF-8 (in Notepad: Save As, Encoding)."
            ) from None


def _lines(pieces: Iterable[str]) -> Iterator[list[str]]:
    """The lines of each piece, with an endless one cut off where it can no longer be a receipt."""
    newlines, rest = io.IncrementalNewlineDecoder(None, translate=True), ""
    for piece in pieces:
        whole, end, rest = (rest + newlines.decode(piece)).rpartition("\n")
        yield io.StringIO(whole + end).readlines()
        if len(rest) > 2 * MAX_RECEIPT:
            yield [rest]
            rest = ""
    if rest := rest + newlines.decode("", final=True):
        yield [rest]


def names_file(argument: str) -> bool:
    """Whether a RECEIPT|FILE argument is meant as a file, even one that turns out not to exist."""
    if argument == "-" or os.path.lexists(argument):
        return True
    return (
        "eyJ" not in argument
        and "#entry=" not in argument
        and bool(re.fullmatch(r"[^{\n]*[/\\][^\n]*|[^.]+\.\w{1,8}", argument))
    )


def pasted(argument: str) -> str:
    if not names_file(argument):
        return argument
    if argument == "-" and sys.stdin.isatty():
        ending = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
        print(f"Paste it, then press Enter and {ending}.", file=sys.stderr)
    with open_text(argument) as file:
        text = "".join(islice(chain.from_iterable(file.lines), MAX_PASTED + 1))
    if not text.strip():
        raise InputError(f"{'The input' if argument == '-' else argument} is empty.")
    return text
