"""Options that several commands share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer
from platformdirs import user_data_path

from rollseal.errors import InputError
from rollseal.ledger.records import Visibility


def user_folder(find: Callable[..., Path]) -> Path | None:
    """One of Rollseal's folders for this user. None if they have no home, as in some containers."""
    try:
        return find("rollseal", appauthor=False)
    except RuntimeError:
        return None


USUAL_DATA = user_folder(user_data_path)


def _usual_data() -> Path:
    if USUAL_DATA is None:
        raise InputError("This user has no home folder, so say where the data is: --data FOLDER")
    return USUAL_DATA


def folder(given: Path | None) -> Path | None:
    """A folder as it was typed. Windows's shells, and `--data=~/dice` in any, leave ~ to us."""
    if given is None:
        return None
    if given.is_file():
        raise InputError(f"{given} is a file, but a folder is needed.")
    # A server may already keep its tables in a folder that is really named ~.
    return given if given.exists() else Path(os.path.expanduser(given))  # noqa: PTH111


_INVITE = typer.Option(
    "--invite", envvar="ROLLSEAL_INVITE", metavar="LINK", help="Your invite link, in quotes."
)

DATABASE = typer.Option(
    "--database",
    envvar="ROLLSEAL_DATABASE",
    metavar="URL",
    help="A database to keep the tables in: postgresql://… or sqlite:///PATH.",
)

Database = Annotated[str | None, DATABASE]
PublicUrl = Annotated[
    str | None,
    typer.Option(
        envvar="ROLLSEAL_PUBLIC_URL", metavar="URL", help="The address to put in invites."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
RequiredInvite = Annotated[str, _INVITE]
OptionalInvite = Annotated[str | None, _INVITE]
Key = Annotated[
    str | None,
    typer.Option(
        "--key", envvar="ROLLSEAL_KEY", metavar="KEY", help="The public key that the server prints."
    ),
]
Data = Annotated[
    Path,
    typer.Option(
        "--data",
        envvar="ROLLSEAL_DATA",
        metavar="FOLDER",
        callback=folder,
        default_factory=_usual_data,
        show_default=str(USUAL_DATA or "none"),
        help="Where the server keeps its tables and its secret.",
    ),
]
DataForKey = Annotated[
    Path | None,
    typer.Option(
        "--data",
        envvar="ROLLSEAL_DATA",
        metavar="FOLDER",
        callback=folder,
        help="The data folder of your own server, in place of its key.",
    ),
]
LedgerOption = Annotated[
    Path | None,
    typer.Option(
        "--ledger", metavar="FILE", help="Read an export or a saved copy, not the server."
    ),
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace FILE even if that loses what is in it.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
]
LabelOption = Annotated[str, typer.Option(metavar="TEXT", help="What the roll is for.")]
ActorOption = Annotated[str, typer.Option(metavar="NAME", help="The character who rolls.")]
VisibilityOption = Annotated[
    Visibility,
    typer.Option(case_sensitive=False, help="Who sees it: all, you and the GMs, or only the GMs."),
]
CutOption = Annotated[
    bool | None,
    typer.Option(
        "--cut/--no-cut",
        help="Have someone else's device add a random number, as in cutting a deck. "
        "A GM's rolls are cut by default, once the table has a player.",
    ),
]


def typed(context: typer.Context, option: str) -> bool:
    """Whether an option was given on the command line, where it outranks any variable."""
    source = context.get_parameter_source(option)
    return source is not None and source.name == "COMMANDLINE"
