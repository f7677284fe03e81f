"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer
from platformdirs import user_data_path

from rollseal.errors import InputError
from rollseal.inputs.validation import read_hex
from rollseal.ledger.records import Visibility
from rollseal.protocol.invites import Invite
from rollseal_server.keys import Keys, read_secret
from rollseal_server.settings import SECRET_FILE


def user_folder(find: Callable[..., Path]) -> Path | None:
    """One of Rollseal's folders for this user. None if they have no home, as in some containers."""
    try:
        return find("rollseal", appauthor=False)
    except RuntimeError:
        return None


_USUAL_DATA = user_folder(user_data_path)


def _usual_data() -> Path:
    if _USUAL_DATA is None:
        raise InputError("This user has no home folder, so say where the data is: --data DIR")
    return _USUAL_DATA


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
    Path,
    typer.Option(
        "--data",
        envvar="ROLLSEAL_DATA",
        metavar="DIR",
        default_factory=_usual_data,
        show_default=str(_USUAL_DATA or "none"),
        help="The data folder.",
    ),
]
DataForKey = Annotated[
    Path | None,
    typer.Option(
        "--data",
        envvar="ROLLSEAL_DATA",
        metavar="DIR",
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


def trusted_key(
    context: typer.Context, key: str | None, invite: str | None, data: Path | None
) -> bytes:
    is_any_typed = any(typed(context, each) for each in ("key", "invite", "data"))

    def counts(option: str) -> bool:
        return typed(context, option) or not is_any_typed

    if key is not None and counts("key"):
        return read_hex(key, "--key")
    if invite is not None and counts("invite"):
        return bytes.fromhex(Invite.parse(invite).key)
    if data is not None:
        return keys_in(data).public
    folder = f'"{_USUAL_DATA}"' if _USUAL_DATA and (_USUAL_DATA / SECRET_FILE).exists() else "DIR"
    raise InputError(
        "Say whose signature to trust: give your own invite with --invite, or the server's key "
        "with --key. A key that came with the receipt won't do, since a cheat can supply any key. "
        f"If the server is your own, give its folder: --data {folder}"
    )


def keys_in(data: Path) -> Keys:
    if not (data / SECRET_FILE).is_file():
        raise InputError(
            f"No server has been started with the folder {data}. Start one, or give --data."
        )
    return Keys(read_secret(data / SECRET_FILE))
