"""`rollseal watch`."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Annotated, TextIO

import typer

from rollseal import (
    Alarm,
    DeclaredRecord,
    Entry,
    InputError,
    RollRecord,
    VerificationError,
    may_be_green,
)
from rollseal.inputs.pasting import RECEIPT_START, unwrap
from rollseal.ledger.receipts import examine
from rollseal.ledger.signatures import without_opening
from rollseal_server.cli import files
from rollseal_server.cli.inputs import open_text
from rollseal_server.cli.options import Json, RequiredInvite
from rollseal_server.cli.output import complain, say, say_entry_json, warn
from rollseal_server.cli.sitting import seated, with_entries


def watch(
    invite: RequiredInvite,
    after: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Start after this #number; 0 shows all.")
    ] = None,
    keep: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Keep your own copy of the ledger, carrying on from its end."
        ),
    ] = None,
    cut: Annotated[
        bool,
        typer.Option(help="Add a random number to others' rolls when asked. By default, it does."),
    ] = True,
    dismiss: Annotated[
        bool, typer.Option("--dismiss", help="Forget the alarms that were shown before.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show a table's rolls as they are made, and check each one. Stop with Ctrl-C."""
    if keep and after is not None:
        raise InputError("--keep carries on from the end of its file, so it can't go with --after.")
    with (
        suppress(KeyboardInterrupt),
        seated(invite) as table,
        _keeping(keep, table.key) if keep else nullcontext((None, after)) as (copy, start),
    ):
        entries = _advising_on_a_fork(table.watch(start, cut=cut))
        for alarm in table.alarms if dismiss else ():
            table.dismiss(alarm)
        table.catch_up()
        if earlier := table.earlier:
            warn(with_entries(earlier))
            table.dismiss(earlier)
        # A watch that would cut ends at a fork, and tells of it then.
        shown = {each for each in table.alarms if cut and each.code == "fork"}
        _show_new_alarms(table.alarms, shown)
        warn("Watching. Press Ctrl-C to stop.", "dim")
        for entry in entries:
            if copy:
                copy.write(f"{without_opening(entry.receipt)}\n")
            if as_json:
                say_entry_json(entry)
            else:
                _tell(entry, is_forked=any(each.code == "fork" for each in shown))
            if entry.seq >= table.head.seq or (entry.testimony and entry.testimony.is_alarm):
                _show_new_alarms(table.alarms, shown)


def _tell(entry: Entry, *, is_forked: bool) -> None:
    mark = f" [{entry.cut}]" if entry.cut and entry.cut.needs_mark else ""
    say(f"#{entry.seq}{mark} {entry}", None if is_forked else _style_of(entry))
    if testimony := entry.testimony:
        if testimony.is_alarm:
            say(f"  ALARM: {testimony}", "bold red")
        else:
            say(f"  {testimony}", "dim")


def _style_of(entry: Entry) -> str | None:
    if isinstance(entry.record, RollRecord) and may_be_green(entry.record, entry.cut, entry.mine):
        return "green"
    return "dim" if isinstance(entry.record, DeclaredRecord) else None


def _show_new_alarms(alarms: Iterable[Alarm], shown: set[Alarm]) -> None:
    """Show each alarm that has not been shown, with the receipts that are new."""
    for alarm in alarms:
        if alarm not in shown:
            printed = {receipt for each in shown for receipt in each.receipts}
            complain(f"ALARM: {with_entries(alarm)}\nThe receipts:")
            complain("\n".join(each for each in alarm.receipts if each not in printed))
            complain("This is shown at every start, until you add --dismiss.")
            shown.add(alarm)


def _advising_on_a_fork(entries: Iterator[Entry]) -> Iterator[Entry]:
    try:
        yield from entries
    except VerificationError as fault:
        if fault.receipts:
            complain("To watch anyway, add --no-cut. To cut again, add --dismiss.")
        raise


@contextmanager
def _keeping(path: Path, key: str) -> Iterator[tuple[TextIO, str | int]]:
    """A kept copy, ready to be added to, and its last receipt, or 0 if it has none."""
    files.require_no_server_file(path)
    with files.locked(path):
        last, encoding = _mend_end(path, key) if path.exists() else ("", "utf-8")
        with path.open("a", encoding=encoding, buffering=1) as copy:
            yield copy, last or 0


def _mend_end(path: Path, key: str) -> tuple[str, str]:
    """Leave a kept copy ending in a whole line. Returns its last receipt, and its encoding."""
    last = before = ""
    with open_text(str(path.absolute()), errors="replace") as (lines, encoding):
        for line in filter(str.strip, lines):
            last, before = line, last
    if not last:
        return "", encoding
    torn = bool(before) and _is_start_of_receipt(last) and not _is_signed(last, key)
    if not _is_signed(before if torn else last, key):
        raise InputError(f"{path} is not a copy of this server's ledger. Give --keep a new file.")
    with path.open("rb+") as copy:
        if torn:  # The last run was stopped in the middle of a line, which will be fetched again.
            copy.truncate(copy.seek(-len(last.encode(encoding)), io.SEEK_END))
        elif not last.endswith("\n"):
            copy.seek(0, io.SEEK_END)
            copy.write("\n".encode(encoding))
    return before if torn else last, encoding


def _is_start_of_receipt(line: str) -> bool:
    """Whether a line holds nothing that somebody typed. A power cut can leave zeros."""
    text = line.rstrip("\0")
    starts_right = RECEIPT_START.startswith(text[: len(RECEIPT_START)])
    return starts_right and bool(re.fullmatch(r"[\w.~-]*", text))


def _is_signed(line: str, key: str) -> bool:
    with suppress(VerificationError):
        return bool(examine(unwrap(line), bytes.fromhex(key)))
    return False
