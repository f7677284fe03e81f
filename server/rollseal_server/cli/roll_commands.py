"""Rolls at a table: what `rollseal roll` does there, and `choose`, `resume` and `reveal`."""

import re
from collections.abc import Collection
from typing import Annotated

import typer
from msgspec.structs import asdict, replace

import rollseal
from rollseal import BlockingClient, Check, InputError, Rolled
from rollseal.engine.checks import admit
from rollseal.engine.manifest import manifest_of
from rollseal.ledger.records import RollRecord, Visibility
from rollseal.wording.phrases import PHRASES
from rollseal_server.cli.command_lines import program
from rollseal_server.cli.consulting import consult, entry_at, require_latest
from rollseal_server.cli.inputs import pasted
from rollseal_server.cli.options import (
    CutOption,
    Json,
    RequiredInvite,
)
from rollseal_server.cli.output import (
    is_interactive,
    present,
    say,
    say_entry,
    say_entry_json,
    warn,
)
from rollseal_server.cli.sitting import playing

_RESUME_COMMAND = re.compile(r"\bresume\s([\w\s>-]+?)--invite", re.ASCII)


def for_visibility(
    table: BlockingClient, check: Check, visibility: Visibility, settled: Collection[str] = ()
) -> Check:
    """The check to roll. Nobody can make a blind roll's choices, so the rules do if they can."""
    manifest = manifest_of(admit(check))
    if visibility != "blind" or table.role == "gm" or not manifest.has_choices:
        return check
    has_switch = any((each.path, each.type) == (("auto",), "switch") for each in manifest.fields)
    if has_switch and "auto" not in settled:
        warn("This roll is blind, so its choices are made for you.")
        return replace(check, auto=True)
    if not (has_switch and asdict(check)["auto"]):
        warn("Warning: this roll is blind, so nobody can make any choice that it offers.")
        if is_interactive():
            typer.confirm("Roll it anyway?", abort=True)
    return check


def roll_at_table(
    table: BlockingClient, rolled: Rolled, as_json: bool, *, cut: bool | None
) -> None:
    if as_json:
        say_entry_json(rolled)
        return
    try:
        if not isinstance(rolled.record, RollRecord):
            say(rolled, "bold")
        while isinstance(rolled.record, RollRecord) and (choice := present(rolled.roll)):
            rolled = table.choose(rolled, choice, cut=cut)
    finally:
        if isinstance(rolled.record, RollRecord):
            _say_next_commands(rolled.record, cut=cut)
        if rolled.cut and (cut or rolled.cut.asked):
            say(f"{rolled.cut}.")
        say(f"Recorded as entry {rolled.seq}, and verified. The receipt:", "dim")
        say(rolled.receipt)


def _say_next_commands(record: RollRecord, *, cut: bool | None) -> None:
    """Print the commands that go on from a roll. They keep its cut and its secrecy."""
    ending = {True: "--cut --invite ...", False: "--no-cut --invite ...", None: "--invite ..."}[cut]
    if record.roll.outcome.choices:
        say(f"To choose later: {program()} choose {record.seq} {ending}", "dim")
    if record.visibility != "public":
        ending = f"--visibility {record.visibility} {ending}"
    follow_ups = rollseal.breakdown(record.roll).follow_ups
    for number, earned in enumerate(follow_ups, 1):
        which = f" --follow-up {number}" if number > 1 else ""
        say(f"{earned.caption}: {program()} answer {record.seq}{which} {ending}", "dim")
    if follow_ups and record.roll.outcome.choices:
        say(PHRASES["ends"], "dim")


def choose(
    seq: Annotated[int, typer.Argument(min=1, metavar="ENTRY", help="Your roll's latest #number.")],
    invite: RequiredInvite,
    number: Annotated[
        int | None, typer.Argument(help="The choice's number. Without it, the choices are shown.")
    ] = None,
    cut: CutOption = None,
    as_json: Json = False,
) -> None:
    """Make a choice that your roll has left open, such as a reroll."""
    with playing(invite) as table:
        entry = entry_at(table, seq)
        if isinstance(entry.unchecked, RollRecord):
            kind = entry.unchecked.roll.check.kind
            raise InputError(f"Entry {seq} is a roll of {kind}. To choose, install that system.")
        if not isinstance(entry.record, RollRecord):
            raise InputError(f"Entry {seq} is not a roll that this seat can see.")
        rolled: Rolled = Rolled(seq, entry.receipt, entry.record)
        choices = rolled.outcome.choices
        if number is None:
            _require_continuable(table, invite, entry.receipt, entry.record)
            if not (choices or as_json):
                say(f"Entry {seq} has no choices open.")
        elif 1 <= number <= len(choices):
            rolled = table.choose(rolled, choices[number - 1], cut=cut)
        else:
            offered = f"{len(choices)} open, numbered from 1" if choices else "none open"
            raise InputError(f"The choice is {number}, but entry {seq} has {offered}.")
        roll_at_table(table, rolled, as_json, cut=cut)


def resume(
    pending: Annotated[
        list[str],
        typer.Argument(
            metavar="TEXT", help="What that roll printed, a file with it, or - to paste it."
        ),
    ],
    invite: RequiredInvite,
    as_json: Json = False,
) -> None:
    """Finish a roll that got no answer. It is made once, even if the server had made it."""
    text = pasted(" ".join(pending))
    printed = _RESUME_COMMAND.findall(text)
    if len(set(printed)) > 1:
        raise InputError("That holds more than one command to resume. Give only the latest.")
    with playing(invite) as table:
        rolled = table.resume(printed[0] if printed else text)
        roll_at_table(table, rolled, as_json, cut=bool(rolled.cut and rolled.cut.asked) or None)


def _require_continuable(
    table: BlockingClient, invite: str, receipt: str, roll: RollRecord
) -> None:
    """Raise unless this seat may still choose, so that no choice is offered and then refused."""
    if roll.seat != table.seat:
        raise InputError(
            f"Entry {roll.seq} is {roll.seat.name}'s roll, and only theirs to continue."
        )
    fate = consult(invite, receipt, rollseal.Fate(roll))
    if fate.closed_by:
        raise InputError(f"Entry {roll.seq} has no choices open: entry {fate.closed_by} closed it.")
    require_latest(fate)


def reveal(
    seq: Annotated[int, typer.Argument(min=1, metavar="ENTRY", help="The secret roll's #number.")],
    invite: RequiredInvite,
    as_json: Json = False,
) -> None:
    """Show a secret roll, with all its steps, to the whole table. For GMs."""
    with rollseal.connect_blocking(invite) as table:
        entry = table.reveal(seq)
    say_entry(entry, as_json)
    if entry.record and not as_json:
        fate = consult(invite, entry.receipt, rollseal.Fate(entry.record))
        if fate.superseded:
            say(f"Its later steps are revealed too. {fate.message}")
