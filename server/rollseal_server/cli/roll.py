"""`rollseal roll`."""

from typing import Annotated, cast

import typer

import rollseal
from rollseal import InputError, Roll
from rollseal.values import DialectName
from rollseal_server.cli.checks import Reader, app_by_kind
from rollseal_server.cli.options import (
    ActorOption,
    CutOption,
    Json,
    LabelOption,
    OptionalInvite,
    VisibilityOption,
    typed,
)
from rollseal_server.cli.output import present, say, say_json


def _roll(
    read: Reader,
    *,
    context: typer.Context,
    invite: OptionalInvite = None,
    seed: Annotated[
        str | None, typer.Option(help="Repeat a roll made with no table, from its seed.")
    ] = None,
    label: LabelOption = "",
    actor: ActorOption = "",
    visibility: VisibilityOption = "public",
    cut: CutOption = None,
    times: Annotated[
        int, typer.Option(min=1, max=100, metavar="N", help="Make up to 100 separate rolls.")
    ] = 1,
    as_json: Json = False,
) -> None:
    if invite is None or (seed is not None and not typed(context, "invite")):
        wanted = read(None) * times
        if len(wanted) > 1 and seed is not None:
            raise InputError("--seed makes one roll, so it can't go with --times or several rolls.")
        if label or actor or cut or visibility != "public":
            raise InputError(
                "--label, --actor, --visibility and --cut are for a table: add --invite."
            )
        for each in wanted:
            if each.label and not as_json:
                say(f"{each.label}:")
            _roll_here(rollseal.roll(each.check, seed=seed), as_json)
        return
    if seed is not None:
        raise InputError("--seed is for rolls on this machine. At a table, nobody picks the seed.")
    # The client is slow to import, and a roll on this machine needs none.
    from rollseal_server.cli.roll_commands import for_visibility, roll_at_table
    from rollseal_server.cli.sitting import playing

    with playing(invite) as table:
        asked = read(cast("DialectName | None", table.table and table.table.dialect))
        named = {each.visibility for each in asked} - {None, visibility}
        if named and typed(context, "visibility"):
            raise InputError(f"--visibility is {visibility}, but the text asks for {named.pop()}.")
        checks = [for_visibility(table, each.check, visibility) for each in asked]
        for each, check in zip(asked * times, checks * times, strict=True):
            rolled = table.roll(
                check,
                label=label or each.label,
                actor=actor,
                visibility=each.visibility or visibility,
                cut=cut,
            )
            roll_at_table(table, rolled, as_json, cut=cut)


def _roll_here(roll: Roll, as_json: bool) -> None:
    if as_json:
        say_json(roll)
        return
    while choice := present(roll):
        roll = rollseal.choose(roll, choice)
    say(f"Rolled on this machine, unsigned, from the seed {roll.steps[0].seed}", "dim")


roll_app = app_by_kind(
    _roll, "Roll dice, such as 2d6+3: on this computer, or at a table with --invite."
)
