"""The `rollseal` command."""

import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from rollseal.errors import (
    InputError,
    RollsealError,
    TooComplexError,
    UnavailableError,
    VerificationError,
)
from rollseal_server.cli import (
    auditing,
    call_commands,
    disputes,
    doctor,
    exporting,
    hosting,
    join_commands,
    links,
    odds,
    roll_commands,
    seat_commands,
    systems,
    watching,
)
from rollseal_server.cli.output import complain

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    # A crash would otherwise print local variables, and tokens among them.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"rollseal {version('rollseal')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Dice for virtual tabletops that nobody has to take on trust. Start with: rollseal serve"""


app.add_typer(roll_commands.roll_app, name="roll", rich_help_panel="Playing")
app.add_typer(odds.odds_app, name="odds", rich_help_panel="Playing")
_playing = app.command(rich_help_panel="Playing")
_playing(join_commands.join)
_playing(roll_commands.choose)
_playing(roll_commands.resume)
_playing(roll_commands.reveal)
_with_flags = app.command(
    rich_help_panel="Playing", context_settings=call_commands.WITH_A_CHECKS_FLAGS
)
_with_flags(call_commands.call)
_with_flags(call_commands.answer)
_playing(call_commands.calls)
_playing(call_commands.close)
_playing(watching.watch)
_playing(systems.systems)
_disputing = app.command(rich_help_panel="Settling a dispute")
_disputing(disputes.verify)
_disputing(disputes.replay)
_disputing(exporting.proof)
_disputing(exporting.export)
_disputing(auditing.audit)
_hosting = app.command(rich_help_panel="Hosting")
_hosting(hosting.serve)
_hosting(links.links)
_hosting(doctor.doctor)
_hosting(hosting.backup)
_hosting(hosting.migrate)
app.add_typer(seat_commands.table_app, name="table", rich_help_panel="Hosting")
app.add_typer(seat_commands.seat_app, name="seat", rich_help_panel="Hosting")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write a redirected stream in a code page that lacks most names.
            stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
    try:
        # Or on Windows, the * in a formula would be taken for a file pattern.
        app(prog_name="rollseal", windows_expand_args=False)
    except RollsealError as error:
        complain(str(error))
        if isinstance(error, UnavailableError) and error.pending:
            complain(
                "Don't roll again, which could leave two rolls. To finish this one:\n"
                f"rollseal resume {error.pending} --invite ..."
            )
        if isinstance(error, VerificationError) and error.receipts:
            complain("\n".join(["The receipts:", *error.receipts]))
        wrong_input = isinstance(error, InputError | TooComplexError)
        sys.exit(1 if isinstance(error, VerificationError) else 2 if wrong_input else 3)
    except OSError as error:
        complain(
            f"{os.fsdecode(error.filename or 'A file')} can't be used: {error.strerror or error}."
        )
        sys.exit(2)
