"""`rollseal export` and `rollseal proof`."""

import asyncio
import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated

import typer

import rollseal
from rollseal import InputError, SealedRecord, VerificationError
from rollseal.protocol.invites import Invite
from rollseal.wording.phrases import PHRASES
from rollseal.wording.text import count, printable
from rollseal_server.cli.consulting import entry_at
from rollseal_server.cli.options import Force, Output, RequiredInvite
from rollseal_server.cli.output import progress_bar, say, warn
from rollseal_server.cli.saved_copies import write_copy
from rollseal_server.cli.saving import saving
from rollseal_server.reports.spreadsheet import made_safe


def export(
    invite: RequiredInvite,
    opened: Annotated[
        bool, typer.Option("--open", help="Include the secret rolls that you may see.")
    ] = False,
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Write a spreadsheet, not receipts.")
    ] = False,
    as_html: Annotated[
        bool, typer.Option("--html", help="Write a copy that opens in a browser, with no server.")
    ] = False,
    output: Output = None,
    force: Force = False,
) -> None:
    """Save a table's ledger, which is the list of all its rolls, to keep or to audit."""
    if as_csv and as_html:
        raise InputError("Give --csv or --html, and not both.")

    async def fetch(write: Callable[[str], object]) -> int:
        async with rollseal.connect(invite) as table:
            with progress_bar() as progress:
                task = progress.add_task("Exporting", total=table.head.seq)
                advance = partial(progress.advance, task)
                if as_html:
                    return await write_copy(table, write, opened=opened, advance=advance)
                number = -1 if as_csv else 0  # The heading is no entry.
                async for line in (table.spreadsheet if as_csv else table.export)(opened=opened):
                    write(made_safe(line) if as_csv else f"{printable(line)}\n")
                    number += 1
                    advance()
                return number

    Invite.parse(invite)  # A wrong one is reported before any file is touched.
    with saving(output, "export", private=opened, force=force) as write:
        written = asyncio.run(fetch(write))
    if output:
        say(f"Wrote {count(written, 'entry', 'entries')} to {output}.")


def proof(
    invite: RequiredInvite,
    seq: Annotated[int, typer.Option(min=1, metavar="N", help="The roll's #number.")],
    opened: Annotated[
        bool, typer.Option("--open", help="Show this roll in it, even if it is secret.")
    ] = False,
    output: Output = None,
    force: Force = False,
) -> None:
    """Save a small file that proves one roll, even when the server is off."""
    Invite.parse(invite)
    with saving(output, "proof", private=opened, force=force) as write:
        with rollseal.connect_blocking(invite) as table:
            entry_at(table, seq)
            text = table.proof(seq, opened=opened)
        for line in text.splitlines(keepends=True):
            write(line)
    if output:
        say(f"Wrote the proof of entry {seq} to {output} ({math.ceil(len(text) / 1000):,} kB).")
    if "~" in text:
        warn(PHRASES["proof.opened"])
    elif _is_sealed(text, table.key):
        advice = "Your seat can't see it" if opened else "To show it, add --open"
        warn(
            f"The roll is secret, so the proof has only its seal. {advice}, or have a GM reveal it."
        )


def _is_sealed(proof: str, key: str) -> bool:
    with suppress(VerificationError):  # Its game system may not be installed here.
        return isinstance(rollseal.verify_proof(proof, key).record, SealedRecord)
    return False
