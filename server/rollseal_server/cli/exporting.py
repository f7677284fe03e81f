"""`rollseal export`."""

import asyncio
import csv
import io
import os
import shutil
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, TextIO

import typer

from rollseal import InputError
from rollseal.client.link import Link, withheld
from rollseal.invites import Invite
from rollseal.ledger.signatures import without_opening
from rollseal.protocol import HistoryReply, HistoryRequest
from rollseal.text import count, printable
from rollseal_server.cli import spreadsheet
from rollseal_server.cli.options import RequiredInvite
from rollseal_server.cli.output import progress_bar, say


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
) -> None:
    """Write a table's whole ledger, one receipt a line, for an audit or for safe keeping."""

    async def write(file: TextIO) -> int:
        rows, sheet, number = csv.writer(file), spreadsheet.Spreadsheet(parsed.key), 0
        async for receipt in _receipts(parsed):
            shown, number = receipt if opened else without_opening(receipt), number + 1
            if not as_csv:
                file.write(f"{shown}\n")
                continue
            if number == 1:
                file.write("\ufeff")  # Without this, Excel misreads every accented name.
                rows.writerow(spreadsheet.COLUMNS)
            rows.writerow(sheet.row(shown))
        return number

    parsed = Invite.parse(invite)
    with _writing(output) as file:
        written = asyncio.run(write(file))
    if output:
        say(f"Wrote {count(written, 'entry', 'entries')} to {output}.")


async def _receipts(invite: Invite) -> AsyncIterator[str]:
    """The ledger as the server gives it, unjudged: a bad one is evidence for the audit."""
    link, after, end = Link(invite, 30), 0, 1
    try:
        await link.open()
        with progress_bar() as progress:
            task = progress.add_task("Exporting")
            while after < end:
                page = await link.request(HistoryRequest(next(link.ids), after), HistoryReply)
                end = end if after else page.head.seq
                if not page.receipts:
                    raise withheld(after + 1)
                for receipt in page.receipts:
                    yield printable(receipt)
                after += len(page.receipts)
                progress.update(task, total=end, completed=after)
    finally:
        await link.aclose()


def _writing(output: Path | None) -> AbstractContextManager[TextIO]:
    if output is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(newline="", line_buffering=False)
        return nullcontext(sys.stdout)
    if output.is_dir():
        raise InputError(f"--output is the folder {output}, but must be a file's name.")
    if output.exists() and not output.is_file():  # A pipe or a device must stay what it is.
        return output.open("w", encoding="utf-8", newline="")
    return _replacing(Path(os.path.realpath(output)))


@contextmanager
def _replacing(path: Path) -> Iterator[TextIO]:
    """An export that fails half way must not take the place of an older, whole one."""
    if not path.parent.is_dir():
        raise InputError(f"--output is {path}, but there is no folder {path.parent}.")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"--output is {path}, which is write-protected. Give another name.")
    draft = path.with_name(f"{path.name}.part")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            if path.exists():  # It may have been made private, for the secret rolls in it.
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
