"""`rollseal audit`."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from rollseal import InputError
from rollseal.inputs.pasting import RECEIPT_START
from rollseal.ledger.auditor import audit_lines
from rollseal.wording.text import count
from rollseal_server.cli.inputs import names_file, open_text, rejoined
from rollseal_server.cli.options import (
    Json,
    Key,
    OptionalInvite,
    trusted_key,
)
from rollseal_server.cli.output import progress_bar, say, say_json
from rollseal_server.cli.tallies import say_cuts, say_fairness, say_spent
from rollseal_server.cli.workers import signed_ahead

_HELD = (
    "Every kept receipt is in it, so nothing up to entry {seq} has been changed since. "
    "The host could have rewritten or dropped any entries after that."
)
_NOT_HELD = (
    "Before an export, the host could have rewritten the ledger or dropped its end. "
    "To test for that, add --holding with the latest receipt that you kept."
)


def audit(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE|-", help="An export, or a kept copy.")],
    key: Key = None,
    invite: OptionalInvite = None,
    holding: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RECEIPT|FILE", help="Receipts that a player kept. Repeat it for each file."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Check a whole ledger for dropped, changed or repeated rolls, and its dice for fairness."""
    trusted = bytes.fromhex(trusted_key(context, key, invite))
    kept = (receipt for each in holding or () for receipt in _kept(each))
    size = None if file == "-" else Path(file).stat().st_size
    with open_text(file) as export, progress_bar() as progress:
        advance = partial(progress.advance, progress.add_task("Auditing", total=size))
        receipts = rejoined(_counted(export.lines, advance))
        with closing(signed_ahead(receipts, trusted)) as signed:
            report = audit_lines(signed, trusted, kept)
    if as_json:
        say_json(report)
    elif report.ok:
        say(f"SOUND: {count(report.entries, 'entry', 'entries')}. {report.message}", "bold green")
        say(_HELD.format(seq=report.kept_through) if report.kept_through else _NOT_HELD)
        if sealed := report.unchecked - sum(report.not_installed.values()):
            rolls = count(sealed, "sealed roll")
            say(f"The dice of {rolls} went unchecked. A GM's export with --open includes them.")
        for kind, number in report.not_installed.items():
            rolls = count(number, "roll")
            say(
                f"The dice of {rolls} of {kind} hold, but the outcomes are unchecked. "
                "To check them, install the server's version of that system."
            )
        say_spent(report.spent)
        say_cuts(report.cuts, report.cutters)
        say_fairness(report.fairness)
    else:
        say(
            f"{'NOT VERIFIED' if report.code == 'unsupported' else 'FAULT'} ({report.code})",
            "bold red",
        )
        say(report.message)
        entries = count(report.entries, "entry", "entries")
        rest = f"Up to there, no fault was found in {entries}." if report.entries else ""
        if report.code == "unsupported":
            rest = f"In all that could be read of the {entries}, there is no fault."
        say(f"{rest} {_advice(report.code)}".lstrip())
    raise typer.Exit(0 if report.ok else 1)


def _advice(code: str | None) -> str:
    match code:
        case "unsupported":
            return "Upgrade Rollseal, and audit again."
        case "wrong_key":
            return "Check that the key or invite is for the server that made this export."
        case "malformed":
            return 'An audit needs a file from "rollseal export". For one receipt, use "verify".'
        case "bad_signature" | "bad_opening" | "gap" | "wrong_table" | "missing":
            return "The file may be at fault: export it again. If that is no better, ask the host."
        case _:
            return "Only the server could have signed this. Keep the file, and ask the host."


def _kept(argument: str) -> Iterator[str]:
    if "#entry=" in argument:
        raise InputError("A short link holds no receipt, so --holding needs the receipt itself.")
    if not names_file(argument):
        yield argument
        return
    with open_text(argument) as file:
        receipts = filter(_is_more_than_words, rejoined(file.lines))
        if (first := next(receipts, None)) is None:
            raise InputError(f"--holding is {argument}, which has no receipts in it.")
        yield first
        yield from receipts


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
