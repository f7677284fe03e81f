"""Connect to a table as this computer, which keeps each seat's secret in the user's folder."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Literal

import typer
from platformdirs import user_state_path

import rollseal
from rollseal import Alarm, BlockingClient, RollsealError
from rollseal_server.cli.command_lines import program
from rollseal_server.cli.options import user_folder
from rollseal_server.cli.output import complain, is_interactive, warn

_QUESTION = (
    "This link holds a player's secret, and whoever sent it to you could roll in your name.\n"
    "Did you copy it from a device of your own?"
)


@contextmanager
def seated(invite: str, *, replace_own: bool = False) -> Iterator[BlockingClient]:
    storage = storage_folder()
    is_new = storage is not None and rollseal.is_new_own(invite, storage)
    own: Literal["device", "link"] | None = "link" if replace_own else None
    if is_new and is_interactive() and not typer.confirm(_QUESTION, err=True):
        warn("Its secret is not used. From now on, leave out the end of the link, from &own.")
        own, is_new = "device", False
    with rollseal.connect_blocking(invite, storage=storage, own=own) as table:
        if storage and is_new and table.seat and rollseal.is_new_own(invite, storage):
            warn(
                "This computer has another secret for the seat, and keeps it. If you copied this "
                f"link from a device of your own, run: {program()} seat link --replace --invite ..."
            )
        elif is_new and table.seat and not is_interactive():
            warn("This computer now keeps the link's secret, which only you should ever have seen.")
        yield table


@contextmanager
def playing(invite: str) -> Iterator[BlockingClient]:
    """Connect in order to roll, and afterwards tell a player what was done in their name."""
    with seated(invite) as table:
        yield table
        if table.role != "player":
            return
        try:
            table.catch_up()
        except RollsealError as error:  # To fail now would invite a second roll.
            warn(f"The rest of the ledger could not be checked. {error}")
        for alarm in table.alarms:
            complain(f'ALARM: {with_entries(alarm)} "{program()} watch" shows the receipts.')


def with_entries(alarm: Alarm) -> str:
    return f"{alarm} ({', '.join(f'#{seq}' for seq in alarm.seqs)})"


def visiting(invite: str, *, timeout: float) -> AbstractContextManager[BlockingClient]:
    """Connect only to read, with the seat's secret if this computer has one."""
    return rollseal.connect_blocking(invite, timeout=timeout, storage=_folder(), own="stored")


def _folder() -> Path | None:
    state = user_folder(user_state_path)
    return state and state / "cuts"


def storage_folder() -> Path | None:
    if (folder := _folder()) is None:
        warn("This user has no home folder, so this computer will remember nothing of the seat.")
        return None
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    warn(f"{folder} can't be written, so this computer will remember nothing of the seat.")
    return None
