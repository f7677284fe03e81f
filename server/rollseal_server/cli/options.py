"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer
from platformdirs import user_data_path

from rollseal.errors import InputError
from rollseal.inputs.validation import read_hex
from rollseal.ledger.records import Visibility
from rollseal.protocol.invites import Invite

DEFAULT_DATA = user_data_path("rollseal", appauthor=False)

_INVITE = typer.Option(
    "--invite", envvar="ROLLSEAL_INVITE", metavar="URL", help="Your invite, in quotes."
)

DATABASE = typer.Option(
    "--database",
    envvar="ROLLSEAL_DATABASE",
    metavar="URL",
    help="postgresql://… or sqlite:///PATH.",
)

Database = Annotated[str | None, DATABASE]
PublicUrl = Annotated[
    str | None,
    typer.Option(envvar="ROLLSEAL_PUBLIC_URL", metavar="URL", help="Where players reach it."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
RequiredInvite = Annotated[str, _INVITE]
OptionalInvite = Annotated[str | None, _INVITE]
Key = Annotated[
    str | None,
    typer.Option("--key", envvar="ROLLSEAL_KEY", metavar="HEX", help="The server's public key."),
]
Data = Annotated[
    Path, typer.Option("--data", envvar="ROLLSEAL_DATA", metavar="DIR", help="The data folder.")
]
LabelOption = Annotated[str, typer.Option(help="What the roll is for.")]
ActorOption = Annotated[str, typer.Option(help="The character who rolls.")]
VisibilityOption = Annotated[
    Visibility, typer.Option(case_sensitive=False, help="gm: you and GMs. blind: GMs only.")
]
CutOption = Annotated[
    bool | None,
    typer.Option(
        "--cut/--no-cut",
        help="Have another seat cut the roll. A GM does by default, once the table has a player.",
    ),
]


def typed(context: typer.Context, option: str) -> bool:
    """Whether an option was given on the command line, where it outranks any variable."""
    source = context.get_parameter_source(option)
    return source is not None and source.name == "COMMANDLINE"


def trusted_key(context: typer.Context, key: str | None, invite: str | None) -> str:
    if key is not None and (typed(context, "key") or not typed(context, "invite")):
        return read_hex(key, "--key").hex()
    if invite is not None:
        return Invite.parse(invite).key
    raise InputError(
        "Say whose signature to trust: give your own invite with --invite, or the server's key "
        "with --key. A key that came with the receipt won't do, since a cheat can supply any key."
    )
