"""Write an export or a proof, and lose nothing that was in its file."""

import io
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, TextIO

from rollseal import InputError
from rollseal.inputs.pasting import RECEIPT_START
from rollseal.ledger.signatures import without_opening
from rollseal_server.cli import files
from rollseal_server.cli.inputs import open_text
from rollseal_server.reports.spreadsheet import BOM

_What = Literal["export", "proof"]
_WAYS_OUT = "Give another name, or add --force to replace it."


@contextmanager
def saving(
    output: Path | None, what: _What, *, private: bool, force: bool
) -> Iterator[Callable[[str], object]]:
    """Open a file, or else standard output, and give a function that writes one line to it."""
    if output is None:
        yield _standard_output(private=private).write
    elif output.is_dir():
        raise InputError(f"--output is the folder {output}, but must be a file's name.")
    elif output.exists() and not output.is_file():  # A pipe or a device must stay what it is.
        with output.open("w", encoding="utf-8", newline="") as stream:
            yield stream.write
    else:
        files.require_no_server_file(output)
        with files.replacing(output, private=private) as draft:
            if force or not output.exists():
                yield draft.write
            else:
                with _losing_nothing_of(output, what, draft) as write:
                    yield write


def _standard_output(*, private: bool) -> TextIO:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="", line_buffering=False)
    if private and sys.platform != "win32":
        with suppress(OSError):  # The file that the shell's > made may be someone else's.
            if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
                os.fchmod(sys.stdout.fileno(), files.PRIVATE)
    return sys.stdout


@contextmanager
def _losing_nothing_of(path: Path, what: _What, draft: TextIO) -> Iterator[Callable[[str], object]]:
    """Write lines to a draft, and raise as soon as the old file has something that they lack."""

    def write(line: str) -> None:
        number, old = next(old_lines, (0, "")) if line.strip() else (0, "")
        # Not equality: the old line may have been torn off, or be a receipt without its opening.
        if not line.removeprefix(BOM).startswith(old):
            raise _would_lose(path, what, number, old, line)
        draft.write(line)

    with open_text(str(path.absolute()), errors="replace") as text:
        numbered = enumerate(map(str.strip, text.lines), 1)
        old_lines = ((number, line) for number, line in numbered if line)
        yield write
        if left_over := next(old_lines, None):
            raise _would_lose(path, what, *left_over, "")


def _would_lose(path: Path, what: _What, number: int, old: str, new: str) -> InputError:
    if "~" in old and without_opening(old) == without_opening(new.strip()):
        return InputError(
            f"{path} has secret rolls that this {what} lacks, such as on line {number}. "
            f"They need --open and an invite that may see them. {_WAYS_OUT}"
        )
    problem = f"differs from this {what}" if new else f"goes on past the end of this {what}"
    doubt = (
        " If it is a copy of this table's ledger, keep it: the ledger may have been rewritten. "
        "To find out, audit a new export, with that copy as --holding."
    )
    is_evidence = what == "export" and number > 1 and old.startswith(RECEIPT_START)
    return InputError(
        f"{path} {problem} at line {number}, so it was left as it is. {_WAYS_OUT}"
        + (doubt if is_evidence else "")
    )
