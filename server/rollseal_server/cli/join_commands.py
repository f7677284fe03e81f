"""`rollseal join`, and the GM's side of it: `table link`, `seat waiting`, `admit`, `turn-away`."""

from collections.abc import Sequence
from typing import Annotated

import typer

import rollseal
from rollseal import InputError, JoinStatus, Newcomer
from rollseal.protocol.invites import is_local
from rollseal.protocol.parts import JoinMode
from rollseal.wording.text import listing
from rollseal_server.cli.command_lines import program
from rollseal_server.cli.options import Json, RequiredInvite
from rollseal_server.cli.output import is_interactive, say, say_json, say_table, warn
from rollseal_server.cli.sitting import storage_folder

_Who = Annotated[str, typer.Argument(metavar="WHO", help="Their four digits, name or id.")]

_ADVICE = {
    "ask": 'Post this for your group. "{program} seat waiting" shows who has asked to be let in.',
    "open": "Post this for your group. Whoever has it can take a seat, without asking you.",
    "off": "The join link is off. --ask or --open turns it on again.",
}


def join(
    link: Annotated[str, typer.Argument(metavar="LINK", help="The join link, in quotes.")],
    name: Annotated[str, typer.Option(help="What the table will call you.")],
    wait: Annotated[
        bool | None,
        typer.Option("--wait/--no-wait", help="Wait to be let in. In a terminal, it does."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Ask for a seat with a table's join link, and print your invite. Run it again to come back."""

    def say_waiting(status: JoinStatus) -> None:
        warn(f"{_waiting(status)} You can press Ctrl-C, and run this again later.")

    waits = is_interactive() if wait is None else wait
    storage = storage_folder()
    status = rollseal.join_blocking(
        link, name.strip(), storage=storage, on_waiting=say_waiting if waits else None
    )
    if as_json:
        say_json(status)
        return
    if status.state == "waiting":
        say(f"{_waiting(status)} This invite will work once they have. Keep it private.")
    else:
        say(f'You have a seat at "{status.table}". This is your invite. Keep it private.')
    say(status.invite, "bold")


def join_link(
    invite: RequiredInvite,
    opened: Annotated[bool, typer.Option("--open", help="Let in anyone who has the link.")] = False,
    ask: Annotated[bool, typer.Option("--ask", help="Have a GM let each newcomer in.")] = False,
    off: Annotated[bool, typer.Option("--off", help="Turn the link off.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Make a new link. All who wait must ask again.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Print the table's join link, for the group's chat. For GMs."""
    flags: dict[JoinMode, bool] = {"open": opened, "ask": ask, "off": off}
    modes = [mode for mode, is_given in flags.items() if is_given]
    if len(modes) > 1:
        raise InputError("Give only one of --open, --ask and --off.")
    with rollseal.connect_blocking(invite) as client:
        status = client.join_link(modes[0] if modes else None, replace=replace)
    if as_json:
        say_json(status)
        return
    if status.link and is_local(status.link):
        say("This link's address works only on the server's own computer.", "yellow")
    say(_ADVICE[status.mode].format(program=program()))
    if status.link:
        say(status.link, "bold")


def list_newcomers(
    invite: RequiredInvite,
    watch: Annotated[bool, typer.Option("--watch", help="Keep listing them as they come.")] = False,
    as_json: Json = False,
) -> None:
    """List those who have asked to join. For GMs."""
    with rollseal.connect_blocking(invite) as client:
        for waiting in client.watch_newcomers() if watch else [client.newcomers()]:
            if as_json:
                say_json({"newcomers": waiting})
            elif waiting:
                rows = ((each.digits, each.name, each.asked) for each in waiting)
                say_table(["Digits", "Name", "Asked"], rows)
            else:
                say("Nobody is waiting.")


def admit(who: _Who, invite: RequiredInvite, as_json: Json = False) -> None:
    """Let a newcomer in, as a player. Ask them for their four digits first. For GMs."""
    with rollseal.connect_blocking(invite) as client:
        newcomer = _pick(who, client.newcomers())
        seat = client.admit(newcomer.id)
    if as_json:
        say_json({"seat": seat})
    else:
        say(f"{_described(newcomer)} now has a seat.")


def turn_away(who: _Who, invite: RequiredInvite) -> None:
    """Refuse a newcomer. For GMs."""
    with rollseal.connect_blocking(invite) as client:
        newcomer = _pick(who, client.newcomers())
        client.turn_away(newcomer.id)
    say(f"{_described(newcomer)} was turned away.")


def _waiting(status: JoinStatus) -> str:
    return f'The GM of "{status.table}" must let you in. Tell them your digits: {status.digits}.'


def _pick(wanted: str, waiting: Sequence[Newcomer]) -> Newcomer:
    if not waiting:
        raise InputError("Nobody is waiting.")
    # Neither outranks the other, since a newcomer can take another's digits for a name.
    word = wanted.strip().casefold()
    found = [each for each in waiting if word in (each.id, each.digits, each.name.casefold())]
    if len(found) == 1:
        return found[0]
    options = listing((f"{_described(each)} with id {each.id}" for each in found or waiting), "or")
    raise InputError(f'WHO is "{wanted}", but must fit just one of: {options}.')


def _described(newcomer: Newcomer) -> str:
    return f'"{newcomer.name}" ({newcomer.digits})'
