"""The list of commands, and how any of them ends. Only the one that is named is imported."""

import io
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pkgutil import resolve_name
from typing import Annotated, cast

import typer
from typer.core import TyperGroup

from rollseal.errors import (
    InputError,
    RollsealError,
    TooComplexError,
    UnavailableError,
    VerificationError,
)
from rollseal_server.cli.command_lines import program
from rollseal_server.cli.help import use_plain_help
from rollseal_server.cli.output import complain

_SECTIONS = {
    "Playing": {
        "roll": "roll:roll_app",
        "odds": "odds:odds_app",
        "join": "join_commands:join",
        "choose": "roll_commands:choose",
        "resume": "roll_commands:resume",
        "reveal": "roll_commands:reveal",
        "call": "call_commands:call",
        "answer": "call_commands:answer",
        "calls": "call_commands:calls",
        "close": "call_commands:close",
        "watch": "watching:watch",
        "systems": "systems:systems",
    },
    "Settling a dispute": {
        "verify": "disputes:verify",
        "replay": "disputes:replay",
        "proof": "exporting:proof",
        "export": "exporting:export",
        "audit": "auditing:audit",
    },
    "Hosting": {
        "serve": "hosting:serve",
        "links": "links:links",
        "doctor": "doctor:doctor",
        "backup": "hosting:backup",
        "migrate": "hosting:migrate",
        "table": "seat_commands:table_app",
        "seat": "seat_commands:seat_app",
    },
}
"""For each section of the help, its commands, and where in this package each is."""
_NAMES = [name for commands in _SECTIONS.values() for name in commands]

# Which flags a check has is only known once its kind is.
_WITH_A_CHECKS_FLAGS = {"allow_extra_args": True, "ignore_unknown_options": True}
_SETTINGS = {"call": _WITH_A_CHECKS_FLAGS, "answer": _WITH_A_CHECKS_FLAGS}


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"rollseal {version('rollseal')}")
        raise typer.Exit


def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def load(arguments: Sequence[str]) -> TyperGroup:
    """Build `rollseal` with only the command that the arguments name, or else with them all."""
    wanted = [name for name in arguments[:1] if name in _NAMES] or _NAMES
    app = typer.Typer(
        callback=_root,
        help="Dice for virtual tabletops that nobody has to take on trust.\n\n"
        f"To start a game, run: {program()} serve",
        epilog="Put --help after a command to see its options.",
        subcommand_metavar="COMMAND",
        rich_markup_mode=None,
        add_completion=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for section, commands in _SECTIONS.items():
        for name, place in commands.items():
            if name not in wanted:
                continue
            command = resolve_name(f"{__package__}.{place}")
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, rich_help_panel=section)
            else:
                settings = _SETTINGS.get(name)
                app.command(name, rich_help_panel=section, context_settings=settings)(command)
    # Calling `app` itself would have a crash print local variables, and tokens among them.
    root = cast(TyperGroup, typer.main.get_command(app))
    root.commands = {name: root.commands[name] for name in wanted}  # Typer lists groups last.
    use_plain_help(root)
    return root


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would write a redirected stream in a code page that lacks most names.
            stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
    try:
        # Or on Windows, the * in a formula would be taken for a file pattern.
        load(sys.argv[1:]).main(prog_name=program(), windows_expand_args=False)
    except RollsealError as error:
        complain(str(error))
        if isinstance(error, UnavailableError) and error.pending:
            complain(
                "Don't roll again, which could leave two rolls. To finish this one:\n"
                f"{program()} resume {error.pending} --invite ..."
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
