"""Find the public key that a command is to trust: from --key, --invite or --data."""

from pathlib import Path

import typer

from rollseal.errors import InputError
from rollseal.inputs.validation import read_hex
from rollseal.protocol.invites import Invite
from rollseal_server.cli.options import USUAL_DATA, typed
from rollseal_server.keys import Keys, read_secret
from rollseal_server.settings import SECRET_FILE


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
    folder = f'"{USUAL_DATA}"' if USUAL_DATA and (USUAL_DATA / SECRET_FILE).exists() else "FOLDER"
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
