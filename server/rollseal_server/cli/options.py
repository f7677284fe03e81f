"""Options that several commands share, and the reading of what people give them."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TextIO

import typer
from platformdirs import user_data_path

from rollseal.errors import InputError
from rollseal.invites import Invite
from rollseal.pasting import MAX_RECEIPT
from rollseal.validation import read_hex

DEFAULT_DATA = user_data_path("rollseal", appauthor=False)

_INVITE = typer.Option(
    "--invite", envvar="ROLLSEAL_INVITE", metavar="URL", help="Your invite, in quotes."
)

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


@contextmanager
def reading(name: str) -> Iterator[TextIO]:
    """Open a text file, or with "-", standard input."""
    binary = sys.stdin.buffer if name == "-" else Path(name).open("rb")  # noqa: SIM115
    with io.TextIOWrapper(binary, encoding="utf-8-sig") as text:
        try:
            yield text
        except UnicodeDecodeError:
            raise InputError(
                f"{'The input' if name == '-' else name} is not UTF-8 text. Save it again as UTF-8 "
                "(in Notepad: Save As, Encoding). "
                "PowerShell's > can write UTF-16; export --output doesn't."
            ) from None


def lines(file: TextIO) -> Iterator[str]:
    """A file's lines, with an endless one cut off where it can no longer be a receipt."""
    return iter(lambda: file.readline(2 * MAX_RECEIPT), "")


def names_file(argument: str) -> bool:
    """Whether a RECEIPT|FILE argument is meant as a file, even one that turns out not to exist."""
    if argument == "-" or os.path.lexists(argument):
        return True
    return (
        "eyJ" not in argument
        and "#entry=" not in argument
        and bool(re.fullmatch(r"[^{\n]*[/\\][^\n]*|[^.]+\.\w{1,8}", argument))
    )


def pasted(argument: str) -> str:
    if not names_file(argument):
        return argument
    if argument == "-" and sys.stdin.isatty():
        ending = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
        print(f"Paste it, then press Enter and {ending}.", file=sys.stderr)
    with reading(argument) as file:
        text = file.read(MAX_RECEIPT + 1)
    if not text.strip():
        raise InputError(f"{'The input' if argument == '-' else argument} is empty.")
    return text
