"""`rollseal export`."""

import asyncio
import io
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, TextIO

import typer

import rollseal
from rollseal import InputError
from rollseal.inputs.pasting import RECEIPT_START
from rollseal.ledger.signatures import without_opening
from rollseal.protocol.invites import Invite
from rollseal.wording.text import count, printable
from rollseal_server.cli import files
from rollseal_server.cli.inputs import open_text
from rollseal_server.cli.options import RequiredInvite
from rollseal_server.cli.output import progress_bar, say
from rollseal_server.reports.spreadsheet import BOM, made_safe

_WAYS_OUT = "Give another name, or add --force to replace it."


def export(
    invite: RequiredInvite,
    opened: Annotated[
        bool, typer.Option("--open", help="Include the secret rolls that you may see.")
    ] = False,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Write a spreadsheet, not receipts.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace FILE even if that loses what is in it.")
    ] = False,
) -> None:
    """Write a table's whole ledger, one receipt a line, for an audit or for safe keeping."""

    async def write_all(write: Callable[[str], object]) -> int:
        number = -1 if as_csv else 0  # The heading is no entry.
        async with rollseal.connect(invite) as table:
            lines = table.spreadsheet(opened=opened) if as_csv else table.export(opened=opened)
            with progress_bar() as progress:
                task = progress.add_task("Exporting", total=table.head.seq)
                async for line in lines:
                    write(made_safe(line) if as_csv else f"{printable(line)}\n")
                    progress.update(task, completed=(number := number + 1))
        return number

    Invite.parse(invite)  # A wrong one is reported before any file is touched.
    with _writing(output, private=opened, force=force) as write:
        written = asyncio.run(write_all(write))
    if output:
        say(f"Wrote {count(written, 'entry', 'entries')} to {output}.")


@contextmanager
def _writing(
    output: Path | None, *, private: bool, force: bool
) -> Iterator[Callable[[str], object]]:
    """Gives a function that writes one line."""
    if output is None:
        yield _standard_output(private=private).write
    elif output.is_dir():
        raise InputError(f"--output is the folder {output}, but must be a file's name.")
    elif output.exists() and not output.is_file():  # A pipe or a device must stay what it is.
        with output.open("w", encoding="utf-8", newline="") as stream:
            yield stream.write
    else:
        files.require_not_a_servers(output)
        with files.replacing(output, private=private) as draft:
            if force or not output.exists():
                yield draft.write
            else:
                with _losing_nothing_of(output, draft) as write:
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
def _losing_nothing_of(path: Path, draft: TextIO) -> Iterator[Callable[[str], object]]:
    """Write lines to a draft, and raise as soon as the old file has something that they lack."""

    def write(line: str) -> None:
        number, old = next(old_lines, (0, ""))
        # Not equality: the old line may have been torn off, or be a receipt without its opening.
        if not line.removeprefix(BOM).startswith(old):
            raise _would_lose(path, number, old, line)
        draft.write(line)

    with open_text(str(path.absolute()), errors="replace") as text:
        numbered = enumerate(map(str.strip, text.lines), 1)
        old_lines = ((number, line) for number, line in numbered if line)
        yield write
        if left_over := next(old_lines, None):
            raise _would_lose(path, *left_over, "")


def _would_lose(path: Path, number: int, old: str, new: str) -> InputError:
    if "~" in old and without_opening(old) == without_opening(new.strip()):
        return InputError(
            f"{path} has secret rolls that this export lacks, such as on line {number}. "
            f"They need --open and an invite that may see them. {_WAYS_OUT}"
        )
    problem = "differs from this export" if new else "goes on past the end of this export"
    doubt = (
        " If it is a copy of this table's ledger, keep it: the ledger may have been rewritten. "
        "To find out, audit a new export, with that copy as --holding."
    )
    is_evidence = number > 1 and old.startswith(RECEIPT_START)
    return InputError(
        f"{path} {problem} at line {number}, so it was left as it is. {_WAYS_OUT}"
        + (doubt if is_evidence else "")
    )
